from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any, cast

from accord.contract.model import Column, Contract, Rule
from accord.contract.types import Family
from accord.contract.values import BOOLEAN, COUNT
from accord.rules import strictness
from accord.rules.base import Call, NotEnforcedError, Predicate, RuleKind, optional
from accord.rules.bounds import (
    BOUNDS,
    MOST_IN_A_SAMPLE,
    bounds_of,
    in_words,
    whole_bounds,
    whole_ends,
)
from accord.rules.moments import Clock
from accord.rules.strictness import Direction, Shift
from accord.warehouses.base import Warehouse


def comparable(value: Any) -> Hashable:
    """A hashable form of a value that compares as in SQL, where two NaNs are equal."""
    if isinstance(value, list | dict):
        return tuple(map(comparable, value.items() if isinstance(value, dict) else value))
    if isinstance(value, tuple):
        return tuple(map(comparable, value))
    return "NaN" if value != value else cast(Hashable, value)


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

    def keywords(self) -> dict[str, Any]:
        return whole_ends(self, "_items") | ({"unique_items": True} if self.distinct else {})

    def implied_type(self) -> str:
        return "array"

    def check_warehouse(self, rule: Rule, warehouse: Warehouse) -> None:
        if self.distinct and not warehouse.finds_repeated_items:
            raise NotEnforcedError(
                f"{warehouse.title} can't find repeated items. Put other limits in a second rule."
            )

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        return [Call("array_items", self.stated())]

    def predicate(self, column: Column, clock: Clock) -> Predicate:
        low, high = whole_bounds(bounds_of(self))

        def offends(items: list[Any]) -> bool:
            present = (
                [comparable(item) for item in items if item is not None] if self.distinct else []
            )
            return not low <= len(items) <= high or len(set(present)) < len(present)

        return offends

    def demand(self, column: Column) -> str:
        parts = [f"{in_words(bounds)} items"] if (bounds := bounds_of(self)) else []
        return "have " + " and ".join([*parts, "no repeated item"] if self.distinct else parts)

    def breaking(self, column: Column, good: Any, clock: Clock) -> Iterator[Any]:
        low, high = whole_bounds(bounds_of(self))
        if low > 0:
            yield good[: int(low) - 1]
        if good and self.distinct:
            yield [*good[: max(len(good) - 1, 1)], good[0]]
        if good and high < MOST_IN_A_SAMPLE:
            yield list(islice(cycle(good), int(high) + 1))

    def compare(self, new: Items) -> Iterator[Shift]:
        yield from strictness.bounds(self, new, "size")
        was, now = bool(self.distinct), bool(new.distinct)
        if was != now:
            direction = Direction.STRICTER if now else Direction.LOOSER
            yield Shift(direction, {"distinct": was}, {"distinct": now})
