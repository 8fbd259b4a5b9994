"""ODCS properties."""

from __future__ import annotations

import re
from typing import Any

from accord.contract.types import Family, recognise_type
from accord.contract.values import items_of, text_of
from accord.diagnostics import Report, problem, suggest
from accord.formats.native.columns import is_physical_type
from accord.formats.odcs.references import Relationships
from accord.formats.shared.building import View, is_true, lookup, mapping_of, node_of, required_by
from accord.formats.shared.constraints import Columns, child_label, type_of
from accord.formats.shared.quality import Quality
from accord.formats.shared.standards import take_settings, with_settings
from accord.yamltree.nodes import Mapping, Node

CARRIED = "x-odcs"
ELEMENT_DOCUMENTATION = "id businessName synonyms authoritativeDefinitions customProperties".split()
_DOCUMENTATION = (
    ELEMENT_DOCUMENTATION
    + """primaryKeyPosition partitioned partitionKeyPosition
encryptedName transformSourceObjects transformLogic transformDescription criticalDataElement
semanticType map""".split()
)
_OPTIONS_DOCUMENTATION = (
    "elementType distanceMetric embeddingModel embeddingModelVersion normalized"
)
_LOGICAL = {"integer": "whole number", "object": "struct", "vector": "array"}
_WIDTHS = {"i16": "smallint", "i32": "integer", "i64": "bigint", "f32": "real", "f64": "double"}
# These physical types are kept as written, since Accord's own name would give another type.
_KEPT_AS_WRITTEN = re.compile(
    r"jsonb|n?char\b|bpchar|character\b(?! varying)|map|struct.|timestamp\("
)


def column_type(logical: str | None, physical: str | None) -> dict[str, str]:
    """A column's type keys.

    A physical type is often another system's, so a type that Accord knows becomes `type`, which is
    translated for the adapter.
    """
    found = recognise_type(physical) if physical else None
    family = logical and _LOGICAL.get(logical.lower(), logical)
    if not physical or not (found or is_physical_type(physical)):
        return {"type": family} if family else {}
    if found is None:
        return {"physical_type": physical} | ({"type": family} if family else {})
    names_family = found.kind in ("number", "decimal") or physical.lower() in (
        "object",
        "map",
        "struct",
        "record",
    )
    if (found.exact and not _KEPT_AS_WRITTEN.match(physical.lower())) or names_family:
        return {"type": physical}
    return {"type": physical, "physical_type": physical}


def is_measure(node: Node) -> bool:
    kind = lookup(node, "semanticType")
    return bool(kind and text_of(kind).lower() == "measure")


class Properties:
    def __init__(self, quality: Quality, references: Relationships, report: Report) -> None:
        self.columns = Columns()
        self.quality = quality
        self.references = references
        self.report = report
        self.measures: list[Node] = []

    def read(self, node: Node | None, parent: str = "", required: Node | None = None) -> list[Node]:
        names = {text_of(name): name for name in items_of(required)} if required else {}
        found: list[Node] = []
        for item in items_of(node) if node else ():
            with self.report.collecting():
                if is_measure(item):
                    self.measures.append(item)
                    reason = "It is a measure, which is no column."
                    for rule in items_of(lookup(item, "quality") or node_of(item, [])):
                        self.columns.unenforced(rule, "", "quality", reason)
                else:
                    found.append(self._named(item, parent, names))
        for missing in names.values():
            self.columns.unenforced(missing, parent, "required", "`properties` does not list it.")
        return found

    def _named(self, item: Node, parent: str, required: dict[str, Node]) -> Node:
        view = View(item, "an ODCS property", self.report)
        name, physical = view.take("name"), view.take("physicalName")
        stored = physical or name
        if stored is None:
            raise problem(item.position, "The property has no `name`. Add it.")
        renamed = {"name": name} if name and text_of(name) != text_of(stored) else {}
        column = self._property(item, view, child_label(parent, text_of(stored).strip()), renamed)
        if listed := required.pop(text_of(name or stored), None):
            column["nullable"] = node_of(listed, False)
        return mapping_of(item, {"name": stored, **column})

    def _property(
        self, item: Node, view: View, label: str, carried: dict[str, Any]
    ) -> dict[str, Any]:
        self.columns.admit(item, label)
        settings = take_settings(view)
        options = View(view.take("logicalTypeOptions"), "logicalTypeOptions", self.report)
        column = with_settings(self._type(view, options), settings)
        self.columns.constrain(options, column, label)
        if values := view.take("enum"):
            entries = items_of(values)
            column["enum"] = node_of(values, [lookup(entry, "value") or entry for entry in entries])
            described = any(isinstance(e, Mapping) and len(e.pairs) > 1 for e in entries)
            carried |= {"enum": values} if described else {}
        # Many files put these beside `logicalTypeOptions`, and not under it.
        self.columns.constrain(view, column, label)
        if size := options.take("dimensions"):
            column |= {"min_items": size, "max_items": size}
        for key, keyword in (
            ("unique", "unique"),
            ("primary_key", "primaryKey"),
            ("deprecated", "deprecated"),
        ):
            if is_true(stated := view.take(keyword, f"is{keyword}")):
                column.setdefault(key, stated)
        if required := required_by(view):
            column["nullable"] = node_of(required, False)
        for key in ("description", "classification", "examples", "tags"):
            if (node := view.take(key)) and items_of(node):
                column.setdefault(key, node)
        column.setdefault("timezone", options.take("defaultTimezone"))
        self._nested(view, options, column, label)
        self.columns.rules += self.references.rules(view.take("relationships"), label)
        self.columns.rules += self.quality.rules(view.take("quality"), label)
        more = options.rest(_OPTIONS_DOCUMENTATION.split())
        carried |= view.rest(_DOCUMENTATION) | ({"logicalTypeOptions": more} if more else {})
        return column | {CARRIED: carried} if carried else column

    def _type(self, view: View, options: View) -> dict[str, Any]:
        logical, physical = view.take("logicalType"), view.take("physicalType")
        written = text_of(logical) if logical else None
        if logical and written and written.lower() not in _LOGICAL and not recognise_type(written):
            choices = suggest(
                written, "string date timestamp time number integer object array boolean".split()
            )
            raise problem(logical.position, f"`{written}` is not a logical type. {choices}")
        column = column_type(written, text_of(physical).strip() if physical else None)
        width = options.peek("format")
        if width and not physical and text_of(width) in _WIDTHS:
            column["type"] = _WIDTHS[options.text("format") or ""]
        zoned = is_true(options.take("timezone"))
        if zoned and not physical and type_of(column).family is Family.TIMESTAMP:
            column["type"] = "timestamptz"
        at = physical or logical
        return {key: node_of(at, value) for key, value in column.items()} if at else {}

    def _nested(self, view: View, options: View, column: dict[str, Any], label: str) -> None:
        items, properties, required = (
            view.take("items"),
            view.take("properties"),
            options.take("required"),
        )
        for node, kind in ((items, "array"), (properties, "struct")):
            if node and type_of(column).kind != kind:
                stored = column.get("physical_type") or column.get("type")
                column |= {"type": node_of(node, kind), "physical_type": stored}
        if items:
            inner = View(items, "ODCS items", self.report)
            inner.take("name", "physicalName")
            column["items"] = mapping_of(items, self._property(items, inner, f"{label}[]", {}))
        if fields := self.read(properties, label, required):
            column["fields"] = fields
