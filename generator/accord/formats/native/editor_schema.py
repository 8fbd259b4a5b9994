"""The JSON Schema of the main spelling, built from the tables that the reader uses."""

from __future__ import annotations

import json

from accord.contract.values import NAME, JsonSchema, list_of
from accord.formats.native.columns import COLUMN_KEYS
from accord.formats.native.contract import CONTRACT_KEYS
from accord.formats.native.definitions import DEFINITIONS, USE
from accord.formats.native.rules import CHECK, kinds_in, rule_keys
from accord.formats.native.sharing import definition_keys
from accord.rules.base import RuleKind, Subject

_SUBJECT_KEYS: dict[Subject, list[tuple[str, ...]]] = {
    Subject.COLUMN: [("field",)],
    Subject.KEY: [("field", "fields")],
}
_SECTIONS = ("owner", "consumers", "schema", "quality", "sla", "changes", "enforcement", "access")
_USE = {"$ref": "#/$defs/use"}


def _with_use(schema: JsonSchema) -> JsonSchema:
    """The schema with `use` allowed. With `use`, no key is required: a definition may supply it."""
    extended = {key: value for key, value in schema.items() if key != "required"}
    extended["properties"] = schema.get("properties", {}) | {USE: _USE}
    if "required" in schema:
        extended["anyOf"] = [{"required": schema["required"]}, {"required": [USE]}]
    return extended


def _rule_schema(kind: type[RuleKind]) -> JsonSchema:
    groups = [*kind.needs(), *_SUBJECT_KEYS.get(kind.subject, [])]
    needs = [{"anyOf": [{"required": [name]} for name in (*group, USE)]} for group in groups]
    keys = _with_use(rule_keys(kind.check, "quality").schema)
    return {
        "if": {"properties": {"check": {"const": kind.check}}, "required": ["check"]},
        "then": keys | ({"allOf": needs} if needs else {}),
    }


def _contract_schema() -> JsonSchema:
    contract = _with_use(CONTRACT_KEYS.schema)
    contract["anyOf"].append({"required": [DEFINITIONS]})
    keys = contract["properties"]
    keys[DEFINITIONS] = {"type": "object", "additionalProperties": {"$ref": "#/$defs/definition"}}
    keys["schema"] = keys["schema"] | {"items": _with_use(keys["schema"]["items"])}
    keys["sla"] = _with_use(keys["sla"])
    levels = keys["sla"]["properties"]
    for check in kinds_in("sla"):
        *short_form, long_form = levels[check]["anyOf"]
        levels[check] = {"anyOf": [*short_form, _with_use(long_form)]}
    return contract


def _definition_schema() -> JsonSchema:
    """Any key of a contract, a column or a rule. A value's form depends on where it is used."""
    keys: JsonSchema = {name: {} for name in definition_keys().values}
    keys |= {name: {"$ref": f"#/properties/{name}"} for name in _SECTIONS}
    keys |= {"check": CHECK.schema, "type": COLUMN_KEYS.values["type"].schema, USE: _USE}
    return definition_keys().schema | {"properties": keys}


def editor_schema() -> JsonSchema:
    rule = {"type": "object", "required": ["check"], "properties": {"check": CHECK.schema}}
    kinds = [_rule_schema(kind) for kind in kinds_in("quality").values()]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Accord data contract",
        **_contract_schema(),
        "$defs": {
            "column": _with_use(COLUMN_KEYS.schema),
            "rule": _with_use(rule) | {"allOf": kinds},
            "definition": _definition_schema(),
            "use": list_of(NAME).schema,
        },
    }


if __name__ == "__main__":
    print(json.dumps(editor_schema(), indent=1))
