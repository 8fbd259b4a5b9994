"""The ways to reach a contract's owner or consumer, however the contract lists them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import quote

EMAIL = re.compile(r"[\w.+'-]+@[\w.-]+", re.ASCII)
_LABELS = {
    "team": "",
    "name": "",
    "email": "",
    "slack_channel": "",
    "on_call": "on call",
    "contacts": "",
}
_KINDS = ("type", "kind", "role", "tool")
_PLAIN_KEYS = ("name", "email", "url", "value", "team", "slack", "slack_channel", "channel")


class Contact(NamedTuple):
    label: str
    text: str

    @property
    def link(self) -> str | None:
        """Allows only URL schemes that can't run a script."""
        if re.fullmatch(r"(?i)(https?://|mailto:|tel:)\S+", self.text):
            return self.text
        if EMAIL.fullmatch(self.text):
            return f"mailto:{self.text}"
        if re.fullmatch(r"#[\w-]+", self.text):
            return f"https://slack.com/app_redirect?channel={quote(self.text[1:])}"
        if re.fullmatch(r"\+[\d ()-]{7,}", self.text):
            return "tel:+" + re.sub(r"\D", "", self.text)
        return None

    def __str__(self) -> str:
        return f"{self.label} {self.text}".strip()


def contacts(party: Mapping[str, Any]) -> list[Contact]:
    found = (c for key, label in _LABELS.items() for c in _flattened(party.get(key), label))
    return list(dict.fromkeys(found))


def owner_text(owner: Mapping[str, Any]) -> str:
    return ", ".join(map(str, contacts(owner)))


def _flattened(value: Any, label: str) -> Iterator[Contact]:
    if isinstance(value, Mapping):
        label = next((str(value[key]) for key in _KINDS if key in value), label)
        for key in (key for key in value if key not in _KINDS):
            own = label if key in _PLAIN_KEYS else f"{label} {key}".replace("_", " ").strip()
            yield from _flattened(value[key], own)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _flattened(item, label)
    elif value not in (None, ""):
        yield Contact(label, str(value))
