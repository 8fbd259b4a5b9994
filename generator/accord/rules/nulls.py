from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from accord.contract.model import Column, Contract, Rule
from accord.contract.quantities import Amount
from accord.contract.values import SHARE
from accord.rules import strictness
from accord.rules.base import Call, Dimension, Predicate, RuleKind, optional
from accord.rules.bounds import BOUNDS, bounds_of
from accord.rules.count import Count
from accord.rules.moments import Clock
from accord.rules.strictness import Shift


@dataclass(frozen=True, kw_only=True)
class NotNull(RuleKind):
    check = "not_null"
    dimension = Dimension.COMPLETENESS
    counts_rows = True
    requires_value = True
    reaches_items = True

    def keywords(self) -> dict[str, Any]:
        return {"nullable": False}

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        return [Call("required")]

    def predicate(self, column: Column, clock: Clock) -> Predicate:
        """Always false: only None offends, and the caller checks for None itself."""
        return lambda value: False

    def demand(self, column: Column) -> str:
        return "be given"

    def breaking(self, column: Column, good: Any, clock: Clock) -> Iterator[Any]:
        yield None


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

    def as_count(self) -> Count:
        percentages = {name: share.number for name, share in bounds_of(self).items()}
        return Count(of="nulls", unit="percent", **percentages)

    def compare(self, new: NullRatio) -> Iterator[Shift]:
        return strictness.bounds(self, new, "range")
