"""Gathers keys under their main spelling, and lays a user's keys over a definition's."""

from __future__ import annotations

from collections.abc import Mapping as Table
from contextlib import suppress

from accord.contract.values import BOOLEAN, DURATION, NUMBER, SHARE, squash
from accord.diagnostics import InputError, Report
from accord.formats.shared.building import key_at, lookup, mapping_of, pairs_of
from accord.yamltree.nodes import Mapping, Node, Pair, Scalar, Sequence, is_null, with_pairs

_FREE = ("meta", "default", "examples", "tags", "changelog", "details", "contacts", "oncall")
"""Inside these, keys are the user's own words, so letter case and separators matter."""
_SHORT_FOR = {"items": "type", "physicaltype": "default", "expects": "contract"}


class ColumnMap(Sequence):
    """Columns that were written as a mapping by name, and so are merged by name."""

    __slots__ = ()


def squashed(table: Table[str, str]) -> dict[str, str]:
    return {squash(key): value for key, value in table.items()}


def same_meaning(one: Node, other: Node) -> bool:
    if isinstance(one, Sequence) and isinstance(other, Sequence):
        return all(
            any(same_meaning(a, b) for b in right.items)
            for left, right in ((one, other), (other, one))
            for a in left.items
        )
    if not (isinstance(one, Scalar) and isinstance(other, Scalar)):
        return False
    for kind in (NUMBER, SHARE, DURATION, BOOLEAN):
        with suppress(InputError):
            return bool(kind.read(one) == kind.read(other))
    return one.text == other.text


def long_owner(node: Scalar) -> Mapping:
    return mapping_of(node, {"email" if "@" in node.text[1:] else "team": node})


def overlay(base: Mapping, own: Mapping, is_free: bool = False) -> Mapping:
    """Lays `own` over `base`, both in the main spelling.

    It returns a new mapping, since other contracts share the inputs.
    """
    pairs = list(pairs_of(base))
    places = {key.text if is_free else squash(key.text): n for n, (key, _) in enumerate(pairs)}
    for key, value in pairs_of(own):
        # `pop` makes a key that `own` repeats appear twice, so that the reader refuses it.
        place = places.pop(key.text if is_free else squash(key.text), None)
        if place is None:
            pairs.append((key, value))
        else:
            pairs[place] = overlay_pair(pairs[place][1], (key, value), is_free)
    return with_pairs(own, pairs)


def overlay_pair(base: Node, own: Pair, is_free: bool = False) -> Pair:
    key, value = own
    name = "" if is_free else squash(key.text)
    if is_null(value) and isinstance(base, Mapping) and not is_free:
        # A section whose keys are all commented out adds nothing, and takes nothing away.
        return key, base
    if isinstance(value, Mapping) and isinstance(base, Scalar) and not is_null(base):
        if name == "owner":
            base = long_owner(base)
        elif name in _SHORT_FOR:
            base = mapping_of(base, {_SHORT_FOR[name]: base})
    if isinstance(value, Mapping) and isinstance(base, Mapping):
        is_free = is_free or name in _FREE or key.text.lower().startswith("x-")
        # A target that is switched off takes no other keys, so it can't merge.
        is_switch = not is_free and (lookup(value, "enabled") or lookup(base, "enabled"))
        return own if is_switch else (key, overlay(base, value, is_free))
    if isinstance(value, ColumnMap) and isinstance(base, ColumnMap):
        return key, _overlay_columns(base, value)
    return own


def _overlay_columns(base: ColumnMap, own: ColumnMap) -> ColumnMap:
    def name_of(column: Node) -> str:
        return getattr(lookup(column, "name"), "text", "").strip().lower()

    columns = list(base.items)
    places = {name_of(column): n for n, column in enumerate(columns)}
    for column in own.items:
        place = places.pop(name_of(column), None)
        if place is None:
            columns.append(column)
        elif isinstance(old := columns[place], Mapping) and isinstance(column, Mapping):
            columns[place] = overlay(old, column)
    return ColumnMap(own.file, own.line, own.column, columns)


class Merger:
    def __init__(self, at: Node, report: Report) -> None:
        self.node = Mapping(at.file, at.line, at.column, [])
        self.report = report
        self._first: dict[str, tuple[int, Scalar]] = {}

    def get(self, name: str) -> Node | None:
        first = self._first.get(squash(name))
        return self.node.pairs[first[0]][1] if first else None

    def inherit(self, base: Merger) -> None:
        self.node.pairs = overlay(base.node, self.node).pairs
        self._first = {squash(key.text): (n, key) for n, (key, _) in enumerate(self.node.pairs)}

    def put(self, name: str, written: Scalar, value: Node) -> None:
        pairs = self.node.pairs
        index, first = self._first.setdefault(squash(name), (len(pairs), written))
        if index == len(pairs):
            pairs.append((key_at(written, name), value))
            return
        old = pairs[index][1]
        if isinstance(old, Mapping) and isinstance(value, Mapping):
            both = Merger(old, self.report)
            for key, inner in pairs_of(old) + pairs_of(value):
                both.put(key.text, key, inner)
            pairs[index] = (pairs[index][0], both.node)
        elif not same_meaning(old, value):
            self.report.error(
                written.position,
                f"`{written.text}` gives `{name}` another value than line {first.line + 1} does. "
                "Keep one.",
            )
