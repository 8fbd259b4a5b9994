"""What there is to tell."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from accord.changes.sunsets import near_sunsets
from accord.diagnostics import count
from accord.markup import shortened
from accord.monitoring.status import BROKEN, UNKNOWN, ContractStatus

CALM = "ok"
_MOST_LINES = 15


@dataclass(frozen=True)
class Message:
    kind: str
    """broken, missed, recovered, sunset or digest."""
    title: str
    lines: Sequence[str]
    statuses: Sequence[ContractStatus] = field(default=())
    subject: str = ""
    state: str = ""
    """A destination hears of a subject only when this differs from what it last heard."""

    @property
    def text(self) -> str:
        return "\n".join([self.title, *self.lines])


def _shortened(lines: Sequence[Any]) -> list[str]:
    return shortened(lines, _MOST_LINES)


def _people(status: ContractStatus) -> list[str]:
    affected = [f"Affects: {', '.join(_shortened(status.affected))}"] if status.affected else []
    return [f"Owner: {status.owner}", *affected]


def state_message(status: ContractStatus, after: int) -> Message | None:
    """None while the state is unknown, or a breach is held back."""
    contract = status.contract
    breaches = [r for r in status.breached if r.verdict == "fail" or r.is_service_level]
    # Uptime has no streak: it already sums up many runs.
    ripe = [rule for rule in breaches if not 0 < rule.breaches_in_a_row < after]
    if (breaches and not ripe) or (not breaches and status.status == UNKNOWN):
        return None
    if not breaches:
        kind, verb = "recovered", "has recovered"
    elif any(rule.verdict == "fail" for rule in ripe):
        kind, verb = BROKEN, "is broken"
    else:
        kind, verb = "missed", "has missed a service level"
    lines = [*_shortened([f"- {rule.sentence}" for rule in breaches]), *_people(status)]
    subject = f"{contract.name} v{contract.major or 0}"
    return Message(
        kind,
        f"Data contract {contract.title} {verb}.",
        lines,
        [status],
        subject,
        kind if breaches else CALM,
    )


def sunset_messages(statuses: Sequence[ContractStatus], today: date) -> Iterator[Message]:
    by_contract = {id(status.contract): status for status in statuses}
    for sunset in near_sunsets([status.contract for status in statuses], today):
        status = by_contract[id(sunset.contract)]
        subject = sunset.subject.replace(
            status.contract.title, f"{status.contract.name} v{status.contract.major or 0}"
        )
        if sunset.day >= today:
            yield Message(
                "sunset",
                sunset.message,
                _people(status),
                [status],
                f"sunset of {subject}",
                str(sunset.day),
            )


def digest(statuses: Sequence[ContractStatus]) -> Message:
    runs = sum(status.recent_runs for status in statuses)
    broken = sum(status.recent_broken_runs for status in statuses)
    totals = f"{count(len(statuses), 'contract')}, {count(runs, 'run')}, {broken} broken"
    title = f"Data contracts in the last 24 hours: {totals}."
    lines = []
    for status in statuses:
        recent = [rule for rule in status.rules if rule.recent_breaches or rule in status.breached]
        if recent or status.status == UNKNOWN:
            lines.append(f"{status.contract.title} is now {status.status}. Owner: {status.owner}")
            lines += _shortened(
                [f"- {r.sentence}; breached {count(r.recent_breaches, 'time')}" for r in recent]
            )
    return Message("digest", title, lines or ["Every rule held."], statuses)
