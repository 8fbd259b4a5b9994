"""Slow work says here what it is doing, so that the command line can show progress.

Nothing is printed from here. Without a watcher, as under the Python API, nothing is shown.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import RLock


@dataclass(eq=False)
class Wait:
    text: str
    is_detail: bool
    began: float = field(default_factory=time.monotonic)


_LOCK = RLock()
_WAITS: list[Wait] = []
_WATCHERS: list[Callable[[Wait | None], None]] = []


@contextmanager
def waiting(text: str = "", is_detail: bool = False) -> Iterator[Callable[[str], None]]:
    """Announces slow work, and gives a function that changes the announcement.

    A detail, such as one run of dbt, is shown only while nothing else is announced.
    """
    wait = Wait(text, is_detail)

    def say(text: str) -> None:
        wait.text = text

    with _LOCK:
        _WAITS.append(wait)
    try:
        yield say
    finally:
        with _LOCK:
            _WAITS.remove(wait)
            tell_watchers()


def tell_watchers() -> None:
    """Gives each watcher the wait to show, or None if nothing is being waited for."""
    with _LOCK:
        waits = sorted((wait for wait in _WAITS if wait.text), key=lambda wait: wait.is_detail)
        for watcher in _WATCHERS:
            watcher(waits[0] if waits else None)


@contextmanager
def watched_by(watcher: Callable[[Wait | None], None]) -> Iterator[None]:
    with _LOCK:
        _WATCHERS.append(watcher)
    try:
        yield
    finally:
        with _LOCK:
            _WATCHERS.remove(watcher)
            watcher(None)
