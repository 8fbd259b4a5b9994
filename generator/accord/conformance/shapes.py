"""What a producer's schema allows, whichever language it is written in."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any, NamedTuple
from uuid import UUID

from accord.conformance.regexes import Regex
from accord.contract.model import ARRAY_ITEM
from accord.diagnostics import Position

KINDS_OF_TYPES: dict[type, str] = {
    type(None): "null",
    bool: "boolean",
    int: "whole",
    float: "float",
    Decimal: "decimal",
    str: "string",
    UUID: "uuid",
    datetime: "timestamp",
    date: "date",
    time: "time",
    timedelta: "interval",
    bytes: "binary",
    bytearray: "binary",
}
"""A subclass stands before its base."""
SENT_AS_TEXT = frozenset(("decimal", "date", "time", "timestamp", "timestamptz", "interval"))


@dataclass(frozen=True)
class Shape:
    """Values of one kind. A field with a union or an optional type has several shapes."""

    kind: str
    """One of KINDS_OF_TYPES, `array`, `struct`, `json`, `any`, or `unknown` if it is not read."""
    values: tuple[Any, ...] | None = None
    """Every value of the shape, if the schema lists them."""
    members: tuple[Any, ...] = ()
    """The enum's members that the values stand for."""
    limits: Mapping[str, Any] = field(default_factory=dict)
    """What the schema states, in the keys of a contract's column."""
    capacity: Mapping[str, Any] = field(default_factory=dict)
    """The bounds of a number's type."""
    scale: int | None = None
    sorts_nan_last: bool = False
    """Whether the type has a NaN that passes every lower bound, as numbers in PostgreSQL do."""
    patterns: tuple[Regex, ...] = ()
    is_zoned: bool | None = None
    """Whether a time has a zone. None if it may or may not."""
    may_stand_for: frozenset[str] = frozenset()
    """Other types that this one may carry, as text carries a date in Protobuf."""
    is_deliberate: bool = True
    """False if the language leaves the author no choice, as with NULL in proto3."""
    doubts: tuple[str, ...] = ()
    """Why the values may be others than the schema says. Each completes "since ..."."""
    fields: Callable[[], Iterable[SentField]] | None = None
    """An object's fields, or an array's one ARRAY_ITEM. A class may hold itself, so it is lazy."""
    is_open: bool = False
    """Whether an object may have other fields."""
    name: str = ""
    """The type's name, if Accord can't read the type."""


Shapes = tuple[Shape, ...]
NULL, ANYTHING = Shape("null"), Shape("any")


class SentField(NamedTuple):
    name: str
    shapes: Shapes
    position: Position | None = None
    may_be_left_out: bool = False
    refuses_null: bool = False
    """Whether a constraint rules NULL out, even where the type takes any value."""


class Producer(NamedTuple):
    """The schema that a user named."""

    name: str
    position: Position
    shapes: Shapes
    export_format: str | None = None
    """If `accord export` wrote the file, in which format."""
    adapter: str | None = None


class Gap(NamedTuple):
    """Something that a shape allows and a contract refuses."""

    example: str
    """Completes "The value could ..."."""
    is_stated: bool
    """True if the schema states that it allows this. False if it only leaves a limit out."""
    advice: str = ""


def plain(kind: str) -> Shape:
    return Shape(kind, (False, True) if kind == "boolean" else None)


def array_of(items: Callable[[], Shapes], **limits: Any) -> Shape:
    return Shape("array", limits=limits, fields=lambda: [SentField(ARRAY_ITEM, items())])


def whole_of_bits(bits: int, is_signed: bool = True) -> Shape:
    low = -(2 ** (bits - 1)) if is_signed else 0
    return Shape("whole", capacity={"min": low, "max": low + 2**bits - 1})


def decimal_of(precision: int | None, scale: int | None) -> Shape:
    if precision is None:
        return Shape("decimal", scale=scale)
    limit = 10 ** max(precision - (scale or 0), 0)
    capacity = {"exclusive_min": -limit, "exclusive_max": limit}
    return Shape("decimal", capacity=capacity, scale=precision if scale is None else scale)


def doubted(shapes: Shapes, doubt: str) -> Shapes:
    return tuple(replace(shape, doubts=(*shape.doubts, doubt)) for shape in shapes)


def kind_of_type(given: type) -> str | None:
    return next((kind for base, kind in KINDS_OF_TYPES.items() if issubclass(given, base)), None)


def only(values: Iterable[Any], of_class: Callable[[type], Shapes] | None = None) -> Shapes:
    """Shapes that allow only these values. `of_class` reads the class of an instance."""
    shapes: list[Shape] = []
    by_kind: dict[str, list[Any]] = {}
    for given in values:
        value = given.value if isinstance(given, Enum) else given
        if kind := kind_of_type(type(value)):
            by_kind.setdefault(kind, []).append(value)
        elif isinstance(value, list | tuple | set | frozenset):
            shapes.append(_array(list(value), of_class))
        elif isinstance(value, Mapping):
            shapes.append(_object(value, of_class))
        else:
            shapes += of_class(type(value)) if of_class else [ANYTHING]
    return (*(Shape(kind, tuple(listed)) for kind, listed in by_kind.items()), *shapes)


def _array(items: list[Any], of_class: Callable[[type], Shapes] | None) -> Shape:
    limits = {"min_items": len(items), "max_items": len(items), "unique_items": len(items) < 2}
    return array_of(lambda: only(items, of_class), **limits)


def _object(value: Mapping[Any, Any], of_class: Callable[[type], Shapes] | None) -> Shape:
    fields = [SentField(str(key), only([inner], of_class)) for key, inner in value.items()]
    return Shape("struct", fields=lambda: fields)
