"""One pass over a delimited file, which leaves DuckDB nothing to guess.

A block of plain rows is proved so by one pattern, and stays as it is. Any other block is split
and written again. So DuckDB gets regular rows: the file itself if it can, and else a copy.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from accord.extras import needed
from accord.validation.casts import standard_pattern
from accord.validation.columns import folded
from accord.validation.database import THREADS
from accord.validation.sources.layouts import Layout, blocks
from accord.validation.sources.part import Reading
from accord.validation.sources.refusals import LONGEST_RECORD, TOO_LONG
from accord.validation.sources.splitting import DOUBLED, Quoting, Record, Splitter, pattern_for

_FEWER, _MORE = "fewer values than the header", "more values than the header has names"
_OPEN_QUOTE = 'A quoted value does not end where it should. Write a quote inside one as "".'
_NO_VALUE = ""


class MalformedError(Exception):
    """The file does not have the quoting that was tried."""

    def __init__(self, record: int, problem: str) -> None:
        self.record, self.problem = record, problem


def over_bytes(pattern: str) -> Callable[[bytes], object]:
    """A search with RE2, which needs one step a byte and lets other threads run."""
    re2 = needed("re2")
    options = re2.Options()
    options.encoding, options.never_capture = options.Encoding.LATIN1, True
    options.max_mem, options.log_errors = 2**28, False
    search: Callable[[bytes], object] = re2.compile(pattern.encode(), options).search
    return search


class Tidy:
    """`path` has one line to skip, and then rows of the layout's width with doubled quotes.

    A row with too few or too many values has two more: what is wrong, and its text.
    """

    def __init__(
        self, path: Path, name: str, layout: Layout, quoting: Quoting, reading: Reading
    ) -> None:
        self.path, self.name, self.layout = path, name, layout
        self.rows = self.blank_rows = self.ragged_rows = self.multiline_records = 0
        self.first_multiline_record = self.longest_row = self._stray_quotes = 0
        self.has_line_breaks = self.has_backslash = False
        self._source, self.quoting, self._reading = path, quoting, reading
        self._splitter = Splitter(layout.separator, quoting, layout.nulls, layout.is_spaced)
        self._standard = self._standard_patterns()
        self._is_plain = self._plain_rows()
        self._copy: BinaryIO | None = None
        with ExitStack() as self._open_files:
            self._read()

    @property
    def unexplained(self) -> int:
        """How many rows another quoting might read better."""
        return self.ragged_rows + self._stray_quotes

    @property
    def doubts(self) -> int:
        """`unexplained`, plus the records that span lines, which a misread quote can cause."""
        return self.unexplained + self.multiline_records

    @property
    def standard_columns(self) -> set[int]:
        """The columns whose every value has its type's standard spelling."""
        return {place for place, pattern in self._standard.items() if pattern != _NO_VALUE}

    @property
    def blank_columns(self) -> set[int]:
        """The columns that have neither a name nor a value."""
        return set(self._standard) - self.standard_columns

    def _standard_patterns(self) -> dict[int, str]:
        by_name = {folded(column.name): column for column in self._reading.columns}
        words = [
            word for word in self._reading.dialect.nulls if re.fullmatch("[-#/.A-Za-z]+", word)
        ]
        nulls = [re.escape(word) for word in words if word not in self.layout.nulls]
        patterns = {}
        for place, name in enumerate(self.layout.header.names):
            if not name:
                patterns[place] = _NO_VALUE
            elif (column := by_name.get(folded(name))) and (pattern := standard_pattern(column)):
                patterns[place] = "|".join([pattern, *nulls])
        return patterns

    def _plain_rows(self) -> Callable[[bytes], object]:
        """A test for rows that need no change, aren't blank, and keep the standard spellings."""
        layout, quoting = self.layout, self.quoting
        escape = "" if quoting is DOUBLED else r"\\"
        bare, inside = rf'[^"SEP\r\n{escape}]', rf'[^"\r\n{escape}]'
        inside += '|""' if quoting is DOUBLED else ""
        not_first = "".join(re.escape(word[0]) for word in layout.nulls)
        not_first += " " if layout.is_spaced else ""
        values = []
        for place in range(layout.width):
            pattern = self._standard.get(place) if place < len(layout.header.names) else _NO_VALUE
            if pattern == _NO_VALUE and place == layout.most_filled_column:
                return lambda block: False
            if pattern is not None:
                unquoted = quoted = f"({pattern})"
            elif place == layout.most_filled_column:
                unquoted = rf'[^"SEP\r\n \t\x1a{not_first}]{bare}*'
                quoted = rf'[^"\r\n \t\x1a{escape}]({inside})*'
            else:
                unquoted, quoted = rf'[^"SEP\r\n{not_first}]{bare}*', f"({inside})*"
            count = "" if place == layout.most_filled_column else "?"
            in_quotes = f'|"({quoted}){count}"' if quoting.inside else ""
            values.append(f"({unquoted}{in_quotes}){count}")
        rows = rf"\A({'SEP'.join(values)}{layout.line_end})*\z"
        return over_bytes(pattern_for(rows, layout.separator))

    def _count_if_plain(self, block: bytes) -> int:
        if len(block) > LONGEST_RECORD or not self._is_plain(block):
            return 0
        if not block.isascii():
            block.decode()  # Raises if it is not UTF-8.
        return block.count(self.layout.line_end[-1].encode())

    def _judged_blocks(self) -> Iterator[tuple[bytes, int]]:
        """Each block, with its number of rows if they are plain. A few are judged at once."""
        waiting: deque[tuple[bytes, Future[int]]] = deque()
        with ThreadPoolExecutor(THREADS) as pool:
            for block in blocks(self._source, self.layout.start, self.name):
                if not block.endswith((b"\n", b"\r")):
                    block += self.layout.line_end.encode()
                waiting.append((block, pool.submit(self._count_if_plain, block)))
                if len(waiting) > 2 * THREADS:
                    block, rows = waiting.popleft()
                    yield block, rows.result()
            yield from ((block, rows.result()) for block, rows in waiting)

    def _read(self) -> None:
        untouched, unfinished = 0, ""
        if not self.layout.starts_plainly:
            self._copy = self._started_copy(0)
        for block, plain_rows in self._judged_blocks():
            self.has_backslash = self.has_backslash or b"\\" in block
            if unfinished or not plain_rows:
                self._copy = self._copy or self._started_copy(untouched)
                block, unfinished = self._rewritten(unfinished + block.decode())
            else:
                self.rows += plain_rows
                untouched += len(block)
            self.longest_row = max(self.longest_row, len(block))
            if self._copy:
                self._copy.write(block)
        if unfinished:
            raise MalformedError(self.rows + 1, _OPEN_QUOTE)

    def _started_copy(self, untouched: int) -> BinaryIO:
        """Opens the copy, and writes the first `untouched` bytes of the source's rows into it."""
        self.path = self._reading.database.scratch_file()
        copy = self._open_files.enter_context(self.path.open("wb"))
        copy.write(self._line(["header"] * self.layout.width).encode())
        with self._source.open("rb") as source:
            source.seek(self.layout.start)
            for left in range(untouched, 0, -(2**20)):
                copy.write(source.read(min(left, 2**20)))
        return copy

    def _line(self, values: Sequence[str]) -> str:
        between = f'"{self.layout.separator}"'
        if '"' in "".join(values):
            values = [value.replace('"', '""') for value in values]
        return f'"{between.join(values)}"{self.layout.line_end}'

    def _rewritten(self, text: str) -> tuple[bytes, str]:
        """Returns the text's whole records, rewritten, and the start of any unfinished record."""
        rows, unfinished = [], ""
        for record in self._splitter.records(text):
            own = text[record.start : None if record.is_unfinished else record.end]
            if 4 * len(own) > LONGEST_RECORD and len(own.encode()) > LONGEST_RECORD:
                raise MalformedError(self.rows + 1, TOO_LONG)
            if record.is_unfinished:
                unfinished = own
                break
            if record.is_malformed:
                raise MalformedError(self.rows + 1, _OPEN_QUOTE)
            if record.is_blank:
                self.blank_rows += 1
            else:
                rows.append(self._row(record, own.rstrip("\r\n")))
        self._drop_unstandard(rows)
        lines = "".join(map(self._line, rows))
        breaks = lines.count("\n") + lines.count("\r") - len(rows) * len(self.layout.line_end)
        self.has_line_breaks = self.has_line_breaks or breaks > 0
        return lines.encode(), unfinished

    def _row(self, record: Record, text: str) -> list[str]:
        self.rows += 1
        self._stray_quotes += record.has_stray_quote
        if "\n" in text or "\r" in text:
            self.multiline_records += 1
            self.first_multiline_record = self.first_multiline_record or self.rows
        values, named, width = record.values, len(self.layout.header.names), self.layout.width
        if len(values) == named == width:
            return values
        row = values[:named] + [""] * (width - min(len(values), named))
        if len(values) < named or "".join(values[named:]).strip(" "):
            self.ragged_rows += 1
            row += [_FEWER if len(values) < named else _MORE, text]
        return row

    def _drop_unstandard(self, rows: Sequence[Sequence[str]]) -> None:
        kept = {
            place: pattern
            for place, pattern in self._standard.items()
            if all(map(re.compile(f"({pattern})?").fullmatch, {row[place] for row in rows}))
        }
        if kept != self._standard:
            self._standard = kept
            self._is_plain = self._plain_rows()
