"""Numbers, amounts, durations, moments and versions, as people write them.

Each parser raises ValueError with a sentence that says how to mend the text.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from functools import cache

from accord.diagnostics import nearest, suggest

_NUMBER = re.compile(r"[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_GROUPED = re.compile(
    r"[-+]?\d{1,3}((,\d{3}){2,}(\.\d+)?|,\d{3}\.\d+|([ \xa0\u202f']\d{3})+(\.\d+)?)"
)
_UNITS = {
    "year": (365 * 86400, "y yr"),
    "month": (30 * 86400, "mo"),
    "week": (7 * 86400, "w wk"),
    "day": (86400, "d"),
    "hour": (3600, "h hr"),
    "minute": (60, "m min"),
    "second": (1, "s sec"),
}
_UNIT_SECONDS: dict[str, Decimal] = {
    name + plural: Decimal(seconds)
    for unit, (seconds, short) in _UNITS.items()
    for name in (unit, *short.split())
    for plural in ("", "s")
} | dict.fromkeys(("ms", "millisecond", "milliseconds"), Decimal("0.001"))
_DURATION_PART = r"(\d{1,12}(?:\.\d+)?|\.\d+) *([a-z]+)(?:,| |and )*"
_LONGEST_DURATION = 1000 * 365 * 86400
_DATE_FORMS = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d %Y",
               "%B %d %Y")  # fmt: skip
_CLOCK = r"(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,6})\d*)?)? *([ap]m)?"


def parse_number(text: str) -> Decimal:
    digits = text.strip().replace("\N{MINUS SIGN}", "-")
    if _GROUPED.fullmatch(digits):
        digits = re.sub(r"[^-+.\d]", "", digits)
    if len(digits) < 200 and _NUMBER.fullmatch(digits):
        return Decimal(digits)
    if re.fullmatch(r"[-+]?[\d.]+,\d+", digits):
        raise ValueError(f"The comma in `{text}` is ambiguous. Write 1000 or 1.5, with no comma.")
    raise ValueError(f"`{text}` is not a number. Write it like 12 or 0.5.")


def parse_count(text: str) -> int:
    number = parse_number(text)
    if number < 0 or number != number.to_integral_value():
        raise ValueError(f"`{text}` is not a count. Write a whole number, 0 or more.")
    return int(number)


def number_text(number: Decimal) -> str:
    digits = format(number, "f")
    return digits.rstrip("0").removesuffix(".") if "." in digits else digits


def exact_number(number: Decimal) -> int | float | str:
    """The number as an int or a float, or as text where either would lose digits."""
    if number == number.to_integral_value():
        return int(number) if abs(number) < 2**63 else number_text(number)
    return float(number) if Decimal(repr(float(number))) == number else number_text(number)


@dataclass(frozen=True)
class Amount:
    """A number of rows, or a percentage of them."""

    number: Decimal
    percent: bool = False

    def __str__(self) -> str:
        return number_text(self.number) + ("%" if self.percent else "")


def parse_amount(text: str) -> Amount:
    percent = text.rstrip().endswith("%")
    number = parse_number(text.rstrip().removesuffix("%") if percent else text.removesuffix("rows"))
    if number < 0 or not (percent or number == number.to_integral_value()):
        raise ValueError(f"`{text}` must be a whole number of rows, or a percentage such as 5%.")
    return Amount(number, percent)


def parse_share(text: str) -> Amount:
    """Parses a share, written as `2%` or as `0.02`."""
    if text.rstrip().endswith("%"):
        share = parse_amount(text)
    else:
        share = Amount(parse_number(text).scaleb(2), percent=True)
    if not 0 <= share.number <= 100:
        raise ValueError(f"`{text}` is not a share. Write it like 2% or 0.02, up to 100%.")
    return share


@dataclass(frozen=True, order=True)
class Duration:
    seconds: Decimal

    def __str__(self) -> str:
        for unit in ("day", "hour", "minute", "second"):
            number, rest = divmod(self.seconds, _UNITS[unit][0])
            if not rest:
                return f"{int(number)} {unit}{'' if number == 1 else 's'}"
        return f"{number_text(self.seconds)} seconds"


def parse_duration(text: str) -> Duration:
    """A month is 30 days and a year 365."""
    words = " ".join(text.lower().split())
    if iso := re.fullmatch(r"p([\d.ymwd]*)(?:t([\d.hms]+))?", words):
        words = iso[1].replace("m", "mo") + (iso[2] or "")
    if len(words) > 100 or not re.fullmatch(f"(?:{_DURATION_PART})+", words):
        raise ValueError(f"`{text}` is not a duration. Write it like 15 minutes, 2h or PT15M.")
    seconds = Decimal(0)
    for number, unit in re.findall(_DURATION_PART, words):
        if unit not in _UNIT_SECONDS:
            raise ValueError(f"`{unit}` is not a unit of time. {suggest(unit, _UNITS)}")
        seconds += Decimal(number) * _UNIT_SECONDS[unit]
    if seconds > _LONGEST_DURATION:
        raise ValueError(f"`{text}` is longer than the limit of 1000 years. Shorten it.")
    return Duration(seconds)


@dataclass(frozen=True, order=True)
class FromNow:
    seconds: Decimal

    def __str__(self) -> str:
        if not self.seconds:
            return "now"
        return f"now {'+' if self.seconds > 0 else '-'} {Duration(abs(self.seconds))}"


def parse_date(text: str) -> date:
    words = " ".join(re.sub(r"(?<=\d)(st|nd|rd|th)\b|,", " ", text).split())
    forms: tuple[str, ...] = _DATE_FORMS
    if re.fullmatch(r"\d{8}", words):
        forms = ("%Y%m%d",)
    elif numeric := re.fullmatch(r"\d{1,2}([-/.])\d{1,2}\1\d{4}", words):
        forms = (numeric[1].join(("%d", "%m", "%Y")), numeric[1].join(("%m", "%d", "%Y")))
    readings = set()
    for form in forms:
        try:
            readings.add(datetime.strptime(words, form).date())
        except ValueError:
            continue
    if len(readings) > 1:
        choices = " or ".join(map(str, sorted(readings)))
        raise ValueError(f"The date `{text}` is ambiguous. Write {choices}.")
    if not readings:
        raise ValueError(f"`{text}` is not a date. Write it like 2030-01-31.")
    return readings.pop()


def parse_time(text: str) -> time:
    found = re.fullmatch(_CLOCK, text.strip().lower())
    if found:
        hour, minute, second = int(found[1]), int(found[2]), int(found[3] or 0)
        if found[5] and hour <= 12:
            hour = hour % 12 + (12 if found[5] == "pm" else 0)
        if hour < 24 and minute < 60 and second < 60:
            return time(hour, minute, second, int((found[4] or "").ljust(6, "0")))
    raise ValueError(f"`{text}` is not a time of day. Write it like 07:00 or 19:30:15.")


def parse_timestamp(text: str) -> datetime:
    """A date without a time means midnight at the start of that day."""
    zone = r"(z|utc|gmt|([-+])([01]\d):?([0-5]\d)?)"
    found = re.fullmatch(f"(.+?)[t ]+({_CLOCK}) *{zone}?", text.strip()[:100], re.IGNORECASE)
    if not found:
        return datetime.combine(parse_date(text), time())
    named, sign, hours, minutes = found.groups()[-4:]
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    known_zone = timezone(-offset if sign == "-" else offset) if named else None
    return datetime.combine(parse_date(found[1]), parse_time(found[2]), known_zone)


def parse_moment(text: str) -> datetime | FromNow:
    if relative := re.fullmatch(r"now *(?:([-+]) *(.+))?", text.strip(), re.IGNORECASE):
        seconds = parse_duration(relative[2]).seconds if relative[1] else Decimal(0)
        return FromNow(-seconds if relative[1] == "-" else seconds)
    return parse_timestamp(text)


@cache
def _zones() -> dict[str, str]:
    from importlib.resources import files

    return {name.lower(): name for name in (files("tzdata") / "zones").read_text().split()}


def parse_zone(text: str) -> str:
    if text.strip().upper() in ("UTC", "Z"):
        return "UTC"
    zone = _zones().get(text.strip().lower())
    if zone is None:
        by_city = [name for key, name in _zones().items() if key.endswith("/" + text.lower())]
        meant = by_city[0] if by_city else nearest(text, _zones().values())
        fix = f"Did you mean `{meant}`?" if meant else "Write it like Europe/Berlin or UTC."
        raise ValueError(f"`{text}` is not a time zone. {fix}")
    return zone


@dataclass(frozen=True, order=True)
class Version:
    major: int
    minor: int = 0
    patch: int = 0
    label: str = field(default="", compare=False)

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}{self.label}"


def parse_version(text: str) -> Version:
    pattern = r"[vV]?(\d{1,9})(?:\.(\d{1,9}))?(?:\.(\d{1,9}))?([-+][0-9A-Za-z.+-]+)?"
    found = re.fullmatch(pattern, text.strip())
    if not found:
        raise ValueError(f"`{text}` is not a version. Write it like 2.1.0.")
    return Version(int(found[1]), int(found[2] or 0), int(found[3] or 0), found[4] or "")
