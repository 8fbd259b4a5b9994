"""Changes to who is protected: consumers' entries and files, teams, and the house style."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from accord.changes.approvals import Approvals
from accord.changes.columns import by_label
from accord.changes.expectations import shortfalls
from accord.changes.findings import BLOCKER, KINDS, RISKY, Finding
from accord.changes.sides import Side, Sides
from accord.changes.style import departures
from accord.contract.model import Consumer, Contract
from accord.dbt.project.governance import member_key, team_key
from accord.dbt.project.settings import SETTINGS_FILE
from accord.diagnostics import Position
from accord.formats.native.writer import consumer_data

Weakening = tuple[str, Finding]
"""A team whose protection is reduced, and the finding that says how."""


def _listed_consumers(contract: Contract, side: Side) -> list[Consumer]:
    """The contract's consumers, and those that another major version lists as pinned to it."""
    own = [c for c in contract.consumers if c.version in (None, contract.major)]
    others = (other for other in side.families[contract.name] if other is not contract)
    pinned = (c for other in others for c in other.consumers if c.version is not None)
    return own + [consumer for consumer in pinned if consumer.version == contract.major]


def consumers_of(contract: Contract, side: Side) -> list[Consumer]:
    """The consumers on one side of the change, including those with a contract file of theirs."""
    contract = side.counterpart(contract) or contract
    return [*_listed_consumers(contract, side), *map(Contract.as_consumer, contract.expectations)]


def weakened_consumers(old: Contract, new: Contract, sides: Sides) -> Iterator[Weakening]:
    after, columns = _listed_consumers(new, sides.new), by_label(new)
    for was in _listed_consumers(old, sides.old):
        if was.version is not None and old.major != new.major:
            continue  # `contract-still-pinned` reports this case.
        theirs = [now for now in after if team_key(now.team) == team_key(was.team)]
        keeps_pin = was.version is None or any(now.version is not None for now in theirs)
        listed = {name.lower() for now in theirs for name in now.columns}
        # An entry without columns stands for all of them.
        keeps_columns = any(not now.columns for now in theirs) or (
            was.columns and {name.lower() for name in was.columns} & columns.keys() <= listed
        )
        if not (theirs and keeps_pin and keeps_columns):
            place = theirs[0].position if theirs else new.position_of("consumers")
            before, now = consumer_data(was), consumer_data(theirs[0]) if theirs else None
            finding = Finding("consumer-weakened", place, "consumer", None, before, now)
            finding.wording = None if theirs else f"consumer {was.team} is removed"
            yield was.team, finding


def consumer_documentation(
    old: Contract, new: Contract, weakened: Iterable[str]
) -> Iterator[Finding]:
    """Changes to the entries of other teams than those that are reported as weakened."""
    told = set(map(team_key, weakened))
    before, after = (
        [consumer_data(c) for c in side.consumers if team_key(c.team) not in told]
        for side in (old, new)
    )
    lost, gained = [c for c in before if c not in after], [c for c in after if c not in before]
    if lost or gained:
        place = new.position_of("consumers")
        yield Finding("documentation-changed", place, "consumers", None, lost, gained)


def weakened_expectations(old: Contract, new: Contract, sides: Sides) -> Iterator[Weakening]:
    for was in old.expectations:
        assert was.expects and was.owning_team
        if was.expects.version is not None and new.major != old.major:
            continue  # `expectation-broken` reports this case.
        team = team_key(was.owning_team)
        theirs = [now for now in new.expectations if team_key(now.owning_team or "") == team]
        if was.expects.version is not None:
            theirs = [now for now in theirs if now.expects and now.expects.version is not None]
        lost = [{s.clause for s in shortfalls(was, now)} for now in theirs if now != was]
        if len(lost) == len(theirs) and (not lost or set.intersection(*lost)):
            what = f"expects less of `{old.name}`" if theirs else f"no longer expects `{old.title}`"
            place = theirs[0].position if theirs else was.position
            yield was.owning_team, Finding("consumer-weakened", place, f"{was.owning_team} {what}")


def broken_expectations(
    old: Contract,
    new: Contract | None,
    findings: Sequence[Finding],
    sides: Sides,
    approvals: Approvals,
) -> Iterator[Finding]:
    """Blockers for what a consumer's file on the base relies on, and the change takes away."""
    family = [c for c in sides.new.families[(new or old).name] if c.is_in_force]
    moves = any(f.id.startswith("relation-") or f.id == "contract-rebound" for f in findings)
    for expected in (sides.judge.counterpart(old) or old).expectations if old.is_in_force else ():
        team = expected.owning_team or ""
        # The team may change its own file in the same change. If the changed file is satisfied and
        # the team approves, nothing is blocked.
        after = (c for c in sides.new.stated if c.expects and c.status.is_binding)
        own = [c for c in after if team_key(c.owning_team or "") == team_key(team)]
        current = [c for c in own if c.expects and c.expects.applies_to(old)]
        found = _newly_missed(expected, old, family)
        found += [(f"the relation of `{old.name}` to stay where it is", None)] if moves else []
        if expected.access == "public" and any(f.id == "project-renamed" for f in findings):
            found.append((f"`{old.name}` to stay in a dbt project of the same name", None))
        is_settled = not any(_newly_missed(now, old, family) for now in current)
        if is_settled and approvals.has(team):
            continue
        file = sides.judge.relocate(expected.position).file
        remedy = f"Keep what {team} expects"
        if old.version:
            remedy += f" in version {old.major}, and make the change in a new major beside it"
        remedy += f". Or change `{file}` too, with the approval of {team}."
        for message, column in found:
            place = by_label(old).get((column or "").lower()) or new or old
            yield Finding(
                "expectation-broken",
                place.position,
                f"{team} expects {message}",
                column,
                verdict=BLOCKER,
                remedy=approvals.how_to_get([team]) if is_settled else remedy,
            )


