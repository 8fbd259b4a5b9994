"""A rule's values as test arguments that reach the macro unchanged."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from accord.contract.quantities import Amount, number_text
from accord.rules.base import Jinja

# dbt renders Jinja in arguments, evaluates what looks like one of its calls, and alters line ends.
_ALTERED_BY_DBT = re.compile(r"\{[{%#]|[}%#]\}|^\s*(env_var|ref|var|source|doc)\s*\(|\r|\n\Z")
_LARGEST_INTEGER = 2**63 - 1


def argument(value: Any) -> Any:
    if isinstance(value, Jinja):
        return str(value)
    if isinstance(value, str):
        return _shielded(value) if _ALTERED_BY_DBT.search(value) else value
    if isinstance(value, bool | int):
        return value
    if isinstance(value, Decimal):
        return _number(value)
    if isinstance(value, Mapping):
        return {key: argument(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [argument(item) for item in value]
    if isinstance(value, Amount) and not value.percent:
        return _number(value.number)
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return value.isoformat() if isinstance(value, date | time) else argument(str(value))


def _shielded(text: str) -> dict[str, str]:
    quoted = json.dumps(text, ensure_ascii=False)
    return {"json": quoted.replace("{", r"\u007b").replace("}", r"\u007d")}


def _number(number: Decimal) -> int | float | str:
    """Text where an int or a float would lose digits."""
    if number == number.to_integral_value():
        return int(number) if abs(number) <= _LARGEST_INTEGER else number_text(number)
    return float(number) if Decimal(repr(float(number))) == number else number_text(number)
