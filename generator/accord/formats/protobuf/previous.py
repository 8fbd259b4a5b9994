"""Reads an earlier .proto file, and checks whether a new one is compatible with it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from proto_schema_parser import ast

from accord.diagnostics import Position, display_path, problem
from accord.formats.protobuf.definitions import ProtoDefinition, ProtoDefinitions, ProtoFile
from accord.formats.protobuf.reader import likely
from accord.formats.shared.constraints import child_label
from accord.formats.shared.links import Links

# The types in each group read each other's bytes.
_GROUPS = (
    "int32 int64 uint32 uint64 bool enum",
    "sint32 sint64",
    "string bytes",
    "fixed32 sfixed32",
    "fixed64 sfixed64",
)
_GROUP_OF = {name: group for group in _GROUPS for name in group.split()}
Member = ast.Field | ast.MapField


class Previous:
    def __init__(self, definitions: ProtoDefinitions, file: ProtoFile, name: str) -> None:
        self.definitions, self.file = definitions, file
        self.message = file.messages[(likely(file.messages, name) or list(file.messages))[0]]

    @classmethod
    def read(cls, path: Path, name: str) -> Previous:
        definitions = ProtoDefinitions(Links(Path(path.absolute().anchor)))
        if not (file := definitions.read(path)).messages:
            message = "The file has no message. Give an earlier export of the contract."
            raise problem(Position(display_path(path)), message)
        return cls(definitions, file, name)

    def type_of(
        self, field: Member | None, message: ProtoDefinition | None
    ) -> ProtoDefinition | None:
        if isinstance(field, ast.Field) and message:
            return self.definitions.find(field.type, message)
        return None

    def beyond_a_contract(self) -> Iterator[str]:
        """What the file has and a contract can't say, which an export would lose."""
        for element in self.file.elements:
            is_definition = isinstance(element, ast.Message | ast.Enum | ast.Service)
            if is_definition and element is not self.message.body:
                yield f"the top-level {type(element).__name__.lower()} `{element.name}`"
        options = [element for element in self.file.elements if isinstance(element, ast.Option)]
        yield from _beyond([*options, self.message.body])

    def on_the_wire(self, field: Member, message: ProtoDefinition) -> str:
        if isinstance(field, ast.MapField):
            return f"map<{field.key_type}, {field.value_type}>"
        found = self.type_of(field, message)
        name = field.type.lstrip(".") if not found else found.name
        name = "enum" if found and isinstance(found.body, ast.Enum) else name
        label = (field.cardinality or ast.FieldCardinality.OPTIONAL).value.lower()
        return f"{label} {name}".removeprefix("optional ")


def _beyond(elements: list[Any]) -> Iterator[str]:
    for element in elements:
        if isinstance(element, ast.OneOf):
            yield f"the oneof `{element.name}`"
        elif isinstance(element, ast.Option) and "(" in element.name:
            yield f"the option `{element.name}`"
        yield from _beyond(getattr(element, "elements", None) or getattr(element, "options", []))


def protobuf_conflicts(previous: Path, text: str, is_backward: bool) -> Iterator[str]:
    """Fields are matched by number, and the direction makes no difference."""
    definitions = ProtoDefinitions(Links(previous.parent))
    new = Previous(definitions, definitions.parse(text, "the export"), "")
    old = Previous.read(previous, new.message.body.name)
    if old.message.name != new.message.name:
        yield f"the message was `{old.message.name}`, and is `{new.message.name}`"
    yield from _changed(old, old.message, new, new.message, "")


def _changed(
    old: Previous, was: ProtoDefinition, new: Previous, now: ProtoDefinition, parent: str
) -> Iterator[str]:
    by_number = {field.number: field for field in now.fields()}
    for field in was.fields():
        label, before = child_label(parent, field.name), old.on_the_wire(field, was)
        if (successor := by_number.get(field.number)) is None:
            yield from [f"the required `{label}` has gone"] if "required " in before else []
            continue
        after = new.on_the_wire(successor, now)
        inner, other = old.type_of(field, was), new.type_of(successor, now)
        if _grouped(before) != _grouped(after):
            yield f"`{label}` was `{before}`, and is `{after}`"
        elif inner and other:
            yield from _changed(old, inner, new, other, label)


def _grouped(wire_type: str) -> list[str]:
    return [_GROUP_OF.get(word, word) for word in wire_type.split()]
