"""Small builds beside stock dbt: the same contract with the rules as plain tests, and with none."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from benchmarks.measure import Sample, in_turns, print_memory, print_ratio
from benchmarks.projects import Project, small_projects
from harness.engines.duckdb import DuckDB


def compare_builds(
    folder: Path, rounds: int, engine: Any, title: str
) -> tuple[dict[str, Project], dict[str, list[Sample]]]:
    small = small_projects(folder, engine, "no_tests", "stock", "separate", "combined")
    samples = in_turns(rounds, **{mode: project.build for mode, project in small.items()})
    print_ratio(title, samples, "separate", "stock")
    print_ratio(title, samples, "combined", "no_tests")
    print_ratio(title, samples, "stock", "combined")
    pairs = ("separate", "stock"), ("combined", "stock"), ("combined", "no_tests")
    print_memory(title, samples, *pairs)
    return small, samples


def main(folder: Path, rounds: int) -> None:
    small, samples = compare_builds(folder, rounds, DuckDB(), "dbt build, 30 models, DuckDB")
    for mode in ("separate", "combined"):
        for hook in ("on-run-start", "on-run-end"):
            share = small[mode].hook_share(samples[mode][-1], hook)
            print(f"the {hook} hook adds to that build, {mode}: {share:.1%}", flush=True)
