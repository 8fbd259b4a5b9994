"""Whether the old contract's policy lets a change through."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from accord.changes.columns import by_label
from accord.changes.compare import compare
from accord.changes.findings import BLOCKER, BREAKING, DOCUMENTATION, KINDS, WARNING, Finding
from accord.changes.impact import Affected
from accord.changes.pairing import successions
from accord.changes.sunsets import earliest_sunset, pinned_to
from accord.contract.model import Contract, Status
from accord.contract.quantities import Version
from accord.diagnostics import Position

_ENDINGS = ("contract-removed", "contract-retired")
_ORDER = (BLOCKER, BREAKING, WARNING, "fine", DOCUMENTATION)


@dataclass
class Change:
    old: Contract | None
    new: Contract | None
    findings: list[Finding]
    affected: list[Affected] = field(default_factory=list)

    @property
    def contract(self) -> Contract:
        found = self.new or self.old
        assert found
        return found

    @property
    def passes(self) -> bool:
        return not any(f.verdict == BLOCKER and f.waived is None for f in self.findings)

    @property
    def title(self) -> str:
        versions = dict.fromkeys(str(c.version) for c in (self.old, self.new) if c and c.version)
        return " ".join(filter(None, (self.contract.name, " -> ".join(versions))))


def judge(
    old: Sequence[Contract], new: Sequence[Contract], today: date, approved: Collection[str]
) -> list[Change]:
    changes = []
    for was, now in successions(old, new):
        change = Change(was, now, _findings(was, now))
        _classify(change.findings, was)
        if was:
            family = [contract for contract in new if contract.name == was.name or contract is now]
            _Gate(change, was, family, today, {_team(name) for name in approved}).apply(old)
        change.findings.sort(key=lambda f: (_ORDER.index(f.verdict), f.position))
        changes += [change] if change.findings else []
    return sorted(changes, key=lambda change: (change.passes, change.contract.name))


def _findings(old: Contract | None, new: Contract | None) -> list[Finding]:
    if old and new:
        return compare(old, new)
    contract = old or new
    assert contract
    return [
        Finding("contract-removed" if old else "contract-added", contract.position, contract.title)
    ]


def _classify(findings: Sequence[Finding], old: Contract | None) -> None:
    for finding in findings:
        kind = KINDS[finding.id]
        finding.verdict = kind.verdicts.under(old.policy.compatibility if old else "backward")
        if finding.verdict in (BREAKING, WARNING):
            finding.remedy = kind.advice


def _team(name: str) -> str:
    """GitHub reports `@org/team`."""
    return name.strip().lstrip("@").rpartition("/")[2].lower()


@dataclass
class _Gate:
    change: Change
    old: Contract
    family: Sequence[Contract]
    """The contracts of that name after the change."""
    today: date
    approved: Collection[str]

    def apply(self, before: Sequence[Contract]) -> None:
        old, findings = self.old, self.change.findings
        if old.policy.compatibility == "none" or not old.status.is_binding:
            return
        known = {
            w for contract in before if contract.name == old.name for w in contract.policy.waivers
        }
        self._waive(findings, known)
        blockers = list(self._blockers())
        self._waive([b for b in blockers if b.id != "approval-missing"], known)
        findings += blockers

    def _waive(self, findings: Sequence[Finding], known: Collection[object]) -> None:
        """Only a waiver that is new counts, and it excuses one finding."""
        sources = [self.change.new] if self.change.new else self.family
        for waiver in (
            w for contract in sources for w in contract.policy.waivers if w not in known
        ):
            matches = [
                finding
                for finding in findings
                if finding.id == waiver.change and finding.waived is None
                if waiver.field is None or waiver.field.lower() == (finding.field or "").lower()
            ]
            if matches and (waiver.field or len(matches) == 1):
                matches[0].waived = waiver.reason

    def _blocker(
        self, finding: str, subject: str, remedy: str, place: Position | None = None
    ) -> Finding:
        contract = self.change.contract
        place = place or contract.positions.get("version", contract.position)
        return Finding(finding, place, subject, verdict=BLOCKER, remedy=remedy)

    def _blockers(self) -> Iterator[Finding]:
        findings, new = self.change.findings, self.change.new
        counted = [f for f in findings if f.waived is None and f.verdict != DOCUMENTATION]
        if any(finding.id in _ENDINGS for finding in counted):
            yield from self._ending()
        elif new:
            breaking = [finding for finding in counted if finding.verdict == BREAKING]
            yield from self._version(new, counted, breaking)
            yield from self._notice(breaking)
            yield from self._sunsets(new)
        missing = [
            t for t in self.old.policy.approval_required_from if _team(t) not in self.approved
        ]
        if missing and any(finding.verdict == BREAKING for finding in findings):
            flags = " ".join(f"--approved-by {team}" for team in missing)
            subject = f"A breaking change needs the approval of {', '.join(missing)}"
            yield self._blocker("approval-missing", subject, f"Once they agree, pass {flags}.")

    def _ending(self) -> Iterator[Finding]:
        old = self.old
        if old.sunset is None or old.sunset > self.today:
            earliest = earliest_sunset(self.today, old.policy.deprecation_notice)
            first = (
                f"Set `status: deprecated` and `sunset: {earliest}` or later, and remove it then."
            )
            remedy = f"Keep it until {old.sunset}." if old.sunset else first
            yield self._blocker(
                "sunset-not-passed", "A contract ends only after its sunset", remedy
            )
        if pins := pinned_to(old, [*self.family, *([] if self.change.new else [old])]):
            subject = f"Version {old.major} is pinned by {', '.join(pins)}"
            yield self._blocker(
                "contract-still-pinned", subject, "Move them to another version first."
            )

    def _version(
        self, new: Contract, counted: list[Finding], breaking: list[Finding]
    ) -> Iterator[Finding]:
        was, now = self.old.version, new.version
        if was is None:
            for finding in breaking:
                field = f", field: {finding.field}" if finding.field else ""
                remedy = f"Add {{change: {finding.id}{field}, reason: ...}} to `changes.waivers`."
                subject = "A contract without a version can't make a breaking change"
                yield self._blocker("waiver-needed", subject, remedy, finding.position)
            return
        major, minor = Version(was.major + 1), Version(was.major, was.minor + 1)
        needed = major if breaking else minor if counted else was
        for finding in counted:
            step = (
                f"Or release it as version {major}."
                if finding in breaking
                else f"Release it as version {needed}."
            )
            finding.remedy = (
                f"{finding.remedy} {step}".strip()
                if now is None or now < needed
                else finding.remedy
            )
        if now is None or now < was:
            yield self._blocker(
                "version-lowered", f"The version went down from {was}", f"Set `version: {needed}`."
            )
        elif now < needed:
            kind, what = ("major", "A breaking change") if breaking else ("minor", "This change")
            subject = f"{what} needs a new {kind} version"
            yield self._blocker(f"{kind}-not-raised", subject, f"Set `version: {needed}`.")

    def _notice(self, breaking: list[Finding]) -> Iterator[Finding]:
        policy = self.old.policy
        notice = policy.breaking_change_notice or policy.deprecation_notice
        if not notice or not notice.seconds or self.old.version is None:
            return
        earliest = earliest_sunset(self.today, notice)
        kept = (c for c in self.family if c.major == self.old.major and c is not self.change.new)
        if any(c.status is Status.DEPRECATED and c.sunset and c.sunset >= earliest for c in kept):
            return
        columns = by_label(self.old)
        for finding in breaking:
            removes = finding.id in ("column-removed", "column-renamed")
            column = columns.get((finding.field or "").lower()) if removes else None
            sunset = column.deprecated.sunset if column and column.deprecated else None
            if sunset is None or sunset > self.today:
                remedy = (
                    f"Keep version {self.old.major} as its own file, `deprecated`, "
                    f"with `sunset: {earliest}` or later."
                )
                remedy += f" Or wait until {sunset}." if sunset else ""
                subject = f"`{finding.id}` needs {notice} of notice"
                blocker = self._blocker("notice-not-given", subject, remedy, finding.position)
                blocker.field = finding.field
                yield blocker

    def _sunsets(self, new: Contract) -> Iterator[Finding]:
        notice = self.old.policy.deprecation_notice
        earliest = earliest_sunset(self.today, notice)
        before = {
            label: c.deprecated.sunset for label, c in by_label(self.old).items() if c.deprecated
        }
        sunsets = [(self.old.sunset, new.sunset, new.positions.get("sunset"), "")]
        for label, column in by_label(new).items():
            if column.deprecated:
                place = column.positions.get("deprecated")
                sunsets.append((before.get(label), column.deprecated.sunset, place, column.label))
        for was, now, place, label in sunsets:
            if notice and now and now < earliest and (was is None or now < was):
                subject = f"The sunset {now} gives less than {notice} of notice"
                blocker = self._blocker(
                    "sunset-too-soon", subject, f"Use {earliest} or later.", place
                )
                blocker.field = label or None
                yield blocker
