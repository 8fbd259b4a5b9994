"""Numbers, dates and booleans as spreadsheets write them, as SQL for their standard spelling.

Where a value has two readings, the file's other values settle it. If none does, the user must.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from accord.contract.model import Column
from accord.validation.casts import Cell, is_nested, matches
from accord.validation.columns import folded, held_as
from accord.validation.database import literal
from accord.validation.results import refusal
from accord.validation.sources.part import Reading

_SPACES = " \t\xa0\u202f"
_NUMBERS, _DAYS = ("whole", "decimal", "double", "real"), ("date", "timestamp", "timestamptz")
_TEXTS = ("string", "any", "binary")
_NAMED_FORMS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d")
_WORDED_FORMS = (
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%B %d %Y",
)
_CLOCK = "[0-9]{1,2}:[0-9]{2}"
_BOTH_SMALL = "(0?[1-9]|1[0-2])"
_ONLY_A_DAY = "(1[3-9]|2[0-9]|3[01])"


class _Value(NamedTuple):
    column: Column
    raw: str

    @property
    def text(self) -> str:
        return _trimmed(self.raw)


def _trimmed(text: str) -> str:
    return f"nullif(trim({text}, {literal(_SPACES)}), '')"


class Spelling(NamedTuple):
    decimal_mark: str
    date_forms: tuple[str, ...]


def _values(
    cells: Mapping[str, Cell], reading: Reading, kinds: Sequence[str] = ()
) -> dict[str, _Value]:
    """Of those kinds, or of any that is not text."""
    by_name = {folded(column.name): column for column in reading.columns}
    return {
        name: _Value(column, cell.sql)
        for name, cell in cells.items()
        if (column := by_name.get(folded(name)))
        and (held_as(column) in kinds if kinds else held_as(column) not in _TEXTS)
    }


def spelling_of(
    table: str, cells: Mapping[str, Cell], separator: str, reading: Reading
) -> Spelling:
    """`table` holds one file, since another may come from another country."""
    numbers, days = (list(_values(cells, reading, kinds).values()) for kinds in (_NUMBERS, _DAYS))
    mark = reading.dialect.decimal or _decimal_mark(table, numbers, separator, reading)
    stated = reading.dialect.date_format
    return Spelling(mark, (stated,) if stated else tuple(_date_forms(table, days, reading)))


def standard_texts(
    cells: Mapping[str, Cell], spelling: Spelling, reading: Reading
) -> dict[str, str]:
    mark, forms = spelling
    values, numbers, days, times = (
        _values(cells, reading, kinds) for kinds in ((), _NUMBERS, _DAYS, ("time",))
    )
    return {
        **{name: value.text for name, value in values.items() if not is_nested(value.column)},
        **{name: _number(value, mark) for name, value in numbers.items()},
        **{name: _timestamp(value, forms) for name, value in days.items()},
        **{name: _time(value.text) for name, value in times.items()},
    }


def _written_with(mark: str) -> str:
    """The pattern of a number with that decimal mark."""
    between = f"[{'.' if mark == ',' else ','}{_SPACES}'\u2019]"
    whole = f"([1-9][0-9]{{0,2}}({between}[0-9]{{2}})*({between}[0-9]{{3}})+|[0-9]*)"
    return f"[-+\u2212]?{whole}([{mark}][0-9]*)?([eE][-+]?[0-9]+)?"


def _number(value: _Value, mark: str) -> str:
    raw, text = value.raw, value.text
    digits = f"regexp_replace(replace({text}, '\u2212', '-'), '[^-+0-9eE{mark}]', '', 'g')"
    is_standard = matches(raw, "[-0-9.]+" if mark == "." else "[-0-9]+")
    return f"""case
        when {is_standard} then {raw}
        when {matches(text, _written_with(mark))} then replace({digits}, ',', '.')
        else replace({text}, '.', '?')
    end"""


def _time(text: str) -> str:
    forms = ", ".join(f"'%I:%M{seconds}{gap}%p'" for seconds in ("", ":%S") for gap in ("", " "))
    twelve_hour = f"try_strptime(replace({text}, '\u202f', ' '), [{forms}])"
    return f"""case
        when {text} ilike '%m' then coalesce(strftime({twelve_hour}, '%H:%M:%S'), {text})
        when {text} like '_:%' then '0' || {text}
        else {text}
    end"""


def _timestamp(value: _Value, forms: Sequence[str]) -> str:
    raw, text = value.raw, value.text
    day = f"regexp_replace({text}, ',?[T ]+{_CLOCK}.*', '')"
    clock = f"regexp_extract({text}, '[T ]({_CLOCK}.*)', 1)"
    every = ", ".join(map(literal, [*forms, *_NAMED_FORMS, *_WORDED_FORMS]))
    parsed = f"try_strptime({day}, [{every}])"
    # Without this, 03/04/26 would be a day in the year 26.
    is_sound = f"regexp_matches({day}, '[0-9]') and year({parsed}) >= 1000"
    if "%j" not in forms[0]:
        # 2026111 could be in January or in November.
        is_sound += f" and not {matches(day, '[0-9]{7}')}"
    return f"""case
        when {matches(raw, "[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[^mM]*[0-9Z])?")} then {raw}
        when {is_sound} then rtrim(strftime({parsed}, '%Y-%m-%d ') || {_time(clock)})
        else {text}
    end"""


def _decimal_mark(table: str, values: Sequence[_Value], separator: str, reading: Reading) -> str:
    point, comma = matches("text", _written_with(".")), matches("text", _written_with(","))
    # Few would write 1.500 for a whole number, but many for a price.
    is_open = f"{point} and {comma} and (contains(text, ',') or is_whole)"
    fix = "Give --decimal . if the comma groups thousands, or --decimal , if the point does."
    tests = f"{point} and not {comma}", f"{comma} and not {point}", is_open
    mark = ".,"[_settled(table, values, ".,", tests, fix, reading)]
    if mark == separator:
        # Between commas, 1,5 is more likely a stray value than a reason to read 1.500 as 1500.
        _settled(table, values, ".", ("false", "false", f"{point} and {comma}"), fix, reading)
    return mark


def _date_forms(table: str, values: Sequence[_Value], reading: Reading) -> list[str]:
    def starts(first: str, second: str) -> str:
        return matches("text", f"{first}[-/.]{second}[-/.][0-9]{{4}}.*")

    parts = "regexp_split_to_array(text, '[-/.]')"
    differ = f"ltrim({parts}[1], '0') <> ltrim({parts}[2], '0')"
    is_open = f"{starts(_BOTH_SMALL, _BOTH_SMALL)} and {differ}"
    tests = starts(_ONLY_A_DAY, _BOTH_SMALL), starts(_BOTH_SMALL, _ONLY_A_DAY), is_open
    fix = "Give --date-format, such as %d/%m/%Y if the day comes first, or %m/%d/%Y."
    order = (("%d", "%m"), ("%m", "%d"))[_settled(table, values, "-/.", tests, fix, reading)]
    return [mark.join((*order, "%Y")) for mark in "/.-"]


def _settled(
    table: str,
    values: Sequence[_Value],
    marks: str,
    tests: Sequence[str],
    fix: str,
    reading: Reading,
) -> int:
    """Which of two readings more values need. `tests` are for each alone, then for both."""
    if not values:
        return 0
    cells = ", ".join(
        f"{{raw: {raw}, place: {place}, is_whole: {held_as(column) == 'whole'}}}"
        for place, (column, raw) in enumerate(values)
    )
    has_mark = " or ".join(f"contains(raw, '{mark}')" for mark in marks)
    ((first, second, example),) = reading.database.query(f"""
        select count(*) filter ({tests[0]}), count(*) filter ({tests[1]}),
            min((accord_file, accord_record, place, text)) filter ({tests[2]})
        from (
            select *, {_trimmed("raw")} as text
            from (
                select accord_file, accord_record, unnest([{cells}], recursive := true)
                from {table}
                where accord_fault is null
            )
            where {has_mark}
        )
    """).rows
    if first == second and example:
        file, record, place, text = example
        column = values[place].column
        shown = "a value" if column.is_sensitive else f"`{text}`"
        raise refusal(f"{file}, record {record}", f"In {column.name}, {shown} is ambiguous. {fix}")
    return int(second > first)
