"""Whether one JSON Schema accepts all that another does, by the rules that registries apply."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from accord.diagnostics import Position, display_path, problem
from accord.formats.shared.constraints import child_label
from accord.yamltree.nodes import to_data
from accord.yamltree.parse import load

_EVERY_TYPE = ("string", "number", "boolean", "object", "array", "null")
_FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
_CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")
_UNORDERED = ("pattern", "multipleOf", "uniqueItems", "const", "allOf")
_OPAQUE = ("$ref", "anyOf", "oneOf", "not", "if", "patternProperties", "dependencies")
_OPEN = "may hold anything in data that was written without it, since other columns are allowed"


def json_schema_conflicts(previous: Path, text: str, is_backward: bool) -> Iterator[str]:
    old, new = to_data(load(previous)[0]), json.loads(text)
    try:
        yield from _refused(new, old, "") if is_backward else _refused(old, new, "")
    except (AttributeError, TypeError) as error:
        message = "This is not a valid JSON Schema. `accord lint` shows where."
        raise problem(Position(display_path(previous)), message) from error


def _types(schema: dict[str, Any]) -> set[str]:
    stated = schema.get("type", _EVERY_TYPE)
    kinds = {stated} if isinstance(stated, str) else set(stated)
    return kinds | ({"integer"} if "number" in kinds else set())


def _refused(reader: Any, writer: Any, label: str) -> Iterator[str]:
    """What the writer's schema allows and the reader's does not."""
    reader, writer = ({} if side is True else side for side in (reader, writer))
    place = f"`{label}`" if label else "the root"
    if reader is False or writer is False:
        yield from [] if writer is False else [f"the reader allows no {place}"]
        return
    if unknown := [key for key in _OPAQUE if key in reader or key in writer]:
        yield f"{place} has `{unknown[0]}`, which Accord can't judge"
        return
    if lost := sorted(_types(writer) - _types(reader)):
        yield f"{place} may be {lost[0]} only for the writer"
    stricter = [k for k in _FLOORS if reader.get(k, -math.inf) > writer.get(k, -math.inf)]
    stricter += [k for k in _CEILINGS if reader.get(k, math.inf) < writer.get(k, math.inf)]
    stricter += [k for k in _UNORDERED if reader.get(k) and reader[k] != writer.get(k)]
    if "enum" in reader and any(v not in reader["enum"] for v in writer.get("enum", [...])):
        stricter.append("enum")
    yield from (f"the reader's `{key}` on {place} is stricter" for key in stricter)
    if "items" in reader:
        yield from _refused(reader["items"], writer.get("items", {}), f"{label}[]")
    yield from _properties(reader, writer, label)


def _properties(reader: dict[str, Any], writer: dict[str, Any], label: str) -> Iterator[str]:
    read, written = reader.get("properties", {}), writer.get("properties", {})
    is_open = writer.get("additionalProperties") is not False
    if reader.get("additionalProperties") is False:
        yield from ["only the writer allows other columns"] if is_open else []
        unknown = (child_label(label, name) for name in written if name not in read)
        yield from (f"the reader allows no `{name}`" for name in unknown)
    for name, schema in read.items():
        inner = child_label(label, name)
        if name in written:
            yield from _refused(schema, written[name], inner)
        elif is_open and any(_refused(schema, {}, inner)):
            yield f"`{inner}` {_OPEN}"
        is_new_demand = name in reader.get("required", ()) and name not in writer.get(
            "required", ()
        )
        if is_new_demand and "default" not in schema:
            yield f"only the reader requires `{inner}`, which has no default"
