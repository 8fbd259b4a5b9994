from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from accord.contract.model import Contract, Rule
from accord.contract.quantities import Amount
from accord.contract.values import (
    SHARE,
)
from accord.rules import strictness
from accord.rules.base import (
    Call,
    Dimension,
    RuleKind,
    optional,
)
from accord.rules.bounds import BOUNDS
from accord.rules.strictness import Shift


@dataclass(frozen=True, kw_only=True)
class NotNull(RuleKind):
    check = "not_null"
    dimension = Dimension.COMPLETENESS
    counts_rows = True
    reaches_items = True

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        return [Call("required")]


@dataclass(frozen=True, kw_only=True)
class NullRatio(RuleKind):
    check = "null_ratio"
    dimension = Dimension.COMPLETENESS
    measures = "rows without a value"
    needs_one_of = BOUNDS

    min: Amount | None = optional(SHARE)
    max: Amount | None = optional(SHARE)
    exclusive_min: Amount | None = optional(SHARE)
    exclusive_max: Amount | None = optional(SHARE)

    def compare(self, new: NullRatio) -> Iterator[Shift]:
        return strictness.bounds(self, new, "range")
