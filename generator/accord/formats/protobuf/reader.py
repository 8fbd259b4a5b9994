"""A Protobuf message as columns."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from proto_schema_parser import ast

from accord.contract.origin import Origin
from accord.contract.values import squash
from accord.diagnostics import Position, display_path, problem, suggest
from accord.formats.protobuf.definitions import ProtoDefinition, ProtoDefinitions, comments_in
from accord.formats.registry import Schema, SchemaFile, with_notes
from accord.formats.shared.building import mapping_of, node_of
from accord.formats.shared.constraints import Columns, child_label
from accord.formats.shared.links import Links
from accord.yamltree.nodes import Node

_SCALARS = {
    "string": "string StringValue FieldMask",
    "boolean": "bool BoolValue",
    "binary": "bytes BytesValue",
    "real": "float FloatValue",
    "double": "double DoubleValue",
    "integer": "int32 sint32 sfixed32 Int32Value",
    "bigint": "int64 sint64 sfixed64 uint32 fixed32 Int64Value UInt32Value",
    "whole number": "uint64 fixed64 UInt64Value",
    "timestamp": "Timestamp",
    "interval": "Duration",
    "date": "Date",
    "time": "TimeOfDay",
    "decimal": "Decimal",
    "json": "Struct Value ListValue Any",
}
_TYPES = {name: kind for kind, names in _SCALARS.items() for name in names.split()}


def known_type(name: str) -> str | None:
    """Accord's type for a scalar or for one of Google's own messages, and otherwise None."""
    return _TYPES.get(re.sub(r"^\.?(google|confluent)\.(protobuf|type)\.", "", name))


def protobuf_columns(file: SchemaFile, links: Links) -> Schema:
    reader = _Protobuf(file.path, links)
    own = reader.file.messages
    choices = [file.part] if file.part else likely(own, file.contract)
    if len(choices) != 1 or choices[0] not in own:
        listed = suggest(file.part, own, "The file has no message yet, so add one.")
        fix = f"Write {file.path.name}#MESSAGE. {listed}"
        raise problem(file.reference.position, f"It is not clear which message is meant. {fix}")
    return reader.schema(own[choices[0]])


def protobuf_schemas(path: Path, name: str, links: Links) -> dict[str, Schema]:
    reader = _Protobuf(path, links)
    own = {key: message for key, message in reader.file.messages.items() if message.fields()}
    if not own:
        raise problem(
            Position(display_path(path)), "The file has no message with a field. Add one."
        )
    choices = likely(own, name) or list(own)
    return {key if choices[1:] else name: reader.schema(own[key]) for key in choices}


def likely(own: dict[str, ProtoDefinition], contract: str) -> list[str]:
    """The message that is named like the contract, or else the messages that no other uses."""
    used = {
        field.type.rpartition(".")[2]
        for name, message in own.items()
        for field in message.fields()
        if isinstance(field, ast.Field) and field.type != name
    }
    alike = [name for name in own if squash(name) in (squash(contract), squash(contract)[:-1])]
    return alike or [name for name in own if name not in used]


class _Protobuf:
    def __init__(self, path: Path, links: Links) -> None:
        self.columns, self.origin = Columns(), Origin("protobuf")
        self.definitions = ProtoDefinitions(links)
        self.file = self.definitions.read(path)

    def schema(self, message: ProtoDefinition) -> Schema:
        self.origin = Origin("protobuf")  # Each message of the file has its own origin.
        schema = Schema(node_of(message.place(), self.fields(message, "", ())), [])
        description = self._comments(self.file.elements).get(message.body.name)
        return with_notes(schema, self.file.notes, self.origin, description)

    def _comments(self, elements: list[Any]) -> dict[str, str]:
        """The comments as descriptions, but only in an export, where that is what they are."""
        return comments_in(elements) if self.file.notes.exist else {}

    def fields(
        self, message: ProtoDefinition, parent: str, within: tuple[ProtoDefinition, ...]
    ) -> list[Node]:
        columns: list[Node] = []
        comments = self._comments(message.body.elements)
        for field in message.fields():
            at, label = message.place(field.name), child_label(parent, field.name)
            self.columns.admit(at, label)
            column: dict[str, Any] = {"type": "map"}
            if isinstance(field, ast.Field):
                column = self._type(field.type, at, label, (*within, message))
                if field.cardinality is ast.FieldCardinality.REPEATED:
                    column = {"type": "array", "items": column}
                elif field.cardinality is ast.FieldCardinality.REQUIRED:
                    column["nullable"] = False
                if bits := re.fullmatch(
                    r"(?i)(?:.*\.)?(?:uint|fixed)(32|64)(?:value)?", field.type
                ):
                    self.origin.integers |= dict.fromkeys(
                        (label, f"{label}[]"), (int(bits[1]), False)
                    )
            self._note_presence(field, message, label)
            columns.append(
                mapping_of(at, {"name": at, **column, "description": comments.get(field.name)})
            )
        return columns

    def _note_presence(self, field: Any, message: ProtoDefinition, label: str) -> None:
        """Records whether a field can be null.

        In proto3 a bare scalar can't, since it has a zero value.
        """
        cardinality = getattr(field, "cardinality", ast.FieldCardinality.REPEATED)
        is_in_oneof = not any(field is element for element in message.body.elements)
        if cardinality is ast.FieldCardinality.REPEATED:
            self.origin.nulls |= {label: False, f"{label}[]": False}
        elif is_in_oneof or cardinality is ast.FieldCardinality.OPTIONAL:
            self.origin.nulls[label] = True
        elif cardinality is None and re.search(r"""syntax\s*=\s*["']proto3""", message.text):
            found = self.definitions.find(field.type, message)
            if isinstance(found.body, ast.Enum) if found else field.type.isalnum():
                self.origin.nulls[label] = False
            elif re.search(r"protobuf\.\w+Value$", field.type):
                self.origin.nulls[label] = True

    def _type(
        self, name: str, at: Node, label: str, within: tuple[ProtoDefinition, ...]
    ) -> dict[str, Any]:
        found = self.definitions.find(name, within[-1])
        if found is None or found.name == "google.type.Date":
            if not known_type(name):
                raise problem(at.position, f"The type `{name}` is not defined. Import its file.")
            return {"type": known_type(name)}
        if isinstance(found.body, ast.Enum):
            symbols = [e.name for e in found.body.elements if isinstance(e, ast.EnumValue)]
            return {"type": "string", "enum": symbols}
        fields = None if found in within else self.fields(found, label, within)
        return {"type": "struct", "fields": fields or None}
