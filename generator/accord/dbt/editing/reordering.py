"""Puts the user's list of columns in the contract's order, and back again.

Under dbt's model contract, a table's columns follow that list. A comment before its first item
keeps the user's order:

    # accord reordered: ["amount", "id"]
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress

from accord.dbt.editing.draft import Draft, ListDraft
from accord.dbt.editing.splice import dash_of, end_of, past_comments
from accord.diagnostics import InputError
from accord.yamltree.nodes import Alias, Mapping, Node, Sequence, walk
from accord.yamltree.parse import parse

MARK = "# accord reordered: "


def can_reorder(draft: ListDraft, order: list[str]) -> bool:
    """Whether the list can be reordered.

    An alias must stay below its anchor, and each item needs a name by which its old place is
    remembered.
    """
    if len(draft.names) != len(draft.nodes):
        return False
    places = {name: place for place, name in enumerate(order)}
    items = [
        (places.get(name, len(places)), node)
        for name, node in zip(draft.names, draft.nodes, strict=True)
    ]
    homes = {inner: place for place, node in items for inner in walk(node)}
    return all(homes.get(a.target, -1) <= homes[a] for a in homes if isinstance(a, Alias))


def reordered(lines: list[str], draft: Draft, newline: str) -> list[str]:
    """The spliced lines, with each list that has an `order` sorted into that order."""
    wanted = [(path, part) for path, part in _lists(draft, ()) if part.order]
    if not wanted:
        return lines
    (root,), result = parse("".join(lines), ""), list(lines)
    found = [(*_find(root, path), part) for path, part in wanted]
    for start, node, part in sorted(found, key=lambda entry: -entry[0]):
        assert isinstance(node, Sequence)
        numbers = _in_order(start, node, lines, part.order)
        mark = " " * dash_of(node.items[0], lines)[1] + MARK + json.dumps(part.names) + newline
        result[start : start + len(numbers)] = [mark, *(lines[number] for number in numbers)]
    return result


def original_order(lines: list[str]) -> list[int]:
    """The indexes of the lines in the user's order, without the `accord reordered` comments."""
    numbers = list(range(len(lines)))
    with suppress(InputError):
        nodes = [node for root in parse("".join(lines), "") for node in walk(root)]
        pairs = (pair for node in nodes if isinstance(node, Mapping) for pair in node.pairs)
        lists = [(k, v) for k, v in pairs if k.text == "columns" and isinstance(v, Sequence)]
        for key, node in sorted(lists, key=lambda pair: -pair[0].line):
            start = key.line + 1
            marks = [
                n
                for n in range(start, node.items[0].line if node.items else 0)
                if _names_in(lines[n])
            ]
            if marks and not node.flow:
                moved = _in_order(start, node, lines, _names_in(lines[marks[0]]))
                numbers[start : start + len(moved)] = [n for n in moved if n not in marks]
    return numbers


def _names_in(line: str) -> list[str]:
    with suppress(ValueError, TypeError):
        if line.lstrip().startswith(MARK):
            return list(map(str, json.loads(line.lstrip().removeprefix(MARK))))
    return []


Path = tuple[tuple[str, str | None, str | None], ...]
"""Steps from the root: a key, and for a list the key and the value that name an item."""


def _lists(draft: Draft, path: Path) -> Iterator[tuple[Path, ListDraft]]:
    for key, part in draft.parts.items():
        if isinstance(part, ListDraft) and key == "columns":
            yield (*path, (key, None, None)), part
        elif isinstance(part, ListDraft):
            for name, item in part.named.items():
                yield from _lists(item, (*path, (key, part.named_by, name)))


def _find(node: Node, path: Path) -> tuple[int, Node]:
    """The line after the list's key, and the list."""
    start = 0
    for key, named_by, name in path:
        assert isinstance(node, Mapping)
        start, node = next((k.line + 1, value) for k, value in node.pairs if k.text == key)
        if named_by and name is not None:
            item = ListDraft(node, named_by).item(name).node
            assert item
            node = item
    return start, node


def _in_order(start: int, node: Sequence, lines: list[str], order: list[str]) -> list[int]:
    """The list's line numbers in the new order.

    An item takes the comments above it along, and an item that `order` lacks stays after the item
    before it.
    """
    indent = dash_of(node.items[0], lines)[1]
    places = {name: place for place, name in enumerate(order)}
    blocks, place = [], -1
    for item in node.items:
        stop = past_comments(end_of(item, lines), indent, lines)
        place = places.get(getattr(Draft(item).node_of("name"), "text", ""), place)
        blocks.append((place, start, stop))
        start = stop
    return [number for _, start, stop in sorted(blocks) for number in range(start, stop)]
