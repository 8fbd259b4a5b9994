"""The JSON Schema of the main spelling, built from the tables that the reader uses."""

from __future__ import annotations

import json

from accord.contract.values import JsonSchema
from accord.formats.native.columns import COLUMN_KEYS
from accord.formats.native.contract import CONTRACT_KEYS
from accord.formats.native.rules import CHECK, kinds_in, rule_keys
from accord.rules.base import RuleKind, Subject

_SUBJECT_KEYS: dict[Subject, list[tuple[str, ...]]] = {
    Subject.COLUMN: [("field",)],
    Subject.KEY: [("field", "fields")],
}


def _rule_schema(kind: type[RuleKind]) -> JsonSchema:
    groups = [*kind.needs(), *_SUBJECT_KEYS.get(kind.subject, [])]
    needs = [{"anyOf": [{"required": [name]} for name in group]} for group in groups]
    return {
        "if": {"properties": {"check": {"const": kind.check}}, "required": ["check"]},
        "then": rule_keys(kind.check, "quality").schema | ({"allOf": needs} if needs else {}),
    }


def editor_schema() -> JsonSchema:
    rule = {
        "type": "object",
        "required": ["check"],
        "properties": {"check": CHECK.schema},
        "allOf": [_rule_schema(kind) for kind in kinds_in("quality").values()],
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Accord data contract",
        **CONTRACT_KEYS.schema,
        "$defs": {"column": COLUMN_KEYS.schema, "rule": rule},
    }


if __name__ == "__main__":
    print(json.dumps(editor_schema(), indent=1))
