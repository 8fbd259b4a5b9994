from __future__ import annotations

from dataclasses import dataclass

from accord.contract.quantities import Duration
from accord.contract.values import DURATION
from accord.rules.base import RuleKind, Subject, required


@dataclass(frozen=True, kw_only=True)
class CheckedEvery(RuleKind):
    check = "checked_every"
    subject = Subject.RELATION
    sections = ("sla",)
    short_form = "max"
    ceilings = ("max",)
    checked_by = "accord status"

    max: Duration = required(DURATION)
