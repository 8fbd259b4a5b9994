"""A contract as data in the main spelling."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from typing import Any

from accord.contract.model import (
    EVERY_ADAPTER,
    Column,
    Consumer,
    Contract,
    NewRows,
    Override,
    Policy,
    Reference,
    Rule,
    Severity,
    Status,
)
from accord.contract.quantities import Amount, exact_number
from accord.rules import rule_kinds
from accord.rules.base import kind_of
from accord.rules.bounds import LOWER, UPPER

Data = dict[str, Any]


def given(values: Mapping[str, Any]) -> Data:
    return {key: value for key, value in values.items() if value not in (None, (), [], {})}


def plain(value: Any) -> Any:
    """A value as YAML holds it."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Decimal):
        return exact_number(value)
    if isinstance(value, Amount) and not value.percent:
        return exact_number(value.number)
    if isinstance(value, Mapping):
        return {key: plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, NewRows):
        return plain(value.stated()) or True
    if isinstance(value, Reference):
        name = value.name.removeprefix(f"{value.project}.") if value.project else value.name
        about = {"project": value.project, "version": value.version}
        return given({value.kind: name, **about}) if value.kind else name
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Column | Enum):
        return value.label if isinstance(value, Column) else value.value
    return str(value)


def contract_data(contract: Contract) -> Data:
    on_columns: dict[str, Data] = {}
    quality: list[Data] = []
    sla: Data = {}
    for rule in contract.rules:
        if time_column := rule.parameters.stated().get("time_column"):
            sla["field"] = time_column.label
        if rule.section == "sla":
            sla.setdefault(rule.check, []).append(_rule_data(rule, Severity.WARN))
        elif (keys := _column_keys(rule)) is not None:
            on_columns.setdefault(rule.columns[0].label, {}).update(keys)
        else:
            quality.append({"check": rule.check, **_rule_data(rule, Severity.ERROR)})
    resource, expects = contract.resource, contract.expects
    data: Data = {
        "name": contract.name,
        "version": contract.version,
        "status": None if contract.status is Status.ACTIVE else contract.status,
        "sunset": contract.sunset,
        "description": contract.description,
        **({resource.kind or "relation": resource.name} if resource else {}),
        "model_version": contract.model_version,
        "package": contract.package,
        "expects": expects and given({"contract": expects.contract, "version": expects.version}),
        "owner": contract.owner,
        "consumers": [consumer_data(consumer) for consumer in contract.consumers],
        "access": given({"read": contract.readers}),
        "schema": [column_data(column, on_columns) for column in contract.columns],
        "quality": quality,
        "sla": {key: _shortest(key, value) for key, value in sla.items()},
        "changes": _policy_data(contract),
        "enforcement": dict(contract.enforcement),
        "targets": targets_data(contract.targets, {}),
        "dbt": {**contract.dbt, **given({"group": contract.group, "access": contract.access})},
    }
    documentation = {}
    for key, value in contract.documentation.items():
        section, _, inner = key.partition(".")
        if inner and section in ("access", "changes", "enforcement", "sla"):
            data[section][inner] = value
        else:
            documentation[key] = value
    return dict(plain(given(data) | {"schema": data["schema"]} | documentation))


def _policy_data(contract: Contract) -> Data:
    """A default that the contract states is kept, since it overrides accord.yml."""
    policy = vars(contract.policy).items()
    stated = {
        key: value
        for key, value in policy
        if value != getattr(Policy, key) or f"changes.{key}" in contract.positions
    }
    stated.pop("waivers", None)
    return stated | given({"waivers": [given(asdict(w)) for w in contract.policy.waivers]})


def consumer_data(consumer: Consumer) -> Any:
    details = given({**consumer.details, "version": consumer.version, "columns": consumer.columns})
    return {"team": consumer.team, **details} if details else consumer.team


