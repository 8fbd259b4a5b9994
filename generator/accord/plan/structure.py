"""Columns and types: dbt's model contract where that can check them, else `accord.schema`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from accord.contract.model import Clause, Column
from accord.contract.types import DataType, recognise_type
from accord.diagnostics import problem
from accord.plan.checks import Checks
from accord.plan.entry import Entry, bare_name
from accord.plan.nesting import unchecked_fields
from accord.project.config import Origin
from accord.project.templates import UNKNOWN, has_jinja
from accord.rules.base import DbtTest

MODEL_CONTRACT = "dbt model contract"
_ENFORCEABLE = ("table", "view", "incremental")
_SAFE_SCHEMA_CHANGES = ("append_new_columns", "fail")
_SIZE_HOOK = "{{ accord.check_sizes() }}"


def write_structure(entry: Entry, checks: Checks) -> bool:
    """Returns whether dbt's model contract is on."""
    columns = entry.contract.columns
    before = {column.name: entry.column(column).get("data_type") for column in columns}
    types = {column.name: _data_type(entry, column) for column in columns}
    obstacle = _obstacle(entry, types)
    for column in columns:
        draft = entry.column(column)
        name = entry.spelling(column.name)
        if (
            bare_name(name) == name
            and entry.needs_quotes(name)
            and column.name not in entry.unquotable
        ):
            draft.set("quote", True)
        if types[column.name]:
            draft.set("data_type", types[column.name])

    unchecked = list(columns)
    if obstacle is None:
        _enforce(entry, types.values())
        # The model contract then holds the user's type, which may not be the contract's.
        unchecked = [c for c in columns if _is_opaque(c, before[c.name], types[c.name])]
        entry.ledger.enforced(_ColumnClauses(columns), MODEL_CONTRACT)
        entry.ledger.enforced(entry.clause("enforcement.columns"), MODEL_CONTRACT)
    if unchecked:
        check = checks.add("schema", _schema_test(entry, unchecked, closed=obstacle is not None))
        by = f"accord.schema ({check.name})"
        entry.ledger.enforced(_ColumnClauses(unchecked), by, obstacle)
        entry.ledger.enforced(entry.clause("enforcement.columns"), by)
    for column in columns:
        if column.children and (reason := unchecked_fields(entry, column)):
            entry.ledger.not_enforced(_ColumnClauses(column.children), reason)
    return obstacle is None


@dataclass
class _ColumnClauses:
    columns: Sequence[Column]

    def __iter__(self) -> Iterator[Clause]:
        for column in (inner for outer in self.columns for inner in outer.walk()):
            yield Clause(f"schema.{column.label}", column.position)
            for key in ("type", "physical_type"):
                if key in column.positions:
                    yield Clause(f"schema.{column.label}.{key}", column.positions[key])


def _data_type(entry: Entry, column: Column) -> str | None:
    if (column.type.size or 0) > min(w.max_precision for w in entry.warehouses):
        _refuse_precision(entry, column)
    by_adapter = {w.adapter: w.data_type(column) for w in entry.warehouses}
    existing = entry.column(column).get("data_type")
    if isinstance(existing, str) and _keeps(column, existing, by_adapter):
        return existing
    if None in by_adapter.values():
        return None
    *others, (_, last) = by_adapter.items()
    choices = [f"{t!r} if target.type == {a!r} else " for a, t in others if t != last]
    return f"{{{{ {''.join(choices)}{last!r} }}}}" if choices else last


def _refuse_precision(entry: Entry, column: Column) -> None:
    smallest = min(entry.warehouses, key=lambda warehouse: warehouse.max_precision)
    if column.type.kind == "decimal" and not column.physical_type(smallest.adapter):
        raise problem(
            column.positions.get("type", column.position),
            f"{smallest.title} holds decimals of at most {smallest.max_precision} digits. "
            "Lower the precision, or give a `physical_type`.",
        )


def _keeps(column: Column, existing: str, by_adapter: dict[str, str | None]) -> bool:
    # Projects often document a type of another warehouse, which this one could not create.
    if _squeezed(existing).endswith("(max)") and not column.physical_types:
        return False
    found = None if has_jinja(existing) else recognise_type(existing)
    if any(map(column.physical_type, by_adapter)) or column.children:
        return {_squeezed(name or existing) for name in by_adapter.values()} == {
            _squeezed(existing)
        }
    if column.type.size is not None:
        return found == column.type
    return found is None or column.type.same_family(found)


