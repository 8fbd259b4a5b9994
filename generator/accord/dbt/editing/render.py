"""Drafts as new lines, and block-style copies of values that can't be edited where they stand."""

from __future__ import annotations

from typing import Any

from accord.dbt.editing.draft import Draft, Leaf, ListDraft, as_items, is_shared
from accord.dbt.editing.marks import is_container, marked
from accord.diagnostics import problem
from accord.yamltree.emit import YamlStyle, inline
from accord.yamltree.nodes import (
    Alias,
    Mapping,
    Node,
    Pair,
    Scalar,
    Sequence,
    all_pairs,
    inherited_pairs,
    is_null,
    unalias,
)

_ORDER = """name v description data_type quote defined_in deprecation_date config meta
constraints data_tests tests columns versions models seeds snapshots sources""".split()
_RANKS = {key: rank for rank, key in enumerate(_ORDER)}


def rank(key: str) -> int:
    """Where a key conventionally stands. Other keys keep their order, ahead of the long lists."""
    return _RANKS.get(key, _RANKS["deprecation_date"])


def wanted_parts(draft: Draft) -> list[tuple[str, Leaf | Draft | ListDraft]]:
    return sorted((pair for pair in draft.parts.items() if pair[1]), key=lambda pair: rank(pair[0]))


class Renderer:
    def __init__(self, style: YamlStyle) -> None:
        self.style = style

    def pair(self, key: str, part: Leaf | Draft | ListDraft, indent: int, top: bool) -> list[str]:
        """The lines for a key.

        With `top`, a new container gets the ownership comment, which only the outermost new
        container needs.
        """
        head = f"{' ' * indent}{inline(key)}:"
        if isinstance(part, Leaf):
            lines = self.style.pair(key, part.value, indent)
            return marked([f"{head} {inline(part.value)}"] if is_container(lines[0]) else lines)
        lines = [head, *self.inside(part, indent, top=False)]
        return marked(lines) if top else lines

    def inside(self, part: Draft | ListDraft, indent: int, top: bool) -> list[str]:
        """What goes under a key that stands at `indent`."""
        if isinstance(part, Draft):
            return self.pairs(part, indent + self.style.step, top)
        dash = indent + self.style.dash
        lines = [line for d in part.named.values() if d for line in self.named(d, dash, top)]
        return lines + [line for value in part.added for line in self.item(value, dash)]

    def pairs(self, draft: Draft, indent: int, top: bool) -> list[str]:
        return [line for k, part in wanted_parts(draft) for line in self.pair(k, part, indent, top)]

    def named(self, draft: Draft, indent: int, top: bool) -> list[str]:
        assert draft.identity
        key, name = draft.identity
        lines = [f"{' ' * indent}- {key}: {inline(name)}", *self.pairs(draft, indent + 2, False)]
        return marked(lines) if top else lines

    def item(self, value: Any, indent: int) -> list[str]:
        lines = self.style.item(value, indent)
        return marked([f"{' ' * indent}- {inline(value)}"] if is_container(lines[0]) else lines)

    def copy_pair(
        self, pair: Pair, part: Leaf | Draft | ListDraft | None, indent: int, moves: bool
    ) -> list[str]:
        """A block-style copy of a pair.

        With `moves` it replaces the original, and keeps its anchors.
        """
        key, node = pair
        head = f"{' ' * indent}{in_flow(key, False)}:"
        if not part or isinstance(part, Leaf):
            return [f"{head} {in_flow(node, moves)}"]
        if isinstance(part, Draft):
            return [head, *self._copy_mapping(node, part, indent + self.style.step, moves)]
        if moves and is_shared(node):
            raise problem(
                node.position,
                f"Accord must add to `{key.text}`, which aliases share. "
                "Define the anchor under the top-level `anchors:` key, and use an alias here.",
            )
        moves = moves and not isinstance(node, Alias)
        drafts, dash = dict(part.existing()), indent + self.style.dash
        lines = [head]
        for index, item in enumerate(as_items(node)):
            lines += self.copy_item(item, drafts.get(index), dash, moves)
        return lines

    def copy_item(self, node: Node, draft: Draft | None, indent: int, moves: bool) -> list[str]:
        if not draft:
            return [f"{' ' * indent}- {in_flow(node, moves)}"]
        first, *rest = self._copy_mapping(node, draft, indent + 2, moves)
        return [f"{' ' * indent}- {first.lstrip()}", *rest]

    def _copy_mapping(self, node: Node, draft: Draft, indent: int, moves: bool) -> list[str]:
        mapping = unalias(node)
        if is_null(mapping):
            return []
        if not isinstance(mapping, Mapping):
            raise problem(node.position, "dbt expects a mapping here. Write it like {KEY: VALUE}.")
        name = draft.identity and draft.identity[0]
        needed = {name, *(key for key, part in wanted_parts(draft) if not isinstance(part, Leaf))}
        if not moves or mapping is not node:
            pairs = [(pair, False) for pair in all_pairs(mapping)]
        else:
            inherited = all_pairs(mapping) if is_shared(node) else inherited_pairs(mapping)
            merge: Pair = (Scalar("", 0, 0, "<<"), node)
            pairs = [(pair, True) for pair in ([merge] if is_shared(node) else mapping.pairs)]
            pairs += [(pair, False) for pair in inherited if pair[0].text in needed]
        pairs.sort(key=lambda entry: entry[0][0].text != name)
        return [
            line
            for pair, moved in pairs
            for line in self.copy_pair(pair, draft.parts.get(pair[0].text), indent, moved)
        ]


def in_flow(node: Node, anchors: bool, nested: bool = False) -> str:
    """A node on one line. Unquoted scalars stay unquoted, so that they keep their types."""
    if isinstance(node, Alias):
        return f"*{node.name}"
    if isinstance(node, Mapping):
        pairs = (f"{in_flow(k, False, True)}: {in_flow(v, anchors, True)}" for k, v in node.pairs)
        text = "{" + ", ".join(pairs) + "}"
    elif isinstance(node, Sequence):
        text = "[" + ", ".join(in_flow(item, anchors, True) for item in node.items) + "]"
    else:
        assert isinstance(node, Scalar)
        typed = not node.style and not any(sign in node.text for sign in "[]{},?#\n")
        text = (node.text or "null") if typed else inline(node.text, nested)
    return f"&{node.anchor.name} {text}" if anchors and node.anchor else text
