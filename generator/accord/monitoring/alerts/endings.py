"""How a problem that was alerted has ended: by recovery, or because a rule was changed."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from accord.contract.model import Severity
from accord.dbt.plan.fingerprints import BUILD
from accord.monitoring.alerts.concerns import Topic
from accord.monitoring.history import History, Told, moment
from accord.monitoring.rules import BREACHES, Reason, RuleStatus, build_status
from accord.monitoring.status import ContractStatus
from accord.monitoring.wording import when
from accord.rules.base import Period, kind_of
from accord.rules.seasons import WEEK

RECOVERED, CHANGED, MOVED_ON, RESUMED = "recovered", "changed", "moved-on", "resumed"


class Ending(NamedTuple):
    event: str
    line: str


def ending_of(
    subject: str, told: Told, statuses: Mapping[str, ContractStatus], history: History
) -> Ending | None:
    """How a concern that is gone has ended, or None while the history does not show how."""
    assert told.node_id
    topic = Topic(subject.partition(" ")[0])
    status = statuses.get(told.node_id)
    if topic is Topic.BUILD:
        return _of_build(told.node_id, statuses, history)
    if status is None:
        return Ending(
            CHANGED, f"The contract is no longer in force. It was last told: {told.about}"
        )
    if topic is Topic.RULE:
        return _of_rule(
            subject.removeprefix(f"{topic.value} {told.node_id} "), told, status, history
        )
    if topic is Topic.UPSTREAM:
        # A failing rule that is changed has no verdict until it has run again.
        is_unsettled = any(r.turns and r.turns[-1].verdict == "fail" for r in status.rules)
        if (
            status.is_broken
            or is_unsettled
            or status.build.status == "error"
            or status.could_not_run
        ):
            return None
        return Ending(
            "upstream-cleared", f"It is now {status.status}. What dbt skipped needs a new build."
        )
    if topic is Topic.UNCHECKED:
        ran = all(rule.status not in ("error", "skipped") for rule in status.rules)
        is_tested = ran and Reason.NOT_TESTED not in status.doubts
        return Ending(RESUMED, "Its rules run again.") if is_tested else None
    if topic is Topic.INTERRUPTED and status.doubted_since and status.doubted_since <= told.sent_at:
        return None
    if topic is Topic.INTERRUPTED:
        return Ending(RESUMED, f"It was checked at {when(status.checked_at)}.")
    if status.is_overdue or status.checked_at is None:
        return None
    if status.checked_at < told.sent_at:
        return Ending(CHANGED, "It may now go longer without a check. It has not had one since.")
    return Ending(RESUMED, f"It was checked at {when(status.checked_at)}, and is {status.status}.")


def _of_build(
    node_id: str, statuses: Mapping[str, ContractStatus], history: History
) -> Ending | None:
    build = build_status(history, node_id)
    if build.status == "pass":
        return Ending(RESUMED, f"It was built at {when(build.checked_at)}.")
    failures = (failed for status in statuses.values() for failed in status.failed_builds)
    if node_id in statuses or any(failed.node_id == node_id for failed in failures):
        return None
    return Ending(CHANGED, "No contract rests on it any more. It has not been built since.")


def _of_rule(rule_id: str, told: Told, status: ContractStatus, history: History) -> Ending | None:
    rule = next((rule for rule in status.rules if rule.id == rule_id), None)
    if rule is None:
        return Ending(CHANGED, f"{rule_id} was removed while it was breached.")
    if rule.rule and rule.rule.severity is Severity.MONITOR:
        return Ending(CHANGED, f"{rule_id} now only monitors.")
    if rule.verdict == "warn":
        return Ending(CHANGED, f"{rule_id} now only warns: {rule.message}")
    # After a build that was stopped, a test has seen only the old rows.
    if rule.verdict in (None, *BREACHES) or (
        rule.name not in ("", BUILD) and status.build.verdict == "fail"
    ):
        return None
    breach = rule.last_breach
    has_new_limit = not rule.name and told.about and f"(limit: {rule.limit})" not in told.about
    if has_new_limit or (breach and not breach[-1].is_same_rule):
        return Ending(
            CHANGED,
            f"{rule_id} was changed, and holds in its new form: {rule.sentence.partition(': ')[2]}",
        )
    if breach and rule.rule:
        accepted = (moment(row["written_at"]) for row in history.rows["accepted", status.node_id])
        what = {"row_count_delta": "new row count", "drift": "change"}.get(rule.rule.check)
        if what and any(breach[0].written_at < time < breach[-1].written_at for time in accepted):
            return Ending(CHANGED, f"{rule_id} holds because the {what} was accepted.")
        if period := kind_of(rule.rule).period(rule.rule):
            return _of_period(rule, period)
    return Ending(RECOVERED, rule.sentence)


def _of_period(rule: RuleStatus, period: Period) -> Ending:
    """Only a pass for the very period that was breached shows that its rows have come."""
    first, *_, passed = rule.last_breach
    start, end, now = (
        _judged(period, at) for at in (first.at, passed.earlier_at or first.at, passed.at)
    )
    if start == now:
        return Ending(RECOVERED, rule.sentence)
    if end == now:
        missed = f"The {period.per} {start} and any others before {now}"
    else:
        missed = (
            f"The {period.per} {start}" if start == end else f"The {period.per}s {start} to {end}"
        )
    stands = "what was missing is still missing, unless it has been loaded since"
    if rule.rule and rule.rule.check == "drift":
        stands = "a change that lasts becomes the baseline, so this need not mean that it has gone"
    return Ending(
        MOVED_ON,
        f"{rule.id} holds for the {period.per} {now}. {missed} broke it, and no later run "
        f"looks back: {stands}.",
    )


def _judged(period: Period, at: datetime) -> str:
    """The last whole period at that time."""
    local = at.astimezone(ZoneInfo(period.column.meaning.get("timezone", "UTC")))
    step = timedelta(hours=1) if period.per == "hour" else timedelta(days=1)
    last = (at - step).astimezone(local.tzinfo) if period.per == "hour" else local - step
    while period.days and WEEK[last.weekday()] not in period.days:
        last -= step
    if period.per in ("hour", "day"):
        return f"{last:%Y-%m-%d %H}:00" if period.per == "hour" else str(last.date())
    if period.per == "month":
        return f"{local.date().replace(day=1) - timedelta(days=1):%Y-%m}"
    return str(local.date() - timedelta(days=local.weekday() + 7))
