"""`violations` beside a strict pydantic model, and the time to import Accord and load."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import duckdb
import pydantic
import yaml

import accord
from benchmarks.measure import Sample, in_turns, print_ratio, run, write
from benchmarks.projects import columns, select

_RECORDS = 200_000


def _model() -> type[pydantic.BaseModel]:
    number, text = Annotated[int, pydantic.Field(ge=0, le=100)], Literal["a", "b", "c"]
    fields = {c["name"]: number if "min" in c else text if "enum" in c else int for c in columns()}
    return pydantic.create_model("Event", __config__=pydantic.ConfigDict(strict=True), **fields)


def _timed(check: Callable[[Any], Any], records: list[Any]) -> Sample:
    started = time.perf_counter()
    for record in records:
        check(record)
    return Sample(time.perf_counter() - started, 0)


def main(folder: Path, rounds: int) -> None:
    write(folder := folder / "records", {"events.yml": yaml.safe_dump({"schema": columns()})})
    contract = accord.load(folder / "events.yml")
    records = duckdb.sql(select(_RECORDS)).to_arrow_table().to_pylist()
    assert not any(map(contract.violations, records))
    assert contract.violations(records[0] | {"s8": "x"})
    samples = in_turns(
        rounds,
        accord=partial(_timed, contract.violations, records),
        pydantic=partial(_timed, _model().model_validate, records),
    )
    print_ratio(f"{_RECORDS:,} valid records", samples, "pydantic", "accord")

    python = partial(run, folder, sys.executable, "-c")
    samples = in_turns(
        rounds * 5,
        accord=partial(python, "import accord; accord.load('events.yml')"),
        python=partial(python, "import yaml"),
    )
    print_ratio("Importing and loading", samples, "accord", "python")
