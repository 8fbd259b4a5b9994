from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import click

from accord.changes.expectations import check_expectations
from accord.changes.style import departures
from accord.cli.common import FINDINGS, Run, accord_command, today_option
from accord.cli.terminal import diagnostics_data, print_json, say
from accord.contract.model import Contract
from accord.contract.sunsets import check_versions
from accord.dbt.plan.planner import check_project
from accord.diagnostics import Diagnostic, count


@accord_command("lint", ("text", "json", "github"))
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@today_option
def command(run: Run, paths: tuple[Path, ...], today: date) -> int:
    """Check contracts. With PATHS, no dbt project is needed."""
    if paths:
        contracts = run.read(paths)
    elif run.has_project:
        contracts = check_project(run.project, run.report)
    else:
        contracts = run.contracts()
    findings = lint_findings(run, contracts, today, not any(map(Path.is_file, paths)))
    run.print("error", findings)
    if run.format == "json":
        listed = [{"name": c.name, "file": c.position.file} for c in contracts]
        print_json({"contracts": listed, "errors": diagnostics_data(findings), **run.warnings()})
    else:
        outcome = count(len(findings), "error") if findings else "no errors"
        say(f"Checked {count(len(contracts), 'contract')}: {outcome}.")
    return FINDINGS if findings else 0


def lint_findings(
    run: Run, contracts: Sequence[Contract], today: date, complete: bool = True
) -> list[Diagnostic]:
    """Where valid contracts depart from the house style, or from what a consumer expects."""
    check_versions(contracts, today, complete, run.report)
    run.report.stop_on_errors()
    style = run.nearest_settings().style
    departed = (departure for contract in contracts for departure in departures(contract, style))
    found = [Diagnostic(place, f"{message} {fix}") for place, message, fix in departed]
    return [*found, *check_expectations(contracts, run.report)]
