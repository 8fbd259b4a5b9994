"""A value that looks right for a column's type and name, where no rule suggests one."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import datetime, time, timedelta
from decimal import Decimal
from random import Random
from typing import Any

from accord.contract.model import Column
from accord.rules.moments import value_at
from accord.rules.numbers import least_step
from accord.rules.text_formats import WORDS, example
from accord.validation.columns import held_as

_FIRST_NAMES = "Ada Bo Chen Dara Emil Farah Gus Hana Ivo Jun Kira Luis Mina Noor Omar Pia".split()
_LAST_NAMES = "Ames Berg Costa Diaz Engel Fox Gupta Holm Ito Jones Kim Lund Mora Novak".split()
_CHOICES = {
    "first_?name": _FIRST_NAMES,
    "last_?name|surname": _LAST_NAMES,
    "city": "Lisbon Nairobi Osaka Leeds Austin Quito Perth Tartu Lyon Pune".split(),
    "country": "PT KE JP GB US EC AU EE FR IN".split(),
    "currency": "EUR USD GBP JPY CHF".split(),
    "status|state": "new active done".split(),
}
_FORMATS = {"e?_?mail": "email", "url|uri|link|website": "uri", "ip|ip_address": "ipv4"}
_LARGEST = {"age": 90, "quantity|qty|count|items": 12, "percent|pct|score": 100}
SPAN = timedelta(days=365)


def _names(column: Column, words: str) -> bool:
    return bool(re.search(f"(^|[_ ])({words})$", column.name.lower()))


def believable(column: Column, random: Random, latest: datetime) -> Any:
    """A plausible value for the column, which must not be an array or a struct with fields."""
    kind = held_as(column)
    if column.is_dated:
        return value_at(latest - timedelta(seconds=random.randrange(SPAN.days * 86400)), column)
    if kind in ("whole", "decimal", "double", "real"):
        largest = next((most for words, most in _LARGEST.items() if _names(column, words)), 500)
        step = max(least_step(column), Decimal("0.0001"))
        most = min(int(largest / step), 10 ** (column.type.size or 38) - 1)
        return random.randint(1, max(most, 1)) * step
    makers: dict[str, Callable[[], Any]] = {
        "uuid": lambda: example("uuid", random),
        "boolean": lambda: random.random() < 0.5,
        "time": lambda: time(random.randrange(24), random.randrange(60)),
        "interval": lambda: f"PT{random.randrange(1, 600)}M",
        "binary": lambda: random.randbytes(6),
        "json": lambda: {random.choice(WORDS): random.randrange(100)},
        "struct": lambda: {random.choice(WORDS): random.randrange(100)},
    }
    return makers[kind]() if kind in makers else _text(column, random)


def _text(column: Column, random: Random) -> str:
    for words, choices in _CHOICES.items():
        if _names(column, words):
            return random.choice(choices)
    for words, name in _FORMATS.items():
        if _names(column, words):
            return example(name, random)
    if _names(column, "name"):
        return f"{random.choice(_FIRST_NAMES)} {random.choice(_LAST_NAMES)}"
    if _names(column, "phone"):
        return f"+1 202 555 01{random.randrange(100):02}"
    if _names(column, "id|key|code|sku|ref"):
        return f"{random.choice(WORDS)[:3].upper()}-{random.randrange(10**6):06}"
    is_prose = _names(column, "description|note|notes|comment|title|message")
    return " ".join(random.sample(WORDS, 5 if is_prose else random.randint(1, 2)))
