from __future__ import annotations

import click

from accord.cli.common import Run, accord_command, vars_option
from accord.cli.terminal import print_json, progress, say
from accord.dbt.drafting.importer import Importer, Survey
from accord.dbt.project.process import Dbt
from accord.dbt.project.writing import write_all
from accord.diagnostics import count, display_path, problem


@accord_command("import")
@click.option("--select", "-s", multiple=True, metavar="SELECTOR", help="As in dbt. Default: all.")
@click.option("--exclude", multiple=True, metavar="SELECTOR", help="As in dbt.")
@click.option("--profile", is_flag=True, help="Also suggest rules from the data, as comments.")
@click.option("--force", is_flag=True, help="Overwrite existing contracts.")
@click.option("--update", is_flag=True, help="Bring existing contracts' columns up to date.")
@click.option("--check", is_flag=True, help="With --update: write nothing, and exit 1 if due.")
@vars_option
def command(
    run: Run,
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    profile: bool,
    force: bool,
    update: bool,
    check: bool,
    variables: str | None,
) -> int:
    """Draft contracts from built models, sources, seeds and snapshots."""
    selection = [
        *(["--select", *select] if select else []),
        *(["--exclude", *exclude] if exclude else []),
    ]
    if (check and not update) or (update and (force or profile)):
        raise problem(None, "--check goes with --update, and --force and --profile go without it.")
    with progress() as show:
        show("Asking dbt what is selected")
        survey = Survey(Dbt(run.project, variables), selection, is_strict=not force)
    if update:
        from accord.cli.update import update_contracts

        return update_contracts(run, survey, check)
    with progress() as show:
        importer = Importer(survey, force, profile, show)
        importer.run()
    write_all(importer.changes)
    files = [display_path(change.path) for change in importer.changes]
    if run.format == "json":
        skipped = [{"name": name, "reason": reason} for name, reason in importer.skipped.items()]
        print_json({"files": files, "columns": importer.columns, "skipped": skipped})
        return 0
    for file in files:
        say(f"wrote {file}")
    for name, reason in importer.skipped.items():
        say(f"skipped {name}: {reason}")
    totals = f"{count(len(files), 'contract')} with {count(importer.columns, 'column')}"
    say(f"Drafted {totals}." + (" Review them, then run `accord generate`." if files else ""))
    for package, number in survey.left_out.items():
        say(f"The package {package} has {number} more. Draft them with --select package:{package}.")
    return 0
