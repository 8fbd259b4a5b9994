"""Reads a JSON Schema as columns. jsonschema validates it, and the YAML tree gives positions."""

from __future__ import annotations

import re
from typing import Any

from jsonschema import Draft7Validator, SchemaError
from jsonschema.validators import validator_for

from accord.contract.origin import Origin
from accord.contract.values import items_of, text_of
from accord.diagnostics import InputError, Report, problem
from accord.formats.json_schema.decimals import is_decimal_pattern
from accord.formats.json_schema.references import referred
from accord.formats.registry import Schema, with_notes
from accord.formats.shared.building import View, mapping_of, node_of
from accord.formats.shared.constraints import KEYWORDS, Columns, child_label
from accord.formats.shared.links import Links
from accord.formats.shared.notes import KEY, Notes
from accord.yamltree.nodes import Mapping, Node, Pair, Scalar, Sequence, is_null, to_data

_TYPES = {"integer": "whole number", "object": "struct"}
_UNENFORCED = """not if then else oneOf anyOf contains minContains maxContains prefixItems
patternProperties propertyNames dependencies dependentRequired dependentSchemas additionalItems
unevaluatedItems unevaluatedProperties""".split()
_ANNOTATIONS = """title readOnly writeOnly contentEncoding contentMediaType contentSchema""".split()
_OF_ONE_TYPE = [
    *(k for k in KEYWORDS.values() if k != "enum"),
    "format",
    "items",
    "properties",
    "required",
]
_LONGEST_CHAIN = 100
_STRUCTURE = "$schema $id id $anchor $comment $defs definitions $vocabulary".split()


def json_schema_columns(node: Node, root: Node, links: Links, report: Report) -> Schema:
    data = to_data(root)
    try:
        declared = isinstance(data, dict) and isinstance(data.get("$schema"), str)
        validator = validator_for(data, Draft7Validator) if declared else Draft7Validator
        validator.check_schema(data)
    except SchemaError as error:
        place = root
        for step in error.absolute_path:
            inner = place.items[int(step)] if isinstance(place, Sequence) else None
            place = inner or (isinstance(place, Mapping) and place.get(str(step))) or place
        # Where several forms are allowed, the first form's error says what is expected.
        what = (error.context[0] if error.context else error).message
        message = f"This is not a valid JSON Schema: {what}. Correct this value."
        raise problem(place.position, message) from error
    reader = _JsonSchema(root, links, report)
    fields = reader.column(node, "", ()).get("fields")
    if not fields:
        raise reader.without_columns(node)
    schema = Schema(node_of(node, fields), reader.columns.rules, reader.closed)
    return with_notes(schema, reader.notes, reader.origin)


def _is_null_schema(node: Node) -> bool:
    kind = node.get("type") if isinstance(node, Mapping) else None
    return isinstance(kind, Scalar) and kind.text == "null"


