"""`accord diff` beside a warm `dbt parse`, and against itself at ten times the columns."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path

from benchmarks.measure import BIN, in_turns, print_ratio, run, write
from benchmarks.projects import install_accord
from harness.engines.duckdb import DuckDB

_MODELS, _CONTRACTS = 500, 50
_COLUMNS = [f"c{number}" for number in range(20)]
_MODEL = """
with parent as (select * from {{{{ ref('m{parent}') }}}}),
ranked as (
  select parent.*, row_number() over (partition by c1 order by c2 desc) as place
  from parent
  where c3 is not null
)
select {columns}
from ranked
left join (select c4 as key, count(*) as n from parent group by 1) counts on counts.key = ranked.c4
where place = 1
"""


def _contract(version: int, names: list[str]) -> str:
    return json.dumps({"version": version, "schema": [{"name": n, "type": "int"} for n in names]})


def _project(folder: Path) -> None:
    """Every model is downstream of the first, and carries each of its columns."""
    folder.mkdir()
    profile = {"target": "dev", "outputs": {"dev": DuckDB().new_output(folder)}}
    columns = ",\n  ".join(f"coalesce({name}, n) as {name}" for name in _COLUMNS)
    files = {
        f"models/m{n}.sql": _MODEL.format(parent=(n - 1) // 3, columns=columns)
        for n in range(_MODELS)
    }
    files["models/m0.sql"] = "select " + ", ".join(f"1 as {name}" for name in _COLUMNS)
    files |= {
        f"contracts/m{n}.json": _contract(1, _COLUMNS)
        for n in range(0, _MODELS, _MODELS // _CONTRACTS)
    }
    files |= {
        "dbt_project.yml": "name: bench\nprofile: bench",
        "profiles.yml": json.dumps({"bench": profile}),
    }
    write(folder, files | {".gitignore": "target\ncompiled\nlogs\ndbt_packages\n*.duckdb\n"})
    install_accord(folder, "combined")
    identity = ("-c", "user.name=bench", "-c", "user.email=bench@example.com")
    for step in ("init -b main", "add .", "commit -m start"):
        run(folder, "git", *identity, *step.split())
    run(folder, BIN / "dbt", "compile", "--target-path", "compiled")
    run(folder, BIN / "dbt", "parse")


def main(folder: Path, rounds: int) -> None:
    folder = folder / "gate"
    _project(folder)
    diff = partial(run, folder, BIN / "accord", "diff")
    for changed, title in ((0, "all 499 others downstream"), (10, "39 downstream")):
        write(folder, {f"contracts/m{changed}.json": _contract(2, _COLUMNS[:-1])})
        samples = in_turns(
            rounds,
            dbt_parse=partial(run, folder, BIN / "dbt", "parse"),
            diff=partial(diff, "--base", "main", "--manifest", "compiled"),
        )
        print_ratio(f"{_MODELS} models, {title}", samples, "diff", "dbt_parse")
        run(folder, "git", "checkout", "contracts")
    for size in (400, 4000):
        old, new = (
            [f"{start}_{number}" for number in range(size)] for start in ("amount", "total")
        )
        write(folder, {f"old{size}.json": _contract(1, old), f"new{size}.json": _contract(2, new)})
    work = {f"renamed_{n}": partial(diff, f"old{n}.json", f"new{n}.json") for n in (400, 4000)}
    print_ratio("ten times the columns", in_turns(rounds, **work), "renamed_4000", "renamed_400")
