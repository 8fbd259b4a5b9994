from __future__ import annotations

from pathlib import Path

import click

from accord.changes.git import repository_root, untracked
from accord.cli.common import FINDINGS, Run, accord_command, adapter_option
from accord.cli.terminal import diagnostics_data, print_diff, print_json, say
from accord.dbt.plan.planner import Plan, plan_project
from accord.dbt.project.manifest import forget_partial_parse
from accord.dbt.project.settings import SETTINGS_FILE
from accord.dbt.project.writing import FileChange, one_at_a_time, write_all
from accord.diagnostics import Diagnostic, Position, count, display_path
from accord.waiting import waiting


@accord_command("generate", ("text", "json", "github"))
@click.option(
    "--check",
    is_flag=True,
    help="Write nothing. Show what would change, and exit 1 if anything would.",
)
@click.option(
    "--strict",
    is_flag=True,
    help="Write nothing and exit 1 if some line of a contract can't be enforced.",
)
@click.option(
    "--pre-commit",
    is_flag=True,
    help="For a git hook: exit 1 if this changed a file, or if a generated file has not been "
    "added to git.",
)
@adapter_option
def command(
    run: Run, check: bool, strict: bool, pre_commit: bool, adapters: tuple[str, ...]
) -> int:
    """Write contracts into the dbt project's YAML, as tests and config."""
    click.get_current_context().with_resource(one_at_a_time(run.project.root))
    with waiting("Reading the contracts and the project"):
        plan = plan_project(run.project, run.report, adapters, brief=True)
    active = [contract for contract in plan.contracts if contract.relation]
    gaps = [
        Diagnostic(line.clause.position, f"`{line.clause.name}` is not enforced. {line.reason}")
        for contract in active
        for line in contract.ledger.gaps()
    ]
    refused = strict and bool(gaps)
    changes = plan.changes()
    if not check:
        changes = [] if refused else changes + plan.settings_changes()
        write_all(changes)
        if len(changes) > 1:
            forget_partial_parse(run.project)
    if plan.settings:
        plan.settings.check_syntax(run.report)
    if active and not run.project.lists_accord:
        message = "The dbt package is missing. Add Accord to packages.yml, then run `dbt deps`."
        run.report.warn(None, message)

    forgotten = _untracked(plan) if pre_commit else []
    for path in forgotten:
        run.report.warn(
            Position(display_path(path)),
            "git lacks this file. Add it to the commit with `git add`.",
        )

    tests = sum(contract.tests for contract in active)
    if run.format == "json":
        files = [{"path": display_path(c.path), "change": _verb(c)} for c in changes]
        totals = {"contracts": len(active), "tests": tests, "files": files}
        print_json({**totals, "not_enforced": diagnostics_data(gaps), **run.warnings()})
    else:
        run.print("error", gaps if strict else [])
        for change in changes:
            _print_change(run, change, check)
        outcome = _outcome(len(changes), check, refused)
        say(f"{count(len(active), 'contract')}, {count(tests, 'test')}. {outcome}")
        if gaps:
            step = "To accept that, leave out --strict." if strict else "`accord explain` says why."
            say(f"Not enforced: {count(len(gaps), 'clause')}. {step}")
        if not plan.contracts and not changes:
            say("The project has no contracts. Draft some with `accord import`.")
        elif not active and not changes:
            say("No contract is in force. `accord explain` says why.")
    return FINDINGS if refused or forgotten or ((check or pre_commit) and changes) else 0


def _untracked(plan: Plan) -> list[Path]:
    """The generated files that git does not track. pre-commit would not notice those."""
    planned = [contract for contract in plan.contracts if contract.relation]
    entries = (
        c.relation.resource.file
        for c in planned
        if c.relation and not c.relation.resource.project.parent
    )
    files = [*(file.path for file in entries if file), *plan.whole_files()]
    files.append(plan.project.root / SETTINGS_FILE)
    repository = repository_root(plan.project.root)
    return untracked(repository, (file for file in files if file.exists())) if repository else []


def _print_change(run: Run, change: FileChange, check: bool) -> None:
    name = display_path(change.path)
    if not check:
        say(f"{_verb(change)} {name}")
    elif run.format == "github":
        run.print("error", [Diagnostic(Position(name), "Out of date. Run `accord generate`.")])
    else:
        print_diff(change)


def _verb(change: FileChange) -> str:
    return "created" if change.old is None else "deleted" if change.new is None else "updated"


def _outcome(changed: int, check: bool, refused: bool) -> str:
    if check and changed:
        return f"Out of date: {count(changed, 'file')}. Run `accord generate`."
    if refused and not check:
        return "Nothing was written."
    return f"Changed {count(changed, 'file')}." if changed else "Everything is up to date."
