"""Reads an Avro record as columns. fastavro validates it, and the YAML tree gives positions."""

from __future__ import annotations

import warnings
from typing import Any

import fastavro

from accord.contract.origin import Origin
from accord.contract.values import items_of, text_of
from accord.diagnostics import Report, problem
from accord.formats.avro.names import NamedTypes, name_of
from accord.formats.registry import Schema, with_notes
from accord.formats.shared.building import lookup, mapping_of, node_of
from accord.formats.shared.constraints import Columns, child_label
from accord.formats.shared.links import Links
from accord.formats.shared.notes import KEY, Notes
from accord.yamltree.nodes import Mapping, Node, Scalar, Sequence, to_data

TYPES = {
    "boolean": "boolean",
    "int": "integer",
    "long": "bigint",
    "float": "real",
    "double": "double",
    "bytes": "binary",
    "fixed": "binary",
    "string": "string",
    "enum": "string",
    "array": "array",
    "map": "map",
    "record": "struct",
    "error": "struct",
}
LOGICAL_TYPES = {"date": "date", "time": "time", "timestamp": "timestamp", "duration": "interval"}


def avro_columns(root: Node, links: Links, report: Report) -> Schema:
    names = NamedTypes(root, links)
    known: dict[str, Any] = {}
    for document in names.documents:
        for schema in items_of(document):
            _judge(schema, known)
    reader = _Avro(names)
    fields = reader.column(items_of(root)[-1], "", (), "")["fields"]
    notes = Notes(lookup(items_of(root)[-1], KEY))
    return with_notes(Schema(node_of(root, fields), reader.columns.rules), notes, reader.origin)


def _judge(schema: Node, known: dict[str, Any]) -> None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            fastavro.parse_schema(_without_defaults(to_data(schema)), known)
    except fastavro.schema.UnknownType as error:
        fix = "Define it above its use, or in an .avsc file beside this one."
        raise problem(
            schema.position,
            f"This is not a valid Avro schema, since `{error.name}` is not defined. {fix}",
        ) from None
    except fastavro.schema.SchemaParseException as error:
        message = f"This is not a valid Avro schema: {str(error).rstrip('.')}. Correct that part."
        raise problem(schema.position, message) from error
    except Exception as error:  # fastavro lets plain errors through on malformed input.
        if isinstance(error, KeyError):
            fix = f"One of its fields or types has no `{error.args[0]}`. Add it."
        else:
            fix = 'Write each field like {"name": "id", "type": "long"}.'
        raise problem(schema.position, f"This is not a valid Avro schema. {fix}") from error


def _without_defaults(data: Any) -> Any:
    """The schema without its defaults.

    Many published schemas have a default that does not match the first type of its union, which
    fastavro would refuse.
    """
    if isinstance(data, dict):
        return {key: _without_defaults(inner) for key, inner in data.items() if key != "default"}
    return [_without_defaults(item) for item in data] if isinstance(data, list) else data


class _Avro:
    def __init__(self, names: NamedTypes) -> None:
        self.columns, self.origin = Columns(), Origin("avro")
        self._names = names

    def column(
        self, node: Node, label: str, within: tuple[Node, ...], namespace: str
    ) -> dict[str, Any]:
        self.columns.admit(node, label)
        if isinstance(node, Sequence):
            options = [o for o in node.items if not (isinstance(o, Scalar) and o.text == "null")]
            found = [self.column(option, label, within, namespace) for option in options]
            if len(found) > 1:
                self.origin.types[label] = [option["type"] or "any" for option in found]
            column = found[0] if len(found) == 1 else {"nullable": False}
            return column | ({"nullable": None} if len(options) < len(node.items) else {})
        if isinstance(node, Scalar):
            named = None if node.text in TYPES else self._names.find(node.text, namespace)
            if named and named[0] in within:
                return {"type": "struct", "nullable": False}
            if named:
                return self.column(named[0], label, within, named[1])
            return {
                "type": TYPES.get(node.text),
                "nullable": False if node.text != "null" else None,
            }
        assert isinstance(node, Mapping)
        kind = node.get("type") or node
        namespace = (name_of(node, namespace) or f"{namespace}.").rpartition(".")[0]
        column = self.column(kind, label, within, namespace)
        column |= {"enum": node.get("symbols")} if node.get("symbols") else {}
        if items := node.get("items"):
            column["items"] = mapping_of(items, self.column(items, f"{label}[]", within, namespace))
        if fields := node.get("fields"):
            inside = (*within, node)
            column["fields"] = [self._field(f, label, inside, namespace) for f in items_of(fields)]
        if (size := node.get("size")) and not node.get("logicalType"):
            self.columns.unenforced(
                size, label, "size", "Accord has no rule about a binary's length."
            )
        return _with_logical_type(column, node)

    def _field(self, field: Node, parent: str, within: tuple[Node, ...], namespace: str) -> Node:
        if not isinstance(field, Mapping) or not (name := field.get("name")):
            raise problem(field.position, "Write `fields` as a list, each with `name` and `type`.")
        column = self.column(
            field.get("type") or field, child_label(parent, text_of(name)), within, namespace
        )
        default = field.get("default")
        about = {
            "description": field.get("doc"),
            "default": default if default and to_data(default) is not None else None,
            "x-aliases": field.get("aliases"),
        }
        return mapping_of(field, {"name": name, **_with_logical_type(column, field), **about})


def _with_logical_type(column: dict[str, Any], node: Mapping) -> dict[str, Any]:
    """Applies a `logicalType`, which counts on a field as well as inside its type."""
    stated = node.get("logicalType")
    logical = text_of(stated).lower().removeprefix("local-") if stated else ""
    if logical == "decimal":
        precision, scale = (
            to_data(node.get(k) or node_of(node, 0)) for k in ("precision", "scale")
        )
        return column | {"type": f"decimal({precision},{scale})" if precision else "decimal"}
    if logical in ("uuid", "email"):
        return column | {"type": "string", "format": logical}
    if known := LOGICAL_TYPES.get(logical.partition("-")[0]):
        return column | {"type": known}
    return column | {"x-logical-type": stated} if stated else column
