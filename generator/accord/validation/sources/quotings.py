"""Which way of quoting a delimited file has, and whether its backslashes are text or escapes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from accord.validation.results import refusal
from accord.validation.sources.layouts import Layout, blocks
from accord.validation.sources.part import Reading
from accord.validation.sources.splitting import (
    BACKSLASHED,
    BACKSLASHED_AND_DOUBLED,
    BACKSLASHED_EVERYWHERE,
    BACKSLASHED_QUOTES,
    DOUBLED,
    DUMPED,
    UNQUOTED,
    Quoting,
    pattern_for,
)
from accord.validation.sources.tidy_rows import rows_of
from accord.validation.sources.tidying import MalformedError, Tidy, over_bytes

# A quoted value with a doubled quote, a separator or a line break, or one that is cut off.
_NEEDED_QUOTES = r'(^|[SEP\r\n])"[^"SEP\r\n]*(""|[SEP\r\n]|\z)'
_AMBIGUOUS = (
    "It can be read in two ways. Give --backslash escape if a backslash starts an escape, as in a "
    "dump from Postgres or MySQL, or --backslash text if a backslash is itself."
)


def tidied(path: Path, name: str, layout: Layout, reading: Reading) -> Tidy:
    """Tidies the file, with the quoting that explains it best."""
    trials, stated = _Trials(path, name, layout, reading), reading.dialect.backslash
    as_text = as_escapes = None
    if stated == "escape":
        dumped = [DUMPED] if trials.may_be_a_dump else []
        as_escapes = trials.best(
            [*dumped, BACKSLASHED_AND_DOUBLED, BACKSLASHED, BACKSLASHED_QUOTES]
        )
    else:
        as_text = trials.best(trials.with_text())
    if not stated and (not as_text or as_text.has_backslash):
        as_escapes = trials.best(trials.with_escapes(as_text))
    if as_text and as_escapes and as_text.unexplained == as_escapes.unexplained:
        differing = f"from {rows_of([as_text])} except from {rows_of([as_escapes])}"
        ((record,),) = reading.database.query(f"select min(accord_record) from ({differing})").rows
        if record:
            raise refusal(f"{name}, record {record}", _AMBIGUOUS)
    if found := [tidy for tidy in (as_text, as_escapes) if tidy]:
        return min(found, key=lambda tidy: tidy.unexplained)
    furthest = max(trials.failures, key=lambda failure: failure.record)
    raise refusal(f"{name}, record {furthest.record}", furthest.problem)


class _Trials:
    """Reads one file in several ways."""

    def __init__(self, path: Path, name: str, layout: Layout, reading: Reading) -> None:
        self._path, self._name, self._layout, self._reading = path, name, layout, reading
        self.may_be_a_dump = layout.separator == "\t" and not layout.quotes_names
        self.failures: list[MalformedError] = []

    def best(self, quotings: Iterable[Quoting]) -> Tidy | None:
        """Returns the first reading that has no doubts, or else the reading with the fewest."""
        done = []
        for quoting in quotings:
            try:
                done.append(Tidy(self._path, self._name, self._layout, quoting, self._reading))
            except MalformedError as failure:
                self.failures.append(failure)
            if done and not done[-1].doubts:
                break
        return min(done, key=lambda tidy: tidy.doubts, default=None)

    def with_text(self) -> Iterator[Quoting]:
        yield DOUBLED
        may_lack_quotes = self._layout.separator not in ",;" and not self._layout.quotes_names
        if may_lack_quotes and self._has(UNQUOTED.sign):
            yield UNQUOTED

    def with_escapes(self, as_text: Tidy | None) -> Iterator[Quoting]:
        never_quotes = as_text and as_text.quoting is UNQUOTED
        if (
            self.may_be_a_dump
            and self._has(DUMPED.sign)
            and (never_quotes or not self._has(_NEEDED_QUOTES))
        ):
            yield DUMPED
        if self._has(BACKSLASHED.sign):
            yield from (BACKSLASHED, BACKSLASHED_QUOTES, BACKSLASHED_EVERYWHERE)

    def _has(self, pattern: str) -> bool:
        search = over_bytes(pattern_for(pattern, self._layout.separator))
        return any(map(search, blocks(self._path, self._layout.start, self._name)))