class _JsonSchema:
    def __init__(self, root: Node, links: Links, report: Report) -> None:
        self.root = root
        self.links = links
        self.report = report
        self.columns, self.origin = Columns(), Origin("json-schema")
        self.closed: Node | None = None
        self.notes = Notes(root.get(f"x-{KEY}") if isinstance(root, Mapping) else None)

    def _flattened(self, node: Node, within: list[Node], depth: int = 0) -> list[Pair]:
        """A schema's keywords, with those that `$ref`, `allOf` and "this or null" bring in."""
        if not isinstance(node, Mapping):
            return []
        if node in within:
            return mapping_of(node, {"type": "object"}).pairs
        self.columns.admit(node, "")
        if depth > _LONGEST_CHAIN:
            message = f"References lead through more than {_LONGEST_CHAIN} schemas in a row."
            raise problem(node.position, f"{message} Shorten the chain.")
        within.append(node)
        pairs, parts = [], []
        for key, value in node.pairs:
            options = [option for option in items_of(value) if not _is_null_schema(option)]
            if key.text == "$ref":
                parts.append(referred(value, self.root, self.links))
            elif key.text == "allOf" or (key.text in ("anyOf", "oneOf") and len(options) == 1):
                parts += options
                pairs += mapping_of(
                    key, {"nullable": len(options) < len(items_of(value)) or None}
                ).pairs
            elif key.text == "pattern" and self.notes.exist:
                pairs += self._pattern(value)
            else:
                pairs.append((key, value))
        return pairs + [pair for part in parts for pair in self._flattened(part, within, depth + 1)]

    def _pattern(self, node: Node) -> list[Pair]:
        """Reads an export's `pattern`, which may stand for a format or for a decimal's digits."""
        if is_decimal_pattern(text_of(node)):
            return []
        return mapping_of(node, self.notes.pattern_keys(text_of(node))).pairs

    def _merged(self, node: Node, label: str, within: list[Node]) -> View:
        merged: dict[str, Pair] = {}
        for key, value in self._flattened(node, within):
            first = merged.setdefault(key.text, (key, value))[1]
            if first is value or to_data(first) == to_data(value):
                continue
            if isinstance(first, Mapping) and isinstance(value, Mapping):
                both: dict[str, list[Node]] = {
                    name.text: [] for name, _ in first.pairs + value.pairs
                }
                for name, inner in first.pairs + value.pairs:
                    both[name.text].append(inner)
                joined: dict[str, Any] = {
                    n: s[0] if len(s) == 1 else {"allOf": s} for n, s in both.items()
                }
                joined = joined if key.text == "properties" else {"allOf": [first, value]}
                merged[key.text] = key, mapping_of(first, joined)
            elif key.text == "required":
                merged[key.text] = key, node_of(first, items_of(first) + items_of(value))
            elif key.text not in ("description", "examples", "default", *_ANNOTATIONS, *_STRUCTURE):
                self.columns.unenforced(
                    value, label, key.text, "An earlier value of it is in force."
                )
        flat = Mapping(node.file, node.line, node.column, list(merged.values()))
        return View(flat, "JSON Schema", self.report)

    def without_columns(self, node: Node) -> InputError:
        """The error for a schema without columns. Its cause may be in a file behind a `$ref`."""
        for key, _ in self._flattened(node, []):
            if key.text in ("items", "oneOf", "anyOf"):
                what = "an array" if key.text == "items" else "a choice of several schemas"
                fix = "Refer to the schema of one record, with `$ref` or `schema_ref: FILE#/PATH`."
                return problem(key.position, f"The JSON Schema is of {what}. {fix}")
        return problem(
            node.position, "The JSON Schema has no `properties`. List the columns there."
        )

    def column(self, node: Node, label: str, within: tuple[Node, ...]) -> dict[str, Any]:
        self.columns.admit(node, label)
        seen = list(within)
        view = self._merged(node, label, seen)
        is_open = view.peek("patternProperties")
        stated = view.take("type")
        kinds = [
            kind.text for kind in items_of(stated or node_of(node, [])) if isinstance(kind, Scalar)
        ]
        values = view.peek("enum")
        nullable = view.take("nullable")
        allows_null = "null" in kinds or bool(nullable and to_data(nullable) is True)
        allows_null |= any(map(is_null, items_of(values))) if values and not kinds else False
        options = items_of(view.peek("anyOf") or view.peek("oneOf") or node_of(node, []))
        allows_null |= not kinds and any(map(_is_null_schema, options))
        kinds = [k for k in kinds if k != "null" and not (k == "integer" and "number" in kinds)]
        kinds = ["number"] if self.notes.exist and kinds == ["number", "string"] else kinds
        column: dict[str, Any] = {"nullable": allows_null}
        if len(kinds) == 1:
            column["type"] = _TYPES.get(kinds[0], kinds[0])
        for keyword in _OF_ONE_TYPE if len(kinds) > 1 else ():
            if found := view.take(keyword):
                reason = "It is about one of several types, and a column has only one."
                self.columns.unenforced(found, label, keyword, reason)
        self.columns.constrain(view, column, label)
        if constant := view.take("const"):
            column["enum"] = [constant]
        self._note_values(column, label, kinds, options)
        self._nested(view, column, label, tuple(seen))
        for keyword in _UNENFORCED:
            if found := view.take(keyword):
                self.columns.unenforced(found, label, keyword, "It has no equivalent in a table.")
        column |= {
            key: view.take(key) for key in ("description", "default", "examples", "deprecated")
        }
        others = view.take("additionalProperties")
        is_closed = others is not None and to_data(others) is False
        if is_closed and not (label or is_open):
            self.closed = others
        elif others is not None and (is_closed or (isinstance(others, Mapping) and others.pairs)):
            reason = "Accord checks only the columns that are listed."
            self.columns.unenforced(others, label, "additionalProperties", reason)
        view.take(*_STRUCTURE, f"x-{KEY}")
        return column | {"x-json-schema": view.rest(_ANNOTATIONS) or None}

    def _note_values(
        self, column: dict[str, Any], label: str, kinds: list[str], options: list[Node]
    ) -> None:
        """Records in `origin` what a contract's column has no key for, such as a union's types."""
        self.origin.nulls[label] = column["nullable"]
        if bits := re.fullmatch("int(32|64)", getattr(column.get("x-format"), "text", "")):
            self.origin.integers[label] = int(bits[1]), True
        if len(kinds) != 1 and (listed := column.get("enum")):
            nodes = listed if isinstance(listed, list) else items_of(listed)
            self.origin.values[label] = list(map(to_data, nodes))
        elif len(kinds) > 1:
            self.origin.types[label] = [_TYPES.get(kind, kind) for kind in kinds]
        for option in options if not kinds and label not in self.origin.values else ():
            self._note_option(option, label)

    def _note_option(self, option: Node, label: str) -> None:
        keys = {key.text: to_data(value) for key, value in self._flattened(option, [])}
        if "const" in keys or "enum" in keys:
            self.origin.values.setdefault(label, []).extend(keys.get("enum", [keys.get("const")]))
            return
        stated = keys.get("type", "any")
        kinds = stated if isinstance(stated, list) else [stated]
        types = self.origin.types.setdefault(label, [])
        types += (_TYPES.get(kind) or kind for kind in kinds if kind != "null")

    def _nested(
        self, view: View, column: dict[str, Any], label: str, within: tuple[Node, ...]
    ) -> None:
        items, properties, required = map(view.take, ("items", "properties", "required"))
        if isinstance(items, Mapping):
            inner = self.column(items, f"{label}[]", within) | {"nullable": None}
            column |= {"type": "array", "items": mapping_of(items, inner)}
        elif isinstance(items, Sequence):
            self.columns.unenforced(items, label, "items", "A table's array has one item type.")
        names = {text_of(name): name for name in items_of(required)} if required else {}
        fields = []
        for name, schema in properties.pairs if isinstance(properties, Mapping) else ():
            field = self.column(schema, child_label(label, name.text), within)
            if name.text not in names:
                self.origin.left_out.add(child_label(label, name.text))
            field["nullable"] = (
                False if names.pop(name.text, None) and not field["nullable"] else None
            )
            fields.append(mapping_of(name, {"name": name, **field}))
        for missing in names.values():
            self.columns.unenforced(missing, label, "required", "`properties` does not list it.")
        if fields:
            column |= {"type": "struct", "fields": fields}
