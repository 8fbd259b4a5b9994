"""`on_breach: block`, and the audit that checks a model's rows before they are published."""

from __future__ import annotations

import re
from collections.abc import Sequence

from accord.contract.model import Clause
from accord.dbt.plan.calls import call
from accord.dbt.plan.check import Check, on_each_target
from accord.dbt.plan.entry import Entry
from accord.dbt.plan.lineage import texts_of
from accord.dbt.plan.obstacles import ModelSource
from accord.dbt.plan.parents import other_parents
from accord.diagnostics import problem
from accord.rules.base import kind_of

_BLOCKABLE = ("table", "view", "incremental")
_AUDIT = "accord.audit"
_ENFORCER = "block (before rows are published)"
_SETTING = "enforcement.on_breach"
_WRITES = r"(?i)\b(?:update|(?:insert|merge)\s+into|insert\s+overwrite(?:\s+table)?)\s+(?:only\s+)?"


def write_block(entry: Entry, checks: Sequence[Check]) -> None:
    if entry.materialized not in _BLOCKABLE:
        raise problem(
            entry.place_of_setting("on_breach"),
            f"`block` needs a table, view or incremental model, and dbt has {entry.contract.name} "
            f"as `{entry.materialized}`. Give it `on_breach: fail` or `quarantine`.",
        )
    # If accord.yml sets `block`, the contract has no such clause, so one is made up.
    clause = entry.clause(_SETTING) or [Clause(_SETTING, entry.contract.position)]
    for check in checks:
        if not check.can_stop:
            continue
        if check.rule and check.rule.section == "sla":
            check.notes.append(
                "Service levels never block, so this rule is checked after the build."
            )
        elif reason := why_afterwards(entry, check) or _why_not_by_batch(entry, check):
            check.afterwards = True
            check.notes.append("It is checked afterwards, and does not block.")
            check.notes += [reason] if reason != check.unwaited else []
            if check.unwaited is None or entry.setting("wait_for_parents") is not False:
                told = f"{reason} So `{check.id}` is checked only after the rows are published."
                entry.ledger.not_enforced(clause, told)
        else:
            entry.ledger.enforced(check.clauses, _ENFORCER)
    if has_writing_hook(entry):
        reason = (
            "A post-hook writes rows after they are checked. Move its SQL into the model's query."
        )
        entry.ledger.not_enforced(clause, reason)
    note = "Only the view's definition is guarded. It shows whatever its parents hold later."
    entry.ledger.enforced(clause, _ENFORCER, note if entry.materialized == "view" else None)
    entry.audited.add(entry.materialized)


def write_audit(entry: Entry, checks: Sequence[Check]) -> None:
    """Adds the `accord.audit` hook, if any setting needs the model's rows to be audited."""
    if not entry.audited:
        return
    if ModelSource(entry).repeats_one_time_header:
        raise problem(
            entry.place_of_setting("on_breach") or entry.contract.position,
            f"The `sql_header` of {entry.contract.name} creates or writes something, and `block` "
            "and `new_rows` would run it twice. Move that statement to a pre-hook.",
        )
    arguments: dict[str, object] = {}
    if entry.setting("on_breach") == "block":
        arguments["blocks"] = on_each_target(checks, lambda own: sum(c.blocks for c in own))
    strategy = entry.config.get("incremental_strategy").value or "default"
    names = f"incremental_(default|append|delete_insert|merge|{re.escape(str(strategy))})"
    pattern = (
        rf"(\w+__)?get_({names}|merge|delete_insert_merge|insert_into|insert_overwrite\w*)_sql"
    )
    if entry.materialized not in ("table", "view") and any(
        re.fullmatch(pattern, own.name) or own.name == "incremental"
        for own in entry.lineage.macros.own
    ):
        arguments["own_strategy"] = True
    entry.add_hook("pre", call(_AUDIT, **arguments))
    if entry.is_batched and ("blocks" in arguments or entry.contract.new_rows):
        stated = entry.config.get("concurrent_batches")
        if stated.value:
            message = "Batches that run at once can't see each other's rows when they are checked."
            raise problem(stated.position, f"{message} Remove `concurrent_batches`.")
        entry.draft.mapping("config").set("concurrent_batches", False)


def why_afterwards(entry: Entry, check: Check) -> str | None:
    """The reason why an audit can't run the check before publishing, or None if it can."""
    if hidden := check.pseudo_column(entry):
        return f"Only the stored table has `{hidden}`."
    for parent in other_parents(entry, check):
        if parent.is_ephemeral:
            return f"A hook can't read the ephemeral {parent.name}, unless you make it a view."
        if entry.quarantine_name and entry.kind == "model":
            return f"Only quarantine's models wait for {parent.name}, so a hook can't read it."
    return check.unwaited


def _why_not_by_batch(entry: Entry, check: Check) -> str | None:
    rule = check.rule
    if entry.is_batched and rule and (not kind_of(rule).counts_rows or "%" in str(rule.tolerance)):
        return "A rule about all rows can't be judged until a microbatch model's last batch."
    return None


def has_writing_hook(entry: Entry) -> bool:
    hooks = list(texts_of([entry.config.every(key) for key in ("post_hook", "post-hook")]))
    if not hooks:
        return False
    name = re.escape(str(entry.config.get("alias").value or entry.relation.resource.name))
    named = rf"""\S*?(?:\{{\{{[^}}]*\}}\}}\S*?)*(?<!\w){name}["`]?[\s(]"""
    this = r"""(?:\{\{-?|['"]\s*~)\s*(?:this\s*(?:-?\}\}|~|\))|\w+\s*(?:-?\}\}\s|~\s*['"]\s))"""
    reached = entry.lineage.reached(hooks)
    names_this = any(re.search(r"\bthis\b", text) for text in reached)
    target = f"(?:{named}|{this})" if names_this else named
    return any(re.search(_WRITES + target, text) for text in reached)
