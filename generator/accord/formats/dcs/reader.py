"""A Data Contract Specification document, as one contract for each model."""

from __future__ import annotations

from typing import Any

from accord.contract.quantities import parse_duration
from accord.contract.values import items_of, squash, text_of
from accord.diagnostics import Report
from accord.formats.shared import standards
from accord.formats.shared.building import (
    View,
    external,
    is_true,
    lookup,
    mapping_of,
    node_of,
    pairs_of,
    required_by,
)
from accord.formats.shared.constraints import Columns, child_label
from accord.formats.shared.links import Links, is_remote
from accord.formats.shared.quality import Quality
from accord.yamltree.nodes import Mapping, Node, Scalar

_CARRIED = "x-dcs"
_DOCUMENTATION = "id servers terms links examples schema".split()
_FIELD_DOCUMENTATION = "name domain title links lineage config keys values".split()
# Here `timestamp` has a zone, and the number types name no width.
_TYPES = {"timestamp": "timestamptz", "null": "any", "numeric": "number", "decimal": "number"}
_LEVELS = {
    "freshness": ("freshness", {"threshold": "max_age", "timestampField": "field"}),
    "retention": ("retention", {"period": "max_age", "timestampField": "field"}),
    "availability": ("uptime", {"percentage": "min"}),
    "latency": (
        "latency",
        {"threshold": "max", "sourceTimestampField": "from", "processedTimestampField": "to"},
    ),
}
_FIELD_KEYS = ("field", "from", "to")


def translate_dcs(document: Node, default_name: str, links: Links, report: Report) -> list[Node]:
    top = View(document, "a data contract", report)
    top.take("dataContractSpecification", "definitions")
    info = View(top.take("info"), "`info`", report)
    contact = info.take("contact")
    notice = lookup(top.peek("terms"), "noticePeriod")
    shared = {
        "version": standards.version_of(info.take("version"), report),
        "status": standards.status_of(info.take("status"), report),
        "owner": standards.owner_of(
            document,
            info.take("owner"),
            name=lookup(contact, "name"),
            email=lookup(contact, "email"),
        ),
        "tags": top.take("tags"),
        "changes": {"deprecation_notice": notice} if _is_duration(notice) else None,
    }
    description = info.take("description")
    models, levels, checks = map(top.take, ("models", "servicelevels", "quality"))
    carried = top.rest(_DOCUMENTATION) | {key.text: value for key, value in info}
    empty = (Scalar(document.file, 0, 0, default_name), mapping_of(document, {}))

    contracts: list[Node] = []
    for name, model in pairs_of(models) or [empty]:
        with report.collecting():
            reader = _Model(document, name.text, links, report)
            values = reader.values(model, levels, [key.text for key, _ in pairs_of(models)])
            if checks:
                reason = "It is written for another engine."
                values["quality"].append(external(checks, "quality", reason, checks))
            values["description"] = values["description"] or description
            values[_CARRIED] = (carried | values[_CARRIED]) or None
            settings = [
                (k.text, v)
                for k, v in pairs_of(lookup(model, "config"))
                if standards.is_setting(k.text)
            ]
            values = standards.with_settings({"name": name, **shared, **values}, settings)
            contracts.append(mapping_of(name, values))
    return contracts


def _is_duration(node: Node | None) -> bool:
    try:
        return isinstance(node, Scalar) and bool(parse_duration(node.text))
    except ValueError:
        return False


