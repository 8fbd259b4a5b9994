from __future__ import annotations

import click

from accord.cli.common import Run, accord_command, vars_option
from accord.cli.terminal import print_json, say
from accord.contract.quantities import Duration, parse_duration
from accord.dbt.project.process import Dbt
from accord.diagnostics import count


@accord_command("prune")
@click.option(
    "--keep",
    required=True,
    type=parse_duration,
    metavar="DURATION",
    help="How far back to keep results, such as 90d.",
)
@vars_option
def command(run: Run, keep: Duration, variables: str | None) -> None:
    """Delete older results from the history. Baselines stay."""
    run.contracts()
    (answer,) = Dbt(run.project, variables).answers("accord.prune", {"keep": str(keep)})
    if run.format == "json":
        print_json(answer)
    else:
        say(f"Deleted {count(answer['deleted'], 'row')}.")
