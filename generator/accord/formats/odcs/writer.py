"""A contract as ODCS 3.1. What the standard has no place for rides in `customProperties`."""

from __future__ import annotations

import re
from typing import Any

from accord.contract.model import Contract
from accord.contract.types import Family, recognise_type
from accord.formats.native.writer import Data, contract_data, given
from accord.formats.odcs.columns import CARRIED, column_type
from accord.formats.odcs.reader import CARRIED_OBJECT
from accord.formats.odcs.sla import LEVELS
from accord.formats.shared.constraints import KEYWORDS, child_label
from accord.formats.shared.standards import SETTINGS
from accord.rules.bounds import BOUNDS

_LOGICAL = {
    Family.TEXT: "string",
    Family.WHOLE: "integer",
    Family.FRACTIONAL: "number",
    Family.NUMBER: "number",
    Family.BOOLEAN: "boolean",
    Family.DATE: "date",
    Family.TIME: "time",
    Family.TIMESTAMP: "timestamp",
    Family.ARRAY: "array",
    Family.STRUCT: "object",
    Family.JSON: "object",
}
_OPTIONS = {
    "string": ("min_length", "max_length", "pattern", "format"),
    "array": ("min_items", "max_items", "unique_items"),
    **dict.fromkeys(("integer", "number"), (*BOUNDS, "multiple_of")),
    **dict.fromkeys(("date", "time", "timestamp"), BOUNDS),
}
_OPERATORS = {
    ("min",): "mustBeGreaterOrEqualTo",
    ("max",): "mustBeLessOrEqualTo",
    ("exclusive_min",): "mustBeGreaterThan",
    ("exclusive_max",): "mustBeLessThan",
    ("exclusive_min", "exclusive_max"): "mustBeBetween",
}
_METRICS = {
    "not_null": "nullValues",
    "unique": "duplicateValues",
    "enum": "invalidValues",
    "pattern": "invalidValues",
}
_SIMPLE_PATH = re.compile(r"[A-Za-z_]\w*\.[A-Za-z_]\w*", re.ASCII)
# Carried keys stay in `customProperties` if any of these is among them. ODCS 3.2 added all but the
# last, which the writer fills itself.
_STAYS = {"context", "synonyms", "semanticType", "deprecated", "enum", "map", "logicalTypeOptions"}


def odcs_data(contract: Contract) -> Data:
    data = contract_data(contract)
    name = data.pop("name")
    rules: dict[str | None, list[Data]] = {}
    for rule in data.pop("quality", []):
        rules.setdefault(rule.get("field"), []).append(rule)
    sla = _service_levels(data, name)
    table = {
        "name": name,
        "physicalName": data.pop("relation") if data.get("relation", name) != name else None,
        "description": data.pop("description", None),
        "properties": [_property(column, "", rules) for column in data.pop("schema")],
        "quality": [_quality(rule) for rule in rules.get(None, [])],
    }
    table = given(table) | _carried(data, CARRIED_OBJECT)
    carried = _carried(data, CARRIED)
    team = contract.owner.get("team")
    if "team" not in carried and "support" not in carried and data.get("owner") == {"team": team}:
        del data["owner"]
    document = {
        "apiVersion": "v3.1.0",
        "kind": "DataContract",
        "id": name,
        "name": name,
        "version": data.pop("version", None) or "0.0.0",
        "status": data.pop("status", "active"),
        "tags": data.pop("tags") if _is_texts(data.get("tags")) else None,
        "team": team and {"name": team},
        "roles": [{"role": role, "access": "read"} for role in contract.readers],
        "schema": [table],
        "slaProperties": sla,
    }
    if list(data.get("access", ())) == ["read"]:
        del data["access"]
    if "roles" in carried:
        # Roles without read access are among the rules already, and must not be read twice.
        data[CARRIED] = dict(carried)
        del carried["roles"]
    data |= {} if contract.version else {"version": None}
    return _with_settings(given(document) | carried, data)


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, str) for item in value)


def _carried(data: Data, key: str) -> Data:
    """Takes the keys that came from an ODCS file out of `data`, to put them back in place."""
    found = data.get(key)
    if not isinstance(found, dict) or _STAYS & found.keys():
        return {}
    return dict(data.pop(key)) if isinstance(found.get("customProperties", []), list) else {}


def _with_settings(element: Data, settings: Data) -> Data:
    if settings:
        ours = {"property": SETTINGS, "value": settings}
        element["customProperties"] = [*element.get("customProperties", []), ours]
    return element


def _service_levels(data: Data, table: str) -> list[Data]:
    """The standard's entries, if they can say everything under `sla`."""
    standard = {level: (name, parameter) for name, (level, parameter) in LEVELS.items()}
    entries = []
    for level, entry in data.get("sla", {}).items():
        name, parameter = standard.get(level, ("", ""))
        entry = entry if isinstance(entry, dict) else {parameter: entry}
        value, field = entry.get(parameter, ""), entry.get("field")
        element = f"{table}.{field}" if field else None
        simple = entry.keys() <= {parameter, "field", "description"} and isinstance(value, str)
        if not name or not simple or (element and not _SIMPLE_PATH.fullmatch(element)):
            return []
        number, _, unit = value.partition(" ") if parameter == "max_age" else (value, "", "")
        about = {"unit": unit or None, "element": element, "description": entry.get("description")}
        entries.append(
            {"property": name, "value": int(number) if number.isdigit() else number, **given(about)}
        )
    data.pop("sla", None)
    return entries


