"""What `accord status` found, in each format."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

import click

from accord.contract.model import WarnUntil
from accord.diagnostics import count
from accord.markup import Case, junit, one_line, shortened
from accord.monitoring.metrics import as_prometheus
from accord.monitoring.rules import Reason, RuleStatus
from accord.monitoring.since import result_since, state_since
from accord.monitoring.status import BROKEN, STATES, UNKNOWN, VALID, WARNING, ContractStatus
from accord.monitoring.wording import (
    breach_remedy,
    explanation,
    likely_cause,
    mute_text,
    part_text,
    remedy,
    score_text,
    since_words,
    span,
    when,
)

_COLOURS = {VALID: "green", WARNING: "yellow", BROKEN: "red", UNKNOWN: "bright_black"}


def _stamp(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None


def _excuse_data(until: WarnUntil | None) -> dict[str, str]:
    return {"warn_until": until.day.isoformat(), "reason": until.reason} if until else {}


def status_data(status: ContractStatus) -> dict[str, Any]:
    contract, recovery, excused = status.contract, status.mean_recovery, status.excused
    return {
        "name": contract.name,
        "version": contract.version and str(contract.version),
        "status": status.status,
        "reason": status.reason and status.reason.value,
        "since": _stamp(state_since(status)),
        "checked_at": _stamp(status.checked_at),
        "score": status.score,
        "dimensions": status.dimensions,
        "owner": dict(contract.owner),
        "upstream": [
            {
                "name": other.contract.name,
                "status": other.status,
                "owner": dict(other.contract.owner),
            }
            for other in status.upstream
        ],
        "failed_builds": [failed.name for failed in status.failed_builds],
        "consumers": [a.name for a in status.affected if a.kind == "consumer"],
        "downstream": [
            {k: v for k, v in asdict(a).items() if k != "columns"}
            for a in status.affected
            if a.kind != "consumer"
        ],
        "uptime": status.cadence.uptime,
        "mean_seconds_to_recovery": None if recovery is None else recovery.total_seconds(),
        "mutes": [mute._asdict() | {"until": _stamp(mute.until)} for mute in status.mutes],
        "rules": [
            {
                "id": rule.id,
                "status": rule.status,
                "failures": rule.failures,
                "measured": rule.measured,
                "limit": rule.limit,
                "message": rule.message,
                "checked_at": _stamp(rule.checked_at),
                "since": _stamp(result_since(status, rule)),
                "dimension": rule.dimension.value,
                "checked_from": rule.checked_from,
                "all_checked_at": _stamp(rule.all_checked_at),
                **_excuse_data(excused.get(rule.id)),
            }
            for rule in status.rules
        ],
    }


def as_text(statuses: Sequence[ContractStatus]) -> Iterator[str]:
    for status in statuses:
        uptime, mean, since = status.cadence.uptime, status.mean_recovery, state_since(status)
        facts = [
            since and f"{since_words(status, since)} {when(since)}",
            status.checked_at and f"checked {when(status.checked_at)}",
            f"owner {status.owner}",
            uptime is not None and f"uptime {uptime:.1%}",
            mean is not None and f"mean time to recovery {span(mean)}",
        ]
        state = click.style(f"{status.status:<8}", fg=_COLOURS[status.status], bold=True)
        listed = one_line("; ".join(str(fact) for fact in facts if fact))
        yield f"{state}{one_line(status.contract.title)}  ({listed})"
        yield from (f"        {one_line(line)}" for line in _details(status))
    totals = Counter(status.status for status in statuses)
    yield ", ".join(f"{totals[state]} {state}" for state in STATES) + "."


def _details(status: ContractStatus) -> Iterator[str]:
    if reason := status.reason:
        yield f"{reason.value}: {explanation(status, reason)}"
        yield from filter(None, [likely_cause(status, reason), remedy(status, reason)])
    elif status.upstream:
        yield explanation(status, Reason.UPSTREAM_BROKEN)
    for rule in status.breached:
        since = result_since(status, rule)
        yield f"{rule.verdict} {rule.sentence}" + (f", since {when(since)}" if since else "")
    if status.is_broken or (status.breached and status.status == WARNING):
        yield breach_remedy(status)
    if status.is_broken and status.is_overdue:
        yield explanation(status, Reason.OVERDUE)
    unchecked = (
        r
        for r in status.rules
        if r.status != "pass" and r.verdict in (None, "pass") and r.doubt is not Reason.INTERRUPTED
    )
    by_message = defaultdict(list)
    for rule in unchecked:
        if not rule.is_build:
            by_message[rule.message].append(rule.id)
        elif not status.failed_builds:
            yield rule.sentence
    for message, ids in by_message.items():
        listed = f"{count(len(ids), 'rule')} not checked ({', '.join(shortened(ids, 5))})"
        yield f"{listed}: {message}"
    for rule in status.rules:
        if rule.status == "pass" and rule.code == "no-baseline":
            yield f"pass {rule.sentence}"
    yield from filter(None, [part_text(status)])
    yield from (f"{name}: {until}" for name, until in status.excused.items())
    yield from map(mute_text, status.mutes)
    if status.score not in (None, 100):
        yield f"score {score_text(status)}"
    if status.affected:
        names = ", ".join(map(str, status.affected))
        yield f"{'serves' if status.status == VALID else 'affects'} {names}"


def as_junit(statuses: Sequence[ContractStatus]) -> Iterator[str]:
    def case(rule: RuleStatus, status: ContractStatus) -> Case:
        is_current = rule.status in ("pass", "warn") and not status.is_overdue
        outcome = "failure" if rule.verdict == "fail" else None if is_current else "skipped"
        return Case(rule.id, outcome, f"{rule.status}: {rule.sentence}")

    def cases(status: ContractStatus) -> list[Case]:
        found = [case(rule, status) for rule in status.rules]
        if reason := status.reason:
            found.append(Case(reason.value, "skipped", explanation(status, reason)))
        return found

    yield junit("accord status", ((status.contract.title, cases(status)) for status in statuses))


LINES = {"text": as_text, "junit": as_junit, "prometheus": as_prometheus}
