"""A SQLAlchemy class or table, as the rows that its database would hold."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from accord.conformance.classes.places import place_of
from accord.conformance.shapes import (
    ANYTHING,
    NULL,
    SentField,
    Shape,
    Shapes,
    array_of,
    decimal_of,
    kind_of_type,
    plain,
    whole_of_bits,
)

_BITS = {"TINYINT": 8, "SmallInteger": 16, "MEDIUMINT": 24, "BigInteger": 64, "Integer": 32}
_WITH_NAN = ("float", "decimal")


def row_of(given: Any) -> Shape | None:
    import sqlalchemy

    found = sqlalchemy.inspect(given, raiseerr=False)
    table = getattr(found, "persist_selectable", found)
    if not isinstance(table, sqlalchemy.FromClause):
        return None
    return Shape("struct", fields=lambda: _fields(given, found, table))


def _fields(owner: Any, mapper: Any, table: Any) -> Iterator[SentField]:
    """One field for each column name.

    A class that inherits a table has that table's columns too, so their shared key comes twice.
    """
    from accord.conformance.classes.table_checks import narrowed, rules_of, without_nan

    columns = {str(column.name): column for column in table.columns}
    attributes = {getattr(column, "name", key): key for key, column in mapper.columns.items()}
    tables = {column.table for column in table.columns}
    rules = [rule for own in tables for rule in rules_of(own)]
    never_nan = {name for own in tables for name in without_nan(own)}
    for name, column in columns.items():
        kinds = (column.type, *column.type._variant_mapping.values())
        shapes, is_nullable = tuple(s for kind in kinds for s in _shapes(kind)), column.nullable
        if name.lower() not in never_nan:
            shapes = tuple(replace(s, sorts_nan_last=s.kind in _WITH_NAN) for s in shapes)
        for rule in (rule for rule in rules if rule.get("field", "").lower() == name.lower()):
            shapes = tuple(narrowed(shape, rule) for shape in shapes)
            is_nullable &= rule["check"] != "not_null"
        place = place_of(owner, attributes.get(name, name))
        yield SentField(
            name, (*shapes, NULL) if is_nullable else shapes, place, refuses_null=not is_nullable
        )


def _shapes(kind: Any) -> Shapes:
    from sqlalchemy import types

    if isinstance(kind, types.Interval):
        return (plain("interval"),)
    if isinstance(kind, types.TypeDecorator):
        return _shapes(kind.impl_instance)
    if isinstance(kind, types.Enum):
        # These are the members' names, unless `values_callable` says otherwise.
        return (Shape("string", tuple(kind.enums)),)
    if isinstance(kind, types.String):
        return (Shape("string", limits={"max_length": kind.length} if kind.length else {}),)
    if type(kind).__name__ == "TINYINT" and getattr(kind, "display_width", None) == 1:
        return (plain("boolean"),)
    if isinstance(kind, types.Integer):
        names = [base.__name__ for base in type(kind).__mro__]
        bits = next(bits for name, bits in _BITS.items() if name in names)
        return (whole_of_bits(bits, not getattr(kind, "unsigned", False)),)
    if isinstance(kind, types.Float):
        return (plain("float"),)
    if isinstance(kind, types.Numeric):
        return (decimal_of(kind.precision, kind.scale or (0 if kind.precision else None)),)
    if isinstance(kind, types.ARRAY):
        return (_array(kind.item_type, kind.dimensions or 1),)
    if isinstance(kind, types.JSON):
        return (plain("json"),)
    if isinstance(kind, types.Uuid):
        return (plain("uuid"),)
    return _by_python_type(kind)


def _array(items: Any, dimensions: int) -> Shape:
    """The shape of a SQL array. Its items are nullable, since SQL can't rule out a NULL item."""
    inner = _shapes(items) if dimensions == 1 else (_array(items, dimensions - 1),)
    return array_of(lambda: (*inner, replace(NULL, is_deliberate=False)))


def _by_python_type(kind: Any) -> Shapes:
    try:
        name = kind_of_type(kind.python_type)
    except NotImplementedError:
        name = None
    if name is None:
        return (ANYTHING,)
    return (replace(plain(name), is_zoned=getattr(kind, "timezone", None)),)
