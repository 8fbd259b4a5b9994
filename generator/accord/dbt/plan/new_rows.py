"""`enforcement.new_rows`: the rules that count rows read only those that have arrived."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from accord.contract.quantities import Duration
from accord.dbt.plan.arguments import argument
from accord.dbt.plan.checks import Check
from accord.dbt.plan.entry import Entry
from accord.dbt.project.templates import UNKNOWN
from accord.diagnostics import Report
from accord.rules.base import kind_of
from accord.rules.columns import time_arguments


def write_new_rows(entry: Entry, checks: Sequence[Check], report: Report) -> dict[str, Any] | None:
    """Returns what the macros need under `meta.accord`."""
    stated, clause = entry.contract.new_rows, entry.clause("enforcement.new_rows")
    if stated is None:
        return None
    narrowed = [check for check in checks if _can_narrow(check, entry)]
    if obstacle := _obstacle(entry, narrowed):
        entry.ledger.not_enforced(clause, f"{obstacle} So all rows are checked.")
        return None

    if entry.config.get("incremental_strategy").value == "microbatch" and not stated.lookback:
        message = "dbt rewrites a microbatch model's last batches, and `new_rows` would not see it."
        report.warn(clause[0].position, f"{message} Give a `lookback` that covers them.")
    column = entry.contract.column(stated.field)
    facts: dict[str, Any] = {"field": argument(entry.column_sql(column)), **time_arguments(column)}
    # The macros tell a time from a number by whether its lookback is text.
    lookback = stated.lookback or 0
    seconds = math.ceil(lookback.seconds) if isinstance(lookback, Duration) else 0
    facts["lookback"] = f"{seconds}s" if column.is_dated else lookback
    start = f"the mark less {stated.lookback}" if stated.lookback else "the mark"
    rows = f"rows whose {column.name} is at or after {start}, or NULL"
    for check in narrowed:
        assert check.rule
        is_alone = kind_of(check.rule).judges_rows_alone
        check.new_rows = facts
        check.notes.append("Reads only new rows." if is_alone else "Compares new rows with all.")
    if entry.kind == "model":
        entry.add_hook("pre", "{{ accord.reset_marks() }}")
    note = (
        f"Rules that allow no offending row read only {rows}. The mark is its highest value when "
        "the rule last passed. All rows are checked without one, and under the var "
        "`accord_full_check`. `accord status` says when they last were."
    )
    entry.ledger.enforced(clause, "dbt build", note)
    return facts


def _can_narrow(check: Check, entry: Entry) -> bool:
    """A tolerance counts among all rows. A test of an ephemeral model can't ask for its mark."""
    if check.rule is None or check.rule.tolerance is not None:
        return False
    parents = (entry.relations.resolve(reference).config for reference in check.parents)
    reads_ephemeral = any(config.get("materialized").value == "ephemeral" for config in parents)
    return kind_of(check.rule).counts_rows and not reads_ephemeral


def _obstacle(entry: Entry, narrowed: Sequence[Check]) -> str | None:
    if entry.kind != "source":
        materialized = entry.config.get("materialized", default="view").value
        if entry.kind != "model" or materialized not in ("incremental", UNKNOWN):
            return "Only a source or an incremental model keeps its old rows."
        if entry.is_outside:
            return "A package's model can't be given the hook that notices a full refresh."
    return None if narrowed else "No rule counts rows without a tolerance."
