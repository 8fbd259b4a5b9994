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

name_option = click.option("--name", help="Pick one of a file's contracts.")
parent_option = click.option(
    "--parent", "parents", metavar="NAME=FILE", multiple=True, help="A parent's rows. May repeat."
)
now_option = click.option(
    "--now", type=parse_timestamp, metavar="TIME", help="Fix the clock. UTC unless it has a zone."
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
