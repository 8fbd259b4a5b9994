"""What the history shows of each rule, and whether that still counts."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta, timezone
from enum import Enum

from accord.contract.model import Rule, Severity
from accord.dbt.plan.check import Check
from accord.dbt.plan.fingerprints import BUILD
from accord.dbt.plan.planner import ContractPlan
from accord.diagnostics import with_limit
from accord.monitoring.cadence import Cadence
from accord.monitoring.history import Change, History, Row, moment, number
from accord.rules.base import Dimension, kind_of
from accord.rules.uptime import Uptime

BREACHES = ("fail", "warn")
VERDICTS = ("pass", *BREACHES)
_MOMENT = re.compile(r"\d+-\d+-\d+ [\d:.]+ UTC")


class Reason(Enum):
    """Why a contract is not known to hold. If several apply, the first in this list is shown."""

    BUILD_FAILED = "build-failed"
    UPSTREAM_BROKEN = "upstream-broken"
    INTERRUPTED = "interrupted"
    CONTRACT_CHANGED = "contract-changed"
    NEVER_RUN = "never-run"
    NOT_TESTED = "not-tested"
    OVERDUE = "overdue"


@dataclass(frozen=True)
class Turn:
    """A result that differs from the rule's previous result, such as a failure after a pass."""

    verdict: str
    at: datetime
    written_at: datetime
    earlier_at: datetime | None
    is_same_rule: bool
    """False if the rule itself was changed between the two results."""
    verdicts_since: int


@dataclass(eq=False)
class RuleStatus:
    id: str
    name: str = ""
    """The rule's name in the history, such as accord_orders__amount_range."""
    rule: Rule | None = None
    status: str = "unknown"
    """The last result, if it still counts: a verdict, `skipped` or `error`."""
    verdict: str | None = None
    """The last verdict, which outlasts a skipped run."""
    doubt: Reason | None = None
    doubted_since: datetime | None = None
    """Set for a rule that is interrupted or not tested, or whose test could never run."""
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
    """This and `judged_at` are the times of the last verdict.

    Runs are ordered by `written_at`, because the var `accord_now` can set `judged_at` to any time.
    """
    run: str | None = None
    since: datetime | None = None
    checked_from: str | None = None
    """If the last verdict was on new rows only, the value that they start at."""
    all_checked_at: datetime | None = None
    breaches_in_a_row: int = 0
    recent_breaches: int = 0
    turns: list[Turn] = field(default_factory=list)

    @property
    def sentence(self) -> str:
        return f"{self.id}: {with_limit(self.message, self.limit)}"

    @property
    def route_names(self) -> set[str]:
        """What a route's `rules` can call it: its id and its kind."""
        return {self.id, self.rule.check} if self.rule else {self.id}

    @property
    def is_build(self) -> bool:
        """The history keeps the build beside the rules, but no count of rules includes it."""
        return self.name == BUILD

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

    def breaches_around(self, written_at: datetime) -> int:
        """The length of the unbroken series of breaches that includes the one written then.

        For the verdicts pass, fail, fail, fail, pass, fail, it is 3 for each of the first three
        failures, and 1 for the last.
        """
        passes = [turn for turn in self.turns if turn.verdict == "pass"]
        before = (turn.verdicts_since for turn in passes if turn.written_at <= written_at)
        after = (turn.verdicts_since for turn in passes if turn.written_at > written_at)
        last_pass, next_pass = min(before, default=None), max(after, default=0)
        later = (
            t.verdicts_since for t in self.turns if not last_pass or t.verdicts_since < last_pass
        )
        return max(later, default=0) - next_pass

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


def last_build(history: History, node_id: str) -> Change | None:
    """A build that failed counts too, since it may have written some rows."""
    rows = [r for r in history.rows["rules", node_id] if r["rule_id"] == BUILD]
    row = next((row for row in reversed(rows) if row["status"] != "skipped"), None)
    if row is None:
        return None
    return Change(moment(row["checked_at"]), moment(row["written_at"]), row.get("invocation_id"))


def build_status(history: History, node_id: str) -> RuleStatus:
    """Of any model, with a contract or not."""
    results, turns = (_by_name(history.rows[kind, node_id]) for kind in ("rules", "turns"))
    return _read(RuleStatus(BUILD, BUILD), results[BUILD], turns[BUILD])


