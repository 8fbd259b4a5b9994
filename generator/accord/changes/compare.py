"""Everything that differs between two versions of one contract."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from accord.changes.columns import compare_columns, own_documentation, renamed_columns
from accord.changes.findings import Finding
from accord.changes.new_names import with_new_names
from accord.changes.replacements import weaker_replacements
from accord.contract.model import (
    ACCESS_LEVELS,
    DEFAULT_MAX_REJECTED,
    Contract,
    NewRows,
    default_enforcement,
)
from accord.contract.quantities import Duration
from accord.dbt.project.governance import team_key
from accord.formats.native.writer import plain
from accord.rules.strictness import Direction, ceiling_direction

_GUARDS = {"none": set(), "backward": {"b"}, "forward": {"f"}, "full": {"b", "f"}}
# From the weakest to the strongest.
_ENFORCEMENT = {
    "on_breach": ("fail", "quarantine", "block"),
    "columns": ("open", "closed"),
    "constraints": (False, True),
    "model_contract": (False, True),
    "wait_for_parents": (False, None, True),
}


def compare(old: Contract, new: Contract) -> list[Finding]:
    renamed = renamed_columns(old, new)
    old = with_new_names(old, new, renamed)
    return [
        *_identity(old, new),
        *compare_columns(old, new, renamed),
        *weaker_replacements(old, new),
        *_terms(old, new),
        *_access(old, new),
        *_documentation(old, new),
    ]


def _found(finding: str, contract: Contract, key: str, old: Any, new: Any) -> Finding:
    return Finding(finding, contract.position_of(key), key, None, old, new)


def same_relation(old: Contract, new: Contract) -> bool:
    """Whether both contracts cover the same relation. Two dbt versions of a model count as one."""
    one, other = old.relation, new.relation
    if old.package and new.package and old.package != new.package:
        return False
    if one.kind and other.kind and one.kind != other.kind:
        return False
    if "." in one.name and "." in other.name:
        return one.name == other.name
    return one.name.rpartition(".")[2] == other.name.rpartition(".")[2]


def _identity(old: Contract, new: Contract) -> Iterator[Finding]:
    if old.name != new.name:
        yield _found("contract-renamed", new, "name", old.name, new.name)
    elif not same_relation(old, new):
        was, now = old.relation, new.relation
        yield Finding("contract-rebound", now.position, "relation", None, was, now)
    if old.status is not new.status:
        moves = {(True, False): "contract-retired", (False, True): "contract-activated"}
        finding = moves.get((old.status.is_binding, new.status.is_binding), "deprecation-changed")
        yield _found(finding, new, "status", old.status, new.status)
    if old.sunset != new.sunset:
        yield _found("deprecation-changed", new, "sunset", old.sunset, new.sunset)


def _terms(old: Contract, new: Contract) -> Iterator[Finding]:
    def moved(section: str, key: str, weaker: bool, was: Any, now: Any) -> Finding:
        subject = "policy" if section == "changes" else section
        finding = f"{subject}-{'weakened' if weaker else 'strengthened'}"
        return _found(finding, new, f"{section}.{key}", was, now)

    before, after = old.policy, new.policy
    modes = before.mode(old.relation.kind), after.mode(new.relation.kind)
    if modes[0] != modes[1]:
        yield moved("changes", "compatibility", bool(_GUARDS[modes[0]] - _GUARDS[modes[1]]), *modes)
    for key in ("breaking_change_notice", "deprecation_notice"):
        was, now = (getattr(policy, key) or Duration(Decimal(0)) for policy in (before, after))
        if was != now:
            yield moved("changes", key, now < was, was, now)
    approvers = [{team_key(t): t for t in p.approval_required_from} for p in (before, after)]
    if approvers[0].keys() != approvers[1].keys():
        weaker = bool(approvers[0].keys() - approvers[1].keys())
        was, now = (sorted(teams.values()) for teams in approvers)
        yield moved("changes", "approval_required_from", weaker, was, now)

    defaults = default_enforcement(old.relation.kind in ("model", None))
    for key, order in _ENFORCEMENT.items():
        was, now = (side.enforcement.get(key, defaults.get(key)) for side in (old, new))
        if was != now:
            yield moved("enforcement", key, order.index(now) < order.index(was), was, now)
    was, now = (side.enforcement.get("grants") for side in (old, new))
    if was != now and old.readers:
        yield moved("enforcement", "grants", not now, was, now)
    was, now = (side.enforcement.get("max_rejected", DEFAULT_MAX_REJECTED) for side in (old, new))
    if direction := ceiling_direction(was, now):
        yield moved("enforcement", "max_rejected", direction is not Direction.STRICTER, was, now)
    was, now = (sorted(side.enforcement.get("unfiltered_readers", ())) for side in (old, new))
    if was != now:
        yield moved("enforcement", "unfiltered_readers", not set(now) <= set(was), was, now)
    if _meaning(old.new_rows) != _meaning(new.new_rows):
        weaker = _sees_less(old.new_rows, new.new_rows)
        yield moved("enforcement", "new_rows", weaker, plain(old.new_rows), plain(new.new_rows))

    if lost := sorted(set(old.readers) - set(new.readers)):
        yield _found("read-access-removed", new, "access.read", lost, None)
    if gained := sorted(set(new.readers) - set(old.readers)):
        yield _found("read-access-added", new, "access.read", None, gained)


def _access(old: Contract, new: Contract) -> Iterator[Finding]:
    was, now = (_who_may_read(side) for side in (old, new))
    if was == now:
        return
    found = _found("model-access-widened", new, "dbt.access", was, now)
    if old.access == new.access == "public":
        found.id = "public-access-removed"
        found.remedy = (
            "Keep `on_breach` as it was. Under quarantine the public model is the one with the "
            "valid rows, so other projects would have to change their ref()."
        )
    elif may_have_access(old, "public") and now != "public":
        found.id = "public-access-removed"
    elif may_have_access(new, "private") and was != "private":
        found.id = "model-made-private"
    yield found


def may_have_access(contract: Contract, level: str) -> bool:
    """If Jinja sets the model's `access`, it could be any level."""
    return contract.access == level or contract.access not in (None, *ACCESS_LEVELS)


