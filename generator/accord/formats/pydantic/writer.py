"""A contract as a module of pydantic models."""

from __future__ import annotations

import json
import keyword
import re
from collections import defaultdict
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from accord.contract.model import Contract
from accord.contract.types import DATED, NUMERIC, Family
from accord.formats.pydantic.words import ARGUMENTS, DISTINCT, ITEM_ARGUMENTS, TYPES
from accord.formats.shared.exporting import (
    NO_FIXED_BOUND,
    NO_SUCH_PATTERN,
    Export,
    Names,
    Request,
    fixed_value,
    is_identifier,
    json_number,
    pascal_case,
    snake_case,
    spelled_pattern,
)
from accord.formats.shared.notes import as_comment
from accord.formats.shared.patterns import of_format
from accord.formats.shared.sheet import ExportSheet, Slot
from accord.rules.bounds import BOUNDS, whole_bounds

_MODULES = {
    "decimal": "Decimal",
    "typing": "Annotated Any Literal",
    "uuid": "UUID",
    "pydantic": "AfterValidator AwareDatetime BaseModel ConfigDict Field JsonValue NaiveDatetime "
    "StrictBool StrictFloat StrictInt",
}
_GLOBALS = frozenset(" ".join([*_MODULES.values(), "dt str bytes list dict"]).split())
# A field with one of these names would hide an attribute of pydantic's BaseModel.
_OF_BASE_MODEL = re.compile(
    r"Config|construct|copy|from_orm|json|parse_(file|obj|raw)|schema(_json)?|update_forward_refs"
    r"|validate|model_(computed_fields|config|construct|copy|dump.*|extra|fields(_set)?|json_schema"
    r"|parametrized_name|post_init|rebuild|validate.*)"
)
_DISTINCT = """def _distinct(items: list[Any]) -> list[Any]:
    present = [item for item in items if item is not None]
    if any(item in present[:place] for place, item in enumerate(present)):
        raise ValueError("an item is repeated")
    return items"""
_WIDTH = 88


def pydantic_export(contract: Contract, request: Request) -> Export:
    sheet = ExportSheet(contract, "pydantic")
    module = _Module(sheet)
    head = [_docstring(contract.description)] if contract.description else []
    head += ['model_config = ConfigDict(extra="forbid")'] if contract.is_closed else []
    module.model(contract.name, sheet.slots, head)
    code = "\n\n\n".join([_DISTINCT, *module.classes] if module.needs_distinct else module.classes)
    text = f"{as_comment(sheet.notes(), '#')}\n{_imports(code)}\n\n\n{code}\n"
    return Export(text, sheet.omissions())


def _imports(code: str) -> str:
    outside_strings = re.sub(r'""".*?"""|"(?:\\.|[^"\\])*"', "", code, flags=re.DOTALL)
    used = set(re.findall(r"\w+", outside_strings))
    groups = defaultdict(list, {False: ["import datetime as dt"] if "dt" in used else []})
    for module, offered in _MODULES.items():
        if names := [name for name in offered.split() if name in used]:
            line = f"from {module} import {', '.join(names)}"
            split = "".join([f"from {module} import (\n", *(f"    {n},\n" for n in names), ")"])
            groups[module == "pydantic"].append(line if len(line) <= _WIDTH else split)
    return "\n\n".join("\n".join(lines) for lines in groups.values() if lines)


def _docstring(text: str) -> str:
    is_plain = text.isprintable() and not re.search(r'["\\]', text)
    return f'"""{text}"""' if is_plain else _literal(text)


def _literal(value: Any) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, Decimal):
        return str(int(value)) if value == int(value) else f'Decimal("{value:f}")'
    if isinstance(value, date | time):
        kind = "datetime" if isinstance(value, datetime) else type(value).__name__
        return f'dt.{kind}.fromisoformat("{value.isoformat()}")'
    return repr(value)


def _spelled(name: str) -> str:
    plain = name if is_identifier(name) and name[0] != "_" else snake_case(name)
    if plain.startswith(("model_dump", "model_validate")):
        return f"field_{plain}"
    is_taken = keyword.iskeyword(plain) or plain in _GLOBALS or _OF_BASE_MODEL.fullmatch(plain)
    return f"{plain}_" if is_taken else plain


def _call(arguments: dict[str, Any]) -> list[str]:
    return [f"{key}={_literal(value)}" for key, value in arguments.items()]


