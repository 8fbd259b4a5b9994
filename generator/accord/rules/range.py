from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from typing import Any

from accord.contract import quantities
from accord.contract.model import Column, Rule
from accord.contract.types import DATED, NUMERIC, Family
from accord.contract.values import NUMBER_SCHEMA, deferred, parsed
from accord.diagnostics import Report, problem
from accord.rules import strictness
from accord.rules.base import DbtTest, RuleKind, Scope, Subject, Target, time_arguments
from accord.rules.bounds import BOUNDS, bounds_of, check_bounds
from accord.rules.strictness import Direction, Parameters, Shift

_PARAMETERS = (*BOUNDS, "multiple_of")


def _parse_step(text: str) -> Decimal:
    step = quantities.parse_number(text)
    if step <= 0 or step.scaleb(12) != step.scaleb(12).to_integral_value():
        raise ValueError(f"`{text}` can't be a step. Use a number above 0, with up to 12 decimals.")
    return step


def _parse_bound(text: str, column: Column) -> Any:
    family = column.type.family
    looks_dated = re.match(r"now|\d{4}-\d\d-\d\d", text, re.IGNORECASE)
    if family in DATED or (family is Family.ANY and looks_dated):
        return quantities.parse_moment(text)
    return quantities.parse_time(text) if family is Family.TIME else quantities.parse_number(text)


def _finish(rule: Rule, scope: Scope) -> Rule:
    column = rule.columns[0]
    bound = parsed(lambda text: _parse_bound(text, column), NUMBER_SCHEMA)
    report, parameters = Report(), dict(rule.parameters)
    for name in parameters.keys() & BOUNDS:
        with report.collecting():
            parameters[name] = bound.read(parameters[name])
    report.stop_on_errors()
    if len({isinstance(value, Decimal) for value in parameters.values()}) > 1 or (
        "multiple_of" in parameters and not column.holds(*NUMERIC)
    ):
        raise problem(rule.position, "The range mixes numbers with times. Use one or the other.")
    return check_bounds(rule.changed(parameters=parameters), scope)


def _test(rule: Rule, target: Target) -> DbtTest:
    timed = any(isinstance(v, datetime | quantities.FromNow) for v in rule.parameters.values())
    extra = time_arguments(rule.columns[0]) if timed else {}
    return DbtTest("accord.range", {**rule.parameters, **extra})


def _compare_steps(old: Parameters, new: Parameters) -> Iterator[Shift]:
    was, now = old.get("multiple_of"), new.get("multiple_of")
    if was == now:
        return
    moved = {"multiple_of": was}, {"multiple_of": now}
    if was is None or (now and Fraction(now) % Fraction(was) == 0):
        yield Shift(Direction.STRICTER, *moved, "range-narrowed")
    elif now is None or Fraction(was) % Fraction(now) == 0:
        yield Shift(Direction.LOOSER, *moved, "range-widened")
    else:
        yield Shift(Direction.UNKNOWN, *moved)


KINDS = (
    RuleKind(
        "range",
        Subject.COLUMN,
        _test,
        {**bounds_of(deferred(NUMBER_SCHEMA)), "multiple_of": parsed(_parse_step, NUMBER_SCHEMA)},
        needs=(_PARAMETERS,),
        families=NUMERIC | DATED | {Family.TIME},
        counts_rows=True,
        reaches_items=True,
        finish=_finish,
        compare=strictness.all_of(
            strictness.bounds("range-narrowed", "range-widened"), _compare_steps
        ),
        column_keys={name: name for name in _PARAMETERS},
    ),
)
