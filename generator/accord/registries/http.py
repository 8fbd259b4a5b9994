"""Calls to a registry's REST API."""

from __future__ import annotations

import base64
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from accord import network
from accord.diagnostics import InputError, problem

TIMEOUT, RETRIES = 30, 4
BUSY = (408, 429, 502, 503, 504)
_SECRETS = ("ACCORD_REGISTRY_TOKEN", "ACCORD_REGISTRY_PASSWORD")


class Answer(NamedTuple):
    status: int
    data: Any
    """The JSON, or None."""
    message: str


def path(*steps: object) -> str:
    if {".", ".."} & set(steps):
        raise problem(None, "A subject can't be `.` or `..`. Give another.")
    return "".join(f"/{quote(str(step), safe='')}" for step in steps)


def _authorization() -> str | None:
    token, password = (os.environ.get(name, "").strip() for name in _SECRETS)
    if user := os.environ.get("ACCORD_REGISTRY_USER", "").strip():
        return f"Basic {base64.b64encode(os.fsencode(f'{user}:{password}')).decode()}"
    return f"Bearer {token}" if token else None


class RegistryClient:
    def __init__(self, url: str, passing: tuple[int, ...], headers: Mapping[str, str]) -> None:
        self._url, self._host = url.rstrip("/"), urlsplit(url).netloc
        self._credential = _authorization()
        # Each call can be repeated: a schema that is registered twice keeps its version.
        self._http = network.Client(TIMEOUT, RETRIES + 1, passing, TIMEOUT, cuts_waits_short=True)
        self._http.headers.update({"Accept": "application/json", **headers})
        if self._credential:
            self._http.headers["Authorization"] = self._credential

    def call(self, method: str, where: str, body: Any = None, *expected: int) -> Answer:
        """Any status but a success or one of `expected` is an error."""
        try:
            response = self._http.call(method, self._url + where, json=body)
        except network.NoAnswerError as error:
            raise self.failure(f"{error}. Check the URL and the credentials") from None
        data = None
        with suppress(ValueError):
            data = response.json()
        said = data.get("message") or data.get("reason") if isinstance(data, dict) else None
        answer = Answer(response.status_code, data, self.redacted(str(said or response.reason)))
        if 200 <= answer.status < 300 or answer.status in expected:
            return answer
        landed = urlsplit(response.url).netloc
        if answer.status in (401, 403) and landed != self._host:
            fix = "Give that address, or a proxy's, as the URL"
            raise self.failure(f"redirected to {landed}, and a credential never follows. {fix}")
        raise self.unexpected(answer)

    def unexpected(self, answer: Answer) -> InputError:
        said = f"answered {answer.status} ({answer.message[:500]})"
        if answer.status in (401, 403):
            names = "ACCORD_REGISTRY_TOKEN, or ACCORD_REGISTRY_USER and ACCORD_REGISTRY_PASSWORD"
            return self.failure(f"{said}. Set {names}, to a credential that may do this")
        is_passing = answer.status in BUSY or answer.status >= 500
        return self.failure(
            f"{said}. {'Try again later' if is_passing else 'Check the URL and the subject'}"
        )

    def failure(self, what: str) -> InputError:
        return problem(None, f"The registry at {self._host} {what}.")

    def redacted(self, text: str) -> str:
        """The text without credentials, since a server may quote what it was sent."""
        secrets = [(self._credential or "").partition(" ")[2], *map(os.environ.get, _SECRETS)]
        for secret in filter(None, (secret and secret.strip() for secret in secrets)):
            text = text.replace(secret, "***")
        return text

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turns an answer of the wrong shape into an error: the address may not be a registry."""
        try:
            yield
        except (AttributeError, KeyError, TypeError, ValueError):
            raise self.failure("gave an answer of another shape. Check --url and --kind") from None
