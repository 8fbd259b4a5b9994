"""What the history shows of each rule, and whether that still counts."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum

from accord.contract.model import Rule, Severity
from accord.dbt.plan.fingerprints import BUILD
from accord.dbt.plan.planner import ContractPlan
from accord.monitoring.cadence import Cadence
from accord.monitoring.history import History, Row, moment, number
from accord.rules.base import Dimension, kind_of
from accord.rules.uptime import Uptime

BREACHES = ("fail", "warn")
VERDICTS = ("pass", *BREACHES)
_MOMENT = re.compile(r"\d+-\d+-\d+ [\d:.]+ UTC")


class Reason(Enum):
    """Why a contract is not known to hold. Of those that make it unknown, the first wins."""

    BUILD_FAILED = "build-failed"
    UPSTREAM_BROKEN = "upstream-broken"
    CONTRACT_CHANGED = "contract-changed"
    NEVER_RUN = "never-run"
    NOT_TESTED = "not-tested"
    OVERDUE = "overdue"


@dataclass(frozen=True)
class Turn:
    """A verdict that differs from the one before."""

    verdict: str
    at: datetime
    written_at: datetime
    earlier_at: datetime | None
    is_same_rule: bool
    """Whether the one before was for the same meaning of the rule."""
    verdicts_since: int


@dataclass(eq=False)
class RuleStatus:
    id: str
    name: str = ""
    """In the history."""
    rule: Rule | None = None
    status: str = "unknown"
    """The last result, if it still counts: a verdict, `skipped` or `error`."""
    verdict: str | None = None
    """The last verdict, which outlasts a skipped run."""
    doubt: Reason | None = None
    is_breached: bool = False
    """A rule that only monitors can be breached, and pass."""
    failures: int | float | None = None
    measured: int | float | None = None
    limit: str | None = None
    message: str = "no result is recorded"
    code: str | None = None
    """The `reason` of the result that has this message."""
    checked_at: datetime | None = None
    judged_at: datetime | None = None
    written_at: datetime | None = None
    """These two are the last verdict's. `written_at` orders runs, as a var can set the other."""
    since: datetime | None = None
    checked_from: str | None = None
    """If the last verdict was on new rows only, the value that they start at."""
    all_checked_at: datetime | None = None
    breaches_in_a_row: int = 0
    recent_breaches: int = 0
    turns: list[Turn] = field(default_factory=list)

    @property
    def sentence(self) -> str:
        return f"{self.id}: {self.message}" + (f" (limit: {self.limit})" if self.limit else "")

    @property
    def is_service_level(self) -> bool:
        return self.rule is not None and self.rule.section == "sla"

    @property
    def dimension(self) -> Dimension:
        return kind_of(self.rule).scored_under() if self.rule else Dimension.VALIDITY

    @property
    def last_breach(self) -> Sequence[Turn]:
        """The turns of its latest stretch of breaches, with the one that ended it, if any has."""
        passes = [n for n, turn in enumerate(self.turns[:-1]) if turn.verdict == "pass"]
        return self.turns[passes[-1] + 1 if passes else 0 :]

    def verdict_when(self, written_at: datetime) -> str:
        earlier = (turn.verdict for turn in reversed(self.turns) if turn.written_at <= written_at)
        return next(earlier, "pass")

    def discard(self, doubt: Reason, message: str) -> None:
        self.status, self.verdict, self.doubt, self.message = "unknown", None, doubt, message
        self.failures = self.measured = self.since = None
        self.checked_from = self.all_checked_at = self.code = None


def _by_name(rows: Iterable[Row]) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        found[row["rule_id"]].append(row)
    return found


def build_status(history: History, node_id: str) -> RuleStatus:
    """Of any model, with a contract or not."""
    results, turns = (_by_name(history.rows[kind, node_id]) for kind in ("rules", "turns"))
    return _read(RuleStatus(BUILD, BUILD), results[BUILD], turns[BUILD])


