"""A model or a source entry for a contract that has neither yet."""

from __future__ import annotations

import re
from collections.abc import Sequence

from accord.contract.model import Column, Contract
from accord.contract.types import Family
from accord.dbt.plan.data_types import by_target
from accord.dbt.project.resources import Inventory
from accord.dbt.project.templates import escape
from accord.dbt.project.writing import FileChange
from accord.diagnostics import display_path, problem
from accord.warehouses.base import Warehouse
from accord.yamltree.emit import dump

_PLAIN_NAME = re.compile(r"\w[\w-]*")


def scaffold(
    contract: Contract, is_versioned: bool, inventory: Inventory, warehouses: Sequence[Warehouse]
) -> FileChange:
    kind, name = contract.relation.kind or "model", contract.relation.name
    if kind == "source":
        source, _, table = name.rpartition(".")
        parts, text = (
            [source, table],
            dump({"sources": [{"name": source, "tables": [{"name": table}]}]}),
        )
    elif kind == "model":
        version = contract.model_version or (contract.major if is_versioned else None)
        name = name.rpartition(".")[2] + (f"_v{version}" if version is not None else "")
        parts, text = [name], _empty_model(contract, warehouses)
    else:
        raise problem(contract.position, f"Accord can't write a {kind}. Add it yourself.")
    if not all(map(_PLAIN_NAME.fullmatch, parts)):
        fix = "Write `source: SOURCE.TABLE`." if kind == "source" else "Give `model` a plain name."
        raise problem(contract.position, f"`{name}` can't name a {kind}. {fix}")
    folder = inventory.project.paths("model-paths", "models")[0]
    path = folder / f"{'_'.join(parts)}.{'yml' if kind == 'source' else 'sql'}"
    if path.exists():
        raise problem(None, f"{display_path(path)} exists, and Accord overwrites nothing. Move it.")
    return FileChange(path, None, text.encode())


def _empty_model(contract: Contract, warehouses: Sequence[Warehouse]) -> str:
    columns = (
        f"  cast(null as {_type(c, warehouses)}) as {_name(c, warehouses)}"
        for c in contract.columns
    )
    listed = ",\n".join(columns)
    return (
        "-- Replace this with the real query, and keep its columns and types.\n"
        f"select\n{listed}\nfrom (select 1 as placeholder) nothing_yet\nwhere 1 = 0\n"
    )


def _name(column: Column, warehouses: Sequence[Warehouse]) -> str:
    needs_quotes = any(warehouse.needs_quotes(column.name) for warehouse in warehouses)
    return f"{{{{ adapter.quote({column.name!r}) }}}}" if needs_quotes else escape(column.name)


def _type(column: Column, warehouses: Sequence[Warehouse]) -> str | None:
    types = {w.adapter: w.data_type(column) or _any_fitting(column, w) for w in warehouses}
    return by_target(types)


def _any_fitting(column: Column, warehouse: Warehouse) -> str:
    """For a column that names only a family, or no type."""
    text = warehouse.types["string"]
    if column.type.family in (Family.FRACTIONAL, Family.NUMBER):
        return warehouse.sized_type("decimal", 38, 9)
    kind = {Family.WHOLE: "bigint"}.get(column.type.family, column.type.kind)
    return warehouse.types.get(kind, text).format(items=text, fields=f"value {text}")
