from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any

import click

from accord.cli.common import Run, accord_command, vars_option
from accord.cli.terminal import print_json, progress, say
from accord.dbt.drafting.importer import Importer
from accord.dbt.drafting.survey import Survey
from accord.dbt.project.process import Dbt
from accord.dbt.project.writing import write_all
from accord.diagnostics import count, display_path, problem
from accord.markup import one_line


@accord_command("import")
@click.option(
    "--select",
    "-s",
    multiple=True,
    metavar="SELECTOR",
    help="What to import, as dbt selectors such as orders or tag:finance. Default: everything in "
    "your own project.",
)
@click.option(
    "--exclude", multiple=True, metavar="SELECTOR", help="What to leave out, as dbt selectors."
)
@click.option(
    "--profile", is_flag=True, help="Also read the data, and suggest rules that fit it as comments."
)
@click.option("--force", is_flag=True, help="Overwrite existing contracts.")
@click.option("--update", is_flag=True, help="Bring existing contracts' columns up to date.")
@click.option(
    "--check",
    is_flag=True,
    help="With --update: write nothing, and exit 1 if a contract is out of date.",
)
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
    if check and (profile or not update):
        raise problem(None, "--check works only as `--update --check`, without --profile.")
    if update and force:
        raise problem(
            None, "--force drafts contracts anew, and --update edits them. Give only one."
        )
    with progress() as show:
        show("Asking dbt what is selected")
        survey = Survey(Dbt(run.project, variables), selection, is_strict=not force)
    if update:
        from accord.cli.update import add_suggestions, update_contracts

        return add_suggestions(run, survey) if profile else update_contracts(run, survey, check)
    with progress() as show:
        importer = Importer(survey, force, profile, show)
        importer.run()
    settings = importer.settings_change()
    write_all([*filter(None, [settings]), *importer.changes])
    if importer.overridden:
        names = ", ".join(sorted(importer.overridden))
        importer.notes.append(
            f"Some tests have other settings on the target {names}, so their rules say that under "
            "`targets`. Every other target gets production's rules."
        )
    if settings:
        importer.notes.append(
            f"accord.yml now lists {names} under `development_targets`, where contracts may relax "
            "their rules. Make sure that no target in that list is production."
        )
    if run.format == "json":
        print_json(_data(importer))
    else:
        _print(importer)
    return 0


def _data(importer: Importer) -> dict[str, Any]:
    outcomes = importer.outcomes.values()
    return {
        "files": [display_path(change.path) for change in importer.changes],
        "columns": importer.columns,
        "skipped": [{"name": name, "reason": reason} for name, reason in importer.skipped.items()],
        "safe_to_delete": [
            {"relation": o.relation, "test": o.test.node["name"], "file": at.file, "line": at.line}
            for o in importer.deletable()
            if (at := o.test.position)
        ],
        "unconverted": [
            {"relation": o.relation, "test": o.test.node["name"], "reason": o.reason}
            for o in outcomes
            if o.reason
        ],
        "notes": importer.notes,
    }


def _print(importer: Importer) -> None:
    data = _data(importer)
    for file in data["files"]:
        say(f"wrote {file}")
    for name, reason in importer.skipped.items():
        say(f"skipped {name}: {reason}")
    for test in data["unconverted"]:
        say(f"not converted: {test['test']}, of {test['relation']}: {one_line(test['reason'])}")
    safe: dict[tuple[str, str], list[str]] = defaultdict(list)
    for test in data["safe_to_delete"]:
        safe[test["relation"], test["file"]].append(test["test"])
    found = Counter(outcome.relation for outcome in importer.outcomes.values())
    left = Counter(test["relation"] for test in data["unconverted"])
    for (relation, file), names in safe.items():
        which = "all but those that were not converted" if left[relation] else "all"
        which = which if len(names) + left[relation] == found[relation] else ", ".join(names)
        say(f"safe to delete: {count(len(names), 'test')} of {relation} in {file} ({which})")
    for note in importer.notes:
        say(note)
    totals = f"{count(len(data['files']), 'contract')} with {count(importer.columns, 'column')}"
    if tests := len(importer.outcomes):
        totals += f", and converted {tests - len(data['unconverted'])} of {count(tests, 'test')}"
    if data["files"]:
        say(f"Drafted {totals}. Review them, then run `accord generate`.")
    else:
        say("No contract was drafted.")
    if data["unconverted"]:
        say("Keep the tests that were not converted. dbt runs them as before.")
    if safe:
        say("After you delete tests, run `accord generate` again, so that rules take their place.")
    for package, number in importer.survey.left_out.items():
        fix = f"To draft contracts for the package, add --select package:{package}."
        say(f"Left out {count(number, 'relation')} of the package {package}. {fix}")
