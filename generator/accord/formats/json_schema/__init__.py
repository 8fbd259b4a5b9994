"""JSON Schemas of an object."""

from __future__ import annotations

from accord.diagnostics import Report
from accord.formats.avro import is_avro
from accord.formats.registry import Format, Schema, SchemaFile, later
from accord.formats.shared.building import type_name
from accord.formats.shared.links import Links
from accord.yamltree.nodes import Mapping, Node, Scalar


def _recognises(node: Node) -> bool:
    if not isinstance(node, Mapping) or node.get("schema") or node.get("schema_ref"):
        return False
    dialect = node.get("$schema")
    declared = isinstance(dialect, Scalar) and "json-schema.org" in dialect.text
    properties = node.get("properties")
    # In a map of columns, `properties` could be a column, whose `type` is then plain text.
    listed = isinstance(properties, Mapping) and type_name(properties) is None
    is_indirect = any(node.get(key) for key in ("$ref", "allOf", "anyOf", "oneOf"))
    return declared or is_indirect or (listed and type_name(node) in ("object", None))


def _read(document: Node, links: Links, report: Report) -> Schema:
    from accord.formats.json_schema.reader import json_schema_columns

    return json_schema_columns(document, document, links, report)


def _read_part(file: SchemaFile, links: Links, report: Report) -> Schema | None:
    """Reads FILE#PART. The file need not look like a schema, since it may hold only definitions."""
    if not file.part or file.path.suffix.lower() in (".proto", ".sql"):
        return None
    document = links.document(file.path, file.reference)
    if is_avro(document):
        return None
    from accord.formats.json_schema.reader import json_schema_columns

    return json_schema_columns(links.resolve(file.reference, document), document, links, report)


FORMAT = Format(
    "json-schema",
    _recognises,
    read_schema=_read,
    read_schema_file=_read_part,
    export=later("json_schema.writer", "json_schema_export"),
    conflicts=later("json_schema.conflicts", "json_schema_conflicts"),
    suffix=".json",
)
