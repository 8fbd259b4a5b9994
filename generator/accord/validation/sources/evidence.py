"""Works out a file's decimal mark and date formats from its values.

Where a value has two readings, the file's other values settle it. If none does, or they disagree,
the user must. The contract's type is no evidence, since the value may be one that breaks it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from accord.validation.casts import Cell, matches
from accord.validation.columns import held_as
from accord.validation.formulas import REJECTED_MARK
from accord.validation.results import DataError, refusal
from accord.validation.sources.part import Reading
from accord.validation.sources.spellings import (
    DAYS,
    FOREIGN_FALSE,
    FOREIGN_TRUE,
    NUMBERS,
    RawValue,
    Spelling,
    trimmed,
    values_of,
    written_with,
)

_BOTH_SMALL = "(0?[1-9]|1[0-2])"
_ONLY_A_DAY = "(1[3-9]|2[0-9]|3[01])"
_DAY_FIRST, _MONTH_FIRST = ("%d", "%m", "%Y"), ("%m", "%d", "%Y")


class Writer(NamedTuple):
    """What a file shows of its writer, apart from its values."""

    separator: str | None
    """Empty if the file has one column, and None for a sheet."""
    is_utf16: bool = False
    """Excel saves its "Unicode text" as UTF-16, in countries with a decimal comma too."""


def spelling_of(
    table: str,
    cells: Mapping[str, Cell],
    writer: Writer,
    reading: Reading,
    standard: Collection[str] = (),
    unit: str = "record",
) -> Spelling:
    """`table` holds one file, since another may come from another country.

    The `standard` columns fit `casts.standard_pattern`.
    """
    days = [v for name, v in values_of(cells, reading, DAYS).items() if name not in standard]
    dates = _Evidence(table, days, reading, unit)
    forms = _date_forms(dates, reading.dialect.date_format)
    numbers = values_of(cells, reading, NUMBERS)
    with_marks = [
        value
        for name, value in numbers.items()
        if name not in standard or held_as(value.column) != "whole"
    ]
    evidence = _Evidence(table, with_marks, reading, unit)
    booleans = [
        v for name, v in values_of(cells, reading, ("boolean",)).items() if name not in standard
    ]

    def is_foreign() -> bool:
        """Whether the file may be from a country that writes a decimal comma."""
        return (
            writer.is_utf16
            or dates.has(matches("text", r"[0-9]{1,2}\. ?[0-9]{1,2}\..*"))
            or _Evidence(table, booleans, reading, unit).has(
                matches("text", f"(?i){FOREIGN_TRUE}|{FOREIGN_FALSE}")
            )
        )

    if reading.dialect.decimal:
        mark = reading.dialect.decimal
    elif set(numbers) <= set(standard) and evidence.has(_needs(".")):
        mark = "."  # No standard number has a comma, so one value settles it.
    else:
        mark = _decimal_mark(evidence, writer.separator, is_foreign, REJECTED_MARK in cells)
    return Spelling(mark, forms)


class _Evidence:
    """One file's values of a kind. Each test is SQL about `text`, `is_whole` and `scale`."""

    def __init__(self, table: str, values: Sequence[RawValue], reading: Reading, unit: str) -> None:
        self._unit = unit
        self._table, self._values, self._query = table, values, reading.database.query

    def _texts(self, test: str) -> str:
        cells = ", ".join(
            f"{{raw: {raw}, place: {place}, is_whole: {held_as(column) == 'whole'}, "
            f"scale: {column.type.scale or 0}}}"
            for place, (column, raw) in enumerate(self._values)
        )
        every = f"""
            select accord_file, accord_record, unnest([{cells}], recursive := true)
            from {self._table} where accord_fault is null
        """
        return f"(select *, {trimmed('raw')} as text from ({every}) where {test})"

    def has(self, test: str) -> bool:
        texts = self._values and self._texts("true")
        return bool(texts and self._query(f"select 1 from {texts} where {test} limit 1").rows)

    def counts(self, marks: str, tests: Sequence[str]) -> Sequence[int]:
        """How many values pass each test, among those with a character of `marks`."""
        if not self._values:
            return [0] * len(tests)
        texts = self._texts(" or ".join(f"contains(raw, '{mark}')" for mark in marks))
        counted = ", ".join(f"count(case when {test} then 1 end)" for test in tests)
        return self._query(f"select {counted} from {texts}").rows[0]

    def share_a_column(self, first: str, second: str) -> bool:
        both = f"bool_or({first}) and bool_or({second})"
        query = f"select 1 from {self._texts('true')} group by place having {both}"
        return bool(self._query(query).rows)

    def ambiguity(self, test: str, is_mixed: bool, fix: str) -> DataError:
        first = "select min((accord_file, accord_record, place, text))"
        query = f"{first} from {self._texts('true')} where {test}"
        file, record, place, text = self._query(query).rows[0][0]
        column = self._values[place].column
        shown = "a value" if column.is_sensitive else f"`{text}`"
        why = ", since the file has values of both kinds" if is_mixed else ""
        problem = f"In {column.name}, {shown} is ambiguous{why}. {fix}"
        return refusal(f"{file}, {self._unit} {record}", problem)


