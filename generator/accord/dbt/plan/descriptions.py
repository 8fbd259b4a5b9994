"""What a generated test checks, in a sentence for dbt's docs, its console and orchestrators."""

from __future__ import annotations

import textwrap

from accord.dbt.plan.check import Check
from accord.formats.native.writer import plain
from accord.rules.base import kind_of
from accord.yamltree.emit import inline

_LONGEST = 110
_WITHOUT_A_RULE = {
    "schema": "The relation has the contract's columns and types.",
    "stored_table": "The stored table has the contract's columns and constraints.",
    "max_rejected": "Quarantine rejects no more rows than the contract allows.",
}


def description_of(check: Check) -> str:
    """The rule's own description, or else a sentence made from its parameters."""
    rule = check.rule
    if rule is None:
        return _WITHOUT_A_RULE[check.id]
    if rule.description:
        return rule.description
    kind, columns = kind_of(rule), ", ".join(column.label for column in rule.columns)
    if check.column and kind.is_about_one_value:
        sentence = f"Each value of {columns} must {kind.demand(check.column)}"
    elif kind.forbids_repeats and not kind.stated():
        sentence = f"No two rows may have the same {columns}"
    else:
        limits = ", ".join(f"{key} {inline(plain(value))}" for key, value in kind.stated().items())
        sentence = f"Checks the rule {rule.check}" + (f" on {columns}" if columns else "")
        sentence += f": {limits}" if limits else ""
    sentence += f", where {rule.where}" if rule.where else ""
    sentence += f", with a tolerance of {rule.tolerance}" if rule.tolerance else ""
    return _shortened(sentence) + "."


def demand_of(check: Check) -> str | None:
    """Completes "Expected: ..." on dbt's console, when the project's own test runs the rule."""
    assert check.rule
    kind = kind_of(check.rule)
    if check.column and kind.is_about_one_value:
        demand = f"each value to {kind.demand(check.column)}"
    elif key := kind.parent_key():
        demand = f"a match in {key[0].parent.name} ({', '.join(part.name for part in key)})"
    elif kind.forbids_repeats:
        demand = "no repeated value"
    else:
        demand = kind.row_condition() or ""
    return _shortened(demand) or None


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LONGEST else textwrap.shorten(line, _LONGEST, placeholder=" ..")
