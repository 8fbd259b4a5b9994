"""The rule suite. Each file in cases/ holds rows, a `---` line, and a contract for them.

A comment ends each line of the contract that states a rule: `# fail 2`, or `# pass; empty: fail 1`.
Every contract also covers an empty copy of its table, where rules pass unless the comment differs.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from accord.contract.model import Column
from accord.diagnostics import Report
from accord.formats.native.contract import read_contract
from accord.warehouses.base import Warehouse
from accord.yamltree.nodes import Scalar, Sequence, is_null
from accord.yamltree.parse import load_bytes

NOW = "2030-03-12 22:00:00"
"""Where the clock stands, in UTC."""
_EXPECTED = re.compile(r"  # (pass|(?:fail|warn) \d+)(?:; empty: (.+))?$")
_ENDS_IN_MINUTES = re.compile(r"(^| )\d\d:\d\d(\+00)?$")


@dataclass(frozen=True)
class Expectation:
    table: str
    line: int
    rule: str
    outcome: str

    def __str__(self) -> str:
        return f"{self.table}:{self.line}"


@dataclass(frozen=True)
class SuiteCase:
    name: str
    rows: list[list[str | None]]
    contract: str
    """Blank lines stand in for the rows, so that line numbers match the case's file."""

    def expectations(self) -> Iterator[Expectation]:
        for number, line in enumerate(self.contract.split("\n"), 1):
            if found := _EXPECTED.search(line):
                rule = line[: found.start()].strip(" -")
                yield Expectation(self.name, number, rule, found[1])
                yield Expectation(f"{self.name}_empty", number, rule, found[2] or "pass")

    def files(self, warehouse: Warehouse) -> dict[str, str]:
        (document,) = load_bytes(self.contract.encode(), self.name)
        columns = read_contract(document, self.name, Report()).columns
        selects = (
            ", ".join(_cell(warehouse, *pair) for pair in zip(columns, row, strict=True))
            for row in self.rows
        )
        rows = "select " + "\nunion all select ".join(selects)
        table = "{{ config(materialized='table') }}\n"
        return {
            f"models/{self.name}.sql": table + rows,
            f"models/{self.name}_empty.sql": f"{table}select * from ({rows}) t where false",
            f"contracts/{self.name}.yml": self.contract,
            f"contracts/{self.name}_empty.yml": self.contract,
        }


def _cell(warehouse: Warehouse, column: Column, text: str | None) -> str:
    data_type = warehouse.data_type(column)
    if text and _ENDS_IN_MINUTES.search(text) and column.type.kind != "string":
        offset = "+00:00" if data_type == warehouse.types["timestamptz"] else ""
        text = f"{text.removesuffix('+00')}:00{offset}"
    value = "null" if text is None else f"{{{{ accord.text_literal({text!r}) }}}}"
    quoted = f"{{{{ adapter.quote({column.name!r}) }}}}"
    name = quoted if warehouse.needs_quotes(column.name) else column.name
    return f"cast({value} as {data_type}) as {name}"


def _read(path: Path) -> SuiteCase:
    head, _, contract = path.read_text(encoding="utf-8").partition("---\n")
    (listed,) = load_bytes(head.encode(), path.name)
    assert isinstance(listed, Sequence)
    rows = [
        [
            cell.text if isinstance(cell, Scalar) and not is_null(cell) else None
            for cell in row.items
        ]
        for row in listed.items
        if isinstance(row, Sequence)
    ]
    return SuiteCase(path.stem, rows, "\n" * (head.count("\n") + 1) + contract)


def cases() -> list[SuiteCase]:
    return [_read(path) for path in sorted(Path(__file__).with_name("cases").glob("*.yml"))]
