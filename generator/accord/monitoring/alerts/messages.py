"""The text of each alert, all-clear and digest."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from accord.contract.sunsets import near_sunsets
from accord.diagnostics import count
from accord.markup import one_line, shortened
from accord.monitoring.alerts.concerns import Concern, Topic
from accord.monitoring.alerts.endings import CHANGED, MOVED_ON, RECOVERED, RESUMED, Ending
from accord.monitoring.history import Outcome
from accord.monitoring.rules import Reason
from accord.monitoring.status import VALID, ContractStatus
from accord.monitoring.wording import (
    MEND_AND_BUILD,
    breach_remedy,
    dbt_command,
    explanation,
    mute_text,
    remedy,
    score_text,
    selector,
)

CALM = "ok"
_MOST_LINES = 15
# The most serious event comes first.
_VERBS = {
    "broken": "is broken",
    "missed": "has missed a service level",
    "warning": "has a warning",
    "build-failed": "did not build",
    "not-checked": "could not be checked",
    "interrupted": "is in a run that has not ended",
    "overdue": "is overdue",
    RECOVERED: "has recovered",
    "partly-recovered": "has a rule that holds again",
    CHANGED: "has changed, which closes an alert",
    MOVED_ON: "holds again, but not for the period that it missed",
    RESUMED: "is running again",
}


class Record(NamedTuple):
    """A row for the alerts table, which is written once the message has been delivered."""

    subject: str
    state: str
    node_id: str | None = None
    about: str = ""


@dataclass(frozen=True)
class Message:
    kind: str
    title: str
    lines: Sequence[str]
    statuses: Sequence[ContractStatus] = ()
    records: Sequence[Record] = ()
    link: str | None = None
    dag_run: Mapping[str, Any] | None = None
    """For Airflow: the run's id and its `conf`."""

    @property
    def closes(self) -> bool:
        return bool(self.records) and self.records[0].state == CALM

    @property
    def text(self) -> str:
        lines = [self.title, *self.lines, *([f"Catalog: {self.link}"] if self.link else [])]
        return "\n".join(map(one_line, lines))


def _shortened(lines: Sequence[Any]) -> list[str]:
    return shortened(lines, _MOST_LINES)


def _titles(statuses: Sequence[ContractStatus]) -> str:
    return ", ".join(_shortened([status.contract.title for status in statuses]))


def _people(statuses: Sequence[ContractStatus]) -> list[str]:
    owners = list(dict.fromkeys(status.owner for status in statuses))
    affected = list(dict.fromkeys(item for status in statuses for item in status.affected))
    affects = [f"Affects: {', '.join(_shortened(affected))}"] if affected else []
    return [f"Owner: {'; '.join(_shortened(owners))}", *affects]


def _headline(statuses: Sequence[ContractStatus], event: str, is_reminder: bool = False) -> str:
    start = "Reminder: data" if is_reminder else "Data"
    if len(statuses) == 1:
        return f"{start} contract {statuses[0].contract.title} {_VERBS[event]}."
    return f"{start} contracts: {len(statuses)} {_VERBS[event].replace('is', 'are', 1)}."


def alert(concerns: Sequence[Concern], is_reminder: bool) -> Message:
    """The concerns share a topic and a node, unless they are overdue or interrupted."""
    first = concerns[0]
    statuses = list(dict.fromkeys(status for concern in concerns for status in concern.statuses))
    records = [Record(c.subject, c.event, c.node_id, c.line) for c in concerns]
    lines = _shortened([f"- {concern.line}" for concern in concerns])
    event = next((name for name in _VERBS if any(c.event == name for c in concerns)), first.event)
    reminder = "Reminder: " if is_reminder else ""
    if first.topic is Topic.UPSTREAM:
        assert first.cause
        trouble = "did not build" if first.cause.failed_builds else "could not be checked"
        trouble = "is broken" if first.cause.is_broken else trouble
        title = (
            f"{reminder}Upstream of {_titles(statuses)}, {first.cause.contract.title} {trouble}."
        )
        lines += [f"It belongs to: {first.cause.owner}", *_people(statuses)[1:]]
        build = dbt_command(statuses[0], "build", selector(statuses[0].node_id))
        lines += [f"Next: Once its owner has mended it, run: {build}"]
    elif first.node_id != statuses[0].node_id:
        title = (
            f"{reminder}Upstream of {_titles(statuses)}, a model without a contract did not build."
        )
        build = dbt_command(statuses[0], "build", f"{selector(first.node_id)}+")
        lines += [*_people(statuses), f"Next: {MEND_AND_BUILD} {build}"]
    else:
        title = _headline(statuses, event, is_reminder)
        if len(statuses) > 1:
            lines = _shortened([f"- {c.statuses[0].contract.title}: {c.line}" for c in concerns])
        lines += [*_context(concerns), *_people(statuses), f"Next: {_next_step(concerns)}"]
    return Message(event, title, lines, statuses, records)


