"""Gathers keys under their main spelling, and refuses two spellings that disagree."""

from __future__ import annotations

from collections.abc import Mapping as Table
from contextlib import suppress

from accord.contract.values import BOOLEAN, DURATION, NUMBER, SHARE, squash
from accord.diagnostics import InputError, Report
from accord.formats.shared.building import key_at, pairs_of
from accord.yamltree.nodes import Mapping, Node, Scalar, Sequence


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


class Merger:
    def __init__(self, at: Node, report: Report) -> None:
        self.node = Mapping(at.file, at.line, at.column, [])
        self.report = report
        self._first: dict[str, tuple[int, Scalar]] = {}

    def get(self, name: str) -> Node | None:
        first = self._first.get(squash(name))
        return self.node.pairs[first[0]][1] if first else None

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
