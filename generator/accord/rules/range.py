from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time
from decimal import Decimal
from fractions import Fraction

from accord.contract import quantities
from accord.contract.model import Column, Contract, Rule
from accord.contract.quantities import FromNow
from accord.contract.types import DATED, NUMERIC, Family
from accord.contract.values import (
    NUMBER_SCHEMA,
    parsed,
)
from accord.diagnostics import problem
from accord.rules import strictness
from accord.rules.base import (
    Call,
    Dependent,
    RuleKind,
    optional,
)
from accord.rules.bounds import BOUNDS
from accord.rules.columns import (
    time_arguments,
)
from accord.rules.scope import Scope
from accord.rules.strictness import Direction, Shift
from accord.yamltree.nodes import Node

Bound = Decimal | time | datetime | FromNow


def _parse_step(text: str) -> Decimal:
    step = quantities.parse_number(text)
    if step <= 0 or step.scaleb(12) != step.scaleb(12).to_integral_value():
        raise ValueError(f"`{text}` can't be a step. Use a number above 0, with up to 12 decimals.")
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

    def checked(self, rule: Rule, scope: Scope) -> Range:
        is_mixed = len({isinstance(value, Decimal) for value in self.stated().values()}) > 1
        if is_mixed or (self.multiple_of and not rule.columns[0].holds(*NUMERIC)):
            message = "The range mixes numbers with times. Use one or the other."
            raise problem(rule.position, message)
        return self

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        arguments = self.stated()
        if any(isinstance(value, datetime | FromNow) for value in arguments.values()):
            arguments |= time_arguments(rule.columns[0])
        return [Call("range", arguments)]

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
