from __future__ import annotations

from datetime import date
from pathlib import Path

import click

from accord.changes import report
from accord.changes.approvals import Approvals
from accord.changes.comment import as_markdown
from accord.changes.gitlab import reviewers
from accord.changes.sides import from_git, from_paths
from accord.cli.common import FINDINGS, Run, accord_command, manifest_option, today_option
from accord.cli.gated import changes_with_impact, send, split
from accord.cli.terminal import print_json, say
from accord.diagnostics import problem
from accord.waiting import waiting

_LINES = {
    "text": report.as_text,
    "markdown": as_markdown,
    "github": report.as_github,
    "junit": report.as_junit,
}


@accord_command("diff", ("text", "json", "markdown", "github", "junit"))
@click.argument("paths", nargs=-1, metavar="[OLD NEW]", type=click.Path(path_type=Path))
@click.option(
    "--base",
    metavar="GIT_REF",
    help="Compare your files with the commit at which you branched from this ref, such as main.",
)
@click.option(
    "--approved-by",
    multiple=True,
    metavar="TEAMS",
    help="The teams that have approved the change, separated by commas.",
)
@click.option(
    "--reviewed-by",
    multiple=True,
    metavar="LOGINS",
    help="The logins that have approved, separated by commas. Each counts for its teams, which "
    "accord.yml lists under `teams`.",
)
@click.option(
    "--notify", is_flag=True, help="Send a message to each consumer that the change affects."
)
@manifest_option
@today_option
def command(
    run: Run,
    paths: tuple[Path, ...],
    base: str | None,
    approved_by: tuple[str, ...],
    reviewed_by: tuple[str, ...],
    notify: bool,
    manifest: Path | None,
    today: date,
) -> int:
    """Judge changes to contracts, and block those that would break a reader.

    Give either --base, or OLD and NEW, which are two contract files or two folders.
    """
    if len(paths) != (0 if base else 2):
        raise problem(None, "Give either OLD and NEW, or --base GIT_REF.")
    with waiting("Reading the old and the new contracts"):
        if base:
            sides = from_git(run.root, base, run.report)
        else:
            sides = from_paths(paths[0], paths[1], run.nearest_settings(), run.report)
    settings = sides.judge.settings
    has_reviewed = reviewers(split(reviewed_by), run.report)
    approvals = Approvals(settings.teams, split(approved_by), has_reviewed)
    with waiting("Judging the changes, and following them downstream"):
        changes = changes_with_impact(run, sides, approvals, manifest, today)

    posts, arrived = [], True
    if notify:
        from accord.cli.proposals import proposals

        posts = list(proposals(changes, settings.notify, None, run.report))
        arrived = send(run, posts)
    if run.format == "json":
        told = {"messages": [post.data() for post in posts]} if notify else {}
        print_json(report.as_data(changes) | told | run.warnings())
    else:
        click.echo("\n".join(_LINES[run.format](changes)))
        for post in (post for post in posts if not post.error):
            say(f"sent to {post.destination.name}: {post.message.title}", err=True)
    return 0 if arrived and all(change.passes for change in changes) else FINDINGS
