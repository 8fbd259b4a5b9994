from __future__ import annotations

from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path

import click

from accord.cli.common import FINDINGS, Run, accord_command, manifest_option, vars_option
from accord.cli.monitored import grace_option, judged, reading_history
from accord.cli.terminal import print_json, say
from accord.dbt.plan.fingerprints import BUILD
from accord.dbt.project.notifications import Notifications
from accord.dbt.project.process import Dbt
from accord.dbt.project.settings import read_settings
from accord.diagnostics import count, suggest
from accord.monitoring.alerts.notifier import Notifier, Post
from accord.monitoring.alerts.turn import taking_turn
from accord.monitoring.history import History, read_history
from accord.monitoring.status import ContractStatus
from accord.rules import rule_kinds
from accord.waiting import waiting


@accord_command("notify")
@click.option(
    "--digest", is_flag=True, help="Send a summary of the last 24 hours instead of alerts."
)
@click.option("--dry-run", is_flag=True, help="Print the messages, and send nothing.")
@grace_option
@manifest_option
@vars_option
def command(
    run: Run,
    digest: bool,
    dry_run: bool,
    grace: timedelta | None,
    manifest: Path | None,
    variables: str | None,
) -> int:
    """Tell owners what broke or recovered. Exit 1 if a message was not delivered."""
    dbt, settings = Dbt(run.project, variables), read_settings(run.project.root).notify
    with reading_history(dbt) as reading:
        plans = run.plans()

    def prepared(history: History) -> tuple[Notifier, list[Post]]:
        found = judged(run, plans, history, run.manifest(manifest))
        notifier = Notifier(found, history, settings, grace)
        return notifier, notifier.digests() if digest else notifier.due()

    notifier, posts = prepared(reading.result())
    _warn_of_unknown_rules(run, settings, notifier.statuses.values())
    if not dry_run and (posts or notifier.has_news):
        with taking_turn(dbt) as turn:
            if turn.last_recorded != notifier.history.last_alert_row:
                notifier, posts = prepared(read_history(dbt))
            with waiting("Sending the alerts"):
                notifier.deliver(posts, turn)
    # Sending metrics is not recorded, so it need not wait for another `notify`.
    metrics = notifier.metrics()
    if not dry_run:
        notifier.send(metrics)
    posts += metrics
    failed = sum(post.error is not None for post in posts)

    if run.format == "json":
        print_json({"messages": [post.data() for post in posts], **run.warnings()})
        return FINDINGS if failed else 0
    for post in posts:
        name, message = post.destination.name, post.message
        if post.error:
            say(f"not sent to {name} ({post.error}): {message.title}", err=True)
        else:
            say(f"To {name}:\n{message.text}\n" if dry_run else f"sent to {name}: {message.title}")
    outcome = "to send" if dry_run else "sent"
    say(
        f"{count(len(posts) - failed, 'message')} {outcome}."
        + (f" Not delivered: {failed}." if failed else "")
    )
    return FINDINGS if failed else 0


def _warn_of_unknown_rules(
    run: Run, settings: Notifications, statuses: Iterable[ContractStatus]
) -> None:
    """An unknown rule in a route only warns, since removing a rule must not stop every alert."""
    known = {BUILD, *rule_kinds(), *(rule.id for status in statuses for rule in status.rules)}
    for route in settings.routes:
        for name in (name for name in route.rules if name not in known):
            message = f"`{name}` is no rule's id or kind, so the route never hears of it."
            run.report.warn(route.rules_position, f"{message} {suggest(name, sorted(known))}")
