"""A contract's columns as validation reads them, and how each is held."""

from __future__ import annotations

from dataclasses import replace

from accord.contract.model import ARRAY_ITEM, Column, Contract
from accord.contract.types import ANY, NUMERIC, DataType, Family
from accord.rules.base import kind_of
from accord.rules.numbers import is_float

_BITS = {"smallint": 16, "integer": 32, "bigint": 64}
_DESCRIPTIONS = {
    "string": "text",
    "double": "a number",
    "real": "a number",
    "struct": "an object",
    "json": "JSON",
    "binary": "bytes",
}


def typed_columns(contract: Contract) -> tuple[Column, ...]:
    """Each array gains a column for its items. An untyped column gets the type that rules imply."""
    types = ((rule, kind_of(rule).implied_type()) for rule in contract.rules)
    implied = {rule.columns[0].path: name for rule, name in types if name}

    def completed(column: Column) -> Column:
        if column.type.family is Family.ANY and column.path in implied:
            column = replace(column, type=DataType(implied[column.path], exact=False))
        children = column.children
        if column.type.kind == "array" and not children:
            item = Column((*column.path, ARRAY_ITEM), column.position, column.type.items or ANY)
            children = (replace(item, is_inside_sensitive=column.is_sensitive),)
        return replace(column, children=tuple(map(completed, children))) if children else column

    return tuple(map(completed, contract.columns))


def held_as(column: Column) -> str:
    """The column's kind, where each number type is `whole`, `decimal`, `real` or `double`."""
    if column.epoch_unit or column.type.family is Family.WHOLE:
        return "whole"
    if column.type.family in NUMERIC and column.type.kind != "real":
        return "double" if is_float(column) and column.type.size is None else "decimal"
    return column.type.kind


def holds_whole_numbers(column: Column) -> bool:
    return held_as(column) == "whole" or (held_as(column) == "decimal" and column.type.scale == 0)


def whole_bits(column: Column) -> int:
    return 64 if column.epoch_unit else _BITS[column.type.kind] if column.type.exact else 128


def takes_number_text(column: Column) -> bool:
    """Whether a number may come as text, as decimals often do, since JSON has no exact ones."""
    return column.type.kind in ("decimal", "number")


def type_rule(column: Column) -> str:
    return f"{column.label}.type"


def described(column: Column) -> str:
    """Completes "The value must be ..."."""
    if column.epoch_unit:
        return "a whole number"
    name = str(column.type).partition("<")[0]
    article = "an" if name[0] in "ai" else "a"
    return _DESCRIPTIONS.get(held_as(column), f"{article} {name}")


def folded(name: object) -> str:
    """A name in the form for comparing. Names match in any letter case, as in a warehouse."""
    return str(name).strip().lower()
