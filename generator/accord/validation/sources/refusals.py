"""The refusals that several readers share."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from accord.validation.columns import folded
from accord.validation.database import DatabaseError, first_line
from accord.validation.results import refusal
from accord.validation.sources.part import File, Reading

LONGEST_RECORD = 4_000_000
TOO_LONG = f"A record is over the limit of {LONGEST_RECORD:,} bytes. Is a quote left open?"


def refuse_repeats(names: Sequence[object], file: str | None) -> None:
    seen = set()
    for name in map(folded, names):
        if name in seen:
            raise refusal(file, f"Two columns are called `{name}`. Rename one.")
        seen.add(name)


@contextmanager
def reading_errors(file: File, reading: Reading) -> Iterator[None]:
    """Turns a library's error into a refusal. Only its first line is kept, as others quote rows."""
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
