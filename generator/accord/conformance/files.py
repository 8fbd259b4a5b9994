"""Reads a schema file as a contract, whose rules then say what the producer may send."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, time, timezone
from typing import Any

from accord.conformance.numbers import LARGEST_REAL
from accord.conformance.regexes import Regex
from accord.conformance.shapes import (
    NULL,
    SENT_AS_TEXT,
    Producer,
    SentField,
    Shape,
    Shapes,
    decimal_of,
    only,
    plain,
    whole_of_bits,
)
from accord.contract.model import ARRAY_ITEM, Column, Contract
from accord.contract.types import Family, parse_type
from accord.rules.base import kind_of
from accord.rules.bounds import BOUNDS, LOWER
from accord.rules.moments import to_moment, to_wall, zone_of
from accord.validation.columns import typed_columns, whole_bits

_ON_THE_WIRE = ("avro", "protobuf")
"""In these formats, the smallest type of whole number has 32 bits."""
_FIXED_FIELDS = (*_ON_THE_WIRE, "sql", "pydantic")
_TEXT_IN_PROTOBUF = frozenset(("date", "time", "decimal"))


def producer_of(schema: Contract, name: str) -> Producer:
    origin, reader = schema.origin, _Columns(schema)
    doubts = ("Accord parsed the file and did not run it. Name the class, as in FILE.py:Order",)
    shape = Shape(
        "struct",
        fields=lambda: reader.fields(typed_columns(schema)),
        is_open=not (schema.is_closed or origin.format in _FIXED_FIELDS),
        doubts=doubts if origin.format == "pydantic" else (),
    )
    export_format = origin.format if origin.is_export else None
    return Producer(name, schema.position, (shape,), export_format, origin.adapter)


class _Columns:
    def __init__(self, schema: Contract) -> None:
        self._origin = schema.origin
        self._keywords: dict[tuple[str, ...], list[Mapping[str, Any]]] = defaultdict(list)
        self._has_unread_rule = set()
        for rule in schema.rules:
            if kind_of(rule).only_documents:
                self._has_unread_rule |= {column.path for column in rule.columns}
            elif rule.is_strict and not rule.warn_until and kind_of(rule).is_about_one_value:
                self._keywords[rule.columns[0].path].append(kind_of(rule).keywords())

    def fields(self, columns: Sequence[Column]) -> Iterator[SentField]:
        for column in columns:
            shapes = with_keywords(self._typed(column), self._keywords[column.path], column)
            if self._origin.format == "sql":
                shapes = tuple(self._in_a_table(shape, column) for shape in shapes)
            if self._origin.format == "protobuf":
                shapes = tuple(part for shape in shapes for part in _apart_from_unset(shape))
            is_required = any("nullable" in keys for keys in self._keywords[column.path])
            yield SentField(
                column.name,
                shapes + self._nulls(column, is_required),
                column.position,
                may_be_left_out=column.optional or column.label in self._origin.left_out,
                # In JSON Schema, a required key without a type may hold null.
                refuses_null=is_required and self._origin.format != "json-schema",
            )

    def _in_a_table(self, shape: Shape, column: Column) -> Shape:
        """The shape with a database's meaning of its bounds and patterns."""
        # An export's notes have turned its patterns back into those of the contract.
        engine = "re2" if self._origin.is_export else "postgres"
        patterns = tuple(Regex(pattern.text, engine) for pattern in shape.patterns)
        return replace(shape, sorts_nan_last=column.label in self._origin.nans, patterns=patterns)

    def _nulls(self, column: Column, is_required: bool) -> Shapes:
        if column.label in self._origin.nulls:
            return (NULL,) if self._origin.nulls[column.label] else ()
        language, is_item = self._origin.format, column.name == ARRAY_ITEM
        can_require = language != "protobuf" and not (language == "sql" and is_item)
        return () if is_required else (replace(NULL, is_deliberate=can_require),)

    def _typed(self, column: Column) -> Shapes:
        values, names = self._origin.values.get(column.label), self._origin.types.get(column.label)
        if not (values or names):
            return (self._shape(column),)
        members = (self._shape(replace(column, type=parse_type(name))) for name in names or ())
        return (*only(value for value in values or () if value is not None), *members)

    def _shape(self, column: Column) -> Shape:
        data_type, language = column.type, self._origin.format
        kind = data_type.kind
        if data_type.family is Family.WHOLE and column.label in self._origin.integers:
            return whole_of_bits(*self._origin.integers[column.label])
        if column.epoch_unit or (data_type.family is Family.WHOLE and data_type.exact):
            bits = whole_bits(column)
            return replace(
                whole_of_bits(bits), is_deliberate=bits > 32 or language not in _ON_THE_WIRE
            )
        if data_type.family is Family.WHOLE:
            return plain("whole")
        if kind == "decimal":
            return decimal_of(data_type.size, data_type.scale)
        if kind in ("float", "double", "real", "number"):
            capacity = {"min": -LARGEST_REAL, "max": LARGEST_REAL} if kind == "real" else {}
            return Shape("decimal" if kind == "number" else "float", capacity=capacity)
        if kind in ("array", "struct"):
            fields = (lambda: self.fields(column.children)) if column.children else None
            is_open = kind == "struct" and not (fields and language in _FIXED_FIELDS)
            return Shape(kind, fields=fields, is_open=is_open)
        if kind == "string":
            others = _TEXT_IN_PROTOBUF if language == "protobuf" else frozenset()
            is_unread = column.path in self._has_unread_rule
            return Shape(kind, may_stand_for=SENT_AS_TEXT if is_unread else others)
        if data_type.family is Family.TIMESTAMP:
            epoch = frozenset(["whole"] if language == "avro" else [])
            return Shape("timestamp", is_zoned=kind == "timestamptz", may_stand_for=epoch)
        return replace(plain(kind), is_zoned=False)