def rule_statuses(
    plan: ContractPlan, history: History, node_id: str, rebuilt: datetime | None
) -> list[RuleStatus]:
    """`rebuilt` is when the last build that gave the relation new rows was written."""
    results, turns = (_by_name(history.rows[kind, node_id]) for kind in ("rules", "turns"))
    blank = [RuleStatus(check.id, check.name, check.rule) for check in plan.checks]
    if results[BUILD] or BUILD in plan.fingerprints or not blank:
        blank.append(RuleStatus(BUILD, BUILD))
    for rule in blank:
        _read(rule, results[rule.name], turns[rule.name])
        judged = [row for row in results[rule.name] if row["status"] in VERDICTS]
        meanings = (
            {judged[-1]["fingerprint"], plan.fingerprints.get(rule.name)} if judged else set()
        )
        is_stale = rule.name != BUILD and rebuilt and rule.written_at and rule.written_at < rebuilt
        if not judged:
            rule.doubt = Reason.NEVER_RUN
        elif len(meanings - {None}) > 1:
            rule.discard(Reason.CONTRACT_CHANGED, "its last result is from before it was changed")
        elif is_stale and rule.status == "pass":
            rule.discard(Reason.NOT_TESTED, "it has not run since the last build")
        elif is_stale or rule.status not in VERDICTS:
            rule.doubt = Reason.NOT_TESTED
    return blank


def _read(rule: RuleStatus, results: Sequence[Row], turns: Sequence[Row]) -> RuleStatus:
    rule.turns = list(map(_turn, turns))
    for row in results:
        rule.status, rule.checked_at = row["status"], moment(row["checked_at"])
        rule.recent_breaches = int(number(row["recent_breaches"]) or 0)
        if row["status"] in VERDICTS:
            rule.verdict, rule.is_breached = row["status"], bool(number(row["is_breached"]))
            rule.judged_at, rule.written_at = rule.checked_at, moment(row["written_at"])
            rule.failures, rule.measured = number(row["failures"]), number(row["measured"])
            rule.limit, rule.message, rule.code = row["limits"], row["message"], row.get("reason")
            rule.checked_from = (row.get("found_from") or "")[1:] or None
            rule.all_checked_at = (
                moment(row["all_checked_at"]) if rule.checked_from else rule.checked_at
            )
            rule.since = rule.turns[-1].at if rule.turns else moment(row["first_checked"])
        elif rule.verdict in (None, "pass"):
            rule.failures = rule.measured = None
            rule.message, rule.code = row["message"], row.get("reason")
    if rule.verdict in BREACHES and rule.turns:
        first = rule.last_breach[0]
        rule.since, rule.breaches_in_a_row = first.at, first.verdicts_since
    return rule


def _turn(row: Row) -> Turn:
    meanings = [row["fingerprint"], row["earlier_fingerprint"]]
    if None in meanings:
        # Older results have only their limit to tell by. A deadline's ends in each day's own time.
        limits = (row["limits"], row["earlier_limits"])
        meanings = [_MOMENT.sub("", limit or "") for limit in limits]
    return Turn(
        row["status"],
        moment(row["checked_at"]),
        moment(row["written_at"]),
        moment(row["earlier_checked_at"]) if row["earlier_checked_at"] else None,
        meanings[0] == meanings[1],
        int(number(row["verdicts_since"]) or 0),
    )


def uptime_status(rule: Rule, cadence: Cadence) -> RuleStatus:
    assert isinstance(rule.parameters, Uptime)
    least = rule.parameters.min
    status = RuleStatus(rule.id, rule=rule, limit=f"min {least}")
    if cadence.uptime is None:
        status.doubt = Reason.NEVER_RUN
        return status
    status.measured = percent = round(cadence.uptime * 100, 9)
    status.is_breached = percent < float(least.number)
    breach = {Severity.ERROR: "fail", Severity.WARN: "warn", Severity.MONITOR: "pass"}
    status.status = status.verdict = breach[rule.severity] if status.is_breached else "pass"
    status.failures = int(status.status != "pass")
    unchecked = f"good, counting {cadence.unchecked} that never came or checked nothing"
    outcome = unchecked if cadence.unchecked else "not broken"
    status.message = f"{percent:.4g}% of the last 30 days' runs were {outcome}"
    return status
