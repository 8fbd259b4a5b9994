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

    def files(self, engine):
        (document,) = load_bytes(self.contract.encode(), self.name)
        columns = read_contract(document, self.name, Report()).columns
        selects = (
            ", ".join(_cell(engine, *pair) for pair in zip(columns, row, strict=True))
            for row in self.rows
        )
        rows = "select " + "\nunion all select ".join(selects)
        # The SQL in a contract is in the warehouse's own dialect.
        contract = (
            self.contract.replace(r"'a\\b'", r"'a\\\\b'")
            if engine.backslash_escapes
            else self.contract
        )
        return {
            f"models/{self.name}.sql": _table(rows),
            f"models/{self.name}_empty.sql": _table(f"select * from ({rows}) t where false"),
            f"contracts/{self.name}.yml": contract.encode(),
            f"contracts/{self.name}_empty.yml": contract.encode(),
        }


def _table(sql):
    return ("{{ config(materialized='table') }}{% raw %}" + sql + "{% endraw %}").encode()


def _cell(engine, column, text):
    known = warehouse(engine.adapter)
    data_type = known.data_type(column)
    if text and re.search(r"(^| )\d\d:\d\d(\+00)?$", text) and column.type.kind != "string":
        offset = "+00:00" * (data_type == known.types["timestamptz"])
        text = text.removesuffix("+00") + ":00" + offset
    name = (
        engine.quote + column.name + engine.quote
        if known.needs_quotes(column.name)
        else column.name
    )
    return f"cast({'null' if text is None else engine.literal(text)} as {data_type}) as {name}"


def _read(path):
    head, _, contract = path.read_text(encoding="utf-8").partition("---\n")
    (listed,) = load_bytes(head.encode(), path.name)
    rows = [[None if is_null(cell) else cell.text for cell in row.items] for row in listed.items]
    return Case(path.stem, rows, "\n" * (head.count("\n") + 1) + contract)


CASES = [_read(path) for path in sorted((Path(__file__).parents[1] / "rule_cases").glob("*.yml"))]
