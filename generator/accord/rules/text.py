from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from accord.contract.model import Rule
from accord.contract.patterns import Pattern, parse_pattern
from accord.contract.types import Family
from accord.contract.values import (
    COUNT,
    TEXT_SCHEMA,
    one_of,
    parsed,
)
from accord.diagnostics import problem
from accord.rules import strictness
from accord.rules.base import (
    RuleKind,
    optional,
    required,
)
from accord.rules.bounds import BOUNDS
from accord.rules.strictness import Shift
from accord.warehouses.base import Warehouse

FORMATS = ("uuid", "email", "uri", "ipv4", "date", "date-time")
PATTERN = parsed(parse_pattern, TEXT_SCHEMA)
_TEXT = frozenset((Family.TEXT,))


def check_pattern(pattern: Pattern, rule: Rule, warehouse: Warehouse) -> None:
    if missing := warehouse.missing_for(pattern):
        raise problem(
            rule.position,
            f"{warehouse.title} can't run this pattern, which uses {' and '.join(missing)}. "
            "Split it into simpler rules, or use an `expression` rule.",
        )


@dataclass(frozen=True, kw_only=True)
class Matches(RuleKind):
    check = "pattern"
    families = _TEXT
    counts_rows = True
    reaches_items = True

    pattern: Pattern = required(PATTERN, on_column="pattern")

    def check_warehouse(self, rule: Rule, warehouse: Warehouse) -> None:
        check_pattern(self.pattern, rule, warehouse)

    def compare(self, new: Matches) -> Iterator[Shift]:
        return strictness.unordered(self, new, "pattern", finding="pattern-changed")


@dataclass(frozen=True, kw_only=True)
class Format(RuleKind):
    check = "format"
    families = _TEXT
    counts_rows = True
    reaches_items = True

    format: str = required(one_of("a format", FORMATS), on_column="format")

    def compare(self, new: Format) -> Iterator[Shift]:
        return strictness.unordered(self, new, "format", finding="pattern-changed")


@dataclass(frozen=True, kw_only=True)
class Length(RuleKind):
    check = "length"
    needs_one_of = BOUNDS
    families = _TEXT
    counts_rows = True
    reaches_items = True

    min: int | None = optional(COUNT, on_column="min_length")
    max: int | None = optional(COUNT, on_column="max_length")
    exclusive_min: int | None = optional(COUNT)
    exclusive_max: int | None = optional(COUNT)

    def compare(self, new: Length) -> Iterator[Shift]:
        return strictness.bounds(self, new, "size")
