"""One dbt process for one model, as an orchestrator starts it, in a project of wide contracts."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from benchmarks.measure import by_cpu, in_turns, print_memory, print_ratio
from benchmarks.projects import TABLE, Project, select
from harness.engines.duckdb import DuckDB

MODELS, WIDTH = 12, 40


def main(folder: Path, rounds: int) -> None:
    """The difference is near a run's noise, so it takes three times the rounds."""
    models = {f"m{number}": TABLE + select(1000, width=WIDTH) for number in range(MODELS)}
    sides = {
        mode: Project(folder / "one_model" / mode, DuckDB(), mode, models, width=WIDTH)
        for mode in ("no_tests", "stock", "separate", "combined")
    }
    runs = {mode: partial(side.dbt, "run", "--select", "m0") for mode, side in sides.items()}
    samples = in_turns(3 * rounds, **runs)
    title = f"dbt run of one model, {MODELS} contracts of {WIDTH} columns"
    # dbt loads every test even for `run`. Stock shows what a test for each rule costs by itself.
    pairs = ("separate", "no_tests"), ("separate", "stock"), ("combined", "no_tests")
    for top, bottom in pairs:
        print_ratio(f"CPU of {title}", by_cpu(samples), top, bottom)
    print_memory(title, samples, *pairs)
