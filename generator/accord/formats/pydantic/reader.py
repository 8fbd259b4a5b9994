"""The last model of a Python file as columns. The file is parsed, and never run."""

from __future__ import annotations

import ast
from pathlib import Path
from typing import Any

from accord.contract.origin import Origin
from accord.diagnostics import InputError, Position, display_path, problem
from accord.formats.pydantic.words import ARGUMENTS, DISTINCT, ITEM_ARGUMENTS, TYPES
from accord.formats.registry import Schema, with_notes
from accord.formats.shared.building import mapping_of, node_of
from accord.formats.shared.constraints import Columns, child_label
from accord.formats.shared.notes import Notes, from_comment
from accord.yamltree.nodes import Node, Scalar
from accord.yamltree.parse import MAX_CONTRACT_BYTES, decode, read_bytes

_PLAIN = {"int": "whole number", "float": "double", "bool": "boolean", "StrictStr": "string"}
_TYPES = {written.rpartition(".")[2]: name for name, written in TYPES.items()} | _PLAIN
_TYPES |= {"dict": "struct", "NaiveDatetime": "timestamp"}
_HARMLESS = (
    "default_factory",
    "examples",
    "frozen",
    "json_schema_extra",
    "repr",
    "strict",
    "title",
)
_LITERAL_TYPES = {str: "string", int: "whole number", bool: "boolean"}


def pydantic_schema(path: Path) -> Schema:
    file = display_path(path)
    text = decode(read_bytes(path, MAX_CONTRACT_BYTES), file)
    try:
        module = ast.parse(text)
    except (SyntaxError, ValueError, MemoryError) as error:
        place = Position(file, getattr(error, "lineno", None) or 1)
        raise problem(place, f"Invalid Python: {error.args[0]}. Mend the syntax here.") from error
    models = {
        found.name: found
        for found in module.body
        if isinstance(found, ast.ClassDef) and "BaseModel" in map(_last_name, found.bases)
    }
    others = [found for found in module.body if isinstance(found, ast.ClassDef)][-1:]
    if not others or others[0].name not in models:
        message = "The file's last class must derive from BaseModel itself. Make it so."
        raise problem(Position(file, others[0].lineno if others else 1), message)
    (root,), reader = others, _Models(file, models, Notes(from_comment(text, "#", file)))
    columns = node_of(reader.at(root), reader.fields(root, "", ()))
    settings = (ast.unparse(line) for line in root.body if isinstance(line, ast.Assign))
    is_closed = any("extra='forbid'" in line or "'extra': 'forbid'" in line for line in settings)
    schema = Schema(columns, reader.columns.rules, reader.at(root) if is_closed else None)
    return with_notes(
        schema, reader.notes, Origin("pydantic"), ast.get_docstring(root, clean=False)
    )


def _last_name(node: ast.expr) -> str:
    return ast.unparse(node).rpartition(".")[2]


def _is_field(node: ast.expr | None) -> bool:
    return isinstance(node, ast.Call) and _last_name(node.func) == "Field"


