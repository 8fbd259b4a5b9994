"""Bounds compared by the values that they let through, and not by how they are written."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

from accord.contract.model import Rule
from accord.rules.base import RuleKind, kind_of
from accord.rules.bounds import BOUNDS, LOWER, UPPER, bounds_of, whole_bounds
from accord.rules.strictness import Shift, Stated

_FIRST_DAY = datetime.combine(datetime.min, time())


def parameter_shifts(old: Rule, new: Rule) -> Iterator[Shift]:
    """On whole numbers, `min: 0` and `exclusive_min: -1` are one bound."""
    was, now = kind_of(old), kind_of(new)
    step = now.bound_step(new.columns) if bounds_of(was) != bounds_of(now) else None
    counted = [_in_steps(kind, step) for kind in (was, now)] if step else [None, None]
    if counted[0] is None or counted[1] is None:
        yield from was.compare(now)
        return
    for shift in counted[0].compare(counted[1]):
        if ends := [end for end in (LOWER, UPPER) if end[0] in {**shift.old, **shift.new}]:
            shift = replace(shift, old=_written(was, ends[0]), new=_written(now, ends[0]))
        yield shift


def _written(kind: RuleKind, end: tuple[str, ...]) -> Stated:
    return {name: value for name, value in bounds_of(kind).items() if name in end}


def _in_steps(kind: RuleKind, step: Decimal | timedelta) -> RuleKind | None:
    """Restates the bounds as an inclusive `min` and `max`, counted in the column's steps.

    On a decimal(8,2), `exclusive_min: 0` becomes `min: 1`, which is one step of 0.01. Gives None if
    a bound can't be counted in steps.
    """
    places = {name: _place(bound, step) for name, bound in bounds_of(kind).items()}
    if None in places.values():
        return None
    ends = zip(("min", "max"), whole_bounds(places), strict=True)
    bounds: dict[str, Any] = dict.fromkeys(name for name in BOUNDS if name in vars(kind))
    return replace(kind, **bounds | {name: end for name, end in ends if isinstance(end, int)})


def _place(bound: Any, step: Decimal | timedelta) -> Fraction | None:
    if isinstance(step, Decimal):
        return Fraction(bound) / Fraction(step) if isinstance(bound, int | Decimal) else None
    is_day = isinstance(bound, datetime) and bound.timetz() == time()
    return Fraction((bound - _FIRST_DAY) // step) if is_day else None
