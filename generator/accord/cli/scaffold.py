from __future__ import annotations

from dataclasses import replace

import click

from accord.cli.common import Run, accord_command, adapter_option, named
from accord.cli.terminal import print_json, say
from accord.contract.model import Status
from accord.dbt.drafting.scaffold import scaffold
from accord.dbt.plan.relations import Relations
from accord.dbt.project.resources import Inventory
from accord.dbt.project.settings import read_settings
from accord.dbt.project.writing import write_all
from accord.diagnostics import Report, display_path, problem


@accord_command("scaffold")
@click.argument("contract")
@adapter_option
def command(run: Run, contract: str, adapters: tuple[str, ...]) -> None:
    """Write an empty model, or a source entry, for a contract that has none."""
    project, every = run.project, [c for c in run.contracts() if c.resource or not c.expects]
    inventory = Inventory(project, run.report, frozenset())
    run.report.stop_on_errors()
    # A draft can have a model before it comes into force.
    active = [replace(c, status=Status.ACTIVE) for c in every if c.status is not Status.RETIRED]
    relations = Relations(inventory, active, Report(), True)
    chosen = named(active, contract)
    lacking = [found for found in chosen if not relations.has_resource(found)]
    if not lacking:
        raise problem(
            chosen[0].position, f"`{contract}` has its relation already, so nothing is written."
        )
    warehouses = (
        read_settings(project.root).completed(project, adapters).warehouses(project, run.report)
    )
    changes = [scaffold(c, len(relations.majors_of(c)) > 1, inventory, warehouses) for c in lacking]
    write_all(changes)
    files = [display_path(change.path) for change in changes]
    if run.format == "json":
        print_json({"files": files})
        return
    for file in files:
        say(f"created {file}")
    say("Run `accord generate`, and then `dbt build`.")
