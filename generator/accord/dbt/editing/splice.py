"""Puts a draft's lines between the user's lines, which keep their bytes."""

from __future__ import annotations

import re
import sys
from typing import NamedTuple

from accord.dbt.editing.draft import Draft, Leaf, ListDraft, is_shared
from accord.dbt.editing.marks import is_never_empty, marked_as_copy, set_aside
from accord.dbt.editing.render import Renderer, rank, wanted_parts
from accord.diagnostics import InputError, Position, problem
from accord.yamltree.emit import YamlStyle
from accord.yamltree.nodes import Mapping, Node, Pair, Scalar, Sequence, inherited_pairs, walk
from accord.yamltree.parse import is_well_formed, parse


class _Splice(NamedTuple):
    start: int
    stop: int
    indent: int
    lines: list[str]


def unsafe_to_edit(file: str) -> InputError:
    fix = "Write its entries as plain `key: value` lines, without `?` before a key."
    return problem(Position(file), f"Accord can't edit this file safely. {fix}")


def splice(lines: list[str], root: Node | None, draft: Draft, newline: str) -> list[str]:
    if root is None:
        return lines + [line + newline for line in Renderer(YamlStyle()).pairs(draft, 0, top=True)]
    if not isinstance(root, Mapping):
        message = "dbt expects keys at the top of this file. Start it with one, such as `models:`."
        raise problem(root.position, message)
    if root.flow:
        message = "Accord can't add to a file that is all in braces. Write it as block-style YAML."
        raise problem(root.position, message)
    renderer = Renderer(_style_of(root, lines))
    editor = _Editor(lines, renderer)
    editor.mapping(root, draft)
    if editor.copies:
        lines = editor.applied(editor.copies, newline)
        if not is_well_formed("".join(lines).encode()):
            raise unsafe_to_edit(root.file)
        (copied,) = parse("".join(lines), root.file)
        assert isinstance(copied, Mapping)
        editor = _Editor(lines, renderer, has_copies=True)
        editor.mapping(copied, draft)
        assert not editor.copies
    return editor.applied(editor.additions, newline)


def _style_of(root: Mapping, lines: list[str]) -> YamlStyle:
    found: dict[str, int] = {}
    pending: list[Node] = [root]
    while pending and len(found) < 2:
        node = pending.pop()
        pending += node.items[::-1] if isinstance(node, Sequence) else []
        for key, value in node.pairs if isinstance(node, Mapping) else ():
            if isinstance(value, Mapping) and not value.flow:
                found.setdefault("step", max(value.pairs[0][0].column - key.column, 1))
            elif isinstance(value, Sequence) and not value.flow:
                found.setdefault("dash", dash_of(value.items[0], lines)[1] - key.column)
            pending.append(value)
    dash = found.get("dash", 2)
    return YamlStyle(found.get("step", 4 if dash == 4 else 2), dash)


def dash_of(item: Node, lines: list[str]) -> tuple[int, int]:
    """The line and column of the dash that opens a list item."""
    line = item.line
    while not lines[line].lstrip(" \t:").startswith("-"):
        line -= 1
    return line, lines[line].index("-")


def past_comments(place: int, indent: int, lines: list[str]) -> int:
    """The line after any comments that are indented further, which belong to the value above."""
    for index in range(place, len(lines)):
        body = lines[index].lstrip(" ")
        if body.startswith("#") and len(lines[index]) - len(body) > indent:
            place = index + 1
        elif body.strip():
            break
    return place


def end_of(node: Node, lines: list[str]) -> int:
    """The index of the first line after a node."""
    while isinstance(node, Mapping | Sequence) and not node.flow:
        node = node.items[-1] if isinstance(node, Sequence) else node.pairs[-1][1]
    if not (isinstance(node, Scalar) and node.style in ("|", ">")):
        return node.end_line + 1
    end = node.end_line
    keeps_blanks = re.match(r"(&\S+ +)?[|>]\d?\+", lines[node.line][node.column :])
    while not keeps_blanks and not lines[end - 1].strip():
        end -= 1
    return end


def _is_blank(node: Node) -> bool:
    """Whether nothing follows the key."""
    return isinstance(node, Scalar) and not (node.text or node.style or node.anchor)


def _is_editable(node: Node, part: Draft | ListDraft) -> bool:
    kind = Mapping if isinstance(part, Draft) else Sequence
    fits = isinstance(node, Mapping | Sequence) and isinstance(node, kind) and not node.flow
    return fits and not is_shared(node)


