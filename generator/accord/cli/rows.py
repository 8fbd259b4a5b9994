from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

import click

from accord.cli.common import Run, accord_command, vars_option
from accord.cli.terminal import print_json, print_table, say
from accord.contract.quantities import exact_number
from accord.dbt.offenders import Offence, RowsRequest, offences
from accord.dbt.plan.planner import ContractPlan
from accord.dbt.project.process import Dbt
from accord.diagnostics import problem, suggest, with_limit
from accord.monitoring.history import read_history
from accord.monitoring.rules import RuleStatus, build_status

_FROM_QUERY = "The last build was stopped, so these rows come from running the model's query again."


@accord_command("rows")
@click.argument("contract")
@click.argument("rule", required=False)
@click.option(
    "--limit",
    type=click.IntRange(1, 100_000),
    metavar="N",
    default=20,
    help="The most rows to show for each rule. Default: 20.",
)
@click.option(
    "--columns",
    metavar="NAMES",
    help="The columns to show, separated by commas, or `all`. Default: the key and the columns "
    "that the rule checks. In JSON, all.",
)
@click.option(
    "--sql",
    "only_sql",
    is_flag=True,
    help="Print the query that finds the rows, instead of the rows.",
)
@click.option(
    "--reveal",
    is_flag=True,
    help="Show the values of sensitive columns, which are otherwise withheld.",
)
@vars_option
def command(
    run: Run,
    contract: str,
    rule: str | None,
    limit: int,
    columns: str | None,
    only_sql: bool,
    reveal: bool,
    variables: str | None,
) -> None:
    """Show the rows that break a contract's rules.

    CONTRACT is a contract's name or file. RULE is a rule's id, such as amount.range, or the name
    of its dbt test. Without RULE, every broken rule is shown.
    """
    dbt, is_requeried = Dbt(run.project, variables), False
    found: list[Offence] = []
    for plan, names in _chosen(run, contract, rule):
        build = _stopped_build(plan, dbt)
        is_stopped = build is not None
        if build and build.code == "model-contract":
            fix = "To see how the columns differ, run: accord import --update --check"
            found.append(_about_the_build(f"{build.message}. {fix}"))
            continue
        from_query = is_stopped or (
            plan.entry is not None and plan.entry.materialized == "ephemeral"
        )
        is_requeried |= is_stopped
        own = list(offences(plan, RowsRequest(names, limit, reveal, only_sql, from_query), dbt))
        if build and build.verdict and not own:
            own = [_about_the_build(f"{build.message}, but the query's rows break no rule now")]
        found += own
    found = _narrowed(found, columns or ("all" if run.format == "json" else None))
    if run.format == "json":
        print_json({"rules": list(map(_data, found)), "from_query": is_requeried})
        return
    if is_requeried:
        say(f"-- {_FROM_QUERY}" if only_sql else _FROM_QUERY)
    for offence in found:
        _print(offence, only_sql, limit)
    if not found:
        say(f"No rule of {contract} is broken now.", err=only_sql)


def _chosen(run: Run, contract: str, rule: str | None) -> Iterator[tuple[ContractPlan, list[str]]]:
    plans = [plan for plan in run.plans(contract) if plan.relation]
    if not plans:
        raise problem(None, f"`{contract}` is not in force, so nothing checks it.")
    # The name of a combined scan, or a stopped build, stands for all the rules.
    if rule is None or rule == "build" or rule.endswith("__scan"):
        yield from ((plan, []) for plan in plans)
        return
    chosen = [(p, [c.name for c in p.checks if c.answers_to(rule)]) for p in plans]
    if not any(names for _, names in chosen):
        ids = dict.fromkeys(check.id for plan in plans for check in plan.checks)
        raise problem(
            None, f"`{contract}` has no rule `{rule}` that a query checks. {suggest(rule, ids)}"
        )
    yield from ((plan, names) for plan, names in chosen if names)


def _narrowed(found: list[Offence], columns: str | None) -> list[Offence]:
    """Keeps only the chosen columns. Rows that have none of those columns are left whole."""
    chosen = [name.strip().lower() for name in (columns or "").split(",") if name.strip()]
    if chosen == ["all"]:
        return found
    known = {name.lower() for one in found if one.counts_rows for name in (one.rows or [{}])[0]}
    for name in (name for name in chosen if known and name not in known):
        raise problem(None, f"The rows have no column `{name}`. {suggest(name, sorted(known))}")
    narrowed = []
    for offence in found:
        present = {name.lower(): name for name in (offence.rows or [{}])[0]}
        kept = [present[name] for name in chosen or offence.telling if name in present]
        rows = [{name: row[name] for name in kept} for row in offence.rows]
        narrowed.append(replace(offence, rows=rows) if kept and offence.counts_rows else offence)
    return narrowed


def _stopped_build(plan: ContractPlan, dbt: Dbt) -> RuleStatus | None:
    """The last build, if a breach stopped it before its rows were stored.

    Under `block`, a build without a recorded result counts too, since it may have been stopped.
    """
    assert plan.relation
    if not plan.can_stop_builds:
        return None
    build = build_status(read_history(dbt), plan.relation.node_id)
    return build if build.verdict == "fail" or (build.verdict is None and plan.blocks) else None


def _about_the_build(message: str) -> Offence:
    return Offence("build", "fail", message, None, None, None, "", [], counts_rows=False)


def _data(offence: Offence) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if not isinstance(value, Decimal):
            return value
        return exact_number(value) if value.is_finite() else str(value)

    numbers = {key: getattr(offence, key) for key in ("measured", "baseline")}
    return {
        **{key: getattr(offence, key) for key in ("id", "status", "message", "limit", "sql")},
        **{key: plain(Decimal(text)) if text else None for key, text in numbers.items()},
        "rows": [{name: plain(value) for name, value in row.items()} for row in offence.rows],
    }


def _print(offence: Offence, only_sql: bool, limit: int) -> None:
    if not offence.sql:
        say(f"{'-- ' if only_sql else ''}{offence.status} {offence.id}: {offence.message}")
        return
    if only_sql:
        say(f"-- {' '.join(offence.id.split())}\n{offence.sql.strip()};")
        return
    say(f"{offence.status} {offence.id}: {with_limit(offence.message or '', offence.limit)}")
    if offence.rows:
        print_table(offence.rows)
    if len(offence.rows) == limit:
        say(f"These are the first {limit}. Give --limit for more.")
    say()
