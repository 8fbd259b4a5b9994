"""Pairs the contracts of two sides, finds what changed, and has the base's policy judge it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from accord.changes.approvals import Approvals
from accord.changes.blocking import compare_blocking
from accord.changes.compare import compare, may_have_access
from accord.changes.dbt_state import state_refusal
from accord.changes.exemptions import compare_exemptions, new_development_targets
from accord.changes.findings import BLOCKER, BREAKING, DOCUMENTATION, KINDS, RISKY, SAFE, Finding
from accord.changes.impact import Impact
from accord.changes.pairing import successions
from accord.changes.placements import compare_placements
from accord.changes.policy import Ruling
from accord.changes.protections import (
    Weakening,
    broken_expectations,
    consumer_documentation,
    settings_findings,
    weakened_consumers,
    weakened_expectations,
)
from accord.changes.sides import Sides
from accord.changes.sql_columns import SqlChange
from accord.contract.model import Contract
from accord.dbt.plan.placement import Computed, Placement
from accord.dbt.project.settings import SETTINGS_FILE

_ORDER = (BLOCKER, BREAKING, RISKY, SAFE, DOCUMENTATION)
_PROTECTED = {
    "forward": "those who read the data",
    "backward": "those who write the data, and the rows that exist",
    "full": "both those who read the data and those who write it",
}
_SETTINGS = ("changes.", "enforcement.", "checked_every")


@dataclass
class Change:
    """The findings for one contract. If `old` and `new` are both None, they are for accord.yml."""

    old: Contract | None
    new: Contract | None
    findings: list[Finding]
    impact: Impact = field(default_factory=Impact)
    basis: str | None = None
    """Explains the verdicts, where the compatibility or the lifecycle status decided them."""

    @property
    def name(self) -> str:
        contract = self.new or self.old
        return contract.name if contract else SETTINGS_FILE

    @property
    def passes(self) -> bool:
        return not any(f.verdict == BLOCKER and f.waived is None for f in self.findings)

    @property
    def title(self) -> str:
        versions = dict.fromkeys(str(c.version) for c in (self.old, self.new) if c and c.version)
        return " ".join(filter(None, (self.name, " -> ".join(versions))))


def judge(sides: Sides, sql: SqlChange, today: date, approvals: Approvals) -> list[Change]:
    pairs = successions(
        sides.old.contracts, sides.new.contracts, lambda old, new: _share_a_table(old, new, sides)
    )
    changes = [Change(None, None, settings_findings(sides, approvals))]
    for old, new in pairs:
        if old:
            findings = _judged(old, new, sides, sql, today, approvals)
            basis = _basis(sides.judge.counterpart(old) or old, findings)
            changes.append(Change(old, new, findings, basis=basis))
        elif new:
            added = Finding("contract-added", new.position, new.title, verdict=SAFE)
            changes.append(Change(None, new, [added]))
    for change in changes:
        for finding in change.findings:
            finding.position = sides.judge.relocate(sides.old.relocate(finding.position))
        change.findings.sort(key=lambda finding: (_ORDER.index(finding.verdict), finding.position))
    changed = (change for change in changes if change.findings)
    return sorted(changed, key=lambda change: (change.passes, change.name))


def _basis(base: Contract, findings: Sequence[Finding]) -> str | None:
    compatibility = base.policy.mode(base.relation.kind)
    felt = [finding for finding in findings if finding.verdict in (BREAKING, RISKY)]
    if not _protects(base):
        if all(finding.verdict != BREAKING for finding in felt):
            return None
        why = "compatibility: none" if base.status.is_binding else f"status: {base.status.value}"
        return f"The contract had `{why}` before this change, so a breaking change is allowed."
    if any(len(set(KINDS[finding.id].verdicts.value)) > 1 for finding in felt):
        protected = _PROTECTED[compatibility]
        return f"The verdicts follow `compatibility: {compatibility}`, which protects {protected}."
    return None


def _judged(
    old: Contract,
    new: Contract | None,
    sides: Sides,
    sql: SqlChange,
    today: date,
    approvals: Approvals,
) -> list[Finding]:
    current = sides.judge.counterpart(old) or old
    # The heir is the contract that the old one's readers get after the change. If version 2 is
    # added beside version 1, the heir is still version 1.
    heir = sides.new.counterpart(old) or new
    findings = [Finding("contract-removed", old.position, old.title)]
    weakenings: list[Weakening] = []
    if new:
        findings = list(_differences(old, new, sides, is_heir=new is heir))
        findings += compare_exemptions(old, new, today)
        findings += new_development_targets(old, new, sides)
        if new is heir and _protects(current) and new.status.is_binding:
            weakenings += weakened_consumers(old, new, sides)
        findings += consumer_documentation(old, new, (team for team, _ in weakenings))
        if new is heir:
            weakenings += weakened_expectations(old, new, sides)
        findings += (finding for _, finding in weakenings)
    for finding in findings:
        kind = KINDS[finding.id]
        finding.verdict = kind.verdicts.under(current.policy.mode(current.relation.kind))
        is_felt = finding.verdict in (BREAKING, RISKY)
        finding.remedy = (finding.remedy or kind.remedy(finding.verdict)) if is_felt else ""
    blockers = (
        list(broken_expectations(old, new, findings, sides, approvals)) if new is heir else []
    )
    needs = {"protecting a consumer less": [team for team, _ in weakenings]}
    in_dbt = list(_in_dbt(old, new, sides, sql, today)) if new is heir else []
    for finding in in_dbt:
        kind = KINDS[finding.id]
        finding.verdict = kind.verdicts.under("full") if _protects(current) else RISKY
        finding.remedy = finding.remedy or kind.advice
    if _protects(current):
        ruling = Ruling(replace(old, policy=current.policy), new, findings, sides, today, approvals)
        ruling.waive([finding for finding in in_dbt if finding.verdict == BLOCKER])
        blockers += ruling.blockers()
        needs = ruling.approvals_needed(blockers) | needs
    contract = new or old
    place = contract.position_of("version")
    return [*findings, *in_dbt, *blockers, *approvals.blockers(needs, place)]


def _in_dbt(
    old: Contract, new: Contract | None, sides: Sides, sql: SqlChange, today: date
) -> Iterator[Finding]:
    """Findings about what will fail in dbt. They change no contract, so they need no version."""
    was, now = sides.old.placement(old), new and sides.new.placement(new)
    before = was and sides.old.builds.versions.get(was.node_id)
    if was and before and not sides.new.settings.dbt_v2:  # dbt v2 does not stop.
        after = sides.new.builds.versions.get(was.node_id)
        yield from state_refusal(before, after, new or old, sides.new.settings.adapter, today)
    if was and now and new and was.kind == now.kind == "model":
        yield from sql.findings(old, new, (was.node_id, now.node_id))


def _protects(contract: Contract) -> bool:
    return contract.policy.compatibility != "none" and contract.status.is_binding


def _share_a_table(old: Contract, new: Contract, sides: Sides) -> bool:
    was, now = sides.old.placement(old), sides.new.placement(new)
    return bool(was and now and was.address == now.address)


def _differences(old: Contract, new: Contract, sides: Sides, is_heir: bool) -> Iterator[Finding]:
    was, now = sides.old.placement(old), sides.new.placement(new)
    is_renamed = was and now and was.node_id != now.node_id and was.address == now.address
    old, new = _with_access(old, was), _with_access(new, now, was)
    if was and now and may_have_access(old, "public"):
        # Other projects ref() a public model by its name and its project's name, so renaming either
        # breaks them, even if the table stays.
        is_renamed = False
        if was.project != now.project and is_heir:
            place = new.position_of("dbt.access")
            yield Finding("project-renamed", place, "dbt project", None, was.project, now.project)
    is_rebound = False
    for finding in compare(old, new):
        if finding.id in ("contract-renamed", "contract-rebound") and is_renamed:
            finding.id = "model-renamed"
        is_rebound |= finding.id in ("contract-renamed", "contract-rebound")
        key = finding.subject
        if key.startswith(_SETTINGS) and not (_states(old, key) or _states(new, key)):
            finding.is_from_settings = True
            key = key.removeprefix("enforcement.")
            places = {**sides.old.settings.positions, **sides.new.settings.positions}
            finding.position = places.get(key, finding.position)
        yield finding
    if was and is_heir and new.is_in_force:
        for finding in compare_placements(was, now, new):
            if not (is_rebound and finding.id == "relation-moved"):
                yield finding
    before = sides.old.builds.blocking.get((old.name, old.major))
    after = sides.new.builds.blocking.get((new.name, new.major))
    if before and after:
        yield from compare_blocking(before, after)


def _with_access(
    contract: Contract, placement: Placement | None, earlier: Placement | None = None
) -> Contract:
    """A contract that does not state `access` takes it from the model's dbt config."""
    if contract.access or not placement or placement.access is None:
        return contract
    was, now = earlier and earlier.access, placement.access
    is_other_jinja = isinstance(was, Computed) and isinstance(now, Computed) and was != now
    return replace(contract, access="set by other Jinja" if is_other_jinja else str(now))


def _states(contract: Contract, key: str) -> bool:
    own = (rule for rule in contract.rules if rule.clauses[0].name != SETTINGS_FILE)
    return key in contract.positions or any(key in (rule.check, rule.name) for rule in own)
