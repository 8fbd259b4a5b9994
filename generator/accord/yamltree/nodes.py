"""The nodes. Scalars stay text until a reader says what they are, so `NO` and `010` survive."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

import yaml

from accord.diagnostics import Position


class Node:
    """Lines and columns count from 0, as in libyaml. The end is exclusive."""

    __slots__ = ("anchor", "column", "end_column", "end_line", "file", "line")

    def __init__(self, file: str, line: int, column: int) -> None:
        self.file = file
        self.line = self.end_line = line
        self.column = self.end_column = column
        self.anchor: Anchor | None = None

    @property
    def position(self) -> Position:
        return Position(self.file, self.line + 1, self.column + 1)


class Anchor:
    __slots__ = ("name", "used")

    def __init__(self, name: str) -> None:
        self.name = name
        self.used = False


class Scalar(Node):
    __slots__ = ("style", "text")

    def __init__(self, file: str, line: int, column: int, text: str, style: str = "") -> None:
        Node.__init__(self, file, line, column)
        self.text = text
        self.style = style


class Sequence(Node):
    __slots__ = ("flow", "items")

    def __init__(self, file: str, line: int, column: int, items: list[Node]) -> None:
        Node.__init__(self, file, line, column)
        self.items = items
        self.flow = False


class Mapping(Node):
    __slots__ = ("flow", "pairs")

    def __init__(self, file: str, line: int, column: int, pairs: list[Pair]) -> None:
        Node.__init__(self, file, line, column)
        self.pairs = pairs
        self.flow = False

    def get(self, key: str) -> Node | None:
        for name, value in reversed(self.pairs):
            if name.text == key:
                return value
        return None


class Alias(Node):
    __slots__ = ("name", "target")

    def __init__(self, file: str, line: int, column: int, name: str, target: Node) -> None:
        Node.__init__(self, file, line, column)
        self.name = name
        self.target = target


Pair = tuple[Scalar, Node]
Extents = dict[Node, tuple[int, int]]
MERGE_KEY = "<<"
_CHARACTERS_IN_A_VALUE = 32
_NULLS = frozenset(("", "~", "null", "Null", "NULL"))


def is_null(node: Node) -> bool:
    return isinstance(node, Scalar) and not node.style and node.text in _NULLS


def unalias(node: Node) -> Node:
    return node.target if isinstance(node, Alias) else node


def with_pairs(mapping: Mapping, pairs: list[Pair]) -> Mapping:
    """A mapping in the same place and style."""
    other = Mapping(mapping.file, mapping.line, mapping.column, pairs)
    other.flow = mapping.flow
    return other


def walk(node: Node) -> Iterator[Node]:
    """The node and all that is written inside it, in the file's order. Aliases are not followed."""
    yield node
    pairs = node.pairs if isinstance(node, Mapping) else ()
    for inner in node.items if isinstance(node, Sequence) else chain(*pairs):
        yield from walk(inner)


def extent(node: Node, known: Extents) -> tuple[int, int]:
    """A node's size and depth with its aliases expanded. `known` caches the shared parts."""
    node = unalias(node)
    if not isinstance(node, Mapping | Sequence):
        return 1 + len(getattr(node, "text", "")) // _CHARACTERS_IN_A_VALUE, 0
    if node not in known:
        inner = node.items if isinstance(node, Sequence) else [v for _, v in node.pairs]
        extents = [extent(child, known) for child in inner]
        size = 1 + sum(size for size, _ in extents)
        known[node] = size, 1 + max((height for _, height in extents), default=0)
    return known[node]


def inherited_pairs(mapping: Mapping) -> list[Pair]:
    """What `<<` brings in and the mapping does not override."""
    merge = mapping.get(MERGE_KEY)
    if merge is None:
        return []
    merge = unalias(merge)
    seen = {key.text for key, _ in mapping.pairs}
    found = []
    for source in map(unalias, merge.items if isinstance(merge, Sequence) else [merge]):
        for pair in all_pairs(source) if isinstance(source, Mapping) else []:
            if pair[0].text not in seen:
                seen.add(pair[0].text)
                found.append(pair)
    return found


def all_pairs(mapping: Mapping) -> list[Pair]:
    return inherited_pairs(mapping) + [pair for pair in mapping.pairs if pair[0].text != MERGE_KEY]


def resolve(node: Node) -> Node:
    """The tree without aliases and merge keys."""
    node = unalias(node)
    if isinstance(node, Sequence):
        node.items = [resolve(item) for item in node.items]
    elif isinstance(node, Mapping):
        node.pairs = [(key, resolve(value)) for key, value in all_pairs(node)]
    return node


@lru_cache(maxsize=4096)
def plain_value(text: str) -> Any:
    """An unquoted scalar as dbt reads it (YAML 1.1), except that dates stay text."""
    for tag, pattern in yaml.SafeLoader.yaml_implicit_resolvers.get(text[:1], ()):
        if tag.endswith(("null", "bool", "int", "float")) and pattern.match(text):
            try:
                return yaml.safe_load(text)
            except (ValueError, yaml.YAMLError):
                break
    return text


def to_data(node: Node) -> Any:
    if isinstance(node, Scalar):
        return node.text if node.style else plain_value(node.text)
    if isinstance(node, Mapping):
        return {key.text: to_data(value) for key, value in all_pairs(node)}
    if isinstance(node, Sequence):
        return [to_data(item) for item in node.items]
    return to_data(unalias(node))
