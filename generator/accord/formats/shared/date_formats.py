"""Patterns such as `dd/MM/yyyy`, in which ODCS says how a date or a time is written."""

from __future__ import annotations

import re
from datetime import datetime

_PART = re.compile(r"'[^']*'|([A-Za-z])\1*|.", re.DOTALL)
# Each part of a pattern, with its code for strptime and a regular expression.
_FIELDS = {
    "yyyy": ("%Y", "[0-9]{4}"),
    "yy": ("%y", "[0-9]{2}"),
    "MM": ("%m", "(0[1-9]|1[0-2])"),
    "M": ("%m", "(0?[1-9]|1[0-2])"),
    "dd": ("%d", "(0[1-9]|[12][0-9]|3[01])"),
    "d": ("%d", "(0?[1-9]|[12][0-9]|3[01])"),
    "HH": ("%H", "([01][0-9]|2[0-3])"),
    "mm": ("%M", "[0-5][0-9]"),
    "ss": ("%S", "[0-5][0-9]"),
    "SSS": ("%f", "[0-9]{3}"),
    "SSSSSS": ("%f", "[0-9]{6}"),
    "Z": ("%z", "[+-][0-9]{4}"),
    "XXX": ("%z", "(Z|[+-][0-9]{2}:[0-9]{2})"),
}
_OTHER_SPELLINGS = {"YYYY": "yyyy", "uuuu": "yyyy", "DD": "dd", "T": "'T'"}


def _translated(pattern: str) -> tuple[str, str] | None:
    codes, expression, has_field = "", "", False
    for match in _PART.finditer(pattern):
        part = _OTHER_SPELLINGS.get(match[0], match[0])
        text = part.strip("'")
        if part.isalpha() and part not in _FIELDS:
            return None
        literal = text.replace("%", "%%"), re.sub(r"([^\w :/-])", r"\\\1", text)
        code, matcher = _FIELDS.get(part, literal)
        codes, expression, has_field = (
            codes + code,
            expression + matcher,
            has_field or part in _FIELDS,
        )
    return (codes, f"^{expression}$") if has_field else None


def as_regular_expression(pattern: str) -> str | None:
    found = _translated(pattern)
    return found and found[1]


def in_iso_form(value: str, pattern: str) -> str:
    """A value in ISO form. A value that does not match the pattern is returned as it is."""
    found = _translated(pattern)
    try:
        moment = datetime.strptime(value, found[0] if found else "")
    except (ValueError, re.error):
        return value
    assert found
    if "%d" not in found[0] and "%H" in found[0]:
        return moment.time().isoformat()
    return moment.isoformat(" ") if "%H" in found[0] else moment.date().isoformat()
