from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from accord.contract.model import Contract, Rule
from accord.contract.types import Family
from accord.contract.values import (
    BOOLEAN,
    COUNT,
)
from accord.rules import strictness
from accord.rules.base import (
    Call,
    NotEnforcedError,
    RuleKind,
    optional,
)
from accord.rules.bounds import BOUNDS
from accord.rules.strictness import Direction, Shift
from accord.warehouses.base import Warehouse


@dataclass(frozen=True, kw_only=True)
class Items(RuleKind):
    check = "items"
    needs_one_of = (*BOUNDS, "distinct")
    families = frozenset((Family.ARRAY,))
    counts_rows = True
    reaches_items = True

    min: int | None = optional(COUNT, on_column="min_items")
    max: int | None = optional(COUNT, on_column="max_items")
    exclusive_min: int | None = optional(COUNT)
    exclusive_max: int | None = optional(COUNT)
    distinct: bool | None = optional(BOOLEAN, on_column="unique_items")

    def check_warehouse(self, rule: Rule, warehouse: Warehouse) -> None:
        if self.distinct and not warehouse.finds_repeated_items:
            raise NotEnforcedError(
                f"{warehouse.title} can't find repeated items. Put other limits in a second rule."
            )

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        return [Call("array_items", self.stated())]

    def compare(self, new: Items) -> Iterator[Shift]:
        yield from strictness.bounds(self, new, "size")
        was, now = bool(self.distinct), bool(new.distinct)
        if was != now:
            direction = Direction.STRICTER if now else Direction.LOOSER
            yield Shift(direction, {"distinct": was}, {"distinct": now})
