"""Calls of macros as Jinja, for a hook or a model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from accord.dbt.plan.arguments import Jinja, argument


def _expression(value: Any) -> str:
    if isinstance(value, Jinja):
        return str(value)
    if isinstance(value, Mapping):
        return (
            "{" + ", ".join(f"{key!r}: {_expression(inner)}" for key, inner in value.items()) + "}"
        )
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_expression, value)) + "]"
    return repr(argument(value))


def call(macro: str, *arguments: Any) -> str:
    return f"{{{{ {macro}({', '.join(map(_expression, arguments))}) }}}}"


def rule_list_call(macro: str, first: Any, rules: Iterable[Mapping[str, Any]]) -> str:
    lines = "".join(f"  {_expression(rule)},\n" for rule in rules)
    return f"{{{{ {macro}({_expression(first)}, [\n{lines}]) }}}}"
