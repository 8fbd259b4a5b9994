"""`on_breach: quarantine`: two models split a relation into valid and rejected rows."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from accord.contract.model import DEFAULT_MAX_REJECTED, Severity
from accord.dbt.plan.arguments import Jinja
from accord.dbt.plan.calls import call
from accord.dbt.plan.check import Check, on_each_target
from accord.dbt.plan.checks import Checks
from accord.dbt.plan.entry import Entry, quarantine_name
from accord.dbt.plan.fingerprints import rules_fingerprint
from accord.dbt.plan.inheritance import inherited_config, warn_of_moved_tables
from accord.dbt.plan.relations import Relation
from accord.dbt.project.config import Config
from accord.dbt.project.resources import GENERATED_MODEL, Resource
from accord.diagnostics import Report, problem, suggest
from accord.rules.base import Call, kind_of


def write_quarantine(entry: Entry, checks: Checks, report: Report) -> dict[Path, str]:
    """Returns the two models' files. A rule that rejects rows then only warns in its own test."""
    valid, rejected = (f"{entry.quarantine_name}_{half}" for half in ("valid", "rejected"))
    _refuse_taken_names(entry, valid, rejected)
    _refuse_unfiltered_readers(entry, valid, report)
    valid_rows, by = Jinja(f"ref('{valid}')"), f"quarantine ({rejected})"
    rules = []
    for check in [check for check in checks.listed if check.rule]:
        assert check.rule
        kind = kind_of(check.rule)
        if kind.is_about_counts:
            check.rows_from = valid_rows
            check.notes.append(f"Judges the rows of {valid}.")
        if not (kind.counts_rows and kind.judges_rows_alone and check.can_stop):
            continue
        if obstacle := _why_not_rejected(entry, check):
            check.notes.append(f"{obstacle} So a breach fails the build.")
            continue
        _check_valid_parents(entry, checks, check, valid_rows)
        rules.append(check)
        for form in (form for form in check.forms if form.severity is Severity.ERROR):
            form.rejects_rows, form.severity = True, Severity.WARN
        entry.ledger.enforced(check.clauses, by)
    for key in ("on_breach", "quarantine_schema", "unfiltered_readers"):
        entry.ledger.enforced(entry.clause(f"enforcement.{key}"), by)

    limit = entry.contract.enforcement.get("max_rejected", DEFAULT_MAX_REJECTED)
    share = checks.add("max_rejected", Call("rejected_share", {"valid": valid_rows, "max": limit}))
    share.rows_from = Jinja(f"ref('{rejected}')")
    entry.ledger.enforced(
        entry.clause("enforcement.max_rejected") or entry.clause("enforcement.on_breach"),
        f"{share.test.dbt_name} ({share.name})",
    )

    entry.audited.add("table")
    own = {"materialized": "table", "contract": {"enforced": False}, "tags": ["accord"]}
    hook = call("accord.split_rows", valid, rejected)
    # The rules are stated as tests. This line lets `state:modified` see that one has changed.
    head = [GENERATED_MODEL, f"-- The rules' fingerprint: {rules_fingerprint(rules)}"]
    project = entry.relations.inventory.project
    top, folders = _place(entry)
    by_folder = Relation(Resource("model", valid, project, folders)).config
    ids = on_each_target(rules, lambda own: [check.id for check in own if check.rejects_rows])
    listed = {"of": entry.relation.node_id, "ids": ids}
    models = {}
    for name, waits in ((rejected, []), (valid, [f"{{% do {share.rows_from} %}}"])):
        half = name.rpartition("_")[2]
        query = call("accord.quarantined_rows", half, Jinja(entry.relation.call()), listed)
        access = _access(entry, half, by_folder)
        config = inherited_config(entry, own | access | {"pre_hook": hook}, by_folder)
        lines = [*head, *config, *entry.waits, *waits, "", query, ""]
        models[top.joinpath(*folders, f"{name}.sql")] = "\n".join(lines)
    warn_of_moved_tables(entry, models, report)
    return models


def _access(entry: Entry, half: str, by_folder: Config) -> dict[str, str]:
    """The `access` of a quarantine model: the contract's, but rejected rows are never public."""
    stated = entry.contract.access if entry.kind == "model" and not entry.is_outside else None
    if half == "rejected" and (stated or by_folder.get("access").value) == "public":
        return {"access": "protected"}
    return {"access": stated} if stated else {}


