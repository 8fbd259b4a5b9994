"""The four bounds that many rules share."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

from accord.contract.model import Parameters, Rule
from accord.diagnostics import problem
from accord.rules.strictness import magnitude

LOWER = ("min", "exclusive_min")
UPPER = ("max", "exclusive_max")
BOUNDS = ("min", "max", "exclusive_min", "exclusive_max")
LENGTHS = ("min_length", "max_length")
MOST_IN_A_SAMPLE = 100_000
"""The most characters or items that a made-up value has."""
KEPT_BY: dict[str, Callable[[Any, Any], Any]] = {
    "min": operator.ge,
    "exclusive_min": operator.gt,
    "max": operator.le,
    "exclusive_max": operator.lt,
}
_WORDS = {"min": "at least", "exclusive_min": "above", "max": "at most", "exclusive_max": "below"}


def bounds_of(parameters: Parameters) -> dict[str, Any]:
    return {name: value for name, value in parameters.stated().items() if name in BOUNDS}


def bounds_in(keywords: Mapping[str, Any], suffix: str = "") -> dict[str, Any]:
    """The bounds among keywords: with the suffix `_items`, {"min_items": 2} gives {"min": 2}."""
    return {name: keywords[name + suffix] for name in BOUNDS if name + suffix in keywords}


def whole_ends(parameters: Parameters, suffix: str) -> dict[str, int]:
    """Bounds as keywords: with the suffix `_items`, `exclusive_min: 1` gives {"min_items": 2}."""
    ends = zip(("min", "max"), whole_bounds(bounds_of(parameters)), strict=True)
    return {name + suffix: end for name, end in ends if isinstance(end, int)}


def is_within(value: Any, bounds: Mapping[str, Any]) -> bool:
    return all(KEPT_BY[name](value, bound) for name, bound in bounds.items())


def in_words(bounds: Mapping[str, Any]) -> str:
    return " and ".join(f"{_WORDS[name]} {bound}" for name, bound in bounds.items())


def whole_bounds(bounds: Mapping[str, Any]) -> tuple[float, float]:
    """The least and the greatest whole number within the bounds. An open end is an infinity."""
    lows = (
        math.floor(v) + 1 if n != "min" else math.ceil(v) for n, v in bounds.items() if n in LOWER
    )
    highs = (
        math.ceil(v) - 1 if n != "max" else math.floor(v) for n, v in bounds.items() if n in UPPER
    )
    return max(lows, default=-math.inf), min(highs, default=math.inf)


def check_bounds(parameters: Parameters, rule: Rule) -> None:
    given = parameters.stated()
    for lower, upper in ((lo, up) for lo in LOWER for up in UPPER if lo in given and up in given):
        low, high = magnitude(given[lower]), magnitude(given[upper])
        inclusive = (lower, upper) == ("min", "max")
        if type(low) is type(high) and (low > high or (low == high and not inclusive)):
            raise problem(
                rule.position,
                f"Nothing lies between {lower} {given[lower]} and {upper} {given[upper]}. "
                "Swap or widen them.",
            )
