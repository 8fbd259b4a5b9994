"""What the first rows of a delimited file show: its separator, header and writer's habits."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from accord.contract.model import Column
from accord.validation.columns import folded, held_as
from accord.validation.results import refusal
from accord.validation.sources import splitting
from accord.validation.sources.headers import HEADER_WITHIN, Header, checked, find_header
from accord.validation.sources.part import File
from accord.validation.sources.refusals import LONGEST_RECORD, TOO_LONG
from accord.validation.sources.spellings import TEXTS
from accord.validation.sources.splitting import Record, Splitter

BLOCK_BYTES = 2**18
_SEPARATORS = ",;\t|"
_EXCELS_HINT = re.compile(r'(?i)"?sep=([,;\t|^~])"?[,;\t]*(\r?\n|\r)')
_BARE_IN_R = re.compile("NA|NaN|-?Inf|TRUE|FALSE|[-+0-9.,:eE ]*")
_PLAIN_HEADER = r'(("[^"\r\n]*"|[^"SEP\r\n]*)SEP)*("[^"\r\n]*"|[^"SEP\r\n]*)\r?\n'
_DUMPED_NULL = "\\N"


class Layout(NamedTuple):
    header: Header
    separator: str
    width: int
    """The number of columns, counting the empty cells after the last name."""
    line_end: str
    start: int
    """The offset in bytes of the first row below the header."""
    starts_plainly: bool
    """The header is the first line, and any reader splits it in the same way."""
    is_spaced: bool
    """A space follows each separator, as people type them."""
    nulls: tuple[str, ...]
    """The writer's own words for NULL, which it never quotes."""
    quotes_names: bool
    most_filled_column: int
    """The index of the column that is filled most often. A row with a value there is not blank."""


def blocks(path: Path, start: int, name: str) -> Iterator[bytes]:
    """The file's bytes from `start`, in blocks. Each block but the last ends at a line end."""
    with path.open("rb") as source:
        source.seek(start)
        rest = b""
        while read := source.read(BLOCK_BYTES):
            read = rest + read
            # A carriage return among the last two bytes may be the start of a longer line end.
            end = read.rfind(b"\n") + 1 or read.rfind(b"\r", 0, -2) + 1
            rest = read[end:]
            if len(rest) > LONGEST_RECORD:
                raise refusal(name, TOO_LONG)
            if end:
                yield read[:end]
        if rest:
            yield rest


def layout_of(path: Path, file: File, columns: Sequence[Column]) -> Layout:
    head = b""
    for block in blocks(path, 0, file.name):
        head += block
        if len(head) > LONGEST_RECORD:
            break
    text = head.decode()
    if hint := _EXCELS_HINT.match(text):
        text = text[hint.end() :]
    separator, header, records = _likeliest(text, hint[1] if hint else _SEPARATORS, columns)
    fix = "Add one, with commas, semicolons, tabs or bars between the names."
    header = checked(header, columns, file.name, fix)
    top, rows = records[header.row - 1], records[header.row :]
    named = {folded(name) for name in header.names}
    has_text = any(held_as(c) in TEXTS for c in columns if folded(c.name) in named)
    if len(top.values) == 1 and not hint:
        # One column shows no separator. `1,50` is one number, but a comma in text may be a
        # separator.
        is_tabbed = ".tsv" in file.name.lower()
        separator = "\t" if is_tabbed or not has_text else ","
    line = text[top.start : top.end]
    line_end = line[len(line.rstrip("\r\n")) :][-2:] or "\n"
    is_plain = re.fullmatch(splitting.pattern_for(_PLAIN_HEADER, separator), line)
    is_spaced = _spaced([top]) == 1 and _spaced(rows) > 0.5
    is_from_r = _is_from_r(top, rows, has_text)
    return Layout(
        header,
        separator,
        len(top.values),
        line_end,
        start=len(head) - len(text[top.end :].encode()),
        starts_plainly=header.row == 1 and not hint and bool(is_plain),
        is_spaced=is_spaced,
        nulls=(_DUMPED_NULL, "NA") if is_from_r else (_DUMPED_NULL,),
        quotes_names=bool(top.quoted),
        most_filled_column=max(range(len(header.names)), key=lambda place: _filled(rows, place)),
    )


def _likeliest(
    text: str, separators: str, columns: Sequence[Column]
) -> tuple[str, Header | None, list[Record]]:
    """The separator that gives the best header, that header, and the first records."""
    found = []
    for separator in separators:
        records = list(islice(Splitter(separator).records(text), 2 * HEADER_WITHIN))
        found.append((separator, find_header([r.values for r in records], columns), records))
    return max(found, key=lambda each: each[1].rank if each[1] else ())


def _bare(record: Record, first: int = 0) -> list[str]:
    quoted = set(record.quoted)
    return [v for place, v in enumerate(record.values) if place >= first and place not in quoted]


def _spaced(rows: Sequence[Record]) -> float:
    """The share of values that start with a space, of those that follow a separator."""
    values = [value for row in rows for value in _bare(row, 1) if value]
    return sum(value[0] == " " for value in values) / max(len(values), 1)


def _is_from_r(top: Record, rows: Sequence[Record], has_text: bool) -> bool:
    """Whether R wrote the file, so that a bare NA is NULL. R would quote Namibia's code, "NA"."""
    quotes_text = any(row.quoted for row in rows) or not has_text
    others = (value for row in rows for value in _bare(row))
    return not _bare(top) and quotes_text and all(map(_BARE_IN_R.fullmatch, others))


def _filled(rows: Sequence[Record], place: int) -> int:
    return sum(bool(row.values[place].strip()) for row in rows if place < len(row.values))
