"""Decides which destination hears what, and remembers what was delivered."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from accord.dbt.project.process import Dbt
from accord.dbt.project.settings import Notifications
from accord.monitoring.alerts.delivery import Courier, DeliveryError
from accord.monitoring.alerts.messages import CALM, Message, digest, state_message, sunset_messages
from accord.monitoring.alerts.routes import Destination, destinations
from accord.monitoring.history import History
from accord.monitoring.status import ContractStatus

NOWHERE = Destination("none", "no destination", "")
_BATCH = 300


@dataclass
class Post:
    message: Message
    destination: Destination
    error: str | None = None


def due(
    statuses: Sequence[ContractStatus], history: History, settings: Notifications
) -> Iterator[Post]:
    states = filter(None, (state_message(status, settings.after) for status in statuses))
    for message in (*states, *sunset_messages(statuses, history.now.date())):
        for destination in destinations(message.statuses[0].contract, settings) or [NOWHERE]:
            if history.alerts.get((message.subject, destination.name), CALM) != message.state:
                yield Post(message, destination)


def digests(statuses: Sequence[ContractStatus], settings: Notifications) -> Iterator[Post]:
    covered = defaultdict(list)
    for status in statuses:
        for destination in destinations(status.contract, settings) or [NOWHERE]:
            covered[destination].append(status)
    return (Post(digest(theirs), destination) for destination, theirs in covered.items())


def deliver(posts: Sequence[Post], dbt: Dbt) -> None:
    """Only what arrived is recorded, so the rest goes out on the next run."""
    courier, delivered = Courier(), []
    try:
        for post in posts:
            try:
                if post.destination is NOWHERE:
                    raise DeliveryError("set ACCORD_WEBHOOK_URL, or add a route in accord.yml")
                courier.send(post.message, post.destination)
            except DeliveryError as error:
                post.error = str(error)
                continue
            if message := post.message if post.message.subject else None:
                delivered.append(
                    {
                        "subject": message.subject,
                        "destination": post.destination.name,
                        "state": message.state,
                    }
                )
    finally:
        for start in range(0, len(delivered), _BATCH):
            list(
                dbt.operation("accord.record_alerts", {"alerts": delivered[start : start + _BATCH]})
            )
