"""What the base's policy asks of a change to one contract: versions, notice and approvals."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from accord.changes.approvals import Approvals
from accord.changes.columns import by_label
from accord.changes.findings import BLOCKER, BREAKING, DOCUMENTATION, FINE, Finding
from accord.changes.impact import changed_columns, reads
from accord.changes.protections import consumers_of
from accord.changes.sides import Sides
from accord.contract.model import Consumer, Contract, Status
from accord.contract.quantities import Version
from accord.contract.sunsets import earliest_sunset, pinned_to
from accord.diagnostics import Position
from accord.yamltree.emit import inline

_ENDINGS = ("contract-removed", "contract-retired", "relation-removed")
# They leave the contract's promises as they are, so they need no new version.
_UNVERSIONED = ("consumer-weakened", "naming-macro-changed")
_GUARDED = {
    "policy-weakened": "a weaker policy",
    "enforcement-weakened": "weaker enforcement",
    "enforcement-postponed": "weaker enforcement",
    "naming-macro-changed": "a change to how relations are named",
}


@dataclass
class Ruling:
    old: Contract
    new: Contract | None
    findings: Sequence[Finding]
    sides: Sides
    today: date
    approvals: Approvals

    @cached_property
    def family(self) -> list[Contract]:
        """The contracts of that name after the change."""
        named = self.sides.new.families[self.old.name]
        return [*named, *([self.new] if self.new and self.new.name != self.old.name else [])]

    @cached_property
    def consumers(self) -> list[Consumer]:
        return consumers_of(self.old, self.sides.judge)

    def blockers(self) -> list[Finding]:
        self.waive(self.findings)
        blockers = list(self._blockers())
        self.waive(blockers)
        return blockers

    def approvals_needed(self, blockers: Sequence[Finding]) -> dict[str, list[str]]:
        """The teams that must approve each part of the change."""
        approvers = list(self.old.policy.approval_required_from)
        breaking = [finding for finding in self.findings if finding.verdict == BREAKING]
        needs = {"a breaking change": approvers} if breaking else {}
        waived = [finding for finding in breaking if finding.waived is not None]
        for blocker in (b for b in blockers if b.waived is not None and b.id != "minor-not-raised"):
            waived += breaking if blocker.id in ("major-not-raised", "waiver-needed") else [blocker]
        if waived:
            needs["a waiver"] = approvers + self._readers(waived)
        for finding in self.findings:
            if finding.id in _GUARDED:
                needs[_GUARDED[finding.id]] = approvers or [c.team for c in self.consumers]
        return needs

    def _readers(self, findings: Iterable[Finding]) -> list[str]:
        columns = changed_columns(findings, self.old, self.new)
        return [c.team for c in self.consumers if reads(c, columns) is not False]

    def waive(self, findings: Sequence[Finding]) -> None:
        """Only a waiver that is new counts, and it excuses one finding."""
        before = self.sides.old.families[self.old.name]
        known = {waiver for contract in before for waiver in contract.policy.waivers}
        by_subject: dict[tuple[str, str | None], list[Finding]] = {}
        for finding in findings:
            for field in {None, (finding.field or "").lower() or None}:
                by_subject.setdefault((finding.id, field), []).append(finding)
        sources = [self.new] if self.new else self.family
        for waiver in (w for c in sources for w in c.policy.waivers if w not in known):
            named = by_subject.get((waiver.change, waiver.field and waiver.field.lower()), [])
            matches = [finding for finding in named if finding.waived is None]
            if matches and (waiver.field or len(matches) == 1):
                matches[0].waived = waiver.reason

    def _blocker(
        self,
        finding: str,
        subject: str,
        remedy: str,
        place: Position | None = None,
        field: str | None = None,
    ) -> Finding:
        contract = self.new or self.old
        place = place or contract.position_of("version")
        return Finding(finding, place, subject, field, verdict=BLOCKER, remedy=remedy)

    def _blockers(self) -> Iterator[Finding]:
        counted = [finding for finding in self.findings if _counts(finding)]
        if any(finding.id in _ENDINGS for finding in counted):
            yield from self._ending()
            yield from self._pins()
        elif self.new:
            breaking = [finding for finding in counted if finding.verdict == BREAKING]
            yield from self._version(self.new, counted, breaking)
            yield from self._notice(breaking)
            yield from self._sunsets(self.new)
            if all(contract.major != self.old.major for contract in self.family):
                yield from self._pins()

    def _ending(self) -> Iterator[Finding]:
        sunset = self.old.sunset
        if sunset is None or sunset > self.today:
            earliest = earliest_sunset(self.today, self.old.policy.sunset_notice)
            first = (
                f"Set `status: deprecated` and `sunset: {earliest}` or later, and remove it then."
            )
            remedy = f"Keep it until {sunset}." if sunset else first
            yield self._blocker(
                "sunset-not-passed", "A contract ends only after its sunset", remedy
            )

    def _pins(self) -> Iterator[Finding]:
        old = self.old
        staying = pinned_to(old, self.family)
        moved = self.approvals.missing(pinned_to(old, self.sides.judge.families[old.name]))
        if teams := list(dict.fromkeys(staying + moved)):
            subject = f"Version {old.major} is pinned by {', '.join(teams)}"
            move = "move their pin, with their approval."
            remedy = f"Keep version {old.major} beside the new one, or {move}"
            if not staying:
                remedy = f"Only they can give up that pin. {self.approvals.how_to_get(moved)}"
            yield self._blocker("contract-still-pinned", subject, remedy)

    def _version(
        self, new: Contract, counted: list[Finding], breaking: list[Finding]
    ) -> Iterator[Finding]:
        was, now = self.old.version, new.version
        if was is None:
            for finding in breaking:
                remedy = f"To make it anyway, {_how_to_waive(finding)}"
                subject = "A contract without a version can't make a breaking change"
                yield self._blocker("waiver-needed", subject, remedy, finding.position)
            return
        major, minor = Version(was.major + 1), Version(was.major, was.minor + 1)
        needed = major if breaking else minor if counted else was
        pins = list(dict.fromkeys(c.team for c in self.consumers if c.version is not None))
        is_held = breaking and (pins or self.old.policy.sunset_notice)
        release = f"it as version {needed}" + (f", beside version {was.major}" if is_held else "")
        for finding in counted if now is None or now < needed else ():
            has_ended = (self._sunset_of(finding) or date.max) <= self.today
            finding.remedy = "Its sunset has passed." if has_ended else finding.remedy
            step = "Or release" if finding.verdict == BREAKING and not has_ended else "Release"
            finding.remedy = f"{finding.remedy} {step} {release}.".strip()
        if now is None or now < was:
            subject = f"The version went down from {was}"
            yield self._blocker("version-lowered", subject, f"Set `version: {needed}`.")
        elif now < needed:
            kind, what = ("major", "A breaking change") if breaking else ("minor", "This change")
            remedy = f"Set `version: {needed}`."
            if breaking and pins:
                remedy = (
                    f"Keep version {was.major} for {', '.join(pins)}, "
                    f"and make the change in a copy with `version: {needed}`."
                )
            if len(breaking) == 1 and breaking[0].field and not self._readers(breaking):
                remedy += f" Or, since no consumer lists it, {_how_to_waive(breaking[0])}"
            yield self._blocker(f"{kind}-not-raised", f"{what} needs a new {kind} version", remedy)

    def _notice(self, breaking: list[Finding]) -> Iterator[Finding]:
        policy = self.old.policy
        notice = policy.breaking_change_notice or policy.deprecation_notice
        if not notice or not notice.seconds or self.old.version is None:
            return
        earliest = earliest_sunset(self.today, notice)
        kept = (c for c in self.family if c.major == self.old.major and c is not self.new)
        if any(c.status is Status.DEPRECATED and c.sunset and c.sunset >= earliest for c in kept):
            return
        for finding in breaking:
            sunset = self._sunset_of(finding)
            if sunset is None or sunset > self.today:
                remedy = (
                    f"Keep version {self.old.major} as its own file, `deprecated`, with "
                    f"`sunset: {earliest_sunset(self.today, policy.sunset_notice)}` or later."
                )
                remedy += f" Or wait until {sunset}." if sunset else ""
                subject = f"`{finding.id}` needs {notice} of notice"
                place = finding.position
                yield self._blocker("notice-not-given", subject, remedy, place, finding.field)

    @cached_property
    def _column_sunsets(self) -> dict[str, date | None]:
        return {
            label: c.deprecated.sunset for label, c in by_label(self.old).items() if c.deprecated
        }

    def _sunset_of(self, finding: Finding) -> date | None:
        removes = finding.id in ("column-removed", "column-renamed")
        return self._column_sunsets.get((finding.field or "").lower()) if removes else None

    def _sunsets(self, new: Contract) -> Iterator[Finding]:
        notice = self.old.policy.sunset_notice
        earliest = earliest_sunset(self.today, notice)
        before = self._column_sunsets
        sunsets = [(self.old.sunset, new.sunset, new.positions.get("sunset"), "")]
        for label, column in by_label(new).items():
            if column.deprecated:
                place = column.positions.get("deprecated")
                sunsets.append((before.get(label), column.deprecated.sunset, place, column.label))
        for was, now, place, label in sunsets:
            if notice and now and now < earliest and (was is None or now < was):
                subject = f"The sunset {now} gives less than {notice} of notice"
                remedy = f"Use {earliest} or later."
                yield self._blocker("sunset-too-soon", subject, remedy, place, label or None)


def _how_to_waive(finding: Finding) -> str:
    field = f", field: {inline(finding.field, True)}" if finding.field else ""
    return f"add `{{change: {finding.id}{field}, reason: ...}}` to `changes.waivers`."


def _counts(finding: Finding) -> bool:
    """A stronger default in accord.yml should not cost every contract a version."""
    is_free = finding.id in _UNVERSIONED or (finding.is_from_settings and finding.verdict == FINE)
    return finding.waived is None and finding.verdict != DOCUMENTATION and not is_free
