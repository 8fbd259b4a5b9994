"""Posts to a webhook."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any

import yaml

from accord import network
from accord.monitoring.alerts.errors import DeliveryError
from accord.monitoring.alerts.routes import PAGERDUTY_KEY, Destination
from accord.monitoring.alerts.services import RESPONSE_HOOKS

# The URL or the credential is wrong, so the next message would fare no better.
_SHUT = (401, 403, 404, 410)


def post(payload: Mapping[str, Any], destination: Destination) -> None:
    with client_for(destination) as http:
        # Only PagerDuty recognises a repeated request. Other services would show it twice.
        http.repeats_unanswered = destination.is_pager
        if hook := RESPONSE_HOOKS.get(destination.kind):
            http.hooks["response"].append(hook)
        body = json.dumps(payload, default=str).encode()
        # Any header may be a secret, so no redirect is followed. Only a hook reads the answer.
        code = http.call(
            "POST", destination.address, data=body, allow_redirects=False, stream=True
        ).status_code
    if not 200 <= code < 300:
        raise refusal(code)


def client_for(destination: Destination) -> network.Client:
    """With the route's headers, once its variables are known to be set."""
    if not destination.address.lower().startswith(("http://", "https://")):
        raise DeliveryError("the variable is not set to an http or https URL", is_down=True)
    if (destination.is_pager or destination.route.key_env) and not destination.key:
        raise DeliveryError(
            f"{destination.route.key_env or PAGERDUTY_KEY} is not set", is_down=True
        )
    headers = {"Content-Type": "application/json", **_headers(destination.route.headers_env)}
    http = network.Client(network.TIMEOUT)
    http.headers.update(headers)
    return http


def refusal(code: int, fix: str | None = None) -> DeliveryError:
    said = f"the server answered {code}" + (f". {fix}" if fix else "")
    return DeliveryError(said, is_down=code in network.BUSY or code in _SHUT)


def _headers(variables: str | Mapping[str, str] | None) -> dict[str, str]:
    names = [variables] if isinstance(variables, str) else (variables or {}).values()
    if unset := [name for name in names if not os.environ.get(name)]:
        raise DeliveryError(f"{unset[0]} is not set", is_down=True)
    if not isinstance(variables, str):
        return {header: os.environ[name].strip() for header, name in (variables or {}).items()}
    try:
        return dict(yaml.load(os.environ[variables], yaml.BaseLoader))
    except (yaml.YAMLError, TypeError, ValueError):
        fix = "must hold a JSON object, or lines such as `Name: value`"
        raise DeliveryError(f"{variables} {fix}", is_down=True) from None
