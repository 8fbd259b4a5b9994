"""Sends email."""

from __future__ import annotations

import os
import smtplib
import ssl
import time
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from urllib.parse import SplitResult, unquote, urlsplit

from accord import network
from accord.markup import one_line
from accord.monitoring.alerts.errors import DeliveryError
from accord.monitoring.alerts.messages import Message
from accord.monitoring.alerts.routes import SMTP_FROM, SMTP_URL


def mail(message: Message, address: str) -> None:
    for attempt in range(1, network.ATTEMPTS + 1):
        try:
            return network.within(3 * network.TIMEOUT, lambda: _send(message, address))
        except DeliveryError as error:
            if not error.is_down or attempt == network.ATTEMPTS:
                raise
        time.sleep(2 ** (attempt - 1))
    return None


def _send(message: Message, address: str) -> None:
    try:
        letter = EmailMessage()
        letter["From"] = os.environ.get(SMTP_FROM, "accord@localhost")
        letter["To"], letter["Subject"] = address, one_line(message.title)
        letter["Date"], letter["Message-ID"] = formatdate(), make_msgid(domain="accord.invalid")
        letter.set_content(message.text)
        url = urlsplit(os.environ.get(SMTP_URL, ""))
        with closing(_connect(url)) as server:
            _sign_in(server, url)
            server.send_message(letter)
            # The server has accepted the email by now, so an error while disconnecting is ignored.
            with suppress(OSError):
                server.quit()
    except smtplib.SMTPRecipientsRefused as error:
        code, _ = next(iter(error.recipients.values()))
        raise DeliveryError(f"the mail server answered {code}", is_down=code < 500) from None
    except smtplib.SMTPResponseException as error:
        code = error.smtp_code
        raise DeliveryError(f"the mail server answered {code}", is_down=code < 500) from None
    except ValueError:
        raise DeliveryError(f"an address, or {SMTP_URL}, was not accepted") from None
    except OSError as error:
        raise DeliveryError(
            f"the mail server failed ({type(error).__name__})", is_down=True
        ) from None


def _connect(url: SplitResult) -> smtplib.SMTP:
    if url.scheme not in ("smtp", "smtps") or not url.hostname:
        raise DeliveryError(f"{SMTP_URL} is not set to smtp://HOST:PORT or smtps://HOST:PORT")
    if url.scheme == "smtp":
        return smtplib.SMTP(url.hostname, url.port or 587, timeout=network.TIMEOUT)
    context = ssl.create_default_context()
    return smtplib.SMTP_SSL(url.hostname, url.port or 465, timeout=network.TIMEOUT, context=context)


def _sign_in(server: smtplib.SMTP, url: SplitResult) -> None:
    server.ehlo()
    if url.scheme == "smtp" and server.has_extn("starttls"):
        server.starttls(context=ssl.create_default_context())
    elif (
        url.scheme == "smtp"
        and url.password
        and url.hostname not in ("localhost", "127.0.0.1", "::1")
    ):
        raise DeliveryError("the mail server offers no TLS, so the password was not sent")
    if url.username:
        server.login(unquote(url.username), unquote(url.password or ""))
