"""Calls of macros as Jinja, for a hook or a model."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from typing import Any

from accord.dbt.plan.arguments import Jinja

_LONGEST_INLINE = 90


def expression(value: Any) -> str:
    """A value as a Jinja expression. A long list or mapping takes several lines."""
    if isinstance(value, Jinja):
        return str(value)
    if isinstance(value, Mapping):
        return _joined("{", [f"{key!r}: {expression(item)}" for key, item in value.items()], "}")
    if isinstance(value, list | tuple):
        return _joined("[", [expression(item) for item in value], "]")
    return repr(value)


def call(macro: str, *arguments: Any, **named: Any) -> str:
    given = [f"{key}={expression(value)}" for key, value in named.items()]
    return _joined(f"{{{{ {macro}(", [*map(expression, arguments), *given], ") }}")


def _joined(opening: str, items: list[str], closing: str) -> str:
    line = opening + ", ".join(items) + closing
    if len(line) <= _LONGEST_INLINE and "\n" not in line:
        return line
    rows = [""]
    for item in items:
        is_short = len(item) < 30 and "\n" not in item + rows[-1]
        if rows[-1] and not (is_short and len(rows[-1]) + len(item) < _LONGEST_INLINE):
            rows.append("")
        rows[-1] += f" {item}," if rows[-1] else f"{item},"
    return "\n".join([opening, textwrap.indent("\n".join(rows), "  "), closing])
