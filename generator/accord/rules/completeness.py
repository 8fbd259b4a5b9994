from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from accord.contract.model import Contract, Rule
from accord.contract.quantities import Amount
from accord.contract.values import SHARE
from accord.rules import strictness
from accord.rules.base import Call, Dimension, Period, RuleKind, Subject, optional, required
from accord.rules.columns import only_time_column, time_arguments
from accord.rules.seasons import DAYS, WEEKLY, compare_days, covers
from accord.rules.strictness import Shift
from accord.rules.volume import Volume


@dataclass(frozen=True, kw_only=True)
class Completeness(RuleKind):
    check = "completeness"
    dimension = Dimension.COMPLETENESS
    measures = "rows"
    subject = Subject.TIME_COLUMN
    sections = ("sla",)
    short_form = "min"

    min: Amount = required(SHARE)
    season: str | None = optional(WEEKLY)
    days: tuple[str, ...] | None = optional(DAYS)

    @property
    def is_about_counts(self) -> bool:
        return True

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        arguments = self.stated() | time_arguments(only_time_column(rule.columns))
        if self.season:
            note = "Compares with the median of the same weekday in the three weeks before."
            return [Call("completeness", arguments, note)]
        for other in contract.rules:
            volume = other.parameters
            if not isinstance(volume, Volume) or not covers(volume.days, self.days):
                continue
            if volume.per == "day" and other.where == rule.where:
                least = volume.expected[0] if volume.expected else volume.min
                if least is not None:
                    note = f"Compares with the expected daily minimum of {least} rows."
                    return [Call("completeness", arguments | {"expected": least}, note)]
        note = "Compares with the median of the seven days before."
        return [Call("completeness", arguments, note)]

    def period(self, rule: Rule) -> Period:
        return Period("day", only_time_column(rule.columns), self.days)

    def compare(self, new: Completeness) -> Iterator[Shift]:
        yield from strictness.bounds(self, new)
        yield from strictness.unordered(self, new, "season")
        yield from compare_days(self.days, new.days)
