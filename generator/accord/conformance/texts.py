"""Texts that a shape allows, and a rule about a text's form or length refuses."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from accord.conformance.regexes import EVERY_KIND, PLAIN, Regex, text_matching
from accord.conformance.shapes import Gap, Shape
from accord.contract.patterns import Pattern, parse_pattern
from accord.diagnostics import count
from accord.formats.shared.patterns import for_engine
from accord.rules.text_formats import PATTERNS
from accord.validation.automata import TooHardError
from accord.validation.fields import shown

TOO_HARD = Gap("be any text", False, "Accord can't work out which texts these patterns match.")
_UNUSUAL = "Write the pattern with plain sets, such as [0-9] for \\d, and end it with \\z or \\Z."
_UUID_TEXT = Shape(
    "string",
    limits={"format": "uuid", "min_length": 36, "max_length": 36},
    patterns=(Regex("^[0-9a-f-]*$"),),
    is_deliberate=False,
)


def regex_for(key: str, demanded: Any) -> Regex:
    """The regex that stands for a rule's `pattern`, `format` or `enum`."""
    if key == "enum":
        escaped = (re.sub(r"[!-/:-@\[-^`{-~]", r"\\\g<0>", str(value)) for value in demanded)
        return Regex(f"^({'|'.join(escaped)})$")
    return Regex(f"^{PATTERNS[demanded]}$" if key == "format" else str(demanded))


def as_text(shape: Shape, is_uuid: bool) -> Shape:
    """A UUID's shape as text in lower case, which is how rules see it. Other shapes stay."""
    return replace(_UUID_TEXT, doubts=shape.doubts) if is_uuid else shape


def _regexes(shape: Shape) -> list[Regex]:
    name = shape.limits.get("format")
    return [*shape.patterns, *([regex_for("format", name)] if name else [])]


def _lengths(shape: Shape) -> tuple[float, float]:
    return shape.limits.get("min_length", 0), shape.limits.get("max_length", math.inf)


def _is_copy(own: Regex, demanded: Regex) -> bool:
    """Whether the producer's pattern is the contract's, as spelt for the producer's engine."""
    if own.engine in ("rust", "postgres"):
        return own.text == for_engine(parse_pattern(demanded.text), own.engine)
    return own == demanded


def _search(
    wanted: Sequence[Regex], unwanted: Regex | None, lengths: tuple[float, float], is_stated: bool
) -> Gap | None:
    """Looks for a text that matches `wanted` and not `unwanted`.

    If that takes unusual characters, such as Arabic digits for \\d, the rule is only unproven.
    """
    try:
        # An empty text is a poor example, so it comes last.
        for ends in ((max(lengths[0], 1), lengths[1]), (lengths[0], min(lengths[1], 0))):
            if (text := text_matching(wanted, unwanted, ends, PLAIN)) is not None:
                return Gap(f"be {shown(text)}", is_stated)
        text = text_matching(wanted, unwanted, lengths, EVERY_KIND)
    except TooHardError:
        return TOO_HARD
    return None if text is None else Gap(f"be {shown(text)}", False, _UNUSUAL if wanted else "")


def form_gap(shape: Shape, key: str, demanded: Any, siblings: Collection[Regex]) -> Gap | None:
    """A text that the shape allows and the rule's pattern, format or enum refuses.

    `siblings` are the column's other patterns. If the producer only copies a sibling, it has stated
    nothing about this rule.
    """
    regex = regex_for(key, demanded)
    if any(_is_copy(own, regex) for own in _regexes(shape)):
        return None
    own = [p for p in shape.patterns if not any(_is_copy(p, other) for other in siblings)]
    if key == "enum":
        is_stated = any(pattern.is_bounded and "|" in pattern.text for pattern in own)
    else:
        is_stated = bool(own) or (not isinstance(demanded, Pattern) and "format" in shape.limits)
    return _search(_regexes(shape), regex, _lengths(shape), is_stated and shape.is_deliberate)


def length_gap(shape: Shape, key: str, demanded: int) -> Gap | None:
    low, high = _lengths(shape)
    if key == "min_length":
        high = min(high, demanded - 1)
    else:
        low = max(low, demanded + 1)
    if low > high:
        return None
    if not _regexes(shape):
        length = high if key == "max_length" and key in shape.limits else low
        return Gap(f"have {count(int(length), 'character')}", key in shape.limits)
    is_stated = key in shape.limits or any(pattern.is_bounded for pattern in shape.patterns)
    return _search(_regexes(shape), None, (low, high), is_stated)
