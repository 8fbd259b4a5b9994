from __future__ import annotations

from datetime import date
from pathlib import Path

import click

from accord.changes.sunsets import check_versions
from accord.cli.common import Run, accord_command, today_option
from accord.cli.terminal import print_json, say
from accord.dbt.plan.planner import check_project
from accord.diagnostics import count
from accord.formats.files import find_files, read_contracts


@accord_command("lint", ("text", "json", "github"))
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@today_option
def command(run: Run, paths: tuple[Path, ...], today: date) -> None:
    """Check contracts. With PATHS, no dbt project is needed."""
    if paths:
        contracts = read_contracts(find_files(paths), run.report)
        run.report.stop_on_errors()
    else:
        contracts = check_project(run.project, run.report)
    check_versions(contracts, today, not any(map(Path.is_file, paths)), run.report)
    run.report.stop_on_errors()
    if run.format == "json":
        listed = [{"name": c.name, "file": c.position.file} for c in contracts]
        print_json({"contracts": listed, "errors": [], **run.warnings()})
    else:
        say(f"Checked {count(len(contracts), 'contract')}: no errors.")
