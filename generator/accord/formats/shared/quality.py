"""Reads entries under `quality`, in both ODCS and the Data Contract Specification."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from accord.contract.quantities import number_text
from accord.contract.values import NUMBER, items_of, list_of, squash, text_of
from accord.diagnostics import Report, nearest, problem, suggest
from accord.formats.native.spellings.table import SEVERITIES
from accord.formats.shared.building import View, external, lookup, pairs_of, rule_of
from accord.formats.shared.constraints import known_format
from accord.rules.sql_text import table_spelling
from accord.yamltree.nodes import Mapping, Node, Scalar, is_null
from accord.yamltree.parse import load_bytes

OPERATORS = {
    "mustBe": ("min", "max"),
    "mustNotBe": ("min", "max"),
    "mustBeGreaterThan": ("exclusive_min",),
    "mustBeGreaterOrEqualTo": ("min",),
    "mustBeGreaterThanOrEqualTo": ("min",),
    "mustBeLessThan": ("exclusive_max",),
    "mustBeLessOrEqualTo": ("max",),
    "mustBeLessThanOrEqualTo": ("max",),
    "mustBeBetween": ("exclusive_min", "exclusive_max"),
    "mustNotBeBetween": ("exclusive_min", "exclusive_max"),
}
_METRICS = {
    "nullValues": "nulls",
    "nullCount": "nulls",
    "nullCheck": "nulls",
    "missingValues": "missing",
    "invalidValues": "invalid",
    "validValues": "invalid",
    "duplicateValues": "duplicates",
    "duplicateCount": "duplicates",
    "rowCount": "rows",
}
_BY_SQUASHED = {squash(name): counted for name, counted in _METRICS.items()}
_DOCUMENTATION = """authoritativeDefinitions businessImpact customProperties dimension method
schedule scheduler scheduleCronExpression tags dialect""".split()
_PLACEHOLDERS = {"object table model": "{model}", "property column field": "{field}"}
_BOUNDED = {
    "range": {"min": "min", "minimum": "min", "max": "max", "maximum": "max"},
    "length": {"minlength": "min", "maxlength": "max"},
}
_LEVELS = {**SEVERITIES, **{level: level for level in SEVERITIES.values()}}


@dataclass
class Quality:
    """Translates the entries of one schema object."""

    report: Report
    table_names: Sequence[str]
    column_name: Callable[[Node], Node]
    """From a property's name to its column's."""
    between_is_exclusive: bool
    names: set[str] = field(default_factory=set)

    def rules(self, node: Node | None, label: str | None) -> list[Node]:
        rules: list[Node] = []
        for entry in items_of(node) if node else ():
            with self.report.collecting():
                rules += self._entry(entry, label)
        return rules

    def _entry(self, entry: Node, label: str | None) -> list[Node]:
        view = View(entry, "a quality rule", self.report)
        kind_node, metric = view.take("type"), view.take("metric", "rule")
        kind = text_of(kind_node).lower() if kind_node else "library" if metric else None
        kind = kind or (
            "sql" if view.peek("query") else "custom" if view.peek("engine") else "text"
        )
        common = self._common(view)
        clause = f"quality.{common['name'] or (text_of(metric) if metric else kind)}"
        clause += f"({label})" if label else ""
        note = None
        if kind == "custom":
            bodies, reason = self._custom(view, entry, label)
        elif kind == "text":
            bodies, reason = [], "A text rule is for people to read. State it as a metric or SQL."
            view.take("metric", *OPERATORS, "unit")
        elif kind in ("sql", "library"):
            bounds, note = self._bounds(view)
            body = (
                self._sql(view, entry, label, bounds)
                if kind == "sql"
                else self._library(view, metric or entry, label, bounds)
            )
            bodies = [body] if body else []
            reason = (
                "It has no operator."
                if kind == "sql"
                else "Accord does not know this metric, or its arguments."
            )
        else:
            choices = suggest(kind, ("library", "sql", "text", "custom"))
            raise problem((kind_node or entry).position, f"`{kind}` is not a rule type. {choices}")
        view.rest(_DOCUMENTATION)
        if not bodies:
            return [external(entry, clause, reason, entry, label)]
        return [rule_of(entry, common | body, clause, note) for body in bodies]

    def _common(self, view: View) -> dict[str, Any]:
        name, stable_id = view.text("name"), view.text("id")
        name = stable_id or name
        name = None if name in self.names else name
        self.names.add(name or "")
        level = None
        if stated := view.take("severity"):
            written = text_of(stated).lower()
            level = _LEVELS.get(written)
            if level is None and (meant := nearest(written, _LEVELS, 0.75)):
                raise problem(
                    stated.position, f"`{written}` is not a severity. Did you mean `{meant}`?"
                )
            if level is None:
                message = f"The severity `{written}` is read as `error`."
                self.report.warn(stated.position, f"{message} Write error, warning or info.")
        return {"name": name, "description": view.take("description"), "severity": level}

    def _bounds(self, view: View) -> tuple[dict[str, Any], str | None]:
        bounds: dict[str, Any] = {}
        note = None
        for operator, keys in OPERATORS.items():
            if (node := view.take(operator)) is None:
                continue
            if operator.endswith("Between"):
                values = list_of(NUMBER).read(node)
                if len(values) != 2:
                    raise problem(node.position, f"Write `{operator}` as [low, high].")
                keys = keys if self.between_is_exclusive else ("min", "max")
                ends = "excludes" if self.between_is_exclusive else "includes"
                note = f"As the standard says, the range of `{operator}` {ends} both ends."
            elif text_of(node).lower() in ("true", "false"):
                values, bounds["boolean"] = (Decimal(text_of(node).lower() == "true"),) * 2, True
            else:
                values = (NUMBER.read(node),) * len(keys)
            if (
                "outside" in bounds
                or bounds.keys() & keys
                or (bounds.keys() - {"boolean"} and "Not" in operator)
            ):
                message = f"`{operator}` overlaps with another operator of this rule."
                raise problem(node.position, f"{message} Give each its own rule.")
            bounds |= dict(zip(keys, values, strict=False)) | (
                {"outside": True} if "Not" in operator else {}
            )
        return bounds, note

    def _custom(
        self, view: View, entry: Node, label: str | None
    ) -> tuple[list[dict[str, Any]], str]:
        engine, body = view.text("engine") or "unnamed", view.take("implementation")
        view.take(*OPERATORS, "unit")
        if engine.lower() != "accord":
            return [], f"It is written for another engine ({engine})."
        if isinstance(body, Scalar):
            first_line = body.line + 1 if body.style in ("|", ">") else body.line
            padded = "\n" * first_line + body.text
            body = next(iter(load_bytes(padded.encode(), body.file)), None)
        rules = items_of(body) if body else []
        if not rules or not all(isinstance(rule, Mapping) for rule in rules):
            fix = "Write it like {check: row_count_delta, max_decrease: 10%}."
            raise problem(entry.position, f"`implementation` must hold Accord's rule. {fix}")
        subject = {"field": label} if label else {}
        return [
            ({} if lookup(rule, "fields") else subject) | {k.text: v for k, v in pairs_of(rule)}
            for rule in rules
        ], ""

    def _sql(
        self, view: View, entry: Node, label: str | None, bounds: dict[str, Any]
    ) -> dict[str, Any] | None:
        query = view.take("query")
        view.take("unit")
        if query is None:
            view.rest(_DOCUMENTATION)
            raise problem(entry.position, "A SQL rule needs `query`. Add it.")
        if not bounds:
            return None
        sql = text_of(query)
        for names, placeholder in _PLACEHOLDERS.items():
            sql = re.sub(rf"\$?\{{({names.replace(' ', '|')})\}}", placeholder, sql)
        sql = re.sub(r"(\$?\{(schema|project|dataset|catalog|database)\}\.)+(?=\{model\})", "", sql)
        sql = sql.strip().rstrip(";")
        for name in self.table_names:
            # The table's own name would miss dbt's schema, so a CTE of that name stands in for it.
            if table := table_spelling(sql, name):
                sql = f"with {table} as (select * from {{model}})\nselect * from (\n{sql}\n) query"
                break
        if bounds.pop("boolean", False):
            sql = f"select case when (\n{sql}\n) then 1 else 0 end"
        place = Scalar(query.file, query.line, query.column, sql, '"')
        return {"check": "metric", "field": label, "sql": place, **_as_text(bounds)}

    def _library(
        self, view: View, metric: Node, label: str | None, bounds: dict[str, Any]
    ) -> dict[str, Any] | None:
        if isinstance(metric, Mapping):
            raise problem(
                metric.position, f"A library rule needs `metric`. {suggest('', _METRICS)}"
            )
        counted = _BY_SQUASHED.get(squash(text_of(metric)))
        if counted is None:
            if meant := nearest(text_of(metric), _METRICS, 0.8):
                message = f"`{text_of(metric)}` is not a metric. Did you mean `{meant}`?"
                raise problem(metric.position, message)
            view.take("arguments", "unit")
            return None
        unit_node = view.take("unit")
        unit = text_of(unit_node).lower() if unit_node else "rows"
        if unit not in ("rows", "row", "percent", "%"):
            raise problem(
                (unit_node or metric).position, f"`{unit}` is no unit. Use rows or percent."
            )
        arguments = View(view.take("arguments"), "a metric's arguments", self.report)
        rule: dict[str, Any] = {"field": label if counted != "rows" else None}
        if counted == "duplicates" and (key := arguments.take("properties", "fields")):
            rule = {"fields": [self.column_name(name) for name in items_of(key)]}
        elif counted == "invalid":
            rule["values"] = arguments.take("validValues") or view.take("validValues")
            rule["pattern"] = arguments.take("pattern")
            if not (rule["values"] or rule["pattern"]):
                return _by_other_arguments(arguments, rule["field"], bounds, unit)
        elif counted == "missing":
            rule["values"] = arguments.take("missingValues")
        arguments.rest()
        bounds.pop("boolean", None)
        if not bounds and counted == "rows":
            view.rest(_DOCUMENTATION)
            raise problem(
                metric.position,
                "The rule needs an operator. Add one, as in `mustBeGreaterThan: 0`.",
            )
        return _simplest(counted, rule, bounds or {"max": 0}, unit in ("percent", "%"))


def _as_text(bounds: dict[str, Any]) -> dict[str, Any]:
    return {key: v if isinstance(v, int) else number_text(v) for key, v in bounds.items()}


def _by_other_arguments(
    arguments: View, label: str | None, bounds: dict[str, Any], unit: str
) -> dict[str, Any] | None:
    """Reads `invalidValues` with arguments outside the standard. None if no one rule fits."""
    stated = {squash(key.text): value for key, value in arguments}
    blank = {"field": label, "values": None, "pattern": None}
    rule = _simplest("invalid", blank, bounds or {"max": 0}, unit in ("percent", "%"))
    if rule["check"] == "count" or not label:
        return None
    if stated.keys() == {"format"} and (known := known_format(text_of(stated["format"]))):
        return rule | {"check": "format", "format": known}
    for check, keys in _BOUNDED.items():
        if stated and stated.keys() <= keys.keys():
            return rule | {"check": check} | {keys[key]: value for key, value in stated.items()}
    return None


def _simplest(
    counted: str, rule: dict[str, Any], bounds: dict[str, Any], percent: bool
) -> dict[str, Any]:
    """The simplest rule that says the same, such as `not_null`, or else a `count`.

    A simple rule is preferred because it can show its offending rows.
    """
    limits = {key: value for key, value in bounds.items() if (key, value) != ("min", 0)}
    tolerance = None
    if limits.keys() == {"max"} and limits["max"] >= 0:
        tolerance = f"{limits['max']}%" if percent else str(math.floor(limits["max"]))
    elif limits.keys() == {"exclusive_max"} and limits["exclusive_max"] > 0 and not percent:
        tolerance = str(math.ceil(limits["exclusive_max"]) - 1)
    values = rule.get("values")
    if counted == "missing" and all(map(is_null, items_of(values) if values else ())):
        counted, rule = "nulls", {"field": rule["field"]}
    check = {"nulls": "not_null", "duplicates": "unique"}.get(counted)
    if counted == "invalid" and not (values and rule["pattern"]):
        check = "pattern" if rule["pattern"] else "enum"
    if tolerance and check:
        return {"check": check, **rule, "tolerance": tolerance}
    if "outside" not in bounds and counted == "nulls" and percent:
        return {"check": "null_ratio", **rule, **{key: f"{v}%" for key, v in bounds.items()}}
    if (
        "outside" not in bounds
        and counted == "rows"
        and all(v >= 0 and v % 1 == 0 for v in bounds.values())
    ):
        return {"check": "row_count", **_as_text(bounds)}
    unit = "percent" if percent and counted != "rows" else None
    return {"check": "count", "of": counted, **rule, "unit": unit, **_as_text(bounds)}
