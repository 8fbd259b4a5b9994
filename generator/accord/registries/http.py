"""Calls to a registry's REST API, through requests and urllib3's retries."""

from __future__ import annotations

import base64
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter

from accord.diagnostics import InputError, problem

TIMEOUT, RETRIES, LONGEST_WAIT = 30, 4, 30
BUSY = (408, 429, 502, 503, 504)
_SECRETS = ("ACCORD_REGISTRY_TOKEN", "ACCORD_REGISTRY_PASSWORD")


class Answer(NamedTuple):
    status: int
    data: Any
    """The JSON, or None."""
    message: str


class _Retry(urllib3.Retry):
    def get_retry_after(self, response: Any) -> float | None:
        with suppress(urllib3.exceptions.InvalidHeader, OverflowError):
            return min(super().get_retry_after(response) or 0, LONGEST_WAIT)
        return None


class _Session(requests.Session):
    def get_redirect_target(self, response: Any) -> Any:
        """After any other redirect, a POST would arrive as a GET."""
        keeps_method = response.status_code in (307, 308) or response.request.method == "GET"
        return super().get_redirect_target(response) if keeps_method else None

    def rebuild_auth(self, request: Any, response: Any) -> None:
        """As requests does, but without looking in .netrc."""
        is_elsewhere: Any = self.should_strip_auth
        if is_elsewhere(response.request.url, request.url):
            request.headers.pop("Authorization", None)


def path(*steps: object) -> str:
    if {".", ".."} & set(steps):
        raise problem(None, "A subject can't be `.` or `..`. Give another.")
    return "".join(f"/{quote(str(step), safe='')}" for step in steps)


def _authorization() -> str | None:
    token, password = (os.environ.get(name, "").strip() for name in _SECRETS)
    if user := os.environ.get("ACCORD_REGISTRY_USER", "").strip():
        return f"Basic {base64.b64encode(os.fsencode(f'{user}:{password}')).decode()}"
    return f"Bearer {token}" if token else None


class Client:
    def __init__(self, url: str, passing: tuple[int, ...], headers: Mapping[str, str]) -> None:
        self._url, self._host = url.rstrip("/"), urlsplit(url).netloc
        self._credential = _authorization()
        self._session = _Session()
        self._session.headers.update({"Accept": "application/json", **headers})
        self._session.auth = self._signed
        # Each call can be repeated: a schema that is registered twice keeps its version.
        retry = _Retry(
            total=RETRIES,
            backoff_factor=0.5,
            allowed_methods=None,
            status_forcelist=passing,
            raise_on_status=False,
        )
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=retry))

    def _signed(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers.update({"Authorization": self._credential} if self._credential else {})
        return request

    def call(self, method: str, where: str, body: Any = None, *expected: int) -> Answer:
        """Any status but a success or one of `expected` is an error."""
        try:
            response = self._session.request(method, self._url + where, json=body, timeout=TIMEOUT)
        except ValueError:
            raise self.failure(
                "was not asked, since its URL or a credential is malformed"
            ) from None
        except requests.RequestException as error:
            cause = type(getattr(next(iter(error.args), None), "reason", error)).__name__
            raise self.failure(f"could not be reached ({cause}). Check the URL") from None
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
        """A server may quote what it was sent."""
        secrets = [(self._credential or "").partition(" ")[2], *map(os.environ.get, _SECRETS)]
        for secret in filter(None, (secret and secret.strip() for secret in secrets)):
            text = text.replace(secret, "***")
        return text

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Something else at that address must not pass for a registry."""
        try:
            yield
        except (AttributeError, KeyError, TypeError, ValueError):
            raise self.failure("gave an answer of another shape. Check --url and --kind") from None
