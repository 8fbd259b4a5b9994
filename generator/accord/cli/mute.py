from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone

import click

from accord.cli.common import Run, accord_command, vars_option
from accord.cli.terminal import print_json, say
from accord.contract.quantities import parse_timestamp
from accord.dbt.plan.fingerprints import BUILD
from accord.dbt.plan.planner import ContractPlan
from accord.dbt.project.process import Dbt
from accord.diagnostics import problem, suggest
from accord.monitoring.history import History, Mute, read_history, stored
from accord.monitoring.wording import mute_text, when
from accord.rules.base import kind_of

rule_option = click.option(
    "--rule",
    metavar="ID",
    help="Only this rule, by the id that `accord status` shows, such as amount.range. Default: "
    "the whole contract.",
)


def _parse_until(text: str) -> datetime:
    """A date means the end of that day, and a time without a zone is in UTC."""
    until = parse_timestamp(text)
    if not 1000 < until.year < 9000:
        raise ValueError("That is too far from today. Give a nearer date.")
    until += timedelta(days=0 if re.search(r"\d:\d|[ap]m\b", text.lower()) else 1)
    return until.astimezone(timezone.utc) if until.tzinfo else until.replace(tzinfo=timezone.utc)


def in_force(run: Run, name: str, rule: str | None) -> dict[str, ContractPlan]:
    """The contracts that have the rule, by dbt node."""
    plans = {plan.relation.node_id: plan for plan in run.plans(name) if plan.relation}
    if not plans:
        raise problem(None, f"`{name}` is not in force, so it has no alerts.")
    ids = dict.fromkeys(i for plan in plans.values() for i in _rule_ids(plan))
    if rule and rule not in ids:
        raise problem(None, f"`{name}` has no rule `{rule}`. {suggest(rule, ids)}")
    return {node: plan for node, plan in plans.items() if rule in (None, *_rule_ids(plan))}


def record(
    dbt: Dbt, history: History, mutes: Sequence[tuple[str, str | None, datetime | None, str]]
) -> None:
    """Stores mutes as (node, rule, end, reason). A row without an end lifts the earlier mute."""
    rows = [
        {
            "node_id": node_id,
            "relation_name": history.relations.get(node_id),
            "rule_id": rule,
            "muted_until": until and stored(until),
            "reason": reason,
        }
        for node_id, rule, until, reason in mutes
    ]
    list(dbt.operation("accord.append_rows", {"table": "accord_mutes", "rows": rows}))


def _rule_ids(plan: ContractPlan) -> list[str]:
    about_runs = [rule.id for rule in plan.contract.rules if kind_of(rule).judges_runs]
    return [*(check.id for check in plan.checks), *about_runs, BUILD]


@accord_command("mute")
@click.argument("contract")
@rule_option
@click.option(
    "--until",
    required=True,
    type=_parse_until,
    metavar="DATE",
    help="When the mute ends: a day, which is included, or a time such as '2030-01-31 08:00'. It "
    "is in UTC unless it has a zone.",
)
@click.option(
    "--reason",
    required=True,
    metavar="TEXT",
    help="Why the alerts are muted. `accord status` and the catalog show it.",
)
@vars_option
def command(
    run: Run, contract: str, rule: str | None, until: datetime, reason: str, variables: str | None
) -> None:
    """Silence a contract's alerts for a time. Its rules still run, and can still fail."""
    plans = in_force(run, contract, rule)
    if not 0 < len(reason.strip()) <= 1000:
        raise problem(None, "Give a --reason of 1,000 characters at most.")
    dbt = Dbt(run.project, variables)
    history = read_history(dbt)
    if until <= history.now:
        raise problem(None, f"{when(until)} has passed. Give a later --until.")
    record(dbt, history, [(node_id, rule, until, reason.strip()) for node_id in plans])
    titles = [plan.contract.title for plan in plans.values()]
    if run.format == "json":
        print_json({"muted": titles, "rule": rule, "until": until.isoformat()})
    else:
        say(f"{', '.join(titles)}: {mute_text(Mute(rule, until, reason.strip()))}")
