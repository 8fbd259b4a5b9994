"""`on_breach: quarantine`: two models split a relation's rows by its error-level row rules."""

from __future__ import annotations

import re
from pathlib import Path

from accord.contract.model import Severity
from accord.dbt.plan.arguments import Jinja
from accord.dbt.plan.calls import call
from accord.dbt.plan.checks import Check, Checks, waits_for
from accord.dbt.plan.entry import Entry
from accord.dbt.plan.fingerprints import rules_fingerprint
from accord.dbt.project.config import Origin
from accord.dbt.project.resources import GENERATED_MODEL
from accord.dbt.project.templates import UNKNOWN
from accord.diagnostics import Report, problem
from accord.rules.base import Call, kind_of


def _judges_single_rows(check: Check) -> bool:
    kind = kind_of(check.rule) if check.rule and check.severity is Severity.ERROR else None
    return kind is not None and kind.counts_rows and kind.judges_rows_alone


def write_quarantine(entry: Entry, checks: Checks, report: Report) -> dict[Path, str]:
    """Returns the two models. Their rules then only warn on the relation itself."""
    name = _model_name(entry)
    rules = []
    for check in filter(_judges_single_rows, checks.listed):
        if hidden := check.pseudo_column(entry):
            check.notes.append(f"Quarantine can't see `{hidden}`, so a breach fails the build.")
            continue
        if check.optional:
            check.notes.append(
                "Quarantine needs the column in every run, so a breach fails the build."
            )
            continue
        rules.append(check)
        check.rejects_rows = True
        check.severity = Severity.WARN
        check.notes = [note for note in check.notes if note != check.test.note]
        entry.ledger.enforced(check.clauses, f"quarantine ({name}_rejected)")
    entry.ledger.enforced(entry.clause("enforcement.on_breach"), f"quarantine ({name}_rejected)")
    if (limit := entry.contract.enforcement.get("max_rejected")) is not None:
        arguments = {"valid": Jinja(f"ref('{name}_valid')"), "max": limit}
        share = checks.add("max_rejected", Call("rejected_share", arguments))
        entry.ledger.enforced(
            entry.clause("enforcement.max_rejected"), f"{share.test.dbt_name} ({share.name})"
        )

    _warn_of_own_config(entry, name, report)
    # Only the members of its group may read a private model.
    group = entry.config.get("group").value or entry.base.get("group")
    joined = f", group={group!r}" if isinstance(group, str) else ""
    stated = f"materialized='table', contract={{'enforced': false}}, tags=['accord']{joined}"
    config = f"{{{{ config({stated}) }}}}"
    # The rules are stated as tests. This line lets `state:modified` see that one has changed.
    head = f"{GENERATED_MODEL}\n-- The rules' fingerprint: {rules_fingerprint(rules)}\n{config}"
    listed = {"of": entry.relation.node_id, "ids": [check.id for check in rules]}
    models = {}
    for half in ("valid", "rejected"):
        query = call(f"accord.{half}_rows", Jinja(entry.relation.call()), listed)
        models[_folder(entry) / f"{name}_{half}.sql"] = (
            f"{head}{waits_for(entry, rules)}\n\n{query}\n"
        )
    return models


def _warn_of_own_config(entry: Entry, name: str, report: Report) -> None:
    """The two models share the relation's folder, but none of its own config."""
    is_sensitive = any(column.is_sensitive for column in entry.contract.columns)
    for key in ("enabled", *(("database", "schema", "grants") if is_sensitive else ())):
        setting = entry.config.get(key)
        if setting.origin > Origin.PROJECT and (key != "enabled" or setting.value is UNKNOWN):
            risk = (
                "dbt stops where this is off" if key == "enabled" else "they hold personal values"
            )
            report.warn(
                setting.position,
                f"{name}_valid and {name}_rejected don't take this `{key}`, and {risk}. "
                "Set it for their folder in dbt_project.yml.",
            )


def _model_name(entry: Entry) -> str:
    contract, inventory = entry.contract, entry.relations.inventory
    name = re.sub(r"\W+", "_", contract.name)
    name += f"_v{contract.major}" if len(entry.relations.majors_of(contract)) > 1 else ""
    for model in (f"{name}_valid", f"{name}_rejected"):
        for kind in ("model", "seed", "snapshot"):
            found = inventory.resources.get((kind, model))
            if found and found.code not in inventory.generated_models:
                message = f"Quarantine writes `{model}`, which the project has. Rename either."
                raise problem(entry.place_of_setting("on_breach"), message)
    return name


def _folder(entry: Entry) -> Path:
    """Beside the relation's own file if dbt looks for models there."""
    resource = entry.relation.resource
    own = entry.config.code or (resource.file.path if resource.file else None)
    tops = entry.relations.inventory.project.paths("model-paths", "models")
    return own.parent if own and any(own.is_relative_to(top) for top in tops) else tops[0]
