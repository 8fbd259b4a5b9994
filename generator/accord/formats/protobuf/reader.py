"""Protocol Buffers, through proto-schema-parser. It keeps no positions, so text is searched."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from proto_schema_parser import ast
from proto_schema_parser.parser import Parser

from accord.contract.values import squash
from accord.diagnostics import InputError, Position, display_path, problem, suggest
from accord.formats.registry import Schema
from accord.formats.shared.building import mapping_of, node_of
from accord.formats.shared.constraints import Columns, child_label
from accord.formats.shared.links import Links
from accord.yamltree.nodes import Node, Scalar
from accord.yamltree.parse import MAX_CONTRACT_BYTES, decode, read_bytes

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
    "json": "Struct Value ListValue Any",
}
_TYPES = {name: kind for kind, names in _SCALARS.items() for name in names.split()}


@dataclass(frozen=True, eq=False)
class _Definition:
    name: str
    body: ast.Message | ast.Enum
    file: str
    text: str

    def place(self, field: str = "") -> Scalar:
        start = re.search(rf"\b(message|enum)\s+{self.body.name}\b", self.text)
        offset = start.start() if start else 0
        if found := field and re.compile(rf"\b{field}\s*=").search(self.text, offset):
            offset = found.start()
        line = self.text.count("\n", 0, offset)
        return Scalar(self.file, line, offset - self.text.rfind("\n", 0, offset) - 1, field, '"')

    def fields(self) -> list[ast.Field | ast.MapField]:
        members: list[Any] = []
        for element in self.body.elements:
            members += element.elements if isinstance(element, ast.OneOf) else ()
            members.append(element)
        return [member for member in members if isinstance(member, ast.Field | ast.MapField)]


class _Complaints:
    """ANTLR would print a syntax error and go on."""

    def __init__(self, file: str) -> None:
        self.file = file

    def __getattr__(self, name: str) -> Any:
        return self._raise if name == "syntaxError" else lambda *arguments: None

    def _raise(self, _: Any, __: Any, line: int, column: int, message: str, ___: Any) -> None:
        place = Position(self.file, line, column + 1)
        raise problem(place, f"Invalid Protobuf: {message[:200]}. Mend the syntax here.")

    def listen_to(self, recognizer: Any) -> None:
        recognizer.removeErrorListeners()
        recognizer.addErrorListener(self)


def protobuf_columns(
    path: Path, wanted: str, contract: str, reference: Node, links: Links
) -> Schema:
    reader = _Protobuf(links)
    own = reader.messages(path)
    choices = [wanted] if wanted else _likely(own, contract)
    if len(choices) != 1 or choices[0] not in own:
        fix = f"Write {path.name}#MESSAGE. {suggest(wanted, own)}"
        raise problem(reference.position, f"It is not clear which message is meant. {fix}")
    return reader.schema(own[choices[0]])


def protobuf_schemas(path: Path, name: str, links: Links) -> dict[str, Schema]:
    reader = _Protobuf(links)
    own = {key: message for key, message in reader.messages(path).items() if message.fields()}
    if not own:
        raise problem(
            Position(display_path(path)), "The file has no message with a field. Add one."
        )
    choices = _likely(own, name) or list(own)
    return {key if choices[1:] else name: reader.schema(own[key]) for key in choices}


def _likely(own: dict[str, _Definition], contract: str) -> list[str]:
    """The message that is named like the contract, or else those that no other holds."""
    used = {
        field.type.rpartition(".")[2]
        for name, message in own.items()
        for field in message.fields()
        if isinstance(field, ast.Field) and field.type != name
    }
    alike = [name for name in own if squash(name) in (squash(contract), squash(contract)[:-1])]
    return alike or [name for name in own if name not in used]


class _Protobuf:
    def __init__(self, links: Links) -> None:
        self.links = links
        self.columns = Columns()
        self.definitions: dict[str, _Definition] = {}
        self._read: set[Path] = set()

    def messages(self, path: Path) -> dict[str, _Definition]:
        return {d.body.name: d for d in self.read(path) if isinstance(d.body, ast.Message)}

    def schema(self, message: _Definition) -> Schema:
        return Schema(node_of(message.place(), self.fields(message, "", ())), [])

    def read(self, path: Path) -> list[_Definition]:
        """Returns the file's top-level definitions."""
        self._read.add(path)
        file = display_path(path)
        text = decode(read_bytes(path, MAX_CONTRACT_BYTES), file)
        listen = _Complaints(file).listen_to
        try:
            elements = Parser(setup_lexer=listen, setup_parser=listen).parse(text).file_elements
        except RecursionError as error:
            raise problem(Position(file), "The messages nest too deeply. Flatten them.") from error
        package = next((e.name for e in elements if isinstance(e, ast.Package)), "")
        for element in elements:
            if isinstance(element, ast.Import) and not element.name.startswith("google/protobuf/"):
                line = text.count("\n", 0, max(text.find(element.name), 0))
                imported = self._locate(element.name, Scalar(file, line, 0, ""))
                if imported and imported not in self._read:
                    self.read(imported)
        return self._define(elements, package, file, text)

    def _locate(self, name: str, at: Node) -> Path | None:
        """An import is relative to a root that the file does not name, so parents are tried."""
        for levels in range(1, len(Path(at.file).absolute().parents)):
            try:
                return self.links.locate("../" * (levels - 1) + name, at)
            except InputError:
                continue
        # Google's files often only annotate, and a type of theirs that is missed is reported.
        return None if name.startswith("google/") else self.links.locate(name, at)

    def _define(self, elements: list[Any], scope: str, file: str, text: str) -> list[_Definition]:
        found = []
        for element in elements:
            if isinstance(element, ast.Message | ast.Enum):
                found.append(_Definition(child_label(scope, element.name), element, file, text))
                self.definitions[found[-1].name] = found[-1]
                self._define(element.elements, found[-1].name, file, text)
        return found

    def fields(
        self, message: _Definition, parent: str, within: tuple[_Definition, ...]
    ) -> list[Node]:
        columns: list[Node] = []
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
            columns.append(mapping_of(at, {"name": at, **column}))
        return columns

    def _type(
        self, name: str, at: Node, label: str, within: tuple[_Definition, ...]
    ) -> dict[str, Any]:
        scopes = [] if name.startswith(".") else within[-1].name.split(".")
        names = (".".join([*scopes[:end], name.lstrip(".")]) for end in range(len(scopes), -1, -1))
        found = next(filter(None, map(self.definitions.get, names)), None)
        if found is None or found.name == "google.type.Date":
            plain = re.sub(r"^\.?google\.(protobuf|type)\.", "", name)
            if plain not in _TYPES:
                raise problem(at.position, f"The type `{name}` is not defined. Import its file.")
            return {"type": _TYPES[plain]}
        if isinstance(found.body, ast.Enum):
            symbols = [e.name for e in found.body.elements if isinstance(e, ast.EnumValue)]
            return {"type": "string", "enum": symbols}
        fields = None if found in within else self.fields(found, label, within)
        return {"type": "struct", "fields": fields or None}
