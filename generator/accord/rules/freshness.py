from __future__ import annotations

from dataclasses import dataclass

from accord.contract.model import Column, Contract, Rule
from accord.contract.quantities import Duration
from accord.contract.values import DURATION
from accord.rules.base import Call, Dimension, RuleKind, Subject, optional, required
from accord.rules.columns import GROUP_BY, age_arguments


@dataclass(frozen=True, kw_only=True)
class Freshness(RuleKind):
    check = "freshness"
    dimension = Dimension.TIMELINESS
    measures = "seconds since the newest value"
    subject = Subject.TIME_COLUMN
    sections = ("quality", "sla")
    short_form = "max_age"
    ceilings = ("max_age",)

    max_age: Duration = required(DURATION)
    group_by: tuple[Column, ...] | None = optional(GROUP_BY)

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        return [Call("freshness", self.stated() | age_arguments(rule))]
