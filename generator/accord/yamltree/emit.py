"""Data to lines of YAML that mean the same in YAML 1.1, which dbt reads, and in 1.2."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

_LONGEST_INLINE = 60
_LONGEST_LINE = 98
_LONGEST_GENERATED_LINE = 145
"""With an ownership comment or a dash added, such a line still has at most 160 characters."""
_PRINTABLE = r"\x20-\x7e\xa1-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd\U00010000-\U0010ffff"
_UNPRINTABLE = re.compile(f"[^{_PRINTABLE}]")
_PLAIN = re.compile(
    r"(?:[^\W\d]|[+][a-z]|\d+ [a-z]|\d+(?:\.\d+)?%|\d+\.\d+\.\d+$)(?!.*(?:: |:$| #| $))"
)
_FLOW_SYNTAX = re.compile(r"[\[\]{},:?#]")
_KEYWORDS = frozenset(("y", "n", "yes", "no", "on", "off", "true", "false", "null"))


class OneLine(dict[str, Any]):
    """A mapping that stays on one line, unless that would be too long to review."""

    __slots__ = ()


_MAPPINGS: set[type] = {dict, OneLine}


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
    kind = type(value)
    if kind is str:
        return _text(value, flow)
    if kind is dict or kind is OneLine:
        pairs = [f"{_text(key, True)}: {inline(inner, True)}" for key, inner in value.items()]
        return "{" + ", ".join(pairs) + "}"
    if kind is list:
        return "[" + ", ".join([inline(item, True) for item in value]) + "]"
    if kind is float:
        digits = format(Decimal(repr(value)), "f")
        return digits if "." in digits else digits + ".0"
    return str(value) if kind is int else json.dumps(value)


def _is_paragraphs(value: str) -> bool:
    return (
        "\n" in value.rstrip("\n")
        and not value[0].isspace()
        and not value.endswith("\n\n")
        and not re.search(r" $", value, re.MULTILINE)
        and not _UNPRINTABLE.search(value.replace("\n", ""))
    )


@dataclass(frozen=True)
class YamlStyle:
    """How far a mapping's keys, and a list's dashes, stand from their parent key."""

    step: int = 2
    dash: int = 2
    one_line_items: bool = False

    def pair(self, key: str, value: Any, indent: int) -> list[str]:
        head = f"{' ' * indent}{_text(key, False)}:"
        kind = type(value)
        if kind is str and "\n" in value and _is_paragraphs(value):
            return self._paragraphs(head, value, indent + self.step)
        if kind is OneLine and len(line := f"{head} {inline(value)}") <= _LONGEST_GENERATED_LINE:
            return [line]
        if kind is OneLine:
            return [head, *self.mapping(value, indent + self.step)]
        if kind is not dict and kind is not list:
            return [f"{head} {inline(value)}"]
        is_flat = _MAPPINGS.isdisjoint(map(type, value.values() if kind is dict else value))
        if is_flat and len(text := inline(value)) <= _LONGEST_INLINE:
            return [f"{head} {text}"]
        if kind is dict:
            return [head, *self.mapping(value, indent + self.step)]
        return [head, *(line for item in value for line in self.item(item, indent + self.dash))]

    @staticmethod
    def _paragraphs(head: str, text: str, indent: int) -> list[str]:
        lines = [line and " " * indent + line for line in text.removesuffix("\n").split("\n")]
        return [f"{head} {'|' if text[-1].isspace() else '|-'}", *lines]

    def mapping(self, value: dict[str, Any], indent: int) -> list[str]:
        return [line for key, inner in value.items() for line in self.pair(key, inner, indent)]

    def item(self, value: Any, indent: int) -> list[str]:
        if type(value) is str and _is_paragraphs(value):
            return self._paragraphs(f"{' ' * indent}-", value, indent + 2)
        if type(value) is not dict or not value:
            return [f"{' ' * indent}- {inline(value)}"]
        if self.one_line_items and len(text := inline(value)) + indent <= _LONGEST_LINE:
            return [f"{' ' * indent}- {text}"]
        first, *rest = self.mapping(value, indent + 2)
        return [f"{' ' * indent}- {first[indent + 2 :]}", *rest]


def dump(data: dict[str, Any]) -> str:
    return "".join(line + "\n" for line in YamlStyle(one_line_items=True).mapping(data, 0))
