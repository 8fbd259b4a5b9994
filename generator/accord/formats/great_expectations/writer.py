"""A contract as a suite, which `ExpectationSuite(**json)` loads."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from accord.contract.model import Contract, Rule
from accord.contract.types import NUMERIC, Family
from accord.formats.great_expectations.words import (
    COLUMN_SET,
    COMPOUND,
    EXISTS,
    EXPECTATIONS,
    SEVERITIES,
)
from accord.formats.native.writer import given
from accord.formats.shared.exporting import (
    NO_FIXED_BOUND,
    NO_SUCH_PATTERN,
    Export,
    Request,
    as_json,
    fixed_value,
    json_number,
    spelled_regex,
)
from accord.formats.shared.notes import KEY
from accord.formats.shared.sheet import ExportSheet
from accord.rules.base import NotEnforcedError, kind_of
from accord.rules.bounds import BOUNDS, LENGTHS, LOWER, bounds_in, bounds_of, whole_ends

Data = dict[str, Any]
_UNSAID = "Great Expectations has no way to say it."
_OPPOSITE = {"min": "max", "max": "min"}
# For each group of a rule's keywords, the key in EXPECTATIONS that can express it.
_BY_KEYWORDS = {
    ("enum",): "enum",
    ("pattern",): "pattern",
    ("format",): "pattern",
    LENGTHS: "length",
    (*BOUNDS, "multiple_of"): "range",
}


def suite_export(contract: Contract, request: Request) -> Export:
    sheet = ExportSheet(contract, "Great Expectations")
    expectations = list(_of_schema(sheet))
    for rule in contract.rules:
        try:
            expectations.append(_expectation(sheet, rule))
        except NotEnforcedError as reason:
            sheet.leave(rule, str(reason))
    left_out = {omission.clause for omission in sheet.omissions()}
    for slot in sheet.slots:
        if slot.column.primary_key and f"schema.{slot.name}.primary_key" not in left_out:
            slot.notes["primary_key"] = True
    notes = sheet.notes(has_description=False) | {"order": [slot.name for slot in sheet.slots]}
    suite = {"name": contract.name, "expectations": expectations, "meta": {KEY: notes}}
    return Export(as_json(suite), sheet.omissions())


def _of_schema(sheet: ExportSheet) -> Iterator[Data]:
    for slot in sheet.slots:
        slot.is_opaque = True
        if slot.family is not Family.ANY:
            slot.left_out["type"] = "Its names for types differ from engine to engine."
        if not slot.column.optional:
            about = given({"notes": slot.notes.pop("description", None)})
            yield {"type": EXISTS, "kwargs": {"column": slot.name}, **about}
    if sheet.contract.is_closed and not any(slot.column.optional for slot in sheet.slots):
        names = [slot.name for slot in sheet.slots]
        yield {"type": COLUMN_SET, "kwargs": {"column_set": names, "exact_match": True}}
    elif sheet.contract.is_closed:
        sheet.cannot_close("Its set of columns can't have an optional member.")


def _expectation(sheet: ExportSheet, rule: Rule) -> Data:
    kind = kind_of(rule)
    if rule.where or kind.only_documents or rule.section == "sla":
        raise NotEnforcedError(sheet.obstacle(rule))
    if rule.warn_until:
        raise NotEnforcedError("An expectation's severity can't change on a date.")
    if any(len(column.path) > 1 or column.optional for column in rule.columns):
        raise NotEnforcedError("An expectation needs a whole column that is always there.")
    fitting = (word for keys, word in _BY_KEYWORDS.items() if kind.says_only(*keys))
    name = EXPECTATIONS.get(next(fitting, rule.check))
    if name is None or "window" in kind.stated():
        raise NotEnforcedError(_UNSAID)
    arguments: Data = {"column": rule.columns[0].name} if rule.columns else {}
    if len(rule.columns) > 1:
        names = [column.name for column in rule.columns]
        name, arguments = COMPOUND, {"column_list": names, "ignore_row_if": "any_value_is_missing"}
    arguments |= _arguments(sheet, rule) | _slack(rule)
    sheet.hold(rule)
    if "multiple_of" in kind.keywords():
        sheet.leave(rule, _UNSAID, "multiple_of")
    about = {"description": rule.description, "meta": rule.name and {KEY: {"name": rule.name}}}
    severity = SEVERITIES[rule.severity.value]
    return {"type": name, "kwargs": arguments, "severity": severity, **given(about)}


def _slack(rule: Rule) -> Data:
    if not rule.tolerance or not rule.tolerance.number:
        return {}
    if not kind_of(rule).requires_value or not rule.tolerance.percent:
        raise NotEnforcedError("`mostly` is a share of the values, and a tolerance is of the rows.")
    return {"mostly": json_number(1 - rule.tolerance.number / 100)}


def _arguments(sheet: ExportSheet, rule: Rule) -> Data:
    kind = kind_of(rule)
    keys, count = kind.keywords(), kind.as_count()
    if kind.requires_value or kind.forbids_repeats:
        return {}
    if count and count.of == "rows":
        return whole_ends(count, "_value")
    if count:
        present = {
            key.replace(key[-3:], _OPPOSITE[key[-3:]]): json_number(1 - percentage / 100)
            for key, percentage in bounds_of(count).items()
        }
        return _between(present)
    if kind.says_only(*LENGTHS):
        return _between(bounds_in(keys, "_length"))
    column = rule.columns[0]
    if column.type.family is Family.ANY:
        raise NotEnforcedError("Its column has no type. Give one.")
    if "format" in keys or "pattern" in keys:
        if not (written := spelled_regex(sheet, keys, "python")):
            raise NotEnforcedError(NO_SUCH_PATTERN)
        return {"regex": written}
    if "enum" not in keys:
        return _between({key: _value(bound, rule) for key, bound in bounds_in(keys).items()})
    if column.type.family not in (*NUMERIC, Family.TEXT, Family.BOOLEAN):
        raise NotEnforcedError("Its sets hold only texts, numbers and booleans.")
    return {"value_set": [_value(value, rule) for value in keys["enum"]]}


def _value(stated: Any, rule: Rule) -> Any:
    value = fixed_value(stated, rule.columns[0])
    value = json_number(value) if isinstance(value, Decimal) else value
    if not isinstance(value, str | int | float | date):
        raise NotEnforcedError(NO_FIXED_BOUND)
    return value.isoformat() if isinstance(value, date) else value


def _between(bounds: Data) -> Data:
    arguments: Data = {}
    for key, bound in bounds.items():
        end = "min" if key in LOWER else "max"
        if f"{end}_value" in arguments:
            raise NotEnforcedError("It has two bounds on one side. Keep one.")
        arguments |= {f"{end}_value": bound} | ({f"strict_{end}": True} if key != end else {})
    if not arguments:
        raise NotEnforcedError(_UNSAID)
    return arguments
