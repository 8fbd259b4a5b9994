"""A contract as a proto3 message. It imports only the files that come with protoc."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from proto_schema_parser import ast

from accord.contract.model import ARRAY_ITEM, Contract
from accord.contract.types import Family
from accord.formats.protobuf.definitions import ProtoDefinition
from accord.formats.protobuf.previous import Member, Previous
from accord.formats.protobuf.reader import known_type
from accord.formats.shared.constraints import child_label
from accord.formats.shared.exporting import (
    Export,
    Names,
    Request,
    is_identifier,
    pascal_case,
    snake_case,
    words_of,
)
from accord.formats.shared.notes import Notes, as_comment
from accord.formats.shared.sheet import ExportSheet, Slot

_TYPES = {
    "string": "string",
    "boolean": "bool",
    "binary": "bytes",
    "real": "float",
    "float": "double",
    "double": "double",
    "smallint": "int32",
    "bigint": "int64",
    "timestamp": "google.protobuf.Timestamp",
    "timestamptz": "google.protobuf.Timestamp",
    "interval": "google.protobuf.Duration",
    "json": "google.protobuf.Value",
    "any": "google.protobuf.Value",
    "struct": "google.protobuf.Struct",
    "array": "google.protobuf.ListValue",
}
_IMPORTS = {
    **dict.fromkeys(("Value", "Struct", "ListValue"), "struct"),
    **{name: name.lower() for name in ("Timestamp", "Duration", "Any")},
    "FieldMask": "field_mask",
}
_KEPT_FOR_PROTOC = range(19_000, 20_000)
_NO_REQUIRED = "proto3 has no required field."


def protobuf_export(contract: Contract, request: Request) -> Export:
    sheet = ExportSheet(contract, "Protobuf")
    previous = Previous.read(request.previous, contract.name) if request.previous else None
    writer, old = _Writer(previous), previous.message if previous else None
    name = old.body.name if old else pascal_case(contract.name)
    about = _comment(contract.description)
    message = about + writer.message(name, sheet.slots, old, "")
    package = previous.file.package if previous else snake_case(contract.name).lower()
    parts = [
        [as_comment(sheet.notes(has_description=bool(about)), "//").rstrip()],
        ['syntax = "proto3";'],
        [f"package {package};"] if package else [],
        [f'import "google/protobuf/{file}.proto";' for file in sorted(writer.imports)],
        list(_options(previous.file.elements)) if previous else [],
        message,
    ]
    text = "\n\n".join("\n".join(part) for part in parts if part) + "\n"
    dropped = list(dict.fromkeys(previous.beyond_a_contract())) if previous else []
    return Export(text, sheet.omissions(), dropped)


def _options(elements: list[Any]) -> Iterator[str]:
    """The file's built-in options, such as `java_package`, which say where generated code goes."""
    for option in elements:
        if isinstance(option, ast.Option) and "(" not in option.name:
            value = option.value
            spelled = f'"{value}"' if isinstance(value, str) else getattr(value, "name", None)
            yield f"option {option.name} = {spelled or str(value).lower()};"


def _comment(text: str | None) -> list[str]:
    """A text as comment lines, or no lines if it would not read back unchanged."""
    lines = (text or "").split("\n")
    is_plain = text and all(line.isprintable() and line == line.rstrip() for line in lines)
    return [f"// {line}".rstrip() for line in lines] if is_plain else []


def _block(head: str, parts: Iterable[list[str]]) -> list[str]:
    body = "\n\n".join("\n".join(part) for part in parts if part)
    return [f"{head} {{", *textwrap.indent(body, "  ").split("\n"), "}"]


def _folded(name: str) -> str:
    """protoc refuses two names that are the same in JSON."""
    return name.replace("_", "").lower()


