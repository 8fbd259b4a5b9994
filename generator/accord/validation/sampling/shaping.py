"""Changes finished rows, so that a rule about many of them holds or breaks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import cycle
from typing import Any

from accord.contract.model import Column, Rule
from accord.contract.quantities import Duration
from accord.rules.base import Delay, kind_of
from accord.rules.bounds import bounds_of, is_within
from accord.rules.count import Count
from accord.rules.moments import moment_of, to_moment, to_wall, value_at, zone_of
from accord.rules.regex import matcher, text_for
from accord.rules.row_count_delta import PeriodBefore
from accord.validation.sampling.rows import Row, RowMaker, put, value_in

Change = Callable[[list[Row]], None]
_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_PERIODS = {"hour": _HOUR, "day": _DAY, "week": 7 * _DAY, "month": 30 * _DAY}


def least_breach(rule: Rule | None, rows: int) -> int:
    """How many offending rows it takes to exceed the rule's tolerance."""
    allowed = rule.tolerance if rule else None
    if allowed is None:
        return 1
    return int(allowed.number * rows / 100 if allowed.percent else allowed.number) + 1


def changes(rule: Rule, maker: RowMaker) -> Iterator[Change]:
    """Changes that may make the rule hold or break. The caller validates to see which does."""
    kind = kind_of(rule)
    if kind.forbids_repeats:
        time_column = kind.stated().get("time_column")
        yield partial(_repeat, rule.columns, partial(least_breach, rule), maker, time_column)
        yield partial(_repeat, rule.columns, lambda rows: rows, maker, time_column)
    elif kind.parent_key():
        yield from (partial(_orphan, rule, maker, is_all) for is_all in (False, True))
    elif (count := kind.as_count()) and count.of != "rows":
        yield from (partial(_count, count, rule, maker, is_kept) for is_kept in (True, False))
    elif delay := kind.max_delay():
        yield from (partial(_delay, delay, maker, times) for times in (0.5, 0, 2))
    elif column := _time_column(rule):
        if age := kind.stated().get("max_age"):
            yield partial(_age, column, _span(age), kind.limits_oldest, maker)
        for layout in _layouts(rule, column, maker):
            yield partial(_lay_out, column, layout, maker)


def _span(duration: Duration) -> timedelta:
    return timedelta(seconds=int(duration.seconds))


def _repeat(
    key: Sequence[Column],
    pairs: Callable[[int], int],
    maker: RowMaker,
    time: Column | None,
    rows: list[Row],
) -> None:
    for first, second in list(zip(rows[::2], rows[1::2], strict=False))[: pairs(len(rows))]:
        for row in (first, second) if time else ():
            assert time
            put(row, time, value_at(maker.now, time))
        for column in key:
            put(second, column, value_in(first, column))


def _orphan(rule: Rule, maker: RowMaker, is_all: bool, rows: list[Row]) -> None:
    column = rule.columns[0]
    values = maker.maker_of(column)
    known = {str(key[0]) for key in maker.keys.get(rule.id, ())}
    known |= {str(value) for row in rows for value in row.values()}
    for row in rows if is_all else rows[-least_breach(rule, len(rows)) :]:
        tries = [900_000 + len(known), *(values.value(is_varied=True) for _ in range(50))]
        for value in (v for v in tries if values.accepts(v) and str(v) not in known):
            put(row, column, value)
            known.add(str(value))
            break


def _count(count: Count, rule: Rule, maker: RowMaker, is_kept: bool, rows: list[Row]) -> None:
    """Changes the rows so that the count is the lowest that keeps the rule, or that breaks it."""
    bounds = {name: Fraction(bound) for name, bound in bounds_of(count).items()}
    scale = Fraction(100, len(rows) or 1) if count.unit == "percent" else 1
    is_inside = is_kept != bool(count.outside)
    wanted = next((n for n in range(len(rows) + 1) if is_within(n * scale, bounds) == is_inside), 0)
    if count.of == "duplicates":
        _repeat(rule.columns, lambda rows: wanted, maker, None, rows)
        return
    column = rule.columns[0]
    usual, odd = _sorted_values(count, column, maker)
    for number, row in enumerate(rows):
        choices = odd if number < wanted else usual
        if choices and _is_counted(count, value_in(row, column)) != (number < wanted):
            put(row, column, choices[number % len(choices)])


def _is_counted(count: Count, value: Any) -> bool:
    if count.of != "invalid":
        return value in (count.values or (None,))
    is_listed = not count.values or value in count.values
    return value is not None and not (is_listed and matcher(str(count.pattern or ""))(str(value)))


def _sorted_values(count: Count, column: Column, maker: RowMaker) -> tuple[list[Any], ...]:
    """Values that a count leaves out, and values that it counts."""
    values = maker.maker_of(column)
    pool = [*(count.values or ()), *(values.value(is_varied=True) for _ in range(30))]
    if count.pattern:
        pool += [text_for(str(count.pattern), maker.random) for _ in range(30)]
    pool = [value for value in pool if values.accepts(value)]
    counted = [value for value in (*pool, None) if _is_counted(count, value)]
    return [value for value in pool if not _is_counted(count, value)], counted


