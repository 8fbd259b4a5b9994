"""A limit on a whole attempt. A socket's time-out starts anew with each byte that arrives."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait

from accord.monitoring.alerts.errors import DeliveryError

TIMEOUT = 10.0
"""For connecting, and for each read."""
ATTEMPTS = 4
LONGEST_WAIT = 120.0


class Patience:
    def __init__(self) -> None:
        self._until = 0.0

    def pause(self, seconds: float) -> None:
        """Waits before the next attempt, which then has all its time."""
        self._until = time.monotonic() + seconds + 3 * TIMEOUT
        time.sleep(seconds)

    def run(self, send: Callable[[], None]) -> None:
        outcome: Future[None] = Future()

        def work() -> None:
            try:
                send()
                outcome.set_result(None)
            except Exception as error:
                outcome.set_exception(error)

        self.pause(0)
        threading.Thread(target=work, daemon=True).start()
        while not wait([outcome], max(self._until - time.monotonic(), 0)).done:
            if time.monotonic() >= self._until:
                raise DeliveryError("the server did not answer in time", is_down=True)
        outcome.result()
