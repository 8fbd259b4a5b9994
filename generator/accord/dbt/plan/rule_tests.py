"""A rule as dbt tests: its calls, with columns and relations spelled for this project."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from accord.contract.model import Column, Reference, Rule, Severity
from accord.dbt.plan.entry import Entry
from accord.rules.base import Call, ParentColumn, kind_of
from accord.rules.references import References

DBTS_OWN = {"accord.required": "not_null", "accord.unique_key": "unique"}
"""Accord's tests, and dbt's own that mean the same when there is nothing more to say."""


@dataclass(frozen=True)
class DbtTest:
    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    note: str | None = None
    only_warns: bool = False
    suffix: str = ""


def rule_tests(rule: Rule, entry: Entry) -> list[DbtTest]:
    kind = kind_of(rule)
    for warehouse in entry.warehouses:
        kind.check_warehouse(rule, warehouse)
    return [_test(call, rule, entry) for call in kind.calls(rule, entry.contract)]


def _test(call: Call, rule: Rule, entry: Entry) -> DbtTest:
    name, note = f"accord.{call.test}", call.note
    if not call.arguments and name in DBTS_OWN and _suits_dbts_own(rule):
        name = DBTS_OWN[name]
    if isinstance(rule.parameters, References) and rule.is_strict:
        parent = rule.parameters.to.name
        note = f"A breach fails the build, but dbt skips only models that also depend on {parent}."
    return DbtTest(name, _spelled(call.arguments, entry), note, call.only_warns, call.suffix)


def _suits_dbts_own(rule: Rule) -> bool:
    """dbt's own tests take no filter, tolerance or monitor level with Accord's meaning."""
    nested = any(len(column.path) > 1 for column in rule.columns)
    return not (rule.where or rule.tolerance or nested or rule.severity is Severity.MONITOR)


def _spelled(value: Any, entry: Entry) -> Any:
    if isinstance(value, Column):
        return entry.column_sql(value)
    if isinstance(value, Reference):
        return entry.call(value)
    if isinstance(value, ParentColumn):
        return entry.parent_column(value.parent, value.name)
    if isinstance(value, dict):
        return {key: _spelled(inner, entry) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_spelled(item, entry) for item in value]
    return value
