"""A whole contract."""

from __future__ import annotations

import hashlib
import re
from dataclasses import replace
from typing import Any

from accord.contract.model import (
    ACCESS_LEVELS,
    RESOURCE_KINDS,
    Consumer,
    Contract,
    Expects,
    Policy,
    Reference,
    Rule,
    Status,
    Waiver,
)
from accord.contract.values import (
    AMOUNT,
    BOOLEAN,
    DATE,
    DURATION,
    FREE,
    NAME,
    PROSE,
    TEXT_SCHEMA,
    VERSION,
    Fields,
    Keys,
    Value,
    converted,
    deferred,
    items_of,
    list_of,
    one_of,
    parsed,
    short_or_long,
)
from accord.diagnostics import Report, problem
from accord.formats.native.columns import SchemaReader, columns_by_label
from accord.formats.native.new_rows import NEW_ROWS_SCHEMA, read_new_rows
from accord.formats.native.rules import SLA_KEYS, TEST_CONFIG, dbt_config, read_quality, read_sla
from accord.formats.native.targets import SHARED_TARGETS
from accord.rules.base import kind_of
from accord.rules.scope import Scope
from accord.yamltree.nodes import Node

ROLE = re.compile(r"\w[\w.@:+$-]*")
CONTACT = {
    **dict.fromkeys(("team", "name", "email", "slack_channel", "system", "topic"), NAME),
    **dict.fromkeys(("on_call", "contacts"), FREE),
    "description": PROSE,
}
ENFORCEMENT: dict[str, Value[Any]] = {
    "scan": one_of("a choice for `scan`", ("separate", "combined")),
    "on_breach": one_of("a mode for `on_breach`", ("fail", "block", "quarantine")),
    "columns": one_of("a choice for `columns`", ("closed", "open")),
    "constraints": BOOLEAN,
    "model_contract": BOOLEAN,
    "stamp": BOOLEAN,
    "wait_for_parents": BOOLEAN,
    "quarantine_schema": NAME,
}
OWN_ENFORCEMENT: dict[str, Value[Any]] = {
    "max_rejected": AMOUNT,
    "unfiltered_readers": list_of(NAME),
    "new_rows": deferred(NEW_ROWS_SCHEMA),
}
"""The keys that only a contract can set, and that accord.yml can't."""
POLICY: dict[str, Value[Any]] = {
    "compatibility": one_of("a compatibility", ("backward", "forward", "full", "none")),
    "breaking_change_notice": DURATION,
    "deprecation_notice": DURATION,
    "communication_channel": NAME,
    "approval_required_from": list_of(NAME),
}


def _parse_role(text: str) -> str:
    """Allows only a plain name, because dbt pastes a role into SQL."""
    if not ROLE.fullmatch(text):
        raise ValueError(f"`{text}` is not a role's name. Use letters, digits and _ . @ : + $ -.")
    return text


def _consumer(fields: Fields) -> Consumer:
    details = fields.values | fields.extensions
    version, columns = details.pop("version", None), details.pop("columns", ())
    team = details.pop("team", None) or next(
        iter(fields.pick("name", "system", "email").values()), None
    )
    if team is None:
        raise problem(fields.position, "The consumer has no `team`. Add it.")
    return Consumer(team, fields.position, version and version.major, columns, details)


OWNER_KEYS = Keys("`owner`", CONTACT)
_OWNER = short_or_long(
    Value(lambda node: {"email" if "@" in (t := NAME.read(node))[1:] else "team": t}, TEXT_SCHEMA),
    OWNER_KEYS.value(lambda fields: fields.values | fields.extensions),
)
_CONSUMER = short_or_long(
    Value(lambda node: Consumer(NAME.read(node), node.position), TEXT_SCHEMA),
    Keys(
        "a consumer", {**CONTACT, "table": NAME, "version": VERSION, "columns": list_of(NAME)}
    ).value(_consumer),
)


def _expects(fields: Fields) -> Expects:
    version = fields.values.get("version")
    return Expects(fields.values["contract"], fields.position, version and version.major)


