from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from string import ascii_lowercase
from typing import Any

from accord.contract.model import Column, Rule
from accord.contract.patterns import Pattern, parse_pattern
from accord.contract.types import Family
from accord.contract.values import COUNT, TEXT_SCHEMA, one_of, parsed
from accord.diagnostics import problem
from accord.rules import strictness
from accord.rules.base import NotEnforcedError, Predicate, RuleKind, optional, required
from accord.rules.bounds import (
    BOUNDS,
    MOST_IN_A_SAMPLE,
    bounds_of,
    in_words,
    whole_bounds,
    whole_ends,
)
from accord.rules.moments import Clock
from accord.rules.regex import matcher, text_for
from accord.rules.strictness import Shift
from accord.rules.text_formats import PATTERNS, example
from accord.warehouses.base import Warehouse

FORMATS = tuple(PATTERNS)
PATTERN = parsed(parse_pattern, TEXT_SCHEMA)
_TEXT = frozenset((Family.TEXT,))


def check_pattern(pattern: Pattern, rule: Rule, warehouse: Warehouse) -> None:
    if missing := warehouse.missing_for(pattern):
        raise problem(
            rule.position,
            f"{warehouse.title} can't run this pattern, which uses {' and '.join(missing)}. "
            "Split it into simpler rules, or use an `expression` rule.",
        )


def _unmatched(pattern: str) -> Predicate:
    try:
        matches = matcher(pattern)
    except ValueError as error:
        raise NotEnforcedError(str(error)) from None
    return lambda text: not matches(text)


def _spoilt(good: str) -> Iterator[str]:
    """Spoilt copies of a text. Those of the same length come first, to keep any length rule."""
    for filler in "?x0":
        yield from (good[:-1] + filler, filler + good[1:], filler * len(good), good + filler)


@dataclass(frozen=True, kw_only=True)
class Matches(RuleKind):
    check = "pattern"
    families = _TEXT
    counts_rows = True
    reaches_items = True

    pattern: Pattern = required(PATTERN, on_column="pattern")

    def check_warehouse(self, rule: Rule, warehouse: Warehouse) -> None:
        check_pattern(self.pattern, rule, warehouse)

    def predicate(self, column: Column, clock: Clock) -> Predicate:
        return _unmatched(self.pattern.text)

    def demand(self, column: Column) -> str:
        return f"match {self.pattern}"

    def keeping(self, column: Column, random: Random, clock: Clock) -> str:
        return text_for(self.pattern.text, random)

    def breaking(self, column: Column, good: Any, clock: Clock) -> Iterator[str]:
        return _spoilt(good)

    def compare(self, new: Matches) -> Iterator[Shift]:
        return strictness.unordered(self, new, "pattern", finding="pattern-changed")


@dataclass(frozen=True, kw_only=True)
class TextFormat(RuleKind):
    check = "format"
    families = _TEXT
    counts_rows = True
    reaches_items = True

    format: str = required(one_of("a format", FORMATS), on_column="format")

    def predicate(self, column: Column, clock: Clock) -> Predicate:
        return _unmatched(f"^{PATTERNS[self.format]}$")

    def demand(self, column: Column) -> str:
        return f"have the format {self.format}"

    def keeping(self, column: Column, random: Random, clock: Clock) -> str:
        return example(self.format, random)

    def breaking(self, column: Column, good: Any, clock: Clock) -> Iterator[str]:
        return _spoilt(good)

    def compare(self, new: TextFormat) -> Iterator[Shift]:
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

    def keywords(self) -> dict[str, Any]:
        return whole_ends(self, "_length")

    def predicate(self, column: Column, clock: Clock) -> Predicate:
        low, high = whole_bounds(bounds_of(self))
        return lambda text: not low <= len(text) <= high

    def demand(self, column: Column) -> str:
        return f"have {in_words(bounds_of(self))} characters"

    def keeping(self, column: Column, random: Random, clock: Clock) -> str:
        low, high = whole_bounds(bounds_of(self))
        least = int(min(max(low, min(high, 4)), MOST_IN_A_SAMPLE))
        size = random.randint(least, int(max(least, min(high, least + 8))))
        return "".join(random.choices(ascii_lowercase, k=size))

    def breaking(self, column: Column, good: Any, clock: Clock) -> Iterator[str]:
        low, high = whole_bounds(bounds_of(self))
        if high < MOST_IN_A_SAMPLE:
            yield good.ljust(int(high) + 1, good[-1:] or "x")
            yield good.rjust(int(high) + 1, good[:1] or "x")
        if low > 0:
            yield good[: int(low) - 1]

    def compare(self, new: Length) -> Iterator[Shift]:
        return strictness.bounds(self, new, "size")
