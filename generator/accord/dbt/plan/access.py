"""dbt's `group` and `access`, which say who may ref() a model."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from accord.dbt.plan.check import Check
from accord.dbt.plan.entry import Entry, Parent
from accord.dbt.plan.packages import OUTSIDE
from accord.dbt.plan.parents import other_parents
from accord.dbt.plan.relations import Relation, Relations
from accord.dbt.project.config import ConfigLevel
from accord.dbt.project.templates import UNKNOWN
from accord.diagnostics import Report, problem, suggest

_ONLY_VALID = "Under quarantine, other projects must read only the valid rows."


def write_access(entry: Entry, report: Report) -> None:
    with report.collecting():
        if entry.contract.group and _applies(entry, "group"):
            _refuse_unknown_group(entry)
            _write(entry, "group", entry.contract.group)
        if entry.contract.access and _applies(entry, "access"):
            _write_model_access(entry)
        elif entry.quarantine_name and entry.config.get("access").value == "public":
            report.warn(
                entry.config.get("access").position or entry.contract.position,
                f"Other projects can read the rejected rows of the public {entry.relation.label}. "
                "Move `access: public` to the contract's `dbt`, which makes only "
                f"{entry.quarantine_name}_valid public.",
            )


def _applies(entry: Entry, key: str) -> bool:
    if entry.is_outside:
        reason = f"{OUTSIDE}. Set `+{key}` in dbt_project.yml."
    elif entry.kind == "source" or (key == "access" and entry.kind != "model"):
        reason = f"dbt gives a {entry.kind} no `{key}`."
    else:
        return True
    entry.ledger.not_enforced(entry.clause(f"dbt.{key}"), reason)
    return False


def _refuse_unknown_group(entry: Entry) -> None:
    group, declared = str(entry.contract.group), entry.relations.groups
    if group not in declared:
        close = f"{suggest(group, declared)} " if declared else ""
        raise problem(
            entry.contract.position_of("dbt.group"),
            f"The project declares no group `{group}`. {close}To declare it, add "
            f"`groups: [{{name: {group}, owner: {{name: TEAM}}}}]` to a YAML file under models/.",
        )


def _write_model_access(entry: Entry) -> None:
    access, place = str(entry.contract.access), entry.contract.position_of("dbt.access")
    if access == "private" and not _in_force(entry.relations, entry.relation, "group"):
        message = "Only its group can read or test a private model. Add `group` under `dbt` too."
        raise problem(place, message)
    if access == "public" and entry.quarantine_name:
        note = f"{_ONLY_VALID} So {entry.quarantine_name}_valid is the public model."
        _write(entry, "access", "protected", note)
    elif access == "public" and entry.materialized == "ephemeral":
        raise problem(place, "dbt lets no ephemeral model be public. Make it a view.")
    else:
        _write(entry, "access", access)


def _write(entry: Entry, key: str, value: str, note: str | None = None) -> None:
    """Writes `group` or `access`.

    The contract overrides a folder's default, but not the resource's own setting.
    """
    clause, own = entry.clause(f"dbt.{key}"), entry.config.get(key)
    if own.origin <= ConfigLevel.PROJECT:
        entry.draft.mapping("config").set(key, value)
    elif own.value is UNKNOWN:
        reason = f"Jinja at {own.position} may set `{key}`, so Accord leaves it alone."
        entry.ledger.not_enforced(clause, reason)
        return
    elif own.value != value:
        why = note or f"The contract at {entry.contract.position_of(f'dbt.{key}')} says `{value}`."
        message = f"This sets `{key}` to `{own.value}`. {why} Remove this setting."
        raise problem(own.position, message)
    entry.ledger.enforced(clause, f"dbt {key}", note)


def _in_force(relations: Relations, relation: Relation, key: str) -> Any:
    """The `group` or `access` that dbt will find once the YAML is written."""
    contract, resource = relations.contracts.get(relation), relation.resource
    is_written = contract and resource.kind != "source" and not resource.project.parent
    return (is_written and getattr(contract, key)) or relation.config.get(key).value


def refuse_private_parents(entry: Entry, checks: Iterable[Check], report: Report) -> None:
    """Refuses a rule that reads another group's private model.

    dbt would otherwise fail to parse, with an error about a test that the user did not write.
    """
    for check in checks:
        for parent in other_parents(entry, check):
            if not _is_private(entry.relations, parent):
                continue
            own, needed = (
                _in_force(entry.relations, relation, "group")
                for relation in (entry.relation, parent.relation)
            )
            if UNKNOWN not in (own, needed) and own != needed:
                can_join = entry.kind != "source" and not entry.is_outside
                other_fix = f", or put {entry.relation.name} in that group" if can_join else ""
                report.error(
                    check.clauses[0].position,
                    f"`{parent.name}` is private to the group `{needed}`, so this rule can't read "
                    f"it. Make it protected{other_fix}.",
                )


def _is_private(relations: Relations, parent: Parent) -> bool:
    relation = parent.relation
    if relation.resource.kind != "model":
        return False
    # Quarantine's model of valid rows is private only if the parent's contract says so.
    if parent.name != relation.name:
        is_own = relation.resource.project.parent is None
        return is_own and relations.contracts[relation].access == "private"
    return bool(_in_force(relations, relation, "access") == "private")
