"""Numbers that a shape allows, and a column's type or range refuses."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from accord.conformance.shapes import Gap, Shape, decimal_of, whole_of_bits
from accord.contract.model import Column
from accord.rules.bounds import LOWER, UPPER
from accord.rules.numbers import at_precision, is_float
from accord.validation.columns import held_as, whole_bits

NUMBERS = ("whole", "float", "decimal")
LARGEST_REAL = Decimal("3.4028235e38")
_MOST_LISTED = 1000
_EXACT = Context(prec=400)


class End(NamedTuple):
    """One end of a shape's numbers. A lower end is negated, so that both ends compare alike."""

    place: Fraction
    is_included: bool


def _exact(number: Any) -> Fraction:
    """The number as a fraction. A float is read as it prints, so 0.1 is exactly a tenth."""
    return Fraction(repr(number)) if isinstance(number, float) else Fraction(number)


def _decimal(number: Fraction) -> Decimal:
    return _EXACT.divide(number.numerator, number.denominator)


def _be(number: Fraction) -> str:
    return f"be {_decimal(number):f}"


def _steps(shape: Shape) -> list[Fraction]:
    """The numbers that each value of the shape is a multiple of, largest first.

    A float's `multiple_of` is ignored, since validators let a float be a little off its multiple.
    """
    scale = 0 if shape.kind == "whole" else shape.scale
    stated = None if shape.kind == "float" else shape.limits.get("multiple_of")
    steps = [None if scale is None else Fraction(10) ** -scale, stated and _exact(stated)]
    return sorted((step for step in steps if step), reverse=True)


def _sign(key: str) -> int:
    return -1 if key in LOWER else 1


def _end(shape: Shape, sign: int, *sources: Mapping[str, Any]) -> End | None:
    ends = [
        End(sign * _exact(bounds[key]), "exclusive" not in key)
        for bounds in sources
        for key in (LOWER if sign < 0 else UPPER)
        if key in bounds and Decimal(bounds[key]).is_finite()
    ]
    if not ends:
        return None
    end = min(ends)
    for step in _steps(shape)[:1]:
        multiples = end.place // step if end.is_included else math.ceil(end.place / step) - 1
        end = End(multiples * step, True)
    return end


def _example(shape: Shape, sign: int, limit: End, end: End | None) -> str:
    if end and end.is_included:
        return _be(sign * end.place)
    if end:
        return _be(sign * (end.place + limit.place) / 2)
    step = next(iter(_steps(shape)), Fraction(1))
    return _be(sign * (limit.place // step + 1) * step)


def bound_gap(shape: Shape, key: str, bound: Any, column: Column) -> Gap | None:
    sign = _sign(key)
    limit = End(sign * _exact(bound), "exclusive" not in key)
    end = _end(shape, sign, shape.limits, shape.capacity)
    if end is None or end > limit:
        other_end = _end(shape, -sign, shape.limits)
        if other_end and other_end.is_included and End(-other_end.place, True) > limit:
            return Gap(_be(-sign * other_end.place), True)  # Every value is out of range.
        is_stated = _end(shape, sign, shape.limits) is not None
        return Gap(_example(shape, sign, limit, end if is_stated else None), is_stated)
    is_rounded = is_float(column) and (shape.kind != "float" or column.type.kind == "real")
    rounded = {at_precision(_decimal(place), column) for place in (end.place, limit.place)}
    if is_rounded and not limit.is_included and len(rounded) == 1:
        return Gap(f"be so near {bound} that the column rounds it to {bound}", False)
    return None


def nan_gaps(shape: Shape, column: Column) -> list[Gap]:
    """NaN, if the shape allows it. NaN breaks every range, and only a float column can hold it."""
    is_barred = shape.values is not None or shape.limits.keys() & {*UPPER, "multiple_of"}
    if is_barred or not shape.sorts_nan_last:
        return []
    advice = (
        "PostgreSQL allows NaN in such a column, and sorts it above every number. Add a check "
        f"with an upper bound or, on PostgreSQL, a check that {column.label} <> 'NaN'."
    )
    return [Gap("be NaN", False, advice)]


def multiple_gap(shape: Shape, demanded: Decimal | Fraction) -> Gap | None:
    steps, step = _steps(shape), Fraction(demanded)
    if any(own % step == 0 for own in steps):
        return None
    stated = shape.limits.get("multiple_of")
    if stated and _exact(stated) % step == 0:
        return Gap(f"be a little off a multiple of {stated}, as a float may", False)
    own = _exact(stated) if stated else steps[0] if steps else step / 2
    return Gap(_be(_off_step(shape, own, step)), bool(stated))


def _off_step(shape: Shape, own: Fraction, step: Fraction) -> Fraction:
    """A multiple of `own` and not of `step`, within the shape's bounds where they have room."""
    low, high = (_end(shape, sign, shape.limits) for sign in (-1, 1))
    if low and low.place < 0:
        first = -low.place // own + 1
    else:
        first = high.place // own - 2 if high and high.place < 2 * own else 1
    return next(number * own for number in (first, first + 1) if number * own % step)


def _held_by(column: Column) -> Shape:
    kind = held_as(column)
    if kind == "whole":
        return whole_of_bits(whole_bits(column))
    if kind == "decimal":
        return decimal_of(column.type.size, column.type.scale or 0)
    real = {"min": -LARGEST_REAL, "max": LARGEST_REAL}
    return Shape("float", capacity=real if kind == "real" else {})


def type_gaps(shape: Shape, column: Column) -> Iterator[Gap]:
    """The shape's numbers that have too many decimals for the column's type, or are too large."""
    held = _held_by(column)
    for step in _steps(held):
        if gap := multiple_gap(shape, step):
            has_decimals = shape.scale is not None or held.kind == "whole"
            yield gap if "multiple_of" in shape.limits else gap._replace(is_stated=has_decimals)
    for key, bound in reversed(list(held.capacity.items())):
        sign = _sign(key)
        limit = End(sign * _exact(bound), "exclusive" not in key)
        end = _end(shape, sign, shape.limits, shape.capacity)
        if end is None or end > limit:
            example = "be 1e39" if held.kind == "float" else _example(shape, sign, limit, end)
            yield Gap(example, end is not None and shape.is_deliberate)


def listed(shape: Shape) -> list[Decimal] | None:
    """Every number of the shape, if there are few."""
    low, high = (_end(shape, sign, shape.limits, shape.capacity) for sign in (-1, 1))
    if not (low and high and (steps := _steps(shape))):
        return None
    between = (high.place + low.place) // steps[0]
    if between > _MOST_LISTED:
        return None
    return [_decimal(steps[0] * number - low.place) for number in range(between + 1)]
