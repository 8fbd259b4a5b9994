"""Changes to whether and where dbt builds a contract's relation."""

from __future__ import annotations

from collections.abc import Iterator

from accord.changes.findings import Finding
from accord.contract.model import Contract
from accord.dbt.plan.placement import Computed, Placement

_LABELS = {"name": "the relation's name"}


def compare_placements(
    old: Placement, new: Placement | None, contract: Contract
) -> Iterator[Finding]:
    def found(finding: str, key: str) -> Finding:
        assert new
        was, now = old.parts[key], new.parts[key]
        place = now.position or was.position or contract.position
        moved = Finding(finding, place, _LABELS.get(key, key), None, was.value, now.value)
        if isinstance(was.value, Computed) and isinstance(now.value, Computed):
            moved.wording = f"{moved.subject}: its Jinja, or a var or macro behind it, has changed"
        return moved

    if _why_absent(old):
        return
    if new is None:
        subject = f"The project no longer has the contract's {old.kind}"
        yield Finding("relation-removed", contract.position, subject)
    elif key := _why_absent(new):
        yield found("relation-removed", key)
    else:
        for key, part in new.parts.items():
            if part.value == old.parts[key].value or _is_harmless(key, part.value):
                continue
            is_known = not any(isinstance(side.parts[key].value, Computed) for side in (old, new))
            yield found("relation-moved" if is_known else "relation-uncertain", key)
        if old.naming != new.naming:
            subject = "A macro that names the project's relations has changed"
            yield Finding("naming-macro-changed", contract.position, subject)


def _why_absent(placement: Placement) -> str | None:
    if placement.parts["enabled"].value in (False, "false", "False"):
        return "enabled"
    return "materialized" if placement.parts["materialized"].value == "ephemeral" else None


def _is_harmless(key: str, value: object) -> bool:
    """Any materialization but `ephemeral` leaves a relation in the same place."""
    if key == "materialized":
        return not (isinstance(value, Computed) and "ephemeral" in value.logic)
    return key == "enabled" and not isinstance(value, Computed)