class _Model:
    def __init__(self, document: Node, name: str, links: Links, report: Report) -> None:
        self.document = document
        self.name = name
        self.links = links
        self.report = report
        self.columns = Columns()
        self.quality = Quality(report, [name], lambda node: node, between_is_exclusive=False)

    def values(self, model: Node, levels: Node | None, models: list[str]) -> dict[str, Any]:
        view = View(model, "a model", self.report)
        stated_key = view.take("primaryKey")
        key = {text_of(name): name for name in items_of(stated_key)} if stated_key else {}
        fields = self._fields(view.take("fields"), "", key)
        for missing in key.values():
            message = f"`primaryKey` names `{text_of(missing)}`, which `fields` does not list."
            self.report.error(missing.position, f"{message} Add the field, or correct the name.")
        rules = self.columns.rules + self.quality.rules(view.take("quality"), None)
        sla: dict[str, Node] = {}
        for name, level in pairs_of(levels):
            self._level(name, level, models, sla, rules)
        return {
            "description": view.take("description"),
            "schema": fields,
            "quality": rules,
            "sla": sla or None,
            "enforcement": {"columns": "open"} if is_true(view.take("additionalFields")) else None,
            _CARRIED: view.rest(("type", "title", "examples", "config", "namespace")),
        }

    def _level(
        self, name: Scalar, node: Node, models: list[str], sla: dict[str, Node], rules: list[Node]
    ) -> None:
        level, keys = _LEVELS.get(name.text.lower(), (None, {}))
        view = View(node, f"`{name.text}`", self.report)
        entry: dict[str, Any] = {main: view.take(key) for key, main in keys.items()}
        limit = next(iter(entry.values()), None)
        owners = set()
        for key in _FIELD_KEYS:
            if field := entry.get(key):
                owner, _, column = text_of(field).removeprefix("$.").rpartition(".")
                owners.add(owner if owner in models else self.name)
                entry[key] = node_of(field, column)
        if owners and self.name not in owners:
            return
        if level and limit and len(owners) < 2:
            entry["description"] = view.take("description")
            view.rest(("unlimited",))
            sla[level] = mapping_of(name, entry)
        else:
            reason = "It sets no limit that one table can be checked against."
            rules.append(external(name, f"sla.{name.text}", reason, node))

    def _fields(self, node: Node | None, parent: str, key: dict[str, Node]) -> list[Node]:
        fields: list[Node] = []
        for name, body in pairs_of(node):
            with self.report.collecting():
                column = self._field(body, child_label(parent, name.text))
                if listed := key.pop(name.text, None):
                    column["primary_key"] = node_of(listed, True)
                fields.append(mapping_of(name, {"name": name, **column}))
        return fields

    def _with_definition(self, node: Node, label: str) -> View:
        pairs, seen = pairs_of(node), [node]
        while reference := next((value for key, value in pairs if key.text == "$ref"), None):
            pairs = [pair for pair in pairs if pair[1] is not reference]
            if is_remote(text_of(reference)) and not text_of(reference).startswith("file:"):
                self.columns.unenforced(
                    reference, label, "$ref", "The definition is on the network."
                )
            elif (definition := self.links.resolve(reference, self.document)) not in seen:
                seen.append(definition)
                own = {squash(key.text) for key, _ in pairs}
                pairs += [pair for pair in pairs_of(definition) if squash(pair[0].text) not in own]
        return View(Mapping(node.file, node.line, node.column, pairs), "a field", self.report)

    def _field(self, node: Node, label: str) -> dict[str, Any]:
        self.columns.admit(node, label)
        view = self._with_definition(node, label)
        column = self._type(view)
        self.columns.constrain(view, column, label)
        if required := required_by(view):
            column["nullable"] = node_of(required, False)
        column |= {
            key: view.take(key) for key in ("unique", "description", "classification", "tags")
        }
        column["primary_key"] = view.take("primaryKey", "primary")
        column["examples"] = view.take("examples", "example")
        if is_true(view.take("pii")):
            column["x-pii" if column["classification"] else "classification"] = (
                True if column["classification"] else "pii"
            )
        if parent := view.take("references"):
            if text_of(parent).count(".") > 1:
                self.columns.unenforced(parent, label, "references", "The parent's key is nested.")
            else:
                column["references"] = parent
        if items := view.take("items"):
            column["items"] = mapping_of(items, self._field(items, f"{label}[]"))
        if fields := self._fields(view.take("fields"), label, {}):
            column["fields"] = fields
        self.columns.rules += self.quality.rules(view.take("quality"), label)
        return column | {_CARRIED: view.rest(_FIELD_DOCUMENTATION) or None}

    def _type(self, view: View) -> dict[str, Any]:
        stated, precision, scale = view.peek("type"), view.text("precision"), view.text("scale")
        view.take("type")
        kind = stated.text.lower() if isinstance(stated, Scalar) else "any"
        kind = _TYPES.get(kind, kind)
        if kind == "number" and precision:
            kind = f"decimal({precision},{scale or 0})"
        physical = {
            key.text.removesuffix("Type"): value
            for key, value in pairs_of(view.peek("config"))
            if key.text.removesuffix("Type") in _ADAPTERS
        }
        return {
            "type": node_of(stated, kind) if stated else None,
            "physical_type": physical or None,
        }


_ADAPTERS = ("bigquery", "databricks", "duckdb", "postgres", "redshift", "snowflake", "trino")
