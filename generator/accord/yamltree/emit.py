"""Data to lines of YAML that mean the same in YAML 1.1, which dbt reads, and in 1.2."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

_WIDTH = 80
_PRINTABLE = r"\x20-\x7e\xa1-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\U00010000-\U0010ffff"
_UNPRINTABLE = re.compile(f"[^{_PRINTABLE}]")
_PLAIN = re.compile(
    r"(?:[^\W\d]|[+][a-z]|\d+ [a-z]|\d+(?:\.\d+)?%|\d+\.\d+\.\d+$)(?!.*(?:: |:$| #| $))"
)
_FLOW_SYNTAX = re.compile(r"[\[\]{},:?#]")
_KEYWORDS = frozenset(("y", "n", "yes", "no", "on", "off", "true", "false", "null"))


@lru_cache(maxsize=4096)
def _text(text: str, flow: bool) -> str:
    if _UNPRINTABLE.search(text):
        quoted = json.dumps(text, ensure_ascii=False)
        return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)
    special = text.lower() in _KEYWORDS or (flow and _FLOW_SYNTAX.search(text))
    if _PLAIN.match(text) and not special:
        return text
    if "'" in text and '"' not in text and "\\" not in text:
        return f'"{text}"'
    return "'" + text.replace("'", "''") + "'"


def inline(value: Any, flow: bool = False) -> str:
    if isinstance(value, str):
        return _text(value, flow)
    if isinstance(value, dict):
        return (
            "{" + ", ".join(f"{_text(k, True)}: {inline(v, True)}" for k, v in value.items()) + "}"
        )
    if isinstance(value, list):
        return "[" + ", ".join(inline(item, True) for item in value) + "]"
    if isinstance(value, float):
        digits = format(Decimal(repr(value)), "f")
        return digits if "." in digits else digits + ".0"
    return json.dumps(value)


def _fits_one_line(value: Any) -> str | None:
    """Collections of scalars, or of lists of them, are written on one line when they are short."""
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            if isinstance(inner, dict):
                return None
        text = inline(value)
        return text if len(text) <= _WIDTH - 20 else None
    return inline(value)


def _is_paragraphs(value: Any) -> bool:
    return (
        isinstance(value, str)
        and "\n" in value.rstrip("\n")
        and not value[0].isspace()
        and not value.endswith("\n\n")
        and not re.search(r" $", value, re.MULTILINE)
        and not _UNPRINTABLE.search(value.replace("\n", ""))
    )


@dataclass(frozen=True)
class Style:
    """How far a mapping's keys, and a list's dashes, stand from their parent key."""

    step: int = 2
    dash: int = 2

    def pair(self, key: str, value: Any, indent: int) -> list[str]:
        head = f"{' ' * indent}{_text(key, False)}:"
        if _is_paragraphs(value):
            pad = " " * (indent + self.step)
            lines = [line and pad + line for line in value.removesuffix("\n").split("\n")]
            return [f"{head} {'|' if value[-1].isspace() else '|-'}", *lines]
        if (text := _fits_one_line(value)) is not None:
            return [f"{head} {text}"]
        if isinstance(value, dict):
            return [head, *self.mapping(value, indent + self.step)]
        return [head, *(line for item in value for line in self.item(item, indent + self.dash))]

    def mapping(self, value: dict[str, Any], indent: int) -> list[str]:
        return [line for key, inner in value.items() for line in self.pair(key, inner, indent)]

    def item(self, value: Any, indent: int) -> list[str]:
        if not isinstance(value, dict) or not value:
            return [f"{' ' * indent}- {inline(value)}"]
        first, *rest = self.mapping(value, indent + 2)
        return [f"{' ' * indent}- {first[indent + 2 :]}", *rest]


def dump(data: dict[str, Any]) -> str:
    return "".join(line + "\n" for line in Style().mapping(data, 0))