_EXPECTS = short_or_long(
    Value(lambda node: Expects(NAME.read(node), node.position), TEXT_SCHEMA),
    Keys("`expects`", {"contract": NAME, "version": VERSION}, ("contract",)).value(_expects),
)
_WAIVER = Keys("a waiver", dict.fromkeys(("change", "field", "reason"), NAME), ("change", "reason"))
_SECTIONS = {
    "access": Keys("`access`", {"read": list_of(parsed(_parse_role, TEXT_SCHEMA))}),
    "changes": Keys(
        "`changes`",
        {
            **POLICY,
            "waivers": list_of(_WAIVER.value(lambda fields: Waiver(**fields.values))),
        },
    ),
    "enforcement": Keys("`enforcement`", {**ENFORCEMENT, **OWN_ENFORCEMENT}),
    "sla": SLA_KEYS,
}
_FOR_THE_MODEL = {"group": NAME, "access": one_of("an access level", ACCESS_LEVELS)}
_DBT = Keys("`dbt`", TEST_CONFIG | _FOR_THE_MODEL).value(
    lambda fields: replace(fields, values=dbt_config(fields))
)
_NAMED_COLUMN = {"$ref": "#/$defs/column", "required": ["name"]}
CONTRACT_KEYS = Keys(
    "a contract",
    {
        "name": NAME,
        "version": VERSION,
        "status": converted(
            one_of("a lifecycle status", [status.value for status in Status]), Status
        ),
        "sunset": DATE,
        "description": PROSE,
        **dict.fromkeys((*RESOURCE_KINDS, "relation", "model_version", "package"), NAME),
        "dbt": _DBT,
        "targets": SHARED_TARGETS,
        "expects": _EXPECTS,
        "owner": _OWNER,
        "consumers": list_of(_CONSUMER),
        "schema": deferred({"type": "array", "items": _NAMED_COLUMN, "minItems": 1}),
        "quality": deferred({"type": "array", "items": {"$ref": "#/$defs/rule"}}),
        **{name: deferred(keys.schema) for name, keys in _SECTIONS.items()},
        **dict.fromkeys(("tags", "meta", "changelog"), FREE),
    },
    required=("schema",),
)


def read_contract(
    node: Node, default_name: str, report: Report, may_be_empty: bool = False
) -> Contract:
    """Reports every error, and returns what could be read."""
    top = CONTRACT_KEYS.read(node, report)
    given = top.values
    positions = {
        k: p for k, p in top.positions.items() if k not in ("schema", "quality", *_SECTIONS)
    }
    sections = {
        name: keys.read(given[name], report) if name in given else Fields(top.position)
        for name, keys in _SECTIONS.items()
    }
    documentation = top.pick("tags", "meta", "changelog") | top.extensions
    for name, section in sections.items():
        stated = section.extensions | (section.pick("description") if name == "sla" else {})
        documentation |= {f"{name}.{key}": value for key, value in stated.items()}
        keys = stated if name == "sla" else section.positions
        positions |= {f"{name}.{key}": section.positions[key] for key in keys}
    dbt = given.get("dbt", Fields(top.position))
    for_the_model = dbt.pick(*_FOR_THE_MODEL)
    positions |= {f"dbt.{key}": dbt.positions[key] for key in for_the_model}
    if for_the_model and not dbt.pick(*TEST_CONFIG):
        del positions["dbt"]

    reader = SchemaReader(report)
    columns = reader.columns(given["schema"]) if "schema" in given else ()
    if "schema" in given and not items_of(given["schema"]):
        complain = report.warn if may_be_empty else report.error
        complain(
            top.positions["schema"], "`schema` lists no column, so nothing is enforced. Add one."
        )
    scope = Scope(columns_by_label(columns, report))
    if "field" in sections["sla"].values:
        with report.collecting():
            scope = Scope(scope.columns, scope.time_column(sections["sla"].values["field"]))
    enforcement = sections["enforcement"].values
    if "new_rows" in enforcement:
        with report.collecting():
            if new_rows := read_new_rows(enforcement.pop("new_rows"), scope):
                enforcement["new_rows"] = new_rows
    rules = reader.rules(scope)
    rules += read_quality(given["quality"], scope, report) if "quality" in given else []
    rules += read_sla(sections["sla"], scope, report)

    contract = Contract(
        name=given.get("name", default_name),
        position=top.positions.get("name", top.position),
        columns=columns,
        rules=_with_ids(_in_order(_without_repeats(rules), scope), report),
        resource=_resource(top, report),
        readers=sections["access"].values.get("read", ()),
        policy=Policy(**sections["changes"].values),
        enforcement=enforcement,
        documentation=documentation,
        positions=positions,
        dbt={key: value for key, value in dbt.values.items() if key in TEST_CONFIG},
        **for_the_model,
        **top.pick(
            "version",
            "status",
            "sunset",
            "description",
            "model_version",
            "package",
            "targets",
            "owner",
            "consumers",
        ),
    )
    _check_consumers(contract, scope, report)
    return _expectation(contract, given["expects"], report) if "expects" in given else contract


