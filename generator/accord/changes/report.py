"""What `accord diff` found, in each format."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import click

from accord.changes.findings import BLOCKER, BREAKING, RISKY, Finding, verdict_name
from accord.changes.gate import Change
from accord.changes.impact import Impact
from accord.dbt.dependents import Affected
from accord.diagnostics import count
from accord.formats.native.writer import plain
from accord.markup import Case, annotation, junit, one_line, shortened

_COLOURS = {BLOCKER: "red", BREAKING: "red", RISKY: "yellow"}
_MOST_AFFECTED = 25


def outcome(changes: Sequence[Change]) -> str:
    if not changes:
        return "No contract has changed."
    blocked = sum(not change.passes for change in changes)
    which = "the change" if blocked == len(changes) else f"{blocked} of them"
    result = f"The gate blocks {which}." if blocked else "The gate passes."
    contracts = sum(bool(change.old or change.new) for change in changes)
    what = [count(contracts, "contract")] if contracts else []
    what += [change.name for change in changes if not (change.old or change.new)]
    return f"{' and '.join(what)} changed. {result}"


def advice(change: Change, finding: Finding) -> str:
    if finding.waived is not None:
        return f"Waived: {finding.waived}"
    if finding.verdict != BREAKING or not finding.remedy:
        return finding.remedy
    # Once the break is properly released, and waits at most for approval, it need not be avoided.
    blockers = {f.id for f in change.findings if f.verdict == BLOCKER and f.waived is None}
    if blockers <= {"approval-missing"}:
        return ""
    return f"To avoid the break, {finding.remedy[0].lower()}{finding.remedy[1:]}"


def impact_lines(impact: Impact, most: int) -> Iterator[tuple[str, list[str]]]:
    """Lists who is affected and who may be, and counts the rest."""
    if affected := impact.those(True):
        yield "Affects", shortened(affected, most)
    if unsure := [f"{entry}, since {entry.reason}" for entry in impact.those(None)]:
        yield "May affect", shortened(unsure, most)
    if spared := Counter(entry.kind for entry in impact.those(False)):
        yield "Does not affect", [", ".join(count(n, kind) for kind, n in spared.items())]
    if impact.note:
        yield "Note", [impact.note]


def _stops(change: Change, finding: Finding) -> bool:
    return not change.passes and finding.waived is None and finding.verdict in (BLOCKER, BREAKING)


def as_text(changes: Sequence[Change]) -> Iterator[str]:
    for change in changes:
        yield click.style(
            one_line(f"{change.title}: {'passes' if change.passes else 'blocked'}"), bold=True
        )
        told = set()
        for finding in change.findings:
            verdict = click.style(verdict_name(finding.verdict), fg=_COLOURS.get(finding.verdict))
            place = one_line(str(finding.position))
            yield f"  {place}: {verdict} [{finding.id}] {one_line(finding.summary)}"
            said = advice(change, finding)
            if said and (said not in told or finding.waived is not None):
                told.add(said)
                yield f"      {one_line(said)}"
        if change.basis:
            yield f"  note: {change.basis}"
        for label, items in impact_lines(change.impact, _MOST_AFFECTED):
            lead = "note:" if label == "Note" else label.lower()
            yield from (f"  {lead} {one_line(item)}" for item in items)
        yield ""
    yield outcome(changes)


def _message(change: Change, finding: Finding) -> str:
    lead = f"{verdict_name(finding.verdict).capitalize()} change to"
    lead = "Blocker for" if finding.verdict == BLOCKER else lead
    lines = [f"{lead} {change.name}: {finding.summary}", advice(change, finding)]
    if finding.verdict in (BREAKING, RISKY):
        impact = impact_lines(change.impact, _MOST_AFFECTED)
        lines += (f"{label}: {'; '.join(items)}" for label, items in impact)
    return "\n".join(filter(None, lines))


def as_github(changes: Sequence[Change]) -> Iterator[str]:
    for change in changes:
        for finding in change.findings:
            level = (
                "error"
                if _stops(change, finding)
                else "warning"
                if finding.verdict in _COLOURS
                else "notice"
            )
            yield annotation(level, finding.position, _message(change, finding), finding.id)
    yield outcome(changes)


def as_junit(changes: Sequence[Change]) -> Iterator[str]:
    def case(change: Change, finding: Finding) -> Case:
        return Case(
            f"{finding.id} {finding.subject}",
            "failure" if _stops(change, finding) else None,
            f"{finding.position}\n{_message(change, finding)}",
        )

    yield junit("accord diff", ((c.title, [case(c, f) for f in c.findings]) for c in changes))


def as_data(changes: Sequence[Change]) -> dict[str, Any]:
    return {
        "passed": all(change.passes for change in changes),
        "contracts": [
            {
                "name": change.name,
                "old_version": plain(change.old and change.old.version),
                "new_version": plain(change.new and change.new.version),
                "passed": change.passes,
                "findings": [_finding_data(finding) for finding in change.findings],
                "impact": [_affected_data(entry) for entry in change.impact.entries],
                "impact_note": change.impact.note,
            }
            for change in changes
        ],
    }


def _affected_data(entry: Affected) -> dict[str, Any]:
    return {key: value for key, value in vars(entry).items() if key != "consumer"}


def _finding_data(finding: Finding) -> dict[str, Any]:
    return {
        "id": finding.id,
        "verdict": finding.verdict,
        **finding.position._asdict(),
        "field": finding.field,
        "old": plain(finding.old),
        "new": plain(finding.new),
        "message": finding.summary,
        "remedy": finding.remedy or None,
        "waived": finding.waived,
    }
