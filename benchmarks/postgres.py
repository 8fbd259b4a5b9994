"""The checks where the data is large enough to count."""

from __future__ import annotations

import statistics
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measure import Sample, in_turns, print_memory, print_ratio
from benchmarks.projects import TABLE, Project, joining_view, select
from harness.engines.postgres import Postgres

ROWS, VIEW_ROWS = 3_000_000, 500_000
_COUNTERS = """
    select seq_tup_read
      + (select coalesce(sum(idx_tup_read), 0) from pg_stat_user_indexes i where i.relid = t.relid)
    from pg_stat_user_tables t where relname = '{}'
"""


def rows_read(server: Postgres, output: dict[str, Any], table: str) -> int:
    """From the table and its indexes, since it was created."""
    # A server process reports its counters as it ends.
    time.sleep(2)
    return int(server.query(output, _COUNTERS.format(table))[0][0])


def _large_table(folder: Path, rounds: int, server: Postgres) -> None:
    """The checks' time is the build's less that of one without tests, since a hook may check."""
    modes = ("no_tests", "stock", "separate", "combined")
    sides = {m: Project(folder / m, server, m, {"big": TABLE + select(ROWS)}) for m in modes}
    reads: dict[str, list[int]] = {mode: [] for mode in modes[1:]}

    def build(mode: str) -> Sample:
        sample = sides[mode].as_dbt_times("build")
        if mode in reads:
            # Each build makes a new table, whose counters start at zero.
            reads[mode].append(rows_read(server, sides[mode].output, "big"))
        return sample

    builds = in_turns(rounds, **{mode: partial(build, mode) for mode in modes})
    unchecked = statistics.median(sample.seconds for sample in builds["no_tests"])
    checks = {m: [replace(s, seconds=s.seconds - unchecked) for s in builds[m]] for m in reads}
    title = f"checks of dbt build, {ROWS:,} rows, PostgreSQL"
    for mode, read in reads.items():
        times = statistics.median(read) / ROWS
        print(f"{title}: rows read, {mode}: {times:.1f} times the table", flush=True)
    print(f"{title}: the build without tests takes {unchecked:.2f} s", flush=True)
    for mode in ("separate", "combined"):
        print_ratio(title, checks, "stock", mode)
    print_memory(title, builds, ("separate", "stock"), ("combined", "stock"))


def _view(folder: Path, rounds: int, server: Postgres) -> None:
    models = {"base": TABLE + select(VIEW_ROWS), "joined": joining_view()}
    sides = {mode: Project(folder / mode, server, mode, models) for mode in ("stock", "combined")}
    samples = in_turns(rounds, **{mode: side.test_phase for mode, side in sides.items()})
    title = "test phase, a view that joins and aggregates, PostgreSQL"
    print_ratio(title, samples, "stock", "combined")


def main(folder: Path, rounds: int) -> None:
    with Postgres.started() as server:
        # A vacuum of one side's new table would slow the next side.
        server.query({"dbname": "postgres"}, "alter system set autovacuum = off")
        server.query({"dbname": "postgres"}, "select pg_reload_conf()")
        _large_table(folder / "large_table", rounds, server)
        _view(folder / "view", rounds, server)
