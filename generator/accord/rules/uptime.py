from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from accord.contract.model import Contract, Rule
from accord.contract.quantities import Amount
from accord.contract.values import SHARE
from accord.rules import strictness
from accord.rules.base import Call, Dimension, NotEnforcedError, RuleKind, Subject, required
from accord.rules.strictness import Shift


@dataclass(frozen=True, kw_only=True)
class Uptime(RuleKind):
    check = "uptime"
    dimension = Dimension.TIMELINESS
    subject = Subject.RELATION
    sections = ("sla",)
    short_form = "min"
    checked_by = "accord status"

    min: Amount = required(SHARE)

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        raise NotEnforcedError("No build can check it.")

    def compare(self, new: Uptime) -> Iterator[Shift]:
        return strictness.bounds(self, new)
