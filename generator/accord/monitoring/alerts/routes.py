"""Where a contract's messages go. A contract can pick among routes, and never supplies a URL."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from accord.contract.model import Consumer, Contract
from accord.dbt.project.notifications import AIRFLOW, OTLP, WEBHOOK_FORMATS, Notifications, Route
from accord.diagnostics import problem
from accord.monitoring.contacts import EMAIL
from accord.monitoring.rules import RuleStatus

DEFAULT_WEBHOOK, WEBHOOK_FORMAT = "ACCORD_WEBHOOK_URL", "ACCORD_WEBHOOK_FORMAT"
PAGERDUTY_KEY, PAGERDUTY_URL = "ACCORD_PAGERDUTY_KEY", "https://events.pagerduty.com/v2/enqueue"
SMTP_URL, SMTP_FROM = "ACCORD_SMTP_URL", "ACCORD_SMTP_FROM"


@dataclass(frozen=True)
class Destination:
    kind: str
    """A webhook format, or email."""
    name: str = field(compare=False)
    """Safe to print and to store: an address, or the variable that holds the URL or the key."""
    address: str = field(repr=False)
    key: str = field(default="", repr=False)
    route: Route = field(default=Route(), compare=False)
    dag: str | None = None

    @property
    def is_pager(self) -> bool:
        return self.kind == "pagerduty"

    @property
    def is_read_by_people(self) -> bool:
        """Only such a destination gets digests and notices. Pagers and other systems don't."""
        return self.kind not in ("pagerduty", "openlineage", AIRFLOW, OTLP)

    @property
    def is_general(self) -> bool:
        """Whether it gets every kind of alert, and so can replace the default webhook."""
        return not self.route.rules and self.kind not in (AIRFLOW, OTLP)

    def takes(self, rule: RuleStatus) -> bool:
        return not self.route.rules or not rule.route_names.isdisjoint(self.route.rules)

    def wants(self, event: str) -> bool:
        """A route that names its rules hears of their warnings too, unless it says otherwise."""
        severity = self.route.severity or ("warn" if self.route.rules else None)
        if event == "warning":
            return severity == "warn"
        if event == "missed":
            return severity != "error"
        return True


NOWHERE = Destination("none", "no destination", "")


class Audience(NamedTuple):
    owners: list[Destination]
    consumers: list[Destination]
    """No pager is among these, since a consumer can't mend the data."""
    narrow: list[Destination]
    """The destinations that get only some alerts: routes with `rules`, DAGs and metrics."""

    @property
    def everyone(self) -> list[Destination]:
        return _distinct(self.owners + self.consumers)

    @property
    def listeners(self) -> list[Destination]:
        """Without a general route, NOWHERE stands in, so that the lost message is reported."""
        return self.everyone or [NOWHERE]


def _distinct(destinations: Iterable[Destination]) -> list[Destination]:
    """Merges variables that hold the same URL. Unset variables stay, so that each is reported."""
    by_place: dict[object, Destination] = {}
    for destination in destinations:
        by_place.setdefault(destination if destination.address else destination.name, destination)
    return list(by_place.values())


def _default_format() -> str:
    kind = os.environ.get(WEBHOOK_FORMAT, "slack").lower()
    if kind not in WEBHOOK_FORMATS:
        raise problem(None, f"{WEBHOOK_FORMAT} must be one of {', '.join(WEBHOOK_FORMATS)}.")
    return kind


def _webhook(route: Route) -> Destination:
    kind = route.format or ("pagerduty" if route.key_env else _default_format())
    url = os.environ.get(route.webhook_env, "").strip() if route.webhook_env else PAGERDUTY_URL
    if kind == AIRFLOW:
        token = os.environ.get(route.key_env or "", "").strip()
        return Destination(kind, f"{route.webhook_env} {route.dag}", url, token, route, route.dag)
    name = route.key_env or route.webhook_env or PAGERDUTY_KEY
    key = os.environ.get(route.key_env or PAGERDUTY_KEY, "").strip() if kind == "pagerduty" else ""
    return Destination(kind, name, url, key, route)


def _of_route(route: Route) -> Iterator[Destination]:
    if route.webhook_env or route.key_env or route.format == "pagerduty":
        yield _webhook(route)
    yield from (Destination("email", address, address, route=route) for address in route.email)


def _default() -> list[Destination]:
    if os.environ.get(DEFAULT_WEBHOOK):
        return [_webhook(Route(webhook_env=DEFAULT_WEBHOOK))]
    pages = os.environ.get(PAGERDUTY_KEY) and _default_format() == "pagerduty"
    return [_webhook(Route())] if pages else []


def _routed(names: Iterable[str], settings: Notifications) -> list[Destination]:
    found: list[Destination] = []
    for name in (name.lstrip("#").lower() for name in names):
        variable = f"{DEFAULT_WEBHOOK}_{re.sub('[^A-Z0-9]+', '_', name.upper())}"
        routes = [
            route
            for route in settings.routes
            if name in ((given or "").lstrip("#").lower() for given in (route.team, route.channel))
        ]
        if os.environ.get(variable) and all(route.webhook_env != variable for route in routes):
            routes.insert(0, Route(webhook_env=variable))
        found += (destination for route in routes for destination in _of_route(route))
    return found


def audience(contract: Contract, settings: Notifications) -> Audience:
    owner = [name for key in ("team", "slack_channel", "name") if (name := contract.owner.get(key))]
    consumers = [c.team for c in contract.all_consumers if c.version in (None, contract.major)]
    own = _routed(owner, settings)
    others = [d for d in _routed(consumers, settings) if not d.is_pager and d.kind != AIRFLOW]
    for_all = [_webhook(route) for route in settings.routes if not (route.team or route.channel)]
    narrow = [found for found in own + others + for_all if not found.is_general]
    own, others = ([found for found in side if found.is_general] for side in (own, others))
    if all(found.kind == "email" for found in own):
        own += _default()
    email = contract.owner.get("email", "")
    if os.environ.get(SMTP_URL) and EMAIL.fullmatch(email) and all(d.kind != "email" for d in own):
        own.append(Destination("email", email, email))
    return Audience(_distinct(own), _distinct(others), narrow)


def of_consumer(consumer: Consumer, settings: Notifications, must_hear: bool) -> list[Destination]:
    """Where a consumer gets notices. With `must_hear`, the default stands in for a route."""
    names = filter(None, (consumer.team, consumer.details.get("slack_channel")))
    found = [d for d in _routed(names, settings) if d.is_read_by_people and d.is_general]
    email = consumer.details.get("email", "")
    if must_hear and not found and os.environ.get(SMTP_URL) and EMAIL.fullmatch(email):
        found.append(Destination("email", email, email))
    return _distinct(found or [d for d in _default() if must_hear and d.is_read_by_people])


def by_name(name: str, settings: Notifications) -> Destination | None:
    """A destination that was told something, even if no contract leads to it any more."""
    known = [destination for route in settings.routes for destination in _of_route(route)]
    known += _default()
    if name.startswith(DEFAULT_WEBHOOK) and os.environ.get(name):
        known.append(_webhook(Route(webhook_env=name)))
    if EMAIL.fullmatch(name) and os.environ.get(SMTP_URL):
        known.append(Destination("email", name, name))
    return next((destination for destination in known if destination.name == name), None)
