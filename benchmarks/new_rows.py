"""A source of 10 million rows gains 1%: what a check of the new rows reads, and its time."""

from __future__ import annotations

import json
import statistics
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from benchmarks.measure import Sample, in_turns, print_ratio, write
from benchmarks.postgres import rows_read
from benchmarks.projects import Project, columns, install_accord, select, stock_column
from harness.engines.postgres import Postgres

ROWS, GAIN = 10_000_000, 100_000
_LOADED_AT = {"name": "loaded_at", "type": "timestamp"}


def _rows(first: int, last: int) -> str:
    loaded = "timestamp '2020-01-01' + id * interval '1 second' as loaded_at"
    return f"select *, {loaded} from ({select(last, first)}) generated"


def _project(folder: Path, server: Any, output: dict[str, Any], mode: str) -> Project:
    """All share one table. Each has a schema of its own, for its history."""
    project = Project(folder / mode, server, "stock", {}, output | {"schema": mode})
    table: dict[str, Any] = {"name": "events"}
    if mode == "stock":
        table["columns"] = [stock_column(column, constraints=False) for column in columns()]
    source = {"name": "raw", "schema": "public", "tables": [table]}
    write(project.folder, {"models/raw.yml": yaml.safe_dump({"sources": [source]})})
    if mode != "stock":
        contract = {
            "source": "raw.events",
            "schema": [*columns(), _LOADED_AT],
            "enforcement": {"new_rows": {"field": "loaded_at"}},
        }
        write(project.folder, {"contracts/events.json": json.dumps(contract)})
        install_accord(project.folder, mode)
        project.dbt("test")
    return project


def main(folder: Path, rounds: int) -> None:
    (folder / "new_rows").mkdir()
    with Postgres.started() as server:
        output = server.new_output(folder)
        query = partial(server.query, output)
        query(f"create table events as {_rows(1, ROWS)}")
        query("create index on events (id); create index on events (loaded_at)")
        query("vacuum analyze events")
        modes = ("stock", "combined", "separate")
        sides = {mode: _project(folder / "new_rows", server, output, mode) for mode in modes}
        shares: dict[str, list[float]] = {mode: [] for mode in modes}

        def check(mode: str) -> Sample:
            rows = ROWS + GAIN * (len(shares[mode]) + 1)
            if mode == modes[0]:
                query(f"insert into events {_rows(rows - GAIN + 1, rows)}")
            before = rows_read(server, output, "events")
            sample = sides[mode].test_phase()
            shares[mode].append((rows_read(server, output, "events") - before) / rows)
            return sample

        samples = in_turns(rounds, **{mode: partial(check, mode) for mode in modes})
    for mode in modes[1:]:
        print_ratio("test phase, 1% new of 10 million rows, PostgreSQL", samples, "stock", mode)
    for mode, read in shares.items():
        print(f"rows read, {mode}: {statistics.median(read):.1%} of the table", flush=True)
