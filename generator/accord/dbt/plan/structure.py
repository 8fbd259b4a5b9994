"""Columns and types: dbt's model contract where that can check them, else `accord.schema`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from accord.contract.model import Clause, Column
from accord.contract.types import DataType, Family, recognise_type
from accord.dbt.editing.reordering import can_reorder
from accord.dbt.plan.checks import Checks
from accord.dbt.plan.data_types import data_type_of
from accord.dbt.plan.entry import Entry, bare_name
from accord.dbt.plan.nesting import unchecked_fields, why_unwritable
from accord.dbt.plan.obstacles import ModelSource
from accord.dbt.plan.regressions import is_built_in_yamls_order, out_of_order, warn_of_regressions
from accord.dbt.project.config import ConfigLevel
from accord.dbt.project.templates import UNKNOWN, escape, has_jinja
from accord.diagnostics import Report, problem
from accord.rules.base import Call
from accord.warehouses.base import squeezed

MODEL_CONTRACT = "dbt model contract"
_ENFORCEABLE = ("table", "view", "incremental")
_SAFE_SCHEMA_CHANGES = ("append_new_columns", "fail")
_SIZE_HOOK = "{{ accord.check_column_sizes() }}"
_OBSTACLE_HOOK = "{{ accord.check_model_contract() }}"


def write_structure(entry: Entry, checks: Checks, report: Report) -> bool:
    """Returns whether dbt's model contract is on."""
    columns = entry.contract.columns
    before = {column.name: entry.column(column).get("data_type") for column in columns}
    types = {column.name: data_type_of(entry, column) for column in columns}
    source = ModelSource(entry)
    found = list(source.obstacles())
    restriction = next((each.reason for each in found if each.refuses_types), None)
    obstacle = restriction or _obstacle(entry, types)
    obstacle = obstacle or (found[0].reason if found else _keep_order(entry))
    # An adapter that casts to `data_type` would hide a wrong type from the schema test. But a model
    # contract that the user has switched on needs that key.
    is_cast = bool(obstacle) and any(w.casts_to_data_types for w in entry.warehouses)
    is_cast = is_cast and not entry.config.get("contract", "enforced").value
    is_cast = is_cast and entry.materialized in ("table", "incremental", "python", UNKNOWN)
    for column in columns:
        draft = entry.column(column)
        name = entry.spelling(column.name)
        if (
            bare_name(name) == name
            and entry.needs_quotes(name)
            and column.name not in entry.unquotable
        ):
            draft.set("quote", True)
        # dbt v2 warns where a seed's guessed type is not exactly its `data_type`.
        is_guessed = entry.kind == "seed" and entry.settings.dbt_v2
        if types[column.name] and not (is_guessed or restriction or is_cast):
            draft.set("data_type", types[column.name])

    if not entry.is_outside:
        warn_of_regressions(entry, obstacle, report)
    entry.ledger.enforced(entry.clause("enforcement.model_contract"), "accord generate", obstacle)
    unchecked = list(columns)
    if obstacle is None:
        _enforce(entry, types, source)
        # Where Accord keeps a `data_type` that it can't read, dbt enforces that type, which may not
        # be the contract's.
        opaque = [c for c in columns if _is_opaque(c, before[c.name], types[c.name])]
        # dbt checks only an incremental model's new rows, and not the table that they go into.
        unchecked = unchecked if entry.materialized == "incremental" else opaque
        entry.ledger.enforced(_ColumnClauses(columns), MODEL_CONTRACT)
        entry.ledger.enforced(entry.clause("enforcement.columns"), MODEL_CONTRACT)
    blind = [w.title for w in entry.warehouses if not w.knows_ephemeral_types]
    if blind and entry.materialized == "ephemeral":
        entry.ledger.not_enforced(
            [*_ColumnClauses(columns), *entry.clause("enforcement.columns")],
            f"{blind[0]} can't tell an ephemeral model's types. Make it a view.",
        )
        return False
    if unchecked:
        check = checks.add("schema", _schema_test(entry, unchecked, closed=obstacle is not None))
        by = f"accord.schema ({check.name})"
        entry.ledger.enforced(_ColumnClauses(unchecked), by, obstacle)
        entry.ledger.enforced(entry.clause("enforcement.columns"), by)
    for column in columns:
        if column.children and (reason := unchecked_fields(entry, column)):
            entry.ledger.not_enforced(_ColumnClauses(column.children), reason)
    for warehouse in (w for w in entry.warehouses if not w.has_decimal_sizes):
        sized = [c for c in columns if c.type.kind == "decimal" and c.type.size]
        note = f"On {warehouse.title}, a query's decimals have no size to check."
        entry.ledger.enforced(_ColumnClauses(sized), "", note)
    return obstacle is None


