"""Dates and times that a shape allows, and a column's range refuses."""

from __future__ import annotations

from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import Any

from accord.conformance.shapes import Gap, Shape
from accord.contract.model import Column
from accord.contract.quantities import FromNow
from accord.rules.bounds import LOWER, UPPER
from accord.rules.moments import EPOCH, real_clock
from accord.rules.range import Range
from accord.validation.objects import converter

_WIDEST_ZONE_GAP = timedelta(days=2)
_BY_THE_CLOCK_FACE = "Say that it has a zone, or that it has none, and give its bound in that way."


def _moved(value: Any, steps: int) -> Any:
    """Adds steps to a value: days to a date, microseconds to a time, and 1s to an epoch number."""
    with suppress(OverflowError):
        if isinstance(value, time):
            moved = datetime.combine(EPOCH, value) + timedelta(microseconds=steps)
            return moved.time() if moved.date() == EPOCH.date() else value
        if isinstance(value, datetime):
            return value + timedelta(microseconds=steps)
        return value + (timedelta(days=steps) if hasattr(value, "year") else steps)
    return value


def bound_gap(shape: Shape, key: str, bound: Any, column: Column) -> Gap | None:
    outwards, keys = (-1, LOWER) if key in LOWER else (1, UPPER)
    open_ended = Gap(f"be {'earlier' if key in LOWER else 'later'} than {bound}", False)
    if isinstance(bound, FromNow):
        return open_ended._replace(advice="A schema can't state a limit that moves with the clock.")
    convert, offends = converter(column), Range(**{key: bound}).predicate(column, real_clock)

    def is_refused(value: Any) -> bool:
        return (held := convert(value)) is None or offends(held)

    gaps = []
    for own in (own for own in keys if own in shape.limits):
        end = _moved(shape.limits[own], -outwards if "exclusive" in own else 0)
        # If only one of two times has a zone, pydantic ignores the zone to compare them.
        is_vague = isinstance(end, datetime) and shape.is_zoned is not (end.tzinfo is not None)
        if is_refused(end):
            gaps.append(Gap(f"be {end}", True))
        elif is_vague and is_refused(_farthest(end, outwards)):
            gaps.append(Gap(f"be {end} in another zone", False, _BY_THE_CLOCK_FACE))
        else:
            return None
    return min(gaps, key=lambda gap: gap.is_stated, default=open_ended)


def _farthest(end: datetime, outwards: int) -> datetime:
    with suppress(OverflowError):
        return end + outwards * _WIDEST_ZONE_GAP
    return end
