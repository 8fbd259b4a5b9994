"""The request body that each service takes for a message."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from accord.markup import one_line
from accord.monitoring.alerts.incidents import incident_key
from accord.monitoring.alerts.messages import Message
from accord.monitoring.alerts.openlineage import run_event
from accord.monitoring.alerts.routes import Destination
from accord.monitoring.history import History
from accord.monitoring.report import status_data

Payload = dict[str, Any]
# Slack cuts a text off at 40,000 characters. Teams refuses a card of more than 28 KB, in UTF-16.
_SLACK_LENGTH, _TEAMS_LENGTH = 39_000, 13_000
# PagerDuty takes 512 KB, and JSON may need 12 bytes for a character.
_PAGERDUTY_SUMMARY, _PAGERDUTY_DETAILS = 1024, 30_000
_CUT = "The rest does not fit here."
_PAGERDUTY_SEVERITIES = {"missed": "warning", "warning": "warning"}


def _fitted(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most].rsplit(maxsplit=1)[0]}\n{_CUT}"


def _slack(message: Message, destination: Destination, history: History) -> Payload:
    # Unescaped, <!channel> in a contract would page a whole workspace.
    text = message.text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return {"text": _fitted(text, _SLACK_LENGTH), "mrkdwn": False}


def _json(message: Message, destination: Destination, history: History) -> Payload:
    contracts = [status_data(status) for status in message.statuses]
    return {"event": message.kind, "text": message.text, "contracts": contracts}


def _teams(message: Message, destination: Destination, history: History) -> Payload:
    """A TextRun, unlike a TextBlock, is never read as Markdown."""
    blocks, room = [], _TEAMS_LENGTH - len(json.dumps(message.link))
    for number, line in enumerate([message.title, *message.lines]):
        text = one_line(line)[:1000]
        room -= len(json.dumps(text)) + 100
        run = {"type": "TextRun", "text": text if room > 0 else _CUT}
        blocks.append(
            {"type": "RichTextBlock", "inlines": [run if number else run | {"weight": "Bolder"}]}
        )
        if room <= 0:
            break
    link = {"type": "Action.OpenUrl", "title": "Open the catalog", "url": message.link}
    card = {
        "type": "AdaptiveCard",
        "version": "1.4",
        "body": blocks,
        "actions": [link] if message.link else [],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}


def _pagerduty(message: Message, destination: Destination, history: History) -> Payload:
    (record,) = message.records
    relation = history.relations.get(record.node_id or "", record.node_id)
    key = incident_key(record, destination.name, history)
    event: Payload = {"routing_key": destination.key, "dedup_key": key}
    if message.closes:
        return event | {"event_action": "resolve"}
    details = {
        "summary": one_line(f"{message.title} {record.about}")[:_PAGERDUTY_SUMMARY],
        "source": relation,
        "severity": _PAGERDUTY_SEVERITIES.get(message.kind, "error"),
        "component": message.statuses[0].contract.name,
        "class": message.kind,
        "custom_details": {"alert": _fitted(message.text, _PAGERDUTY_DETAILS)},
    }
    links = {"links": [{"href": message.link, "text": "Catalog"}]} if message.link else {}
    return event | {"event_action": "trigger", "payload": details, **links}


PAYLOADS: dict[str, Callable[[Message, Destination, History], Payload]] = {
    "slack": _slack,
    "json": _json,
    "teams": _teams,
    "pagerduty": _pagerduty,
    "openlineage": run_event,
}
