"""JSON Schema's validation keywords, which ODCS and the Data Contract Specification borrow."""

from __future__ import annotations

from typing import Any

from accord.contract.types import ANY, DATED, NUMERIC, DataType, Family, recognise_type
from accord.contract.values import squash, text_of
from accord.diagnostics import problem
from accord.formats.shared.building import View, external, is_true, node_of, rule_of
from accord.formats.shared.date_formats import as_regular_expression, in_iso_form
from accord.rules.bounds import BOUNDS
from accord.rules.text import FORMATS
from accord.yamltree.nodes import Node, Scalar

_ORDERED = {*NUMERIC, *DATED, Family.TIME}
_KEYWORDS = {
    "minimum": ("min", _ORDERED),
    "maximum": ("max", _ORDERED),
    "exclusiveMinimum": ("exclusive_min", _ORDERED),
    "exclusiveMaximum": ("exclusive_max", _ORDERED),
    "multipleOf": ("multiple_of", NUMERIC),
    "minLength": ("min_length", {Family.TEXT}),
    "maxLength": ("max_length", {Family.TEXT}),
    "pattern": ("pattern", {Family.TEXT}),
    "minItems": ("min_items", {Family.ARRAY}),
    "maxItems": ("max_items", {Family.ARRAY}),
    "uniqueItems": ("unique_items", {Family.ARRAY}),
    "enum": ("enum", {*_ORDERED, Family.TEXT, Family.BOOLEAN}),
}
KEYWORDS = {key: keyword for keyword, (key, _) in _KEYWORDS.items()}
_FORMATS = {squash(name): name for name in FORMATS} | {"url": "uri"}
_MOST_FIELDS = 100_000
_DEEPEST = 24


class Columns:
    """Collects one schema's rules. It limits the fields, which references can multiply."""

    def __init__(self) -> None:
        self.rules: list[Node] = []
        self._count = 0

    def admit(self, at: Node, label: str) -> None:
        self._count += 1
        if self._count > _MOST_FIELDS or label.count(".") + label.count("[]") > _DEEPEST:
            limits = f"{_MOST_FIELDS:,} fields or {_DEEPEST} levels"
            raise problem(at.position, f"The schema expands past {limits}. Flatten it.")

    def unenforced(self, at: Node, label: str, keyword: str, reason: str) -> None:
        self.rules.append(
            external(
                at,
                child_label(f"schema.{label}".rstrip("."), keyword),
                reason,
                {keyword: at},
                label or None,
            )
        )

    def constrain(self, view: View, column: dict[str, Any], label: str) -> None:
        """Moves the keywords from `view` to `column`, whose type is already set."""
        data_type, written_as = type_of(column), view.peek("format")
        for keyword, (key, families) in _KEYWORDS.items():
            if (node := view.take(keyword)) is None:
                continue
            if data_type.family not in families and data_type.family is not Family.ANY:
                self.unenforced(node, label, keyword, f"It can't apply to a {data_type} column.")
            elif key.startswith("exclusive_") and text_of(node).lower() in ("true", "false"):
                # Before ODCS 3.1 and JSON Schema draft 6, this qualified the plain bound.
                bound = key.removeprefix("exclusive_")
                if is_true(node) and bound in column:
                    column[key] = column.pop(bound)
            elif written_as and key in BOUNDS and data_type.family not in NUMERIC:
                column[key] = node_of(node, in_iso_form(text_of(node), text_of(written_as)))
            else:
                column[key] = node
        for keyword in ("minProperties", "maxProperties"):
            if node := view.take(keyword):
                self.unenforced(node, label, keyword, "A warehouse's struct has fixed fields.")
        if node := view.take("format"):
            self._format(node, column, label, data_type)

    def _format(self, node: Node, column: dict[str, Any], label: str, data_type: DataType) -> None:
        known = known_format(text_of(node))
        if data_type.family not in (Family.TEXT, Family.ANY):
            column["x-format"] = node
        elif known:
            column["format"] = Scalar(node.file, node.line, node.column, known)
        elif pattern := as_regular_expression(text_of(node)):
            rule = {"check": "pattern", "field": label, "pattern": pattern}
            note = "It checks how the text is written, and not that each month has that day."
            self.rules.append(rule_of(node, rule, f"schema.{label}.format", note))
        else:
            self.unenforced(node, label, "format", f"Accord checks only {', '.join(FORMATS)}.")


def known_format(text: str) -> str | None:
    return "date" if text.lower() == "yyyy-mm-dd" else _FORMATS.get(squash(text))


def type_of(column: dict[str, Any]) -> DataType:
    stated = column.get("type") or ""
    return recognise_type(stated.text if isinstance(stated, Scalar) else stated) or ANY


def child_label(parent: str, name: str) -> str:
    return f"{parent}.{name}" if parent else name
