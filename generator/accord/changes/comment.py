"""The gate's result as Markdown that fits a pull request's comment, and reads as plain text too."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from accord.changes.findings import (
    BLOCKER,
    BREAKING,
    DOCUMENTATION,
    RISKY,
    SAFE,
    Finding,
    verdict_name,
)
from accord.changes.gate import Change
from accord.changes.report import advice, impact_lines, outcome
from accord.diagnostics import Diagnostic, Position, count
from accord.markup import code_span, markdown, shortened

HEADING = "## Data contracts"
_MOST_CONTRACTS, _MOST_FINDINGS, _MOST_AFFECTED, _MOST_PROBLEMS = 10, 8, 6, 5
_LONGEST_TEXT = 400


def as_markdown(changes: Sequence[Change]) -> Iterator[str]:
    yield f"{HEADING}\n\n{outcome(changes)}"
    telling = [change for change in changes if _felt(change)]
    for change in telling[:_MOST_CONTRACTS]:
        yield from _section(change)
    if rest := telling[_MOST_CONTRACTS:]:
        names = (f"{change.name} ({_state(change)})" for change in rest)
        yield f"\nAlso changed: {_listed(list(names), 30)}. `accord diff` shows them."
    if harmless := [change for change in changes if not _felt(change)]:
        yield "\nThese have only safe or documentation changes:\n" if telling else ""
        for change in harmless[:_MOST_CONTRACTS]:
            yield f"- {code_span(change.title[:_LONGEST_TEXT])}: {'. '.join(_brief(change))}"
        if more := len(harmless[_MOST_CONTRACTS:]):
            yield f"- and {count(more, 'more contract')}"


def problems_as_markdown(
    errors: Sequence[Diagnostic], warnings: Sequence[Diagnostic]
) -> Iterator[str]:
    for heading, listed in (("To fix before merging", errors), ("Warnings", warnings)):
        distinct = list(dict.fromkeys(listed))
        if distinct:
            yield f"\n### {heading}\n"
        for diagnostic in distinct[:_MOST_PROBLEMS]:
            place = f"At {_place(diagnostic.position)}" if diagnostic.position else "In this run"
            yield f"- {place}: {_text(diagnostic.message)}"
        if more := len(distinct[_MOST_PROBLEMS:]):
            yield f"- and {more} more"


def _place(position: Position) -> str:
    return code_span(f"{position.file[:_LONGEST_TEXT]}:{position.line}")


def _state(change: Change) -> str:
    return "passes" if change.passes else "blocked"


def _felt(change: Change) -> list[Finding]:
    return [f for f in change.findings if f.verdict in (BLOCKER, BREAKING, RISKY)]


def _text(text: str) -> str:
    return markdown(text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]} ...")


def _listed(items: Sequence[object], most: int) -> str:
    return ", ".join(map(_text, shortened(items, most)))


def _brief(change: Change) -> Iterator[str]:
    """Such as "Safe: note (column-added)", for each verdict that asks nothing of a reviewer."""
    for verdict in (SAFE, DOCUMENTATION):
        if found := [f"{f.subject} ({f.id})" for f in change.findings if f.verdict == verdict]:
            yield f"{verdict_name(verdict).capitalize()}: {_listed(found, 4)}"


def _section(change: Change) -> Iterator[str]:
    yield f"\n### {_text(change.title)}: {_state(change)}\n"
    felt = _felt(change)
    blockers = [finding for finding in felt if finding.verdict == BLOCKER]
    for group in ([finding for finding in felt if finding.verdict != BLOCKER], blockers):
        told = set()
        for finding in group[:_MOST_FINDINGS]:
            label = verdict_name(finding.verdict).capitalize()
            if finding.verdict == BLOCKER:
                label = "Blocked" if finding.waived is None else "Waived"
            place = _place(finding.position)
            yield f"- **{label}** (`{finding.id}`, {place}): {_text(finding.summary)}"
            if (said := advice(change, finding)) and said not in told:
                told.add(said)
                is_next = finding.waived is None and finding.verdict != BREAKING
                yield f"  - {'Next: ' if is_next else ''}{_text(said)}"
        if more := len(group[_MOST_FINDINGS:]):
            yield f"- and {more} more"
    yield from (f"- {line}" for line in _brief(change))
    if change.basis:
        yield f"\n{change.basis}"
    for label, items in impact_lines(change.impact, _MOST_AFFECTED):
        yield f"\n{label}: {'; '.join(map(_text, items))}"
    if any(change.impact.those(kind)[_MOST_AFFECTED:] for kind in (True, None)):
        yield "\n`accord diff --format json` lists them all."
