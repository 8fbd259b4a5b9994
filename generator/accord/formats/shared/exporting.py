"""What the writers of exports share: their input and output, names, and plain values."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime, time, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from accord.contract.model import Column
from accord.contract.patterns import Pattern
from accord.formats.shared.patterns import for_engine, of_format
from accord.formats.shared.sheet import ExportSheet, Omission, Slot
from accord.rules.moments import to_moment, zone_of
from accord.warehouses.base import Warehouse

_SHORT = 80
_UNSEEN = re.compile(r"[\x80-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
NO_FIXED_BOUND = "Only a fixed value of the column's own type can be a bound there."
NO_SUCH_PATTERN = "Its patterns would not match the same texts."


class Request(NamedTuple):
    previous: Path | None = None
    """An earlier schema, whose names and numbers are kept."""
    warehouse: Warehouse | None = None


class Export(NamedTuple):
    text: str
    omissions: list[Omission]
    dropped: Sequence[str] = ()
    """What the previous schema has, and a contract can't say."""


def as_json(data: Any) -> str:
    return _UNSEEN.sub(lambda found: json.dumps(found[0])[1:-1], _json(data, "")) + "\n"


def _json(data: Any, indent: str) -> str:
    """A short list or mapping stays on one line."""
    line, inner = json.dumps(data, ensure_ascii=False), indent + "  "
    if len(indent + line) <= _SHORT or not isinstance(data, dict | list):
        return line
    keys = [f"{_json(key, '')}: " for key in data] if isinstance(data, dict) else [""] * len(data)
    values = data.values() if isinstance(data, dict) else data
    parts = (inner + key + _json(value, inner) for key, value in zip(keys, values, strict=True))
    return "{}\n{}\n{}{}".format(line[0], ",\n".join(parts), indent, line[-1])


def json_number(number: Decimal | int) -> int | float | None:
    """The number for JSON, or None if a JSON reader's float would lose digits."""
    if number == int(number):
        return int(number)
    return float(number) if Decimal(repr(float(number))) == number else None


def is_identifier(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name))


def words_of(name: str) -> list[str]:
    unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.findall(r"[A-Za-z0-9]+", unaccented)


def snake_case(name: str) -> str:
    joined = "_".join(words_of(name))
    return joined if joined[:1].isalpha() else f"field_{joined}".rstrip("_")


def pascal_case(name: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in snake_case(name).split("_"))


class Names:
    """Hands out names that differ from each other, even after `folded`."""

    def __init__(self, taken: Iterable[str] = (), folded: Callable[[str], str] = str) -> None:
        self._folded, self._taken = folded, set(map(folded, taken))

    def new(self, wanted: str, separator: str = "_") -> str:
        name, number = wanted, 1
        while self._folded(name) in self._taken:
            number += 1
            name = f"{wanted}{separator}{number}"
        self._taken.add(self._folded(name))
        return name

    def give(
        self,
        slots: Sequence[Slot],
        earlier: Mapping[str, str],
        is_known: bool = True,
        spelled: Callable[[str], str] = lambda n: n if is_identifier(n) else snake_case(n),
    ) -> None:
        """Names the slots: first those with an `earlier` name, then those whose own name is valid.

        With `is_known`, `earlier` comes from an export's notes, and a removed column's name is not
        reused.
        """
        gone = earlier.keys() - {slot.name for slot in slots}
        self._taken.update(self._folded(earlier[name]) for name in gone if is_known)
        wanted = {slot: earlier.get(slot.name) or spelled(slot.name) for slot in slots}
        for slot in sorted(slots, key=lambda s: (s.name not in earlier, wanted[s] != s.name)):
            slot.name = self.new(wanted[slot])


def spelled_pattern(sheet: ExportSheet, pattern: Pattern, engine: str) -> str | None:
    written = for_engine(pattern, engine)
    if written and written != pattern.text:
        sheet.spellings[written] = pattern.text
    return written


def spelled_regex(sheet: ExportSheet, keywords: Mapping[str, Any], engine: str) -> str | None:
    """For a target that has only regular expressions: the `format`, or else the `pattern`."""
    if "format" in keywords:
        return of_format(keywords["format"], engine)
    return spelled_pattern(sheet, keywords["pattern"], engine)


def fixed_value(value: Any, column: Column) -> Any:
    """A bound or an enum's value, as the column would hold it. None if it is no such value."""
    if column.epoch_unit or not isinstance(value, str | bool | Decimal | date | time):
        return None
    if not isinstance(value, datetime):
        return value
    if column.type.kind == "timestamptz":
        return to_moment(value, zone_of(column)).replace(tzinfo=timezone.utc)
    if column.type.kind == "date":
        return value.date() if value.timetz() == time.min else None
    return None if value.tzinfo else value
