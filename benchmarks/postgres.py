"""The test phase where the data is large enough to count."""

from __future__ import annotations

from pathlib import Path

from benchmarks.measure import in_turns, print_ratio
from benchmarks.projects import TABLE, Project, joining_view, select
from harness.engines.postgres import Postgres


def main(folder: Path, rounds: int) -> None:
    workloads = {
        "3 million rows": {"big": TABLE + select(3_000_000)},
        "a view that joins and aggregates": {
            "base": TABLE + select(500_000),
            "joined": joining_view(),
        },
    }
    with Postgres.started() as server:
        for title, workload in workloads.items():
            sides = {
                m: Project(folder / title / m, server, m, workload) for m in ("stock", "combined")
            }
            samples = in_turns(rounds, **{mode: side.test_phase for mode, side in sides.items()})
            print_ratio(f"test phase, {title}, PostgreSQL", samples, "stock", "combined")
