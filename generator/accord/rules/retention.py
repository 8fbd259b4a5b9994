from __future__ import annotations

from dataclasses import dataclass

from accord.contract.model import Contract, Rule
from accord.contract.quantities import Duration
from accord.contract.values import DURATION
from accord.rules.base import Call, Dimension, RuleKind, Subject, required
from accord.rules.columns import age_arguments


@dataclass(frozen=True, kw_only=True)
class Retention(RuleKind):
    check = "retention"
    dimension = Dimension.TIMELINESS
    measures = "seconds since the oldest value"
    subject = Subject.TIME_COLUMN
    sections = ("sla",)
    short_form = "max_age"
    ceilings = ("max_age",)
    limits_oldest = True

    max_age: Duration = required(DURATION)

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        return [Call("retention", self.stated() | age_arguments(rule))]
