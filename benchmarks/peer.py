"""`accord generate` beside datacontract-cli, on the same ODCS contracts."""

from __future__ import annotations

import shutil
from functools import partial
from pathlib import Path

import yaml

from benchmarks.measure import BIN, Sample, in_turns, peer_programs, print_ratio, run, write

PEER = "datacontract-cli[duckdb,parquet]==1.2.8"
_PROPERTIES = (
    {
        "logicalType": "integer",
        "physicalType": "integer",
        "required": True,
        "logicalTypeOptions": {"minimum": 0},
    },
    {"logicalType": "string", "physicalType": "text", "required": True, "unique": True},
    {"logicalType": "timestamp", "physicalType": "timestamp", "description": "When it happened."},
)


def _fresh(folder: Path, *command: str | Path) -> Sample:
    shutil.rmtree(folder, ignore_errors=True)
    files = {"dbt_project.yml": "name: bench\nprofile: bench", "accord.yml": "adapter: duckdb\n"}
    for name in (f"model_{number}" for number in range(20)):
        properties = [{"name": f"c{n}", **_PROPERTIES[n % 3]} for n in range(30)]
        head = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": name, "version": "1.0.0"}
        contract = {
            **head,
            "status": "active",
            "schema": [{"name": name, "properties": properties}],
        }
        files[f"contracts/{name}.odcs.yaml"] = yaml.safe_dump(contract)
        files[f"models/{name}.sql"] = "{{ config(materialized='table') }} select 1"
    write(folder, files)
    return run(folder, *command)


def main(folder: Path, rounds: int) -> None:
    peer = peer_programs("peer", PEER) / "datacontract"
    samples = in_turns(
        rounds,
        datacontract=partial(_fresh, folder / "peer", peer, "dbt", "sync"),
        accord=partial(_fresh, folder / "peer", BIN / "accord", "generate"),
    )
    print_ratio("20 ODCS contracts of 30 columns", samples, "datacontract", "accord")
