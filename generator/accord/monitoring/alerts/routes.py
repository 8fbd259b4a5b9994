"""Where a contract's messages go. A contract can pick among routes, and never supplies a URL."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field

from accord.contract.model import Contract
from accord.dbt.project.settings import Notifications
from accord.diagnostics import problem

DEFAULT_WEBHOOK, WEBHOOK_FORMAT = "ACCORD_WEBHOOK_URL", "ACCORD_WEBHOOK_FORMAT"
SMTP_URL, SMTP_FROM = "ACCORD_SMTP_URL", "ACCORD_SMTP_FROM"
_ADDRESS = re.compile(r"[\w.+'-]+@[\w.-]+", re.ASCII)


@dataclass(frozen=True)
class Destination:
    kind: str
    """slack, json or email."""
    name: str = field(compare=False)
    """Safe to print and to store: an address, or the variable that holds the URL."""
    address: str = field(repr=False)


def _webhook(variable: str, kind: str | None = None) -> Destination:
    kind = kind or os.environ.get(WEBHOOK_FORMAT, "slack").lower()
    if kind not in ("slack", "json"):
        raise problem(None, f"{WEBHOOK_FORMAT} must be slack or json.")
    return Destination(kind, variable, os.environ.get(variable, "").strip())


def destinations(contract: Contract, settings: Notifications) -> list[Destination]:
    owner = [name for key in ("team", "slack_channel") if (name := contract.owner.get(key))]
    consumers = [c.team for c in contract.consumers if c.version in (None, contract.major)]
    own, others = (_routed(names, settings) for names in (owner, consumers))
    if os.environ.get(DEFAULT_WEBHOOK) and all(found.kind == "email" for found in own):
        own.append(_webhook(DEFAULT_WEBHOOK))
    email = contract.owner.get("email", "")
    if (
        os.environ.get(SMTP_URL)
        and _ADDRESS.fullmatch(email)
        and all(d.kind != "email" for d in own)
    ):
        own.append(Destination("email", email, email))
    return list(dict.fromkeys(own + others))


def _routed(names: list[str], settings: Notifications) -> list[Destination]:
    found = []
    for name in (name.lstrip("#").lower() for name in names):
        variable = f"{DEFAULT_WEBHOOK}_{re.sub('[^A-Z0-9]+', '_', name.upper())}"
        found += [_webhook(variable)] if os.environ.get(variable) else []
        for route in settings.routes:
            if name in (str(route.get(key, "")).lstrip("#").lower() for key in ("team", "channel")):
                found += (
                    [_webhook(route["webhook_env"], route.get("format"))]
                    if "webhook_env" in route
                    else []
                )
                found += [
                    Destination("email", address, address) for address in route.get("email", ())
                ]
    return found
