from __future__ import annotations

import click

from accord.cli.common import Run, accord_command, adapter_option
from accord.cli.explanation import explain_data, print_explanation
from accord.cli.terminal import print_json, say


@accord_command("explain")
@click.argument("contract", required=False)
@adapter_option
def command(run: Run, contract: str | None, adapters: tuple[str, ...]) -> None:
    """Show each clause, and what enforces it or why nothing does."""
    plans = run.plans(contract, adapters)
    if run.format == "json":
        print_json(explain_data(plans))
        return
    for plan in plans:
        print_explanation(plan)
    if not plans:
        say("The project has no contracts.")
