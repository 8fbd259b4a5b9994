"""A contract as an Avro record."""

from __future__ import annotations

from typing import Any

from accord.contract.model import ARRAY_ITEM, Contract
from accord.contract.types import NUMERIC, Family
from accord.formats.avro.previous import read_previous, reads_as
from accord.formats.native.writer import given
from accord.formats.shared.constraints import child_label
from accord.formats.shared.exporting import (
    Export,
    Names,
    Request,
    as_json,
    is_identifier,
    pascal_case,
)
from accord.formats.shared.notes import KEY, Notes
from accord.formats.shared.sheet import ExportSheet, Slot

Type = Any
_TYPES: dict[str, Type] = {
    "string": "string",
    "uuid": {"type": "string", "logicalType": "uuid"},
    "boolean": "boolean",
    "real": "float",
    "binary": "bytes",
    "date": {"type": "int", "logicalType": "date"},
    "time": {"type": "long", "logicalType": "time-micros"},
    "timestamp": {"type": "long", "logicalType": "local-timestamp-micros"},
    "timestamptz": {"type": "long", "logicalType": "timestamp-micros"},
}
_EPOCHS: dict[str, Type] = {"s": "long", "ms": {"type": "long", "logicalType": "timestamp-millis"}}


def avro_export(contract: Contract, request: Request) -> Export:
    sheet = ExportSheet(contract, "Avro")
    old, notes = read_previous(request.previous) if request.previous else ({}, Notes(None))
    record = _Writer(notes).record(sheet.slots, pascal_case(contract.name), old, "")
    fields = record.pop("fields")
    record |= given({"doc": contract.description}) | _extras(old)
    record |= {"fields": fields, KEY: sheet.notes()}
    return Export(as_json(record), sheet.omissions())


def _extras(old: dict[str, Any]) -> dict[str, Any]:
    """What another tool wrote beside Avro's own keys, such as a tag that asks for encryption."""
    own = ("type", "name", "namespace", "doc", "fields", "symbols", "default", KEY)
    return {key: value for key, value in old.items() if key not in own}


def _part(old: Type, kind: str) -> dict[str, Any]:
    """The earlier type if it is of this `kind`, or else the member of its union that is."""
    members = old if isinstance(old, list) else [old]
    return next((m for m in members if isinstance(m, dict) and m.get("type") == kind), {})