class _Module:
    def __init__(self, sheet: ExportSheet) -> None:
        self._sheet = sheet
        fields = (_spelled(inner.name) for slot in sheet.slots for inner in slot.walk())
        self._class_names = Names([*_GLOBALS, *keyword.kwlist, *fields])
        self.classes: list[str] = []
        self.needs_distinct = False

    def model(self, title: str, slots: list[Slot], head: list[str]) -> str:
        name = self._class_names.new(pascal_case(title), "")
        Names().give(slots, {}, spelled=_spelled)
        body = [*(f"    {line}\n" for line in head), *map(self._field, slots)]
        self.classes.append("\n".join([f"class {name}(BaseModel):", *body]))
        return name

    def _field(self, slot: Slot) -> str:
        name, slot.name = slot.name, slot.column.name
        kind, constraints = self._type(slot, slot.name)
        is_required = self._is_required(slot)
        default = None if kind.startswith("Decimal") else slot.take_default()
        arguments = {} if is_required and default is None else {"default": default}
        arguments |= {} if name == slot.name else {"alias": slot.name}
        arguments |= constraints | {"deprecated": True} if slot.take_deprecated() else constraints
        if "description" in slot.notes:
            arguments["description"] = slot.notes.pop("description")
        start = f"    {name}: {kind}{'' if is_required or kind == 'Any' else ' | None'}"
        if list(arguments) in ([], ["default"]):
            return start + "".join(f" = {_literal(value)}" for value in arguments.values())
        line = f"{start} = Field({', '.join(_call(arguments))})"
        split = [f"{start} = Field(", *(f"        {a}," for a in _call(arguments)), "    )"]
        return line if len(line) <= _WIDTH else "\n".join(split)

    def _is_required(self, slot: Slot) -> bool:
        if slot.family in (Family.ANY, Family.JSON):
            slot.leave("nullable", "None is among the values of its type in pydantic.")
            return False
        return slot.take_required()

    def _type(self, slot: Slot, title: str) -> tuple[str, dict[str, Any]]:
        """An annotation, and arguments for `Field`."""
        if slot.kind == "array":
            return self._list(slot, title)
        if slot.children:
            slot.reads_as("struct")
            return self.model(title, slot.children, []), {}
        name = (
            "whole number" if slot.family is Family.WHOLE or slot.column.epoch_unit else slot.kind
        )
        name = {"float": "double", "real": "double", "number": "decimal"}.get(name, name)
        is_sized = slot.kind == "decimal" and slot.column.type.size
        if is_sized and slot.column.type.size == slot.column.type.scale:
            slot.left_out["type"], is_sized = "pydantic counts the 0 of 0.5 as a digit.", False
        slot.reads_as(str(slot.column.type) if is_sized else name)
        arguments = self._text(slot) if slot.kind == "string" else _limits(slot)
        if is_sized:
            digits = slot.column.type
            arguments = {"max_digits": digits.size, "decimal_places": digits.scale} | arguments
        if slot.peek("enum") and (
            slot.kind in ("string", "boolean") or slot.family is Family.WHOLE
        ):
            return f"Literal[{', '.join(map(_literal, slot.take('enum')))}]", arguments
        # pydantic would compare a time that has a zone by its clock face.
        return "NaiveDatetime" if name == "timestamp" and arguments else TYPES[name], arguments

    def _list(self, slot: Slot, title: str) -> tuple[str, dict[str, Any]]:
        (item,) = slot.children
        kind, arguments = self._type(item, f"{title} item")
        kind = f"Annotated[{kind}, Field({', '.join(_call(arguments))})]" if arguments else kind
        kind = f"list[{kind}{'' if self._is_required(item) or kind == 'Any' else ' | None'}]"
        slot.reads_as("array")
        if slot.take("unique_items"):
            kind, self.needs_distinct = f"Annotated[{kind}, {DISTINCT}]", True
        counts = ((name, slot.take(key)) for key, name in ITEM_ARGUMENTS.items())
        return kind, {name: count for name, count in counts if count is not None}

    def _text(self, slot: Slot) -> dict[str, Any]:
        arguments = {key: slot.take(key) for key in ("min_length", "max_length")}
        if stated := slot.peek("pattern"):
            arguments["pattern"] = spelled_pattern(self._sheet, stated, "rust")
            slot.leave("pattern", None if arguments["pattern"] else NO_SUCH_PATTERN)
        if arguments.get("pattern"):
            slot.leave("format", "A field has one pattern in pydantic, and `pattern` took it.")
        elif name := slot.take("format"):
            arguments["pattern"] = of_format(name, "rust")
        return {key: value for key, value in arguments.items() if value is not None}


def _limits(slot: Slot) -> dict[str, Any]:
    if slot.family not in (*NUMERIC, *DATED, Family.TIME):
        return {}
    stated = slot.take_bounds() if slot.family in NUMERIC else {}
    if slot.family not in NUMERIC:
        stated = {key: fixed_value(slot.take(key), slot.column) for key in BOUNDS}
    if slot.family is Family.WHOLE and any(bound != int(bound) for bound in stated.values()):
        low, high = whole_bounds(stated)
        stated = {key: end for key, end in (("min", low), ("max", high)) if isinstance(end, int)}
    is_float = slot.kind in ("float", "real", "double")
    step = slot.peek("multiple_of")
    if step and not is_float and (slot.family is not Family.WHOLE or step == int(step)):
        stated["multiple_of"] = slot.take("multiple_of")
    stated = {key: json_number(value) if is_float else value for key, value in stated.items()}
    for key in (key for key, value in stated.items() if value is None):
        slot.leave(key, NO_FIXED_BOUND)
    return {ARGUMENTS[key]: value for key, value in stated.items() if value is not None}
