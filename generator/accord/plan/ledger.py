"""Every clause of a contract, with what enforces it or why nothing does."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from accord.contract.model import Clause
from accord.diagnostics import Position

DOCS = "dbt docs"


@dataclass
class Line:
    clause: Clause
    enforced_by: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    broken: bool = False
    """One part of the clause has nothing to enforce it."""

    @property
    def reason(self) -> str | None:
        return " ".join(self.notes) or None


class Ledger:
    def __init__(self) -> None:
        self._lines: dict[Clause, Line] = {}

    def enforced(self, clauses: Iterable[Clause], by: str, *notes: str | None) -> None:
        for clause in clauses:
            line = self._line(clause, notes)
            if not line.broken and by not in line.enforced_by:
                line.enforced_by.append(by)

    def not_enforced(self, clauses: Iterable[Clause], reason: str) -> None:
        for clause in clauses:
            line = self._line(clause, [reason])
            line.broken, line.enforced_by = True, []

    def _line(self, clause: Clause, notes: Iterable[str | None]) -> Line:
        line = self._lines.get(clause) or self._lines.setdefault(clause, Line(clause))
        line.notes += [note for note in notes if note and note not in line.notes]
        return line

    def __contains__(self, clause: Clause) -> bool:
        return clause in self._lines

    @property
    def lines(self) -> list[Line]:
        return sorted(self._lines.values(), key=_place)

    @property
    def gaps(self) -> list[Line]:
        return sorted((line for line in self._lines.values() if line.broken), key=_place)


def _place(line: Line) -> Position:
    return line.clause.position
