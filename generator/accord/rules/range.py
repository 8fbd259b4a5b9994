from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from itertools import count
from random import Random
from typing import Any

from accord.contract import quantities
from accord.contract.model import Column, Contract, Rule
from accord.contract.quantities import FromNow
from accord.contract.types import DATED, NUMERIC, Family
from accord.contract.values import NUMBER_SCHEMA, parsed
from accord.diagnostics import problem
from accord.rules import strictness
from accord.rules.base import Call, Dependent, Predicate, RuleKind, optional
from accord.rules.bounds import BOUNDS, KEPT_BY, bounds_of, in_words, whole_bounds
from accord.rules.columns import time_arguments
from accord.rules.moments import EPOCH, Clock, moment_of, to_moment, value_at, zone_of
from accord.rules.numbers import as_printed, at_precision, is_float, least_step
from accord.rules.scope import Scope
from accord.rules.strictness import Direction, Shift
from accord.yamltree.nodes import Node

Bound = Decimal | time | datetime | FromNow
_SECOND = timedelta(seconds=1)
_SECONDS_A_DAY = 86400
_FINEST = Decimal("1e-12")
_EXACT = Context(prec=1500, rounding=ROUND_HALF_UP)


def _parse_step(text: str) -> Decimal:
    step = quantities.parse_number(text)
    if step <= 0 or step.scaleb(12) != step.scaleb(12).to_integral_value():
        raise ValueError(
            f"`{text}` can't be a `multiple_of`. Use a number above 0, with up to 12 decimals."
        )
    return step


def _parse_bound(text: str, column: Column) -> Bound:
    family = column.type.family
    looks_dated = re.match(r"now|\d{4}-\d\d-\d\d", text, re.IGNORECASE)
    if family in DATED or (family is Family.ANY and looks_dated):
        return quantities.parse_moment(text)
    return quantities.parse_time(text) if family is Family.TIME else quantities.parse_number(text)


def _read_bound(node: Node, rule: Rule, scope: Scope) -> Bound:
    return parsed(lambda text: _parse_bound(text, rule.columns[0]), NUMBER_SCHEMA).read(node)


_BOUND = Dependent(_read_bound, NUMBER_SCHEMA)
_STEP = parsed(_parse_step, NUMBER_SCHEMA)


def _is_multiple(value: int | float | Decimal, step: Decimal, column: Column) -> bool:
    number = as_printed(value, column) if isinstance(value, float) else Decimal(value)
    return number.is_finite() and not _EXACT.remainder(_EXACT.quantize(number, _FINEST), step)


def _outwards(start: int, gap: int, low: float, high: float) -> Iterator[int]:
    """Numbers ever further from `start`, on both sides.

    They go up to one step past `low` and `high`, since a day can lie partly inside the range.
    """
    yield start
    for distance in count(gap, gap):
        places = [n for n in (start + distance, start - distance) if low - gap < n < high + gap]
        if not places:
            return
        yield from places


def _between(low: Decimal, high: Decimal) -> Iterator[Decimal]:
    """Numbers between `low` and `high`: first the tenths, then the hundredths, and so on."""
    for parts in (10**digits for digits in count(1)):
        yield from (low + (high - low) * part / parts for part in range(parts) if part % 10)


