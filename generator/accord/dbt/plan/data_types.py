"""The `data_type` that a column gets in dbt's YAML."""

from __future__ import annotations

import re
from collections.abc import Mapping

from accord.contract.model import Column
from accord.contract.types import recognise_type
from accord.dbt.plan.entry import Entry
from accord.dbt.project.templates import has_jinja
from accord.diagnostics import problem
from accord.warehouses import adapters
from accord.warehouses.base import squeezed

_UNSIZED = ("numeric", "decimal")


def data_type_of(entry: Entry, column: Column) -> str | None:
    if (column.type.size or 0) > min(w.max_precision for w in entry.warehouses):
        _refuse_precision(entry, column)
    _refuse_nested_arrays(entry, column)
    by_adapter = {w.adapter: w.data_type(column) for w in entry.warehouses}
    _refuse_angle_brackets(entry, column, by_adapter)
    existing = entry.column(column).get("data_type")
    if (
        isinstance(existing, str)
        and _fits(entry, column, existing)
        and _keeps(column, existing, by_adapter)
    ):
        by_adapter = dict.fromkeys(by_adapter, existing)
    for warehouse in entry.warehouses if entry.kind == "model" else ():
        if warehouse.unsized_decimal and squeezed(by_adapter[warehouse.adapter] or "") in _UNSIZED:
            by_adapter[warehouse.adapter] = warehouse.unsized_decimal
    if None in by_adapter.values():
        return None
    return by_target(by_adapter)


def by_target(by_adapter: Mapping[str, str | None]) -> str | None:
    """One type, or Jinja that chooses among several."""
    *others, (_, last) = by_adapter.items()
    choices = [f"{t!r} if target.type == {a!r} else " for a, t in others if t != last]
    return f"{{{{ {''.join(choices)}{last!r} }}}}" if choices else last


def _refuse_precision(entry: Entry, column: Column) -> None:
    smallest = min(entry.warehouses, key=lambda warehouse: warehouse.max_precision)
    if column.type.kind == "decimal" and not column.physical_type(smallest.adapter):
        raise problem(
            column.position_of("type"),
            f"{smallest.title} holds decimals of at most {smallest.max_precision} digits. "
            "Lower the precision, or give a `physical_type`.",
        )


def _refuse_nested_arrays(entry: Entry, column: Column) -> None:
    for warehouse in entry.warehouses:
        if warehouse.nests_arrays or column.physical_type(warehouse.adapter):
            continue
        for inner in column.walk():
            if inner.type.items and inner.type.items.kind == "array":
                raise problem(
                    inner.position_of("type"),
                    f"{warehouse.title} has no array of arrays. "
                    "Put the inner array in a struct, or give a `physical_type`.",
                )


def _refuse_angle_brackets(entry: Entry, column: Column, types: dict[str, str | None]) -> None:
    for warehouse in (w for w in entry.warehouses if w.adapter in adapters()):
        if "<" in (stated := types[warehouse.adapter] or "") and not warehouse.takes_angle_brackets:
            raise problem(
                column.position_of("physical_type"),
                f"{warehouse.title} has no type `{stated}`. Give the column one that it has, as "
                f"`physical_type: {{{warehouse.adapter}: TYPE}}`.",
            )


def _fits(entry: Entry, column: Column, existing: str) -> bool:
    """Whether the YAML's `data_type` is usable.

    Projects often document a type loosely, or give another warehouse's type.
    """
    name = squeezed(existing)
    unfit = any(re.fullmatch(warehouse.unfit_types, name) for warehouse in entry.warehouses)
    return not unfit or bool(column.physical_types) or has_jinja(existing)


def _keeps(column: Column, existing: str, by_adapter: dict[str, str | None]) -> bool:
    found = None if has_jinja(existing) else recognise_type(existing)
    if any(map(column.physical_type, by_adapter)) or column.children:
        return {squeezed(name or existing) for name in by_adapter.values()} == {squeezed(existing)}
    if column.type.size is not None:
        return found == column.type
    return found is None or column.type.same_family(found)
