"""Schema languages. Each module gives columns, and the rules that no column key states."""

from __future__ import annotations

from accord.diagnostics import Report, problem
from accord.formats.links import Links
from accord.values import text_of
from accord.yamltree.nodes import Mapping, Node, Scalar

Schema = tuple[Node, list[Node]]


def _type_name(node: Mapping) -> str | None:
    kind = node.get("type")
    return kind.text.strip().lower() if isinstance(kind, Scalar) else None


def is_avro(node: Node) -> bool:
    return isinstance(node, Mapping) and _type_name(node) == "record" and bool(node.get("fields"))


def is_json_schema(node: Node) -> bool:
    if not isinstance(node, Mapping) or node.get("schema") or node.get("schema_ref"):
        return False
    dialect = node.get("$schema")
    declared = isinstance(dialect, Scalar) and "json-schema.org" in dialect.text
    properties = node.get("properties")
    # In a map of columns, `properties` could be a column, whose `type` is then plain text.
    listed = isinstance(properties, Mapping) and _type_name(properties) is None
    return declared or (listed and _type_name(node) in ("object", None))


def inline_columns(node: Node, links: Links, report: Report) -> Schema | None:
    if is_avro(node):
        from accord.formats.schemas.avro import avro_columns

        return avro_columns(node)
    if is_json_schema(node):
        from accord.formats.schemas.json_schema import json_schema_columns

        return json_schema_columns(node, node, links, report)
    return None


def referenced_columns(reference: Node, contract: str, links: Links, report: Report) -> Schema:
    """`FILE`, or `FILE#PART` for one message or definition."""
    name, _, part = text_of(reference).strip().partition("#")
    path = links.locate(name, reference)
    if path.suffix.lower() == ".proto":
        from accord.formats.schemas.protobuf import protobuf_columns

        return protobuf_columns(path, part, contract, reference, links)
    document = links.document(path, reference)
    if part and not is_avro(document):
        from accord.formats.schemas.json_schema import json_schema_columns

        return json_schema_columns(links.resolve(reference, document), document, links, report)
    schema = inline_columns(document, links, report)
    if schema is None:
        kinds = "an Avro record, a JSON Schema of an object, or a .proto file"
        raise problem(reference.position, f"`{name}` is not {kinds}. Point to one.")
    return schema