@dataclass(frozen=True, kw_only=True)
class Range(RuleKind):
    check = "range"
    needs_one_of = (*BOUNDS, "multiple_of")
    families = NUMERIC | DATED | {Family.TIME}
    counts_rows = True
    reaches_items = True

    min: Bound | None = optional(_BOUND, on_column="min")
    max: Bound | None = optional(_BOUND, on_column="max")
    exclusive_min: Bound | None = optional(_BOUND, on_column="exclusive_min")
    exclusive_max: Bound | None = optional(_BOUND, on_column="exclusive_max")
    multiple_of: Decimal | None = optional(_STEP, on_column="multiple_of")

    def implied_type(self) -> str:
        bound = next(iter(self.stated().values()))
        return {Decimal: "number", time: "time"}.get(type(bound), "timestamp")

    def checked(self, rule: Rule, scope: Scope) -> Range:
        column = rule.columns[0]
        if self.multiple_of and not column.holds(*NUMERIC):
            message = f"`multiple_of` needs a number, and `{column.label}` is {column.type}."
            raise problem(rule.position, f"{message} Remove `multiple_of`.")
        if len({isinstance(value, Decimal) for value in self.stated().values()}) > 1:
            message = "The range mixes numbers with times. Use one or the other."
            raise problem(rule.position, message)
        return self

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        arguments = self.stated()
        if any(isinstance(value, datetime | FromNow) for value in arguments.values()):
            arguments |= time_arguments(rule.columns[0])
        return [Call("range", arguments)]

    def predicate(self, column: Column, clock: Clock) -> Predicate:
        if column.is_dated:
            return lambda value: (
                not all(
                    KEPT_BY[name](
                        moment_of(value, column, name in ("min", "exclusive_max")), moment
                    )
                    for name, moment in self._moments(column, clock).items()
                )
            )
        limits = [
            (KEPT_BY[name], at_precision(bound, column) if isinstance(bound, Decimal) else bound)
            for name, bound in bounds_of(self).items()
        ]
        step = self.multiple_of

        def offends(value: Any) -> bool:
            for is_kept, bound in limits:
                if not is_kept(value, bound):
                    return True
            return step is not None and not _is_multiple(value, step, column)

        return offends

    def _moments(self, column: Column, clock: Clock) -> dict[str, datetime]:
        return {
            name: clock() + timedelta(seconds=float(bound.seconds))
            if isinstance(bound, FromNow)
            else to_moment(bound, zone_of(column))
            for name, bound in bounds_of(self).items()
        }

    def demand(self, column: Column) -> str:
        parts = in_words(bounds_of(self)), self.multiple_of and f"a multiple of {self.multiple_of}"
        return "be " + " and ".join(str(part) for part in parts if part)

    def _on_a_line(self, column: Column, clock: Clock) -> tuple[float, float, Callable[[int], Any]]:
        """Maps the values that a sample may have to whole numbers.

        Returns the first number, the last, and a function from a number to its value.
        """
        bounds = bounds_of(self)
        if column.is_dated:
            moments = self._moments(column, clock).items()
            places = {name: (moment - EPOCH) / _SECOND for name, moment in moments}
            return *whole_bounds(places), lambda n: value_at(EPOCH + n * _SECOND, column)
        if column.type.family is Family.TIME:
            places = {n: (datetime.combine(EPOCH, t) - EPOCH) / _SECOND for n, t in bounds.items()}
            return *whole_bounds(places), lambda n: (EPOCH + n * _SECOND).time()
        step = self.multiple_of or least_step(column)
        exact = {name: Fraction(bound) for name, bound in bounds.items()}

        def ends() -> tuple[float, float]:
            return whole_bounds({name: bound / Fraction(step) for name, bound in exact.items()})

        while operator.gt(*ends()) and not self.multiple_of and step > _FINEST:
            step /= 10
        return *ends(), lambda n: _EXACT.multiply(step, n)

    def keeping(self, column: Column, random: Random, clock: Clock) -> Any:
        low, high, value = self._on_a_line(column, clock)
        # Most values are near the lower bound or zero, and times are recent.
        width = random.choice((10**6, 10**7) if column.is_dated else (10, 10**3, 10**4, 10**5))
        if column.is_dated and high < math.inf:
            high = min(high, max((clock() - EPOCH) // _SECOND, low + width))
            low = max(low, high - width)
        start = min(max(low, 0), max(low, high - width))
        return value(random.randint(int(start), int(max(start, min(high, start + width)))))

    def every_keeping(self, column: Column, clock: Clock, latest: datetime) -> Iterator[Any]:
        low, high, value = self._on_a_line(column, clock)
        if column.type.family is Family.TIME:
            low, high = max(low, 0), min(high, _SECONDS_A_DAY - 1)
        usual = (latest - EPOCH) // _SECOND if column.is_dated else 0
        gap = _SECONDS_A_DAY if column.type.family is Family.DATE else 1
        with suppress(OverflowError):
            yield from map(value, _outwards(int(min(max(usual, low), high)), gap, low, high))
        if is_float(column) and not self.multiple_of:
            ends = [value(int(end)) for end in (low, high) if math.isfinite(end)]
            yield from _between(*ends) if len(ends) == 2 and ends[0] < ends[1] else ()

    def breaking(self, column: Column, good: Any, clock: Clock) -> Iterator[Any]:
        low, high, value = self._on_a_line(column, clock)
        for gap in (_SECONDS_A_DAY * 2, 1) if column.is_dated else (1, 2, 3, 4, 5, 10**3, 10**9):
            for place in filter(math.isfinite, (low - gap, high + gap)):
                with suppress(OverflowError):
                    yield value(int(place))
        if self.multiple_of:
            for nudge in (least_step(column), -least_step(column), self.multiple_of / 2):
                yield Decimal(str(good)) + nudge

    def bound_step(self, columns: tuple[Column, ...]) -> Decimal | timedelta | None:
        if columns[0].type.family is Family.DATE:
            return timedelta(days=1)
        is_exact = columns[0].type.family in NUMERIC and not is_float(columns[0])
        return least_step(columns[0]) if is_exact else None

    def compare(self, new: Range) -> Iterator[Shift]:
        yield from strictness.bounds(self, new, "range")
        was, now = self.multiple_of, new.multiple_of
        if was == now:
            return
        moved = {"multiple_of": was}, {"multiple_of": now}
        if was is None or (now and Fraction(now) % Fraction(was) == 0):
            yield Shift(Direction.STRICTER, *moved, "range-narrowed")
        elif now is None or Fraction(was) % Fraction(now) == 0:
            yield Shift(Direction.LOOSER, *moved, "range-widened")
        else:
            yield Shift(Direction.UNKNOWN, *moved)
