"""A contract as a JSON Schema. It is of draft 7, the last that every registry takes."""

from __future__ import annotations

import re
from decimal import Decimal
from pathlib import Path
from typing import Any

from accord.contract.model import Contract
from accord.contract.types import NUMERIC, Family
from accord.diagnostics import Position, Report, display_path, problem
from accord.formats.files import read_contracts
from accord.formats.json_schema import FORMAT
from accord.formats.json_schema.decimals import decimal_pattern
from accord.formats.native.writer import given
from accord.formats.shared.constraints import KEYWORDS
from accord.formats.shared.exporting import (
    NO_SUCH_PATTERN,
    Export,
    Request,
    as_json,
    json_number,
    spelled_pattern,
)
from accord.formats.shared.notes import KEY
from accord.formats.shared.patterns import of_format, text_form
from accord.formats.shared.sheet import ExportSheet, Slot
from accord.yamltree.nodes import to_data
from accord.yamltree.parse import load

Data = dict[str, Any]
_EVERY_TYPE = ["string", "number", "boolean", "object", "array"]
_PREFIXED = re.compile(rf"[:.]|^x-(?!{KEY}$)")
# What can't be copied from a previous schema: a `$ref` needs its file, and draft 7 has no exclusive
# bound that is true or false.
_NOT_PORTABLE = re.compile(r'"\$ref"|"exclusiveM\w+": [tf]')
_ONLY_NUMBERS = "It is checked if the decimal is a JSON number, and not if it is text."


def json_schema_export(contract: Contract, request: Request) -> Export:
    sheet = ExportSheet(contract, "JSON Schema")
    schema: Data = {"$schema": "http://json-schema.org/draft-07/schema#", "title": contract.name}
    schema |= given({"description": contract.description}) | {"type": "object"}
    schema |= _properties(sheet, sheet.slots)
    schema |= {"additionalProperties": False} if contract.is_closed else {}
    schema = _continued(schema, sheet, request.previous) if request.previous else schema
    return Export(as_json(schema | {f"x-{KEY}": sheet.notes()}), sheet.omissions())


def _continued(schema: Data, sheet: ExportSheet, previous: Path) -> Data:
    """Keeps the previous schema's spelling of each column that Accord reads as unchanged.

    A registry compares spellings, so another spelling would count as a change.
    """
    report, documents = Report(), load(previous)
    if not documents or not FORMAT.recognises(documents[0]):
        message = "This is not a JSON Schema. Give an earlier export of the contract."
        raise problem(Position(display_path(previous)), message)
    contracts = read_contracts([previous], report)
    report.stop_on_errors()
    old, earlier = to_data(documents[0]), ExportSheet(contracts[0], "")
    before, schema = _properties(earlier, earlier.slots)["properties"], _with_extras(schema, old)
    for slot in sheet.slots:
        stated = old.get("properties", {}).get(slot.name)
        if stated is None or _NOT_PORTABLE.search(as_json(stated)):
            continue
        if stated != schema["properties"][slot.name] == _with_extras(before[slot.name], stated):
            schema["properties"][slot.name] = stated
            slot.left_out["type"] = (
                "The previous schema's spelling stays, which may judge otherwise."
            )
    return schema | {key: old[key] for key in ("title", "$id") if key in old}


def _with_extras(schema: Any, old: Any) -> Any:
    """Keeps what another tool wrote under a prefix of its own, such as `confluent:tags`."""
    if not isinstance(old, dict):
        return schema
    extras = {key: value for key, value in old.items() if _PREFIXED.search(key)}
    inner = {
        name: _with_extras(part, old.get("properties", {}).get(name))
        for name, part in schema.get("properties", {}).items()
    }
    items = {"items": _with_extras(schema["items"], old.get("items"))} if "items" in schema else {}
    return schema | given({"properties": inner}) | items | extras


def _properties(sheet: ExportSheet, slots: list[Slot]) -> Data:
    required = [s.name for s in slots if s.peek("nullable") is False and not s.column.optional]
    return given({"properties": {s.name: _schema(sheet, s) for s in slots}, "required": required})


