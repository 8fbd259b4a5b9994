"""`on_breach: block`: a hook checks the error-level rules before readers can see the rows."""

from __future__ import annotations

from collections.abc import Sequence

from accord.contract.model import Severity
from accord.dbt.plan.calls import call
from accord.dbt.plan.checks import Check, waits_for
from accord.dbt.plan.entry import Entry
from accord.dbt.plan.relations import Relation, Relations
from accord.dbt.project.resources import Resource, read_code
from accord.dbt.project.templates import UNKNOWN, refs_in
from accord.diagnostics import problem

_BLOCKABLE = ("table", "view", "incremental")
_FORESEEABLE_STRATEGIES = (None, UNKNOWN, "default", "append", "merge", "delete+insert")
# Each makes a merge do something other than replace the rows that share a key.
_MERGE_OPTIONS = """merge_update_columns merge_exclude_columns incremental_predicates predicates
skip_matched_step skip_not_matched_step matched_condition not_matched_condition
not_matched_by_source_action""".split()


class Dependencies:
    """What each resource waits for, from the ref() calls in its code and from other hooks."""

    def __init__(self, relations: Relations) -> None:
        self._resources = {
            r.name: r for r in relations.inventory.resources.values() if r.kind != "source"
        }
        self._parents: dict[str, set[str]] = {}

    def _parents_of(self, name: str) -> set[str]:
        if name not in self._parents:
            resource = self._resources.get(name)
            files = (
                [r.code for r in (resource, *resource.versions.values()) if r and r.code]
                if resource
                else []
            )
            texts = [read_code(file) for file in files if file.suffix != ".csv"]
            if resource and resource.entry is not None:
                texts.append(str(resource.entry.get("relation")))
            self._parents[name] = {parent for text in texts for parent in refs_in(text)}
        return self._parents[name]

    def add(self, child: Resource, parent: Resource) -> bool:
        """Makes `child` wait for `parent`, unless that would close a cycle."""
        ancestors = [parent.name] if parent.kind != "source" else []
        for name in ancestors:
            ancestors += self._parents_of(name).difference(ancestors)
        if child.name in ancestors:
            return False
        self._parents_of(child.name).update(ancestors[:1])
        return True


def write_block(entry: Entry, checks: Sequence[Check], dependencies: Dependencies) -> None:
    _refuse_what_cannot_block(entry)
    # Only dbt 1 undoes a build, so `block_start` chooses the form when dbt runs.
    macro = "accord.block_start" if entry.undoes_builds else "accord.block_before"
    blocking = []
    for check in checks:
        if check.severity is not Severity.ERROR:
            continue
        parents = [entry.relations.resolve(reference) for reference in check.parents]
        if check.rule and check.rule.section == "sla":
            check.notes.append("Service levels never block, so this runs afterwards.")
        elif reason := _why_afterwards(entry, check, parents, dependencies):
            check.notes.append(reason)
            check.afterwards = True
        else:
            check.notes = [note for note in check.notes if note != check.test.note or not parents]
            entry.ledger.enforced(check.clauses, macro)
            blocking.append(check)
    entry.ledger.enforced(entry.clause("enforcement.on_breach"), macro)
    entry.add_hook("pre", call(macro, rules=len(blocking)) + waits_for(entry, blocking))
    if entry.undoes_builds:
        entry.add_hook("post", call("accord.block_end"))


def _refuse_what_cannot_block(entry: Entry) -> None:
    in_batches = entry.config.get("incremental_strategy").value == "microbatch"
    if entry.materialized not in _BLOCKABLE or in_batches:
        what = (
            "strategy is microbatch" if in_batches else f"materialization is {entry.materialized}"
        )
        raise problem(
            entry.place_of_setting("on_breach"),
            f"`block` needs a table, view or incremental model built in one go, but this {what}. "
            f"Give {entry.contract.name} `on_breach: fail` or `quarantine`.",
        )
    hook = None if entry.undoes_builds else entry.pre_hook_in_code
    # What only dbt can work out is left for the macro to refuse.
    if hook and hook.value is not UNKNOWN:
        raise problem(
            hook.position,
            "This pre-hook would run after `block` has checked the rows. "
            "Move it to the model's `config` in YAML, where it runs first.",
        )
    if entry.materialized == "incremental" and not entry.undoes_builds:
        strategy = entry.config.get("incremental_strategy").value
        options = [option for option in _MERGE_OPTIONS if entry.config.get(option).value]
        if options or strategy not in _FORESEEABLE_STRATEGIES:
            title = next((w.title for w in entry.warehouses if not w.undoes_builds), "dbt v2")
            raise problem(
                entry.place_of_setting("on_breach"),
                f"On {title}, `block` must foresee the model's rows, and can't under "
                f"`{options[0] if options else strategy}`. "
                f"Give {entry.contract.name} `on_breach: fail` or `quarantine`.",
            )


def _why_afterwards(
    entry: Entry, check: Check, parents: Sequence[Relation], dependencies: Dependencies
) -> str | None:
    if hidden := check.pseudo_column(entry):
        return f"Only the stored table has `{hidden}`, so this runs afterwards."
    for parent in parents:
        name = parent.resource.name
        if parent.config.get("materialized").value == "ephemeral":
            return f"A hook can't read the ephemeral {name}, so this runs afterwards."
        if parent != entry.relation and not dependencies.add(
            entry.relation.resource, parent.resource
        ):
            return f"Waiting for {name} would make a cycle, so this runs afterwards."
    return None
