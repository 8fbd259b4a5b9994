"""What `accord status` found, in each format."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any

import click

from accord.markup import Case, junit, one_line
from accord.monitoring.status import (
    BROKEN,
    STATES,
    UNKNOWN,
    VALID,
    WARNING,
    ContractStatus,
    RuleStatus,
)

_COLOURS = {VALID: "green", WARNING: "yellow", BROKEN: "red", UNKNOWN: "bright_black"}


def when(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else ""


def span(length: timedelta) -> str:
    seconds = length.total_seconds()
    size, unit = next(
        ((s, u) for s, u in ((86400, "d"), (3600, "h"), (60, "min")) if seconds >= s), (1, "s")
    )
    return f"{seconds / size:.3g} {unit}"


def _stamp(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None


def status_data(status: ContractStatus) -> dict[str, Any]:
    contract, recovery = status.contract, status.mean_recovery
    return {
        "name": contract.name,
        "version": contract.version and str(contract.version),
        "status": status.status,
        "since": _stamp(status.since),
        "owner": dict(contract.owner),
        "consumers": [a.name for a in status.affected if a.kind == "consumer"],
        "downstream": [
            {k: v for k, v in asdict(a).items() if k != "columns"}
            for a in status.affected
            if a.kind != "consumer"
        ],
        "uptime": status.uptime,
        "mean_seconds_to_recovery": None if recovery is None else recovery.total_seconds(),
        "rules": [
            {
                "id": rule.id,
                "status": rule.status,
                "failures": rule.failures,
                "measured": rule.measured,
                "limit": rule.limit,
                "message": rule.message,
                "checked_at": _stamp(rule.checked_at),
            }
            for rule in status.rules
        ],
    }


def as_text(statuses: Sequence[ContractStatus]) -> Iterator[str]:
    for status in statuses:
        facts = [f"since {when(status.since)}" if status.since else None, f"owner {status.owner}"]
        facts += [f"uptime {status.uptime:.1%}"] if status.uptime is not None else []
        facts += [f"recovers in {span(mean)}"] if (mean := status.mean_recovery) is not None else []
        state = click.style(f"{status.status:<8}", fg=_COLOURS[status.status], bold=True)
        listed = one_line("; ".join(filter(None, facts)))
        yield f"{state}{one_line(status.contract.title)}  ({listed})"
        yield from (f"        {rule.verdict} {one_line(rule.sentence)}" for rule in status.breached)
        for reason, number in Counter(
            r.message for r in status.rules if r.status != "pass" and r not in status.breached
        ).items():
            yield f"        {number} not checked: {one_line(reason)}"
        if status.affected:
            names = one_line(", ".join(map(str, status.affected)))
            yield f"        {'affects' if status.breached else 'serves'} {names}"
    totals = Counter(status.status for status in statuses)
    yield ", ".join(f"{totals[state]} {state}" for state in STATES) + "."


def as_junit(statuses: Sequence[ContractStatus]) -> Iterator[str]:
    def case(rule: RuleStatus) -> Case:
        outcome = (
            "failure"
            if rule.verdict == "fail"
            else None
            if rule.status in ("pass", "warn")
            else "skipped"
        )
        return Case(rule.id, outcome, f"{rule.status}: {rule.sentence}")

    yield junit("accord status", ((s.contract.title, list(map(case, s.rules))) for s in statuses))


def as_prometheus(statuses: Sequence[ContractStatus]) -> Iterator[str]:
    metrics: dict[tuple[str, str], list[str]] = {}

    def add(
        name: str, about: str, value: float | None, status: ContractStatus, /, **labels: str
    ) -> None:
        labels = {
            "contract": status.contract.name,
            "major": str(status.contract.major or 0),
            **labels,
        }
        escaped = (
            v.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
            for v in labels.values()
        )
        listed = ",".join(f'{key}="{text}"' for key, text in zip(labels, escaped, strict=True))
        if value is not None:
            metrics.setdefault((f"accord_{name}", about), []).append(
                f"accord_{name}{{{listed}}} {value}"
            )

    for status in statuses:
        for state in STATES:
            add(
                "contract_status",
                "1 for the contract's state.",
                int(status.status == state),
                status,
                status=state,
            )
        add("contract_uptime_ratio", "Share of 30 days' runs not broken.", status.uptime, status)
        mean = status.mean_recovery
        add(
            "contract_recovery_seconds",
            "Mean time to recovery.",
            None if mean is None else mean.total_seconds(),
            status,
        )
        for rule in status.rules:
            add("rule_failures", "Failures in the last run.", rule.failures, status, rule=rule.id)
            add("rule_measured", "The last measured value.", rule.measured, status, rule=rule.id)
    for (name, about), samples in metrics.items():
        yield from (f"# HELP {name} {about}", f"# TYPE {name} gauge", *samples)


LINES = {"text": as_text, "junit": as_junit, "prometheus": as_prometheus}
