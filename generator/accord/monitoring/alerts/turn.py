"""Lets one `notify` send at a time, and records what it sent.

A `notify` claims its turn by writing a row to the alerts table.
"""

from __future__ import annotations

import random
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from threading import Event

from accord.dbt.project.process import Dbt
from accord.monitoring.history import moment
from accord.waiting import waiting

_LEASE_SECONDS = 180
"""A claim that is not renewed ends after this long, so a killed `notify` holds up no other."""
_BATCH = 100


@dataclass
class Turn:
    last_recorded: datetime | None
    """When another `notify` last wrote a row."""
    rows: list[dict[str, str | None]] = field(default_factory=list)
    """The rows to write to the alerts table when the turn ends."""


@contextmanager
def taking_turn(dbt: Dbt) -> Iterator[Turn]:
    """Waits until no other `notify` is sending."""
    arguments = {"holder": str(uuid.uuid4()), "lease": _LEASE_SECONDS}
    with waiting() as show:
        while True:
            (answer,) = dbt.answers("accord.claim_alerts", arguments)
            if answer["has_turn"]:
                break
            show("Waiting for another `accord notify` to finish sending")
            # Two runs that claim at the same moment are both refused. A random pause parts them.
            time.sleep(random.uniform(0.5, 3))
    turn, is_done = Turn(answer["last_recorded"] and moment(answer["last_recorded"])), Event()

    def renew() -> None:
        while not is_done.wait(_LEASE_SECONDS / 3):
            _record(dbt, [answer["claim"]])

    try:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(renew)
            try:
                yield turn
            finally:
                is_done.set()
    finally:
        _record(dbt, [*turn.rows, answer["release"]])


def _record(dbt: Dbt, rows: list[dict[str, str | None]]) -> None:
    for start in range(0, len(rows), _BATCH):
        batch = {"table": "accord_alerts", "rows": rows[start : start + _BATCH]}
        list(dbt.operation("accord.append_rows", batch))
