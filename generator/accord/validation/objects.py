"""A Python value, or its JSON form, as its column's type. casts.py does the same in SQL."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta, timezone
from decimal import Context, Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from accord.contract.model import Column
from accord.rules.moments import to_moment, to_wall, zone_of
from accord.rules.numbers import as_real, is_float
from accord.validation import grammar
from accord.validation.columns import held_as, takes_number_text, whole_bits
from accord.validation.instances import is_instance, record_of

Converter = Callable[[Any], Any]
"""Converts a value, or gives None for another type. An array's or a struct's insides stay."""

_NUMBER, _NOT_FINITE = re.compile(grammar.NUMBER), re.compile(grammar.NOT_FINITE)
_TIME, _TIMESTAMP = re.compile(grammar.TIME), re.compile(grammar.TIMESTAMP)
_UUID, _DURATION = re.compile(grammar.UUID), re.compile(grammar.DURATION)
_PLAIN = frozenset((str, int, float, bool, dict, list, Decimal, date, datetime, type(None)))
_EXACT = Context(prec=2000)


def unwrapped(value: Any) -> Any:
    """An enum's member as its value, an instance as its record, and NumPy's values as Python's."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, Enum):
        return value.value
    if is_instance(value):
        return record_of(value)
    if isinstance(value, set | frozenset):
        return list(value)
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if type(value).__name__ in ("datetime64", "timedelta64"):
        return value.astype(f"{type(value).__name__}[us]").item()
    if type(value).__name__ in ("Period", "Interval"):
        return str(value)
    return value.tolist() if hasattr(value, "tolist") else value


def is_nan(value: Any) -> bool:
    """Whether the value is a float NaN, which pandas uses for NULL in a column of any type."""
    return isinstance(value, float) and math.isnan(value)


def holds_nan(column: Column) -> bool:
    return held_as(column) in ("double", "real")


def converter(column: Column) -> Converter:
    kind = held_as(column)
    return _BY_COLUMN[kind](column) if kind in _BY_COLUMN else _FIXED[kind]


def _decimal_of(value: Any, takes_text: bool) -> Decimal | None:
    """The value as a Decimal, or None. A float is read as it prints, so 0.1 is exactly 0.1."""
    if isinstance(value, str):
        return Decimal(value) if takes_text and _NUMBER.fullmatch(value) else None
    if isinstance(value, float):
        return Decimal(float.__repr__(value))
    is_number = isinstance(value, int | Decimal) and not isinstance(value, bool)
    return Decimal(value) if is_number else None


def _exactly(number: Decimal | None, step: Decimal, limit: int) -> Decimal | None:
    if number is None or not number.is_finite() or number.copy_abs() >= limit:
        return None
    rounded = _EXACT.quantize(number, step)
    return rounded if rounded == number else None


def _whole(column: Column) -> Converter:
    limit = 2 ** (whole_bits(column) - 1)

    def convert(value: Any) -> int | None:
        if type(value) is not int:
            value = _exactly(_decimal_of(value, False), Decimal(1), limit + 1)
        return int(value) if value is not None and -limit <= value < limit else None

    return convert


def _decimal(column: Column) -> Converter:
    size, scale = column.type.size or 0, column.type.scale or 0
    step, limit, is_too_wide = Decimal(1).scaleb(-scale), 10 ** (size - scale), is_float(column)

    def convert(value: Any) -> Decimal | float | None:
        number = _exactly(_decimal_of(value, True), step, limit)
        return float(number) if is_too_wide and number is not None else number

    return convert


def _float(column: Column) -> Converter:
    takes_text, is_real = takes_number_text(column), column.type.kind == "real"

    def convert(value: Any) -> float | None:
        if isinstance(value, float) or (isinstance(value, str) and _NOT_FINITE.fullmatch(value)):
            number = float(value)
        elif (exact := _decimal_of(value, takes_text)) is not None and not exact.is_snan():
            number = float(exact)
        else:
            return None
        held = as_real(number) if is_real else number
        return None if math.isinf(held) and math.isfinite(number) else held

    return convert


def _clock(hour: str, minute: str, second: str, fraction: str) -> time:
    return time(int(hour or 0), int(minute or 0), int(second or 0), int(f"{fraction:0<6}"[:6]))


def _datetime_of(value: Any) -> datetime | None:
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime.combine(value, time())
    if not isinstance(value, str) or not (found := _TIMESTAMP.fullmatch(value)):
        return None
    year, month, day, *clock, zone, sign, hours, minutes = found.groups("")
    offset = timedelta(hours=int(sign + hours or 0), minutes=int((minutes and sign + minutes) or 0))
    try:
        dated = date(int(year), int(month), int(day))
    except ValueError:
        return None
    return datetime.combine(dated, _clock(*clock), timezone(offset) if zone else None)


def _timestamp(column: Column) -> Converter:
    """A `timestamptz` column holds a time in UTC, and any other in the column's own zone."""
    zone, is_zoned = zone_of(column), column.type.kind == "timestamptz"

    def convert(value: Any) -> datetime | None:
        given = _datetime_of(value)
        if given is None or (given.tzinfo is None and not is_zoned):
            return given
        return to_moment(given, zone) if is_zoned else to_wall(to_moment(given), zone)

    return convert


def _date(column: Column) -> Converter:
    """A converter for dates, which also takes a timestamp at midnight in the column's zone.

    The value's own zone does not count, since a frame keeps a time's instant but not its zone.
    """
    on_the_wall = _timestamp(column)

    def convert(value: Any) -> date | None:
        given = on_the_wall(value)
        return given.date() if given and given.time() == time() else None

    return convert


def _time(value: Any) -> time | None:
    if isinstance(value, str) and (found := _TIME.fullmatch(value)):
        return _clock(*found.groups(""))
    return value if isinstance(value, time) and value.tzinfo is None else None


def _uuid(value: Any) -> str | None:
    is_uuid = isinstance(value, UUID) or (isinstance(value, str) and _UUID.fullmatch(value))
    return str(value).lower() if is_uuid else None


def _interval(value: Any) -> str | None:
    if isinstance(value, timedelta):
        return f"{'-' if value < timedelta() else ''}PT{abs(value).total_seconds():f}S"
    return value if isinstance(value, str) and _DURATION.fullmatch(value) else None


def _binary(value: Any) -> str | None:
    import base64

    if isinstance(value, bytes | bytearray):
        return base64.b64encode(value).decode()
    return value if isinstance(value, str) else None


def _text(value: Any) -> str | None:
    return str(value) if isinstance(value, str | UUID) else None


def _any(value: Any) -> str:
    """The value as text, for a column without a type. Only text rules and enums can read one."""
    if isinstance(value, bool | dict | list):
        return json.dumps(value, default=str, separators=(",", ":"), skipkeys=True)
    return str(value)


_BY_COLUMN: dict[str, Callable[[Column], Converter]] = {
    "whole": _whole,
    "decimal": _decimal,
    "double": _float,
    "real": _float,
    "date": _date,
    "timestamp": _timestamp,
    "timestamptz": _timestamp,
}
_FIXED: dict[str, Converter] = {
    "string": _text,
    "uuid": _uuid,
    "boolean": lambda value: value if isinstance(value, bool) else None,
    "time": _time,
    "interval": _interval,
    "binary": _binary,
    "json": lambda value: value,
    "array": lambda value: value if isinstance(value, list | tuple) else None,
    "struct": lambda value: value if isinstance(value, Mapping) else None,
    "any": _any,
}
