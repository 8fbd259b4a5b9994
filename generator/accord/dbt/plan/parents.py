"""Rules that read another relation.

After a test with two parents fails, dbt skips only the models that depend on both. So the relation
itself must wait for the other one, or its children would be built on a breach.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from accord.dbt.plan.check import Check
from accord.dbt.plan.entry import Entry, Parent
from accord.dbt.plan.relations import version_value
from accord.dbt.project.resources import WAIT_MARK
from accord.dbt.project.templates import UNKNOWN
from accord.diagnostics import Report

_INSIST = "If that can't happen, set `wait_for_parents: true` under `enforcement`."
_GIVE_UP = (
    "To accept that for all of this contract's rules, set `wait_for_parents: false` under "
    "`enforcement`."
)


def waits_for(entry: Entry, checks: Iterable[Check]) -> list[str]:
    """Jinja that makes dbt first build the other relations that the checks read."""
    waits: list[str] = []
    for check in (check for check in checks if not check.hidden_sources):
        # Where the rule is switched off, the other relation may be too.
        when = f" if target.name not in {check.switched_off}" if check.switched_off else ""
        waits += (f"{{% do {parent.call}{when} %}}" for parent in other_parents(entry, check))
    return list(dict.fromkeys(waits))


def other_parents(entry: Entry, check: Check) -> list[Parent]:
    parents = map(entry.parent, check.parents)
    return [parent for parent in parents if parent.relation != entry.relation]


def built_last(entry: Entry, check: Check) -> dict[str, Any] | None:
    """The name and version of a model that the check reads, and that is built later."""
    if check.rows_from:
        return {"name": f"{entry.quarantine_name}_valid"}
    own = entry.relation.resource.name
    for parent in other_parents(entry, check):
        if parent.name != own and entry.lineage.rests_on(parent.name, own):
            version = parent.name == parent.relation.name and parent.relation.version
            return {"name": parent.name} | ({"version": version_value(version)} if version else {})
    return None


def write_waits(entry: Entry, checks: Sequence[Check], report: Report) -> None:
    """Makes the relation wait for the others that its checks read, or notes why it can't.

    Under quarantine, the two quarantine models wait in its place.
    """
    lineage, on_breach = entry.lineage, entry.setting("on_breach")
    own = entry.relation.resource.name
    child = f"{entry.quarantine_name}_rejected" if on_breach == "quarantine" else own
    waiting = []
    for check in checks:
        parents = other_parents(entry, check)
        if not parents:
            continue
        if not check.can_stop:
            check.unwaited = (
                "The rule can't stop a build, so no model waits for the relation that it refers to."
            )
            continue
        if _can_hide(entry, parents):
            check.hidden_sources = {parent.call: parent.name for parent in parents}
            continue
        check.unwaited = next(filter(None, (_obstacle(entry, child, p) for p in parents)), None)
        if check.unwaited is None:
            waiting.append(check)
            for parent in parents:
                lineage.add(child, parent.name)
            continue
        names = {parent.name for parent in parents}
        check.notes.append(
            f"{check.unwaited} So a breach fails the build, but does not stop the children of "
            f"{own} unless they depend on {parents[0].name} too."
        )
        if entry.setting("wait_for_parents") is not False:
            readers = (reader.name for reader in lineage.readers(entry.relation))
            # If the rule references another version of its own model, every reader counts as
            # missed, since the lineage does not tell versions apart.
            if missed := [n for n in readers if own in names or not names <= lineage.ancestors(n)]:
                message = (
                    f"A breach of this rule would not stop {', '.join(sorted(missed)[:5])}. "
                    f"For that, {own} would have to wait for {parents[0].name}. {check.unwaited}"
                )
                if not check.unwaited.endswith(_INSIST):
                    message += f" {_GIVE_UP}"
                report.warn(check.clauses[0].position, message)
    entry.waits = waits_for(entry, waiting)
    if entry.waits and on_breach != "quarantine":
        entry.add_hook("pre", "\n".join(entry.waits) + WAIT_MARK)
    entry.ledger.enforced(entry.clause("enforcement.wait_for_parents"), "accord generate")


def _takes_no_hook(entry: Entry) -> bool:
    is_fixed = entry.is_outside or entry.kind in ("source", "seed")
    return is_fixed and entry.setting("on_breach") != "quarantine"


def _can_hide(entry: Entry, parents: Sequence[Parent]) -> bool:
    """Whether the test can read its parents without dbt knowing, and so keep a single parent.

    That is safe for sources, which nothing builds.
    """
    are_sources = all(
        parent.relation.resource.kind == "source"
        and parent.relation.config.get("enabled").value is not UNKNOWN
        for parent in parents
    )
    return are_sources and _takes_no_hook(entry) and entry.setting("wait_for_parents") is not False


def _obstacle(entry: Entry, child: str, parent: Parent) -> str | None:
    lineage, stated = entry.lineage, entry.setting("wait_for_parents")
    on_breach = entry.setting("on_breach")
    if stated is False and on_breach != "quarantine":
        return "`wait_for_parents` is false."
    if _takes_no_hook(entry):
        what = "package's resource" if entry.is_outside else entry.kind
        return f"A {what} can't wait for {parent.name}."
    if lineage.rests_on(parent.name, child):
        return f"Waiting for {parent.name} would make a cycle."
    if stated:
        return None
    enabled, own = (r.config.every("enabled")[-1:] for r in (parent.relation, entry.relation))
    is_alike = enabled == own and UNKNOWN not in own
    if parent.relation.config.get("enabled").value is UNKNOWN and not is_alike:
        return f"Some target may disable {parent.name}, and dbt would then stop. {_INSIST}"
    # `block` and quarantine wait anyway: they can't judge a row without its parent, and dbt reports
    # any cycle at once.
    if on_breach == "fail" and (hiding := lineage.hidden_by(parent.name)):
        risk = f"{hiding} computes a ref(), so waiting for {parent.name} might make a cycle."
        return f"{risk} {_INSIST}"
    return None