def _needs(mark: str) -> str:
    """True for a number that can be read only with that decimal mark."""
    own, other = (matches("text", written_with(m)) for m in (mark, "," if mark == "." else "."))
    return f"case when {own} then not {other} end"


def _decimal_mark(
    numbers: _Evidence, separator: str | None, is_foreign: Callable[[], bool], is_rejected: bool
) -> str:
    """The file's decimal mark. Raises if the values don't settle it.

    `is_rejected` is true for a file of rejected rows, whose numbers Accord wrote with a point.
    """
    has_two_readings = matches("text", "[-+\u2212]?[1-9][0-9]{0,2}[.,][0-9]{3}")
    # In a column of whole numbers, 1.500 is unlikely to mean 1.5. In a price, it often does.
    is_doubtful = f"{has_two_readings} and (contains(text, ',') or is_whole and not {is_rejected})"
    points, commas, unsettled, doubtful = numbers.counts(
        ".,", (_needs("."), _needs(","), has_two_readings, is_doubtful)
    )
    fix = "Give --decimal . if the file's decimal mark is a point, or --decimal , if it is a comma."
    if unsettled and points and commas:
        raise numbers.ambiguity(has_two_readings, True, fix)
    if doubtful and not points and not commas:
        raise numbers.ambiguity(is_doubtful, False, fix)
    # In a comma-separated file, a value such as 1,5 may be a slip, so it settles nothing.
    if not unsettled or points or (commas and separator != ","):
        return "," if commas > points else "."
    if commas or not (
        is_rejected
        or (_looks_like_fractions(numbers, has_two_readings, separator) and not is_foreign())
    ):
        raise numbers.ambiguity(has_two_readings, False, fix)
    return "."


def _looks_like_fractions(numbers: _Evidence, has_two_readings: str, separator: str | None) -> bool:
    if separator in (";", None):
        # With semicolons or in a sheet, 1.500 is a fraction only if written as a database would.
        has_its_scale = f"scale = 3 and {matches('text', '-?[0-9]+[.][0-9]{3}')}"
        return not numbers.share_a_column(
            has_two_readings, f"text is not null and not ({has_its_scale})"
        )
    # A program that pads 1.5 to 1.500 would also write 980.000, and never a bare 980.
    is_bare = matches("text", "-?[1-9][0-9]*")
    return not numbers.share_a_column(f"{has_two_readings} and text like '%0'", is_bare)


def _date_forms(dates: _Evidence, stated: str | None) -> tuple[str, ...]:
    """The file's date formats, with one for each separator: a slash, a dot and a dash.

    Each is settled alone, since 31.12.2026 says nothing about how to read 03/04/2026.
    """
    fields = tuple(re.findall("%[dmY]", (stated or "").replace("%-", "%").replace("%y", "%Y")))
    if stated and fields not in (_DAY_FIRST, _MONTH_FIRST):
        return (stated,)
    marks = [mark for mark in "/.-" if mark not in (stated or "").replace("%-", "%")]
    tests = [test for mark in marks for test in _date_tests(mark)]
    counts = iter(dates.counts("".join(marks), tests) if marks else ())
    forms = [stated] if stated else []
    for mark in marks:
        days, months, unsettled = next(counts), next(counts), next(counts)
        order = _MONTH_FIRST if months > days else _DAY_FIRST
        # Wherever dates are dotted, the day comes first.
        is_unknown = not days and not months and mark != "."
        if stated and (is_unknown or (days and months)):
            order = _DAY_FIRST if fields == _DAY_FIRST else _MONTH_FIRST
        elif unsettled and (is_unknown or (days and months)):
            day_first, month_first = mark.join(_DAY_FIRST), mark.join(_MONTH_FIRST)
            fix = f"Give --date-format {day_first} if the day comes first, or else {month_first}."
            raise dates.ambiguity(_date_tests(mark)[2], bool(days), fix)
        forms.append(mark.join(order))
    return tuple(forms)


def _date_tests(mark: str) -> tuple[str, str, str]:
    """Three SQL tests for a date: its day must be first, its month must be, or either could be."""

    def starts(first: str, second: str) -> str:
        return matches("text", f"{first}[{mark}] ?{second}[{mark}] ?[0-9]{{4}}.*")

    first, second = (f"ltrim(split_part(text, '{mark}', {place}), ' 0')" for place in (1, 2))
    has_two_readings = f"case when {starts(_BOTH_SMALL, _BOTH_SMALL)} then {first} <> {second} end"
    return starts(_ONLY_A_DAY, _BOTH_SMALL), starts(_BOTH_SMALL, _ONLY_A_DAY), has_two_readings
