"""Finds the header among a table's first rows, by looking for the contract's column names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from accord.contract.model import Column
from accord.markup import shortened
from accord.validation.columns import folded
from accord.validation.results import refusal
from accord.validation.sources.refusals import refuse_repeats

HEADER_WITHIN, MOST_COLUMNS = 50, 2000
Row = Sequence[str | None]


class Header(NamedTuple):
    names: tuple[str, ...]
    """Without padding, and without the empty cells after the last name."""
    row: int
    """Counted from 1, with blank rows."""
    title_rows: int
    """The rows above it that are not blank."""
    known: int
    """How many of the contract's columns it names."""

    @property
    def rank(self) -> tuple[int, bool, int]:
        """Higher for a likelier header."""
        return self.known, len(self.names) > 1, -self.row


def find_header(rows: Sequence[Row], columns: Sequence[Column]) -> Header | None:
    """The row that names most of the columns, or None if every row is blank."""
    wanted = {folded(column.name) for column in columns}
    filled: list[Header] = []
    for number, row in enumerate(rows[:HEADER_WITHIN], 1):
        names = [(cell or "").strip() for cell in row]
        while names and not names[-1]:
            names.pop()
        if names:
            known = len(wanted.intersection(map(folded, names)))
            filled.append(Header(tuple(names), number, len(filled), known))
    if not filled:
        return None
    best = max(filled, key=lambda header: header.rank)
    # If two exports were joined, the rows above the fuller header are data, and not a title.
    above = filled[: best.title_rows]
    headings = wanted.union(map(folded, best.names))
    for place, header in enumerate(above):
        if 2 * header.known >= best.known > 0 and _heads_data(header, above[place + 1 :], headings):
            return header
    return best


def _heads_data(header: Header, below: Sequence[Header], headings: set[str]) -> bool:
    """Whether the row is a header with data below it, and not a title such as `Region,North`."""
    named = [place for place, name in enumerate(header.names) if folded(name) in headings]
    if 2 * len(named) > len(header.names):
        return bool(below)
    full = (row.names for row in below if len(row.names) == len(header.names))
    return any(values[place][:1].isdigit() for values in full for place in named)


def checked(header: Header | None, columns: Sequence[Column], file: str, fix: str) -> Header:
    """Refuses a header that can't serve. `fix` says how to add one to this kind of file."""
    if header is None:
        raise refusal(file, "The file is empty. Even without rows, it needs its header.")
    if columns and not header.known:
        listed = ", ".join(shortened([column.name for column in columns], 5))
        message = f"None of its first {HEADER_WITHIN} rows is a header with the columns {listed}."
        raise refusal(file, f"{message} {fix}")
    if len(header.names) > MOST_COLUMNS:
        raise refusal(file, f"It has more than {MOST_COLUMNS} columns, which is the limit.")
    refuse_repeats([name for name in header.names if name], file)
    return header
