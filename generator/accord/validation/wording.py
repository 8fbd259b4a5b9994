"""What is wrong with the data, in words for a reader who does not know the kinds of rule."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from accord.contract.model import Column, Rule
from accord.contract.quantities import Amount
from accord.diagnostics import count
from accord.rules.base import RuleKind, kind_of
from accord.rules.bounds import bounds_in, bounds_of, in_words

Found = Mapping[str, Any]
"""A rule's result, as the macro `result` gives it."""

_COUNTED = {
    "nulls": "is empty",
    "missing": "has a value that stands for none",
    "invalid": "has a value that is not allowed",
}
_LIMITS = {
    "max_age": "an age of at most {}",
    "max_change": "a change of at most {}",
    "max_decrease": "a fall of at most {}",
    "max_increase": "a rise of at most {}",
    "max_difference": "a difference of at most {}",
    "max_distance": "a distance of at most {}",
    "deviations": "a change of at most {} standard deviations",
}
_UNITS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}


def explanation(rule: Rule, entry: Mapping[str, Any], found: Found) -> str:
    """What a breached rule found, and then what the contract asks for.

    `entry` has the limits of this one check, since a rule may have several checks.
    """
    kind = kind_of(rule)
    if found["reason"] == "missing-column":
        return f"{found['message']}, so this rule can't be checked"
    if found["reason"] == "offending-rows":
        problem, demand = _offending_rows(rule, int(found["measured"]), found["told"]["demand"])
    else:
        limits = _limits(kind, entry)
        problem, demand = _measured(rule, found), limits and f"The contract asks for {limits}"
    sentences = [
        problem,
        demand,
        rule.tolerance and f"The contract tolerates at most {rule.tolerance}",
        rule.where and f"The rule is only about rows where {_on_one_line(rule.where)}",
        # Only its author can say in plain words what a rule's SQL means.
        "sql" in kind.stated() and _on_one_line(rule.description or ""),
    ]
    return ". ".join(str(sentence) for sentence in sentences if sentence)


def _offending_rows(rule: Rule, number: int, expected: str | None) -> tuple[str, str]:
    kind, names, rows = kind_of(rule), _names(rule.columns), count(number, "row")
    if kind.requires_value:
        return f"{names} is empty in {rows}", "It must have a value"
    if kind.forbids_repeats:
        window = kind.stated().get("window")
        recent = f" of the last {window}" if window else ""
        return _repeats(rule.columns, number), f"No two rows{recent} may share it"
    if key := kind.parent_key():
        there = f"{_listed([column.name for column in key])} in {key[0].parent.name}"
        return f"{names} has an unknown value in {rows}", f"It must match {there}"
    if condition := kind.row_condition():
        return f"`{_on_one_line(condition)}` is false in {rows}", "It must be true"
    if kind.is_about_one_value:
        return f"{names} is wrong in {rows}", f"It must {kind.demand(rule.columns[0])}"
    verb = "is" if number == 1 else "are"
    return f"{rows} {verb} wrong", f"The contract asks for {expected}" if expected else ""


def _measured(rule: Rule, found: Found) -> str:
    """What a rule about all rows measured. The macro's own words serve where they are plain."""
    kind, names, measured = kind_of(rule), _names(rule.columns), found["measured"]
    stated = kind.stated()
    if found["reason"] == "beyond-limit" and "time" in stated:
        return f"the data is late, since the newest value of {names} is too old"
    if found["reason"] != "beyond-limit" or "group_by" in stated:
        return str(found["message"])
    if "max_age" in stated:
        which = "oldest" if kind.limits_oldest else "newest"
        age = "too" if measured is None else _duration(measured)  # A sensitive age is withheld.
        return f"the {which} value of {names} is {age} old"
    if measured is None:
        return str(found["message"])
    if counted := kind.as_count():
        if counted.of == "rows":
            return f"the data has {count(int(measured), 'row')}"
        if counted.of == "duplicates":
            return _repeats(rule.columns, int(measured))
        rows = count(int(found["baseline"]), "row")
        return f"{names} {_COUNTED[counted.of]} in {measured} of {rows}"
    if delay := kind.max_delay():
        share = Amount(stated.get("percentile", Decimal(100)), percent=True)
        among = f" in the quickest {share} of the rows" if share.number < 100 else ""
        return f"{delay.end.label} is up to {_duration(measured)} after {delay.start.label}{among}"
    return str(found["message"])


def _limits(kind: RuleKind, entry: Mapping[str, Any]) -> str:
    """Completes "The contract asks for ...". Empty if the rule states no limit."""
    if deadline := kind.stated().get("time"):
        days = kind.stated().get("days")
        return f"a new value by {deadline} {'on ' + ', '.join(days) if days else 'each day'}"
    bounds = bounds_in(entry)
    if counted := kind.as_count():
        is_share = counted.unit == "percent"
        bounds = {key: Amount(Decimal(n), is_share) for key, n in bounds_of(counted).items()}
    if entry.get("outside"):
        return f"a value outside this range: {in_words(bounds)}"
    others = [words.format(entry[key]) for key, words in _LIMITS.items() if key in entry]
    return " and ".join(filter(None, [in_words(bounds), *others]))


def _repeats(key: Sequence[Column], number: int) -> str:
    verb = "is" if number == 1 else "are"
    return f"{count(number, 'value')} of {_names(key)} {verb} in more than one row"


def _names(columns: Sequence[Column]) -> str:
    return _listed([column.label for column in columns])


def _listed(names: Sequence[str]) -> str:
    """One name, or a key of several in brackets, as the examples show its values."""
    return names[0] if len(names) == 1 else f"({', '.join(names)})"


def _on_one_line(text: str) -> str:
    return " ".join(text.split()).rstrip(".; ")


def _duration(seconds: str) -> str:
    """A length of time in its two largest units, such as `2 days and 3 hours`."""
    if not math.isfinite(float(seconds)) or float(seconds) < 60:
        return f"{seconds} second{'' if seconds == '1' else 's'}"
    parts, rest = [], math.ceil(float(seconds))
    for unit, size in _UNITS.items():
        number, rest = divmod(rest, size)
        parts += [count(number, unit)] if number else []
    return " and ".join(parts[:2])
