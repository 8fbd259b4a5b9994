"""The four bounds that many rules share."""

from __future__ import annotations

from collections.abc import Mapping

from accord.contract.model import Rule
from accord.contract.values import Value
from accord.diagnostics import problem
from accord.rules.base import Scope
from accord.rules.strictness import magnitude

LOWER = ("min", "exclusive_min")
UPPER = ("max", "exclusive_max")
BOUNDS = ("min", "max", "exclusive_min", "exclusive_max")


def bounds_of(value: Value) -> Mapping[str, Value]:
    return dict.fromkeys(BOUNDS, value)


def check_bounds(rule: Rule, scope: Scope) -> Rule:
    given = rule.parameters
    for lower, upper in ((lo, up) for lo in LOWER for up in UPPER if lo in given and up in given):
        low, high = magnitude(given[lower]), magnitude(given[upper])
        inclusive = (lower, upper) == ("min", "max")
        if type(low) is type(high) and (low > high or (low == high and not inclusive)):
            raise problem(
                rule.position,
                f"Nothing lies between {lower} {given[lower]} and {upper} {given[upper]}. "
                "Swap or widen them.",
            )
    return rule
