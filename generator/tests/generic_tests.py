"""The cases in generic_tests.txt."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

_PACKAGES = {"u": "dbt_utils", "e": "dbt_expectations"}
COLUMNS = {
    **dict.fromkeys(("id", "n"), "integer"),
    "d": "decimal(8,2)",
    "f": "double precision",
    "r": "real",
    **dict.fromkeys(("s", "code", "note", "g"), "text"),
    **dict.fromkeys(("lo", "hi"), "integer"),
    "flag": "boolean",
    **dict.fromkeys(("born", "day"), "date"),
    "seen": "timestamp",
}
"""Those of the table that most cases test. A test of columns has a table with `a` and `b`."""


@dataclass(frozen=True)
class Case:
    name: str
    verdicts: str
    test: str
    arguments: dict
    config: dict

    @property
    def is_about_columns(self):
        return bool(
            re.search("columns_to_(not_)?(contain|match)|column_count|_exist|_type", self.test)
        )

    def verdicts_on(self, adapter):
        usual, _, on_postgres = self.verdicts.partition("/")
        return (adapter == "postgres" and on_postgres) or usual


def _case(number, line):
    verdicts, test, stated = line.split(maxsplit=2)
    package, _, name = test.rpartition(".")
    arguments = yaml.safe_load(stated)
    config = arguments.pop("config", {})
    test = f"{_PACKAGES[package]}.{name}" if package else name
    return Case(f"line_{number:03}", verdicts, test, arguments, config)


_LINES = Path(__file__).with_suffix(".txt").read_text().splitlines()
CASES = [_case(number, line) for number, line in enumerate(_LINES, 1) if line[0] != "#"]
