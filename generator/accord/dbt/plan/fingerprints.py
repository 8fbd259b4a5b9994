"""A short hash of what each check means. The history keeps it beside each result."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from accord.contract.model import Column
from accord.dbt.plan.arguments import argument
from accord.dbt.plan.check import Check
from accord.dbt.plan.entry import Entry

BUILD = "build"
"""The rule id of the build itself, during which dbt's model contract and constraints apply."""


def fingerprints(
    entry: Entry,
    checks: Iterable[Check],
    model_contract: bool,
    constraints: Mapping[str, Sequence[Column]],
) -> dict[str, str]:
    """Sets each check's fingerprint, and returns them all by their names in the history."""
    found = {}
    for check in checks:
        for form in check.forms:
            form.fingerprint = _digest(_meaning(form))
        found[check.name] = str(check.fingerprint)
    if model_contract:
        constrained = sorted(
            [kind, c.label] for kind, theirs in constraints.items() for c in theirs
        )
        found[BUILD] = _digest(_types(entry) + constrained)
    return found


def contract_fingerprint(entry: Entry, checks: Iterable[Check]) -> str:
    return _digest([_types(entry), sorted(str(check.fingerprint) for check in checks)])


def rules_fingerprint(checks: Iterable[Check]) -> str:
    return _digest([_meaning(form) for check in checks for form in check.forms])


def _types(entry: Entry) -> list[list[str]]:
    columns = entry.contract.all_columns
    return sorted([c.label, str(c.type), *c.physical_types.values()] for c in columns)


def _meaning(check: Check) -> list[Any]:
    arguments = check.own_arguments()
    # Making a column sensitive changes no result, so the fingerprint ignores `private`. But results
    # of a distribution or of groups name values, so the old ones must stop counting.
    if arguments.get("of") != "distribution" and "group_by" not in arguments:
        arguments.pop("private", None)
    column = check.column and check.column.label
    meaning = [check.test.dbt_name, column, check.severity.value, argument(arguments)]
    if check.rule and check.rule.warn_until:
        meaning.append(str(check.rule.warn_until.day))
    return [*meaning, check.new_rows] if check.new_rows else meaning


def _digest(meaning: Any) -> str:
    """A short hash. It starts with a letter, so that YAML never reads it as a number."""
    text = json.dumps(meaning, sort_keys=True, default=str)
    return "f" + hashlib.sha256(text.encode()).hexdigest()[:9]
