"""Joins what an orchestrator has run as several dbt commands, so that it counts as one run."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import timedelta

from accord.monitoring.history import Outcome, Run

LONGEST_RUN = timedelta(hours=2)
"""For this long, a run with no end counts as running, and tests count as part of a build."""


def joined(runs: Iterable[Run], checks: int) -> list[Run]:
    """Joins each build with the test runs that follow it, until `checks` rules have a result."""
    found: list[Run] = []
    awaited = 0
    for run in runs:
        if awaited > 0 and not run.has_build and run.at - found[-1].at <= LONGEST_RUN:
            found[-1] = _continued(found[-1], run)
            awaited -= run.results
            continue
        found.append(run)
        is_built = run.has_build and run.outcome not in (Outcome.NOT_BUILT, Outcome.FAILED)
        tested = 0 if run.left_tests else run.results - 1
        awaited = checks - tested if is_built else 0
    return found


def _continued(run: Run, tests: Run) -> Run:
    # The tests repeat the rules that `block` checked during `dbt run`, so those count only once.
    results = (1 if run.left_tests else run.results) + tests.results
    outcome = max(run.outcome, tests.outcome)
    return Run(tests.at, outcome, results, began=run.began or run.at)
