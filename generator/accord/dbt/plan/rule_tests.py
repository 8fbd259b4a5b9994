"""A rule as dbt tests: its calls, with columns and relations spelled for this project."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from accord.contract.model import Column, Reference, Rule
from accord.dbt.plan.entry import Entry
from accord.rules.base import Call, ParentColumn, kind_of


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
    if (key := kind_of(rule).parent_key()) and rule.is_strict:
        parent = key[0].parent.name
        note = f"A breach fails the build, but dbt skips only models that also depend on {parent}."
    return DbtTest(name, _spelled(call.arguments, entry), note, call.only_warns, call.suffix)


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
