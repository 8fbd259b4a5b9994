"""Each contract's state, from its rules' latest results."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from accord.changes.impact import Affected, affected_by
from accord.contract.model import Contract, Rule, Severity
from accord.dbt.plan.planner import ContractPlan
from accord.dbt.project.manifest import Manifest
from accord.monitoring.history import History, Row, moment, number
from accord.rules.uptime import Uptime

VALID, WARNING, BROKEN, UNKNOWN = STATES = ("valid", "warning", "broken", "unknown")
_VERDICTS = ("pass", "warn", "fail")


@dataclass
class RuleStatus:
    id: str
    status: str = UNKNOWN
    """The last result: a verdict, `skipped` or `error`."""
    verdict: str | None = None
    """The last verdict, which outlasts a skipped run."""
    is_service_level: bool = False
    failures: int | float | None = None
    measured: int | float | None = None
    limit: str | None = None
    message: str = "no result is recorded"
    checked_at: datetime | None = None
    since: datetime | None = None
    breaches_in_a_row: int = 0
    recent_breaches: int = 0

    @property
    def sentence(self) -> str:
        return f"{self.id}: {self.message}" + (f" (limit: {self.limit})" if self.limit else "")


@dataclass
class ContractStatus:
    plan: ContractPlan
    rules: list[RuleStatus]
    affected: list[Affected]
    uptime: float | None = None
    """The share of the last 30 days' runs that was not broken."""
    recent_runs: int = 0
    recent_broken_runs: int = 0
    recoveries: list[timedelta] = field(default_factory=list)

    @property
    def contract(self) -> Contract:
        return self.plan.contract

    @property
    def status(self) -> str:
        verdicts = {rule.verdict for rule in self.rules}
        if verdicts & {"fail", "warn"}:
            return BROKEN if "fail" in verdicts else WARNING
        return VALID if self.rules and all(r.status == "pass" for r in self.rules) else UNKNOWN

    @property
    def breached(self) -> list[RuleStatus]:
        found = (rule for rule in self.rules if rule.verdict in ("fail", "warn"))
        return sorted(found, key=lambda rule: rule.verdict != "fail")

    @property
    def since(self) -> datetime | None:
        verdict = {BROKEN: "fail", WARNING: "warn", VALID: "pass"}.get(self.status)
        starts = [rule.since for rule in self.rules if rule.verdict == verdict and rule.since]
        return (max if verdict == "pass" else min)(starts, default=None)

    @property
    def mean_recovery(self) -> timedelta | None:
        return sum(self.recoveries, timedelta()) / len(self.recoveries) if self.recoveries else None

    @property
    def owner(self) -> str:
        details = (
            self.contract.owner.get(key) for key in ("team", "name", "email", "slack_channel")
        )
        return ", ".join(filter(None, details)) or "nobody"


def statuses(
    plans: Sequence[ContractPlan], history: History, manifest: Manifest | None
) -> list[ContractStatus]:
    return [
        _status(plan, plan.relation.node_id, history, manifest) for plan in plans if plan.relation
    ]


def _status(
    plan: ContractPlan, node_id: str, history: History, manifest: Manifest | None
) -> ContractStatus:
    recorded: dict[str, list[Row]] = defaultdict(list)
    for row in history.rows["rules", node_id]:
        recorded[row["rule_id"]].append(row)
    rules = [_rule(c.id, recorded[c.name], "accord_sla" in c.tags) for c in plan.checks]
    if recorded["build"]:
        rules.append(_rule("build", recorded["build"], False))
    status = ContractStatus(plan, rules, affected_by(plan.contract, (), manifest))

    broke_at = None
    for run in history.rows["runs", node_id]:
        if number(run["broken"]):
            broke_at = broke_at or moment(run["checked"])
        elif broke_at and (mended_at := moment(run["checked"])):
            status.recoveries.append(mended_at - broke_at)
            broke_at = None
        runs, broken, status.recent_runs, status.recent_broken_runs = (
            int(number(run[f"{kind}_in_{span}"]) or 0)
            for span in ("month", "day")
            for kind in ("runs", "broken")
        )
        status.uptime = (runs - broken) / runs if runs else None
    rules += [
        _uptime(rule, status.uptime) for rule in plan.contract.rules if rule.check == "uptime"
    ]
    return status


def _rule(rule_id: str, rows: list[Row], is_service_level: bool) -> RuleStatus:
    rule = RuleStatus(rule_id, is_service_level=is_service_level)
    for row in rows:
        rule.status, rule.checked_at = row["status"], moment(row["checked_at"])
        rule.recent_breaches = int(number(row["recent_breaches"]) or 0)
        if row["status"] in _VERDICTS:
            rule.verdict, rule.since = row["status"], moment(row["since"])
            rule.failures, rule.measured = number(row["failures"]), number(row["measured"])
            rule.limit, rule.message = row["limits"], row["message"]
            rule.breaches_in_a_row = int(number(row["breaches_in_a_row"]) or 0)
        elif rule.verdict in (None, "pass"):
            rule.failures = rule.measured = None
            rule.message = row["message"]
    return rule


def _uptime(rule: Rule, share: float | None) -> RuleStatus:
    assert isinstance(rule.parameters, Uptime)
    least = rule.parameters.min
    status = RuleStatus(rule.id, is_service_level=True, limit=f"min {least}")
    if share is not None:
        status.measured = percent = round(share * 100, 9)
        breach = {Severity.ERROR: "fail", Severity.WARN: "warn", Severity.MONITOR: "pass"}[
            rule.severity
        ]
        status.status = status.verdict = breach if percent < float(least.number) else "pass"
        status.failures = int(status.status != "pass")
        status.message = f"{percent:.4g}% of the last 30 days' runs were not broken"
    return status