def quarantine_facts(entry: Entry) -> dict[str, Any] | None:
    """What the macros need to refuse a reader that is added later."""
    if not entry.quarantine_name:
        return None
    readers = list(entry.contract.enforcement.get("unfiltered_readers", ()))
    return {"valid": f"{entry.quarantine_name}_valid", "readers": readers}


def _why_not_rejected(entry: Entry, check: Check) -> str | None:
    if hidden := check.pseudo_column(entry):
        return f"Quarantine can't see `{hidden}`."
    return "Quarantine needs the column in every run." if check.optional else check.unwaited


def _check_valid_parents(entry: Entry, checks: Checks, check: Check, valid_rows: Jinja) -> None:
    """Adds a check that each valid row's parent is valid too.

    It is needed where the parent's valid rows are built too late to reject an orphan.
    """
    assert check.rule
    for parent in (entry.parent(key.parent) for key in kind_of(check.rule).parent_key()[:1]):
        split = quarantine_name(parent.relation, entry.relations, entry.settings)
        if split and parent.name != f"{split}_valid":
            arguments = {**check.test.arguments, "to": Jinja(f"ref('{split}_valid')")}
            again = checks.add(f"{check.id}.valid", replace(check.test, arguments=arguments))
            again.rule, again.rows_from, again.severity = check.rule, valid_rows, check.severity
            again.variants = {
                target: variant and replace(variant, test=again.test)
                for target, variant in check.variants.items()
            }
            again.notes.append("A valid row whose parent is rejected fails the build.")


def _refuse_unfiltered_readers(entry: Entry, valid: str, report: Report) -> None:
    allowed = entry.contract.enforcement.get("unfiltered_readers", ())
    known = [name for kind, name in entry.relations.inventory.resources if kind != "source"]
    for name in allowed:
        if name not in known and not entry.relations.in_packages(name):
            fix = suggest(name, known, "Remove it from the list.")
            message = f"The project has no model called `{name}`. {fix}"
            report.error(entry.place_of_setting("unfiltered_readers"), message)
    readers = sorted(
        reader.name
        for reader in entry.lineage.readers(entry.relation)
        if reader.name not in allowed and _could_read(entry, reader)
    )
    if readers:
        report.error(
            entry.place_of_setting("on_breach"),
            f"The rejected rows of the {entry.relation.label} would still reach "
            f"{', '.join(readers)}. Read ref('{valid}') there, or list the model under "
            "`enforcement.unfiltered_readers`.",
        )


def _could_read(entry: Entry, reader: Resource) -> bool:
    """Whether a model may read the relation: it is enabled, and names this version."""
    relation, resource = entry.relation, entry.relation.resource
    if Relation(reader, reader.latest_version).config.get("enabled").value is False:
        return False
    if not relation.version:
        return True
    pattern = rf"""\bref\s*\([^()]*?['"]{re.escape(resource.name)}['"]([^()]*)\)"""
    for rest in re.findall(pattern, "\n".join(entry.lineage.code_of(reader))):
        pinned = re.search(r"""=\s*['"]?([\w.]+)""", rest)
        if (pinned[1] if pinned else resource.latest_version) == relation.version:
            return True
    return False


def _refuse_taken_names(entry: Entry, *names: str) -> None:
    inventory = entry.relations.inventory
    for name in names:
        for kind in ("model", "seed", "snapshot"):
            found = inventory.resources.get((kind, name))
            if found and found.code not in inventory.generated_files:
                message = (
                    f"Quarantine writes `{name}`, but the project already has a {kind} of that "
                    f"name. Rename that {kind}."
                )
                raise problem(entry.place_of_setting("on_breach"), message)


def _place(entry: Entry) -> tuple[Path, tuple[str, ...]]:
    """Where quarantine's models go, as a model folder and the path below it.

    That is beside the relation's own file, if possible.
    """
    resource = entry.relation.resource
    own = entry.config.code or (resource.file.path if resource.file else None)
    tops = entry.relations.inventory.project.paths("model-paths", "models")
    for top in tops:
        if own and own.is_relative_to(top):
            return top, own.parent.relative_to(top).parts
    return tops[0], ()