def _delay(limit: Delay, maker: RowMaker, times: float, rows: list[Row]) -> None:
    """Sets each row's delay to `times` the limit.

    The end time moves, unless another rule measures that column's age. Then the start time moves.
    """
    delay = timedelta(days=2 if times > 1 else 0, seconds=int(float(limit.most.seconds) * times))
    is_end_fixed = any(_time_column(rule) == limit.end for rule in maker.contract.rules)
    fixed, moved = (limit.end, limit.start) if is_end_fixed else (limit.start, limit.end)
    for row in rows:
        if (value := maker.maker_of(fixed).field.check(value_in(row, fixed), {})) is not None:
            moment = moment_of(value, fixed) + (-delay if is_end_fixed else delay)
            put(row, moved, value_at(moment, moved))


def _age(column: Column, age: timedelta, is_one: bool, maker: RowMaker, rows: list[Row]) -> None:
    """Makes the rows that are younger than `age` too old: only the last of them, if `is_one`."""
    values = (maker.maker_of(column).field.check(value_in(row, column), {}) for row in rows)
    young = [
        row
        for row, value in zip(rows, values, strict=True)
        if value is not None and moment_of(value, column) >= maker.now - age
    ]
    too_old = maker.now - age - 3 * _DAY
    _lay_out(column, lambda size: [too_old] * size, maker, young[-1:] if is_one else young)


def _time_column(rule: Rule) -> Column | None:
    stated = kind_of(rule).stated()
    if isinstance(baseline := getattr(rule.parameters, "baseline", None), PeriodBefore):
        return baseline.field
    is_timed = rule.section == "sla" or "max_age" in stated
    return rule.columns[0] if is_timed and rule.columns else None


_Layout = Callable[[int], list[datetime]]
"""The moments for that many rows."""


def _layouts(rule: Rule, column: Column, maker: RowMaker) -> Iterator[_Layout]:
    now, zone = maker.now.replace(microsecond=0), zone_of(column)
    alike = [kind_of(other) for other in maker.contract.rules if _time_column(other) == column]
    ages = (_span(kind.stated()["max_age"]) for kind in alike if kind.limits_oldest)
    oldest = min(ages, default=365 * _DAY)

    def spread(newest: timedelta, span: timedelta) -> _Layout:
        return lambda rows: [now - newest - span * (n / rows) for n in reversed(range(rows))]

    def one_as_old_as(age: timedelta) -> _Layout:
        return lambda rows: [now - age] + [now] * (rows - 1)

    def inside(per: str, back: int) -> datetime:
        """A moment in the period that lies `back` periods before the present one."""
        if per == "hour":
            return now - back * _HOUR
        noon = to_wall(now, zone).replace(hour=12, minute=0, second=0)
        return to_moment(
            (noon.replace(day=15) if per == "month" else noon) - back * _PERIODS[per], zone
        )

    def filled(per: str, last: float, earlier: Sequence[int] = ()) -> _Layout:
        """`last` rows in the last whole period, and the rest now or in the earlier ones."""

        def moments(rows: int) -> list[datetime]:
            others = cycle([inside(per, back) for back in earlier] or [now])
            inner = int(min(last, rows - 1 if last < rows else rows))
            rest = [next(others) for _ in range(rows - inner - 1)] + ([now] if inner < rows else [])
            return [inside(per, 1)] * inner + rest

        return moments

    yield spread(timedelta(), min(oldest * 0.9, 30 * _DAY))
    yield spread(timedelta(), timedelta())
    for kind in alike:
        for low, high in kind.rows_per_period():
            per, sizes = kind.stated()["per"], (max(low, 1), high, low - 1, high + 1)
            yield from (filled(per, size) for size in sizes if 0 <= size < float("inf"))
    if period := kind_of(rule).period(rule):
        yield from (filled(period.per, 0, back) for back in ([2], range(2, 9)))
        yield (
            lambda rows: (
                [inside(period.per, 1 + n % 2) for n in range(rows // 2 * 2)] + [now] * (rows % 2)
            )
        )
        yield lambda rows: [inside(period.per, 1)] * (rows - 2) + [inside(period.per, 2), now]
    age = _span(kind_of(rule).stated().get("max_age", Duration(Decimal(0))))
    for beyond in (_HOUR, 3 * _DAY):
        yield one_as_old_as(age + beyond)
        yield spread(age + beyond, timedelta())


def _lay_out(column: Column, layout: _Layout, maker: RowMaker, rows: list[Row]) -> None:
    for row, moment in zip(rows, layout(len(rows)), strict=False):
        put(row, column, value_at(moment.replace(microsecond=0), column))
    for rule in maker.contract.rules:
        if (delay := kind_of(rule).max_delay()) and column in (delay.start, delay.end):
            _delay(delay, maker, 0, rows)
