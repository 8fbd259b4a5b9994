"""Changes to a model that let bad rows past `on_breach: block`, such as making it a view."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from accord.changes.findings import Finding
from accord.dbt.plan.block import has_writing_hook
from accord.dbt.plan.placement import Computed, Placement
from accord.dbt.plan.planner import ContractPlan
from accord.diagnostics import Position
from accord.markup import shortened

_STORED = ("table", "incremental")


@dataclass(frozen=True)
class Blocking:
    gap: str | None
    """Why `block` can't hold back bad rows for any rule, or None if it can."""
    place: Position
    before: frozenset[str]
    """The ids of the rules that are checked before the rows are published."""
    afterwards: frozenset[str]


def blocking_of(plan: ContractPlan, placement: Placement) -> Blocking:
    materialized, place = placement.parts["materialized"]
    gap = None
    if materialized not in _STORED:
        what = "set by Jinja" if isinstance(materialized, Computed) else materialized or "view"
        gap = f"the materialization is {what}"
    elif plan.entry and has_writing_hook(plan.entry):
        gap, place = "a post-hook writes rows after they are checked", None
    return Blocking(
        gap,
        place or plan.contract.position_of("enforcement.on_breach"),
        frozenset(check.id for check in plan.checks if check.blocks),
        frozenset(check.id for check in plan.checks if check.afterwards),
    )


def compare_blocking(old: Blocking, new: Blocking) -> Iterator[Finding]:
    remedy = "Undo that change to the model, so that offending rows never reach its readers."
    if new.gap and not old.gap:
        subject = f"`block` no longer holds back all bad rows, since {new.gap}"
        yield Finding("enforcement-weakened", new.place, subject, remedy=remedy)
    elif late := sorted(old.before & new.afterwards):
        subject = f"`block` no longer holds back a breach of {', '.join(shortened(late, 5))}"
        remedy = (
            "Undo the change that makes these rules run after the rows are published. "
            "`accord explain` gives the reason for each rule."
        )
        yield Finding("enforcement-weakened", new.place, subject, remedy=remedy)
