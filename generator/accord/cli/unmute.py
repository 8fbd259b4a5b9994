from __future__ import annotations

import click

from accord.cli.common import Run, accord_command, vars_option
from accord.cli.mute import in_force, record, rule_option
from accord.cli.terminal import print_json, say
from accord.dbt.project.process import Dbt
from accord.diagnostics import count
from accord.monitoring.history import read_history


@accord_command("unmute")
@click.argument("contract")
@rule_option
@vars_option
def command(run: Run, contract: str, rule: str | None, variables: str | None) -> None:
    """Lift a contract's mutes, or one rule's."""
    plans, dbt = in_force(run, contract, rule), Dbt(run.project, variables)
    history = read_history(dbt)
    mutes = [(node_id, mute) for node_id in plans for mute in history.mutes(node_id)]
    lifted = [
        (node_id, mute.rule, None, "") for node_id, mute in mutes if rule in (None, mute.rule)
    ]
    if lifted:
        record(dbt, history, lifted)
    if run.format == "json":
        print_json({"lifted": len(lifted)})
        return
    left = len(mutes) - len(lifted)
    say(f"Lifted {count(len(lifted), 'mute')}." + (f" Still in force: {left}." if left else ""))
