"""Tells consumers of a change that would reach them, before it is merged."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from accord.changes.findings import BLOCKER, BREAKING, RISKY, verdict_name
from accord.changes.gate import Change
from accord.dbt.dependents import Affected
from accord.dbt.project.notifications import Notifications
from accord.diagnostics import Report
from accord.markup import shortened
from accord.monitoring.alerts.delivery import Courier
from accord.monitoring.alerts.errors import DeliveryError
from accord.monitoring.alerts.messages import Message
from accord.monitoring.alerts.notifier import Post
from accord.monitoring.alerts.routes import Destination, of_consumer
from accord.monitoring.contacts import owner_text
from accord.monitoring.history import History

_MOST_LINES, _MOST_AT_ONCE = 10, 32


def proposals(
    changes: Sequence[Change], settings: Notifications, link: str | None, report: Report
) -> Iterator[Post]:
    """One message for each changed contract and destination."""
    for change in changes:
        theirs: dict[Destination, list[Affected]] = {}
        for entry in change.impact.entries:
            if entry.affected is False or entry.consumer is None:
                continue
            destinations = of_consumer(entry.consumer, settings, entry.kind == "consumer")
            if not destinations and entry.kind == "consumer":
                fix = "Add one under `notify`, and merge that first."
                message = f"{entry.name} is not told, since accord.yml has no route for it."
                report.warn(None, f"{message} {fix}")
            for destination in destinations:
                theirs.setdefault(destination, []).append(entry)
        yield from (Post(_message(change, them, link), to) for to, them in theirs.items())


def _message(change: Change, entries: Sequence[Affected], link: str | None) -> Message:
    felt = [f for f in change.findings if f.verdict in (BREAKING, RISKY)]
    listed = [f"- {verdict_name(f.verdict)} ({f.id}): {f.summary}" for f in felt]
    blockers = [f for f in change.findings if f.verdict == BLOCKER and f.waived is None]
    reached = [f"{'Affects' if entry.affected else 'May affect'} {entry}" for entry in entries]
    owner = owner_text(change.old.owner) if change.old else ""
    lines = [
        *shortened(listed, _MOST_LINES),
        *shortened(reached, _MOST_LINES),
        *(
            shortened([f"Blocked: {f.subject}" for f in blockers], _MOST_LINES)
            or ["The gate passes."]
        ),
        *([f"Owner: {owner}"] if owner else []),
        *([f"Pull request: {link}"] if link else []),
    ]
    return Message("proposed", f"A change to the data contract {change.title} is proposed.", lines)


def deliver(posts: Sequence[Post]) -> None:
    def send(destination: Destination) -> None:
        courier = Courier(History())
        for post in (post for post in posts if post.destination == destination):
            try:
                courier.send(post.message, destination)
            except DeliveryError as error:
                post.error = str(error)

    with ThreadPoolExecutor(_MOST_AT_ONCE) as threads:
        list(threads.map(send, {post.destination for post in posts}))
