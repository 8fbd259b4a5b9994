"""What Accord costs a project that installs it and has no contract."""

from __future__ import annotations

from pathlib import Path

from benchmarks.measure import by_cpu, in_turns, print_ratio
from benchmarks.projects import small_projects
from harness.engines.duckdb import DuckDB


def main(folder: Path, rounds: int) -> None:
    """The difference is smaller than a run's noise, so it takes three times the rounds."""
    sides = small_projects(folder / "idle", DuckDB(), "one_test", "idle")
    samples = in_turns(3 * rounds, **{mode: side.build for mode, side in sides.items()})
    print_ratio("CPU of dbt build, 30 models, no contract", by_cpu(samples), "idle", "one_test")
