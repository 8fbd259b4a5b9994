from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

import click

from accord.changes.expectations import as_built, check_expectations
from accord.changes.producers import read_producer
from accord.changes.style import departures
from accord.cli.common import FINDINGS, Run, accord_command, today_option
from accord.cli.terminal import diagnostics_data, print_json, say
from accord.contract.model import Contract
from accord.contract.sunsets import check_versions
from accord.dbt.plan.conditions import warn_of_unknown_columns
from accord.dbt.plan.planner import check_project
from accord.dbt.project.resources import Inventory
from accord.diagnostics import Diagnostic, InputError, Report, count, problem
from accord.formats.files import read_contracts, read_neighbours
from accord.formats.library import Library


@accord_command("lint", ("text", "json", "github"))
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--producer",
    "producers",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="The dbt project or contracts of another repository. They must provide what your "
    "`expects` files rely on. May repeat.",
)
@today_option
def command(run: Run, paths: tuple[Path, ...], producers: tuple[Path, ...], today: date) -> int:
    """Check contract files for mistakes, without reading any data.

    PATHS are files or folders, and need no dbt project. Without them, the project's contracts are
    checked against its models too.
    """
    if paths:
        contracts = _read_with_users(run, paths)
    elif run.has_project:
        contracts = check_project(run.project, run.report)
    else:
        contracts = run.contracts()
    if paths or not run.has_project:
        _check_conditions(run, contracts)
    if producers and not any(contract.expects for contract in contracts):
        message = "No file has `expects`, so --producer has nothing to check."
        raise problem(None, f"{message} Write a file with `expects: CONTRACT` and what you read.")
    elsewhere = [read_producer(path) for path in {p.resolve(): p for p in producers}.values()]
    findings = lint_findings(run, contracts, today, not any(map(Path.is_file, paths)), elsewhere)
    run.print("error", findings)
    if run.format == "json":
        listed = [{"name": c.name, "file": c.position.file} for c in contracts]
        print_json({"contracts": listed, "errors": diagnostics_data(findings), **run.warnings()})
    else:
        outcome = count(len(findings), "error") if findings else "no errors"
        say(f"Checked {count(len(contracts), 'contract')}: {outcome}.")
    return FINDINGS if findings else 0


def _read_with_users(run: Run, paths: Sequence[Path]) -> list[Contract]:
    """Also reads the contracts that use a shared definition, since it can't be checked alone."""
    library = Library(paths, project_dir=run.project_dir)
    contracts = read_contracts(paths, run.report, library=library)
    if library.has_definitions and not run.report.errors:
        read_neighbours(library.neighbours(), library, run.report)
    run.report.stop_on_errors()
    return contracts


def _check_conditions(run: Run, contracts: Sequence[Contract]) -> None:
    """Warns of unknown columns in rules' SQL. Inside a dbt project, `check_project` does that."""

    def inventory() -> Inventory | None:
        with suppress(InputError):
            return Inventory(run.project, Report(), frozenset())
        return None

    defaults = run.nearest_settings()
    closed = [
        (c, defaults.enforcement_of(c, c.relation.kind == "model")["columns"] == "closed")
        for c in contracts
    ]
    warn_of_unknown_columns(closed, inventory, run.report)


def lint_findings(
    run: Run,
    contracts: Sequence[Contract],
    today: date,
    complete: bool = True,
    elsewhere: Sequence[Sequence[Contract]] = (),
) -> list[Diagnostic]:
    """Where valid contracts depart from the house style, or from what a consumer expects."""
    check_versions(contracts, today, complete, run.report)
    run.report.stop_on_errors()
    settings = run.nearest_settings()
    style = settings.style
    departed = (departure for contract in contracts for departure in departures(contract, style))
    found = [Diagnostic(place, f"{message} {fix}") for place, message, fix in departed]
    built = [
        as_built(c, settings, run.kind_covered_by(c)) if c.access and c.expectations else c
        for c in contracts
    ]
    return [*found, *check_expectations(built, run.report, elsewhere)]