def _expectation(contract: Contract, expects: Expects, report: Report) -> Contract:
    producers_keys = ("model", "seed", "snapshot", "relation", "model_version", "consumers")
    for key, place in contract.positions.items():
        if key in producers_keys or key.startswith(("changes.", "access.", "dbt.group")):
            message = f"`{key}` is for the producer's contract, and a file with `expects` is a"
            report.error(place, f"{message} consumer's. Remove `{key}`.")
    if contract.owning_team is None:
        message = "A file with `expects` must name its team. Add one, as in `owner: finance`."
        report.error(expects.position, message)
    team = re.sub(r"\W+", "_", contract.owning_team or "").strip("_").lower()
    name = contract.name if "name" in contract.positions else f"{expects.contract}_for_{team}"
    return replace(contract, name=name, expects=expects)


def _resource(top: Fields, report: Report) -> Reference | None:
    bound = [
        Reference(name, top.positions[key], None if key == "relation" else key)
        for key, name in top.pick(*RESOURCE_KINDS, "relation").items()
    ]
    for extra in bound[1:]:
        message = f"A contract covers one relation, and `{bound[0].kind}` is given too. Keep one."
        report.error(extra.position, message)
    if bound and bound[0].kind not in ("model", None) and "model_version" in top.positions:
        message = f"A {bound[0].kind} has no versions. Remove `model_version`."
        report.error(top.positions["model_version"], message)
    return bound[0] if bound else None


def _check_consumers(contract: Contract, scope: Scope, report: Report) -> None:
    for consumer in contract.consumers:
        for name in consumer.columns if consumer.version in (None, contract.major) else ():
            if name.lower() not in scope.columns:
                message = f"{consumer.team} reads `{name}`, which `schema` doesn't list."
                fix = "List the column, or correct the consumer's `columns`."
                report.warn(consumer.position, f"{message} {fix}")


_NO_EXTRAS: dict[str, Any] = {
    "name": None,
    "description": None,
    "dbt": {},
    "targets": {},
    "warn_until": None,
}


def _without_repeats(rules: list[Rule]) -> list[Rule]:
    """Merges each rule under `quality` that repeats a column's or a schema file's rule."""
    if all(rule.section != "quality" for rule in rules):
        return rules
    on_columns = {
        (r.check, r.columns[0].path): n for n, r in enumerate(rules) if r.section == "schema"
    }
    kept = dict(enumerate(rules))
    for number, rule in enumerate(rules):
        place = on_columns.get((rule.check, rule.columns[0].path)) if rule.columns else None
        first = kept.get(place) if place is not None and rule.section == "quality" else None
        if first and place is not None and first == rule.changed(section="schema", **_NO_EXTRAS):
            # The rule with more keys stays, since a name, for example, identifies its test and
            # history.
            says_more = any(getattr(rule, key) for key in _NO_EXTRAS)
            stays, goes = (number, place) if says_more else (place, number)
            kept[stays] = kept[stays].changed(clauses=kept[stays].clauses + kept.pop(goes).clauses)
    return list(kept.values())


def _in_order(rules: list[Rule], scope: Scope) -> list[Rule]:
    """Sorts the rules, so that converting a contract's format changes nothing that is generated."""
    places = {column.path: place for place, column in enumerate(scope.columns.values())}

    def order(rule: Rule) -> tuple[bool, int, bool, str]:
        place = places[rule.columns[0].path] if len(rule.columns) == 1 else len(places)
        comes_first = kind_of(rule).requires_value or kind_of(rule).forbids_repeats
        return rule.section == "sla", place, not comes_first, rule.check

    return sorted(rules, key=order)


def _with_ids(rules: list[Rule], report: Report) -> tuple[Rule, ...]:
    """Gives each rule an id. The id ignores the rule's limits, so it survives their changes."""
    by_id: dict[str, Rule] = {}
    for rule in sorted(rules, key=lambda rule: rule.name is None):
        stem = rule.name or _default_id(rule)
        if rule.name and (first := by_id.get(stem)):
            message = f"A rule on line {first.position.line} is also called `{stem}`. Rename one."
            report.error(rule.position, message)
        unique, number = stem, 1
        while unique in by_id:
            number += 1
            unique = f"{stem}_{number}"
        by_id[unique] = rule
    ids = {id(rule): rule_id for rule_id, rule in by_id.items()}
    return tuple(rule.changed(id=ids[id(rule)]) for rule in rules)


def _default_id(rule: Rule) -> str:
    if rule.section == "sla":
        return f"sla.{rule.check}"
    stem = ".".join([*(column.label for column in rule.columns), rule.check])
    distinguishing: list[Any] = [rule.where, rule.parameters.stated().get("sql")]
    distinguishing += kind_of(rule).distinguished_by()
    if any(distinguishing):
        stem += "_" + hashlib.sha256(repr(distinguishing).encode()).hexdigest()[:6]
    return stem
