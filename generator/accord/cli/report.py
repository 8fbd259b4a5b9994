from __future__ import annotations

from pathlib import Path

import click

from accord.cli.common import Run, accord_command, manifest_option, vars_option
from accord.cli.monitored import judged, reading_history
from accord.cli.terminal import print_json, say
from accord.dbt.plan.planner import plan_for_reading
from accord.dbt.project.process import Dbt
from accord.dbt.project.writing import write_all
from accord.diagnostics import InputError, count, display_path
from accord.monitoring.catalog.pages import catalog
from accord.monitoring.catalog.site import Site
from accord.monitoring.history import History

_DAYS_IN_CHARTS = 90


@accord_command("report")
@click.option(
    "--output",
    "folder",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write the catalog into.",
)
@click.option(
    "--offline", is_flag=True, help="Show the contracts without results. Needs no profile."
)
@manifest_option
@vars_option
def command(
    run: Run, folder: Path, offline: bool, manifest: Path | None, variables: str | None
) -> None:
    """Write a static catalog of the contracts, with their states, results and sunsets."""
    history, trouble = History(), "This catalog was made without asking the warehouse."
    if offline:
        plans = plan_for_reading(run.project, run.report)
    else:
        with reading_history(Dbt(run.project, variables), _DAYS_IN_CHARTS) as reading:
            plans = plan_for_reading(run.project, run.report)
        try:
            history, trouble = reading.result(), ""
        except InputError as error:
            trouble = "The warehouse could not be read when this catalog was made."
            run.report.warn(None, f"The catalog shows no results. {error.diagnostics[0].message}")
    # A consumer's own file gets no page. It is listed on the page of the contract that it reads.
    plans = [plan for plan in plans if plan.relation or not plan.contract.expects]
    graph = run.manifest(manifest)
    write_all(
        catalog(Site(plans, judged(run, plans, history, graph), history, graph, trouble), folder)
    )
    index = display_path(folder / "index.html")
    if run.format == "json":
        print_json({"index": index, "contracts": len(plans), **run.warnings()})
    else:
        say(f"The catalog of {count(len(plans), 'contract')} is at {index}")
