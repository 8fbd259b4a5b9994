from __future__ import annotations

from datetime import date
from pathlib import Path

import click

from accord.changes import sides
from accord.changes.findings import BREAKING, WARNING
from accord.changes.gate import judge
from accord.changes.impact import affected_by
from accord.changes.report import LINES, as_data
from accord.cli.common import FINDINGS, Run, accord_command, manifest_option, today_option
from accord.cli.terminal import print_json
from accord.diagnostics import problem


@accord_command("diff", ("text", "json", "markdown", "github", "junit"))
@click.argument("paths", nargs=-1, metavar="[OLD NEW]", type=click.Path(path_type=Path))
@click.option("--base", metavar="GIT_REF", help="Compare the working tree with the merge base.")
@click.option(
    "--approved-by", multiple=True, metavar="TEAMS", help="Teams that approve, with commas."
)
@manifest_option
@today_option
def command(
    run: Run,
    paths: tuple[Path, ...],
    base: str | None,
    approved_by: tuple[str, ...],
    manifest: Path | None,
    today: date,
) -> int:
    """Judge changes to contracts. OLD and NEW are files or folders."""
    if len(paths) != (0 if base else 2):
        raise problem(None, "Give either OLD and NEW, or --base GIT_REF.")
    approved = [team for teams in approved_by for team in teams.split(",")]
    if base:
        new = run.contracts()
        old, relocate = sides.at_base(run.root, base, run.report)
        changes = judge(old, new, today, approved)
        sides.relocate_findings(changes, relocate)
    else:
        changes = judge(*sides.from_paths(paths[0], paths[1], run.report), today, approved)

    graph = run.manifest(manifest) if changes or manifest else None
    for change in changes:
        felt = [finding for finding in change.findings if finding.verdict in (BREAKING, WARNING)]
        if change.old and felt:
            change.affected = affected_by(change.old, {f.field for f in felt if f.field}, graph)
    if run.format == "json":
        print_json(as_data(changes) | run.warnings())
    else:
        click.echo("\n".join(LINES[run.format](changes)))
    return 0 if all(change.passes for change in changes) else FINDINGS
