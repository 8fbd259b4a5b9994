from __future__ import annotations

import json
from pathlib import Path

import click

from accord.cli.common import FINDINGS, Run, accord_command, chosen_contracts
from accord.cli.terminal import print_json, print_omissions
from accord.contract.model import Contract
from accord.diagnostics import problem, suggest
from accord.formats.registry import Format, conflicts_in_mode, formats
from accord.warehouses import adapters, warehouse
from accord.warehouses.base import Warehouse
from accord.yamltree.emit import dump

_TARGETS = [name for name, found in formats().items() if found.write or found.export]


@accord_command("export")
@click.argument("contract")
@click.option(
    "--to",
    type=click.Choice(_TARGETS),
    default="odcs",
    help="The format to print. Default: odcs, the Open Data Contract Standard.",
)
@click.option(
    "--adapter", metavar="NAME", help="With --to sql: the warehouse to write for, such as postgres."
)
@click.option(
    "--previous",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="An earlier export to Avro, JSON Schema or Protobuf, with which this one should stay "
    "compatible.",
)
@click.option(
    "--strict",
    is_flag=True,
    help="Exit 1 if the format can't express all of the contract, or the export conflicts with "
    "--previous.",
)
def command(
    run: Run, contract: str, to: str, adapter: str | None, previous: Path | None, strict: bool
) -> int:
    """Print a contract, given by name or path, in another format."""
    target, contracts = formats()[to], chosen_contracts(run, contract)
    if adapter and to != "sql":
        raise problem(None, "--adapter is only for --to sql. Remove it.")
    if previous and not target.conflicts:
        raise problem(None, "--previous is for avro, json-schema and protobuf. Remove it.")
    if target.write:
        documents = list(map(target.write, contracts))
        if run.format == "json":
            print_json(documents[0] if len(documents) == 1 else documents)
        else:
            click.echo("---\n".join(map(dump, documents)).encode(), nl=False)
        return 0
    if len(contracts) > 1:
        titles = ", ".join(found.title for found in contracts)
        fix = "Give one by its name, or as NAME.v2 for a major."
        raise problem(None, f"A file of this format holds one contract, and not {titles}. {fix}")
    chosen = _warehouse(run, adapter) if to == "sql" else None
    return FINDINGS if _export(run, contracts[0], target, previous, chosen) and strict else 0


def _export(
    run: Run, contract: Contract, target: Format, previous: Path | None, chosen: Warehouse | None
) -> bool:
    """Returns whether the export lacks part of the contract, or conflicts with `previous`."""
    from accord.formats.shared.exporting import Request

    assert target.export
    text, omissions, dropped = target.export(contract, Request(previous, chosen))
    conflicts = []
    if previous:
        conflicts = conflicts_in_mode(target, previous, text, run.compatibility(contract))
    for conflict in conflicts:
        run.report.warn(None, f"The export is not compatible with {previous}. {conflict}")
    if dropped:
        run.report.warn(None, f"The export lacks what a contract can't say: {', '.join(dropped)}.")
    if target.name == "protobuf" and not previous:
        advice = "Give --previous FILE when you export again, so that they stay."
        run.report.warn(None, f"The fields are numbered in the contract's order. {advice}")
    print_omissions(omissions)
    if run.format == "json" and text.startswith("{"):
        print_json(json.loads(text))
    elif run.format == "json":
        print_json({"text": text})
    else:
        click.echo(text.encode(errors="backslashreplace"), nl=False)
    return bool(omissions or conflicts or dropped)


def _warehouse(run: Run, adapter: str | None) -> Warehouse:
    stated = [adapter] if adapter else run.nearest_settings().adapter
    if len(stated) != 1:
        raise problem(None, f"Name the warehouse with --adapter. {suggest('', adapters())}")
    if (name := stated[0].lower()) not in adapters():
        raise problem(None, f"Accord writes no SQL for `{name}`. {suggest(name, adapters())}")
    return warehouse(name)
