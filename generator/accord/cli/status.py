from __future__ import annotations

from pathlib import Path

import click

from accord.cli.common import FINDINGS, Run, accord_command, manifest_option, vars_option
from accord.cli.terminal import print_json
from accord.dbt.project.process import Dbt
from accord.monitoring.history import read_history
from accord.monitoring.report import LINES, status_data
from accord.monitoring.status import BROKEN, statuses


@accord_command("status", ("text", "json", "junit", "prometheus"))
@click.argument("contract", required=False)
@manifest_option
@vars_option
def command(run: Run, contract: str | None, manifest: Path | None, variables: str | None) -> int:
    """Show whether each contract holds. Exit 1 if one is broken."""
    plans = run.plans(contract)
    found = statuses(plans, read_history(Dbt(run.project, variables)), run.manifest(manifest))
    if run.format == "json":
        print_json({"contracts": [status_data(status) for status in found]})
    else:
        click.echo("\n".join(LINES[run.format](found)))
    return FINDINGS if any(status.status == BROKEN for status in found) else 0
