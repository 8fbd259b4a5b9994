"""Splits delimited text into records and values, in each way that writers quote them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

_LINE_END = r"\r{0,2}\n|\r|\Z"
_LINE = re.compile(rf"([^\r\n]*)(?:{_LINE_END})")
_ESCAPED_QUOTE = re.compile(r'(?<!\\)\\"')
_PADDING = " \t\x1a"
_CONTROLS = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0", strict=True))


def _unescaped(value: str) -> str:
    return re.sub(r"(?s)\\(.)", lambda escape: _CONTROLS.get(escape[1], escape[1]), value)


def _unescaped_and_undoubled(value: str) -> str:
    return _unescaped(re.sub(r'(?s)(\\.)|"(")', r"\1\2", value))


class Quoting(NamedTuple):
    """One way to write a value. Its texts are patterns, in which SEP is the separator."""

    inside: str | None
    """What may stand between quotes. None if values are never quoted."""
    unquote: Callable[[str], str] = str
    bare: str = r'(?! *")[^SEP\r\n]*'
    unescape: Callable[[str], str] = str
    sign: str = r'(^|[^\\])(\\\\)*\\"'
    """A pattern that a file must contain before Accord tries this quoting on it."""


DOUBLED = Quoting(r'[^"]*(?:""[^"]*)*', lambda value: value.replace('""', '"'))
"""Excel, pandas, Polars, DuckDB and most others."""
BACKSLASHED = Quoting(r'[^"\\]*(?:\\[\\"\r\n0][^"\\]*)*', _unescaped)
"""Spark and MySQL."""
BACKSLASHED_QUOTES = Quoting(
    r'[^"\\]*(?:\\(?:"|(?!"))[^"\\]*)*', lambda value: value.replace('\\"', '"')
)
"""R's write.table, which leaves a backslash as it is."""
BACKSLASHED_EVERYWHERE = BACKSLASHED._replace(
    bare=r'\\N|[^"\\SEP\r\n]*(?:\\[\\"SEP\r\n][^"\\SEP\r\n]*)*',
    unescape=_unescaped,
)
"""Python's csv with an escapechar."""
BACKSLASHED_AND_DOUBLED = BACKSLASHED_EVERYWHERE._replace(
    inside=r'[^"\\]*(?:(?:\\[\\"\r\n0]|"")[^"\\]*)*', unquote=_unescaped_and_undoubled
)
"""Python's csv that also doubles quotes. No file shows this, so it needs --backslash escape."""
UNQUOTED = Quoting(
    None,
    bare=r'(?!"[^"SEP\r\n]*""[^SEP\r\n]*"(?![^SEP\r\n]))[^SEP\r\n]*',
    sign=r'(^|[SEP\r\n]) *"[^"SEP\r\n]*[^"\\SEP\r\n]" *[^" SEP\r\n]',
)
"""Tabs or bars between values that never hold one, such as `"Big" box`. No quote is doubled."""
DUMPED = Quoting(
    None,
    bare=r"\\N|[^\\SEP\r\n]*(?:\\[\\bfnrtv0SEP\n][^\\SEP\r\n]*)*",
    unescape=_unescaped,
    sign=r'\\[^N]|(^|[SEP\r\n]) *"',
)
"""The text format of Postgres and MySQL."""


class Record(NamedTuple):
    values: list[str]
    start: int
    end: int
    """The offset just after the record's line end."""
    is_blank: bool
    quoted: tuple[int, ...] = ()
    """The places of the values that were in quotes."""
    has_stray_quote: bool = False
    """A value without quotes has a `\\"`, which the quoting does not explain."""
    is_malformed: bool = False
    """The quoting does not allow one of its values, which is given as it stands."""
    is_unfinished: bool = False
    """The text ends inside one of its values."""


def pattern_for(template: str, separator: str) -> str:
    return template.replace("SEP", f"\\x{ord(separator):02x}")


class Splitter:
    """`nulls` are read as empty unless they are quoted. `is_spaced` is for `a, b, c`."""

    def __init__(
        self,
        separator: str,
        quoting: Quoting = DOUBLED,
        nulls: tuple[str, ...] = (),
        is_spaced: bool = False,
    ) -> None:
        self._separator, self._quoting = separator, quoting
        self._nulls, self._is_spaced = nulls, is_spaced
        inside = quoting.inside or "(?!)"
        value = rf'(?: *"({inside})" *|({quoting.bare})|([^SEP\r\n]*))(?:(SEP)|({_LINE_END}))'
        self._value = re.compile(pattern_for(value, separator))
        self._open = re.compile(rf' *"{inside}\Z')
        self._needs_care = re.compile("|".join([r'["\\]', *map(re.escape, nulls)])).search

    def records(self, text: str) -> Iterator[Record]:
        start = 0
        while start < len(text) and (line := _LINE.match(text, start)):
            if special := self._needs_care(line[1]):
                simple = line[1].rfind(self._separator, 0, special.start()) + 1
                first = self._values(line[1][:simple])[:-1]
                record = self._record(text, start, first, start + simple)
            else:
                record = Record(self._values(line[1]), start, line.end(), self._is_blank(line[1]))
            yield record
            start = record.end

    def _values(self, line: str) -> list[str]:
        if self._is_spaced:
            line = line.replace(f"{self._separator} ", self._separator)
        return line.split(self._separator)

    def _is_blank(self, line: str) -> bool:
        return not line.strip(_PADDING + self._separator)

    def _record(self, text: str, start: int, values: list[str], rest: int) -> Record:
        """Reads the rest of a record from the offset `rest`. `values` holds its first values."""
        quoted = []
        has_null = has_stray_quote = is_malformed = is_unfinished = False
        for match in self._value.finditer(text, rest):
            inside, bare, malformed, separator, line_end = match.groups()
            if inside is not None:
                quoted.append(len(values))
                values.append(self._quoting.unquote(inside))
            elif bare is not None:
                if self._is_spaced and values:
                    bare = bare.removeprefix(" ")
                if self._quoting.bare == DOUBLED.bare and _ESCAPED_QUOTE.search(bare):
                    has_stray_quote = True
                if bare in self._nulls:
                    has_null, bare = True, ""
                values.append(self._quoting.unescape(bare) if "\\" in bare else bare)
            else:
                is_unfinished = is_unfinished or bool(self._open.match(text, match.start()))
                is_malformed = True
                values.append(malformed)
            if not separator:
                is_unfinished = is_unfinished or not line_end
                break
        # A writer quotes an empty value to keep its row, unless it quotes every value.
        is_kept = has_null or (quoted and (len(values) == 1 or len(quoted) < len(values)))
        is_blank = not (is_kept or "".join(values).strip("" if quoted else _PADDING))
        flags = has_stray_quote, is_malformed, is_unfinished
        return Record(values, start, match.end(), is_blank, tuple(quoted), *flags)
