"""What `validate` and `sample` share: a contract by path or name, its parents and the clock."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click

from accord.cli.common import Run
from accord.contract.model import Contract
from accord.contract.quantities import parse_timestamp
from accord.diagnostics import problem
from accord.formats.folders import SUFFIXES
from accord.validation.api import only_one

name_option = click.option(
    "--name", metavar="NAME", help="The contract to use, if the file holds several."
)
parent_option = click.option(
    "--parent",
    "parents",
    metavar="NAME=FILE",
    multiple=True,
    help="The rows of a table that a rule refers to, such as customers=customers.csv. May repeat.",
)
now_option = click.option(
    "--now",
    type=parse_timestamp,
    metavar="TIME",
    help="The time to take as now, such as '2030-01-31 08:00'. It is in UTC unless it has a zone.",
)


def chosen_contract(run: Run, given: str, name: str | None) -> Contract:
    if Path(given).is_file() or given.lower().endswith(SUFFIXES) or name:
        return only_one(run.read([Path(given)]), name, given)
    return only_one(run.contracts(), given, "The project")


def parent_files(parents: Sequence[str]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for parent in parents:
        name, _, file = parent.partition("=")
        if not file:
            raise problem(None, f"Write --parent as NAME=FILE, not as `{parent}`.")
        files.setdefault(name, []).append(file)
    return files
