"""`block` without transactions, where a query takes ten times as long as copying its rows."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any

from benchmarks.measure import in_turns, print_ratio
from benchmarks.projects import TABLE, Project, select
from harness.engines.duckdb import DuckDB
from harness.engines.postgres import Postgres

ROWS = 1_000_000
_COST = 10


def _seconds(engine: Any, output: dict[str, Any], name: str, query: str) -> float:
    """The quickest of three times to store the query's rows."""
    times = []
    for _ in range(3):
        engine.query(output, f"drop table if exists {name}")
        start = time.perf_counter()
        engine.query(output, f"create table {name} as {query}")
        times.append(time.perf_counter() - start)
    return min(times)


def _costly(hashes: int) -> str:
    hashed = "md5(" * hashes + "cast(id as text)" + ")" * hashes
    return f"select * from ({select(ROWS)}) generated where {hashed} <> ''"


def _query(engine: Any, output: dict[str, Any]) -> str:
    """Hashing each id makes the query as slow as it needs to be."""
    plain, hashed = (_seconds(engine, output, "result", _costly(n)) for n in (1, 11))
    copying = _seconds(engine, output, "copied", "select * from result")
    query = _costly(max(1, 1 + round(10 * (_COST * copying - plain) / (hashed - plain))))
    ratio = _seconds(engine, output, "result", query) / copying
    print(f"{engine.name}: the query takes {ratio:.1f} times as long as a copy", flush=True)
    return query


def _compare(folder: Path, engine: Any, setting: str, rounds: int) -> None:
    place = folder / "block" / engine.name
    place.mkdir(parents=True)
    models = {"orders": TABLE + _query(engine, engine.new_output(place))}
    sides = {}
    for mode in ("no_tests", "separate", "combined"):
        output = engine.new_output(place / mode) | {setting: True}
        sides[mode] = Project(place / mode, engine, mode, models, output, on_breach="block").build
    samples = in_turns(rounds, **sides)
    for mode in ("separate", "combined"):
        print_ratio(f"dbt build under block, {engine.name}, {mode}", samples, mode, "no_tests")


def main(folder: Path, rounds: int) -> None:
    _compare(folder, DuckDB(), "disable_transactions", rounds)
    with Postgres.started() as server:
        _compare(folder, server, "autocommit", rounds)
