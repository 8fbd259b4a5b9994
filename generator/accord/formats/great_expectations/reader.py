"""A suite as columns and rules. An expectation that Accord has no rule for is external."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

from accord.contract.origin import Origin
from accord.contract.values import NUMBER, items_of, text_of
from accord.diagnostics import Report, problem
from accord.formats.great_expectations.words import (
    COLUMN_SET,
    COMPOUND,
    EXISTS,
    EXPECTATIONS,
    SEVERITIES,
)
from accord.formats.registry import Schema, with_notes
from accord.formats.shared.building import (
    external,
    is_true,
    lookup,
    mapping_of,
    node_of,
    rule_of,
    values_by_key,
)
from accord.formats.shared.links import Links
from accord.formats.shared.notes import KEY, Notes
from accord.yamltree.nodes import Node, is_null

_CHECKS = {name: check for check, name in EXPECTATIONS.items()} | {COMPOUND: "unique"}
_LEVELS = {theirs: ours for ours, theirs in SEVERITIES.items()}


def suite_columns(suite: Node, links: Links, report: Report) -> Schema:
    notes = Notes(lookup(lookup(suite, "meta"), KEY))
    order = notes.about_contract.pop("order", None)
    columns: dict[str, dict[str, Any]] = {}
    rules, closed = [], None

    def column(name: Node) -> dict[str, Any]:
        return columns.setdefault(text_of(name), {"name": name})

    for name in items_of(order) if order else ():
        column(name)
    for expectation in items_of(lookup(suite, "expectations") or suite):
        kind = text_of(lookup(expectation, "type", "expectation_type") or expectation)
        given = {
            k: v for k, v in values_by_key(lookup(expectation, "kwargs")).items() if not is_null(v)
        }
        listed = next(filter(None, map(given.get, ("column", "column_list", "column_set"))), None)
        names = [column(name)["name"] for name in items_of(listed)] if listed else []
        if kind == EXISTS and names:
            column(names[0])["description"] = lookup(expectation, "notes")
        elif kind == COLUMN_SET:
            closed = expectation if is_true(given.get("exact_match")) or len(given) == 1 else closed
        elif kind in _CHECKS and "row_condition" not in given:
            rules.append(_rule(expectation, _CHECKS[kind], names, given, notes))
        else:
            reason = "Accord has no such rule." if kind not in _CHECKS else "It has a condition."
            rules.append(external(expectation, kind, reason, {"kwargs": given}))
    if not columns:
        raise problem(suite.position, "The suite names no column. Add an expectation about one.")
    listed_columns = node_of(suite, [mapping_of(keys["name"], keys) for keys in columns.values()])
    return with_notes(Schema(listed_columns, rules, closed), notes, Origin("great-expectations"))


def _rule(at: Node, check: str, names: list[Node], given: dict[str, Node], notes: Notes) -> Node:
    rule: dict[str, Any] = {"check": check, "values": given.get("value_set")}
    rule["fields" if len(names) > 1 else "field"] = (names[0] if len(names) == 1 else names) or None
    if "regex" in given:
        rule |= notes.pattern_keys(text_of(given["regex"]))
        rule["check"] = "format" if "format" in rule else check
    for end, other in (("min", "max"), ("max", "min")):
        if bound := given.get(f"{end}_value"):
            prefix = "exclusive_" if is_true(given.get(f"strict_{end}")) else ""
            is_share = check == "null_ratio"
            rule[prefix + (other if is_share else end)] = _rest(bound) if is_share else bound
    severity = lookup(at, "severity")
    return rule_of(
        at,
        rule
        | {
            "tolerance": _rest(given["mostly"]) if "mostly" in given else None,
            "severity": severity and _LEVELS.get(text_of(severity).lower(), severity),
            "name": lookup(lookup(lookup(at, "meta"), KEY), "name"),
            "description": lookup(at, "description"),
        },
    )


def _rest(share: Node) -> str:
    """The rest of the whole, as a percentage: `mostly: 0.95` gives 5%."""
    return f"{(Decimal(1) - NUMBER.read(share)).scaleb(2):f}%"
