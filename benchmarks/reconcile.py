"""`reconcile` on two tables of 3 million rows, beside dbt tests that are written by hand."""

from __future__ import annotations

import json
import re
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from benchmarks.measure import Sample, by_cpu, in_turns, print_ratio, write
from benchmarks.postgres import ROWS, rows_read
from benchmarks.projects import Project, install_accord
from harness.engines.postgres import Postgres

_ROWS = f"""
    select n as id, cast(n % 1000 * 0.37 as numeric(12, 2)) as amount, 's' || n % 5 as status,
      date '2020-01-01' + n % 300 as day
    from generate_series(1, {ROWS}) n
"""
_MART, _PAYMENTS = (f"{{{{ source('raw', '{name}') }}}}" for name in ("mart", "payments"))
_CASES: dict[str, tuple[dict[str, Any], str]] = {
    "total": (
        {"of": "sum", "field": "amount"},
        f"""select * from (select sum(amount) as total from {_MART}) a,
            (select sum(amount) as expected from {_PAYMENTS}) b where total <> expected""",
    ),
    "daily": (
        {"of": "sum", "field": "amount", "group_by": "day"},
        f"""select day from (select day, sum(amount) as total from {_MART} group by 1) a
            full join (select day, sum(amount) as total from {_PAYMENTS} group by 1) b using (day)
            where a.total is distinct from b.total""",
    ),
    "each": (
        {"of": "values", "key": "id", "fields": ["amount", "status"]},
        f"""select id from {_MART} a full join {_PAYMENTS} b using (id)
            where a.id is null or b.id is null
              or a.amount is distinct from b.amount or a.status is distinct from b.status""",
    ),
}


def _project(folder: Path, server: Postgres, output: dict[str, Any]) -> Project:
    project = Project(folder, server, "stock", {}, output)
    source = {"name": "raw", "schema": "public", "tables": [{"name": "mart"}, {"name": "payments"}]}
    types = {"id": "integer", "amount": "decimal(12,2)", "status": "string", "day": "date"}
    contract = {
        "source": "raw.mart",
        "schema": [{"name": name, "type": kind} for name, kind in types.items()],
        "quality": [
            {"name": name, "check": "reconcile", "with": "raw.payments", **keys}
            for name, (keys, _) in _CASES.items()
        ],
    }
    files = {f"tests/by_hand_{name}.sql": sql for name, (_, sql) in _CASES.items()}
    files["models/raw.yml"] = yaml.safe_dump({"sources": [source]})
    write(folder, files | {"contracts/mart.json": json.dumps(contract)})
    install_accord(folder, "separate")
    return project


def _test_time(project: Project, name: str) -> Sample:
    """The test's time in dbt, and in place of CPU time, that of its queries in the warehouse."""
    log = project.folder / "logs/dbt.log"
    log.unlink(missing_ok=True)
    sample = project.dbt("test", "--select", name)
    results = json.loads((project.folder / "target/run_results.json").read_text())["results"]
    (seconds,) = (result["execution_time"] for result in results if name in result["unique_id"])
    queries = re.findall(r"\[Thread.*SQL status: .* in ([\d.]+) seconds", log.read_text())
    return Sample(seconds, sample.megabytes, sum(map(float, queries)))


def main(folder: Path, rounds: int) -> None:
    with Postgres.started() as server:
        output = server.new_output(folder)
        for table, order in (("mart", "id"), ("payments", "md5(cast(n as text))")):
            server.query(output, f"create table {table} as {_ROWS} order by {order}")
            server.query(output, f"vacuum analyze {table}")
        project = _project(folder / "reconcile", server, output)
        for name in _CASES:
            own = partial(_test_time, project, f"accord_raw_mart__{name}")
            before = rows_read(server, output, "payments")
            own()
            times = (rows_read(server, output, "payments") - before) / ROWS
            by_hand = partial(_test_time, project, f"by_hand_{name}")
            samples = in_turns(rounds, accord=own, by_hand=by_hand)
            title = f"reconcile, {name}, {ROWS:,} rows, PostgreSQL, {times:.1f} reads of each table"
            print_ratio(f"{title}, the queries", by_cpu(samples), "accord", "by_hand")
            print_ratio(f"{title}, the whole test", samples, "accord", "by_hand")
