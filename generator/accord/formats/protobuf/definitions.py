"""The messages and enums of a .proto file, through proto-schema-parser.

It keeps no positions, so the text is searched for them.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from proto_schema_parser import ast
from proto_schema_parser.parser import Parser

from accord.diagnostics import InputError, Position, display_path, problem
from accord.formats.shared.constraints import child_label
from accord.formats.shared.links import Links
from accord.formats.shared.notes import Notes, from_comment
from accord.yamltree.nodes import Node, Scalar
from accord.yamltree.parse import MAX_CONTRACT_BYTES, decode, read_bytes

_ANNOTATING = ("google/", "confluent/", "buf/", "validate/", "gogoproto/", "protoc-gen-")
"""These imports mostly hold options, so they may be missing.

An undefined type is still reported.
"""


@dataclass(frozen=True, eq=False)
class ProtoDefinition:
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


def comments_in(elements: list[Any]) -> dict[str, str]:
    """By each message's or field's name, the `//` lines that stand above it."""
    found, lines = {}, []
    for element in elements:
        if isinstance(element, ast.Comment):
            lines += [] if element.inline else [element.text.rstrip("\r")[3:]]
            continue
        if lines and isinstance(element, ast.Message | ast.Field | ast.MapField):
            found[element.name] = "\n".join(lines)
        lines = []
    return found


class _Complaints:
    """Raises at a syntax error. ANTLR's own listener would print the error and go on."""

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


@dataclass(frozen=True)
class ProtoFile:
    elements: list[Any]
    package: str
    messages: dict[str, ProtoDefinition]
    """The file's top-level messages."""
    notes: Notes


class ProtoDefinitions:
    """The messages and enums of a file and all that it imports, by their full names."""

    def __init__(self, links: Links) -> None:
        self.links = links
        self.definitions: dict[str, ProtoDefinition] = {}
        self._read: set[Path] = set()

    def find(self, name: str, message: ProtoDefinition) -> ProtoDefinition | None:
        """What a type's name means inside a message."""
        scopes = [] if name.startswith(".") else message.name.split(".")
        names = (".".join([*scopes[:end], name.lstrip(".")]) for end in range(len(scopes), -1, -1))
        return next(filter(None, map(self.definitions.get, names)), None)

    def read(self, path: Path) -> ProtoFile:
        self._read.add(path)
        file = display_path(path)
        return self.parse(decode(read_bytes(path, MAX_CONTRACT_BYTES), file), file)

    def parse(self, text: str, file: str) -> ProtoFile:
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
        own = self._define(elements, package, file, text)
        messages = {found.body.name: found for found in own if isinstance(found.body, ast.Message)}
        return ProtoFile(elements, package, messages, Notes(from_comment(text, "//", file)))

    def _locate(self, name: str, at: Node) -> Path | None:
        """An import is relative to a root that the file does not name, so parents are tried."""
        for levels in range(1, len(Path(at.file).absolute().parents)):
            try:
                return self.links.locate("../" * (levels - 1) + name, at)
            except InputError:
                continue
        return None if name.startswith(_ANNOTATING) else self.links.locate(name, at)

    def _define(
        self, elements: list[Any], scope: str, file: str, text: str
    ) -> list[ProtoDefinition]:
        found = []
        for element in elements:
            if isinstance(element, ast.Message | ast.Enum):
                found.append(ProtoDefinition(child_label(scope, element.name), element, file, text))
                self.definitions[found[-1].name] = found[-1]
                self._define(element.elements, found[-1].name, file, text)
        return found