@dataclass
class _ColumnClauses:
    columns: Sequence[Column]

    def __iter__(self) -> Iterator[Clause]:
        for column in (inner for outer in self.columns for inner in outer.walk()):
            yield Clause(f"schema.{column.label}", column.position)
            for key in ("type", "physical_type", "optional"):
                if key in column.positions:
                    yield Clause(f"schema.{column.label}.{key}", column.positions[key])


def _is_opaque(column: Column, before: Any, data_type: str | None) -> bool:
    if before != data_type or column.physical_types or column.type.kind == "any" or column.children:
        return False
    return has_jinja(data_type) or recognise_type(str(data_type)) is None


def _obstacle(entry: Entry, types: dict[str, str | None]) -> str | None:
    """Why dbt's model contract can't check the schema, and how to get it back."""
    if entry.is_outside:
        return "dbt lets no project give a package's resource a model contract or constraints."
    if not entry.setting("model_contract"):
        return "Remove `model_contract: false` to use dbt's model contract."
    if entry.materialized is UNKNOWN:
        return "Jinja chooses the materialization. To use dbt's model contract, make it a constant."
    if entry.materialized not in _ENFORCEABLE:
        what = f"{entry.materialized} models" if entry.kind == "model" else f"{entry.kind}s"
        return f"dbt has no model contracts for {what}."
    if entry.setting("columns") == "open":
        return "dbt's model contract allows no other columns. Set `columns: closed` to use it."
    if optional := [column.name for column in entry.contract.columns if column.optional]:
        return f"dbt's model contract needs every column, and `{optional[0]}` is optional."
    if vague := [column for column in entry.contract.columns if not types[column.name]]:
        return why_unwritable(entry, vague[0]) or (
            f"`{vague[0].name}` has no exact type. "
            "To use dbt's model contract, give it an exact type or a `physical_type`."
        )
    if not entry.can_edit_columns:
        return (
            "A YAML alias shares the model's `columns`. "
            "To use dbt's model contract, give the model its own list."
        )
    if entry.unquotable:
        return f"`{entry.unquotable[0]}` needs `quote: true` for dbt's model contract. Add it."
    if reason := _would_warn(entry, types) or _could_be_refused(entry, types):
        return reason
    if entry.settings.dbt_v2 and (reason := _obstacle_on_v2(entry)):
        return reason
    wanted = {name.lower() for name in types}
    if extra := [name for name in entry.listed if bare_name(name).lower() not in wanted]:
        return (
            f"The model's own YAML file still lists `{extra[0]}`, which the contract lacks. "
            "Delete that column there, and dbt's model contract is used."
        )
    if entry.config.get("contract", "enforced").value is UNKNOWN:
        return "Jinja chooses whether dbt's model contract is on. Remove that setting to use it."
    if entry.pre_hook_in_code and not entry.undoes_builds and _needs_size_hook(entry, types):
        return (
            "Columns are checked before the model's own pre-hook has run. "
            "Move that to the model's `config` in YAML for dbt's model contract."
        )
    change = entry.config.get("on_schema_change", default="ignore")
    replaceable = change.value == "ignore" and change.origin < ConfigLevel.CODE
    if entry.materialized == "incremental" and not (
        replaceable or change.value in _SAFE_SCHEMA_CHANGES
    ):
        return (
            f"`on_schema_change` is {change.value}. "
            "Use append_new_columns or fail for dbt's model contract."
        )
    return None


def _keep_order(entry: Entry) -> str | None:
    """Gives the YAML's columns the contract's order, or returns the reason why it can't.

    Under dbt's model contract, a table follows the order of its YAML. A version is left alone,
    since other versions share its columns.
    """
    is_free = entry.materialized == "view" or entry.relation.version
    if is_free or not out_of_order(entry) or is_built_in_yamls_order(entry):
        return None
    listed = {bare_name(name).lower(): name for name in entry.listed}
    order = [listed.get(c.name.lower(), escape(c.name)) for c in entry.contract.columns]
    if not can_reorder(entry.columns, order):
        return (
            "dbt's model contract would give the table the order of the model's YAML, where an "
            "alias keeps Accord from moving a column. Write that alias out to use it."
        )
    entry.columns.order = order
    return None


def _would_warn(entry: Entry, types: dict[str, str | None]) -> str | None:
    """Why dbt's model contract would print a warning, which would fail under --warn-error."""
    if entry.config.get("contract", "enforced").value is True:
        return None
    for warehouse in (w for w in entry.warehouses if w.contract_warns_of):
        for column in entry.contract.columns:
            stated = types[column.name]
            name = squeezed((warehouse.data_type(column) if has_jinja(stated) else stated) or "")
            is_unknown = name not in ("", warehouse.unsized_decimal) and not recognise_type(name)
            if is_unknown or re.fullmatch(warehouse.contract_warns_of or "", name):
                return (
                    f"On {warehouse.title}, dbt's model contract warns of the type {name}. "
                    "To use it anyway, set `contract: {enforced: true}` in the model's config."
                )
    return None


