"""A rule as the condition of a `check` constraint."""

from __future__ import annotations

import re
from datetime import date, time
from decimal import Decimal
from typing import Any

import sqlglot
from sqlglot import exp

from accord.contract.model import Column, Rule
from accord.contract.types import ANY, NUMERIC, Family, recognise_type
from accord.formats.shared.exporting import (
    NO_FIXED_BOUND,
    NO_SUCH_PATTERN,
    fixed_value,
    spelled_regex,
)
from accord.formats.shared.sheet import ExportSheet, Slot
from accord.rules.base import NotEnforcedError, kind_of
from accord.rules.bounds import BOUNDS, LENGTHS, UPPER, bounds_in, bounds_of
from accord.warehouses.base import Warehouse

_UNSAID = "A constraint has no way to say it."
_WIDEST = {Family.WHOLE: "bigint", **dict.fromkeys(NUMERIC - {Family.WHOLE}, "double")}
_SIGNS = {"min": ">=", "exclusive_min": ">", "max": "<=", "exclusive_max": "<"}
_BEYOND_A_ROW = (exp.Query, exp.Window, exp.AggFunc, exp.Anonymous, exp.Rand)
_READS_THE_CLOCK = re.compile(r"(?i)\b(current_\w+|localtime(stamp)?|now|today)\b")


def sqlglot_dialect(adapter: str) -> str:
    return adapter if adapter in sqlglot.Dialect.classes else ""


def sql_identifier(name: str, warehouse: Warehouse) -> str:
    quoted = warehouse.needs_quotes(name)
    return exp.to_identifier(name, quoted).sql(sqlglot_dialect(warehouse.adapter))


def sql_literal(value: Any, warehouse: Warehouse) -> str:
    if isinstance(value, bool | int | float | Decimal):
        return f"{value:f}" if isinstance(value, Decimal) else str(value).lower()
    return exp.Literal.string(str(value)).sql(sqlglot_dialect(warehouse.adapter))


def type_text(kind: exp.Expr, dialect: str) -> str:
    """A type as SQL.

    sqlglot would drop a varchar's size on DuckDB, and turn a time into a timestamp on Spark.
    """
    if kind.this in exp.DataType.TEXT_TYPES and kind.expressions:
        return f"varchar({kind.expressions[0].name})"
    return "time" if kind.is_type("time") else kind.sql(dialect).lower()


def is_too_wide(slot: Slot, warehouse: Warehouse) -> bool:
    return slot.kind == "decimal" and (slot.column.type.size or 0) > warehouse.max_precision


def stored_type(slot: Slot, warehouse: Warehouse) -> str:
    """The type that an export gives the column: its own, or else one that stands in."""
    stated = None if is_too_wide(slot, warehouse) else warehouse.data_type(slot.column)
    nested = warehouse.types.get("json") if slot.family in (Family.ARRAY, Family.STRUCT) else None
    return stated or nested or warehouse.types[_WIDEST.get(slot.family, "string")]


def can_hold_nan(written_type: str, dialect: str) -> bool:
    """Whether a column of that type takes NaN, which SQL sorts above every number."""
    kind = (recognise_type(written_type) or ANY).kind
    if kind in ("decimal", "number"):
        return dialect == "postgres"
    return kind in ("float", "real", "double") and dialect not in ("mysql", "sqlite")


def condition(sheet: ExportSheet, rule: Rule, warehouse: Warehouse) -> str:
    """The condition for a rule. A `check` constraint lets NULL pass, just as the rule does."""
    kind = kind_of(rule)
    if sql := kind.row_condition():
        return _expression(sheet, sql, warehouse)
    if not (keys := kind.keywords()):
        raise NotEnforcedError(_UNSAID)
    column = rule.columns[0]
    name = sql_identifier(column.name, warehouse)
    if kind.says_only("enum"):
        return f"{name} in ({', '.join(_value(v, column, warehouse) for v in keys['enum'])})"
    if kind.says_only("pattern") or kind.says_only("format"):
        written = spelled_regex(sheet, keys, warehouse.adapter)
        is_missing = "pattern" in keys and warehouse.missing_for(keys["pattern"])
        if not written or is_missing or column.type.kind == "uuid":
            raise NotEnforcedError(NO_SUCH_PATTERN)
        return warehouse.pattern_match.format(column=name, pattern=sql_literal(written, warehouse))
    if kind.says_only(*BOUNDS, "multiple_of"):
        return " and ".join(_range(sheet, rule, name, warehouse))
    if kind.says_only(*LENGTHS) and column.type.kind != "uuid":
        size, bounds = "length", bounds_in(keys, "_length")
    elif kind.says_only("min_items", "max_items", "unique_items") and warehouse.data_type(column):
        size, bounds = warehouse.array_length, bounds_in(keys, "_items")
    else:
        raise NotEnforcedError(_UNSAID)
    if "unique_items" in keys:
        sheet.leave(rule, "A constraint can't look for repeated items.", "unique_items")
    if not bounds:
        raise NotEnforcedError(_UNSAID)
    # Keywords have no exclusive sizes, so the rule's own bounds read back more faithfully.
    return " and ".join(
        f"{size}({name}) {_SIGNS[k]} {n}" for k, n in (bounds_of(kind) or bounds).items()
    )


def _value(stated: Any, column: Column, warehouse: Warehouse) -> str:
    if (value := fixed_value(stated, column)) is None:
        raise NotEnforcedError(NO_FIXED_BOUND)
    text = sql_literal(str(value) if isinstance(value, date | time) else value, warehouse)
    # The cast is needed because 0.1 stored as a real is above the exact 0.1.
    return f"cast({text} as real)" if column.type.kind == "real" else text


def _range(sheet: ExportSheet, rule: Rule, name: str, warehouse: Warehouse) -> list[str]:
    column, parts = rule.columns[0], {}
    is_exact = column.type.family is Family.WHOLE or column.type.kind in ("decimal", "number")
    for key, bound in kind_of(rule).keywords().items():
        if key == "multiple_of" and is_exact:
            parts[key] = f"{name} % {sql_literal(bound, warehouse)} = 0"
        elif key == "multiple_of":
            sheet.leave(rule, "A float has no exact remainder.", key)
        elif fixed_value(bound, column) is None:
            sheet.leave(rule, NO_FIXED_BOUND, key)
        else:
            parts[key] = f"{name} {_SIGNS[key]} {_value(bound, column, warehouse)}"
    # NaN passes a lower bound in SQL, but is outside every range of a contract.
    is_open = parts and not parts.keys() & {*UPPER, "multiple_of"}
    slot = next(slot for slot in sheet.slots if slot.column.path == column.path)
    lets_nan = is_open and can_hold_nan(stored_type(slot, warehouse), warehouse.adapter)
    return [*parts.values(), *([f"{name} <> 'NaN'"] if lets_nan else [])]


def _expression(sheet: ExportSheet, sql: str, warehouse: Warehouse) -> str:
    try:
        (tree,) = sqlglot.parse(sql, read=warehouse.adapter)
    except (sqlglot.errors.SqlglotError, ValueError):
        tree = None
    if tree is None or "{" in sql or tree.find(*_BEYOND_A_ROW) or _READS_THE_CLOCK.search(sql):
        raise NotEnforcedError("A constraint takes only plain SQL about one row.")
    written = tree.sql(warehouse.adapter, comments=False)
    sheet.spellings[written] = sql
    return written
