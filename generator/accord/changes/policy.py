"""What the base's policy asks of a change to one contract: versions, notice and approvals."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from accord.changes.approvals import Approvals
from accord.changes.columns import by_label
from accord.changes.findings import BLOCKER, BREAKING, DOCUMENTATION, KINDS, SAFE, Finding
from accord.changes.impact import changed_columns, reads
from accord.changes.protections import consumers_of
from accord.changes.rules import makes_required
from accord.changes.sides import Sides
from accord.contract.model import Consumer, Contract, Status
from accord.contract.quantities import Version
from accord.contract.sunsets import USUAL_NOTICE, earliest_sunset, pinned_to
from accord.diagnostics import Position, count
from accord.yamltree.emit import inline

_ENDINGS = ("contract-removed", "contract-retired", "relation-removed")
_TIME_FOR_REVIEW = timedelta(weeks=1)
_REMOVALS = ("column-removed", "column-renamed")
# These findings change no rule or column of the contract, so they need no new version.
_UNVERSIONED = ("consumer-weakened", "naming-macro-changed", "replacement-promises-less")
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
        for finding in self.findings:
            self._fit_remedy(finding)
        return blockers

    def _fit_remedy(self, finding: Finding) -> None:
        """The usual advice to deprecate first is wrong for something that is deprecated already."""
        sunset = self.old.sunset if finding.id in _ENDINGS else self._sunset_of(finding)
        if sunset and sunset <= self.today:
            finding.remedy = ""
        elif sunset and finding.id not in _ENDINGS:
            finding.remedy = f"Keep `{finding.field}` for now, since its sunset is on {sunset}."
        elif finding.id == "relation-uncertain":
            finding.remedy += f" If you know that the relation stays, {self._how_to_waive(finding)}"

    def _how_to_waive(self, finding: Finding) -> str:
        is_ambiguous = sum(other.id == finding.id for other in self.findings) > 1
        name = finding.field or (finding.subject if is_ambiguous else None)
        field = f", field: {inline(name, True)}" if name else ""
        step = f"add `{{change: {finding.id}{field}, reason: ...}}` to `changes.waivers`."
        if any(w.change == finding.id and w.field == name for w in self.old.policy.waivers):
            step += " Give it a new reason, since a waiver counts only in the change that adds it."
        return step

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
        """Applies the waivers that this change adds. Each waiver lifts one finding."""
        before = self.sides.old.families[self.old.name]
        known = {waiver for contract in before for waiver in contract.policy.waivers}
        by_subject: dict[tuple[str, str | None], list[Finding]] = {}
        for finding in findings:
            # A finding that is about no column goes by its subject, such as `enforcement.columns`.
            for field in (None, (finding.field or finding.subject).lower()):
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
            subject = "A contract can end only from the day of its sunset, and this one has none"
            remedy = (
                "First merge a change that sets `status: deprecated` and "
                f"`sunset: {self._advised_sunset}` or later. Make this change from that day on."
            )
            if sunset:
                subject = f"The contract can't end before its sunset on {sunset}"
                remedy = f"Wait until {sunset} to make this change."
            yield self._blocker("sunset-not-passed", subject, remedy)

    def _pins(self) -> Iterator[Finding]:
        old = self.old
        staying = pinned_to(old, self.family)
        moved = self.approvals.missing(pinned_to(old, self.sides.judge.families[old.name]))
        if teams := list(dict.fromkeys(staying + moved)):
            subject = f"Version {old.major} is pinned by {', '.join(teams)}"
            remedy = (
                f"Keep version {old.major} in a file of its own. Or change or remove their entry "
                "under `consumers`, with their approval."
            )
            if not staying:
                subject = f"This change ends the pin of {', '.join(teams)} on version {old.major}"
                remedy = f"Only they can give up that pin. {self.approvals.how_to_get(moved)}"
            yield self._blocker("contract-still-pinned", subject, remedy)

    def _version(
        self, new: Contract, counted: list[Finding], breaking: list[Finding]
    ) -> Iterator[Finding]:
        was, now = self.old.version, new.version
        if was is None:
            for finding in breaking:
                remedy = f"To make it anyway, {self._how_to_waive(finding)}"
                subject = "The contract has no version, so a breaking change needs a waiver"
                yield self._blocker("waiver-needed", subject, remedy, finding.position)
            return
        major, minor = Version(was.major + 1), Version(was.major, was.minor + 1)
        needed = major if breaking else minor if counted else was
        if now is None or now < was:
            fate = "was removed" if now is None else f"went down to {now}"
            subject = f"The version {was} {fate}"
            yield self._blocker("version-lowered", subject, f"Set `version: {needed}`.")
        elif now < needed and breaking:
            subject = "A breaking change needs a new major version"
            if all((self._sunset_of(finding) or date.max) <= self.today for finding in breaking):
                subject += ", even after the column's sunset"
            yield self._blocker("major-not-raised", subject, self._how_to_break(needed, breaking))
        elif now < needed:
            subject = "Any change beyond documentation needs a new minor version"
            yield self._blocker("minor-not-raised", subject, f"Set `version: {needed}`.")

    def _how_to_break(self, needed: Version, breaking: list[Finding]) -> str:
        """What is old must stay if a consumer is pinned to it, or if notice is still due."""
        pins = list(dict.fromkeys(c.team for c in self.consumers if c.version is not None))
        remedy = f"Set `version: {needed}`."
        if pins or any(self._notice(breaking)):
            why = f"for {', '.join(pins)}" if pins else "during the notice period"
            remedy = f"Keep version {self.old.major} {why}. {self._how_to_copy(needed)}"
            if all(map(self._can_stay, breaking)):
                remedy = self._how_to_keep(breaking[0])
                if others := len(breaking) - 1:
                    remedy += f" Keep the {count(others, 'other column')} until a sunset too."
        if len(breaking) == 1 and breaking[0].field and not self._readers(breaking):
            waive = self._how_to_waive(breaking[0])
            remedy += f" Or, since the change reaches no listed consumer, {waive}"
        return remedy

    def _can_stay(self, finding: Finding) -> bool:
        """Whether the finding takes away a column that could stay until a sunset instead."""
        is_recased = str(finding.new).lower() == str(finding.old).lower()
        is_due = (self._sunset_of(finding) or date.max) <= self.today
        return finding.id in _REMOVALS and not (is_recased or is_due or self._demands_more(finding))

    def _demands_more(self, finding: Finding) -> bool:
        """Whether the column's new name would itself be a break, as one more required column."""
        compatibility = self.old.policy.mode(self.old.relation.kind)
        is_breaking = KINDS["required-column-added"].verdicts.under(compatibility) == BREAKING
        return is_breaking and str(finding.new) in self._required_columns

    @cached_property
    def _required_columns(self) -> set[str]:
        rules = self.new.rules if self.new else ()
        return {rule.columns[0].label for rule in rules if makes_required(rule)}

    def _how_to_keep(self, finding: Finding) -> str:
        """A deprecated column is a lighter way to give notice than a second major version."""
        was = self.old.version
        assert was
        if sunset := self._sunset_of(finding):
            return f"Keep the column `{finding.field}` until its sunset on {sunset}."
        successor = f", replaced_by: {inline(finding.new, True)}" if finding.new else ""
        return (
            f"Make the change in two steps. Now, keep the column `{finding.field}` too, in the "
            "data and in the contract, and give it "
            f"`deprecated: {{sunset: {self._advised_sunset}{successor}}}`. That breaks nothing, "
            f"and needs only `version: {Version(was.major, was.minor + 1)}`. From the sunset on, "
            f"remove the column in version {Version(was.major + 1)}."
        )

    @property
    def _advised_sunset(self) -> date:
        """Notice counts from the gate's last run, so the earliest day would fail tomorrow."""
        merged = min(self.today, date.max - _TIME_FOR_REVIEW) + _TIME_FOR_REVIEW
        return earliest_sunset(merged, self.old.policy.sunset_notice or USUAL_NOTICE)

    def _how_to_copy(self, version: Version) -> str:
        keys = f"`name: {self.old.name}` and `version: {version}`"
        step = f"Make the change in a copy of the file with {keys}"
        placement = self.sides.old.placement(self.old)
        if placement and placement.kind == "model":
            model = placement.node_id.split(".")[2]
            step += f", and put its SQL in `{model}_v{version.major}.sql`"
        return f"{step}."

    def _notice(self, breaking: list[Finding]) -> Iterator[Finding]:
        policy = self.old.policy
        notice = policy.breaking_change_notice or policy.deprecation_notice
        if not notice or not notice.seconds or self.old.version is None:
            return
        earliest = earliest_sunset(self.today, notice)
        kept = (c for c in self.family if c.major == self.old.major and c is not self.new)
        if any(c.status is Status.DEPRECATED and c.sunset and c.sunset >= earliest for c in kept):
            return
        can_stay = all(map(self._can_stay, breaking))
        for finding in breaking:
            sunset = self._sunset_of(finding)
            if sunset is None or sunset > self.today:
                remedy = (
                    f"Keep version {self.old.major} in a file of its own, with `status: deprecated`"
                    f" and `sunset: {self._advised_sunset}` or later."
                )
                remedy += f" Or wait until the column's sunset on {sunset}." if sunset else ""
                remedy = self._how_to_keep(finding) if can_stay else remedy
                about = finding.field or finding.subject
                subject = f"A breaking change needs {notice} of notice ({finding.id}: {about})"
                place = finding.position
                yield self._blocker("notice-not-given", subject, remedy, place, finding.field)

    @cached_property
    def _column_sunsets(self) -> dict[str, date | None]:
        return {
            label: c.deprecated.sunset for label, c in by_label(self.old).items() if c.deprecated
        }

    def _sunset_of(self, finding: Finding) -> date | None:
        removes = finding.id in _REMOVALS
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
                remedy = f"Set `sunset: {self._advised_sunset}`, which leaves a week for review."
                yield self._blocker("sunset-too-soon", subject, remedy, place, label or None)


def _counts(finding: Finding) -> bool:
    """Whether the finding needs a new version of the contract.

    A stricter default in accord.yml does not, since it would need one for every contract at once.
    """
    is_free = finding.id in _UNVERSIONED or (finding.is_from_settings and finding.verdict == SAFE)
    return finding.waived is None and finding.verdict != DOCUMENTATION and not is_free
