"""What `accord diff` found, in each format."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import click

from accord.changes.findings import BLOCKER, BREAKING, WARNING, Finding
from accord.changes.gate import Change
from accord.diagnostics import count
from accord.formats.native.writer import plain
from accord.markup import Case, annotation, junit, markdown, one_line, shortened

_COLOURS = {BLOCKER: "red", BREAKING: "red", WARNING: "yellow"}
_MOST_AFFECTED = 25


def _outcome(changes: Sequence[Change]) -> str:
    if not changes:
        return "No contract has changed."
    blocked = sum(not change.passes for change in changes)
    verdict = f"Blocked: {blocked}." if blocked else "The gate passes."
    return f"{count(len(changes), 'contract')} changed. {verdict}"


def _advice(finding: Finding) -> str:
    return f"Waived: {finding.waived}" if finding.waived is not None else finding.remedy


def _affected(change: Change) -> list[str]:
    return shortened(change.affected, _MOST_AFFECTED)


def _stops(change: Change, finding: Finding) -> bool:
    return not change.passes and finding.waived is None and finding.verdict in (BLOCKER, BREAKING)


def as_text(changes: Sequence[Change]) -> Iterator[str]:
    for change in changes:
        yield click.style(
            one_line(f"{change.title}: {'passes' if change.passes else 'blocked'}"), bold=True
        )
        for finding in change.findings:
            verdict = click.style(finding.verdict, fg=_COLOURS.get(finding.verdict))
            place = one_line(str(finding.position))
            yield f"  {place}: {verdict} [{finding.id}] {one_line(finding.summary)}"
            if advice := _advice(finding):
                yield f"      {one_line(advice)}"
        yield from (f"  affects {one_line(name)}" for name in _affected(change))
        yield ""
    yield _outcome(changes)


def as_markdown(changes: Sequence[Change]) -> Iterator[str]:
    yield f"## Data contracts\n\n{_outcome(changes)}"
    for change in changes:
        yield f"\n### {markdown(change.title)}: {'passes' if change.passes else 'blocked'}\n"
        yield "| Verdict | Finding | Change | Where | What to do |\n|---|---|---|---|---|"
        for finding in change.findings:
            verdict = f"**{finding.verdict}**" if _stops(change, finding) else finding.verdict
            where = f"{finding.position.file}:{finding.position.line}"
            cells = map(markdown, (finding.summary, where, _advice(finding).replace("`", "")))
            yield f"| {verdict} | `{finding.id}` | {' | '.join(cells)} |"
        if change.affected:
            yield "\nAffects:\n"
            yield from (f"- {markdown(name)}" for name in _affected(change))


def _message(change: Change, finding: Finding) -> str:
    affects = (
        f"Affects {', '.join(_affected(change))}."
        if change.affected and finding.verdict != BLOCKER
        else ""
    )
    return "\n".join(
        filter(None, (f"{change.contract.name}: {finding.summary}", _advice(finding), affects))
    )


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
    yield _outcome(changes)


def as_junit(changes: Sequence[Change]) -> Iterator[str]:
    def case(change: Change, finding: Finding) -> Case:
        outcome = "failure" if _stops(change, finding) else None
        return Case(
            f"{finding.id} {finding.subject}",
            outcome,
            f"{finding.position}\n{_message(change, finding)}",
        )

    yield junit("accord diff", ((c.title, [case(c, f) for f in c.findings]) for c in changes))


def as_data(changes: Sequence[Change]) -> dict[str, Any]:
    return {
        "passed": all(change.passes for change in changes),
        "contracts": [
            {
                "name": change.contract.name,
                "old_version": plain(change.old and change.old.version),
                "new_version": plain(change.new and change.new.version),
                "passed": change.passes,
                "findings": [_finding_data(finding) for finding in change.findings],
                "impact": [asdict(affected) for affected in change.affected],
            }
            for change in changes
        ],
    }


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


LINES = {"text": as_text, "markdown": as_markdown, "github": as_github, "junit": as_junit}
