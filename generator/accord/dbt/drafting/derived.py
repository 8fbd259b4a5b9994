"""Follows a sensitive column to the other names that the project's SQL gives it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

# Comments and Jinja statements match outside the group, so `findall` gives them as empty texts.
_TOKEN = re.compile(
    r"""(?s)--[^\n]*|/\*.*?\*/|\{#.*?#\}|\{%.*?%\}|('[^']*'|"[^"]*"|`[^`]*`|\w+|[(),;])"""
)
_ENDS_AN_ITEM = {",", ")", ";", "select", "from", "where", "by", "on", "union"}


def with_derived(names: Iterable[str], models: Iterable[str]) -> set[str]:
    """Adds `kind` to `diagnosis` if any model selects `lower(diagnosis) as kind`, and so on.

    It reads words and not a syntax tree, so that Jinja hides no column. In doubt, it adds a name.
    """
    found = set(names)
    made_from: dict[str, set[str]] = {}
    for code in models if found else ():
        for name, words in _items(code.lower()):
            for word in words:
                made_from.setdefault(word, set()).add(name)
    pending = list(found)
    for name in pending:
        pending += made_from.get(name, set()) - found
        found |= made_from.get(name, set())
    return found


def _items(code: str) -> Iterator[tuple[str, set[str]]]:
    """Each item of a select list, as its name (its last word) and all its words."""
    open_items: list[set[str]] = [set()]
    last = None
    for token in filter(None, (*_TOKEN.findall(code), ";")):
        if token in _ENDS_AN_ITEM:
            if last:
                yield last, open_items[-1]
            open_items[-1], last = set(), None
            if token == ")" and len(open_items) > 1:
                open_items.pop()
        elif token == "(":
            open_items.append(set())
            last = None
        else:
            # A macro takes its column as a text, such as "lower(diagnosis)".
            bare = token.strip("'\"`")
            for words in open_items:
                words.update([bare], re.findall(r"\w+", bare))
            last = None if token.startswith("'") or bare.isdecimal() else bare
