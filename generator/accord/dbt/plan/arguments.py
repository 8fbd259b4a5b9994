"""A rule's values as test arguments that reach the macro unchanged."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from accord.formats.native.writer import plain

# dbt renders Jinja in arguments, evaluates what looks like one of its calls, and alters line ends.
# dbt v2 also trims a text of several lines.
_ALTERED_BY_DBT = re.compile(
    r"\{[{%#]|[}%#]\}|^\s*(env_var|ref|var|source|doc|get_where_subquery)\s*\(|\r"
    r"|\A(?=.*\n)(\s|.*\s\Z)",
    re.DOTALL,
)


class Jinja(str):
    """Text that Accord wrote for dbt to evaluate. All other text is escaped."""


def argument(value: Any) -> Any:
    if isinstance(value, Jinja):
        return str(value)
    if isinstance(value, str):
        return _shielded(value) if _ALTERED_BY_DBT.search(value) else value
    if isinstance(value, Mapping):
        return {key: argument(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [argument(item) for item in value]
    value = plain(value)
    return argument(value) if isinstance(value, str) else value


def _shielded(text: str) -> dict[str, str]:
    quoted = json.dumps(text, ensure_ascii=False)
    return {"json": quoted.replace("{", r"\u007b").replace("}", r"\u007d")}
