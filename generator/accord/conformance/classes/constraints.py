"""The constraints that pydantic and annotated-types name alike, as a shape's limits."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from accord.conformance.regexes import Regex
from accord.conformance.shapes import Shape, Shapes, decimal_of
from accord.formats.pydantic.words import ARGUMENTS, ITEM_ARGUMENTS
from accord.rules.bounds import BOUNDS, KEPT_BY, LENGTHS

NAMES = (*ARGUMENTS.values(), "pattern", "max_digits", "decimal_places", "tz_constraint")
_NUMBER = (int, float, Decimal)
_TYPES_OF_BOUNDS: dict[str, Any] = {
    **dict.fromkeys(("whole", "float", "decimal"), _NUMBER),
    "date": date,
    "timestamp": datetime,
    "time": time,
}


def constrained(shapes: Shapes, given: Mapping[str, Any]) -> Shapes:
    stated = {name: value for name, value in given.items() if name in NAMES and value is not None}
    return tuple(_constrained(shape, stated) for shape in shapes) if stated else shapes


def _constrained(shape: Shape, stated: Mapping[str, Any]) -> Shape:
    names = ITEM_ARGUMENTS if shape.kind == "array" else ARGUMENTS
    limits = {key: stated[name] for key, name in names.items() if name in stated}
    limits = {key: value for key, value in limits.items() if _applies(key, value, shape.kind)}
    if shape.values is not None:
        return replace(shape, values=tuple(v for v in shape.values if _is_within(v, limits)))
    shape = replace(shape, limits={**shape.limits, **limits})
    if shape.kind == "decimal" and stated.keys() & {"max_digits", "decimal_places"}:
        digits = decimal_of(stated.get("max_digits"), stated.get("decimal_places"))
        shape = replace(shape, capacity=digits.capacity, scale=digits.scale)
    if "tz_constraint" in stated:
        shape = replace(shape, is_zoned=stated["tz_constraint"] != "naive")
    if shape.kind == "string" and (pattern := stated.get("pattern")):
        shape = replace(shape, patterns=(*shape.patterns, _regex(pattern)))
    return shape


def _applies(key: str, value: Any, kind: str) -> bool:
    if key in BOUNDS:
        is_zoned_time = isinstance(value, time) and value.tzinfo is not None
        return isinstance(value, _TYPES_OF_BOUNDS.get(kind, ())) and not is_zoned_time
    if key == "multiple_of":
        return isinstance(value, _NUMBER) and value > 0
    return kind in ("string", "array")


def _is_within(value: Any, limits: Mapping[str, Any]) -> bool:
    """Whether the value keeps the limits. True too if the two can't be compared."""
    with suppress(TypeError):
        low, high = (limits.get(key) for key in LENGTHS)
        if (low and len(value) < low) or (high is not None and len(value) > high):
            return False
        return all(KEPT_BY[key](value, limits[key]) for key in BOUNDS if key in limits)
    return True


def _regex(pattern: str | re.Pattern[str]) -> Regex:
    """pydantic runs a pattern given as text with Rust's engine, and a compiled one with `re`."""
    if isinstance(pattern, str):
        return Regex(pattern, "rust")
    letters = {
        "i": re.IGNORECASE,
        "s": re.DOTALL,
        "m": re.MULTILINE,
        "x": re.VERBOSE,
        "a": re.ASCII,
    }
    flags = "".join(letter for letter, flag in letters.items() if pattern.flags & flag)
    has_own = re.match(r"\(\?[a-z]+\)", pattern.pattern)
    text = pattern.pattern[has_own.end() :] if has_own else pattern.pattern
    return Regex(f"(?{flags}){text}" if flags else text, "python")