def _newly_missed(
    expected: Contract, old: Contract, family: Sequence[Contract]
) -> list[tuple[str, str | None]]:
    assert expected.expects
    offered = [c for c in family if expected.expects.applies_to(c)]
    offered = [c for c in offered if c.major == old.major] or offered
    if not offered:
        what = f"version {old.major} of " if expected.expects.version is not None else ""
        return [(f"{what}`{old.name}`, which would end", None)]
    known = {shortfall.clause for shortfall in shortfalls(expected, old)}
    choices = ([s for s in shortfalls(expected, c) if s.clause not in known] for c in offered)
    return [(shortfall.message, shortfall.column) for shortfall in min(choices, key=len)]


def settings_findings(sides: Sides, approvals: Approvals) -> list[Finding]:
    """Changes to accord.yml's teams, style and development targets.

    Its defaults for contracts, such as `on_breach`, are judged with each contract instead.
    """
    old, new = sides.old.settings, sides.new.settings
    approvers = sides.judge.settings.changes.get("approval_required_from", ())
    findings: list[Finding] = []
    needs: dict[str, Sequence[str]] = {}
    for key in {**old.teams.by_key, **new.teams.by_key}:
        was, now = old.teams.by_key.get(key), new.teams.by_key.get(key)
        before, after = (set(map(member_key, t.members if t else ())) for t in (was, now))
        team = now or was
        if team and before != after:
            listed = sorted(before), sorted(after)
            findings.append(
                Finding("team-changed", team.position, f"teams.{team.name}", None, *listed)
            )
            # Removing every member needs approval too. An empty team has nobody to approve, so the
            # next change could add anyone.
            if after - before or not after:
                speakers = [team.name] if before else _handles(sides.judge, key)
                needs[f"a change to who approves for {team.name}"] = speakers
    place = new.positions.get("style") or old.positions.get("style") or Position(SETTINGS_FILE)
    patterns = [
        (getattr(old.style, k), getattr(new.style, k)) for k in ("column_names", "contract_names")
    ]
    if set(old.style.require) - set(new.style.require) or any(a and a != b for a, b in patterns):
        findings.append(Finding("style-changed", place, "`style` drops or changes a requirement"))
        needs["a change to `style`"] = approvers
        if not approvers:
            findings += _new_departures(sides)
    targets_place = new.positions.get("development_targets", place)
    known = {*old.development_targets, *sides.judge.settings.development_targets}
    used = {
        name
        for contract in sides.new.contracts
        if sides.old.families[contract.name]
        for name in contract.named_targets
    }
    # Relaxing a rule on a listed target counts only as documentation, so the approval is needed
    # now, when the target is listed.
    for name in (name for name in new.development_targets if name not in known):
        needs["a new development target"] = approvers
        if name not in used:  # A contract that uses it gets `enforcement-weakened` instead.
            subject = f"`{name}` becomes a development target"
            findings.append(Finding("development-target-added", targets_place, subject))
    for finding in findings:
        finding.verdict = finding.verdict or RISKY
        finding.remedy = finding.remedy or KINDS[finding.id].advice
    place = findings[0].position if findings else targets_place
    return [*approvals.blockers(needs, place), *findings]


def _handles(side: Side, key: str) -> list[str]:
    """Approvers and consumers that are written as a login or a handle, and so need no `teams`."""
    names = [name for c in side.contracts for name in c.policy.approval_required_from]
    names += (consumer.team for c in side.contracts for consumer in c.all_consumers)
    return [name for name in names if "@" in name and team_key(name) == key]


def _new_departures(sides: Sides) -> Iterator[Finding]:
    style = sides.judge.settings.style
    known = {(c.name, d.message) for c in sides.old.contracts for d in departures(c, style)}
    for contract in sides.new.contracts:
        for place, message, fix in departures(contract, style):
            if (contract.name, message) not in known:
                remedy = f"{fix} Or merge the change to `style` first, by itself."
                subject = message.removesuffix(".")
                yield Finding("style-departed", place, subject, verdict=BLOCKER, remedy=remedy)
