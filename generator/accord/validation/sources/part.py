"""What every reader gives: rows in DuckDB, with their values as they came."""

from __future__ import annotations

import codecs
import io
import json
import re
import shutil
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from accord.contract.model import Column
from accord.validation.casts import Cell
from accord.validation.columns import folded
from accord.validation.database import Database, DatabaseError, first_line
from accord.validation.results import Example, refusal

LONGEST_RECORD = 4_000_000
TOO_LONG = f"A record is over the limit of {LONGEST_RECORD:,} bytes. Is a quote left open?"
NO_TEXT = "cast(null as varchar)"


def _is_a_whole_date(form: str) -> bool:
    fields = "".join(sorted(re.findall("%-?(?![-aA])(.?)", form), key=str.lower))
    return bool(re.fullmatch("([bB]d|dm|j)[yY]", fields))


@dataclass(frozen=True)
class Dialect:
    """What the user says about how the files are written."""

    nulls: tuple[str, ...] = ()
    decimal: str | None = None
    date_format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    format: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise refusal(None, "--decimal takes a point or a comma.")
        if self.date_format and not _is_a_whole_date(self.date_format):
            raise refusal(None, "--date-format gives the date without its time, like %d/%m/%Y.")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            message = f"`{self.encoding}` is not an encoding. Give one such as cp1252 or utf-16."
            raise refusal(None, message) from None


class File(NamedTuple):
    path: Path
    name: str
    """As the user knows it."""


class Reading(NamedTuple):
    """What a reader needs."""

    database: Database
    columns: Sequence[Column]
    dialect: Dialect
    parent: str | None = None
    """Its name, if the data is a parent's."""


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
    """Rows that have one layout. Each text but `name` and `cells`' keys is SQL."""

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
    """Left out, as a spreadsheet's gaps. A row of NULLs looks the same, so they are reported."""
    title_rows: int = 0
    counts: tuple[int, int] | None = None
    """Of all rows and of unreadable ones, if the reader knows them and `rows` reads a file."""
    multiline_records: int = 0
    first_multiline_record: Example | None = None
    sheet: SheetRead | None = None


def refuse_repeats(names: Sequence[object], file: str | None) -> None:
    seen = set()
    for name in map(folded, names):
        if name in seen:
            raise refusal(file, f"Two columns are called `{name}`. Rename one.")
        seen.add(name)


def _encoding(start: bytes, reading: Reading) -> str:
    """The user's, or the one that a byte-order mark shows, as for a contract."""
    return codecs.lookup(reading.dialect.encoding or json.detect_encoding(start[:4])).name


def as_utf8(file: File, reading: Reading, newline: str | None = None) -> Path:
    """A plain copy, since DuckDB knows few encodings. `newline` is as for `open`."""
    copy = reading.database.scratch_file()
    with (
        file.path.open("rb") as given,
        io.TextIOWrapper(given, _encoding(given.peek(4), reading), newline=newline) as source,
        open(copy, "w", encoding="utf-8", newline="") as target,
    ):
        target.write(source.read(1).removeprefix("\ufeff"))
        shutil.copyfileobj(source, target, 2**20)
    return copy


def readable_in_place(file: File, reading: Reading) -> Path:
    """The file itself if it is UTF-8 and can be read twice, and else such a copy."""
    if file.path.is_file():
        with file.path.open("rb") as given:
            if _encoding(given.read(4), reading).startswith("utf-8"):
                return file.path
    return as_utf8(file, reading, newline="")


@contextmanager
def reading_errors(file: File, reading: Reading) -> Iterator[None]:
    """A library's message can quote a row, so only its first line and the place are kept."""
    reading.database.stage = f"Reading {file.name}"
    try:
        yield
    except (DatabaseError, UnicodeError, EOFError, OSError, zlib.error) as error:
        text = str(error)
        line = re.search(r"Error on Line: (\d+)", text)
        place = f"{file.name}:{line[1]}" if line else file.name
        if isinstance(error, UnicodeError):
            tried = reading.dialect.encoding or getattr(error, "encoding", "utf-8")
            message = (
                f"It is not {tried} text. Give its --encoding, such as cp1252 for Excel's CSV "
                "on Windows."
            )
        elif re.search("Maximum line size|maximum_object_size", text):
            message = TOO_LONG
        else:
            what = getattr(error, "strerror", None) or first_line(error)
            message = f"It can't be read, and may be cut off or in another format: {what}."
        raise refusal(place, message) from None
