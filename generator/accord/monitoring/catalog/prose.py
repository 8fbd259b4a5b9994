"""Turns the console's sentences, and the descriptions in contracts, into HTML."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from markupsafe import Markup, escape

from accord.formats.native.display import shown

_CODE = re.compile(r"`+([^`]+)`+")
# The console does not quote a command that follows a colon, as in "Run: dbt build".
_COMMAND = re.compile(r"(?<=: )(?:dbt|accord) [a-z][^`]*?(?=\. [A-Z]|$)")


def prose(text: object, longest: int | None = None) -> Markup:
    """Escapes the text, shows what stands in backticks as code, and cuts it at `longest`."""
    html, left = Markup(), longest
    for place, part in enumerate(_CODE.split(str(text))):
        is_cut = left is not None and len(part) > left
        kept = part[:left].rstrip() + "…" if is_cut else part
        html += Markup("<code>{}</code>").format(kept) if place % 2 else escape(kept)
        if is_cut:
            break
        if left is not None:
            left -= len(part)
    return html


def advice(text: str) -> Markup:
    """A next step, with each of its commands as code."""
    return prose(_COMMAND.sub(r"`\g<0>`", text))


def plain(text: str) -> str:
    """The text without its backticks, for places that can't hold HTML."""
    return _CODE.sub(r"\1", text)


def sentence(text: str) -> str:
    """Adds a full stop, unless the text already ends a sentence."""
    text = text.rstrip()
    return text if text.endswith((".", "!", "?")) else f"{text}."


def figure(value: float) -> str:
    return f"{value:,.0f}" if value == round(value) and abs(value) < 1e15 else f"{value:,.6g}"


def counted(number: int, noun: str, plural: str = "") -> str:
    """Such as `1 breach` or `1,200 offending rows`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def tags_of(keys: Mapping[str, Any]) -> list[str]:
    """A contract may give one tag in place of a list."""
    tags = keys.get("tags") or []
    return [shown(tag) for tag in (tags if isinstance(tags, list | tuple) else [tags])]
