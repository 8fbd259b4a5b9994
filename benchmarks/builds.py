"""Small builds beside stock dbt: the same contract and rules, as plain tests."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measure import Sample, in_turns, print_ratio
from benchmarks.projects import Project, small_projects
from harness.engines.duckdb import DuckDB


def compare_builds(
    folder: Path, rounds: int, engine: Any, title: str
) -> tuple[dict[str, Project], dict[str, list[Sample]]]:
    small = small_projects(folder, engine, "stock", "one_test", "separate", "combined")
    builds = {mode: project.build for mode, project in small.items()}
    samples = in_turns(rounds, no_tests=partial(small["combined"].dbt, "run"), **builds)
    print_ratio(title, samples, "combined", "no_tests")
    print_ratio(title, samples, "one_test", "no_tests")
    print_ratio(title, samples, "stock", "combined")
    print_ratio(title, samples, "separate", "stock")
    return small, samples


def main(folder: Path, rounds: int) -> None:
    small, samples = compare_builds(folder, rounds, DuckDB(), "dbt build, 30 models, DuckDB")
    for mode in ("separate", "combined"):
        share = small[mode].hook_share(samples[mode][-1])
        print(f"history adds to that build, {mode}: {share:.1%}", flush=True)
