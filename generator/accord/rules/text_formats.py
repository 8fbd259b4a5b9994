"""The named formats of a text: what each matches, as in macros/tests/format.sql, and examples."""

from __future__ import annotations

from datetime import datetime, timedelta
from random import Random

_OCTET = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_LABEL = "[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?"
_ATOM = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_LEAP_YEAR = "([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)"
_DAY = "((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
_DATE = f"([0-9]{{4}}-{_DAY}|{_LEAP_YEAR}-02-29)"
_HOUR = "([01][0-9]|2[0-3])"
_TIME = f"{_HOUR}:[0-5][0-9]:([0-5][0-9]|60)([.][0-9]+)?"
PATTERNS = {
    "uuid": "[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
    "email": f"{_ATOM}([.]{_ATOM})*@{_LABEL}([.]{_LABEL})+",
    "uri": r"[A-Za-z][A-Za-z0-9+.-]*:([A-Za-z0-9._~:/?#@!$&'()*+,;=\[\]-]|%[0-9a-fA-F]{2})+",
    "ipv4": f"{_OCTET}([.]{_OCTET}){{3}}",
    "date": _DATE,
    "date-time": f"{_DATE}[Tt ]{_TIME}([Zz]|[+-]{_HOUR}(:?[0-5][0-9])?)?",
}
RESERVED = {"email": "@example[.]com$", "uri": "^https://example[.]com/", "ipv4": "^10[.]"}
"""Patterns for the addresses that `example` makes."""
WORDS = """amber birch cedar delta ember fjord grove harbor iris juniper kelp lotus maple nova olive
pine quartz river sage tulip""".split()


def example(name: str, random: Random) -> str:
    """A text in the named format. Addresses use ranges reserved for examples and private use."""
    from uuid import UUID

    word, number = random.choice(WORDS), random.randrange(1, 10_000)
    moment = datetime(2025, 1, 1) + timedelta(seconds=random.randrange(365 * 86400))
    return {
        "uuid": str(UUID(int=random.getrandbits(128), version=4)),
        "email": f"{word}{number}@example.com",
        "uri": f"https://example.com/{word}/{number}",
        "ipv4": f"10.{random.randrange(256)}.{number // 256}.{number % 256}",
        "date": f"{moment:%Y-%m-%d}",
        "date-time": f"{moment.isoformat()}Z",
    }[name]
