"""What Accord costs a project that installs it and has no contract."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchmarks.measure import Sample, in_turns, print_ratio
from benchmarks.projects import Project, small_projects
from harness.engines.duckdb import DuckDB


def _cpu_of_build(project: Project) -> Callable[[], Sample]:
    def build() -> Sample:
        sample = project.build()
        return replace(sample, seconds=sample.cpu_seconds)

    return build


def main(folder: Path, rounds: int) -> None:
    """The difference is smaller than a run's noise, so it takes three times the rounds."""
    sides = small_projects(folder / "idle", DuckDB(), "one_test", "idle")
    samples = in_turns(3 * rounds, **{mode: _cpu_of_build(side) for mode, side in sides.items()})
    print_ratio("CPU of dbt build, 30 models, no contract", samples, "idle", "one_test")
