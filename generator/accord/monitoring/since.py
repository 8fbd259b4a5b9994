"""When a contract entered its state.

The answer is never earlier than a time at which the history shows another state. The history does
not show all: a contract is also unknown while its build runs, and from an edit to the next build.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import takewhile

from accord.contract.model import Rule, Severity
from accord.monitoring.cadence import DAY, MONTH, cadence_since, silences
from accord.monitoring.history import Outcome, Run
from accord.monitoring.rules import RuleStatus, uptime_status
from accord.monitoring.status import BROKEN, UNKNOWN, VALID, ContractStatus
from accord.rules.base import kind_of

_RUNS_ARE_READ_FOR = 2 * MONTH


def state_since(status: ContractStatus) -> datetime | None:
    """None if the history can't tell."""
    if status.status == BROKEN:
        return _broken_since(status)
    # The rule that was failing has been changed, and the history can't tell when.
    if status.spells and status.spells[-1].end is None:
        return None
    if status.status == UNKNOWN:
        starts = [min(_doubts_began(status), default=None)]
        # The runs also show the failure of a rule that has since been removed.
        for failed in [run for run in status.recorded_runs if run.outcome is Outcome.FAILED][-1:]:
            starts.append(next((r.at for r in status.recorded_runs if r.at > failed.at), None))
    else:
        starts = [_results_began(status), _first_check_after_trouble(status)]
        starts += filter(None, [status.build.since, *(o.rebuilt_at for o in status.ancestors)])
    if None in starts:
        return None
    return max(filter(None, [*starts, *(spell.end for spell in status.spells[-1:])]))


def result_since(status: ContractStatus, rule: RuleStatus) -> datetime | None:
    """When a rule began to pass, or to be breached."""
    if rule.is_breached and rule.rule and kind_of(rule.rule).judges_runs:
        return _uptime_breached_since(status, rule.id)
    return rule.since


def _broken_since(status: ContractStatus) -> datetime | None:
    starts = [spell.start for spell in status.spells[-1:] if spell.end is None]
    uptimes = (r for r in status.breached if r.verdict == "fail" and not r.name)
    return min(filter(None, [*starts, *(result_since(status, r) for r in uptimes)]), default=None)


def _doubts_began(status: ContractStatus) -> Iterator[datetime]:
    """The start of each doubt that has lasted until now."""
    yield from filter(None, (rule.doubted_since for rule in status.rules))
    if status.is_overdue and status.checked_at:
        yield status.checked_at + status.cadence.patience
    if judged := [r.judged_at for r in status.rules if r.judged_at and not r.is_build]:
        oldest = min(judged)
        yield from (run.at for run in status.recorded_runs if run.has_build and run.at > oldest)
    unchecked = (Outcome.COULD_NOT_RUN, Outcome.NOT_BUILT)
    for run in takewhile(lambda run: run.outcome in unchecked, reversed(status.runs)):
        yield run.at


def _results_began(status: ContractStatus) -> datetime | None:
    """Since when the results, its own and those upstream, have made it `valid` or `warning`."""
    if status.status == VALID:
        ends = [spell.end for other in status.ancestors for spell in other.spells[-1:]]
        return max(filter(None, [*ends, *(rule.since for rule in status.rules)]), default=None)
    starts = [result_since(status, rule) for rule in status.breached]
    return min(filter(None, [*starts, *map(_broken_since, status.upstream)]), default=None)


def _first_check_after_trouble(status: ContractStatus) -> datetime | None:
    """The first run of all rules after the last run, or gap, that left another state."""
    horizon = status.now - _RUNS_ARE_READ_FOR
    worst = Outcome.PASSED if status.status == VALID else Outcome.WARNED
    runs = [run for run in status.runs if run.at > horizon]
    builds = (run for run in status.recorded_runs if run.has_build)
    troubles = [run.at for run in builds if not _has_every_rule(status, run)]
    troubles += (run.at for run in runs if run.outcome > worst)
    # As in `cadence_since`, a job that runs a few rules must not hide that the others were overdue.
    checks = [r for r in runs if _has_every_rule(status, r) or r.outcome > Outcome.WARNED]
    for job in (runs, checks):
        troubles += silences(job, status.stated_gap, status.now)
    # Where separate jobs run the rules, no run has them all, and the history can't tell.
    last_trouble = max([horizon, *troubles])
    later = [run.at for run in checks if run.at > last_trouble]
    return _first_with_uptime(status, later)


def _has_every_rule(status: ContractStatus, run: Run) -> bool:
    return run.results >= len(status.plan.checks) + (1 if run.has_build else 0)


def _first_with_uptime(status: ContractStatus, times: Sequence[datetime]) -> datetime | None:
    """The first of these times of good runs at which each `uptime` that now holds had recovered."""
    holding = [r.rule for r in status.rules if r.rule and not r.name and not r.is_breached]
    uptimes = [rule for rule in holding if rule.severity is not Severity.MONITOR]

    def had_recovered(at: datetime) -> bool:
        return not any(_was_breached(status, rule, at) for rule in uptimes)

    first = bisect(times, False, key=had_recovered)
    return times[first] if first < len(times) else None


def _was_breached(status: ContractStatus, uptime: Rule, at: datetime) -> bool:
    """No run records the uptime, so this works it out again for an earlier time."""
    horizon = status.now - _RUNS_ARE_READ_FOR
    runs = [run for run in status.runs if horizon < run.at <= at]
    cadence = cadence_since(status.checked_at, runs, status.stated_gap, at)
    return uptime_status(uptime, cadence).is_breached


@lru_cache(maxsize=256)  # Each contract downstream asks again.
def _uptime_breached_since(status: ContractStatus, rule_id: str) -> datetime:
    """Goes back a day at a time until the limit was kept, and then halves that day to a second."""
    uptime = next(rule.rule for rule in status.rules if rule.rule and rule.id == rule_id)
    since = status.now.replace(microsecond=0)
    while _was_breached(status, uptime, since - DAY):
        since -= DAY
    for power in reversed(range(17)):
        step = timedelta(seconds=2**power)
        if _was_breached(status, uptime, since - step):
            since -= step
    return since
