"""`accord status` and `accord report` over a year of daily history for 200 contracts."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path

from benchmarks.measure import BIN, in_turns, print_ratio, run, write
from benchmarks.projects import install_accord
from harness.engines.duckdb import DuckDB

_COLUMNS = [f"c{number}" for number in range(10)]
# Copies the first run's results to each earlier day.
_A_YEAR = """
insert into accord_history
select history.* replace (
  checked_at - to_days(back) as checked_at, written_at - to_days(back) as written_at,
  observed_at - to_days(back) as observed_at, 'run ' || back as invocation_id
)
from accord_history history, (select cast(unnest(range(1, 365)) as integer) as back)
"""


def main(folder: Path, rounds: int) -> None:
    folder = folder / "history"
    folder.mkdir()
    engine = DuckDB()
    output = engine.new_output(folder)
    schema = [{"name": name, "type": "integer", "nullable": False, "max": 9} for name in _COLUMNS]
    contract = {"schema": schema, "quality": [{"check": "row_count", "min": 1}]}
    files = {
        "dbt_project.yml": "name: bench\nprofile: bench",
        "profiles.yml": json.dumps({"bench": {"target": "dev", "outputs": {"dev": output}}}),
    }
    for number in range(200):
        files[f"models/m{number}.sql"] = "select " + ", ".join(f"1 as {name}" for name in _COLUMNS)
        files[f"contracts/m{number}.json"] = json.dumps(contract)
    write(folder, files)
    install_accord(folder, "combined")
    run(folder, BIN / "dbt", "build")
    engine.query(output, _A_YEAR)
    ((rows,),) = engine.query(output, "select count(*) from accord_history")
    samples = in_turns(
        rounds,
        dbt_alone=partial(run, folder, BIN / "dbt", "show", "--inline", "select 1"),
        status=partial(run, folder, BIN / "accord", "status"),
        report=partial(run, folder, BIN / "accord", "report", "--output", "site"),
    )
    for command in ("status", "report"):
        print_ratio(f"{rows:,} rows of history, DuckDB", samples, command, "dbt_alone")
