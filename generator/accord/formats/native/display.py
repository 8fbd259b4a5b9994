"""A value of a contract as one line of text, for findings and the catalog."""

from typing import Any

from accord.formats.native.writer import plain
from accord.yamltree.emit import inline


def shown(value: Any) -> str:
    data = plain(value)
    if data in (None, {}, []):
        return "none"
    text = data if isinstance(data, str) else inline(data)
    return text[1:-1] if isinstance(data, dict) else " ".join(text.split())
