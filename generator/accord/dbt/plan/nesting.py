"""How far a warehouse lets rules and types reach into structs and arrays."""

from __future__ import annotations

from accord.contract.model import ARRAY_ITEM, Column
from accord.contract.types import Family, recognise_type
from accord.dbt.plan.entry import Entry
from accord.rules.base import NotEnforcedError


def _why_opaque(entry: Entry, column: Column) -> str | None:
    for warehouse in entry.warehouses:
        stored = recognise_type(column.physical_type(warehouse.adapter) or column.type.kind)
        if stored and stored.family not in (Family.STRUCT, Family.ARRAY):
            return f"`{column.label}` is stored as {stored}, whose inside has no types."
        if column.type.family is Family.STRUCT and not warehouse.has_structs:
            return f"{warehouse.title} has no struct type."
        if column.type.family is Family.ARRAY and not warehouse.has_typed_arrays:
            return f"The items of an array have no type on {warehouse.title}."
    return None


def check_reach(entry: Entry, column: Column, reaches_items: bool) -> None:
    if ARRAY_ITEM in column.path and not reaches_items:
        raise NotEnforcedError("This rule can't look inside an array.")
    for top in entry.contract.columns:
        for outer in top.walk() if top.name == column.path[0] else ():
            encloses = outer is not column and column.path[: len(outer.path)] == outer.path
            if encloses and (reason := _why_opaque(entry, outer)):
                raise NotEnforcedError(reason)


def unchecked_fields(entry: Entry, column: Column) -> str | None:
    """Why the types inside a struct or an array are not checked, or None if they are."""
    containers = [inner for inner in column.walk() if inner.children]
    if reason := next(filter(None, (_why_opaque(entry, inner) for inner in containers)), None):
        return reason
    has_fields = any(inner.type.family is Family.STRUCT for inner in containers)
    if has_fields and not all(warehouse.data_type(column) for warehouse in entry.warehouses):
        return why_unwritable(entry, column) or (
            "A struct is checked as a whole. Give each of its fields an exact type."
        )
    return None


def why_unwritable(entry: Entry, column: Column) -> str | None:
    for warehouse in entry.warehouses:
        if name := warehouse.unwritable_field(column):
            return (
                f"The field `{name}` needs quotes, so Accord can't write the type of "
                f"`{column.label}`. Rename the field, or give the column a `physical_type`."
            )
    return None
