from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from accord.cli.common import FINDINGS, Run, accord_command
from accord.cli.given_data import chosen_contract, name_option
from accord.cli.terminal import print_json, say
from accord.diagnostics import count
from accord.markup import Case, annotation, junit, one_line, shortened

if TYPE_CHECKING:
    from accord.conformance.judging import Finding, Verdict


@accord_command("check", ("text", "json", "junit", "github"))
@click.argument("contract")
@click.argument("schema")
@name_option
@click.option(
    "--strict",
    is_flag=True,
    help="Also exit 1 if the schema does not state a limit that the contract has, such as a "
    "minimum.",
)
def command(run: Run, contract: str, schema: str, name: str | None, strict: bool) -> int:
    """Check that a producer's class or schema file keeps a contract, before any row exists.

    CONTRACT is a contract's file or name.
    SCHEMA is module:Class or file.py:Class, which imports that module, or an Avro, Protobuf,
    JSON Schema or SQL file.
    """
    from accord.conformance.schemas import check

    promised = chosen_contract(run, contract, name)
    verdict = check(promised, schema, run.report)
    passed = not verdict.findings and not (strict and verdict.unproven)
    levels = [("error", found) for found in verdict.findings]
    levels += [("unproven", found) for found in verdict.unproven]
    if run.format == "json":
        lists = {"findings": verdict.findings, "unproven": verdict.unproven}
        data = {key: list(map(_data, listed)) for key, listed in lists.items()}
        print_json({"passed": passed, **data, "needs_data": verdict.needs_data})
    elif run.format == "junit":
        cases = [_case(rule, verdict, strict) for rule in verdict.checked]
        click.echo(junit("accord", [(promised.title, cases)]))
    else:
        for level, found in levels:
            if run.format == "github":
                shown_as = "error" if level == "error" or strict else "warning"
                click.echo(annotation(shown_as, found.position, found.message, found.rule))
            else:
                say(one_line(f"{found.position}: {level}: {found.message} [{found.rule}]"))
        for line in _summary(schema, promised.title, verdict, strict):
            say(one_line(line))
    return 0 if passed else FINDINGS


def _data(found: Finding) -> dict[str, Any]:
    about = {"column": found.column, "rule": found.rule, "message": found.message}
    return about | {"file": found.position.file, "line": found.position.line}


def _case(rule: str, verdict: Verdict, strict: bool) -> Case:
    broken, unproven = (
        [f"{found.position}: {found.message}" for found in listed if found.rule == rule]
        for listed in (verdict.findings, verdict.unproven)
    )
    outcome = "failure" if broken or (unproven and strict) else "skipped" if unproven else None
    return Case(rule, outcome, "\n".join(broken + unproven))


def _summary(schema: str, title: str, verdict: Verdict, strict: bool) -> list[str]:
    unproven = count(len(verdict.unproven), "limit")
    if verdict.findings:
        lines = [f"{schema} breaks the contract {title} in {count(len(verdict.findings), 'way')}."]
    elif verdict.unproven and strict:
        lines = [
            f"{schema} leaves {unproven} of the contract {title} unproven, which fails --strict."
        ]
    elif verdict.unproven:
        lines = [f"{schema} agrees with the contract {title}, and leaves {unproven} unproven."]
    else:
        lines = [f"{schema} keeps the contract {title}."]
    if verdict.needs_data:
        rules = ", ".join(shortened(verdict.needs_data, 5))
        lines.append(f"Only rows can show {rules}. Check them with `accord validate`.")
    return lines
