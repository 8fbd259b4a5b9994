"""The summaries that `accord.read_history` gives."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timezone
from enum import IntEnum
from typing import Any, NamedTuple

from accord.dbt.project.process import Dbt
from accord.dbt.project.project import as_mapping
from accord.dbt.project.templates import render
from accord.diagnostics import problem

Row = dict[str, Any]
_MOMENT = re.compile(r"(\d+)-(\d+)-(\d+)(?:[T ](\d+):(\d+):(\d+)(?:\.(\d{1,6}))?)?")


class Outcome(IntEnum):
    """How a run ended for one contract. The numbers are those in `accord.summary_queries`."""

    ONLY_BUILT = 1
    PASSED = 2
    WARNED = 3
    COULD_NOT_RUN = 4
    NOT_BUILT = 5
    FAILED = 6


class Run(NamedTuple):
    at: datetime
    outcome: Outcome
    results: int = 0
    """How many results the run has. A job that runs only some of the rules has fewer."""
    has_build: bool = True
    left_tests: bool = False
    """Whether it was a command that tests nothing, such as `dbt run`."""
    began: datetime | None = None
    """If it took several dbt commands, when the first of them was recorded."""


class Change(NamedTuple):
    """A run after which a relation's earlier results no longer count."""

    at: datetime
    written_at: datetime
    run: str | None = None
    has_ended: bool = True
    has_build: bool = True


class Point(NamedTuple):
    """One run's measured value of a rule, and the limits that it had."""

    at: datetime
    status: str
    value: float
    lower: float | None
    upper: float | None


class MissedPeriod(NamedTuple):
    """A period that broke a rule when it was last judged.

    `breached_at` and `passed_at` are the `written_at` of its last breach and its last pass.
    """

    start: datetime
    end: datetime
    verdict: str
    breached_at: datetime
    passed_at: datetime | None


class Mute(NamedTuple):
    rule: str | None
    """The muted rule's id, or None if every alert of the contract is muted."""
    until: datetime
    reason: str


class Told(NamedTuple):
    """The last message that one destination was sent about one subject, such as a rule."""

    state: str
    sent_at: datetime
    written_at: datetime
    node_id: str | None
    about: str
    incident_key: str | None


def moment(text: str) -> datetime:
    """A time from Accord's tables, which is in UTC however the driver prints it."""
    found = _MOMENT.match(text)
    assert found, text
    year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
    micro = int((found[7] or "").ljust(6, "0"))
    return datetime(year, month, day, hour, minute, second, micro, timezone.utc)


def stored(time: datetime) -> str:
    """The reverse of `moment`."""
    return time.astimezone(timezone.utc).replace(tzinfo=None).isoformat(" ", "seconds")


def number(text: str | None) -> int | float | None:
    if text in (None, "-"):
        return None
    value = float({"True": "1", "False": "0"}.get(str(text), str(text)))
    return None if not math.isfinite(value) else int(value) if value.is_integer() else value


def _unpacked(row: Row) -> Iterator[tuple[datetime, list[str]]]:
    for entry in row["packed"].split(";"):
        seconds, *rest = entry.split()
        yield datetime.fromtimestamp(int(seconds), timezone.utc), rest