def rule_statuses(
    plan: ContractPlan,
    history: History,
    node_id: str,
    changes: Callable[[Check], Iterable[Change]],
) -> list[RuleStatus]:
    """`changes` gives the runs that may have changed the rows which a check reads."""
    results, turns = (_by_name(history.rows[kind, node_id]) for kind in ("rules", "turns"))
    blank = [(RuleStatus(c.id, c.name, c.rule), changes(c)) for c in plan.checks]
    if results[BUILD] or BUILD in plan.fingerprints or not blank:
        # An interrupted build puts the tests in doubt, or the build itself if there are none.
        blank.append((RuleStatus(BUILD, BUILD), [] if blank else history.unended(node_id)))
    for rule, its_changes in blank:
        _read(rule, results[rule.name], turns[rule.name])
        judged = [row for row in results[rule.name] if row["status"] in VERDICTS]
        meanings = (
            {judged[-1]["fingerprint"], plan.fingerprints.get(rule.name)} if judged else set()
        )
        if len(meanings - {None}) > 1:
            rule.discard(Reason.CONTRACT_CHANGED, "changed since the last result")
        else:
            _doubt(rule, its_changes)
            _end_excuse(rule, history.now)
    private = {check.name for check in plan.checks if check.is_private}
    for rule in (rule for rule, _ in blank if rule.name in private and rule.measured is not None):
        rule.measured, rule.message = None, "its last result has a value that is now sensitive"
    return [rule for rule, _ in blank]


def _end_excuse(rule: RuleStatus, now: datetime) -> None:
    """Once its `warn_until` has passed, a breach that warned fails, even without a new run."""
    until = rule.rule.warn_until if rule.rule and rule.rule.stops else None
    if not (until and rule.verdict == "warn" and rule.judged_at and rule.written_at):
        return
    if rule.judged_at.date() <= until.day < now.date() and rule.id == (rule.rule and rule.rule.id):
        end = datetime.combine(until.day + timedelta(days=1), time(), timezone.utc)
        rule.verdict, rule.status = "fail", "fail" if rule.status == "warn" else rule.status
        rule.message += f". It only warned through {until.day}"
        rule.turns.append(Turn("fail", end, rule.written_at, rule.judged_at, True, 1))


def _doubt(rule: RuleStatus, changes: Iterable[Change]) -> None:
    # Within one run, dbt tests a relation only after it has built all that the test reads.
    later = [
        change
        for change in changes
        if not rule.written_at
        or (change.written_at > rule.written_at and (not change.run or change.run != rule.run))
    ]
    if any(not change.has_ended for change in later):
        rule.doubt = Reason.INTERRUPTED
        rule.status = "unknown" if rule.status == "pass" else rule.status
    elif rule.verdict is None and rule.status in ("unknown", "skipped"):
        rule.doubt = Reason.NOT_TESTED if rule.code == "unknown-status" else Reason.NEVER_RUN
    elif later and rule.status == "pass":
        rule.discard(Reason.NOT_TESTED, "not run since the last build")
    elif later or rule.status not in VERDICTS:
        rule.doubt = Reason.NOT_TESTED
    if rule.doubt in (Reason.INTERRUPTED, Reason.NOT_TESTED):
        began = min((change.at for change in later), default=rule.checked_at)
        rule.doubted_since = min(filter(None, [began, rule.doubted_since]), default=None)


def _read(rule: RuleStatus, results: Sequence[Row], turns: Sequence[Row]) -> RuleStatus:
    rule.turns = list(map(_turn, turns))
    for row in results:
        rule.status, rule.checked_at = row["status"], moment(row["checked_at"])
        rule.recent_breaches = int(number(row["recent_breaches"]) or 0)
        if row["status"] in VERDICTS:
            rule.verdict, rule.is_breached = row["status"], bool(number(row["is_breached"]))
            rule.judged_at, rule.written_at = rule.checked_at, moment(row["written_at"])
            rule.run = row.get("invocation_id")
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
    if results and rule.verdict is None:
        rule.doubted_since = moment(results[0]["first_checked"])
    if rule.verdict in BREACHES and rule.turns:
        first = rule.last_breach[0]
        rule.since, rule.breaches_in_a_row = first.at, first.verdicts_since
    return rule


def _turn(row: Row) -> Turn:
    meanings = [row["fingerprint"], row["earlier_fingerprint"]]
    if None in meanings:
        # Results of older releases have no fingerprint, so their limits are compared. The limit of
        # a deadline ends in a time that differs each day, which is left out.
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