def _could_be_refused(entry: Entry, types: dict[str, str | None]) -> str | None:
    """Why a catalog could refuse a type that dbt's model contract would declare.

    Without the model contract, a table takes its query's types, which the catalog can store.
    """
    if entry.materialized == "view" or entry.config.get("contract", "enforced").value is True:
        return None
    for warehouse in (w for w in entry.warehouses if w.unstorable_types):
        for column in (c for c in entry.contract.columns if not c.physical_type(warehouse.adapter)):
            stated = types[column.name]
            name = squeezed((warehouse.data_type(column) if has_jinja(stated) else stated) or "")
            if re.search(warehouse.unstorable_types or "", name):
                return (
                    f"Some of {warehouse.title}'s catalogs can't store the type {name}. "
                    f"Give `{column.name}` a `physical_type` for dbt's model contract."
                )
    return None


def _obstacle_on_v2(entry: Entry) -> str | None:
    if entry.columns_are_ignored:
        return (
            "With `include`, dbt v2 ignores what a version says of a shared column. "
            "List the columns under each version for dbt's model contract."
        )
    for warehouse in entry.warehouses:
        quoted = [c.name for c in entry.contract.columns if warehouse.needs_quotes(c.name.lower())]
        if quoted and not warehouse.quotes_columns_on_v2 and entry.materialized != "view":
            return (
                f"On {warehouse.title}, dbt v2 does not quote `{quoted[0]}`. "
                "Rename it for dbt's model contract."
            )
    return None


def _enforce(entry: Entry, types: dict[str, str | None], source: ModelSource) -> None:
    switch = entry.config.get("contract", "enforced")
    if switch.value is False and switch.origin >= ConfigLevel.YAML:
        raise problem(
            switch.position,
            f"This switches dbt's model contract off, but `{entry.contract.name}` needs it. "
            "Remove this setting, or set `model_contract: false` in the contract's `enforcement`.",
        )
    code = entry.config.get("contract")
    if code.origin is ConfigLevel.CODE and code.value.get("enforced") is not True:
        message = "This `contract` setting replaces the one in YAML. Add 'enforced': true to it."
        raise problem(code.position, message)
    config = entry.draft.mapping("config")
    config.mapping("contract").set("enforced", True)
    change = entry.config.get("on_schema_change", default="ignore")
    if entry.materialized == "incremental" and change.value == "ignore":
        config.set("on_schema_change", "append_new_columns")
    obstacles = (each for warehouse in entry.warehouses for each in warehouse.contract_obstacles)
    if any(source.is_one_of(obstacle.materializations) for obstacle in obstacles):
        entry.add_hook("pre", _OBSTACLE_HOOK)
    if _needs_size_hook(entry, types):
        # The hook runs the model's query, which may need the model's own pre-hook first.
        entry.add_hook("post" if entry.pre_hook_in_code else "pre", _SIZE_HOOK)


def _needs_size_hook(entry: Entry, types: dict[str, str | None]) -> bool:
    overlooked = frozenset().union(*(w.contract_overlooks for w in entry.warehouses))
    if entry.materialized != "view" and any(w.drops_first for w in entry.warehouses):
        return True
    return bool(overlooked) and any(
        _could_change(types[column.name] or "", column.type, overlooked)
        for column in entry.contract.columns
    )


def _could_change(data_type: str, promised: DataType, overlooked: frozenset[Family]) -> bool:
    """Whether storing a value as `data_type` could round or cut it without dbt noticing.

    A double can't, and neither can a time without a precision.
    """
    stored = recognise_type(data_type) or promised
    while stored.items:
        stored = stored.items
    if stored.family in (Family.TIME, Family.TIMESTAMP):
        return stored.family in overlooked and "(" in data_type
    is_double = stored.family is Family.FRACTIONAL and not stored.size and stored.kind != "real"
    return stored.family in overlooked and not is_double


def _schema_test(entry: Entry, columns: list[Column], closed: bool) -> Call:
    arguments: dict[str, Any] = {"columns": {c.name: _promised(c.type) for c in columns}}
    physical: dict[str, Any] = {}
    for column in columns:
        has_fields = any(inner.type.kind == "struct" for inner in column.walk())
        stated = {
            w.adapter: w.data_type(column)
            if (has_fields and w.has_structs) or column.physical_type(w.adapter)
            else None
            for w in entry.warehouses
        }
        first, *others = set(stated.values())
        if first or others:
            physical[column.name] = {a: t for a, t in stated.items() if t} if others else first
    if physical:
        arguments["physical_types"] = physical
    if optional := [column.name for column in columns if column.optional]:
        arguments["optional"] = optional
    if closed and entry.setting("columns") == "closed":
        arguments["closed"] = True
    return Call("schema", arguments)


def _promised(data_type: DataType) -> str:
    if data_type.items:
        return f"array<{_promised(data_type.items)}>"
    return str(data_type) if data_type.size else data_type.kind