def odcs_property(column: Data) -> Data:
    """A column in the main spelling, without rules under `quality`."""
    return _property(column, "", {})


def _property(column: Data, label: str, rules: dict[str | None, list[Data]]) -> Data:
    name = column.pop("name", None)
    label = child_label(label, name) if name else f"{label}[]"
    logical, physical = _types(column)
    options = {
        KEYWORDS.get(key, key): column.pop(key)
        for key in _OPTIONS.get(logical or "", ())
        if key in column and _fits(column[key], logical)
    }
    own = rules.get(label, [])
    if "enum" in column:
        own = [{"check": "enum", "values": column.pop("enum")}, *own]
    parent = column.get("references")
    simple = isinstance(parent, str) and _SIMPLE_PATH.fullmatch(parent)
    element = {
        "name": name,
        "logicalType": logical,
        "physicalType": physical,
        "description": column.pop("description", None),
        "primaryKey": column.pop("primary_key", None),
        "required": column.pop("nullable", True) is False or None,
        "unique": column.pop("unique", None),
        "classification": column.pop("classification", None),
        **{key: column.pop(key) for key in ("examples", "tags") if _is_texts(column.get(key))},
        "logicalTypeOptions": options,
        "relationships": [{"to": column.pop("references")}] if simple else None,
        "quality": [_quality(rule) for rule in own],
        "items": _property(column.pop("items"), label, rules) if "items" in column else None,
        "properties": [_property(field, label, rules) for field in column.pop("fields", [])],
    }
    element = given(element) | (
        {} if "name" in column.get(CARRIED, ()) else _carried(column, CARRIED)
    )
    return _with_settings(element, column)


def _types(column: Data) -> tuple[str | None, str | None]:
    """The logical and the physical type.

    The column keeps its own type keys, for `customProperties`, only if those two would read back
    differently.
    """
    own = {key: column[key] for key in ("type", "physical_type") if key in column}
    found = recognise_type(own.get("type", ""))
    # The standard's 3.2 schema refuses a property without a logical type.
    logical = _LOGICAL.get(found.family, "string") if found else "string"
    physical = own.get("physical_type") or (own["type"] if found and found.exact else None)
    physical = (
        physical
        if isinstance(physical, str) and own.get("type") not in ("array", "struct")
        else None
    )
    read = column_type(logical, physical)
    same_type = recognise_type(read.get("type", "")) == found
    if same_type and read.get("physical_type") == own.get("physical_type"):
        for key in own:
            del column[key]
    else:
        column |= {key: own.get(key) for key in read}
    return logical, physical


def _fits(value: Any, logical: str | None) -> bool:
    if logical in ("integer", "number"):
        return not isinstance(value, str)
    return logical == "string" or not str(value).startswith("now")


def _quality(rule: Data) -> Data:
    rule = {key: value for key, value in rule.items() if key != "field"}
    details = rule.get("details")
    if (
        rule["check"] == "external"
        and isinstance(details, dict)
        and details.get("type") in ("text", "custom")
    ):
        return details
    level = rule.pop("severity", None)
    about = {
        "name": rule.pop("name", None),
        "description": rule.pop("description", None),
        "severity": {"warn": "warning", "monitor": "info"}.get(level),
    }
    standard = None if rule.keys() & {"dbt", "targets", "warn_until"} else _library(dict(rule))
    return given(about) | (
        standard or {"type": "custom", "engine": "accord", "implementation": rule}
    )


def _library(rule: Data) -> Data | None:
    check = rule.pop("check")
    if check in _METRICS and not rule.keys() & {"where", "window"}:
        tolerance = str(rule.pop("tolerance", 0))
        number = float(tolerance[:-1]) if "%" in tolerance else int(tolerance)
        limit: Data = {"mustBeLessOrEqualTo": number} if number else {"mustBe": 0}
        names = {"values": "validValues", "pattern": "pattern", "fields": "properties"}
        arguments = {names[key]: value for key, value in rule.items()}
        about = {"arguments": arguments, **limit, "unit": "percent" if "%" in tolerance else None}
        return {"type": "library", "metric": _METRICS[check], **given(about)}
    sql = rule.pop("sql", "")
    operator = _OPERATORS.get(tuple(rule))
    limits = list(rule.values())
    if not operator or any(isinstance(limit, str) for limit in limits):
        return None
    limit = {operator: limits if len(limits) > 1 else limits[0]}
    if check == "row_count":
        return {"type": "library", "metric": "rowCount", **limit}
    if check == "metric" and re.fullmatch(
        r"(?is)select\b((?!\bjoin\b|\bfrom\b).)*from \{model\}((?!\bjoin\b|\bfrom\b)[^;])*", sql
    ):
        query = sql.replace("{model}", "{object}").replace("{field}", "{property}")
        return {"type": "sql", "query": query, **limit}
    return None
