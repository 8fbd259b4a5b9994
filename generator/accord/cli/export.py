from __future__ import annotations

from pathlib import Path

import click

from accord.cli.common import Run, accord_command, named
from accord.formats.files import read_contracts
from accord.formats.native.writer import contract_data
from accord.formats.standards.odcs_writer import odcs_data
from accord.reports.terminal import print_json
from accord.yamltree.emit import dump


@accord_command("export")
@click.argument("contract")
@click.option("--to", type=click.Choice(["odcs", "accord"]), default="odcs", show_default=True)
def command(run: Run, contract: str, to: str) -> None:
    """Print a contract, given by name or path, in a format."""
    if Path(contract).is_file():
        contracts = read_contracts([Path(contract)], run.report)
        run.report.stop_on_errors()
    else:
        contracts = named(run.contracts(), contract)
    documents = [(odcs_data if to == "odcs" else contract_data)(found) for found in contracts]
    if run.format == "json":
        print_json(documents[0] if len(documents) == 1 else documents)
    else:
        click.echo("---\n".join(map(dump, documents)).encode(), nl=False)
