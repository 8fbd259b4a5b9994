from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from accord.contract.quantities import Duration
from accord.contract.values import DURATION
from accord.rules import strictness
from accord.rules.base import RuleKind, Subject, required
from accord.rules.strictness import Shift


@dataclass(frozen=True, kw_only=True)
class CheckedEvery(RuleKind):
    check = "checked_every"
    subject = Subject.RELATION
    sections = ("sla",)
    short_form = "max"
    checked_by = "accord status"

    max: Duration = required(DURATION)

    def compare(self, new: CheckedEvery) -> Iterator[Shift]:
        return strictness.ceilings(self, new, "max")