class _Writer:
    """Writes Avro types.

    In each method, `old` is the matching part of the previous schema, and `label` is that part's
    name in the previous schema's notes.
    """

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._names = Names()
        self._defined: dict[str, Type] = {}

    def _named(self, kind: str, wanted: str, old: Type, **rest: Any) -> Type:
        """Defines a named type.

        If the previous schema used it twice and both uses still agree, the second use gets only the
        name.
        """
        name = _part(old, kind).get("name", wanted)
        if self._defined.get(name) == {"type": kind, "name": name, **rest} and _part(old, kind):
            return name
        name = self._names.new(name, "")
        return self._defined.setdefault(name, {"type": kind, "name": name, **rest})

    def record(self, slots: list[Slot], name: str, old: Type, label: str) -> Type:
        listed = _part(old, "record").get("fields", ())
        earlier = {self._notes.name(child_label(label, f["name"]), f["name"]): f for f in listed}
        written = {name: field["name"] for name, field in earlier.items()}
        Names().give(slots, written, self._notes.exist)
        if not label:
            name = self._names.new(old.get("name", name))
        fields = [self._field(s, name, earlier.get(s.column.name, {}), label) for s in slots]
        if not label:
            return {"type": "record", "name": name, "fields": fields}
        return self._named("record", name, old, **_extras(_part(old, "record")), fields=fields)

    def _field(self, slot: Slot, owner: str, old: dict[str, Any], parent: str) -> dict[str, Any]:
        name = owner.rpartition(".")[2] + pascal_case(slot.name)
        kind = self._type(slot, name, old.get("type"), child_label(parent, slot.name))
        is_required = slot.take_required()
        default = None if slot.kind == "decimal" and slot.column.type.size else slot.take_default()
        field: dict[str, Any] = {"name": slot.name, "type": kind}
        if default is not None:
            field |= {"type": kind if is_required else _union(kind, "null"), "default": default}
        elif not is_required:
            field |= {"type": _union("null", kind), "default": None}
        elif "default" in slot.notes and old.get("default") == slot.notes["default"]:
            field["default"] = slot.notes.pop("default")
        elif "default" in slot.notes:
            slot.left_out["default"] = "Only a text, a boolean or a plain number can be one there."
        aliases = slot.notes.get("x-aliases")
        if isinstance(aliases, list) and all(is_identifier(str(alias)) for alias in aliases):
            field["aliases"] = slot.notes.pop("x-aliases")
        return (
            field
            | {k: v for k, v in _extras(old).items() if k not in field}
            | given({"doc": slot.notes.pop("description", None)})
        )

    def _type(self, slot: Slot, name: str, old: Type, label: str) -> Type:
        kind: Type
        if slot.kind == "array":
            (item,), earlier = slot.children, _part(old, "array").get("items")
            inner = self._type(item, f"{name}Item", earlier, label + ARRAY_ITEM)
            kind = {
                "type": "array",
                "items": inner if item.take_required() else _union("null", inner),
            }
        elif slot.children:
            kind = self.record(slot.children, name, old, label)
        else:
            kind = self._enum(slot, name, old) or self._kept(slot, old) or self._simple(slot, name)
        slot.reads_as(reads_as(self._defined.get(kind, kind) if isinstance(kind, str) else kind))
        return kind

    def _enum(self, slot: Slot, name: str, old: Type) -> Type:
        values = slot.peek("enum")
        if not values or slot.kind != "string":
            return None
        if odd := [value for value in values if not is_identifier(value)]:
            slot.leave("enum", f"`{odd[0]}` can't be a symbol in Avro, so the field is a string.")
        elif old and not _part(old, "enum"):
            slot.leave("enum", "The previous schema has a string here, which no enum can read.")
        else:
            fallback = _part(old, "enum").get("default")
            kept = {"default": fallback} if fallback in values else {}
            return self._named("enum", name, old, symbols=list(slot.take("enum")), **kept)
        return None

    def _kept(self, slot: Slot, old: Type) -> Type:
        """The previous type, if it only spells the same type differently, as in milliseconds."""
        members = [m for m in (old if isinstance(old, list) else [old]) if m not in ("null", None)]
        kind = members[0] if len(members) == 1 else members
        is_named = any(isinstance(m, dict) and m["type"] in ("enum", "record") for m in members)
        stated = "timestamp" if slot.kind == "timestamptz" else slot.notes.get("type", "any")
        is_plain = kind == "string" or slot.column.epoch_unit or slot.peek("format")
        lacks_zone = slot.kind == "timestamptz" and "local-" in str(kind)
        if not members or is_named or is_plain or lacks_zone or reads_as(kind) != stated:
            return None
        if stated in ("any", "struct") or (stated == "binary" and kind != "bytes"):
            slot.left_out["type"] = "The previous schema's type stays, which takes fewer values."
        if fixed := _part(kind, "fixed"):
            rest = {key: value for key, value in fixed.items() if key not in ("type", "name")}
            return self._named("fixed", "", old, **rest) if kind is fixed else None
        return kind

    def _simple(self, slot: Slot, name: str) -> Type:
        data_type = slot.column.type
        if unit := slot.column.epoch_unit:
            return _EPOCHS[unit]
        if slot.kind == "string" and slot.peek("format") == "uuid":
            return _TYPES[slot.take("format")]
        if slot.kind in _TYPES:
            return _TYPES[slot.kind]
        if slot.kind == "interval":
            return self._named("fixed", name, None, size=12, logicalType="duration")
        if slot.kind == "decimal" and data_type.size:
            digits = {"precision": data_type.size, "scale": data_type.scale}
            return {"type": "bytes", "logicalType": "decimal", **digits}
        if slot.kind == "smallint":
            slot.left_out["type"] = "Avro's smallest whole number has 32 bits."
        if slot.family is Family.WHOLE:
            return "int" if data_type.exact and slot.kind != "bigint" else "long"
        if slot.kind in ("decimal", "number"):
            slot.left_out["type"] = "A double stands in. For exact digits, give the type a size."
        if slot.family in NUMERIC:
            return "double"
        slot.left_out["type"] = "Avro needs an exact type, so the field holds its JSON as a string."
        return "string"


def _union(*kinds: Type) -> list[Type]:
    return [member for kind in kinds for member in (kind if isinstance(kind, list) else [kind])]
