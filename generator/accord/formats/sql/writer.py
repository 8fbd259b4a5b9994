"""A contract as a `create table` statement, with the constraints that its warehouse enforces."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from sqlglot import exp

from accord.contract.model import Column, Contract, Rule
from accord.contract.types import ANY, Family, recognise_type
from accord.formats.shared.exporting import Export, Request
from accord.formats.shared.notes import as_comment
from accord.formats.shared.sheet import ExportSheet, Slot
from accord.formats.sql.checks import (
    condition,
    is_too_wide,
    sql_identifier,
    sql_literal,
    stored_type,
    type_text,
)
from accord.rules.base import NotEnforcedError, kind_of
from accord.warehouses.base import Warehouse

_COMMENTS = {"inline": " comment {}", "options": " options (description = {})"}


def sql_export(contract: Contract, request: Request) -> Export:
    assert request.warehouse
    warehouse, sheet = request.warehouse, ExportSheet(contract, request.warehouse.title)
    name = contract.resource.name.rpartition(".")[2] if contract.resource else contract.name
    table = sql_identifier(name, warehouse)
    lines = [_column(slot, warehouse) for slot in sheet.slots]
    lines += _constraints(sheet, warehouse)
    body = ",\n".join(f"  {line}" for line in lines)
    statements = [f"create table {table} (\n{body}\n){_comment(contract.description, warehouse)};"]
    if warehouse.comment_form == "statement":
        described = {f"table {table}": contract.description} | {
            f"column {table}.{sql_identifier(slot.name, warehouse)}": slot.column.description
            for slot in sheet.slots
        }
        comments = (
            f"comment on {what} is {sql_literal(text, warehouse)};"
            for what, text in described.items()
            if text
        )
        statements.append("\n".join(comments))
    notes = as_comment({"adapter": warehouse.adapter} | sheet.notes(), "--")
    return Export(
        "\n\n".join(filter(None, [notes.rstrip(), *statements])) + "\n", sheet.omissions()
    )


def _comment(text: str | None, warehouse: Warehouse) -> str:
    form = _COMMENTS.get(warehouse.comment_form, "")
    return form.format(sql_literal(text, warehouse)) if text else ""


def _is_held(column: Column, warehouse: Warehouse) -> bool:
    """Whether the warehouse has a type that takes the column's values, and no others."""
    wanted, written = column.type, warehouse.data_type(column)
    found = recognise_type(written or "") or ANY
    if column.epoch_unit or (column.physical_type(warehouse.adapter) and found is ANY):
        return True
    if not written or not wanted.same_family(found):
        return wanted.family is Family.WHOLE and not written
    if wanted.kind == "array":
        items = column.children or [replace(column, type=wanted.items or ANY, physical_types={})]
        is_square = items[0].type.kind == "array" and not warehouse.has_jagged_arrays
        is_typed = warehouse.has_typed_arrays and not is_square
        return items[0].type.kind == "any" or (is_typed and _is_held(items[0], warehouse))
    if column.children:
        return warehouse.has_structs and all(_is_held(c, warehouse) for c in column.children)
    if wanted.kind in ("smallint", "integer") and wanted.exact:
        return found.kind == wanted.kind and warehouse.has_narrow_integers
    is_same = found.kind == wanted.kind and wanted.size in (None, found.size)
    return is_same or wanted.kind not in ("uuid", "decimal")


def _type(slot: Slot, warehouse: Warehouse) -> str:
    written = stored_type(slot, warehouse)
    if is_too_wide(slot, warehouse) or not _is_held(slot.column, warehouse):
        slot.left_out["type"] = f"`{written}` stands in, which does not take the same values."
    slot.is_opaque = True
    if not slot.children:
        parsed = exp.DataType.build(written, warehouse.adapter, udt=True)
        read = recognise_type(type_text(parsed, warehouse.adapter)) or ANY
        slot.reads_as(str(read.flavour or read))
    return written


def _column(slot: Slot, warehouse: Warehouse) -> str:
    line = f"{sql_identifier(slot.name, warehouse)} {_type(slot, warehouse)}"
    if "check" in warehouse.table_constraints and (default := slot.take_default()) is not None:
        line += f" default {sql_literal(default, warehouse)}"
    is_bound = "not_null" in warehouse.table_constraints
    if is_bound and (warehouse.constrains_arrays or slot.kind != "array"):
        line += " not null" if slot.take_required() else ""
    return line + _comment(slot.notes.pop("description", None), warehouse)


def _constraints(sheet: ExportSheet, warehouse: Warehouse) -> Iterator[str]:
    for rule in sheet.contract.rules:
        if kind_of(rule).requires_value or sheet.obstacle(rule):
            continue
        sheet.hold(rule)
        try:
            constraint = _constraint(sheet, rule, warehouse)
        except NotEnforcedError as reason:
            sheet.leave(rule, str(reason))
            continue
        name = f"constraint {sql_identifier(rule.name, warehouse)} " if rule.name else ""
        yield from [name + constraint] if constraint else []


def _constraint(sheet: ExportSheet, rule: Rule, warehouse: Warehouse) -> str | None:
    kind = kind_of(rule)
    if kind.parent_key():
        raise NotEnforcedError("A foreign key would keep dbt from rebuilding the parent.")
    if ("key" if kind.forbids_repeats else "check") not in warehouse.table_constraints:
        raise NotEnforcedError(f"{warehouse.title} enforces no such constraint on a new table.")
    if any(len(column.path) > 1 for column in rule.columns):
        raise NotEnforcedError("A constraint is about whole columns.")
    if not kind.forbids_repeats or kind.stated():
        written = condition(sheet, rule, warehouse)
        return f"check ({written})" if written else None
    if any(c.type.family in (Family.JSON, Family.ARRAY, Family.STRUCT) for c in rule.columns):
        raise NotEnforcedError("A key can't hold a nested value.")
    is_primary = any(clause.name.endswith(".primary_key") for clause in rule.clauses)
    names = ", ".join(sql_identifier(column.name, warehouse) for column in rule.columns)
    return f"{'primary key' if is_primary else 'unique'} ({names})"
