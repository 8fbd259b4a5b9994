"""What every reader gives: rows in DuckDB, with their values as they came."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from accord.contract.model import Column
from accord.validation.casts import Cell
from accord.validation.database import Database
from accord.validation.results import Example
from accord.validation.sources.dialect import Dialect

NO_TEXT = "cast(null as varchar)"


class File(NamedTuple):
    path: Path
    name: str
    """The file's name as the user knows it. `path` may be a scratch copy."""


class Reading(NamedTuple):
    """What a reader needs."""

    database: Database
    columns: Sequence[Column]
    dialect: Dialect
    parent: str | None = None
    """The parent's name, if the data was given with --parent."""


class SheetRead(NamedTuple):
    file: str
    name: str
    others: tuple[str, ...]
    """The workbook's other sheets that hold values."""

    @property
    def label(self) -> str:
        return f"{self.file}, sheet {self.name}"


class Absence(NamedTuple):
    """Columns that no record of a file has."""

    message: str
    file: str | None
    is_error: bool


@dataclass(frozen=True)
class DataPart:
    """Rows that have one layout. Every string here is SQL, except `name` and columns' names."""

    name: str | None
    rows: str
    cells: Mapping[str, Cell]
    file: str = "accord_file"
    record: str = "accord_record"
    standard_texts: Mapping[str, str] = field(default_factory=dict)
    """By column, its text in the standard spelling."""
    typed_cells: Mapping[str, Cell] = field(default_factory=dict)
    """By column, its value, where the reader has proved that every text has the contract's type."""
    fault: str = NO_TEXT
    """Why the row can't be read, or NULL."""
    original: str = NO_TEXT
    """The text of such a row."""
    lists_columns: bool = True
    """False for JSON, where a key that is left out stands for NULL."""
    absences: Sequence[Absence] = ()
    blank_rows: int = 0
    """How many blank rows were left out. They are reported, since a row of NULLs looks the same."""
    title_rows: int = 0
    totals_rows: int = 0
    counts: tuple[int, int] | None = None
    """The counts of all rows and of unreadable rows, if known and if `rows` reads a file."""
    multiline_records: int = 0
    first_multiline_record: Example | None = None
    sheet: SheetRead | None = None
