from __future__ import annotations

import click

from accord.cli.common import Run, accord_command, vars_option
from accord.cli.terminal import print_json, progress, say
from accord.dbt.drafting.importer import Importer
from accord.dbt.project.process import Dbt
from accord.dbt.project.writing import write_all
from accord.diagnostics import count, display_path


@accord_command("import")
@click.option("--select", "-s", multiple=True, metavar="SELECTOR", help="As in dbt. Default: all.")
@click.option("--exclude", multiple=True, metavar="SELECTOR", help="As in dbt.")
@click.option("--profile", is_flag=True, help="Also suggest rules from the data, as comments.")
@click.option("--force", is_flag=True, help="Overwrite existing contracts.")
@vars_option
def command(
    run: Run,
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    profile: bool,
    force: bool,
    variables: str | None,
) -> None:
    """Draft contracts from built models, sources, seeds and snapshots."""
    selection = [
        *(["--select", *select] if select else []),
        *(["--exclude", *exclude] if exclude else []),
    ]
    with progress() as show:
        importer = Importer(Dbt(run.project, variables), force, profile, show)
        importer.run(selection)
    write_all(importer.changes)
    files = [display_path(change.path) for change in importer.changes]
    if run.format == "json":
        skipped = [{"name": name, "reason": reason} for name, reason in importer.skipped.items()]
        print_json({"files": files, "columns": importer.columns, "skipped": skipped})
        return
    for file in files:
        say(f"wrote {file}")
    for name, reason in importer.skipped.items():
        say(f"skipped {name}: {reason}")
    totals = f"{count(len(files), 'contract')} with {count(importer.columns, 'column')}"
    say(f"Drafted {totals}." + " Review them, then run `accord generate`." * bool(files))
