from __future__ import annotations

from datetime import datetime
from pathlib import Path

import click

from accord.cli.common import FINDINGS, Run, accord_command
from accord.cli.given_data import (
    chosen_contract,
    name_option,
    now_option,
    parent_files,
    parent_option,
)
from accord.cli.terminal import print_json, progress, say
from accord.dbt.project.writing import FileChange, write_all
from accord.diagnostics import count, problem


@accord_command("sample")
@click.argument("contract")
@name_option
@click.option(
    "--rows",
    type=click.IntRange(0, 1_000_000),
    metavar="N",
    help="How many rows to make. Default: 100, or as many as the contract's row counts need.",
)
@click.option(
    "--seed", type=int, default=0, help="Any number. The same seed gives the same rows. Default: 0."
)
@click.option(
    "--output",
    "-o",
    "file",
    type=click.Path(path_type=Path),
    help="The file to write, whose ending picks the format. Default: print JSON Lines.",
)
@click.option(
    "--breaking",
    metavar="RULE",
    help="Make rows that break the rule with this id, and keep all other rules.",
)
@parent_option
@now_option
def command(
    run: Run,
    contract: str,
    name: str | None,
    rows: int | None,
    seed: int,
    file: Path | None,
    breaking: str | None,
    parents: tuple[str, ...],
    now: datetime | None,
) -> int:
    """Make up rows that keep a contract, as CSV, JSON, JSON Lines, Parquet or a workbook.

    CONTRACT is a contract's file or name.
    """
    from accord.validation.checking import Context
    from accord.validation.outputs import check_targets
    from accord.validation.sampling import sample
    from accord.validation.sources import find_data

    promised, files = chosen_contract(run, contract, name), parent_files(parents)
    if file is None and run.format == "json":
        raise problem(None, "--format json reports on a file. Give --output too.")
    inputs = find_data(given for listed in files.values() for given in listed)
    check_targets([file] if file else [], [*inputs, Path(promised.position.file)])
    with progress() as show:
        show("Making the rows")
        context = Context(files, now=now)
        made = sample(promised, rows, seed, breaking, file or Path("rows.jsonl"), context)
    if file:
        write_all([FileChange(file, file.read_bytes() if file.exists() else None, made.content)])
    else:
        click.echo(made.content, nl=False)

    unmet = [{"id": rule.id, "reason": rule.message} for rule in made.unmet]
    unchecked = [{"id": rule.id, "reason": rule.reason} for rule in made.unchecked]
    if run.format == "json":
        print_json({"file": file, "rows": made.rows, "unmet": unmet, "unchecked": unchecked})
    else:
        for title, rules in (("The rows break", unmet), ("Accord could not check", unchecked)):
            for rule in rules:
                say(f"{title} {rule['id']}: {rule['reason']}", err=True)
        if file:
            broken = f", breaking {breaking}" if breaking else ""
            say(f"Wrote {count(made.rows, 'row')} to {file}{broken}.")
    return FINDINGS if unmet else 0
