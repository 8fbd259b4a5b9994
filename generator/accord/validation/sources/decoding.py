"""Turns a file's bytes into text."""

from __future__ import annotations

import codecs
import json
import shutil
from pathlib import Path
from typing import TextIO

from accord.validation.sources.part import File, Reading

# These codecs remove the byte-order mark themselves. Such a mark overrides --encoding.
_MARKED = ("utf-8-sig", "utf-16", "utf-32")


def opened_text(file: File, reading: Reading, newline: str | None = None) -> TextIO:
    """`newline` is as for `open`."""
    with file.path.open("rb") as given:
        shown = json.detect_encoding(given.read(4))
    encoding = shown if shown in _MARKED else reading.dialect.encoding or shown
    return file.path.open(encoding=codecs.lookup(encoding).name, newline=newline)


def utf8_copy(text: TextIO, reading: Reading) -> Path:
    """Copies the text to a scratch file in UTF-8, since DuckDB knows few other encodings."""
    path = reading.database.scratch_file()
    with path.open("w", encoding="utf-8", newline="") as copy:
        shutil.copyfileobj(text, copy, 2**20)
    return path