def _apart_from_unset(shape: Shape) -> Shapes:
    """Gives an enum's `UNSPECIFIED` member a shape of its own.

    Protobuf's style guide starts each enum with that member, so its author did not choose it.
    """
    unset = tuple(v for v in shape.values or () if str(v).upper().endswith("UNSPECIFIED"))
    if not unset:
        return (shape,)
    others = tuple(value for value in shape.values or () if value not in unset)
    return replace(shape, values=others), replace(shape, values=unset, is_deliberate=False)


def with_keywords(shapes: Shapes, rules: Sequence[Mapping[str, Any]], column: Column) -> Shapes:
    """The shapes, limited by each rule's keywords, such as `{"min": 0}`."""
    for keywords in rules:
        for key, value in keywords.items():
            shapes = tuple(_with_keyword(shape, key, value, column) for shape in shapes)
    return shapes


def _with_keyword(shape: Shape, key: str, value: Any, column: Column) -> Shape:
    if key == "enum" and column.type.family is Family.ANY and shape.kind != "any":
        return shape
    if key == "enum" and not column.epoch_unit:
        values = (v for v in value if shape.values is None or v in shape.values)
        return replace(shape, values=tuple(values), is_deliberate=True)
    if key == "pattern":
        return replace(shape, patterns=(*shape.patterns, Regex(value.text)))
    if key in BOUNDS and column.is_dated:
        value = _as_the_column_holds(value, column)
    if value is None or key in ("nullable", "enum") or not _is_stricter(shape, key, value):
        return shape
    return replace(shape, limits={**shape.limits, key: value})


def _is_stricter(shape: Shape, key: str, value: Any) -> bool:
    if key not in shape.limits or not ("min" in key or "max" in key):
        return True
    is_lower = key in LOWER or key.startswith("min")
    return bool(value > shape.limits[key] if is_lower else value < shape.limits[key])


def _as_the_column_holds(bound: Any, column: Column) -> Any:
    """A time bound as the column would store it. None for a relative bound or an epoch column."""
    if not isinstance(bound, datetime) or column.epoch_unit:
        return None
    moment = to_moment(bound, zone_of(column))
    if column.type.kind == "timestamptz":
        return moment.replace(tzinfo=timezone.utc)
    wall = to_wall(moment, zone_of(column))
    if column.type.kind != "date":
        return wall
    return wall.date() if wall.time() == time() else None