def _shortest(check: str, entries: Any) -> Any:
    if not isinstance(entries, list) or len(entries) > 1:
        return entries
    short_form = rule_kinds()[check].short_form
    return entries[0][short_form] if list(entries[0]) == [short_form] else entries[0]


def _rule_data(rule: Rule, default: Severity) -> Data:
    labels = [column.label for column in rule.columns]
    subject: Data = {"fields": labels} if len(labels) > 1 else {"field": next(iter(labels), None)}
    keys = kind_of(rule).keys()
    parameters = {key: value for key, value in rule.parameters.stated().items() if key in keys}
    if len(parameters.get("to_fields", ())) == 1:
        parameters["to_field"] = parameters.pop("to_fields")[0]
    about = {
        "where": rule.where,
        "tolerance": rule.tolerance,
        "severity": None if rule.severity is default else rule.severity,
        "warn_until": rule.warn_until and rule.warn_until.day,
        "reason": rule.warn_until and rule.warn_until.reason,
        "targets": targets_data(rule.targets, rule.parameters.stated()),
        "description": rule.description,
        "dbt": rule.dbt,
    }
    return given({"name": rule.name, **subject}) | parameters | given(about)


def targets_data(targets: Mapping[str, Override], usual: Data) -> Data:
    """The `targets` key as data. `usual` has the rule's parameters on all other targets."""
    found = {}
    for name, override in targets.items():
        there = override.parameters.stated() if override.parameters else usual
        moved = {key for key in {*there, *usual} if there.get(key) != usual.get(key)}
        # A target's `min` also replaces `exclusive_min`, so if either differs, both are written.
        moved |= {key for end in (LOWER, UPPER) if moved.intersection(end) for key in end}
        limits = {key: value for key, value in there.items() if key in moved}
        others = {key: getattr(override, key) for key in ("tolerance", "severity", "enabled")}
        found[name] = limits | given(others) or {"enabled": True}
    return found


def _column_keys(rule: Rule) -> Data | None:
    """The column keys that state a rule, or None if the rule was not written on a column."""
    if rule.section != "schema":
        return None
    column, kind = rule.columns[0], kind_of(rule)
    if kind.requires_value:
        return {} if column.primary_key else {"nullable": False}
    if kind.forbids_repeats:
        names = (clause.name for clause in rule.clauses)
        is_stated = any(name.startswith("schema.") and name.endswith(".unique") for name in names)
        return {"unique": True} if is_stated else {}
    if key := kind.parent_key():
        parent, name = plain(key[0].parent), key[0].name
        written = f"{parent}.{name}" if isinstance(parent, str) else parent | {"field": name}
        return {"references": written}
    keys, parameters = kind.column_keys(), kind.stated()
    stated = {key: parameters[name] for key, name in keys.items() if name in parameters}
    return {k: v for k, v in stated.items() if (k, v) != ("max_length", column.type.size)}


def column_data(column: Column, rules: Mapping[str, Data], named: bool = True) -> Data:
    physical = {"default" if k == EVERY_ADAPTER else k: v for k, v in column.physical_types.items()}
    is_array = column.type.kind == "array"
    data: Data = {
        "name": column.name if named else None,
        "type": None
        if column.type.kind == "any"
        else "array"
        if is_array and column.children
        else column.type.flavour or column.type,
        "physical_type": physical["default"] if list(physical) == ["default"] else physical,
        "primary_key": column.primary_key or None,
        "optional": column.optional or None,
        **rules.get(column.label, {}),
        "description": column.description,
        "deprecated": column.deprecated and (given(asdict(column.deprecated)) or True),
    }
    return (
        given(data)
        | {**column.meaning, **column.documentation}
        | _children(column.children, rules, is_array)
    )


def _children(children: Sequence[Column], rules: Mapping[str, Data], is_array: bool) -> Data:
    if children and is_array:
        return {"items": column_data(children[0], rules, named=False)}
    return given({"fields": [column_data(child, rules) for child in children]})
