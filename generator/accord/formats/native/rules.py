"""Rules under `quality` and `sla`."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cache
from typing import Any

from accord.contract.model import Clause, Column, Override, Rule, Severity
from accord.contract.values import (
    AMOUNT,
    BOOLEAN,
    COUNT,
    FREE,
    NAME,
    PROSE,
    TEXT_SCHEMA,
    Fields,
    JsonSchema,
    Keys,
    Value,
    deferred,
    items_of,
    list_of,
    one_of,
    squash,
)
from accord.diagnostics import InputError, Report, problem
from accord.formats.native.targets import (
    SEVERITY,
    SHARED_TARGETS,
    WARN_UNTIL,
    a_rule,
    override_keys,
    override_of,
    read_targets,
    read_warn_until,
    targets_schema,
)
from accord.formats.shared.building import mapping_of, node_of
from accord.rules import rule_kinds
from accord.rules.base import RuleKind, Subject, kind_of
from accord.rules.bounds import LOWER, UPPER
from accord.rules.scope import Scope
from accord.rules.sql_text import SQL
from accord.yamltree.nodes import Mapping, Node, Scalar

_FIELD = deferred(TEXT_SCHEMA)


def dbt_config(fields: Fields) -> dict[str, Any]:
    if fields.values.get("limit") == 0:
        raise problem(fields.positions["limit"], "A limit of 0 would hide every breach. Raise it.")
    if not isinstance(meta := fields.values.get("meta", {}), dict):
        raise problem(fields.positions["meta"], "Write `meta` as a mapping, like {team: finance}.")
    if taken := [key for key in meta if key.startswith("accord")]:
        message = f"Keys that start with `accord` are Accord's own. Rename `{taken[0]}`."
        raise problem(fields.positions["meta"], message)
    for key, value in fields.values.items():
        # Jinja is refused everywhere, since dbt versions render different parts of a test's config.
        if re.search(r"\{[{%#]", str(value)):
            raise problem(fields.positions[key], "dbt could run this as Jinja. Remove the braces.")
    return fields.values


TEST_CONFIG: dict[str, Value[Any]] = {
    "tags": list_of(NAME),
    "meta": FREE,
    "store_failures": BOOLEAN,
    "limit": COUNT,
}
DBT = Keys("`dbt`", TEST_CONFIG).value(dbt_config)


def kinds_in(section: str) -> dict[str, type[RuleKind]]:
    return {check: kind for check, kind in rule_kinds().items() if section in kind.sections}


@cache
def rule_keys(check: str, section: str) -> Keys:
    kind = rule_kinds()[check]
    values: dict[str, Value[Any]] = (
        {"check": deferred({"const": check})} if section == "quality" else {}
    )
    if kind.subject is not Subject.RELATION:
        values["field"] = _FIELD
    if kind.subject in (Subject.KEY, Subject.OPTIONAL_KEY):
        values["fields"] = deferred({"type": "array", "items": TEXT_SCHEMA, "minItems": 1})
    values |= kind.keys()
    values |= {"name": NAME, "description": PROSE, "where": SQL, "severity": SEVERITY, "dbt": DBT}
    if kind.takes_tolerance():
        values["tolerance"] = AMOUNT
    if not kind.only_documents:
        values |= {"targets": deferred(targets_schema(override_keys(kind))), **WARN_UNTIL}
    return Keys(a_rule(check), values)


def _entry_schema(kind: type[RuleKind]) -> JsonSchema:
    long_form = rule_keys(kind.check, "sla").schema
    short_form = [kind.keys()[kind.short_form].schema] if kind.short_form else []
    return {"anyOf": [*short_form, long_form]}


CHECK = one_of("a kind of rule", kinds_in("quality"))
SLA_KEYS = Keys(
    "`sla`",
    {
        "field": _FIELD,
        "severity": SEVERITY,
        "targets": SHARED_TARGETS,
        "description": PROSE,
        **{check: deferred(_entry_schema(kind)) for check, kind in kinds_in("sla").items()},
    },
)


def with_parameters(rule: Rule, given: dict[str, Any], scope: Scope) -> Rule:
    """Checks what every rule must satisfy, then lets its kind read its parameters."""
    kind = rule_kinds()[rule.check]
    for column in rule.columns:
        if kind.families and not column.holds(*kind.families):
            suited = ", ".join(sorted(family.value for family in kind.families))
            raise problem(
                rule.position,
                f"This `{rule.check}` rule can't apply to `{column.label}`, which is "
                f"{column.type}. Remove it, or use a column of type: {suited}.",
            )
    return rule.changed(parameters=kind.read(given, rule, scope))


def read_quality(node: Node, scope: Scope, report: Report) -> list[Rule]:
    rules = []
    for item in items_of(node):
        with report.collecting():
            pairs = item.pairs if isinstance(item, Mapping) else []
            check = next((value for key, value in pairs if squash(key.text) == "check"), None)
            if check is None:
                example = "{check: not_null, field: id}"
                raise problem(item.position, f"A rule needs `check`. Write it like {example}.")
            rules.append(_read_rule(CHECK.read(check), "quality", item, scope, Severity.ERROR))
    return rules


def read_rule_data(data: dict[str, Any], scope: Scope) -> Rule:
    """A rule that a program has put together."""
    node = node_of(Scalar("", 0, 0, ""), data)
    return _read_rule(data["check"], "quality", node, scope, Severity.ERROR)


def read_sla(sla: Fields, scope: Scope, report: Report) -> list[Rule]:
    rules = []
    level = sla.values.get("severity", Severity.WARN)
    for check, kind in kinds_in("sla").items():
        entries = items_of(sla.values[check]) if check in sla.values else None
        if entries == []:
            report.error(sla.positions[check], "The value is missing. Give one, or remove the key.")
        for node in entries or []:
            if kind.short_form and not isinstance(node, Mapping):
                node = mapping_of(node, {kind.short_form: node})
            with report.collecting():
                rule = _read_rule(check, "sla", node, scope, level)
                place = node.position if len(entries or ()) > 1 else sla.positions[check]
                clause = Clause(f"sla.{check}", place)
                shared = sla.values.get("targets", {})
                own = {name: one.over(shared.get(name)) for name, one in rule.targets.items()}
                rules.append(rule.changed(clauses=(clause,), targets=shared | own))
    return rules


def _read_rule(check: str, section: str, node: Node, scope: Scope, level: Severity) -> Rule:
    kind, report = rule_kinds()[check], Report()
    fields = rule_keys(check, section).read(node, report)
    # Missing keys are reported only if nothing else is wrong, since a misspelt key is missing too.
    for group in kind.needs() if not report.errors else ():
        if not fields.positions.keys() & group:
            needed = " or ".join(f"`{name}`" for name in group)
            report.error(node.position, f"This `{check}` rule needs {needed}. Add it.")
    try:
        columns, note = _columns(kind, fields, scope, section)
    except InputError as error:
        if "field" in fields.positions or not report.errors:
            report.errors.extend(error.diagnostics)
    report.stop_on_errors()

    given: dict[str, Any] = fields.values
    about = f"({', '.join(column.label for column in columns)})" if columns else ""
    label = given.get("name") or check + about
    tolerance = given.get("tolerance")
    rule = Rule(
        check=check,
        section=section,
        clauses=(Clause(getattr(node, "clause", None) or f"{section}.{label}", node.position),),
        columns=columns,
        severity=given.get("severity", level),
        where=given.get("where"),
        tolerance=tolerance if tolerance and tolerance.number else None,
        name=given.get("name"),
        description=given.get("description"),
        dbt=given.get("dbt", {}),
        warn_until=None if kind.only_documents else read_warn_until(fields),
        note=note or getattr(node, "note", None),
    )
    parameters = fields.pick(*kind.keys())
    rule = with_parameters(rule, parameters, scope)
    if "targets" not in given:
        return rule
    targets = read_targets(
        given["targets"], override_keys(kind), lambda own: _override(own, rule, parameters, scope)
    )
    return rule.changed(targets=targets)


def _override(fields: Fields, rule: Rule, parameters: dict[str, Any], scope: Scope) -> Override:
    """Reads the rule again with the target's limits, so that those get the same checks."""
    override, limits = override_of(fields), fields.pick(*kind_of(rule).limit_keys())
    replaced = {key for end in (LOWER, UPPER) if limits.keys() & end for key in end}
    kept = {key: value for key, value in parameters.items() if key not in replaced}
    there = rule.changed(
        clauses=(Clause(rule.clauses[0].name, fields.position),),
        tolerance=override.tolerance or rule.tolerance,
    )
    read = with_parameters(there, kept | limits, scope).parameters
    return replace(override, parameters=read if read != rule.parameters else None)


def _columns(
    kind: type[RuleKind], fields: Fields, scope: Scope, section: str
) -> tuple[tuple[Column, ...], str | None]:
    if "field" in fields.values and "fields" in fields.values:
        raise problem(fields.positions["fields"], "Give `field` or `fields`, not both.")
    nodes = list(fields.pick("field").values())
    nodes += items_of(fields.values["fields"]) if "fields" in fields.values else []
    if kind.subject is Subject.TIME_COLUMN:
        if nodes:
            return (scope.time_column(nodes[0]),), None
        if column := scope.default_time_column:
            guessed = f"Uses {column.label}, the contract's only date or timestamp column."
            return (column,), None if scope.stated_time_column else guessed
        if section == "sla":
            return (), None
    if not nodes and kind.subject not in (
        Subject.RELATION,
        Subject.OPTIONAL_COLUMN,
        Subject.OPTIONAL_KEY,
    ):
        raise problem(fields.position, f"This `{kind.check}` rule needs `field`. Add it.")
    columns = tuple(scope.column(node) for node in nodes)
    if len({column.path for column in columns}) < len(columns):
        raise problem(fields.positions["fields"], "`fields` lists a column twice. Keep one.")
    return columns, None
