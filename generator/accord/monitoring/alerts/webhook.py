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


def post(payload: Mapping[str, Any], destination: Destination) -> None:
    if not destination.address.lower().startswith(("http://", "https://")):
        raise DeliveryError("the variable is not set to an http or https URL", is_down=True)
    if destination.is_pager and not destination.key:
        raise DeliveryError(
            f"{destination.route.key_env or PAGERDUTY_KEY} is not set", is_down=True
        )
    headers = {"Content-Type": "application/json", **_headers(destination.route.headers_env)}
    body = json.dumps(payload, default=str).encode()
    with network.Client(network.TIMEOUT) as http:
        http.headers.update(headers)
        # Any header may be a secret, so no redirect is followed. The answer's body is not read.
        code = http.call(
            "POST", destination.address, data=body, allow_redirects=False, stream=True
        ).status_code
    if not 200 <= code < 300:
        raise DeliveryError(f"the server answered {code}", is_down=code in network.BUSY)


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
