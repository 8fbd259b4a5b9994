"""What `accord import --update` prints."""

from __future__ import annotations

from typing import Any

from accord.changes.compare import compare
from accord.changes.findings import BREAKING, DOCUMENTATION, KINDS
from accord.cli.common import FINDINGS, Run
from accord.cli.terminal import print_json, say
from accord.dbt.drafting.advice import Adviser
from accord.dbt.drafting.survey import Survey
from accord.dbt.drafting.updater import Update, Updater
from accord.dbt.project.writing import write_all
from accord.diagnostics import count, display_path
from accord.markup import one_line
from accord.yamltree.emit import inline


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
        say("Uncomment those that are promises, and run `accord generate`.")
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
            say(f"  {change['verdict']} [{change['id']}] {one_line(change['message'])}")
        for old, new in contract["renamed"].items():
            say(f"  {old} is now {new}, which keeps its rules. Rename it in dbt's YAML too.")
        if marked := contract["marked_sensitive"]:
            say(f"  sensitive in dbt's YAML: {', '.join(marked)}")
        if rules := contract["dropped_rules"]:
            say(f"  {'would drop' if check else 'dropped'} with their columns: {', '.join(rules)}")
    for name, reason in skipped.items():
        say(f"skipped {name}: {reason}")
    verdicts = [change["verdict"] for contract in listed for change in contract["changes"]]
    if BREAKING in verdicts:
        say(f"The gate will call {count(verdicts.count(BREAKING), 'change')} breaking.")
    if check and listed:
        say("Run `accord import --update`.")
    elif listed:
        say("Set each contract's version, then run `accord generate` and `dbt build`.")
        say(
            "A model that selects `*` from these gets their new columns only in that build. "
            "If you have one, run `accord import --update` again afterwards."
        )
    elif not skipped:
        say("Every contract's columns are up to date.")