def _schema(sheet: ExportSheet, slot: Slot) -> Data:
    schema = _of_type(sheet, slot)
    kinds = schema.pop("type", [])
    if slot.take("nullable") is None:
        kinds = [*kinds, "null"] if kinds else []
        schema |= {"enum": [*schema["enum"], None]} if "enum" in schema else {}
    else:
        kinds = kinds or _EVERY_TYPE
        # The reader infers `nullable: false` only for a required property. Other columns need a
        # note.
        is_property = not slot.column.optional and slot.column.name != "[]"
        slot.notes |= {} if is_property else {"nullable": False}
    about = {
        "description": slot.notes.pop("description", None),
        "default": slot.take_default(),
        "examples": slot.notes.pop("examples")
        if type(slot.notes.get("examples")) is list
        else None,
        "deprecated": slot.take_deprecated() or None,
    }
    return given({"type": kinds[0] if len(kinds) == 1 else kinds}) | schema | given(about)


def _of_type(sheet: ExportSheet, slot: Slot) -> Data:
    if slot.family in NUMERIC:
        return _number(slot)
    if slot.column.epoch_unit:
        slot.reads_as("whole number")
        return {"type": ["integer"]}
    if slot.family in (Family.ANY, Family.JSON):
        slot.reads_as("any")
        return {}
    slot.reads_as(slot.kind if slot.kind in ("boolean", "array", "struct") else "string")
    if slot.kind == "boolean":
        return {"type": ["boolean"], **given({"enum": list(slot.take("enum") or ())})}
    if slot.kind == "struct":
        return {"type": ["object"], **_properties(sheet, slot.children)}
    if slot.kind == "array":
        counts = _keywords(slot, "min_items", "max_items", "unique_items")
        return {"type": ["array"], **given({"items": _schema(sheet, slot.children[0])}), **counts}
    return {"type": ["string"], **_text(sheet, slot)}


def _keywords(slot: Slot, *keys: str) -> Data:
    return {KEYWORDS[key]: value for key in keys if (value := slot.take(key)) is not None}


def _text(sheet: ExportSheet, slot: Slot) -> Data:
    name, pattern = text_form(slot.column.type)
    if slot.kind != "string":
        return given({"format": name, "pattern": pattern})
    patterns = []
    if stated := slot.peek("pattern"):
        written = spelled_pattern(sheet, stated, "ecma")
        slot.leave("pattern", None if written else NO_SUCH_PATTERN)
        patterns += [written] if written else []
    # Validators need not check a `format`, and differ where they do.
    if name := slot.take("format"):
        patterns.append(of_format(name, "ecma"))
    schema = {
        "enum": list(slot.take("enum") or ()),
        # JSON Schema's `date-time` needs a zone, and Accord's does not.
        "format": None if name == "date-time" else name,
        "pattern": next(iter(patterns), None),
        "allOf": [{"pattern": other} for other in patterns[1:]],
    }
    return given(schema) | _keywords(slot, "min_length", "max_length")


def _number(slot: Slot) -> Data:
    data_type, is_whole = slot.column.type, slot.family is Family.WHOLE
    slot.reads_as("whole number" if is_whole else "number")
    schema: Data = {"type": ["integer" if is_whole else "number"]}
    bounds = slot.take_bounds()
    if slot.kind == "decimal" and data_type.size:
        limit = 10 ** (data_type.size - (data_type.scale or 0))
        implied = {"exclusive_min": -limit, "exclusive_max": limit}
        slot.notes |= {key: end for key, end in implied.items() if bounds.get(key) == end}
        bounds = implied | bounds
        slot.left_out["type"] = "Its decimals are counted in text, but not in a JSON number."
    for key, bound in bounds.items():
        if (number := json_number(bound)) is None:
            slot.leave(key, "It has more digits than a validator's numbers keep.")
        else:
            schema[KEYWORDS[key]] = number
    if step := slot.peek("multiple_of"):
        if Decimal(float(step)) == step:
            schema["multipleOf"] = json_number(slot.take("multiple_of"))
        else:
            slot.leave("multiple_of", "Validators divide in binary, and would refuse good values.")
    values = [json_number(value) for value in slot.peek("enum") or ()]
    if slot.kind in ("decimal", "number"):
        is_unsigned = slot.peek("min") == 0
        schema |= {"type": ["number", "string"], "pattern": decimal_pattern(data_type, is_unsigned)}
        for key, promise in slot.promises.items():
            if promise.shortfall is None and not (key == "min" and is_unsigned):
                promise.shortfall = _ONLY_NUMBERS
    elif values and None not in values and slot.take("enum"):
        schema["enum"] = values
    return schema
