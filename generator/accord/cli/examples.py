"""The examples with which each command's help ends."""

from __future__ import annotations

import click

EXAMPLES = {
    "accord": {
        "Draft a contract for a model that is built": "import --select orders",
        "Write the contracts' tests, which `dbt build` then runs": "generate",
        "See what a command takes": "status --help",
    },
    "import": {
        "Draft a contract for one model, with suggested rules": "import --select orders --profile",
        "After a model's columns have changed": "import --update",
    },
    "scaffold": {"Start a model from contracts/refunds.yml": "scaffold refunds"},
    "lint": {
        "Check every contract of the project": "lint",
        "Check one file": "lint contracts/orders.yml",
    },
    "explain": {"See which test enforces each line of a contract": "explain orders"},
    "coverage": {"Find out which contract to write next": "coverage"},
    "generate": {
        "After you edit a contract, and before `dbt build`": "generate",
        "In CI, fail if someone forgot to generate": "generate --check",
    },
    "rows": {
        "Show the offending rows of every broken rule": "rows orders",
        "Show up to 100 for one rule": "rows orders amount.range --limit 100",
    },
    "accept": {"The row count of orders has fallen, and that is right": "accept orders"},
    "selfcheck": {"Try Accord's rules on the warehouse of one target": "selfcheck --target dev"},
    "diff": {
        "Judge what your branch changes": "diff --base main",
        "Compare two files": "diff old/orders.yml contracts/orders.yml",
    },
    "codeowners": {"Print lines to paste into CODEOWNERS": "codeowners --org acme"},
    "status": {
        "Show the state of every contract": "status",
        "Exit 1 only if orders is broken": "status orders --fail-on broken",
    },
    "notify": {
        "Read the alerts that are due, without sending them": "notify --dry-run",
        "In the monitoring job": "notify --grace 30m",
    },
    "mute": {
        "Silence one contract's alerts": 'mute orders --until 2035-01-31 --reason "Backfilling"'
    },
    "unmute": {"Lift every mute of one contract": "unmute orders"},
    "report": {"Write the catalog, and then open catalog/index.html": "report --output catalog"},
    "prune": {"Keep the results of the last 90 days": "prune --keep 90d"},
    "check": {
        "Check a Python class": "check contracts/orders.yml shop.models:Order",
        "Check an Avro schema": "check contracts/orders.yml schemas/order.avsc",
    },
    "validate": {
        "Check a file": "validate contracts/orders.yml orders.csv",
        "Set its offending rows aside": "validate orders orders.csv --rejected rejected.csv",
    },
    "sample": {
        "Make up 50 rows": "sample contracts/orders.yml --rows 50 --output orders.csv",
        "Make up rows that break one rule": "sample orders --breaking amount.range",
    },
    "export": {
        "Print a contract as an Avro schema": "export orders --to avro",
        "Print its `create table` statement": "export orders --to sql --adapter postgres",
    },
    "registry": {
        "In a pull request, with `registry` set in accord.yml": "registry check orders",
        "After the merge": "registry push orders",
        "Write contracts/payments.yml from the registry's schema": "registry pull payments",
    },
}
"""By command: the purpose of each example, and the words that follow `accord`."""


class WithExamples(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        examples = EXAMPLES.get(self.name or "", {})
        if not examples:
            return
        with formatter.section("Examples" if len(examples) > 1 else "Example"):
            for purpose, words in examples.items():
                # Not wrapped, so that each line can be pasted into a shell.
                formatter.write(f"  # {purpose}\n  accord {words}\n")
