from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import click

from accord.cli.common import Run, accord_command, adapter_option
from accord.cli.terminal import print_json, say
from accord.contract.model import Clause, Contract
from accord.dbt.plan.planner import ContractPlan
from accord.diagnostics import Position, count
from accord.markup import visible


@accord_command("explain")
@click.argument("contract", required=False)
@adapter_option
def command(run: Run, contract: str | None, adapters: tuple[str, ...]) -> None:
    """Show each clause, and what enforces it or why nothing does.

    A clause is one line of a contract. CONTRACT is a contract's name or file. Without it, every
    contract is explained.
    """
    plans = run.plans(contract, adapters)
    if run.format == "json":
        print_json(_data(run, plans))
        return
    for plan in plans:
        _print(plan, run.compatibility(plan.contract))
    if not plans:
        say("The project has no contracts. Draft some with `accord import`.")


def _data(run: Run, plans: Sequence[ContractPlan]) -> dict[str, Any]:
    return {
        "contracts": [
            {
                "name": plan.contract.name,
                "version": plan.contract.version and str(plan.contract.version),
                "file": plan.contract.position.file,
                "compatibility": run.compatibility(plan.contract),
                "sensitive": _sensitive(plan.contract),
                "clauses": [
                    {
                        "clause": line.clause.name,
                        **_place(line.clause.position),
                        "inherited": [
                            {"key": key, **_place(place)}
                            for key, place in _inherited(plan.contract, line.clause).items()
                        ],
                        "enforced_by": line.enforced_by,
                        "reason": line.reason,
                    }
                    for line in plan.ledger.lines()
                ],
            }
            for plan in plans
        ]
    }


def _place(position: Position) -> dict[str, Any]:
    return {"file": position.file, "line": position.line}


def _inherited(contract: Contract, clause: Clause) -> Mapping[str, Position]:
    return contract.inherited.get(clause.position, {})


def _sensitive(contract: Contract) -> dict[str, str]:
    """Each sensitive column, with the reason why it is sensitive."""
    return {
        column.label: column.sensitive_mark
        or (
            "it is inside a sensitive column"
            if column.is_inside_sensitive
            else "it has a sensitive field"
        )
        for column in contract.all_columns
        if column.is_sensitive
    }


def _print(plan: ContractPlan, compatibility: str) -> None:
    contract, lines = plan.contract, plan.ledger.lines()
    covers = f", on the {plan.relation.label}" if plan.relation else ""
    click.secho(visible(f"{contract.title}{covers} ({contract.position.file})"), bold=True)
    width = min(max(len("clause"), *(len(line.clause.name) for line in lines)), 44)
    click.secho(f"{'line':>5}  {'clause':<{width}}  enforced by", dim=True)
    said: set[str] = set()
    file = contract.position.file
    for line in sorted(lines, key=lambda line: line.clause.position.file != file):
        if line.clause.position.file != file:
            file = line.clause.position.file
            say(f"From {file}:")
        by = visible(", ".join(line.enforced_by)) or click.style("not enforced", fg="yellow")
        click.echo(f"{line.clause.position.line:>5}  {visible(line.clause.name):<{width}}  {by}")
        for key, place in _inherited(contract, line.clause).items():
            origin = visible(f"`{key}` comes from {place.file}:{place.line}.")
            click.secho(f"{'':>{width + 9}}{origin}", dim=True)
        if line.reason and (line.broken or line.reason not in said):
            said.add(line.reason)
            click.secho(f"{'':>{width + 9}}{visible(line.reason)}", dim=True)
    for label, reason in _sensitive(contract).items():
        say(f"{label} is sensitive ({reason}), so its values are kept out of every output.")
    say(f"`accord diff` judges changes to this contract under `compatibility: {compatibility}`.")
    say(f"{count(len(lines), 'clause')}, {len(plan.ledger.gaps())} not enforced.\n")
