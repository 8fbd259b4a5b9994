"""What every reader gives: rows in DuckDB, with their values as they came."""

from __future__ import annotations

import codecs
import gzip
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
from accord.validation.results import refusal

LONGEST_RECORD = 4_000_000
OPEN_QUOTE = 'A quoted value does not end where it should. Write a quote inside one as "".'
NO_TEXT = "cast(null as varchar)"


def _is_a_whole_date(form: str) -> bool:
    fields = "".join(sorted(re.findall("%-?(?![-aA])(.?)", form), key=str.lower))
    return bool(re.fullmatch("([bB]d|dm|j)[yY]", fields))


@dataclass(frozen=True)
class Dialect:
    """What the user says about text files."""

    nulls: tuple[str, ...] = ()
    decimal: str | None = None
    date_format: str | None = None
    encoding: str | None = None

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

    @property
    def codec(self) -> str:
        return codecs.lookup(self.encoding or "utf-8").name


class File(NamedTuple):
    path: Path
    name: str
    """As the user knows it."""


class Reading(NamedTuple):
    """What a reader needs."""

    database: Database
    columns: Sequence[Column]
    dialect: Dialect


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
    fault: str = NO_TEXT
    """Why the row can't be read, or NULL."""
    original: str = NO_TEXT
    """The text of such a row."""
    lists_columns: bool = True
    """False for JSON, where a key that is left out stands for NULL."""
    blank_rows: int = 0
    """Left out, as a spreadsheet's gaps. A row of NULLs looks the same, so they are reported."""
    title_rows: int = 0


def refuse_repeats(names: Sequence[object], file: str | None) -> None:
    seen = set()
    for name in map(folded, names):
        if name in seen:
            raise refusal(file, f"Two columns are called `{name}`. Rename one.")
        seen.add(name)


def as_utf8(file: File, reading: Reading, newline: str | None = None, last_line: str = "") -> Path:
    """A plain copy, since DuckDB knows few encodings. `newline` is as for `open`."""
    copy, codec = reading.database.scratch_file(), reading.dialect.codec
    opener = gzip.open if file.path.suffix.lower() == ".gz" else open
    encoding = "utf-8-sig" if codec == "utf-8" else codec
    with (
        opener(file.path, "rt", encoding=encoding, newline=newline) as source,
        open(copy, "w", encoding="utf-8", newline="") as target,
    ):
        target.write(first := source.readline(LONGEST_RECORD))
        shutil.copyfileobj(source, target, 2**20)
        target.write((first[len(first.rstrip("\r\n")) :] or "\n") + last_line)
    return copy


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
            message = (
                f"It is not {reading.dialect.codec} text. Give its --encoding: Excel on Windows "
                "saves CSV as cp1252, and Unicode text as utf-16."
            )
        elif "unterminated quote" in text:
            message = OPEN_QUOTE
        elif re.search("Maximum line size|maximum_object_size", text):
            message = (
                f"A record is over the limit of {LONGEST_RECORD:,} bytes. Is a quote left open?"
            )
        elif "Expected Number of Columns" in text:
            message = "The row has over 200 values too many. Quote those that hold a separator."
        else:
            what = getattr(error, "strerror", None) or first_line(error)
            message = f"It can't be read, and may be cut off or in another format: {what}."
        raise refusal(place, message) from None