class _Numbers:
    """The field numbers of a message or enum.

    An earlier number is kept or reserved, never reused.
    """

    def __init__(self, old: ProtoDefinition | None, members: Iterable[Any]) -> None:
        elements = old.body.elements if old else []
        reserved = [e for e in elements if isinstance(e, ast.Reserved | ast.EnumReserved)]
        self._ranges = [text for statement in reserved for text in statement.ranges]
        self._names = [name for statement in reserved for name in statement.names]
        self._unused = {member.name: member.number for member in members}
        self._given: list[str] = []
        ends = (text.split()[-1] for text in self._ranges)
        self._last = max([0, *self._unused.values(), *(int(e) for e in ends if e.isdecimal())])

    def of(self, name: str) -> int:
        self._given.append(name)
        if name in self._unused:
            return int(self._unused.pop(name))
        self._last = _KEPT_FOR_PROTOC.stop if self._last + 1 in _KEPT_FOR_PROTOC else self._last + 1
        return int(self._last)

    def reserved(self) -> list[str]:
        numbers = [*self._ranges, *map(str, self._unused.values())]
        names = [f'"{name}"' for name in (*self._names, *self._unused) if name not in self._given]
        return [f"reserved {', '.join(listed)};" for listed in (numbers, names) if listed]


class _Writer:
    """Writes messages.

    In each method, `old` is the matching part of the previous file, and `label` is that part's name
    in the previous file's notes.
    """

    def __init__(self, previous: Previous | None) -> None:
        self._previous = previous
        self._notes = previous.file.notes if previous else Notes(None)
        self.imports: set[str] = set()

    def message(
        self, name: str, slots: list[Slot], old: ProtoDefinition | None, label: str
    ) -> list[str]:
        members = old.fields() if old else []
        earlier = {self._notes.name(child_label(label, f.name), f.name): f.name for f in members}
        Names(folded=_folded).give(slots, earlier, self._notes.exist)
        by_name, numbers = {field.name: field for field in members}, _Numbers(old, members)
        scope = Names(slot.name for slot in slots)
        nested: list[list[str]] = []
        lines = []
        for slot in slots:
            was = by_name.get(slot.name)
            inner = self._previous.type_of(was, old) if self._previous else None
            kind = self._field_type(slot, was, inner, child_label(label, slot.name), scope, nested)
            comment = _comment(slot.notes.get("description"))
            slot.notes.pop("description") if comment else None
            lines += [*comment, f"{kind} {slot.name} = {numbers.of(slot.name)}{_settings(slot)};"]
        return _block(f"message {name}", [*nested, numbers.reserved(), lines])

    def _field_type(
        self,
        slot: Slot,
        was: Member | None,
        old: ProtoDefinition | None,
        label: str,
        scope: Names,
        nested: list[list[str]],
    ) -> str:
        is_array = slot.kind == "array"
        value = slot.children[0] if is_array else slot
        label += ARRAY_ITEM if is_array else ""
        slot.leave("nullable", _NO_REQUIRED)
        if isinstance(was, ast.MapField) and slot.kind == "struct" and not slot.children:
            slot.left_out["type"] = "The previous file's map stays, which takes fewer values."
            return f"map<{was.key_type}, {self._imported(was.value_type) or 'string'}>"
        if value.kind == "struct" and value.children:
            kind = scope.new(old.body.name if old else pascal_case(slot.name), "")
            same = old if old and isinstance(old.body, ast.Message) else None
            nested.append(self.message(kind, value.children, same, label))
            value.reads_as("struct")
        elif self._is_enum(value, was, old):
            kind = scope.new(old.body.name if old else pascal_case(slot.name), "")
            nested.append(self._enum(kind, value, old, label, scope))
            value.reads_as("string")
        else:
            kind = self._simple(value, was.type if isinstance(was, ast.Field) else "")
        if is_array:
            slot.reads_as("array")
            if value.take("nullable") is False:
                value.notes["nullable"] = False
            return f"repeated {kind}"
        is_bare = isinstance(was, ast.Field) and was.cardinality is None
        return kind if value.children or "." in kind or is_bare else f"optional {kind}"

    def _is_enum(self, slot: Slot, was: Member | None, old: ProtoDefinition | None) -> bool:
        if was and not (old and isinstance(old.body, ast.Enum)):
            slot.leave("enum", "The previous file has no enum here, and its bytes would differ.")
            return False
        return slot.kind == "string" and bool(slot.peek("enum"))

    def _enum(
        self, name: str, slot: Slot, old: ProtoDefinition | None, label: str, scope: Names
    ) -> list[str]:
        members = [e for e in old.body.elements if isinstance(e, ast.EnumValue)] if old else []
        values, noted = slot.take("enum"), self._notes.values(label)
        earlier = {noted.get(member.name, member.name): member.name for member in members}
        # A registry drops the notes. A value's old symbol is then found by the name that it would
        # get.
        unclaimed = {member.name for member in members} - {*noted, *values}
        prefix = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).upper()
        own = Names([member.name for member in members], _folded)
        zero = next((scope.new(member.name) for member in members if member.number == 0), None)

        def symbol(value: str) -> str:
            wanted = f"{prefix}_{'_'.join(words_of(value)).upper() or 'VALUE'}"
            known = earlier.get(value) or (wanted if wanted in unclaimed else None)
            unclaimed.discard(wanted)
            return known if known and known == zero else scope.new(known or own.new(wanted))

        zero = zero or symbol("unspecified")
        unclaimed.discard(zero)
        symbols = {symbol(value): value for value in values}
        slot.notes["symbols"] = symbols
        if zero not in symbols and not re.search("UNSPECIFIED|UNKNOWN", zero):
            slot.leave("enum", f"The previous file's `{zero}` must stay, as the enum's zero.")
        numbers = _Numbers(old, [e for e in members if e.number])
        lines = [f"{found} = {numbers.of(found)};" for found in symbols if found != zero]
        return _block(f"enum {name}", [numbers.reserved(), [f"{zero} = 0;", *lines]])

    def _simple(self, slot: Slot, earlier: str) -> str:
        is_wide = slot.column.epoch_unit or (slot.kind == "integer" and not slot.column.type.exact)
        kind = "int64" if is_wide else "int32" if slot.kind == "integer" else _TYPES.get(slot.kind)
        slot.is_opaque = slot.kind == "array"
        if known_type(earlier) == str(slot.column.type) and self._imported(earlier):
            kind = earlier
            if re.search("(?i)uint|(?<!s)fixed", kind):
                slot.left_out["type"] = f"The previous file's `{kind}` stays, which has no sign."
        elif kind is None:
            slot.left_out["type"] = f"Protobuf has no {slot.kind}, so the field holds it as text."
        elif slot.kind == "smallint":
            slot.left_out["type"] = "Protobuf's smallest whole number has 32 bits."
        elif slot.is_opaque and slot.children[0].family is not Family.ANY:
            slot.left_out["type"] = "An array inside an array has items of any type in Protobuf."
        slot.reads_as(str(known_type(kind or "string")))
        return str(self._imported(kind or "string"))

    def _imported(self, kind: str) -> str | None:
        """The type, with its import added. None unless it is a scalar or comes with protoc."""
        if name := re.fullmatch(r"\.?google\.protobuf\.(\w+)", kind):
            self.imports.add(_IMPORTS.get(name[1], "wrappers"))
        return kind if known_type(kind) and (name or kind.islower()) else None


def _settings(slot: Slot) -> str:
    stated = []
    # `json_name` is only for a name that is no identifier, since others could clash with another
    # field's. In JSON, a name in brackets means an extension.
    if not is_identifier(slot.column.name) and not slot.column.name.startswith("["):
        stated.append(f"json_name = {json.dumps(slot.column.name, ensure_ascii=False)}")
    stated += ["deprecated = true"] if slot.column.deprecated else []
    return f" [{', '.join(stated)}]" if stated else ""
