"""The rule suite. Each file in rule_cases/ holds rows, a `---` line, and a contract for them.

A comment ends each line of the contract that states a rule: `# fail 2`, or `# pass; empty: fail 1`.
Every contract also covers an empty copy of its table, where rules pass unless the comment differs.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from accord.diagnostics import Report
from accord.formats.native.contract import read_contract
from accord.warehouses import warehouse
from accord.yamltree.nodes import is_null
from accord.yamltree.parse import load_bytes

_EXPECTED = re.compile(r"  # (pass|(?:fail|warn) \d+)(?:; empty: (.+))?$")


@dataclass(frozen=True)
class Expectation:
    table: str
    line: int
    outcome: str

    def __str__(self):
        return f"{self.table}:{self.line}"


@dataclass(frozen=True)
class Case:
    name: str
    rows: list
    contract: str
    """Blank lines stand in for the rows, so that line numbers match the case's file."""

    def expectations(self):
        for number, line in enumerate(self.contract.split("\n"), 1):
            if found := _EXPECTED.search(line):
                yield Expectation(self.name, number, found[1])
                yield Expectation(f"{self.name}_empty", number, found[2] or "pass")

    def files(self, adapter):
        (document,) = load_bytes(self.contract.encode(), self.name)
        columns = read_contract(document, self.name, Report()).columns
        types = {column.name: warehouse(adapter).data_type(column) for column in columns}
        selects = (
            ", ".join(
                f'cast({_literal(value)} as {data_type}) as "{name}"'
                for value, (name, data_type) in zip(row, types.items(), strict=True)
            )
            for row in self.rows
        )
        rows = "select " + "\nunion all select ".join(selects)
        return {
            f"models/{self.name}.sql": _table(rows),
            f"models/{self.name}_empty.sql": _table(f"select * from ({rows}) t where false"),
            f"contracts/{self.name}.yml": self.contract.encode(),
            f"contracts/{self.name}_empty.yml": self.contract.encode(),
        }


def _table(sql):
    return ("{{ config(materialized='table') }}{% raw %}" + sql + "{% endraw %}").encode()


def _literal(value):
    return "null" if value is None else "'" + value.replace("'", "''") + "'"


def _read(path):
    head, _, contract = path.read_text(encoding="utf-8").partition("---\n")
    (listed,) = load_bytes(head.encode(), path.name)
    rows = [[None if is_null(cell) else cell.text for cell in row.items] for row in listed.items]
    return Case(path.stem, rows, "\n" * (head.count("\n") + 1) + contract)


CASES = [_read(path) for path in sorted((Path(__file__).parents[1] / "rule_cases").glob("*.yml"))]
