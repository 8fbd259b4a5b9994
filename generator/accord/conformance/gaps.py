"""What one shape allows that a column's type, or one of its rules, refuses."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from accord.conformance import numbers, texts, times
from accord.conformance.regexes import Regex
from accord.conformance.shapes import SENT_AS_TEXT, Gap, Shape
from accord.contract.model import Column
from accord.diagnostics import count
from accord.rules.base import RuleKind
from accord.rules.bounds import BOUNDS, LENGTHS
from accord.rules.moments import real_clock
from accord.validation.automata import TooHardError
from accord.validation.columns import held_as, takes_number_text
from accord.validation.fields import shown
from accord.validation.objects import converter

FORMS = ("pattern", "format")
_NUMBER_COLUMNS, _MOMENTS = ("whole", "decimal", "double", "real"), ("timestamp", "timestamptz")
# For each kind of shape: the columns that can hold it, and what it is called in a message.
_KINDS: dict[str, tuple[Collection[str], str]] = {
    "whole": (_NUMBER_COLUMNS, "a whole number, such as 1"),
    "float": (_NUMBER_COLUMNS, "a number, such as 1.5"),
    "decimal": (_NUMBER_COLUMNS, "a decimal, such as 1.5"),
    "string": (("string", "uuid", "binary"), "text, such as 'abc'"),
    "uuid": (("string", "uuid"), "a UUID"),
    "date": (("date", *_MOMENTS), "a date, such as 2030-01-31"),
    "timestamp": (_MOMENTS, "a date with a time, such as 2030-01-31 12:30"),
    "time": (("time",), "a time of day, such as 12:30"),
    "interval": (("interval",), "a length of time"),
    "binary": (("binary",), "bytes"),
    "array": (("array",), "a list"),
    "struct": (("struct",), "an object"),
}
_KINDS_OF_FORMATS = {"date": "date", "date-time": "timestamp"}


def as_held(shape: Shape, column: Column) -> Shape:
    """For a column of dates, reads text with a date's `format` as a date."""
    kind = _KINDS_OF_FORMATS.get(shape.limits.get("format", ""))
    is_dated = kind and column.is_dated and shape.values is None
    return Shape(str(kind), doubts=shape.doubts) if is_dated else shape


def fits(shape: Shape, column: Column) -> bool:
    """Whether the column can hold the shape's kind, so that its rules apply to the shape."""
    holders = _KINDS.get(shape.kind, ((), ""))[0]
    return shape.values is not None or held_as(column) in (*holders, "any", "json")


def type_gaps(shape: Shape, column: Column) -> Iterator[Gap]:
    held = held_as(column)
    if held in ("any", "json"):
        return
    if shape.values is not None:
        convert = converter(column)
        yield from _among(shape, (value for value in shape.values if convert(value) is None))
    elif shape.kind == "any":
        yield Gap("be any value", False, "The schema gives it no type that Accord knows.")
    elif shape.kind == "json":
        yield Gap("be any JSON value", held not in ("array", "struct"))
    elif not fits(shape, column):
        carried = "decimal" if takes_number_text(column) else held
        may_carry = SENT_AS_TEXT if shape.patterns else shape.may_stand_for
        what = _KINDS[shape.kind][1]
        is_narrowed = shape.limits or shape.patterns
        example = f"be {what.partition(',')[0] if is_narrowed else what}"
        yield Gap(example, carried not in may_carry)
    elif shape.kind in numbers.NUMBERS:
        yield from numbers.type_gaps(shape, column)
    elif shape.kind == "string" and held == "uuid":
        yield from filter(None, [texts.form_gap(shape, "format", "uuid", ())])
    elif shape.kind == "time" and shape.is_zoned is not False:
        yield Gap("be a time with a zone, such as 12:30+01:00", bool(shape.is_zoned))


def _among(shape: Shape, refused: Iterable[Any]) -> list[Gap]:
    examples = list(dict.fromkeys(map(shown, refused)))
    more = [count(len(examples) - 5, "other")] if len(examples) > 5 else []
    return [Gap(f"be {' or '.join(examples[:5] + more)}", shape.is_deliberate)] if examples else []


def rule_gaps(
    shape: Shape, rule: RuleKind, column: Column, patterns: Collection[Regex]
) -> Iterator[Gap]:
    """What the shape allows and the rule refuses. `patterns` come from all the column's rules."""
    values = shape.values
    if values is None and shape.kind in numbers.NUMBERS and "enum" in rule.keywords():
        values = tuple(numbers.listed(shape) or ()) or None
        shape = replace(shape, is_deliberate=bool(shape.limits))
    elif shape.kind == "boolean" and len(values or ()) == 2:
        shape = replace(shape, is_deliberate=False)
    if values is not None:
        yield from _listed_gaps(replace(shape, values=values), rule, column)
        return
    shape = texts.as_text(shape, "uuid" in (shape.kind, column.type.kind))
    for key, demanded in rule.keywords().items():
        if gap := _gap(shape, key, demanded, column, patterns):
            yield gap


def _listed_gaps(shape: Shape, rule: RuleKind, column: Column) -> list[Gap]:
    convert, keywords = converter(column), rule.keywords()
    held = [(given, value) for given in shape.values or () if (value := convert(given)) is not None]
    # The rule's own test of a pattern needs RE2, which the bare install lacks.
    regexes = [texts.regex_for(key, keywords[key]) for key in FORMS if key in keywords]
    offends = rule.predicate(column, real_clock) if not regexes else None
    try:
        refused = [
            given
            for given, value in held
            if (offends and offends(value)) or not all(regex.matches(value) for regex in regexes)
        ]
    except TooHardError:
        return [texts.TOO_HARD]
    return _among(shape, refused)


def _gap(
    shape: Shape, key: str, demanded: Any, column: Column, patterns: Collection[Regex]
) -> Gap | None:
    if shape.kind == "string" and key in (*FORMS, "enum"):
        return texts.form_gap(shape, key, demanded, patterns)
    if shape.kind == "string" and key in LENGTHS:
        return texts.length_gap(shape, key, demanded)
    if key in BOUNDS and (column.is_dated or shape.kind == "time"):
        return times.bound_gap(shape, key, demanded, column)
    if key in BOUNDS and shape.kind in numbers.NUMBERS:
        return numbers.bound_gap(shape, key, demanded, column)
    if key == "multiple_of" and shape.kind in numbers.NUMBERS:
        return numbers.multiple_gap(shape, demanded)
    if shape.kind == "array" and key.endswith("_items"):
        return _items_gap(shape, key, demanded, column)
    return Gap("be any value of its type", False)


def _items_gap(shape: Shape, key: str, demanded: Any, column: Column) -> Gap | None:
    low, high = shape.limits.get("min_items", 0), shape.limits.get("max_items", math.inf)
    if key == "unique_items":
        # Two distinct items may become equal in the column, as a UUID in two letter cases does.
        keeps_apart = held_as(column.children[0]) in ("string", "whole", "decimal", "boolean")
        is_kept = high < 2 or (shape.limits.get(key) and keeps_apart)
        return None if is_kept else Gap("have an item twice", False)
    if low < demanded if key == "min_items" else high > demanded:
        items = shape.limits.get(key, 0 if key == "min_items" else demanded + 1)
        return Gap(f"have {count(items, 'item')}", key in shape.limits)
    return None
