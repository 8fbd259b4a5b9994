from __future__ import annotations

import math
import sys
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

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
from accord.contract.model import Contract
from accord.diagnostics import count
from accord.markup import Case, annotation, junit, one_line
from accord.validation.columns import type_rule
from accord.validation.results import Result, RuleResult

_STANDARD_SPELLING = (
    "Accord writes UTF-8, with decimal points and ISO dates. To check what it wrote, leave out "
    "--encoding, --decimal and --date-format."
)
_OUTPUT = click.Path(path_type=Path)


@accord_command("validate", ("text", "json", "junit", "github"))
@click.argument("contract")
@click.argument("data", nargs=-1, required=True)
@name_option
@click.option("--strict", is_flag=True, help="Exit 1 if a rule could not be checked.")
@click.option("--valid", type=_OUTPUT, help="Write the valid rows to this file.")
@click.option("--rejected", type=_OUTPUT, help="Write the offending rows to this file.")
@parent_option
@click.option("--previous", metavar="FILE", help="The last load, for row_count_delta and drift.")
@now_option
@click.option(
    "--null",
    "nulls",
    metavar="TEXT",
    multiple=True,
    help="A text that means NULL in CSV, such as NA.",
)
@click.option(
    "--decimal", type=click.Choice([".", ","]), help="The decimal mark of numbers in CSV."
)
@click.option("--date-format", metavar="FORMAT", help="How CSV writes dates, such as %d/%m/%Y.")
@click.option(
    "--backslash",
    type=click.Choice(["text", "escape"]),
    help="Whether a backslash in CSV is plain text, or starts an escape such as \\n.",
)
@click.option(
    "--encoding", metavar="NAME", help="The text encoding, such as cp1252. Default: utf-8."
)
@click.option("--sheet", metavar="NAME", help="The workbook's sheet that holds the rows.")
@click.option(
    "--as",
    "stated_format",
    metavar="FORMAT",
    help="The format, such as csv, if no file ending tells it.",
)
def command(
    run: Run,
    contract: str,
    data: tuple[str, ...],
    name: str | None,
    strict: bool,
    valid: Path | None,
    rejected: Path | None,
    parents: tuple[str, ...],
    previous: str | None,
    now: datetime | None,
    stated_format: str | None,
    **dialect: Any,
) -> int:
    """Check CSV, Excel, JSON, Parquet, Avro or Delta data against a contract, without dbt."""
    from accord.validation.checking import Context, validating
    from accord.validation.outputs import check_targets, split
    from accord.validation.sources import find_data
    from accord.validation.sources.dialect import Dialect

    promised, written = chosen_contract(run, contract, name), {}
    written_as = Dialect(**dialect, format=stated_format)
    context = Context(parent_files(parents), previous, now, written_as, strict)
    if targets := [target for target in (valid, rejected) if target]:
        names = [*data, previous, *(file for files in context.parents.values() for file in files)]
        inputs = find_data(given for given in names if given and given != "-")
        check_targets(targets, [*inputs, Path(promised.position.file)])
    with (
        progress() as show,
        validating(promised, data, context, show if sys.stderr.isatty() else None) as validation,
    ):
        result = validation.result()
        if targets:
            written = split(validation, result, valid, rejected)
        about_many = {check.id for check in validation.checks if not check.is_about_one_row}

    failing = ("fail", "skipped") if strict else ("fail",)
    passed = not any(rule.status in failing for rule in result.rules)
    if run.format == "json":
        rules = list(map(_data, result.rules))
        kinds = "blank_rows", "title_rows", "totals_rows", "other_sheets"
        left_out = {kind: getattr(result, kind) for kind in kinds}
        first = result.first_multiline_record
        spanning = {
            "multiline_records": result.multiline_records,
            "first_multiline_record": first and asdict(first),
        }
        notes = {**left_out, **spanning, **written}
        print_json({"passed": passed, "rows": result.rows, **notes, "rules": rules})
    elif run.format == "junit":
        click.echo(junit("accord", [(promised.title, [_case(r, failing) for r in result.rules])]))
    elif run.format == "github":
        _annotate(promised, result, failing)
    else:
        say(str(result))
        if result.passed and not passed:
            say("With --strict, a skipped rule fails the run.")
        for kind, rows in written.items():
            say(f"Wrote {count(rows, f'{kind} row')} to {valid if kind == 'valid' else rejected}.")
        unmended = [r.id for r in result.rules if r.status == "fail" and r.id in about_many]
        if valid and unmended:
            why = "a rule about several rows can't tell which of them to set aside"
            say(f"Don't load {valid} yet. It may still break {', '.join(unmended)}, since {why}.")
        if written and any(dialect.get(key) for key in ("encoding", "decimal", "date_format")):
            say(_STANDARD_SPELLING)
    return 0 if passed else FINDINGS


def _data(rule: RuleResult) -> dict[str, Any]:
    """JSON has no NaN. The explanation is only for people."""
    fields = {key: value for key, value in asdict(rule).items() if key != "explanation"}
    is_odd = isinstance(rule.measured, float) and not math.isfinite(rule.measured)
    return fields | ({"measured": None} if is_odd else {})


def _case(rule: RuleResult, failing: tuple[str, ...]) -> Case:
    outcome = "failure" if rule.status in failing else "skipped" if rule.reason else None
    return Case(rule.id, outcome, str(rule))


def _annotate(contract: Contract, result: Result, failing: tuple[str, ...]) -> None:
    places = {type_rule(column): column.position for column in contract.all_columns}
    places |= {rule.id: rule.position for rule in contract.rules}
    for rule in result.rules:
        if rule.status != "pass":
            level = "error" if rule.status in failing else "warning"
            click.echo(
                annotation(level, places.get(rule.id, contract.position), str(rule), rule.id)
            )
    say(one_line(str(result).rpartition("\n")[2]))
