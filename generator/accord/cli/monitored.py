"""What `status`, `notify` and `report` all start from."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta

import click

from accord.cli.common import Run
from accord.contract.quantities import parse_duration
from accord.dbt.plan.planner import ContractPlan
from accord.dbt.project.manifest import Manifest
from accord.dbt.project.process import Dbt
from accord.dbt.project.settings import read_settings
from accord.monitoring.history import History, read_history
from accord.monitoring.status import ContractStatus, length_of, statuses


def _parse_grace(text: str) -> timedelta:
    return length_of(parse_duration(text))


grace_option = click.option(
    "--grace",
    type=_parse_grace,
    metavar="DURATION",
    help="How long a build or its tests may still be running before that counts as a problem, "
    "such as 30m.",
)


@contextmanager
def reading_history(dbt: Dbt, days: int = 0) -> Iterator[Future[History]]:
    """Reads the history in a thread, so that the contracts can be read while dbt starts."""
    with ThreadPoolExecutor(1) as thread:
        yield thread.submit(read_history, dbt, days)


def judged(
    run: Run, plans: list[ContractPlan], history: History, manifest: Manifest | None
) -> list[ContractStatus]:
    found = statuses(plans, history, manifest, read_settings(run.project.root).checked_every)
    for status in found:
        status.is_target_given = run.target is not None
    return found