class _Models:
    def __init__(self, file: str, models: dict[str, ast.ClassDef], notes: Notes) -> None:
        self._file, self._models, self.notes = file, models, notes
        self.columns = Columns()

    def at(self, node: ast.expr | ast.stmt | ast.keyword) -> Scalar:
        return Scalar(self._file, node.lineno - 1, node.col_offset, ast.unparse(node)[:200], '"')

    def _unknown(self, node: ast.expr, what: str) -> InputError:
        message = (
            f"Accord does not run the file, so it can't tell the {what} `{self.at(node).text}`."
        )
        return problem(self.at(node).position, f"{message} Write it out.")

    def fields(self, model: ast.ClassDef, parent: str, within: tuple[str, ...]) -> list[Node]:
        fields: list[Node] = []
        for line in model.body:
            if isinstance(line, ast.FunctionDef) and "validator" in ast.unparse(line):
                self.columns.unenforced(self.at(line), parent, line.name, "It is Python code.")
            if not isinstance(line, ast.AnnAssign) or ast.unparse(line.target).startswith("_"):
                continue
            given = line.value.keywords if isinstance(line.value, ast.Call) else []
            aliases = [
                self._value(k.value) for k in given if k.arg in ("alias", "validation_alias")
            ]
            name = str(next(iter(aliases), ast.unparse(line.target)))
            label = child_label(parent, name)
            column = self._column(line.annotation, label, (*within, model.name))
            if isinstance(line.value, ast.Call) and _is_field(line.value):
                self._constrain(column, line.value, label)
            elif line.value:
                column["default"] = self._value(line.value)
            fields.append(mapping_of(self.at(line), {"name": name, **column}))
        return fields

    def _column(self, node: ast.expr, label: str, within: tuple[str, ...]) -> dict[str, Any]:
        self.columns.admit(self.at(node), label)
        if isinstance(node, ast.BinOp) and ast.unparse(node.right) == "None":
            return self._column(node.left, label, within) | {"nullable": None}
        if isinstance(node, ast.Subscript):
            return self._generic(node, label, within)
        name = _last_name(node).strip("'")
        if name in self._models:
            fields = None if name in within else self.fields(self._models[name], label, within)
            return {"type": "struct", "fields": fields, "nullable": False}
        if name not in _TYPES:
            raise self._unknown(node, "type")
        return {"type": _TYPES[name], "nullable": None if name in ("Any", "JsonValue") else False}

    def _generic(self, node: ast.Subscript, label: str, within: tuple[str, ...]) -> dict[str, Any]:
        name = _last_name(node.value).lower()
        first, *rest = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        if name == "optional":
            return self._column(first, label, within) | {"nullable": None}
        if name == "dict":
            return {"type": "struct", "nullable": False}
        if name == "list":
            items = mapping_of(self.at(first), self._column(first, f"{label}[]", within))
            return {"type": "array", "items": items, "nullable": False}
        if name == "literal":
            values = list(map(self._value, [first, *rest]))
            kind = _LITERAL_TYPES.get(type(values[0]))
            return {"type": kind, "enum": values, "nullable": None if None in values else False}
        if name != "annotated":
            raise self._unknown(node, "type")
        column = self._column(first, label, within)
        for extra in rest:
            if isinstance(extra, ast.Call) and _is_field(extra):
                self._constrain(column, extra, label)
            elif ast.unparse(extra) == DISTINCT:
                column["unique_items"] = True
            else:
                self.columns.unenforced(self.at(extra), label, "validator", "It is Python code.")
        return column

    def _constrain(self, column: dict[str, Any], call: ast.Call, label: str) -> None:
        known = ITEM_ARGUMENTS if column["type"] == "array" else ARGUMENTS
        keys = {name: key for key, name in known.items()}
        keys |= {name: name for name in ("default", "description", "deprecated")}
        stated = {k.arg: k.value for k in call.keywords if k.arg not in _HARMLESS}
        if call.args and ast.unparse(call.args[0]) != "...":
            stated["default"] = call.args[0]
        for name, given in stated.items():
            if name in keys:
                column[keys[name]] = self._value(given)
            elif name == "pattern":
                column |= self.notes.pattern_keys(str(self._value(given)))
            elif name == "max_digits" and "decimal_places" in stated:
                digits = self._value(given), self._value(stated["decimal_places"])
                column["type"] = "decimal({},{})".format(*digits)
            elif not str(name).endswith("alias") and not (
                name == "decimal_places" and "max_digits" in stated
            ):
                reason = "Accord has no such rule."
                self.columns.unenforced(self.at(given), label, str(name), reason)

    def _value(self, node: ast.expr) -> Any:
        """A constant, or the text from which a decimal or a time is made."""
        is_made = isinstance(node, ast.Call) and _last_name(node.func) in (
            "Decimal",
            "fromisoformat",
        )
        try:
            return ast.literal_eval(
                node.args[0] if isinstance(node, ast.Call) and is_made else node
            )
        except (ValueError, IndexError, TypeError):
            raise self._unknown(node, "value") from None
