"""Suggests a few rules from the data. They are written as comments, for a person to confirm."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from accord.contract.model import Column, Contract
from accord.contract.types import NUMERIC, Family
from accord.diagnostics import count
from accord.formats.native.writer import Data
from accord.rules.base import kind_of
from accord.yamltree.emit import inline

MOST_VALUES = 12
HEADING = "# Today's data suggests these rules. Uncomment those that are promises."
_FEWEST_ROWS, _MOST_OF_A_KIND = 10, 2
_HOUR, _DAY = 3600, 86400
_AGES = {"6 hours": 6 * _HOUR, "1 day": _DAY} | {f"{n} days": n * _DAY for n in (2, 7, 30, 90, 365)}
_LABEL = re.compile(r"\w[\w ./&+-]{0,29}")


def _words(*choices: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(^|[_\W])({'|'.join(choices)})($|[_\W])")


_LOADED = _words("loaded", "synced", "ingested", "inserted", "extracted", "updated", "modified")
_HAPPENED = _words("at", "created", "time", "timestamp", "ts", "date", "day")
_NOT_A_CLOCK = _words(
    *"birth born dob death deleted cancell?ed due expires? end until first".split()
)
_KEY = _words("id", "key", "uuid", "pk", "sk")
_CATEGORY = _words(*"status state type kind category method channel currency tier stage".split())
_AMOUNT = _words(*"amount price quantity qty count total cost fee revenue weight duration".split())
PERSONAL_NAME = (
    r"(.*[^a-z])?(e?mail|phone|mobile|(first|last|full|user|sur)?name|address|street|zip|postcode"
    r"|ssn|iban|passport|password|secret|token|gender|sex|race|ethnicity|religion|diagnosis|salary"
    r"|birth|birthdate|dob|ip)([^a-z].*)?"
)
"""The values of a column with such a name are not read, although nobody has marked it."""


@dataclass(frozen=True)
class Suggestion:
    rule: Data
    evidence: str


def as_comments(suggestions: Sequence[Suggestion], indent: int = 2) -> str:
    """Without the `# ` that starts it, each line is an item of `quality`."""
    return "".join(f"# {' ' * indent}- {inline(s.rule)}  # {s.evidence}\n" for s in suggestions)


class Profile:
    """What `accord.describe` found in a relation, beside what its contract says already."""

    def __init__(self, contract: Contract, found: dict[str, Any]) -> None:
        self.contract, self.rows = contract, found["rows"]
        stats = {name.lower(): about for name, about in found["columns"].items()}
        self.columns = [
            (c, stats[c.name.lower()]) for c in contract.columns if c.name.lower() in stats
        ]
        self.stated = {(r.check, c.name) for r in contract.rules for c in r.columns}
        self.checks = {rule.check for rule in contract.rules}

    def suggestions(self) -> list[Suggestion]:
        if not self.rows:
            return []
        is_loaded = self.contract.relation.kind != "seed"
        found = [*self._volume(), *islice(self._freshness(), 1)] if is_loaded else []
        if self.rows >= _FEWEST_ROWS:
            found += self._key()
            taken = {suggestion.rule.get("field") for suggestion in found}
            for kind in (self._links(), self._categories(), self._amounts()):
                found += islice((s for s in kind if s.rule["field"] not in taken), _MOST_OF_A_KIND)
        return [s for s in found if (s.rule["check"], s.rule.get("field")) not in self.stated]

    def _shown(self) -> Iterator[tuple[Column, Data]]:
        """The columns whose values may stand in a rule or in its evidence."""
        for column, stats in self.columns:
            if not column.is_sensitive and not stats["is_masked"]:
                yield column, stats

    def _volume(self) -> Iterator[Suggestion]:
        if self.checks.isdisjoint(("row_count_delta", "volume", "completeness")):
            rule = {"check": "row_count_delta", "max_decrease": "10%"}
            yield Suggestion(rule, f"It has {count(self.rows, 'row')}.")

    def _freshness(self) -> Iterator[Suggestion]:
        """Prefers a column such as `loaded_at`, and ignores one whose values lie in the future."""
        times = [
            (not _LOADED.search(column.name), stats["age"], column.name)
            for column, stats in self._shown()
            if stats.get("age") is not None
            and stats["age"] >= -_DAY
            and not _NOT_A_CLOCK.search(column.name)
        ]
        for _, age, name in sorted(times) if "freshness" not in self.checks else ():
            rule, evidence = (
                {"check": "freshness", "field": name},
                f"Its newest value is {_old(age)}",
            )
            # Half of the limit is left as room for a late load.
            if limit := next(
                (text for text, most in _AGES.items() if max(age, _HOUR) * 2 <= most), None
            ):
                is_date = self.contract.column(name).type.family is Family.DATE
                limit = "2 days" if is_date and _AGES[limit] < 2 * _DAY else limit
                yield Suggestion(rule | {"max_age": limit}, f"{evidence}.")
            elif _LOADED.search(name) or _HAPPENED.search(name):
                stale = {"max_age": "7 days", "severity": "warn"}
                yield Suggestion(rule | stale, f"{evidence}, so this would warn today.")

    def _key(self) -> Iterator[Suggestion]:
        if any(kind_of(rule).forbids_repeats for rule in self.contract.rules):
            return
        keys = [
            column.name
            for column, stats in self.columns
            if column.holds(Family.WHOLE, Family.TEXT) and stats.get("distinct") == self.rows
        ]
        for name in sorted(keys, key=lambda name: not _KEY.search(name))[:1]:
            yield Suggestion({"check": "unique", "field": name}, f"All {self.rows} values differ.")
            yield self._not_null(name)

    def _not_null(self, name: str) -> Suggestion:
        return Suggestion({"check": "not_null", "field": name}, f"All {self.rows} rows have one.")

    def _links(self) -> Iterator[Suggestion]:
        """Suggests `not_null` for a key such as `customer_id`, where a bad join gives NULLs."""
        for column, stats in self.columns:
            is_new = ("not_null", column.name) not in self.stated
            if is_new and _KEY.search(column.name) and stats["present"] == self.rows:
                yield self._not_null(column.name)

    def _categories(self) -> Iterator[Suggestion]:
        for column, stats in sorted(self._shown(), key=lambda c: not _CATEGORY.search(c[0].name)):
            values, name = stats.get("values"), column.name
            if not values or ("enum", name) in self.stated or _KEY.search(name):
                continue
            is_likely = _CATEGORY.search(name) or len(values) > 1
            if (
                is_likely
                and len(values) * 3 <= stats["present"]
                and all(map(_LABEL.fullmatch, values))
            ):
                evidence = f"{stats['present']} rows hold only {count(len(values), 'value')}."
                yield Suggestion({"check": "enum", "field": name, "values": values}, evidence)

    def _amounts(self) -> Iterator[Suggestion]:
        for column, stats in self._shown():
            name = column.name
            is_amount = column.holds(*NUMERIC) and _AMOUNT.search(name) and not _KEY.search(name)
            if (
                is_amount
                and ("range", name) not in self.stated
                and stats.get("negative") == 0 < stats["present"]
            ):
                evidence = f"None of {stats['present']} values is negative."
                yield Suggestion({"check": "range", "field": name, "min": 0}, evidence)


def _old(seconds: int) -> str:
    if seconds < _HOUR:
        return "less than an hour old"
    is_days = seconds >= 2 * _DAY
    return f"{count(seconds // _DAY, 'day') if is_days else count(seconds // _HOUR, 'hour')} old"
