"""Which columns are sensitive. Their values appear in no log, alert, history or page."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

_HARMLESS = ("public", "internal", "open", "none", "unclassified")
_TAGS = ("pii", "phi", "pci", "sensitive")
_FLAGS = ("pii", "x-pii", "contains_pii")
_FALSE = ("false", "no", "off", "n", "0")


def sensitive_mark(keys: Mapping[str, Any]) -> str | None:
    """What makes a column sensitive, if anything does, such as `tags: pii`.

    `keys` are the column's, in a contract or in dbt's YAML. A doubtful value, such as an unknown
    classification, counts as sensitive.
    """
    for key, value in keys.items():
        name, words = str(key).lower(), _words(value)
        if name == "classification" and (
            word := next((w for w in words if w not in _HARMLESS), "")
        ):
            return f"{key}: {word}"
        if name == "tags" and (word := next((w for w in words if w in _TAGS), "")):
            return f"{key}: {word}"
        if name in _FLAGS and any(word not in _FALSE for word in words):
            return f"{key}: true"
        if name == "meta" and isinstance(value, Mapping) and (mark := sensitive_mark(value)):
            return f"{key}.{mark}"
    return None


def classification_for(mark: str) -> str:
    """The `classification` that means the same as a result of `sensitive_mark`."""
    return mark.partition(": ")[2].replace("true", "pii")


def _words(value: Any) -> list[str]:
    items = value if isinstance(value, list | tuple) else [] if value is None else [value]
    words = (word.strip().lower() for item in items for word in str(item).split(","))
    return [word for word in words if word]
