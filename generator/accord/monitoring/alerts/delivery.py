"""Takes messages to one destination."""

from __future__ import annotations

import time

from accord.monitoring.alerts.errors import DeliveryError
from accord.monitoring.alerts.mail import mail
from accord.monitoring.alerts.messages import Message
from accord.monitoring.alerts.payloads import PAYLOADS
from accord.monitoring.alerts.routes import DEFAULT_WEBHOOK, NOWHERE, Destination
from accord.monitoring.alerts.webhook import post
from accord.monitoring.history import History
from accord.network import NoAnswerError

# The seconds between two messages that each service asks for.
_INTERVALS = {"slack": 1.0, "teams": 0.25}


class Courier:
    def __init__(self, destination: Destination, history: History) -> None:
        self._destination = destination
        self._history = history
        self._has_sent = False
        self._down: DeliveryError | None = None

    def send(self, message: Message) -> None:
        if self._destination is NOWHERE:
            raise DeliveryError(f"set {DEFAULT_WEBHOOK}, or add a route in accord.yml")
        if self._down:
            raise self._down
        if self._has_sent and self._destination.kind in _INTERVALS:
            time.sleep(_INTERVALS[self._destination.kind])
        self._has_sent = True
        try:
            self._attempt(message)
        except NoAnswerError as error:
            self._down = DeliveryError(f"the server {error}", is_down=True)
            raise self._down from None
        except DeliveryError as error:
            self._down = error if error.is_down else None
            raise

    def _attempt(self, message: Message) -> None:
        destination = self._destination
        if destination.kind == "email":
            mail(message, destination.address)
        else:
            post(PAYLOADS[destination.kind](message, destination, self._history), destination)
