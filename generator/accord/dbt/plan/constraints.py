"""Warehouse constraints, for the rules that no row at all may break."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from accord.contract.model import Column, Rule
from accord.contract.types import recognise_type
from accord.dbt.plan.arguments import argument
from accord.dbt.plan.calls import call
from accord.dbt.plan.data_types import data_type_of
from accord.dbt.plan.defeats import account_for_own
from accord.dbt.plan.entry import Entry
from accord.dbt.plan.relaxed import write_relaxed
from accord.dbt.plan.structure import MODEL_CONTRACT
from accord.dbt.project.project import as_mapping
from accord.dbt.project.templates import UNKNOWN, escape
from accord.rules.base import kind_of
from accord.warehouses.base import Warehouse

_WOULD_LEAK = "No constraint is written, since its error would print sensitive values."
_WOULD_LOSE_ROWS = (
    "{} does not undo a delete when its insert fails, so a broken constraint would lose old rows. "
    "Tests are used."
)
_MENDS_ROWS = re.compile(r"(?i)(delete\s+from|update|merge\s+into)\W+this\b|primary\s+key")
_NO_NULL_ARRAYS = "{} stores a NULL array as an empty one. Use `min_items` to catch that."


def write_constraints(entry: Entry, model_contract: bool) -> dict[str, list[Column]]:
    """Writes the constraints, and returns the columns of each kind of constraint.

    A `references` rule stays a test, because rebuilding a table drops its foreign keys.
    """
    written: dict[str, list[Column]] = {}
    kinds = _usable_kinds(entry, model_contract)
    if model_contract and any(
        _deletes_first(entry, w) for w in entry.warehouses if _risks(entry, w)
    ):
        entry.add_hook("pre", "{{ accord.keep_rows('begin') }}")
        entry.add_hook("post", "{{ accord.keep_rows('commit') }}")
        # dbt runs hooks only for the first and the last batch, but an audit runs for each.
        strategy = entry.config.get("incremental_strategy").value
        can_begin = any(w.may_keep_delete and not w.keeps_delete for w in entry.warehouses)
        if strategy in ("microbatch", UNKNOWN) and can_begin and not entry.settings.dbt_v2:
            entry.audited.add(entry.materialized)
    key = tuple(column for column in entry.contract.columns if column.primary_key)
    sensitive = _hides(entry.contract.columns)
    quotes_rows = sensitive and any(warehouse.errors_quote_rows for warehouse in entry.warehouses)
    is_kept = model_contract and entry.materialized in ("incremental", UNKNOWN)
    if is_kept and (quotes_rows or _hides(key)):
        required = [r.columns[0].name for r in entry.contract.rules if kind_of(r).requires_value]
        named = argument(list(dict.fromkeys(required))), argument([c.name for c in key])
        entry.add_hook("pre", call("accord.drop_telling_constraints", *named, quotes_rows))
    own: list[tuple[str, Rule]] = []
    no_null_arrays = [w.title for w in entry.warehouses if not w.constrains_arrays]
    for rule in entry.contract.rules if kinds else ():
        if (
            not rule.is_strict
            or rule.parameters.stated()
            or any(len(c.path) > 1 for c in rule.columns)
        ):
            continue
        is_required, is_key = kind_of(rule).requires_value, kind_of(rule).forbids_repeats
        if (is_required and quotes_rows) or (is_key and _hides(rule.columns)):
            entry.ledger.enforced(rule.clauses, "", _WOULD_LEAK)
        elif is_required and no_null_arrays and rule.columns[0].type.kind == "array":
            entry.ledger.enforced(rule.clauses, "", _NO_NULL_ARRAYS.format(no_null_arrays[0]))
        elif is_required:
            if _on_column(entry, rule, "not_null"):
                own.append(("not_null", rule))
            else:
                account_for_own(entry, rule, "`not_null` constraint")
            written.setdefault("not_null", []).append(rule.columns[0])
        elif (
            is_key
            and "primary_key" in kinds
            and rule.columns == key
            and not (quotes_rows or _has_primary_key(entry))
        ):
            _primary_key(entry, rule)
            own.append(("primary_key", rule))
            written["primary_key"] = list(key)
        elif is_key and rule.columns == key and _has_primary_key(entry):
            account_for_own(entry, rule, "primary key")
    write_relaxed(entry, own)
    if written and entry.is_batched:
        entry.audited.add(entry.materialized)
    return written


def _hides(columns: Sequence[Column]) -> bool:
    return any(column.is_sensitive for column in columns)


def _risks(entry: Entry, warehouse: Warehouse) -> bool:
    """Whether some connection may keep a delete after a constraint has refused the insert."""
    return bool(warehouse.constraints and (entry.settings.dbt_v2 or warehouse.may_keep_delete))


def _deletes_first(entry: Entry, warehouse: Warehouse) -> bool:
    strategy = entry.config.get("incremental_strategy").value or "default"
    strategy = warehouse.default_strategy if strategy == "default" else strategy
    if entry.materialized != "incremental" or warehouse.default_strategy is None:
        return False
    if strategy == "delete+insert":
        return bool(entry.config.get("unique_key").value)
    return strategy not in ("append", "merge", "insert_overwrite")


def _usable_kinds(entry: Entry, model_contract: bool) -> frozenset[str]:
    """The kinds of constraint that the relation can take. If none, the ledger is told why."""
    is_split = entry.settings.dbt_v2 and any(w.undoes_builds for w in entry.warehouses)
    lacking = [warehouse.title for warehouse in entry.warehouses if not warehouse.constraints]
    losing = [
        warehouse.title
        for warehouse in entry.warehouses
        if (entry.settings.dbt_v2 or warehouse.keeps_delete) and _deletes_first(entry, warehouse)
    ]
    kinds, reason = frozenset[str](), None
    if not entry.setting("constraints") or entry.setting("on_breach") == "quarantine":
        pass
    elif not model_contract or entry.materialized == "view":
        reason = "Only tables under dbt's model contract take constraints. Tests are used."
    elif is_split and entry.materialized == "incremental":
        reason = _WOULD_LOSE_ROWS.format("dbt v2")
    elif losing:
        reason = _WOULD_LOSE_ROWS.format("dbt v2" if entry.settings.dbt_v2 else losing[0])
    elif _MENDS_ROWS.search(str([entry.config.every(key) for key in ("post_hook", "post-hook")])):
        reason = "A post-hook changes rows or adds a key, which constraints could prevent."
    elif lacking:
        reason = f"{lacking[0]} can't be relied on to enforce constraints. Tests are used."
    else:
        kinds = frozenset.intersection(*(warehouse.constraints for warehouse in entry.warehouses))
    entry.ledger.enforced(entry.clause("enforcement.constraints"), "accord generate", reason)
    return kinds


def _types(constraints: Any) -> list[Any]:
    listed = constraints if isinstance(constraints, list) else []
    return [as_mapping(constraint).get("type") for constraint in listed]


def _has_primary_key(entry: Entry) -> bool:
    drafts = [entry.base, entry.draft]
    drafts += [draft for column in entry.contract.columns for draft in entry.users_columns(column)]
    return any("primary_key" in _types(draft.get("constraints")) for draft in drafts)


def _on_column(entry: Entry, rule: Rule, kind: str) -> bool:
    """Adds a column's constraint. Returns false if the user's YAML already has it."""
    constraints = entry.column(rule.columns[0]).items("constraints")
    if kind not in _types(constraints.values() + constraints.added):
        constraints.added.append({"type": kind})
    entry.ledger.enforced(rule.clauses, f"{kind} constraint")
    return kind not in _types(constraints.values())


def _primary_key(entry: Entry, rule: Rule) -> None:
    """Adds the primary key without a name, which would clash with the old table's in a rebuild."""
    if len(rule.columns) == 1:
        _on_column(entry, rule, "primary_key")
        return
    key = {"type": "primary_key", "columns": [escape(entry.column_sql(c)) for c in rule.columns]}
    constraints = entry.inherited_list("constraints", None)
    if key not in constraints.added:
        constraints.added.append(key)
    entry.ledger.enforced(rule.clauses, "primary_key constraint")


def held_by_types(entry: Entry) -> list[Rule]:
    """The rules that only repeat a varchar's size, where the table is built with that type."""
    if entry.materialized != "table" or not all(w.holds_varchar for w in entry.warehouses):
        return []
    # The insert would trim trailing spaces from values that the audit has checked.
    if entry.setting("on_breach") == "block":
        return []
    held = []
    for rule in (
        rule for rule in entry.contract.rules if rule.is_strict and len(rule.columns) == 1
    ):
        column = rule.columns[0]
        if len(column.path) == 1 and [c.name for c in rule.clauses] == [
            f"schema.{column.label}.type"
        ]:
            stored = recognise_type(str(data_type_of(entry, column)))
            if stored and stored.size == column.type.size:
                entry.ledger.enforced(rule.clauses, MODEL_CONTRACT)
                held.append(rule)
    return held
