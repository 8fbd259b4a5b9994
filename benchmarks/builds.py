"""`dbt build` and `dbt test` beside stock dbt: the same contract and rules, as plain tests."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from benchmarks.measure import BIN, Sample, in_turns, print_ratio, run, write
from harness.engines.duckdb import DuckDB
from harness.engines.postgres import Postgres

REPOSITORY = Path(__file__).parents[1]
_NUMBERS = [f"n{number}" for number in range(10)]
_TEXTS = [f"s{number}" for number in range(9)]
_VALUES = ["a", "b", "c"]
_RANGE_TEST = """{% test in_range(model, column_name, low, high) %}
select * from {{ model }}
where not {{ column_name }} >= {{ low }} or not {{ column_name }} <= {{ high }}
{% endtest %}"""


def _select(rows: int) -> str:
    numbers = (f"cast(i % {50 + n} as integer) as {name}" for n, name in enumerate(_NUMBERS))
    texts = (
        f"cast(chr(97 + cast((i + {n}) % 3 as integer)) as text) as {name}"
        for n, name in enumerate(_TEXTS)
    )
    columns = ", ".join(["cast(i as integer) as id", *numbers, *texts])
    return f"select {columns} from generate_series(1, {rows}) numbers (i)"


def _joining_view() -> str:
    measures = ", ".join(f"max(a.{name}) as {name}" for name in _NUMBERS + _TEXTS)
    joined = "{{ ref('base') }} a join {{ ref('base') }} b on a.id = b.id + 1"
    return f"select b.id / 4 as id, {measures} from {joined} group by 1"


def _columns() -> list[dict[str, Any]]:
    """20 columns and 40 rules."""
    columns: list[dict[str, Any]] = [{"name": "id", "type": "integer", "unique": True}]
    columns += [{"name": name, "type": "integer", "min": 0, "max": 100} for name in _NUMBERS]
    columns += [{"name": name, "type": "text", "enum": list(_VALUES)} for name in _TEXTS]
    return [column | {"nullable": False} for column in columns]


def _stock_column(column: dict[str, Any], constraints: bool) -> dict[str, Any]:
    test: Any = "unique"
    if "min" in column:
        test = {"in_range": {"arguments": {"low": column["min"], "high": column["max"]}}}
    elif "enum" in column:
        test = {"accepted_values": {"arguments": {"values": column["enum"]}}}
    stock = {"name": column["name"], "data_type": column["type"], "data_tests": ["not_null", test]}
    return stock | ({"constraints": [{"type": "not_null"}]} if constraints else {})


def install_accord(folder: Path, scan: str) -> None:
    packages = "packages: [{local: dbt_packages/accord}]"
    write(folder, {"accord.yml": f"scan: {scan}\n", "packages.yml": packages})
    (folder / "dbt_packages").mkdir()
    (folder / "dbt_packages/accord").symlink_to(REPOSITORY)
    run(folder, BIN / "accord", "generate")


class Project:
    """`mode` is stock, separate or combined. The stock project does not install Accord."""

    def __init__(self, folder: Path, engine: Any, mode: str, models: dict[str, str]) -> None:
        folder.mkdir(parents=True)
        self.folder = folder
        output = engine.new_output(folder) | {"threads": 4}
        files = {
            "dbt_project.yml": "name: bench\nprofile: bench",
            # In every project, because dbt dispatches slowly in one with no macro of its own.
            "macros/in_range.sql": _RANGE_TEST,
            "profiles.yml": json.dumps({"bench": {"target": "dev", "outputs": {"dev": output}}}),
        }
        for name, sql in models.items():
            files[f"models/{name}.sql"] = sql
            columns = [_stock_column(column, "table" in sql) for column in _columns()]
            entry = {"name": name, "config": {"contract": {"enforced": True}}, "columns": columns}
            if name != "base" and mode == "stock":
                files[f"models/{name}.yml"] = yaml.safe_dump({"models": [entry]})
            elif name != "base":
                files[f"contracts/{name}.yml"] = yaml.safe_dump({"schema": _columns()})
        if mode == "stock":
            write(folder, files)
        else:
            write(folder, files)
            install_accord(folder, mode)
        self.dbt("run")

    def dbt(self, *arguments: str) -> Sample:
        return run(self.folder, BIN / "dbt", *arguments)

    def build(self) -> Sample:
        return self.dbt("build")

    def test_phase(self) -> Sample:
        """As dbt times it: without its start and its parse."""
        sample = self.dbt("test")
        results = json.loads((self.folder / "target/run_results.json").read_text())
        return Sample(results["elapsed_time"], sample.megabytes)

    def hook_share(self, sample: Sample) -> float:
        """The time of the hook that writes the history, beside the rest of the last build."""
        results = json.loads((self.folder / "target/run_results.json").read_text())["results"]
        hook = sum(r["execution_time"] for r in results if r["unique_id"].startswith("operation"))
        return float(hook / (sample.seconds - hook))


def main(folder: Path, rounds: int) -> None:
    table = "{{ config(materialized='table') }} "
    models = {f"m{number}": table + _select(1000) for number in range(30)}
    small = {m: Project(folder / m, DuckDB(), m, models) for m in ("stock", "separate", "combined")}
    builds = {mode: project.build for mode, project in small.items()}
    samples = in_turns(rounds, no_tests=partial(small["combined"].dbt, "run"), **builds)
    print_ratio("dbt build, 30 models, DuckDB", samples, "combined", "no_tests")
    print_ratio("dbt build, 30 models, DuckDB", samples, "stock", "combined")
    print_ratio("dbt build, 30 models, DuckDB", samples, "separate", "stock")
    for mode in ("separate", "combined"):
        share = small[mode].hook_share(samples[mode][-1])
        print(f"history adds to that build, {mode}: {share:.1%}", flush=True)

    workloads = {
        "3 million rows": {"big": table + _select(3_000_000)},
        "a view that joins and aggregates": {
            "base": table + _select(500_000),
            "joined": _joining_view(),
        },
    }
    with Postgres.started() as server:
        for title, workload in workloads.items():
            sides = {
                m: Project(folder / title / m, server, m, workload) for m in ("stock", "combined")
            }
            samples = in_turns(rounds, **{mode: side.test_phase for mode, side in sides.items()})
            print_ratio(f"test phase, {title}, PostgreSQL", samples, "stock", "combined")
