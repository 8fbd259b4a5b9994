"""What Accord wants to add to a mapping or a list, beside what the user has there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from accord.yamltree.nodes import (
    Mapping,
    Node,
    Scalar,
    Sequence,
    all_pairs,
    is_null,
    to_data,
    unalias,
)

_NO_NODES: dict[str, Node] = {}


@dataclass(slots=True)
class Leaf:
    """A value that Accord owns whole."""

    value: Any


class Draft:
    __slots__ = ("_nodes", "identity", "node", "parts")

    def __init__(self, node: Node | None, identity: tuple[str, Any] | None = None) -> None:
        self.node = node
        self.identity = identity
        """The key and value that name a list item."""
        self.parts: dict[str, Leaf | Draft | ListDraft] = {}
        self._nodes = _NO_NODES
        if node and isinstance(mapping := unalias(node), Mapping):
            self._nodes = {key.text: value for key, value in all_pairs(mapping)}

    def __bool__(self) -> bool:
        return any(self.parts.values())

    def __contains__(self, key: str) -> bool:
        return key in self._nodes

    def __iter__(self) -> Iterator[str]:
        return iter(self._nodes)

    def node_of(self, key: str) -> Node | None:
        return self._nodes.get(key)

    def get(self, key: str) -> Any:
        """The user's value, or else the one that Accord has set."""
        if key in self._nodes:
            return to_data(self._nodes[key])
        part = self.parts.get(key)
        return part.value if isinstance(part, Leaf) else None

    def set(self, key: str, value: Any) -> None:
        if key not in self._nodes or self.get(key) != value:
            self.parts[key] = Leaf(value)

    def fill(self, key: str, value: Any) -> None:
        """Sets a key unless the user has given it a value."""
        if value is not None and self.get(key) in (None, ""):
            self.parts[key] = Leaf(value)

    def inherit(self, other: Draft, skip: Iterable[str]) -> None:
        self.parts |= {key: Leaf(other.get(key)) for key in other if key not in skip}

    def mapping(self, key: str) -> Draft:
        part = self.parts.get(key)
        if isinstance(part, Draft):
            return part
        draft = self.parts[key] = Draft(self._nodes.get(key))
        if isinstance(part, Leaf) and isinstance(part.value, dict):
            draft.parts |= {name: Leaf(value) for name, value in part.value.items()}
        return draft

    def items(self, key: str, named_by: str = "name") -> ListDraft:
        part = self.parts.get(key)
        if isinstance(part, ListDraft):
            return part
        draft = self.parts[key] = ListDraft(self._nodes.get(key), named_by)
        if isinstance(part, Leaf) and isinstance(part.value, list):
            draft.added += part.value
        return draft


class ListDraft:
    __slots__ = (
        "_indexes",
        "added",
        "must_be_list",
        "named",
        "named_by",
        "node",
        "nodes",
        "order",
        "replaced",
    )

    def __init__(self, node: Node | None, named_by: str) -> None:
        self.node = node
        self.named_by = named_by
        self.nodes = as_items(node) if node else []
        self.must_be_list = False
        """Whether to rewrite a single value as a list, even if nothing is added."""
        self.order: list[str] = []
        """The names of all items in their new order, if the user's items must be moved."""
        self.named: dict[str, Draft] = {}
        self.added: list[Any] = []
        self.replaced: dict[int, Any] = {}
        self._indexes: dict[str, int] = {}
        for index, item in enumerate(self.nodes):
            name = Draft(item).node_of(named_by)
            if name and isinstance(name := unalias(name), Scalar):
                self._indexes.setdefault(name.text, index)

    def __bool__(self) -> bool:
        is_changed = self.added or self.replaced or self.must_be_list or self.order
        return bool(is_changed) or any(self.named.values())

    @property
    def names(self) -> list[str]:
        """The names of the user's items."""
        return list(self._indexes)

    def values(self) -> list[Any]:
        return [to_data(node) for node in self.nodes]

    def index(self, name: str) -> int | None:
        return self._indexes.get(name)

    def item(self, name: str | int) -> Draft:
        """The user's item of that name, or a new item. New items keep the order of these calls."""
        key = str(name)
        if key not in self.named:
            index = self._indexes.get(key)
            node = None if index is None else self.nodes[index]
            self.named[key] = Draft(node, (self.named_by, name))
        return self.named[key]

    def existing(self) -> Iterator[tuple[int, Draft]]:
        """The user's items that gain something."""
        for name, draft in self.named.items():
            if name in self._indexes and draft:
                yield self._indexes[name], draft


def as_items(node: Node) -> list[Node]:
    """A list's items. dbt also accepts a single hook or role without a list around it."""
    target = unalias(node)
    if isinstance(target, Sequence):
        return target.items
    return [] if is_null(target) else [node]


def is_shared(node: Node | None) -> bool:
    """Whether aliases elsewhere would see a change to this node."""
    return bool(node and node.anchor and node.anchor.used)
