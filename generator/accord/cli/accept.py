from __future__ import annotations

import click

from accord.cli.common import Run, accord_command, vars_option
from accord.cli.terminal import print_json, say
from accord.dbt.project.process import Dbt

_PREFIX = "accord: "


@accord_command("accept")
@click.argument("contract")
@vars_option
def command(run: Run, contract: str, variables: str | None) -> None:
    """Take a contract's latest row counts and drift as the new baseline.

    CONTRACT is a contract's name, or NAME.v2 for one version.
    """
    run.contracts()
    printed = Dbt(run.project, variables).operation("accord.accept", {"contract": contract})
    lines = [line[len(_PREFIX) :] for line in printed if line.startswith(_PREFIX)]
    if run.format == "json":
        print_json({"accepted": lines})
    else:
        say("\n".join(lines))
