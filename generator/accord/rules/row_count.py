from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from accord.contract.values import COUNT
from accord.rules import strictness
from accord.rules.base import Dimension, RuleKind, Subject, optional
from accord.rules.bounds import BOUNDS
from accord.rules.count import Count
from accord.rules.strictness import Shift


@dataclass(frozen=True, kw_only=True)
class RowCount(RuleKind):
    check = "row_count"
    dimension = Dimension.COMPLETENESS
    measures = "rows"
    subject = Subject.RELATION
    needs_one_of = BOUNDS
    tags = ("accord_volume",)

    min: int | None = optional(COUNT)
    max: int | None = optional(COUNT)
    exclusive_min: int | None = optional(COUNT)
    exclusive_max: int | None = optional(COUNT)

    def as_count(self) -> Count:
        return Count(of="rows", **self.stated())

    def compare(self, new: RowCount) -> Iterator[Shift]:
        return strictness.bounds(self, new, "range")