def _who_may_read(contract: Contract) -> str:
    """Under quarantine, `public` moves to the model of valid rows, so each ref() changes."""
    is_split = contract.enforcement.get("on_breach") == "quarantine"
    if contract.access == "public" and is_split and "dbt.access" in contract.positions:
        return "public for the valid rows"
    return contract.access or "protected"


def _meaning(stated: NewRows | None) -> tuple[Any, ...] | None:
    return (stated.field, stated.lookback, stated.full_check_interval) if stated else None


def _sees_less(old: NewRows | None, new: NewRows | None) -> bool:
    if old is None or new is None:
        return new is not None
    intervals = old.full_check_interval, new.full_check_interval
    if ceiling_direction(*intervals) is Direction.LOOSER:
        return True
    if old.field != new.field:
        return old.field is not None
    is_shorter = ceiling_direction(old.lookback, new.lookback) is not Direction.LOOSER
    has_moved = old.lookback != new.lookback and old.lookback is not None
    return has_moved and (new.lookback is None or is_shorter)


def _descriptive(contract: Contract) -> dict[str, Any]:
    return {
        "description": contract.description,
        "owner": contract.owner,
        "dbt": contract.dbt,
        "dbt.group": contract.group,
        "changes.communication_channel": contract.policy.communication_channel,
        "enforcement.scan": contract.enforcement.get("scan", "separate"),
        "enforcement.stamp": contract.enforcement.get("stamp", False),
        "enforcement.quarantine_schema": contract.enforcement.get("quarantine_schema"),
        **own_documentation(contract.documentation),
    }


def _documentation(old: Contract, new: Contract) -> Iterator[Finding]:
    before, after = _descriptive(old), _descriptive(new)
    for key in {**before, **after}:
        if before.get(key) != after.get(key):
            yield _found("documentation-changed", new, key, before.get(key), after.get(key))
