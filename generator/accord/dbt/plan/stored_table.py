"""Checks the stored table of an incremental model, a snapshot or a seed, which outlives a run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from accord.contract.model import Clause, Column, Severity
from accord.contract.types import NUMERIC
from accord.dbt.plan.arguments import argument
from accord.dbt.plan.calls import call
from accord.dbt.plan.checks import Checks
from accord.dbt.plan.entry import Entry
from accord.dbt.plan.obstacles import ModelSource
from accord.dbt.project.templates import UNKNOWN
from accord.rules.base import Call

STORED_TABLE = "stored_table"


def write_stored_table(
    entry: Entry, checks: Checks, model_contract: bool, constraints: Mapping[str, Sequence[Column]]
) -> None:
    if entry.materialized == "python":
        note = "If this Python model is incremental, its table may round new rows unseen."
        _note_on_vague_numbers(entry, note)
    if entry.materialized not in ("incremental", "snapshot", "seed", UNKNOWN):
        return
    source = ModelSource(entry)
    if source.repeats_one_time_header:
        note = "Its `sql_header` can't be sent twice, so the types of new rows are not compared."
        _note_on_vague_numbers(entry, note)
        return
    names = [column.name for column in entry.contract.columns]
    hook = call("accord.check_stored_types", argument(entry.contract_file), argument(names))
    # Without a model contract, the hook runs the model's query. That query may need the model's own
    # pre-hook or `sql_header`, so the hook then runs after the build.
    must_wait = not model_contract and (entry.pre_hook_in_code or source.has_one_time_header)
    entry.add_hook("post" if must_wait else "pre", hook)
    if model_contract:
        constrained = {kind: [c.name for c in columns] for kind, columns in constraints.items()}
        test = Call("stored_table", {"columns": names, **constrained})
        check = checks.add(STORED_TABLE, test)
        check.severity = Severity.WARN
        clauses = entry.clause("enforcement.columns") + entry.clause("enforcement.constraints")
        entry.ledger.enforced(clauses, f"{test.dbt_name} ({check.name})")


def _note_on_vague_numbers(entry: Entry, note: str) -> None:
    vague = (c for c in entry.contract.columns if c.type.family in NUMERIC and not c.type.exact)
    entry.ledger.enforced([Clause(f"schema.{c.label}", c.position) for c in vague], "", note)
