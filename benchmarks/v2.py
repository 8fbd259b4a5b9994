"""The small builds on dbt v2."""

from __future__ import annotations

from pathlib import Path

from benchmarks.builds import compare_builds
from harness.engines.dbt_v2 import DbtV2


def main(folder: Path, rounds: int) -> None:
    compare_builds(folder, rounds, DbtV2(), "dbt v2 build, 30 models, DuckDB")
