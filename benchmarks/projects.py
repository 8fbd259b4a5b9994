"""The projects that are timed. Each has the same models, with or without Accord."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

import yaml

from benchmarks.measure import BIN, Sample, run, write

REPOSITORY = Path(__file__).parents[1]
SMALL_MODELS = 30
_WITHOUT_ACCORD = ("stock", "no_tests", "one_test")
_VALUES = ["a", "b", "c"]
_RANGE_TEST = """{% test in_range(model, column_name, low, high) %}
select * from {{ model }}
where not {{ column_name }} >= {{ low }} or not {{ column_name }} <= {{ high }}
{% endtest %}"""


TABLE = "{{ config(materialized='table') }} "


def _numbers(width: int) -> list[str]:
    return [f"n{number}" for number in range(width // 2)]


def _texts(width: int) -> list[str]:
    return [f"s{number}" for number in range(width // 2 - 1)]


def select(last: int | str, first: int | str = 1, width: int = 20) -> str:
    numbers = (f"cast(i % {50 + n} as integer) as {name}" for n, name in enumerate(_numbers(width)))
    texts = (
        f"cast(chr(97 + cast((i + {n}) % 3 as integer)) as text) as {name}"
        for n, name in enumerate(_texts(width))
    )
    listed = ", ".join(["cast(i as integer) as id", *numbers, *texts])
    return f"select {listed} from generate_series({first}, {last}) numbers (i)"


def joining_view() -> str:
    measures = ", ".join(f"max(a.{name}) as {name}" for name in _numbers(20) + _texts(20))
    joined = "{{ ref('base') }} a join {{ ref('base') }} b on a.id = b.id + 1"
    return f"select b.id / 4 as id, {measures} from {joined} group by 1"


def columns(width: int = 20) -> list[dict[str, Any]]:
    """Each has two rules."""
    listed: list[dict[str, Any]] = [{"name": "id", "type": "integer", "unique": True}]
    listed += [{"name": name, "type": "integer", "min": 0, "max": 100} for name in _numbers(width)]
    listed += [{"name": name, "type": "text", "enum": list(_VALUES)} for name in _texts(width)]
    return [column | {"nullable": False} for column in listed]


def stock_column(column: dict[str, Any], constraints: bool) -> dict[str, Any]:
    test: Any = "unique"
    if "min" in column:
        test = {"in_range": {"arguments": {"low": column["min"], "high": column["max"]}}}
    elif "enum" in column:
        test = {"accepted_values": {"arguments": {"values": column["enum"]}}}
    stock = {"name": column["name"], "data_type": column["type"], "data_tests": ["not_null", test]}
    return stock | ({"constraints": [{"type": "not_null"}]} if constraints else {})


def install_accord(folder: Path, scan: str, on_breach: str = "fail") -> None:
    packages = "packages: [{local: dbt_packages/accord}]"
    settings = f"scan: {scan}\non_breach: {on_breach}\n"
    write(folder, {"accord.yml": settings, "packages.yml": packages})
    (folder / "dbt_packages").mkdir()
    (folder / "dbt_packages/accord").symlink_to(REPOSITORY)
    if (folder / "contracts").is_dir():
        run(folder, BIN / "accord", "generate")


def _files_of(name: str, sql: str, mode: str, width: int) -> dict[str, str]:
    if mode in ("separate", "combined"):
        return {f"contracts/{name}.yml": yaml.safe_dump({"schema": columns(width)})}
    stock = [stock_column(column, "table" in sql) for column in columns(width)]
    if mode != "stock":
        stock = [column | {"data_tests": []} for column in stock]
    if mode in ("one_test", "idle"):
        stock[0]["data_tests"] = ["unique"]
    entry = {"name": name, "config": {"contract": {"enforced": True}}, "columns": stock}
    return {f"models/{name}.yml": yaml.safe_dump({"models": [entry]})}


class Project:
    """In every mode, each model is under dbt's model contract. The modes are:

    separate, combined  Accord's scan modes
    stock               the same rules as plain dbt tests, without Accord
    no_tests            no test, without Accord
    one_test            one of those tests for each model, without Accord
    idle                the same, with Accord installed
    """

    def __init__(
        self,
        folder: Path,
        engine: Any,
        mode: str,
        models: dict[str, str],
        output: dict[str, Any] | None = None,
        *,
        width: int = 20,
        on_breach: str = "fail",
    ) -> None:
        folder.mkdir(parents=True)
        self.folder, self.engine = folder, engine
        self.output = {"threads": 4} | (output or engine.new_output(folder))
        profile = {"target": "dev", "outputs": {"dev": self.output}}
        files = {
            "dbt_project.yml": "name: bench\nprofile: bench",
            # In every project, because dbt dispatches slowly in one with no macro of its own.
            "macros/in_range.sql": _RANGE_TEST,
            "profiles.yml": json.dumps({"bench": profile}),
        }
        for name, sql in models.items():
            files[f"models/{name}.sql"] = sql
            files |= _files_of(name, sql, mode, width) if name != "base" else {}
        write(folder, files)
        if mode not in _WITHOUT_ACCORD:
            install_accord(folder, "separate" if mode == "idle" else mode, on_breach)
        self.dbt("run")

    def dbt(self, *arguments: str) -> Sample:
        program = self.engine.program() or [BIN / "dbt"]
        environment = os.environ | self.engine.environment()
        return run(self.folder, *program, *arguments, environment=environment)

    def build(self) -> Sample:
        return self.dbt("build")

    def test_phase(self) -> Sample:
        return self.as_dbt_times("test")

    def as_dbt_times(self, command: str) -> Sample:
        """Without dbt's start and its parse, and with every hook."""
        sample = self.dbt(command)
        results = json.loads((self.folder / "target/run_results.json").read_text())
        return Sample(results["elapsed_time"], sample.megabytes)

    def hook_share(self, sample: Sample, name: str) -> float:
        """The time of one of Accord's hooks, beside the rest of the last build."""
        results = json.loads((self.folder / "target/run_results.json").read_text())["results"]
        hook = sum(r["execution_time"] for r in results if name in r["unique_id"])
        return float(hook / (sample.seconds - hook))


def small_projects(folder: Path, engine: Any, *modes: str) -> dict[str, Project]:
    models = {f"m{number}": TABLE + select(1000) for number in range(SMALL_MODELS)}
    return {mode: Project(folder / engine.name / mode, engine, mode, models) for mode in modes}
