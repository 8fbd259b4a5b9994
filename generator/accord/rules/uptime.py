from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from accord.contract.quantities import Amount
from accord.contract.values import SHARE
from accord.rules import strictness
from accord.rules.base import Dimension, RuleKind, Subject, required
from accord.rules.strictness import Shift


@dataclass(frozen=True, kw_only=True)
class Uptime(RuleKind):
    check = "uptime"
    dimension = Dimension.TIMELINESS
    subject = Subject.RELATION
    sections = ("sla",)
    short_form = "min"
    checked_by = "accord status"
    judges_runs = True

    min: Amount = required(SHARE)

    def compare(self, new: Uptime) -> Iterator[Shift]:
        return strictness.bounds(self, new)