def _squeezed(data_type: str) -> str:
    return "".join(data_type.lower().split())


def _is_opaque(column: Column, before: Any, data_type: str | None) -> bool:
    if before != data_type or column.physical_types or column.type.kind == "any" or column.children:
        return False
    return has_jinja(data_type) or recognise_type(str(data_type)) is None


def _obstacle(entry: Entry, types: dict[str, str | None]) -> str | None:
    """Why dbt's model contract can't check the schema, and how to get it back."""
    if entry.materialized is UNKNOWN:
        return "Jinja chooses the materialization. Make it a constant for dbt's model contract."
    if entry.materialized not in _ENFORCEABLE:
        what = f"{entry.materialized} models" if entry.kind == "model" else f"{entry.kind}s"
        return f"dbt has no model contracts for {what}."
    if entry.setting("columns") == "open":
        return "dbt's model contract allows no other columns. Set `columns: closed` to use it."
    if vague := [name for name, data_type in types.items() if not data_type]:
        return (
            f"`{vague[0]}` has no exact type. "
            "Give it one, or a `physical_type`, for dbt's model contract."
        )
    if not entry.can_edit_columns:
        return "Aliases share the model's `columns`. Give it its own list for dbt's model contract."
    if entry.unquotable:
        return f"`{entry.unquotable[0]}` needs `quote: true` for dbt's model contract. Add it."
    wanted = {name.lower() for name in types}
    if extra := [name for name in entry.listed if bare_name(name).lower() not in wanted]:
        return f"The model's YAML also lists `{extra[0]}`. Remove that for dbt's model contract."
    if entry.config.get("contract", "enforced").value is UNKNOWN:
        return "Jinja chooses whether dbt's model contract is on. Remove that setting to use it."
    change = entry.config.get("on_schema_change", default="ignore")
    replaceable = change.value == "ignore" and change.origin < Origin.CODE
    if entry.materialized == "incremental" and not (
        replaceable or change.value in _SAFE_SCHEMA_CHANGES
    ):
        return (
            f"`on_schema_change` is {change.value}. "
            "Use append_new_columns or fail for dbt's model contract."
        )
    return None


def _enforce(entry: Entry, types: Iterable[str | None]) -> None:
    switch = entry.config.get("contract", "enforced")
    if switch.value is False and switch.origin >= Origin.YAML:
        raise problem(
            switch.position,
            f"This switches dbt's model contract off, but `{entry.contract.name}` needs it. "
            "Remove the setting, or set `columns: open` under the contract's `enforcement`.",
        )
    code = entry.config.get("contract")
    if code.origin is Origin.CODE and code.value.get("enforced") is not True:
        message = "This `contract` setting replaces the one in YAML. Add 'enforced': true to it."
        raise problem(code.position, message)
    config = entry.draft.mapping("config")
    config.mapping("contract").set("enforced", True)
    change = entry.config.get("on_schema_change", default="ignore")
    if entry.materialized == "incremental" and change.value == "ignore":
        config.set("on_schema_change", "append_new_columns")

    parsed = (recognise_type(name or "") for name in types)
    sized = any(found and found.kind == "decimal" and found.size for found in parsed)
    rounds = not all(warehouse.contract_checks_sizes for warehouse in entry.warehouses)
    if sized and rounds:
        entry.add_hook(_SIZE_HOOK)


def _schema_test(entry: Entry, columns: list[Column], closed: bool) -> DbtTest:
    arguments: dict[str, Any] = {"columns": {c.name: _promised(c.type) for c in columns}}
    physical = {}
    for column in columns:
        has_fields = any(inner.type.kind == "struct" for inner in column.walk())
        stated = {
            warehouse.data_type(column) if has_fields else column.physical_type(warehouse.adapter)
            for warehouse in entry.warehouses
        }
        if len(stated) == 1 and None not in stated:
            physical[column.name] = stated.pop()
    if physical:
        arguments["physical_types"] = physical
    if closed and entry.setting("columns") == "closed":
        arguments["closed"] = True
    return DbtTest("accord.schema", arguments)


def _promised(data_type: DataType) -> str:
    if data_type.items:
        return f"array<{_promised(data_type.items)}>"
    return str(data_type) if data_type.size else data_type.kind
