"""`accord validate` on a workbook, beside the library that reads it."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import xlsxwriter
import yaml

from benchmarks.measure import BIN, by_cpu, in_turns, print_ratio, run, write
from benchmarks.projects import columns

_ROWS = 200_000
_STATUSES = ["placed", "paid", "shipped"]
_EVENTS = columns()
_ORDERS = [
    {"name": "id", "type": "integer", "primary_key": True},
    {"name": "customer", "type": "integer", "nullable": False},
    {"name": "code", "type": "string", "pattern": "^A[0-9]+$"},
    {"name": "status", "type": "string", "enum": _STATUSES},
    {"name": "quantity", "type": "integer", "min": 0, "max": 100},
    {"name": "amount", "type": "decimal(8,2)", "min": 0},
    {"name": "weight", "type": "double", "min": 0},
    {"name": "day", "type": "date", "nullable": False},
    {"name": "paid", "type": "boolean"},
    {"name": "note", "type": "string", "max_length": 20},
]
_READER = """from python_calamine import CalamineWorkbook
book = CalamineWorkbook.from_path("rows.xlsx")
book.get_sheet_by_index(0, load_merged_cells=False).to_python()
"""


def _order(n: int) -> list[Any]:
    day, note = date(2030, 1, 1) + timedelta(n % 365), None if n % 4 else "Leave at the door"
    numbers = n % 100, n % 9973 / 100, n / 7
    return [n, n % 5000, f"A{n}", _STATUSES[n % 3], *numbers, day, n % 2 == 0, note]


def _event(n: int) -> list[Any]:
    """A row of the 20 columns that the other suites use."""
    values = ("abc"[n % 3] if "enum" in column else n % 101 for column in _EVENTS[1:])
    return [n, *values]


def _prepare(folder: Path, schema: list[dict[str, Any]], rows: Iterable[list[Any]]) -> Path:
    write(folder, {"rows.yml": yaml.safe_dump({"schema": schema}), "reader.py": _READER})
    with xlsxwriter.Workbook(folder / "rows.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, [column["name"] for column in schema])
        for number, row in enumerate(rows, 1):
            sheet.write_row(number, 0, row)
    return folder


def main(folder: Path, rounds: int) -> None:
    accord = BIN / "accord", "validate", "rows.yml", "rows.xlsx"
    for schema, row in ((_EVENTS, _event), (_ORDERS, _order)):
        run(_prepare(folder / "workbook-bad", schema, [row(1), row(1)]), *accord, code=1)
        good = _prepare(folder / f"workbook-{len(schema)}", schema, map(row, range(_ROWS)))
        samples = in_turns(
            rounds,
            accord=partial(run, good, *accord),
            calamine=partial(run, good, sys.executable, "reader.py"),
        )
        title = f"A workbook of 200,000 rows and {len(schema)} columns"
        print_ratio(title, samples, "accord", "calamine")
        print_ratio("The same, by CPU time", by_cpu(samples), "accord", "calamine")
