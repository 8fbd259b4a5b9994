"""Posts to a webhook, through requests and urllib3's retries."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any

import requests
import urllib3
import yaml
from requests.adapters import HTTPAdapter

from accord.monitoring.alerts import patience
from accord.monitoring.alerts.errors import DeliveryError
from accord.monitoring.alerts.routes import PAGERDUTY_KEY, Destination

_PASSING = frozenset((408, 429, *range(500, 600)))


def post(payload: Mapping[str, Any], destination: Destination, clock: patience.Patience) -> None:
    if not destination.address.lower().startswith(("http://", "https://")):
        raise DeliveryError("the variable is not set to an http or https URL", is_down=True)
    if destination.is_pager and not destination.key:
        raise DeliveryError(
            f"{destination.route.key_env or PAGERDUTY_KEY} is not set", is_down=True
        )
    headers = {"Content-Type": "application/json", **_headers(destination.route.headers_env)}
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=_retries(clock)))
        try:
            # A redirected POST would arrive as an empty GET, and pass for delivered.
            code = session.post(
                destination.address,
                json.dumps(payload, default=str).encode(),
                headers=headers,
                timeout=patience.TIMEOUT,
                allow_redirects=False,
                stream=True,
            ).status_code
        except ValueError:
            raise DeliveryError("the URL or a header is malformed", is_down=True) from None
        except requests.RequestException as error:
            cause = type(getattr(error.args[0], "reason", error)).__name__
            raise DeliveryError(
                f"the server could not be reached ({cause})", is_down=True
            ) from None
    if not 200 <= code < 300:
        raise DeliveryError(f"the server answered {code}", is_down=code in _PASSING)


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


def _retries(clock: patience.Patience) -> urllib3.Retry:
    class BoundedRetry(urllib3.Retry):
        def sleep(self, response: Any = None) -> None:
            try:
                asked = response and self.get_retry_after(response)
            except (urllib3.exceptions.InvalidHeader, OverflowError, ValueError):
                asked = None
            if asked and asked > patience.LONGEST_WAIT:
                reason = f"the server answered {response.status}, and asked for too long a wait"
                raise DeliveryError(reason, is_down=True)
            clock.pause(asked or 2.0 ** (len(self.history) - 1))

    return BoundedRetry(
        total=patience.ATTEMPTS - 1,
        allowed_methods=None,
        status_forcelist=_PASSING,
        raise_on_status=False,
    )