@dataclass
class History:
    now: datetime = field(default_factory=lambda: datetime.now(timezone.utc))
    relations: Mapping[str, str] = field(default_factory=dict)
    """Each dbt node's `relation_name` on this target. It ends in its schema and name."""
    datasets: Mapping[str, str] = field(default_factory=dict)
    """Each node's database, schema and alias. A source has its name in place of an alias."""
    server: Mapping[str, str] = field(default_factory=dict)
    """The target's `type`, and what it has of `host`, `port`, `account` and `path`."""
    target: str = ""
    rows: dict[tuple[str, str], list[Row]] = field(default_factory=lambda: defaultdict(list))
    """By kind and dbt node, oldest first."""
    alerts: dict[tuple[str, str], Told] = field(default_factory=dict)
    """By subject and destination."""
    last_alert_row: datetime | None = None
    """When the latest row of the alerts table was written, for any target."""

    def runs(self, node_id: str) -> list[Run]:
        entries = (entry for row in self.rows["runs", node_id] for entry in _unpacked(row))
        return sorted(
            Run(at, Outcome(int(outcome)), int(results), build != "0", build == "2")
            for at, (outcome, results, build) in entries
        )

    def unended(self, node_id: str) -> list[Change]:
        """The runs that began to build or check the node, and are still running or were killed."""
        return [
            Change(
                moment(row["checked_at"]),
                moment(row["written_at"]),
                has_ended=False,
                has_build=row["reason"] == "build-started",
            )
            for row in self.rows["unended", node_id]
        ]

    def points(self, node_id: str) -> dict[str, list[Point]]:
        """By the rule's name in the history, oldest first."""
        found = {}
        for row in self.rows["points", node_id]:
            entries = sorted(_unpacked(row), key=lambda entry: -int(entry[1][0]))
            found[row["rule_id"]] = [
                Point(at, status, value, number(lower), number(upper))
                for at, (_, status, measured, lower, upper) in entries
                if (value := number(measured)) is not None
            ]
        return found

    def missed_periods(self, node_id: str, rule_name: str) -> list[MissedPeriod]:
        """Oldest first."""
        return [
            MissedPeriod(
                moment(row["period_start"]),
                moment(row["period_end"]),
                "fail" if row["failed_at"] == row["breached_at"] else "warn",
                moment(row["breached_at"]),
                moment(row["passed_at"]) if row["passed_at"] else None,
            )
            for row in self.rows["missed", node_id]
            if row["rule_id"] == rule_name
        ]

    def mutes(self, node_id: str) -> list[Mute]:
        """The mutes that are in force."""
        rows = (row for row in self.rows["mutes", node_id] if row["muted_until"])
        every = (Mute(row["rule_id"], moment(row["muted_until"]), row["reason"]) for row in rows)
        return [mute for mute in every if mute.until > self.now]

    def add(self, kind: str, row: Row) -> None:
        node_id = row["node_id"]
        if kind == "alerts":
            self.last_alert_row = moment(row["written_at"])
        # Targets may share these tables, and each sees only its own relations.
        if self.relations.get(node_id, row["relation_name"]) != row["relation_name"]:
            return
        if kind != "alerts":
            self.rows[kind, node_id].append(row)
            return
        written_at = moment(row["written_at"])
        sent_at = moment(row["sent_at"]) if row["sent_at"] else written_at
        told = Told(
            row["state"], sent_at, written_at, node_id, row["about"] or "", row["incident_key"]
        )
        self.alerts[row["subject"], row["destination"]] = told


def read_history(dbt: Dbt, days: int = 0) -> History:
    history = History()
    for answer in dbt.answers("accord.read_history", {"days": days}):
        if answer["kind"] != "context":
            for values in answer["rows"]:
                history.add(answer["kind"], dict(zip(answer["columns"], values, strict=True)))
        elif "datasets" in answer:
            history = History(
                moment(answer["now"]),
                *(answer[key] for key in ("relations", "datasets", "server", "target")),
            )
        else:
            fix = "Install the same version of both, and run `dbt deps`."
            raise problem(None, f"The dbt package is older than the `accord` command. {fix}")
    if "account" in history.server:
        history.server = {**history.server, "account": _account_as_written(dbt, history)}
    return history


def _account_as_written(dbt: Dbt, history: History) -> str:
    """dbt-snowflake turns underscores into hyphens, but other tools name it as the profile does."""
    target = as_mapping(dbt.project.profile_targets.get(history.target))
    written, used = str(render(target.get("account"), {})), history.server["account"]
    return written if written.replace("_", "-") == used else used
