"""Which breaches start a run of a route's DAG.

A run's id follows from the history alone. So every `notify` gives a breach the same id, and Airflow
refuses the repeat even where the first request was never recorded.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from accord.monitoring.alerts.concerns import breach_event
from accord.monitoring.alerts.messages import CALM, Message, Record
from accord.monitoring.alerts.routes import Destination
from accord.monitoring.history import History, MissedPeriod, Told
from accord.monitoring.rules import BREACHES, RuleStatus
from accord.monitoring.status import ContractStatus
from accord.rules.base import Period, kind_of


class _Breach(NamedTuple):
    rule: RuleStatus
    verdict: str
    in_a_row: int
    identity: str
    """Tells this breach from the rule's earlier ones. Rules that broke in one run share it."""
    follows_pass: bool
    """Whether the rule is known to have passed since the last run was started.

    `identity` also changes when `prune` deletes the first results of a long breach. So a new
    identity means a new breach only if this is true.
    """
    period: dict[str, str] | None = None


@dataclass
class DagRuns:
    """Works out which runs of one DAG a contract's breaches should start."""

    status: ContractStatus
    routes: Sequence[Destination]
    """The routes that lead to the DAG. They may differ in `rules`, `severity` and `after`."""
    history: History
    default_after: int

    def due(self) -> Iterator[Message]:
        together: dict[str, list[_Breach]] = defaultdict(list)
        for breach in filter(self._is_due, self._breaches()):
            together[self._run_id(breach)].append(breach)
        return (self._message(run_id, breaches) for run_id, breaches in together.items())

    def silent_records(self) -> Iterator[Record]:
        """The rows to record in the alerts table although no DAG run is started."""
        for rule in self._rules():
            told = self._told(self._subject(rule))
            if _period_of(rule) and not told:
                # Only later breaches count, so that a new route does not backfill all of history.
                first = rule.written_at.isoformat() if rule.written_at else ""
                yield Record(self._subject(rule), CALM, self.status.node_id, first)
            elif told and told.state != CALM and rule.verdict == "pass":
                yield Record(self._subject(rule), CALM, self.status.node_id)

    def _rules(self) -> Iterator[RuleStatus]:
        return (rule for rule in self.status.rules if any(to.takes(rule) for to in self.routes))

    def _breaches(self) -> Iterator[_Breach]:
        for rule in self._rules():
            if period := _period_of(rule):
                yield from self._missed_periods(rule, period)
            elif rule.verdict in BREACHES:
                yield self._standing_breach(rule, rule.verdict)

    def _standing_breach(self, rule: RuleStatus, verdict: str) -> _Breach:
        told = self._told(self._subject(rule))
        if not rule.turns:
            # Uptime has no results of its own, so its breach dates from its last recovery.
            return _Breach(rule, verdict, 0, f"{rule.id} {told and told.written_at}", False)
        first = rule.last_breach[0]
        has_passed = bool(told and first.earlier_at and first.earlier_at >= told.sent_at)
        identity = f"{first.at} {first.written_at}"
        return _Breach(rule, verdict, rule.breaches_in_a_row, identity, has_passed)

    def _missed_periods(self, rule: RuleStatus, period: Period) -> Iterator[_Breach]:
        """Each missed period is a breach of its own, even if a later period has passed."""
        watched = self._told(self._subject(rule))
        first = watched.about if watched else rule.written_at and rule.written_at.isoformat()
        for missed in self.history.missed_periods(self.status.node_id, rule.name):
            if missed.breached_at.isoformat() >= (first or ""):
                yield _Breach(
                    rule,
                    missed.verdict,
                    rule.breaches_around(missed.breached_at),
                    f"{missed.start} {missed.end} {missed.passed_at}",
                    bool(missed.passed_at),
                    _period_data(missed, period),
                )

    def _is_due(self, breach: _Breach) -> bool:
        told = self._told(self._subject(breach.rule, breach.period))
        is_open = told and told.state != CALM
        if told and is_open and (told.state == breach.identity or not breach.follows_pass):
            return False
        return not self.status.mute_of(breach.rule.id) and any(
            to.takes(breach.rule)
            and to.wants(breach_event(breach.rule, breach.verdict))
            and not 0 < breach.in_a_row < (to.route.after or self.default_after)
            for to in self.routes
        )

    def _subject(self, rule: RuleStatus, period: dict[str, str] | None = None) -> str:
        subject = f"dag-run {self.status.node_id} {rule.id}"
        return f"{subject} {period['start']}" if period else subject

    def _told(self, subject: str) -> Told | None:
        return self.history.alerts.get((subject, self.routes[0].name))

    def _run_id(self, breach: _Breach) -> str:
        server, node_id = self.history.server, self.status.node_id
        warehouse = server.get("account") or server.get("host")
        key = json.dumps([warehouse, self.history.datasets[node_id], node_id, breach.identity])
        name = re.sub(r"[^A-Za-z0-9_-]", "_", self.status.contract.name[:100])
        day = f"__{breach.period['start'][:10]}" if breach.period else ""
        return f"accord__{name}{day}__{hashlib.sha256(key.encode()).hexdigest()[:16]}"

    def _message(self, run_id: str, breaches: Sequence[_Breach]) -> Message:
        """The DAG run is told which rules broke, but never a measured value."""
        contract, node_id, period = self.status.contract, self.status.node_id, breaches[0].period
        conf: dict[str, Any] = {
            "contract": contract.name,
            "version": contract.version and str(contract.version),
            "target": self.history.target,
            "rules": [breach.rule.id for breach in breaches],
            **({"period": period} if period else {}),
        }
        about = ", ".join(conf["rules"]) + (f" from {period['start']}" if period else "")
        title = f"A run of the DAG {self.routes[0].dag}, for {contract.title}: {about}."
        records = [
            Record(self._subject(b.rule, b.period), b.identity, node_id, run_id) for b in breaches
        ]
        run = {"dag_run_id": run_id, "conf": conf}
        return Message("dag-run", title, [json.dumps(conf)], [self.status], records, dag_run=run)


def _period_of(rule: RuleStatus) -> Period | None:
    return kind_of(rule.rule).period(rule.rule) if rule.rule else None


def _period_data(missed: MissedPeriod, period: Period) -> dict[str, str]:
    zone = period.column.meaning.get("timezone", "UTC")
    start, end = (
        time.astimezone(ZoneInfo(zone)).isoformat() for time in (missed.start, missed.end)
    )
    return {"per": period.per, "start": start, "end": end, "timezone": zone}
