from __future__ import annotations

from datetime import timedelta
from pathlib import Path

import click

from accord.cli.common import FINDINGS, Run, accord_command, manifest_option, named, vars_option
from accord.cli.monitored import grace_option, judged, reading_history
from accord.cli.terminal import print_json, say
from accord.dbt.project.process import Dbt
from accord.diagnostics import suggest
from accord.monitoring.report import LINES, status_data
from accord.monitoring.status import BROKEN, STATES, UNKNOWN


def _parse_states(text: str) -> frozenset[str]:
    states = frozenset(filter(None, (state.strip().lower() for state in text.split(","))))
    for state in sorted(states.difference(STATES)) if states else [text]:
        raise ValueError(f"`{state}` is not a state. {suggest(state, STATES)}")
    return states


@accord_command("status", ("text", "json", "junit", "prometheus"))
@click.argument("contract", required=False)
@click.option(
    "--fail-on",
    type=_parse_states,
    metavar="STATES",
    default=f"{BROKEN},{UNKNOWN}",
    help="The states for which to exit 1, separated by commas: any of valid, warning, broken and "
    "unknown. Default: broken,unknown.",
)
@grace_option
@manifest_option
@vars_option
def command(
    run: Run,
    contract: str | None,
    fail_on: frozenset[str],
    grace: timedelta | None,
    manifest: Path | None,
    variables: str | None,
) -> int:
    """Show whether each contract holds. Exit 1 if one is broken or unknown.

    It reads the results that `dbt build` recorded, and runs no test. CONTRACT is a contract's name
    or file. Without it, every contract is shown.
    """
    with reading_history(Dbt(run.project, variables)) as history:
        plans = run.plans()
        contracts = [plan.contract for plan in plans]
        chosen = set(map(id, named(contracts, contract) if contract else contracts))
    # A contract's state depends on the contracts upstream, so all contracts are judged.
    every = judged(run, plans, history.result(), run.manifest(manifest))
    found = [status for status in every if id(status.contract) in chosen]
    if run.format == "json":
        print_json({"contracts": [status_data(status) for status in found]})
    else:
        click.echo("\n".join(LINES[run.format](found)))
    if not found and run.format == "text":
        say("No contract in force was found, so nothing is checked. `accord explain` says why.")
    counted = (s for s in found if not (grace and s.status == UNKNOWN and s.is_awaited(grace)))
    return FINDINGS if any(status.status in fail_on for status in counted) else 0
