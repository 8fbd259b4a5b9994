"""Every clause of a contract, with what enforces it or why nothing does."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from accord.contract.model import Clause

DOCS = "dbt docs"

_Record = tuple[Iterable[Clause], str | None, tuple[str | None, ...]]


@dataclass
class Line:
    clause: Clause
    enforced_by: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    broken: bool = False
    """Whether some part of the clause has nothing to enforce it."""

    @property
    def reason(self) -> str | None:
        return " ".join(self.notes) or None


class Ledger:
    """Records what enforces each clause.

    With `only_gaps`, it keeps only what is not enforced, which is all that `generate` needs and
    saves much memory in a large project.
    """

    def __init__(self, only_gaps: bool = False) -> None:
        self.only_gaps = only_gaps
        self._enforced: list[_Record] = []
        self._gaps: list[_Record] = []

    def enforced(self, clauses: Iterable[Clause], by: str, *notes: str | None) -> None:
        if not self.only_gaps:
            self._enforced.append((clauses, by, notes))

    def not_enforced(self, clauses: Iterable[Clause], reason: str) -> None:
        self._gaps.append((clauses, None, (reason,)))

    def lines(self) -> list[Line]:
        return _merged(self._gaps + self._enforced)

    def gaps(self) -> list[Line]:
        return _merged(self._gaps)


def _merged(records: Iterable[_Record]) -> list[Line]:
    lines: dict[Clause, Line] = {}
    for clauses, by, notes in records:
        for clause in clauses:
            line = lines.setdefault(clause, Line(clause))
            line.broken |= by is None
            if by and line.broken:
                continue
            line.enforced_by += [by] if by and by not in line.enforced_by else []
            line.notes += [note for note in notes if note and note not in line.notes]
    return sorted(lines.values(), key=lambda line: line.clause.position)
