"""Webhooks and email. No error quotes a URL, since a URL is a secret."""

from __future__ import annotations

import http.client
import json
import os
import smtplib
import ssl
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parsedate_to_datetime
from typing import Any
from urllib.parse import unquote, urlsplit

from accord.markup import one_line
from accord.monitoring.alerts.messages import Message
from accord.monitoring.alerts.routes import SMTP_FROM, SMTP_URL, Destination
from accord.monitoring.report import status_data

_TIMEOUT = 10
_ATTEMPTS = 4
_LONGEST_WAIT = 120
# Slack takes one message a second on a webhook, and cuts a text off at 40,000 characters.
_SLACK_INTERVAL = 1
_SLACK_LENGTH = 39_000


class DeliveryError(Exception):
    def __init__(self, reason: str, *, retry: bool = False, wait: float | None = None) -> None:
        super().__init__(reason)
        self.retry = retry
        self.wait = wait


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirected POST would arrive as an empty GET, and pass for delivered."""

    def redirect_request(self, *arguments: Any, **keywords: Any) -> None:
        return None


class Courier:
    def __init__(self, sleep: Callable[[float], None] = time.sleep) -> None:
        self._sleep = sleep
        self._used: set[Destination] = set()
        self._down: dict[Destination, DeliveryError] = {}

    def send(self, message: Message, destination: Destination) -> None:
        if destination in self._down:
            raise self._down[destination]
        if destination.kind == "slack" and destination in self._used:
            self._sleep(_SLACK_INTERVAL)
        self._used.add(destination)
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                return (_mail if destination.kind == "email" else _post)(message, destination)
            except DeliveryError as error:
                wait = 2.0 ** (attempt - 1) if error.wait is None else error.wait
                if error.retry and (attempt == _ATTEMPTS or wait > _LONGEST_WAIT):
                    self._down[destination] = error
                if not error.retry or destination in self._down:
                    raise
                self._sleep(wait)
        return None


def _payload(message: Message, kind: str) -> dict[str, Any]:
    if kind == "json":
        contracts = [status_data(status) for status in message.statuses]
        return {"event": message.kind, "text": message.text, "contracts": contracts}
    # Unescaped, <!channel> in a contract would page a whole workspace.
    text = message.text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return {"text": text[:_SLACK_LENGTH], "mrkdwn": False}


def _retry_after(header: str | None) -> float | None:
    try:
        text = (header or "").strip()
        return max(
            float(text)
            if text.isdecimal()
            else parsedate_to_datetime(text).timestamp() - time.time(),
            0,
        )
    except ValueError:
        return None


def _post(message: Message, destination: Destination) -> None:
    if not destination.address.lower().startswith(("http://", "https://")):
        raise DeliveryError("the variable is not set to an http or https URL")
    body = json.dumps(_payload(message, destination.kind), default=str).encode()
    try:
        request = urllib.request.Request(
            destination.address, body, {"Content-Type": "application/json"}
        )
        urllib.request.build_opener(_NoRedirects).open(request, timeout=_TIMEOUT).close()
    except urllib.error.HTTPError as error:
        passing = error.code in (408, 429) or error.code >= 500
        wait = _retry_after(error.headers.get("Retry-After"))
        raise DeliveryError(f"the server answered {error.code}", retry=passing, wait=wait) from None
    except (ValueError, http.client.InvalidURL):
        raise DeliveryError("the URL is malformed") from None
    except (OSError, http.client.HTTPException) as error:
        cause = type(getattr(error, "reason", error)).__name__
        raise DeliveryError(f"the server could not be reached ({cause})", retry=True) from None


def _mail(message: Message, destination: Destination) -> None:
    try:
        mail = EmailMessage()
        mail["From"] = os.environ.get(SMTP_FROM, "accord@localhost")
        mail["To"], mail["Subject"] = destination.address, one_line(message.title)
        mail["Date"], mail["Message-ID"] = formatdate(), make_msgid(domain="accord.invalid")
        mail.set_content(message.text)
        with _connect() as server:
            server.send_message(mail)
    except smtplib.SMTPResponseException as error:
        raise DeliveryError(
            f"the mail server answered {error.smtp_code}", retry=error.smtp_code < 500
        ) from None
    except (ValueError, smtplib.SMTPRecipientsRefused):
        raise DeliveryError(f"an address, or {SMTP_URL}, was not accepted") from None
    except OSError as error:
        raise DeliveryError(
            f"the mail server failed ({type(error).__name__})", retry=True
        ) from None


def _connect() -> smtplib.SMTP:
    url = urlsplit(os.environ.get(SMTP_URL, ""))
    if url.scheme not in ("smtp", "smtps") or not url.hostname:
        raise DeliveryError(f"{SMTP_URL} is not set to smtp://HOST:PORT or smtps://HOST:PORT")
    context = ssl.create_default_context()
    server: smtplib.SMTP
    if url.scheme == "smtps":
        server = smtplib.SMTP_SSL(url.hostname, url.port or 465, timeout=_TIMEOUT, context=context)
    else:
        server = smtplib.SMTP(url.hostname, url.port or 587, timeout=_TIMEOUT)
        server.ehlo()
        if server.has_extn("starttls"):
            server.starttls(context=context)
        elif url.password and url.hostname not in ("localhost", "127.0.0.1", "::1"):
            server.close()
            raise DeliveryError("the mail server offers no TLS, so the password was not sent")
    if url.username:
        server.login(unquote(url.username), unquote(url.password or ""))
    return server
