from __future__ import annotations

from pathlib import Path

import click

from accord.cli.common import Run, accord_command, named
from accord.cli.terminal import print_json
from accord.formats.files import read_contracts
from accord.formats.registry import formats
from accord.yamltree.emit import dump

_WRITERS = {name: found.write for name, found in formats().items() if found.write}


@accord_command("export")
@click.argument("contract")
@click.option("--to", type=click.Choice(list(_WRITERS)), default="odcs", show_default=True)
def command(run: Run, contract: str, to: str) -> None:
    """Print a contract, given by name or path, in a format."""
    if Path(contract).is_file():
        contracts = read_contracts([Path(contract)], run.report)
        run.report.stop_on_errors()
    else:
        contracts = named(run.contracts(), contract)
    documents = [_WRITERS[to](found) for found in contracts]
    if run.format == "json":
        print_json(documents[0] if len(documents) == 1 else documents)
    else:
        click.echo("---\n".join(map(dump, documents)).encode(), nl=False)
