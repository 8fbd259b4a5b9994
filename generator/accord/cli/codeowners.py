from __future__ import annotations

import click

from accord.changes.codeowners import owners_by_path
from accord.changes.git import repository_root
from accord.cli.common import Run, accord_command
from accord.cli.terminal import print_json, say
from accord.dbt.project.settings import read_settings


@accord_command("codeowners")
@click.option(
    "--org",
    metavar="NAME",
    help="Your organization on GitHub or GitLab. Teams are written as @NAME/team.",
)
def command(run: Run, org: str | None) -> None:
    """Print CODEOWNERS lines for the contracts' owners and approvers."""
    settings, repository = read_settings(run.root), repository_root(run.root) or run.root
    owners = owners_by_path(run.contracts(), settings, run.root, repository, org, run.report)
    if run.format == "json":
        print_json({"owners": owners})
        return
    for path, handles in owners.items():
        say(f"{path} {' '.join(handles)}")