def _context(concerns: Sequence[Concern]) -> Iterator[str]:
    if concerns[0].topic is not Topic.RULE:
        return
    told = [concern.rule for concern in concerns]
    if others := [
        rule.id for rule in concerns[0].statuses[0].breached if rule not in told and rule.rule
    ]:
        yield f"Also breached: {', '.join(_shortened(others))}"
    for cause in dict.fromkeys(concern.cause for concern in concerns if concern.cause):
        yield f"Upstream, {cause.contract.title} broke first. It belongs to: {cause.owner}"


def _next_step(concerns: Sequence[Concern]) -> str:
    topic, status = concerns[0].topic, concerns[0].statuses[0]
    if topic is Topic.BUILD:
        return remedy(status, Reason.BUILD_FAILED)
    if topic is Topic.UNCHECKED:
        return remedy(status, Reason.NOT_TESTED)
    if topic is Topic.INTERRUPTED:
        return remedy(status, Reason.INTERRUPTED)
    if topic is Topic.OVERDUE:
        return remedy(status, Reason.OVERDUE if status.checked_at else Reason.NEVER_RUN)
    return breach_remedy(status)


def all_clear(
    endings: Sequence[tuple[Record, Ending]], statuses: Sequence[ContractStatus], is_whole: bool
) -> Message:
    """The endings share an event. `is_whole` is false if some rule has not recovered."""
    (record, ending), records = endings[0], [record for record, _ in endings]
    event = "partly-recovered" if ending.event == RECOVERED and not is_whole else ending.event
    lines = _shortened([f"- {ending.line}" for _, ending in endings])
    if not statuses:
        assert record.node_id
        title = f"The alert about {record.node_id.split('.', 2)[2]} is closed."
    elif record.subject.startswith(Topic.UPSTREAM.value):
        title = f"Upstream, {statuses[0].contract.title} is no longer broken or failing to build."
    else:
        title = _headline(statuses, event)
        if len(statuses) > 1:
            pairs = zip(statuses, endings, strict=True)
            lines = _shortened([f"- {s.contract.title}: {ending.line}" for s, (_, ending) in pairs])
        elif others := [rule.id for rule in statuses[0].breached]:
            lines.append(f"Still breached: {', '.join(_shortened(others))}")
        elif reason := statuses[0].reason:
            lines.append(f"Still {statuses[0].status}: {explanation(statuses[0], reason)}")
        lines += _people(statuses)
    return Message(event, title, lines, statuses, records)


def sunset_messages(statuses: Sequence[ContractStatus], today: date) -> Iterator[Message]:
    by_contract = {id(status.contract): status for status in statuses}
    for sunset in near_sunsets([status.contract for status in statuses], today):
        status = by_contract[id(sunset.contract)]
        subject = sunset.subject.replace(
            status.contract.title, f"{status.contract.name} v{status.contract.major or 0}"
        )
        if sunset.day >= today:
            record = Record(f"sunset of {subject}", str(sunset.day))
            yield Message("sunset", sunset.message, _people([status]), [status], [record])


def metrics(statuses: Sequence[ContractStatus]) -> Message:
    return Message("metrics", f"The metrics of {count(len(statuses), 'contract')}.", [], statuses)


def digest(statuses: Sequence[ContractStatus]) -> Message:
    outcomes = [run.outcome for status in statuses for run in status.recent_runs]
    totals = f"{count(len(statuses), 'contract')}, {count(len(outcomes), 'run')}"
    totals += f", {outcomes.count(Outcome.FAILED)} broken"
    if unchecked := outcomes.count(Outcome.NOT_BUILT) + outcomes.count(Outcome.COULD_NOT_RUN):
        totals += f", {unchecked} not built or not checked"
    lines = []
    for status in statuses:
        recent = [r for r in status.rules if r.recent_breaches or r.verdict in ("fail", "warn")]
        if recent or status.status != VALID:
            lines.append(f"{status.contract.title} is now {status.status}. Owner: {status.owner}")
            lines += [
                f"- {r.value}: {explanation(status, r)}" for r in filter(None, [status.reason])
            ]
            lines += _shortened(
                [f"- {r.sentence}; breached {count(r.recent_breaches, 'time')}" for r in recent]
            )
            lines += [f"- {mute_text(mute)}" for mute in status.mutes]
    if not lines:
        was_checked = all(status.recent_runs for status in statuses) and not unchecked
        lines = ["Every rule held." if was_checked else "Every rule held when it was last checked."]
    scores = [
        f"{s.contract.title} {score_text(s)}" for s in sorted(statuses, key=lambda s: s.score or 0)
    ]
    lines.append(f"Scores: {'; '.join(_shortened(scores))}")
    return Message("digest", f"Data contracts in the last 24 hours: {totals}.", lines, statuses)