class _Editor:
    def __init__(self, lines: list[str], renderer: Renderer, has_copies: bool = False) -> None:
        self.lines = lines
        self.has_copies = has_copies
        self.render = renderer
        self.copies: list[_Splice] = []
        self.additions: list[_Splice] = []

    def mapping(self, node: Mapping, draft: Draft) -> None:
        indent = node.pairs[0][0].column
        own = {pair[0].text: pair for pair in node.pairs}
        inherited = {pair[0].text: pair for pair in inherited_pairs(node)}
        for key, part in wanted_parts(draft):
            if key in own:
                self._existing(own[key], part)
            elif key in inherited and not isinstance(part, Leaf):
                copy = self.render.copy_pair(inherited[key], part, indent, moves=False)
                self.copies.append(self._after(_slot(node, key), indent, marked_as_copy(copy)))
            else:
                lines = self.render.pair(key, part, indent, top=True)
                self.additions.append(self._after(_slot(node, key), indent, lines))

    def _existing(self, pair: Pair, part: Leaf | Draft | ListDraft) -> None:
        key, value = pair
        if isinstance(part, Leaf):
            lines = self.render.pair(key.text, part, key.column, top=True)
            self._displace(key.line, value, key.column, lines)
        elif _is_blank(value) and (self.has_copies or not is_never_empty(self.lines[key.line])):
            lines = self.render.inside(part, key.column, top=True)
            self.additions.append(self._after(key, key.column + 1, lines))
        elif not _is_editable(value, part):
            copy = self.render.copy_pair(pair, part, key.column, moves=True)
            self.copies.append(self._instead(key.line, value, key.column, marked_as_copy(copy)))
        elif isinstance(value, Mapping) and isinstance(part, Draft):
            self.mapping(value, part)
        elif isinstance(value, Sequence) and isinstance(part, ListDraft):
            self._sequence(key, value, part)

    def _sequence(self, key: Scalar, node: Sequence, draft: ListDraft) -> None:
        indent = dash_of(node.items[0], self.lines)[1]
        indexes = [draft.index(name) for name in draft.named]
        first = next((index for index in indexes if index is not None), len(node.items))
        previous: Node = node.items[first - 1] if first else key
        for index, item in zip(indexes, draft.named.values(), strict=True):
            if index is not None:
                previous = node.items[index]
                self._named_item(previous, item, indent)
            elif item:
                lines = self.render.named(item, indent, top=True)
                self.additions.append(self._after(previous, indent, lines))
        for index, value in draft.replaced.items():
            old, lines = node.items[index], self.render.item(value, indent)
            self._displace(dash_of(old, self.lines)[0], old, indent, lines)
        lines = [line for value in draft.added for line in self.render.item(value, indent)]
        self.additions.append(self._after(node.items[-1], indent, lines))

    def _named_item(self, node: Node, draft: Draft, indent: int) -> None:
        if not draft:
            return
        if isinstance(node, Mapping) and _is_editable(node, draft):
            # The first pair shares its line with the dash, so it can't be replaced alone.
            key, value = node.pairs[0]
            part = draft.parts.get(key.text)
            if not part or (not isinstance(part, Leaf) and _is_editable(value, part)):
                self.mapping(node, draft)
                return
        copy = marked_as_copy(self.render.copy_item(node, draft, indent, moves=True))
        self.copies.append(self._instead(dash_of(node, self.lines)[0], node, indent, copy))

    def _displace(self, start: int, node: Node, indent: int, lines: list[str]) -> None:
        if shared := next(filter(is_shared, walk(node)), None):
            message = "The contract needs another value here, but YAML aliases share this one."
            raise problem(shared.position, f"{message} Write it out in place of each alias.")
        self.additions.append(self._instead(start, node, indent, lines))

    def _instead(self, start: int, node: Node, indent: int, lines: list[str]) -> _Splice:
        stop = past_comments(end_of(node, self.lines), indent, self.lines)
        return _Splice(start, stop, indent, lines)

    def _after(self, node: Node, indent: int, lines: list[str]) -> _Splice:
        place = past_comments(end_of(node, self.lines), indent, self.lines)
        return _Splice(place, place, indent, lines)

    def applied(self, splices: list[_Splice], newline: str) -> list[str]:
        result: list[str] = []
        done = 0
        for start, stop, indent, lines in sorted(splices, key=_order):
            result += self.lines[done:start]
            result += set_aside(self.lines[start:stop], indent)
            # Most lines recur for every column, so interning them saves much of a large file.
            result += [sys.intern(line + newline) for line in lines]
            lines.clear()
            done = max(done, stop)
        return result + self.lines[done:]


def _order(splice: _Splice) -> tuple[int, int, int, bool]:
    """The sort key for splices.

    At one place the deepest goes first, and a list item before a key, since a dash may stand level
    with its list's key.
    """
    is_item = any(line.lstrip().startswith("- ") for line in splice.lines[:1])
    return splice.start, splice.stop, -splice.indent, not is_item


def _slot(node: Mapping, key: str) -> Node:
    """The value after which a new key goes."""
    previous = node.pairs[0][1]
    for other, value in node.pairs[1:]:
        if rank(other.text) > rank(key):
            break
        previous = value
    return previous
