"""An incremental model of 10 million rows gains 1% in each build, under `new_rows: true`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import yaml

from benchmarks.measure import BIN, Sample, in_turns, print_ratio, run, write
from benchmarks.new_rows import GAIN, ROWS
from benchmarks.projects import Project, columns, select
from harness.engines.postgres import Postgres

_LAST = "(select max(id) from {{ this }})"
_MODEL = f"""
{{{{ config(
  materialized='incremental', on_schema_change='append_new_columns', indexes=[{{'columns': ['id']}}]
) }}}}
{{% if is_incremental() %}}{select(f"{_LAST} + {GAIN}", f"{_LAST} + 1")}
{{% else %}}{select(ROWS)}{{% endif %}}
"""


def _project(folder: Path, server: Any, mode: str) -> Project:
    project = Project(folder / mode, server, mode, {"events": _MODEL})
    if mode in ("separate", "combined"):
        contract = {"schema": columns(), "enforcement": {"new_rows": True}}
        write(project.folder, {"contracts/events.yml": yaml.safe_dump(contract)})
        run(project.folder, BIN / "accord", "generate")
        project.dbt("test")
    server.query(project.output, "vacuum analyze events")
    return project


def main(folder: Path, rounds: int) -> None:
    modes = ("no_tests", "stock", "combined", "separate")
    with Postgres.started() as server:
        sides = {mode: _project(folder / "written_rows", server, mode) for mode in modes}
        work = {mode: partial(side.as_dbt_times, "build") for mode, side in sides.items()}
        builds = in_turns(rounds, **work)
    checks = {
        mode: [
            Sample(build.seconds - bare.seconds, build.megabytes)
            for build, bare in zip(builds[mode], builds["no_tests"], strict=True)
        ]
        for mode in modes[1:]
    }
    for mode in modes[2:]:
        print_ratio("dbt build, 1% new of 10 million rows, PostgreSQL", builds, "stock", mode)
        print_ratio("the same, less a build with no tests", checks, "stock", mode)
