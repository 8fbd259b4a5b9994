"""What `accord import --update` prints."""

from __future__ import annotations

from typing import Any

from accord.changes.compare import compare
from accord.changes.findings import BREAKING, DOCUMENTATION, KINDS, verdict_name
from accord.cli.common import FINDINGS, Run
from accord.cli.terminal import print_json, say
from accord.dbt.drafting.advice import Adviser
from accord.dbt.drafting.survey import Survey
from accord.dbt.drafting.updater import Update, Updater
from accord.dbt.project.writing import write_all
from accord.diagnostics import count, display_path
from accord.markup import one_line
from accord.yamltree.emit import inline

_NO_CONTRACTS = "Nothing that is selected has a contract. Draft some with `accord import`."


def update_contracts(run: Run, survey: Survey, check: bool) -> int:
    updater = Updater(survey)
    updater.run()
    if not check:
        write_all(updater.changes)
    listed = [_data(update, run.compatibility(update.old)) for update in updater.updates]
    if run.format == "json":
        skipped = [{"name": name, "reason": reason} for name, reason in updater.skipped.items()]
        files = [display_path(change.path) for change in updater.changes]
        print_json({"files": files, "contracts": listed, "skipped": skipped})
    elif survey.covered.keys().isdisjoint(survey.ids):
        say(_NO_CONTRACTS)
    else:
        _print(listed, updater.skipped, check)
    return FINDINGS if (check and listed) or updater.skipped else 0


def add_suggestions(run: Run, survey: Survey) -> int:
    adviser = Adviser(survey)
    adviser.run()
    write_all(adviser.changes)
    files = [display_path(change.path) for change in adviser.changes]
    if run.format == "json":
        skipped = [{"name": name, "reason": reason} for name, reason in adviser.skipped.items()]
        ideas = [
            {"contract": contract.name, "rule": idea.rule, "evidence": idea.evidence}
            for contract, found in adviser.suggested
            for idea in found
        ]
        print_json({"files": files, "suggestions": ideas, "skipped": skipped})
        return FINDINGS if skipped else 0
    for contract, found in adviser.suggested:
        say(f"suggested for {contract.title}, in {contract.position.file}")
        for idea in found:
            say(f"  - {inline(idea.rule)}  # {idea.evidence}")
    for name, reason in adviser.skipped.items():
        say(f"skipped {name}: {reason}")
    if files:
        say("Uncomment the rules that you want in those files, and run `accord generate`.")
    elif survey.covered.keys().isdisjoint(survey.ids):
        say(_NO_CONTRACTS)
    elif not adviser.skipped:
        say("The data suggests no further rule.")
    return FINDINGS if adviser.skipped else 0


def _data(update: Update, mode: str) -> dict[str, Any]:
    judged = ((f, KINDS[f.id].verdicts.under(mode)) for f in compare(update.old, update.new))
    return {
        "name": update.old.name,
        "file": update.old.position.file,
        "changes": [
            {"id": finding.id, "verdict": verdict, "message": finding.summary}
            for finding, verdict in judged
            if verdict != DOCUMENTATION
        ],
        "dropped_rules": update.dropped_rules,
        "renamed": update.edit.renamed,
        "marked_sensitive": list(update.edit.marked),
    }


def _print(listed: list[dict[str, Any]], skipped: dict[str, str], check: bool) -> None:
    for contract in listed:
        say(f"{'out of date:' if check else 'updated'} {contract['file']}")
        for change in contract["changes"]:
            verdict = verdict_name(change["verdict"])
            say(f"  {verdict} [{change['id']}] {one_line(change['message'])}")
        for old, new in contract["renamed"].items():
            fix = f"If your dbt YAML lists {old}, rename it there too."
            say(f"  {old} is now {new}, and keeps its rules. {fix}")
        if marked := contract["marked_sensitive"]:
            say(f"  made sensitive, to match dbt's YAML: {', '.join(marked)}")
        if rules := contract["dropped_rules"]:
            verb = "would drop" if check else "dropped"
            say(f"  {verb} the rules of removed columns: {', '.join(rules)}")
    for name, reason in skipped.items():
        say(f"skipped {name}: {reason}")
    verdicts = [change["verdict"] for contract in listed for change in contract["changes"]]
    if BREAKING in verdicts:
        say(f"The gate will call {count(verdicts.count(BREAKING), 'change')} breaking.")
    if check and listed:
        say("Run `accord import --update`.")
    elif listed:
        step = "Raise each updated contract's minor version."
        if BREAKING in verdicts:
            step = "Run `accord diff --base main`, and follow its steps for the version and notice."
        say(f"{step} Then run `accord generate` and `dbt build`.")
        say(
            "If another model with a contract reads an updated model with `select *`, run "
            "`accord import --update` again after that build."
        )
    elif not skipped:
        say("Every contract's columns are up to date.")
