"""Numbers, dates and booleans as spreadsheets write them, as SQL for their standard spelling."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from accord.contract.model import Column
from accord.validation.casts import Cell, is_nested, matches, sql_type
from accord.validation.columns import folded, held_as, holds_whole_numbers
from accord.validation.database import literal
from accord.validation.sources.part import Reading

_SPACES = " \t\xa0\u202f"
NUMBERS, DAYS = ("whole", "decimal", "double", "real"), ("date", "timestamp", "timestamptz")
TEXTS = ("string", "any", "binary")
_NAMED_FORMS = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y.%m.%d.",
    "%Y. %m. %d",
    "%Y. %m. %d.",
    "%Y%m%d",
)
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
# As in Finland: 24.3.2026 13.05.
_DOTTED_CLOCKS = {
    r"([0-9]) ([0-9]{1,2})\.([0-9]{2})$": r"\1 \2:\3",
    r"([0-9]) ([0-9]{1,2})\.([0-9]{2})\.([0-9]{2})$": r"\1 \2:\3:\4",
}
# As Excel saves a boolean in other languages.
FOREIGN_TRUE = "wahr|vrai|verdadero|verdadeiro|vero|waar|sant|sand|sann|tosi|prawda|pravda|igaz"
FOREIGN_FALSE = "falsch|faux|falso|onwaar|falskt|falsk|usann|epätosi|fałsz|nepravda|hamis"

ROUNDED_BY_EXCEL = r"-?[1-9]([.,][0-9]{1,5})?E\+(1[1-9]|[2-9][0-9]|[1-9][0-9]{2})"
"""How Excel shows and saves a long number, such as an id, with only its first digits."""


class RawValue(NamedTuple):
    column: Column
    raw: str

    @property
    def text(self) -> str:
        return trimmed(self.raw)


def trimmed(text: str) -> str:
    return f"nullif(trim({text}, {literal(_SPACES)}), '')"


class Spelling(NamedTuple):
    decimal_mark: str
    date_forms: tuple[str, ...]


def values_of(
    cells: Mapping[str, Cell], reading: Reading, kinds: Sequence[str] = ()
) -> dict[str, RawValue]:
    """The columns of those kinds. Without `kinds`, every column that is not text."""
    by_name = {folded(column.name): column for column in reading.columns}
    return {
        name: RawValue(column, cell.sql)
        for name, cell in cells.items()
        if (column := by_name.get(folded(name)))
        and (held_as(column) in kinds if kinds else held_as(column) not in TEXTS)
    }


def typed_cells(
    cells: Mapping[str, Cell], standard: Collection[str], spelling: Spelling, reading: Reading
) -> dict[str, Cell]:
    """The cells that need no respelling: text, and `standard` columns that mean what they say."""
    values = values_of(cells, reading)
    changed = [
        *(() if spelling.decimal_mark == "." else ("decimal", "double", "real")),
        *(() if _reads_iso(spelling.date_forms) else DAYS),
    ]
    typed = {name: value for name, value in values.items() if name in standard}
    return {
        name: Cell(f"cast({raw} as {sql_type(column)})", sql_type(column))
        for name, (column, raw) in (typed | values_of(cells, reading, ("string",))).items()
        if held_as(column) not in changed
    }


def _reads_iso(forms: Sequence[str]) -> bool:
    return "%Y-%d-%m" not in forms


def standard_texts(
    cells: Mapping[str, Cell], spelling: Spelling, reading: Reading
) -> dict[str, str]:
    mark, forms = spelling
    values, numbers, days, times, booleans = (
        values_of(cells, reading, kinds) for kinds in ((), NUMBERS, DAYS, ("time",), ("boolean",))
    )
    return {
        **{name: value.text for name, value in values.items() if not is_nested(value.column)},
        **{name: _number(value, mark) for name, value in numbers.items()},
        **{name: _timestamp(value, forms) for name, value in days.items()},
        **{name: _time(value.text) for name, value in times.items()},
        **{name: _boolean(value) for name, value in booleans.items()},
    }


def written_with(mark: str) -> str:
    """The pattern of a number with that decimal mark."""
    gaps = ("[.]" if mark == "," else ",", f"[{_SPACES}]", "['\u2019]")
    groups = "|".join(f"({gap}[0-9]{{2}})*({gap}[0-9]{{3}})+" for gap in gaps)
    grouped = f"[1-9][0-9]{{0,2}}({groups})"
    fraction = f"([{mark}][0-9]*)?"
    return f"[-+\u2212]?({grouped}{fraction}|[0-9]*{fraction}([eE][-+]?[0-9]+)?)"


def _boolean(value: RawValue) -> str:
    return f"""case
        when try_cast({value.raw} as boolean) is not null then {value.raw}
        when {matches(value.text, f"(?i){FOREIGN_TRUE}")} then 'true'
        when {matches(value.text, f"(?i){FOREIGN_FALSE}")} then 'false'
        else {value.text}
    end"""


def _number(value: RawValue, mark: str) -> str:
    raw, text = value.raw, value.text
    digits = f"regexp_replace(replace({text}, '\u2212', '-'), '[^-+0-9eE{mark}]', '', 'g')"
    is_standard = matches(raw, "[-0-9.]+" if mark == "." else "[-0-9]+")
    is_rounded = matches(text, ROUNDED_BY_EXCEL) if holds_whole_numbers(value.column) else "false"
    # A value that must not be cast to a number gets a question mark, which makes the cast fail.
    return f"""case
        when {is_standard} then {raw}
        when {is_rounded} then '?'
        when {matches(text, written_with(mark))} then replace({digits}, ',', '.')
        else replace({text}, '.', '?')
    end"""


def _time(text: str) -> str:
    forms = ", ".join(f"'%I:%M{seconds} %p'" for seconds in ("", ":%S"))
    # Spanish has `p. m.`.
    plain = f"regexp_replace({text}, '(?i)[{_SPACES}]*([ap])[.]?[{_SPACES}]?m[.]?$', ' \\1m')"
    twelve_hour = f"try_strptime({plain}, [{forms}])"
    return f"""case
        when {text} ilike '%m%' then coalesce(strftime({twelve_hour}, '%H:%M:%S'), {text})
        when {text} like '_:%' then '0' || {text}
        else {text}
    end"""


def _timestamp(value: RawValue, forms: Sequence[str]) -> str:
    raw, text = value.raw, value.text
    with_colons = text
    for dotted, usual in _DOTTED_CLOCKS.items():
        with_colons = f"regexp_replace({with_colons}, '{dotted}', '{usual}')"
    day = f"regexp_replace({with_colons}, ',?[T ]+{_CLOCK}.*', '')"
    clock = f"regexp_extract({with_colons}, '[T ]({_CLOCK}.*)', 1)"
    spaced = [form.replace(".", ". ") for form in forms if "." in form]
    every = ", ".join(map(literal, [*forms, *spaced, *_NAMED_FORMS, *_WORDED_FORMS]))
    parsed = f"try_strptime({day}, [{every}])"
    # Without this, 03/04/26 would be a day in the year 26.
    is_sound = f"regexp_matches({day}, '[0-9]') and year({parsed}) >= 1000"
    if "%j" not in forms[0]:
        # Seven digits are refused, since 2026111 could be 11 January or 1 November.
        is_sound += f" and not {matches(day, '[0-9]{7}')}"
    is_iso = matches(raw, "[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[^mM]*[0-9Z])?")
    return f"""case
        when {_reads_iso(forms)} and {is_iso} then {raw}
        when {is_sound} then rtrim(strftime({parsed}, '%Y-%m-%d ') || {_time(clock)})
        else {text}
    end"""
