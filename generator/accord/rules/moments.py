"""Times as the macros read them. A moment is a datetime in UTC without a zone."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

from accord.contract.model import Column
from accord.contract.types import Family

Clock = Callable[[], datetime]
EPOCH = datetime(1970, 1, 1)
_EPOCH_STEPS = {"s": timedelta(seconds=1), "ms": timedelta(milliseconds=1)}


def real_clock() -> datetime:
    return datetime.now(timezone.utc).replace(tzinfo=None)


def zone_of(column: Column) -> str:
    return str(column.meaning.get("timezone", "UTC"))


def to_moment(given: datetime, zone: str = "UTC") -> datetime:
    """Converts a time to UTC. If a clock change makes it ambiguous, the later moment is taken."""
    offset = given.utcoffset()
    if offset is None and zone != "UTC":
        offset = min(ZoneInfo(zone).utcoffset(given.replace(fold=f)) or timedelta() for f in (0, 1))
    # The years 1 and 9999 stand for "always" and "never", and overflow when shifted.
    with suppress(OverflowError):
        return given.replace(tzinfo=None) - (offset or timedelta())
    return given.replace(tzinfo=None)


def to_wall(moment: datetime, zone: str) -> datetime:
    with suppress(OverflowError):
        return moment.replace(tzinfo=timezone.utc).astimezone(ZoneInfo(zone)).replace(tzinfo=None)
    return moment


def moment_of(value: date | int, column: Column, is_last: bool = False) -> datetime:
    """The first or last moment that a value covers. The two differ only for a date."""
    if isinstance(value, int):
        with suppress(OverflowError):
            return EPOCH + value * _EPOCH_STEPS[column.meaning["unit"]]
        return datetime.max if value > 0 else datetime.min
    if not isinstance(value, datetime):
        value = datetime.combine(value, time.max if is_last else time.min)
    return value if column.type.kind == "timestamptz" else to_moment(value, zone_of(column))


def value_at(moment: datetime, column: Column) -> date | int:
    """What the column would hold for that moment, in a form that a record may have."""
    if column.epoch_unit:
        return (moment - EPOCH) // _EPOCH_STEPS[column.epoch_unit]
    if column.type.kind == "timestamptz":
        return moment.replace(tzinfo=timezone.utc)
    wall = to_wall(moment, zone_of(column))
    return wall.date() if column.type.family is Family.DATE else wall
