"""The one HTTP client, for registries, forges and routes."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import requests
import urllib3

TIMEOUT, ATTEMPTS = 10.0, 4
THROTTLED = 429
BUSY = frozenset((408, THROTTLED, *range(500, 600)))
_BEFORE_SENDING = (urllib3.exceptions.ConnectTimeoutError, urllib3.exceptions.NewConnectionError)
T = TypeVar("T")


class NoAnswerError(Exception):
    """The message follows the server's name in a sentence, and never quotes a URL or a header."""


class _UnreachableError(NoAnswerError):
    """The server could not be reached, and another attempt may succeed."""


class _UnansweredError(_UnreachableError):
    """The request may have arrived."""


def mark_throttled(response: requests.Response, seconds: float) -> None:
    """Turns a response into a 429, for a service that has its own way to ask for a pause."""
    response.status_code = THROTTLED
    response.headers.setdefault("Retry-After", str(max(1, math.ceil(seconds))))


def within(seconds: float, work: Callable[[], T]) -> T:
    """Limits a whole exchange, since a socket's time-out starts anew with each byte."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    if not wait([outcome], seconds).done:
        raise NoAnswerError("did not answer in time")
    return outcome.result()


@dataclass
class Client(requests.Session):
    timeout: float = TIMEOUT
    """The seconds for connecting and for each read. A whole answer may take three times that."""
    attempts: int = ATTEMPTS
    busy: Collection[int] = BUSY
    longest_wait: float = 120
    cuts_waits_short: bool = False
    """If a server asks for a longer wait: true retries after `longest_wait`, and false gives up."""
    repeats_unanswered: bool = True
    """Whether to repeat a request that got no answer, although it may have arrived."""

    def __post_init__(self) -> None:
        super().__init__()

    def call(self, method: str, url: str, once: bool = False, **options: Any) -> requests.Response:
        """The last answer, whatever its status.

        `once` is for a call that must not take effect twice. It is repeated only if it was
        throttled, or found no connection.
        """
        for attempt in range(self.attempts - 1):
            asked = 0.0
            try:
                response = self._attempt(method, url, options)
            except _UnansweredError:
                if once or not self.repeats_unanswered:
                    raise
            except _UnreachableError:
                pass
            else:
                if response.status_code not in ([THROTTLED] if once else self.busy):
                    return response
                with suppress(urllib3.exceptions.InvalidHeader, OverflowError, ValueError):
                    asked = urllib3.Retry().parse_retry_after(
                        response.headers.get("Retry-After", "0")
                    )
            if asked > self.longest_wait and not self.cuts_waits_short:
                status = response.status_code
                raise NoAnswerError(f"answered {status}, and asked for too long a wait")
            time.sleep(min(asked or 2**attempt, self.longest_wait))
        return self._attempt(method, url, options)

    def _attempt(self, method: str, url: str, options: dict[str, Any]) -> requests.Response:
        try:
            # With no `auth`, requests would put a password from .netrc in place of Accord's own.
            login = requests.utils.get_auth_from_url(url)
            self.auth = login if any(login) else lambda request: request
            given = {"timeout": self.timeout, **options}
            return within(3 * self.timeout, lambda: self.request(method, url, **given))
        except ValueError:
            raise NoAnswerError("was not asked: its URL or a credential is malformed") from None
        except requests.RequestException as error:
            cause = getattr(next(iter(error.args), None), "reason", error)
            was_not_sent = isinstance(cause, _BEFORE_SENDING)
            kind = _UnreachableError if was_not_sent else _UnansweredError
            raise kind(f"could not be reached ({type(cause).__name__})") from None

    def get_redirect_target(self, response: Any) -> Any:
        """Follows a POST only through 307 and 308. Other redirects would make it an empty GET."""
        keeps_method = response.status_code in (307, 308) or response.request.method == "GET"
        return super().get_redirect_target(response) if keeps_method else None

    def rebuild_auth(self, request: Any, response: Any) -> None:
        """Drops the credential on a redirect elsewhere, as requests does, but reads no .netrc."""
        is_elsewhere: Any = self.should_strip_auth
        if is_elsewhere(response.request.url, request.url):
            request.headers.pop("Authorization", None)
