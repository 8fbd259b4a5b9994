"""A table's column in the main spelling."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Any

from sqlglot import exp

from accord.contract.types import ANY, NUMERIC, Family, recognise_type
from accord.formats.native.columns import is_physical_type
from accord.formats.sql.checks import type_text
from accord.formats.sql.conditions import constant
from accord.formats.sql.table import SqlColumn

_MYSQL_BITS = {"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "bigint": 64}
_WIDTHS = {16: "smallint", 32: "integer", 64: "bigint"}
_SPELLINGS = {
    "postgres": {"smallserial": "smallint"},
    "sqlite": {"int": "bigint", "real": "double"},
    "mysql": {
        "tinyint(1)": "boolean",
        **dict.fromkeys(("tinytext", "mediumtext"), "string"),
        **dict.fromkeys(("tinyblob", "mediumblob", "longblob"), "binary"),
    },
}


def column_keys(column: SqlColumn, dialect: str) -> dict[str, Any]:
    keys = _type_keys(column, dialect)
    family = (recognise_type(keys.get("type", "")) or ANY).family
    return {
        "name": column.place.at(column.name),
        **keys,
        "description": column.description,
        "default": _default(column.default, family),
        "nullable": column.nullable,
    }


def _type_keys(column: SqlColumn, dialect: str) -> dict[str, Any]:
    if column.kind is None:
        return {"type": "any"}
    if column.enum:
        if column.enum.fault:
            raise column.enum.fault
        keys: dict[str, Any] = {"type": "string", "enum": column.enum.values}
        for part in column.kind.find_all(exp.DataType):
            keys = {"type": "array", "items": keys} if part.is_type("array") else keys
        return keys
    # For SQLite, sqlglot would write one of its five storage classes.
    written = type_text(column.kind, "postgres" if dialect == "sqlite" else dialect)
    written = _SPELLINGS.get(dialect, {}).get(written, written)
    if column.kind.is_type("set"):
        return {"type": "string"}
    keys = {"type": written} if recognise_type(written) else {"physical_type": written}
    if not recognise_type(written) and not is_physical_type(written):
        return {"type": "any"}
    if dialect == "mysql" and (bits := _MYSQL_BITS.get(written.partition("(")[0])):
        return _whole_number(bits, column.is_unsigned)
    is_unsigned = dialect == "mysql" and column.is_unsigned and written != "boolean"
    return keys | {"min": 0} if is_unsigned else keys


def _whole_number(bits: int, is_unsigned: bool) -> dict[str, Any]:
    """The narrowest type that holds a MySQL integer type, with bounds if it holds more values."""
    if bits in _WIDTHS and not is_unsigned:
        return {"type": _WIDTHS[bits]}
    least = 0 if is_unsigned else -(2 ** (bits - 1))
    kind = next((name for width, name in _WIDTHS.items() if width > bits), "whole number")
    return {"type": kind, "min": least, "max": least + 2**bits - 1}


def _default(node: exp.Expr | None, family: Family) -> Any:
    """A constant default. Dumps may quote a number, as in `'-1'::integer` and MySQL's `'0'`."""
    if node is None or (text := constant(node)) is None:
        return None
    if family is Family.BOOLEAN:
        return text.lower() in ("1", "t", "true", "y", "yes", "on")
    if family in NUMERIC and re.fullmatch(r"-?\d+(\.\d+)?", text):
        return Decimal(text)
    return node.to_py() if node.is_number or isinstance(node, exp.Boolean) else text
