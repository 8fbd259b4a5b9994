"""The SQL that dbt and its packages write differently for each warehouse."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from accord.dbt.known_tests.base import Tested, UnconvertedError, number

_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")


@dataclass(frozen=True, kw_only=True)
class Dialect:
    now: str
    later: str
    """{time}, moved by {amount} of {unit}."""
    matches: str
    """Whether {regex}, a literal, is found in {text}."""
    matches_with_flags: str | None = None
    in_zone: str | None = None
    """{time}, which is in UTC, on the clocks of {zone}."""
    raw_literal: str = "'{}'"
    float_type: str = "float"
    has_percentiles: bool = True
    """Whether `percentile_cont` is an aggregate."""


_AT_TIME_ZONE = "cast({time} as timestamp) at time zone 'UTC' at time zone '{zone}'"
_CONVERT = "convert_timezone('UTC', '{zone}', cast({time} as timestamp))"
_INTERVAL = "{time} + interval '{amount} {unit}'"
_SPARK = Dialect(
    now="current_timestamp()",
    later=_INTERVAL,
    matches="length(regexp_extract({text}, {regex}, 0)) > 0",
    has_percentiles=False,
)
_DIALECTS = {
    "duckdb": Dialect(
        now="now()",
        later=_INTERVAL,
        matches="regexp_matches({text}, {regex})",
        matches_with_flags="regexp_matches({text}, {regex}, '{flags}')",
        in_zone=_AT_TIME_ZONE,
    ),
    "postgres": Dialect(
        now="now()",
        later=_INTERVAL,
        matches="coalesce({text} ~ {regex}, false)",
        matches_with_flags="coalesce({text} ~ ('(?{flags})' || {regex}), false)",
        in_zone=_AT_TIME_ZONE,
    ),
    "redshift": Dialect(
        now="getdate()",
        later="dateadd({unit}, {amount}, {time})",
        matches="regexp_instr({text}, {regex}) > 0",
        matches_with_flags="regexp_instr({text}, {regex}, 1, 1, 0, '{flags}') > 0",
        in_zone=_CONVERT,
    ),
    "snowflake": Dialect(
        now="convert_timezone('UTC', current_timestamp())",
        later="dateadd({unit}, {amount}, {time})",
        matches="regexp_instr({text}, {regex}) > 0",
        matches_with_flags="regexp_instr({text}, {regex}, 1, 1, 0, '{flags}') > 0",
        in_zone=_CONVERT,
        raw_literal="$${}$$",
    ),
    "bigquery": Dialect(
        now="current_timestamp()",
        later="datetime_add(cast({time} as datetime), interval {amount} {unit})",
        matches="regexp_instr({text}, {regex}) > 0",
        matches_with_flags="regexp_instr({text}, '(?{flags})' || {regex}) > 0",
        in_zone="timestamp(datetime({time}, '{zone}'))",
        raw_literal="r'{}'",
        float_type="float64",
        has_percentiles=False,
    ),
    "spark": _SPARK,
    "databricks": _SPARK,
    "trino": Dialect(
        now="current_timestamp",
        later="date_add('{unit}', {amount}, {time})",
        matches="regexp_like({text}, {regex})",
        matches_with_flags="regexp_like({text}, '(?{flags})' || {regex})",
        float_type="double",
        has_percentiles=False,
    ),
}


def dialect_of(on: Tested) -> Dialect:
    if on.warehouse.adapter not in _DIALECTS:
        raise UnconvertedError(f"Accord does not know its SQL for {on.warehouse.title}")
    return _DIALECTS[on.warehouse.adapter]


def moved(on: Tested, time: str, amount: Any, datepart: Any, is_back: bool = False) -> str:
    """The SQL that `dbt.dateadd` would write."""
    unit, steps = str(datepart).lower().removesuffix("s"), number(amount)
    if unit == "quarter" and steps:
        unit, steps = "month", steps * 3
    if unit not in _UNITS or not isinstance(steps, int):
        raise UnconvertedError(f"`{amount} {datepart}` is not a whole number of a known unit")
    return dialect_of(on).later.format(time=time, amount=-steps if is_back else steps, unit=unit)


def local_now(on: Tested) -> str:
    """The SQL that `dbt_date.now` would write."""
    dialect, zone = dialect_of(on), on.time_zone
    if not zone or "{" in zone or "'" in zone:
        raise UnconvertedError("dbt_project.yml gives its `dbt_date:time_zone` no plain value")
    if not dialect.in_zone:
        raise UnconvertedError(f"Accord can't get the local time on {on.warehouse.title}")
    return f"cast({dialect.in_zone.format(time=dialect.now, zone=zone)} as timestamp)"
