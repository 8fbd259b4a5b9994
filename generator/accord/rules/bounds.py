"""The four bounds that many rules share."""

from __future__ import annotations

from accord.contract.model import Parameters, Rule
from accord.diagnostics import problem
from accord.rules.strictness import magnitude

LOWER = ("min", "exclusive_min")
UPPER = ("max", "exclusive_max")
BOUNDS = ("min", "max", "exclusive_min", "exclusive_max")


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
