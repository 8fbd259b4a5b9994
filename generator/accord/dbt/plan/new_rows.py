"""`enforcement.new_rows`: the rules that count rows read only those that have arrived."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from accord.contract.model import NewRows
from accord.contract.quantities import Duration
from accord.dbt.plan.arguments import argument
from accord.dbt.plan.block import why_afterwards
from accord.dbt.plan.check import Check
from accord.dbt.plan.entry import Entry
from accord.dbt.plan.parents import other_parents
from accord.dbt.project.templates import UNKNOWN
from accord.rules.base import kind_of
from accord.rules.columns import time_arguments
from accord.rules.reading import relations_in_sql


def write_new_rows(entry: Entry, checks: Sequence[Check]) -> dict[str, Any] | None:
    """Returns what the macros need under `meta.accord`."""
    stated, clause = entry.contract.new_rows, entry.clause("enforcement.new_rows")
    if stated is None:
        return None
    narrowed = [check for check in checks if _can_narrow(check, entry)]
    if obstacle := _obstacle(entry, stated, narrowed):
        entry.ledger.not_enforced(clause, f"{obstacle} So all rows are checked.")
        return None

    facts, rows = _field_facts(entry, stated)
    for check in checks:
        if check in narrowed:
            assert check.rule
            is_alone = kind_of(check.rule).judges_rows_alone
            check.new_rows = facts
            check.notes.append(
                "Reads only new rows." if is_alone else "Compares new rows with all."
            )
        elif entry.kind == "model" and (reason := why_afterwards(entry, check)):
            check.afterwards = True
            check.notes.append(f"{reason} So it reads all rows.")
    if entry.kind == "model":
        entry.audited.add(entry.materialized)
    every = stated.full_check_interval
    note = (
        f"Rules that allow no offending row read only {rows}. All rows are checked after a failure"
        f"{f', every {every}' if every else ''} and under the var `accord_full_check`. "
        "`accord status` says when all rows were last checked."
    )
    entry.ledger.enforced(clause, "dbt build", note)
    return facts | ({"full_check_every": f"{math.ceil(every.seconds)}s"} if every else {})


def _field_facts(entry: Entry, stated: NewRows) -> tuple[dict[str, Any], str]:
    """The settings by which the macros find new rows, and those rows described in words."""
    if stated.field is None:
        return {"written": True}, "the rows that a run writes"
    column = entry.contract.column(stated.field)
    facts: dict[str, Any] = {"field": argument(entry.column_sql(column)), **time_arguments(column)}
    # The macros tell a time from a number by whether its lookback is text.
    lookback = stated.lookback or 0
    seconds = math.ceil(lookback.seconds) if isinstance(lookback, Duration) else 0
    facts["lookback"] = f"{seconds}s" if column.is_dated else lookback
    less = f" less {stated.lookback}" if stated.lookback else ""
    written = "the rows that a run writes, and " if entry.kind == "model" else ""
    return facts, (
        f"{written}rows whose {column.name} is at or after the high-water mark{less}, or NULL. "
        "The high-water mark is that column's highest value when the rule last passed"
    )


def _can_narrow(check: Check, entry: Entry) -> bool:
    """Whether the check can read only new rows.

    It can't with a tolerance, which counts among all rows, or with SQL that reads another relation,
    which can make an old row offend. A test that reads an ephemeral model can't query its
    high-water mark.
    """
    if check.rule is None or check.rule.tolerance is not None or relations_in_sql(check.rule):
        return False
    if entry.kind == "model" and why_afterwards(entry, check):
        return False
    reads_ephemeral = any(parent.is_ephemeral for parent in other_parents(entry, check))
    return kind_of(check.rule).counts_rows and not reads_ephemeral


def _obstacle(entry: Entry, stated: NewRows, narrowed: Sequence[Check]) -> str | None:
    if entry.kind == "source" and stated.field is None:
        return "dbt does not write a source's rows, so name a `field` that tells which are new."
    if entry.kind != "source":
        if entry.materialized == "python":
            return "The rows that a Python model writes can't be seen before they are stored."
        if entry.kind != "model" or entry.materialized not in ("incremental", UNKNOWN):
            return "Only a source or an incremental model keeps its old rows."
        if entry.is_outside:
            return "A package's model can't be given the hook that sees the rows which it writes."
    return (
        None
        if narrowed
        else "Only rules that allow no offending row can check new rows alone, and there is none."
    )
