"""How often a contract is checked. That decides when a check is overdue, and the uptime."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

from accord.monitoring.history import Outcome, Run

MONTH, DAY = timedelta(days=30), timedelta(days=1)
_LEAST_PATIENCE = timedelta(hours=36)
_SHORTEST_GAP = timedelta(minutes=1)


@dataclass(frozen=True)
class Cadence:
    stated: timedelta | None
    patience: timedelta
    """How long after one check the next is overdue."""
    good: int
    broken: int
    unchecked: int
    """These three count the last 30 days' runs. A missed run or a failed build is `unchecked`."""

    @property
    def uptime(self) -> float | None:
        total = self.good + self.broken + self.unchecked
        return self.good / total if total else None


class _Gaps:
    """The gaps between the runs of the 30 days up to the latest."""

    def __init__(self, stated: timedelta | None) -> None:
        self._stated = stated
        self._longest: deque[tuple[datetime, timedelta]] = deque()
        """Each gap here is shorter than the one before it, so the first is the longest."""
        self._timely: deque[tuple[datetime, timedelta]] = deque()
        self._timely_sum = timedelta()

    @property
    def patience(self) -> timedelta:
        longest = self._longest[0][1] if self._longest else timedelta()
        return self._stated or max(1.5 * longest, _LEAST_PATIENCE)

    @property
    def usual(self) -> timedelta:
        """The mean of the gaps that were not overdue. Retries would distort a median more."""
        if not self._timely:
            return self._stated or DAY
        return max(self._timely_sum / len(self._timely), _SHORTEST_GAP)

    def add(self, start: datetime, end: datetime) -> None:
        if end - start <= self.patience:
            self._timely.append((start, end - start))
            self._timely_sum += end - start
        while self._longest and self._longest[-1][1] <= end - start:
            self._longest.pop()
        self._longest.append((start, end - start))
        while self._longest and self._longest[0][0] < end - MONTH:
            self._longest.popleft()
        while self._timely and self._timely[0][0] < end - MONTH:
            self._timely_sum -= self._timely.popleft()[1]

    def missed(self, start: datetime, end: datetime, since: datetime, ends_in_run: bool) -> int:
        """How many runs were due between `start` and `end`, leaving out those before `since`."""
        if end - start <= self.patience or end <= since:
            return 0
        slots = (end - start) / self.usual
        due = round(slots) - 1 if ends_in_run else int(slots)
        too_early = max(int((since - start) / self.usual), 0)
        return max(due - too_early, 0 if too_early and ends_in_run else 1)


def silences(runs: Sequence[Run], stated: timedelta | None, now: datetime) -> Iterator[datetime]:
    """The time of each run after which the next check was overdue."""
    gaps = _Gaps(stated)
    for start, end in pairwise([*(run.at for run in runs), now]):
        if end - start > gaps.patience:
            yield start
        gaps.add(start, end)


def cadence_since(
    checked_at: datetime | None, runs: Sequence[Run], stated: timedelta | None, now: datetime
) -> Cadence:
    """The cadence of the job that runs all of the rules.

    Otherwise an hourly job that runs a few rules would hide that the nightly job has stopped.
    """
    every = cadence_of(runs, stated, now)
    partial = {
        r.results for r in runs if checked_at and r.at > checked_at and r.outcome <= Outcome.WARNED
    }
    if not checked_at or not partial:
        return every
    whole = [
        r
        for r in runs
        if r.results not in partial or r.at == checked_at or r.outcome > Outcome.WARNED
    ]
    theirs = cadence_of(whole, stated, now)
    return (
        theirs if now - checked_at > theirs.patience else replace(every, patience=theirs.patience)
    )


def cadence_of(runs: Sequence[Run], stated: timedelta | None, now: datetime) -> Cadence:
    gaps, missed, since = _Gaps(stated), 0, now - MONTH
    for earlier, later in pairwise(runs):
        missed += gaps.missed(earlier.at, later.at, since, ends_in_run=True)
        gaps.add(earlier.at, later.at)
    if runs:
        missed += gaps.missed(runs[-1].at, now, since, ends_in_run=False)
    recent = [run for run in runs if run.at > since]
    good = sum(run.outcome <= Outcome.WARNED for run in recent)
    broken = sum(run.outcome is Outcome.FAILED for run in recent)
    return Cadence(stated, gaps.patience, good, broken, len(recent) - good - broken + missed)
