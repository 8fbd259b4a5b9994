from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from accord.contract.model import Contract, Rule
from accord.contract.values import COUNT, Value, list_of, one_of
from accord.diagnostics import problem
from accord.rules import strictness
from accord.rules.base import Call, Dimension, Period, RuleKind, Subject, defaulted, optional
from accord.rules.bounds import BOUNDS, bounds_of, whole_bounds
from accord.rules.columns import only_time_column, time_arguments
from accord.rules.row_count import RowCount
from accord.rules.seasons import DAYS, compare_days
from accord.rules.strictness import Shift
from accord.yamltree.nodes import Node


def _read_expected(node: Node) -> tuple[int, int]:
    limits = list_of(COUNT).read(node)
    if len(limits) != 2 or limits[0] > limits[1]:
        raise problem(node.position, "Write `expected` as [low, high].")
    return limits[0], limits[1]


_EXPECTED = Value(_read_expected, {"type": "array", "items": COUNT.schema})


@dataclass(frozen=True, kw_only=True)
class Volume(RuleKind):
    check = "volume"
    dimension = Dimension.COMPLETENESS
    measures = "rows"
    subject = Subject.TIME_COLUMN
    needs_one_of = (*BOUNDS, "expected")
    sections = ("sla",)
    tags = ("accord_volume",)

    per: str = defaulted(one_of("a period", ("hour", "day")), "day")
    min: int | None = optional(COUNT)
    max: int | None = optional(COUNT)
    exclusive_min: int | None = optional(COUNT)
    exclusive_max: int | None = optional(COUNT)
    expected: tuple[int, int] | None = optional(_EXPECTED)
    days: tuple[str, ...] | None = optional(DAYS)

    @property
    def usual(self) -> RowCount:
        low, high = self.expected or (None, None)
        return RowCount(min=low, max=high)

    def rows_per_period(self) -> list[tuple[float, float]]:
        return [whole_bounds(bounds_of(self)), whole_bounds(bounds_of(self.usual))]

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        period: dict[str, object] = {
            "per": self.per,
            **time_arguments(only_time_column(rule.columns)),
        }
        period |= {"days": self.days} if self.days else {}
        limits = bounds_of(self)
        calls = [Call("volume", limits | period)] if limits else []
        if self.expected:
            arguments = self.usual.stated() | period
            calls.append(Call("volume", arguments, only_warns=True, suffix="_expected"))
        return calls

    def period(self, rule: Rule) -> Period:
        return Period(self.per, only_time_column(rule.columns), self.days)

    def compare(self, new: Volume) -> Iterator[Shift]:
        yield from strictness.bounds(self, new)
        yield from strictness.unordered(self, new, "per")
        yield from compare_days(self.days, new.days)
        for shift in strictness.bounds(self.usual, new.usual):
            yield Shift(shift.direction, {"expected": shift.old}, {"expected": shift.new})
