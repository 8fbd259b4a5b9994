"""Takes messages to one destination."""

from __future__ import annotations

import time

from accord.dbt.project.notifications import OTLP
from accord.monitoring.alerts.airflow import start_run
from accord.monitoring.alerts.errors import DeliveryError
from accord.monitoring.alerts.mail import mail
from accord.monitoring.alerts.messages import Message
from accord.monitoring.alerts.otlp import send_metrics
from accord.monitoring.alerts.payloads import PAYLOADS
from accord.monitoring.alerts.routes import DEFAULT_WEBHOOK, NOWHERE, Destination
from accord.monitoring.alerts.services import pause_after
from accord.monitoring.alerts.webhook import post
from accord.monitoring.history import History
from accord.network import NoAnswerError


class Courier:
    """Sends to one address, to which several routes may lead."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._sent = 0
        self._down: DeliveryError | None = None

    def send(self, message: Message, destination: Destination) -> None:
        if destination is NOWHERE:
            raise DeliveryError(f"set {DEFAULT_WEBHOOK}, or add a route in accord.yml")
        if self._down:
            raise self._down
        if pause := pause_after(destination.kind, self._sent):
            time.sleep(pause)
        self._sent += 1
        try:
            self._attempt(message, destination)
        except NoAnswerError as error:
            self._down = DeliveryError(f"the server {error}", is_down=True)
            raise self._down from None
        except DeliveryError as error:
            self._down = error if error.is_down else None
            raise

    def _attempt(self, message: Message, destination: Destination) -> None:
        if destination.kind == "email":
            mail(message, destination.address)
        elif message.dag_run:
            start_run(message.dag_run, destination)
        elif destination.kind == OTLP:
            send_metrics(message.statuses, destination, self._history)
        else:
            post(PAYLOADS[destination.kind](message, destination, self._history), destination)
