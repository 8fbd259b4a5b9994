"""`enforcement.stamp`: the run's last hook writes the contract on the relation."""

from __future__ import annotations

from collections.abc import Sequence

from accord.dbt.plan.check import Check
from accord.dbt.plan.entry import Entry
from accord.dbt.plan.fingerprints import contract_fingerprint
from accord.dbt.project.templates import UNKNOWN
from accord.warehouses import adapters


def write_stamp(entry: Entry, checks: Sequence[Check]) -> str | None:
    """Returns the fingerprint, for `meta.accord`."""
    clause = entry.clause("enforcement.stamp")
    if not entry.setting("stamp"):
        entry.ledger.enforced(clause, "accord generate", "Nothing is written on the relation.")
        return None
    if obstacle := _obstacle(entry):
        entry.ledger.not_enforced(clause, obstacle)
        return None
    fingerprint = contract_fingerprint(entry, checks)
    entry.ledger.enforced(clause, "dbt build", f"The contract's fingerprint is {fingerprint}.")
    return fingerprint


def _obstacle(entry: Entry) -> str | None:
    materialized = entry.config.get("materialized", default="view").value
    if entry.kind == "source" or entry.is_outside:
        return "Accord writes only on what this project builds."
    if entry.kind == "model" and materialized not in ("table", "view", "incremental", UNKNOWN):
        return "Only a table or a view is stamped."
    if unknown := [w.adapter for w in entry.warehouses if w.adapter not in adapters()]:
        return f"Accord does not know how to write a comment on {unknown[0]}."
    return None
