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
from accord.contract.quantities import Amount, Duration
from accord.rules.base import kind_of
from accord.rules.bounds import bounds_of, is_within, whole_bounds
from accord.rules.count import Count
from accord.rules.latency import Latency
from accord.rules.moments import moment_of, to_moment, to_wall, value_at, zone_of
from accord.rules.nulls import NullRatio
from accord.rules.references import References
from accord.rules.regex import matcher, text_for
from accord.rules.retention import Retention
from accord.rules.row_count_delta import PeriodBefore
from accord.rules.unique import Unique
from accord.rules.volume import Volume
from accord.validation.sampling.rows import Row, RowMaker, put, value_in

Change = Callable[[list[Row]], None]
_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
_PERIODS = {"hour": _HOUR, "day": _DAY, "week": 7 * _DAY, "month": 30 * _DAY}


def least_breach(rule: Rule | None, rows: int) -> int:
    """How many must offend to be beyond the tolerance."""
    allowed = rule.tolerance if rule else None
    if allowed is None:
        return 1
    return int(allowed.number * rows / 100 if allowed.percent else allowed.number) + 1


def changes(rule: Rule, maker: RowMaker) -> Iterator[Change]:
    """Each may make the rule hold or break. Only a validation can tell, so the caller runs one."""
    kind = kind_of(rule)
    if isinstance(kind, Unique):
        yield partial(_repeat, rule.columns, partial(least_breach, rule), maker, kind.time_column)
        yield partial(_repeat, rule.columns, lambda rows: rows, maker, kind.time_column)
    elif isinstance(kind, References):
        yield from (partial(_orphan, rule, maker, is_all) for is_all in (False, True))
    elif isinstance(kind, NullRatio | Count):
        yield from (partial(_count, rule, maker, is_kept) for is_kept in (True, False))
    elif isinstance(kind, Latency) and kind.from_ and kind.to:
        yield from (partial(_delay, kind, maker, times) for times in (0.5, 0, 2))
    elif column := _time_column(rule):
        if age := kind.stated().get("max_age"):
            yield partial(_age, column, _span(age), isinstance(kind, Retention), maker)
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


def _count(rule: Rule, maker: RowMaker, is_kept: bool, rows: list[Row]) -> None:
    """Makes the fewest rows count that give the wanted verdict."""
    kind = kind_of(rule)
    stated, total = kind.stated(), len(rows)
    bounds = {
        n: Fraction(b.number if isinstance(b, Amount) else b) for n, b in bounds_of(kind).items()
    }
    scale = (
        Fraction(100, total or 1)
        if isinstance(kind, NullRatio) or stated.get("unit") == "percent"
        else 1
    )
    is_inside = is_kept != bool(stated.get("outside"))
    wanted = next((n for n in range(total + 1) if is_within(n * scale, bounds) == is_inside), 0)
    counted = stated.get("of", "nulls")
    if counted == "duplicates":
        _repeat(rule.columns, lambda rows: wanted, maker, None, rows)
    elif counted != "rows":
        column = rule.columns[0]
        usual, odd = _sorted_values(stated, column, maker)
        for number, row in enumerate(rows):
            choices = odd if number < wanted else usual
            if choices and _is_counted(stated, value_in(row, column)) != (number < wanted):
                put(row, column, choices[number % len(choices)])


def _is_counted(stated: dict[str, Any], value: Any) -> bool:
    if stated.get("of") != "invalid":
        return value in stated.get("values", (None,))
    is_listed = value in stated.get("values", (value,))
    return value is not None and not (
        is_listed and matcher(str(stated.get("pattern", "")))(str(value))
    )


def _sorted_values(
    stated: dict[str, Any], column: Column, maker: RowMaker
) -> tuple[list[Any], ...]:
    """Values that a count leaves out, and values that it counts."""
    values = maker.maker_of(column)
    pool = [*stated.get("values", ()), *(values.value(is_varied=True) for _ in range(30))]
    if pattern := stated.get("pattern"):
        pool += [text_for(str(pattern), maker.random) for _ in range(30)]
    pool = [value for value in pool if values.accepts(value)]
    counted = [value for value in (*pool, None) if _is_counted(stated, value)]
    return [value for value in pool if not _is_counted(stated, value)], counted


def _delay(kind: Latency, maker: RowMaker, times: float, rows: list[Row]) -> None:
    """The column that no other rule minds is the one that moves."""
    assert kind.from_ and kind.to
    delay = timedelta(seconds=int(float(kind.max.seconds) * times)) + 2 * _DAY * (times > 1)
    is_minded = any(_time_column(rule) == kind.to for rule in maker.contract.rules)
    fixed, moved = (kind.to, kind.from_) if is_minded else (kind.from_, kind.to)
    for row in rows:
        if (value := maker.maker_of(fixed).field.check(value_in(row, fixed), {})) is not None:
            moment = moment_of(value, fixed) + (-delay if is_minded else delay)
            put(row, moved, value_at(moment, moved))


def _age(column: Column, age: timedelta, is_one: bool, maker: RowMaker, rows: list[Row]) -> None:
    """Makes the last row too old, or each that is not, and leaves the others as they are."""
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
    oldest = min((_span(k.max_age) for k in alike if isinstance(k, Retention)), default=365 * _DAY)

    def spread(newest: timedelta, span: timedelta) -> _Layout:
        return lambda rows: [now - newest - span * (n / rows) for n in reversed(range(rows))]

    def one_as_old_as(age: timedelta) -> _Layout:
        return lambda rows: [now - age] + [now] * (rows - 1)

    def inside(per: str, back: int) -> datetime:
        """A moment in the period that many before the present one."""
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
            rest = [next(others) for _ in range(rows - inner - 1)] + [now] * (inner < rows)
            return [inside(per, 1)] * inner + rest

        return moments

    yield spread(timedelta(), min(oldest * 0.9, 30 * _DAY))
    yield spread(timedelta(), timedelta())
    for volume in (kind for kind in alike if isinstance(kind, Volume)):
        for low, high in (whole_bounds(bounds_of(volume)), whole_bounds(bounds_of(volume.usual))):
            sizes = (max(low, 1), high, low - 1, high + 1)
            yield from (filled(volume.per, size) for size in sizes if 0 <= size < float("inf"))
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
        kind = rule.parameters
        if isinstance(kind, Latency) and kind.from_ and kind.to and column in (kind.from_, kind.to):
            _delay(kind, maker, 0, rows)
