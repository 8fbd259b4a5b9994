"""Translates a contract's patterns, which have RE2's meaning, for other regex engines."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from accord.contract.patterns import (
    BACK_REFERENCE,
    INNER_FLAGS,
    LOOK_AROUND,
    UNICODE_CLASS,
    Pattern,
    parse_pattern,
)
from accord.contract.types import DataType
from accord.rules.text_formats import PATTERNS

_OUTSIDE = re.compile(
    r"\[\^?\]?(?:\[:[a-z]+:\]|\\.|[^\]\\])*\]|\\[pP]\{[^}]*\}|\\.|\(\?[ims-]*[:)]|\(\?P?<\w+>"
    r"|\{\d+(?:,\d*)?\}|.",
    re.DOTALL,
)
_INSIDE = re.compile(r"\[:[a-z]+:\]|\\.|.", re.DOTALL)
_CLASSES = {"d": "0-9", "w": "A-Za-z0-9_", "s": r"\t\n\f\r "}
_DATE, _HOUR = PATTERNS["date"], "([01][0-9]|2[0-3])"
_TIME = f"{_HOUR}:[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?"
_MOMENT = f"{_DATE}[Tt ]{_TIME}([Zz]|[+-]{_HOUR}(:?[0-5][0-9])?)?"
_LONGEST_UNICODE_REPEAT = 50
_TEXT_FORMS = {
    "date": ("date", _DATE),
    "time": (None, _TIME),
    "timestamp": (None, _MOMENT),
    "timestamptz": ("date-time", _MOMENT),
    "interval": (None, "-?P[0-9.YMWDTHS]+"),
    "uuid": ("uuid", PATTERNS["uuid"]),
}


class Engine(NamedTuple):
    spelled: dict[str, str | None]
    """The engine's own spelling of each token that differs, or None if it lacks the token."""
    lacks: tuple[str, ...] = ()
    flags: str = ""
    has_ascii_classes: bool = False
    has_posix_classes: bool = False
    set_operators: str = ""


_NO_BOUNDARIES: dict[str, str | None] = {r"\b": None, r"\B": None}
ENGINES = {
    # JSON Schema asks for ECMA's patterns, but many validators use their own language's.
    "ecma": Engine({r"\A": "^", r"\z": "$", r"\Z": "$", **_NO_BOUNDARIES}, (UNICODE_CLASS,)),
    "python": Engine({r"\z": r"\Z", **_NO_BOUNDARIES}, (UNICODE_CLASS, INNER_FLAGS), "ims"),
    "rust": Engine(
        {r"\Z": r"\z", r"\b": r"(?-u:\b)", r"\B": None, r"\<": "<", r"\>": ">", "{": r"\{"},
        (LOOK_AROUND, BACK_REFERENCE),
        "ims-",
        has_posix_classes=True,
        set_operators="&~",
    ),
    "duckdb": Engine({r"\Z": r"\z"}, (LOOK_AROUND, BACK_REFERENCE), "ims-", True, True),
    "postgres": Engine(
        {r"\z": r"\Z", ".": r"[^\n]", **_NO_BOUNDARIES}, (UNICODE_CLASS, INNER_FLAGS), "i"
    ),
}


def tokens_of(text: str) -> list[str]:
    """A set in brackets, an escape, a group's start and a count in braces are one token each."""
    return _OUTSIDE.findall(text)


def for_engine(pattern: Pattern, name: str) -> str | None:
    """The pattern for the named engine, or None if it can't match the same texts there."""
    engine = ENGINES[name]
    # Rust expands a Unicode class for each repeat, and refuses a pattern that grows too large.
    is_large = (
        UNICODE_CLASS in pattern.features and pattern.largest_repeat > _LONGEST_UNICODE_REPEAT
    )
    if name == "rust" and is_large:
        return None
    parts = [_token(token, engine) for token in tokens_of(pattern.text)]
    is_sayable = None not in parts and not pattern.features.intersection(engine.lacks)
    return "".join(map(str, parts)) if is_sayable else None


def _token(token: str, engine: Engine) -> str | None:
    if token in engine.spelled:
        return engine.spelled[token]
    if token.startswith("(?") and token.endswith(">"):
        return "("
    if token.startswith("(?"):
        return token if set(token[2:-1]) <= set(engine.flags) else None
    if token.startswith("[") and len(token) > 1:
        start = 2 if token[1] == "^" else 1
        members = [_member(member, engine) for member in _INSIDE.findall(token[start:-1])]
        is_unsayable = None in members or (engine.set_operators and "--" in token)
        return None if is_unsayable else f"{token[:start]}{''.join(map(str, members))}]"
    if token[1:].lower() in _CLASSES and not engine.has_ascii_classes:
        return f"[{'^' if token[1].isupper() else ''}{_CLASSES[token[1].lower()]}]"
    return token


def _member(member: str, engine: Engine) -> str | None:
    if member.startswith("[:"):
        return member if engine.has_posix_classes else None
    if member[1:].lower() in _CLASSES and not engine.has_ascii_classes:
        return _CLASSES.get(member[1:])
    return f"\\{member}" if member in f"[]{engine.set_operators}" else member


def of_format(name: str, engine: str) -> str:
    return str(for_engine(parse_pattern(f"^{PATTERNS[name]}$"), engine))


@cache
def _formats() -> dict[str, str]:
    return {of_format(name, engine): name for name in PATTERNS for engine in ENGINES}


def format_of(written: str) -> str | None:
    """The named format that an export has spelled out in this way."""
    return _formats().get(written) if len(written) > 40 else None


def text_form(data_type: DataType) -> tuple[str | None, str | None]:
    """JSON Schema's `format` and `pattern`, for a type that JSON holds as text."""
    name, pattern = _TEXT_FORMS.get(data_type.kind, (None, None))
    return name, pattern and f"^{pattern}$"
