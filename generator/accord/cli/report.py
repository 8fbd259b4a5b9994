from __future__ import annotations

from pathlib import Path

import click

from accord.cli.common import Run, accord_command, manifest_option, vars_option
from accord.cli.terminal import print_json, say
from accord.dbt.project.process import Dbt
from accord.dbt.project.writing import write_all
from accord.diagnostics import InputError, count, display_path
from accord.monitoring.catalog.pages import catalog
from accord.monitoring.history import History, read_history
from accord.monitoring.status import statuses

_DAYS_IN_CHARTS = 366


@accord_command("report")
@click.option(
    "--output",
    "folder",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The catalog's folder.",
)
@click.option("--offline", is_flag=True, help="Render the contracts without asking the warehouse.")
@manifest_option
@vars_option
def command(
    run: Run, folder: Path, offline: bool, manifest: Path | None, variables: str | None
) -> None:
    """Write a static catalog of the contracts."""
    plans, history = run.plans(), History()
    try:
        history = history if offline else read_history(Dbt(run.project, variables), _DAYS_IN_CHARTS)
    except InputError as error:
        run.report.warn(None, f"The catalog shows no results. {error.diagnostics[0].message}")
    write_all(catalog(plans, statuses(plans, history, run.manifest(manifest)), history, folder))
    index = display_path(folder / "index.html")
    if run.format == "json":
        print_json({"index": index, "contracts": len(plans), **run.warnings()})
    else:
        say(f"The catalog of {count(len(plans), 'contract')} is at {index}")
