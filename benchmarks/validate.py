"""`accord validate` on Parquet and CSV, beside one hand-written query and four peers."""

from __future__ import annotations

import sys
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from benchmarks.measure import BIN, in_turns, peer_programs, print_ratio, run, write
from benchmarks.peer import PEER
from benchmarks.projects import columns, select

_ROWS = 5_000_000
_QUERY = """import sys, duckdb
sys.exit(any(duckdb.sql('''select {} from {} ''').fetchall()[0]))
"""
_DATAFRAMELY = """import sys, dataframely as dy, polars as pl
class Events(dy.Schema):
    {}
sys.exit(not Events.is_valid(pl.read_parquet("events.parquet")))
"""
_PANDERA = """import pandera.polars as pa, polars as pl
pa.DataFrameSchema({{{}}}).validate(pl.read_parquet("events.parquet"), lazy=True)
"""


def _each(key: Any, number: Any, text: Any) -> dict[str, Any]:
    """For each column, one tool's way to say its rules."""
    return {c["name"]: number if "min" in c else text if "enum" in c else key for c in columns()}


def _scripts() -> dict[str, str]:
    counts = _each(
        "count({0}) - count(distinct {0})",
        "count(*) filter ({0} not between 0 and 100)",
        "count(*) filter ({0} not in ('a', 'b', 'c'))",
    )
    fields = _each(
        "dy.Int32(primary_key=True)",
        "dy.Int32(nullable=False, min=0, max=100)",
        "dy.String(nullable=False, check=lambda text: text.is_in(['a', 'b', 'c']))",
    )
    checks = _each(
        "pa.Column(pl.Int32, unique=True)",
        "pa.Column(pl.Int32, pa.Check.in_range(0, 100))",
        "pa.Column(pl.String, pa.Check.isin(['a', 'b', 'c']))",
    )
    listed = ", ".join(f"count(*) - count({n}), {sql.format(n)}" for n, sql in counts.items())
    types = _each("integer", "integer", "varchar")
    typed_read = f"read_csv('events.csv', columns = {types}, header = true, auto_detect = false)"
    return {
        "query.py": _QUERY.format(listed, "'events.parquet'"),
        "csv_query.py": _QUERY.format(listed, typed_read),
        "with_dataframely.py": _DATAFRAMELY.format("; ".join(map(" = ".join, fields.items()))),
        "with_pandera.py": _PANDERA.format(", ".join(f"{n!r}: {c}" for n, c in checks.items())),
    }


def _contracts() -> dict[str, str]:
    soda = _each(
        {"duplicate": None},
        {"invalid": {"valid_min": 0, "valid_max": 100}},
        {"invalid": {"valid_values": list("abc")}},
    )
    listed = {"metric": "invalidValues", "arguments": {"validValues": list("abc")}, "mustBe": 0}
    odcs = _each(
        {"logicalType": "integer", "unique": True},
        {"logicalType": "integer", "logicalTypeOptions": {"minimum": 0, "maximum": 100}},
        {"logicalType": "string", "quality": [listed]},
    )
    properties = [{"name": name, "required": True, **rules} for name, rules in odcs.items()]
    file = "events.parquet"
    documents = {
        "events.yml": {"schema": columns()},
        "source.yml": {"type": "duckdb", "name": "local", "connection": {"database": file}},
        "soda.yml": {
            "dataset": "local/main/events",
            "columns": [{"name": n, "checks": [{"missing": None}, c]} for n, c in soda.items()],
        },
        "events.odcs.yaml": {
            "apiVersion": "v3.1.0",
            "kind": "DataContract",
            "id": "events",
            "version": "1.0.0",
            "status": "active",
            "servers": [{"server": "local", "type": "local", "format": "parquet", "path": file}],
            "schema": [{"name": "events", "properties": properties}],
        },
    }
    return {name: yaml.safe_dump(document) for name, document in documents.items()}


def _prepare(folder: Path, query: str, *endings: str) -> Path:
    write(folder, _scripts() | _contracts())
    # In a process of its own, since a child's peak memory starts from its parent's.
    script = "import sys, duckdb; duckdb.execute(sys.argv[1])"
    for ending in endings:
        run(folder, sys.executable, "-c", script, f"copy ({query}) to 'events.{ending}'")
    return folder


def _time_csv(good: Path, bad: Path, rounds: int) -> None:
    commands = {
        "accord": (BIN / "accord", "validate", "events.yml", "events.csv"),
        "query": (sys.executable, "csv_query.py"),
    }
    for command in commands.values():
        run(bad, *command, code=1)
    work = {name: partial(run, good, *command) for name, command in commands.items()}
    print_ratio("5 million rows of CSV", in_turns(rounds, **work), "accord", "query")


def main(folder: Path, rounds: int) -> None:
    frames = peer_programs("frames", "dataframely==3.1.2", "pandera==0.37.1", "polars==2.2.0")
    soda = peer_programs("soda", "soda-duckdb==4.28.0") / "soda"
    commands = {
        "accord": (BIN / "accord", "validate", "events.yml", "events.parquet"),
        "query": (sys.executable, "query.py"),
        "dataframely": (frames / "python", "with_dataframely.py"),
        "pandera": (frames / "python", "with_pandera.py"),
        "soda": (soda, "contract", "verify", "-ds", "source.yml", "-c", "soda.yml"),
        "datacontract": (peer_programs("peer", PEER) / "datacontract", "test", "events.odcs.yaml"),
    }
    good = _prepare(folder / "validate", select(_ROWS), "parquet", "csv")
    bad_rows = f"select * replace ('x' as s8) from ({select(10)})"
    bad = _prepare(folder / "validate-bad", bad_rows, "parquet", "csv")
    _time_csv(good, bad, rounds)
    for command in commands.values():
        run(bad, *command, code=1)

    work = {name: partial(run, good, *command) for name, command in commands.items()}
    large = _prepare(folder / "validate-large", select(10 * _ROWS), "parquet")
    samples = in_turns(rounds, **work, tenfold=partial(run, large, *commands["accord"]))
    print_ratio("5 million rows of Parquet", samples, "accord", "query")
    for peer in ("dataframely", "pandera", "soda", "datacontract"):
        print_ratio(f"{peer} on them", samples, peer, "accord")
    print_ratio("Ten times the rows", samples, "tenfold", "accord")
