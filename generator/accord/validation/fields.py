"""One column's type and rules, prepared to judge a value."""

from __future__ import annotations

import reprlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from accord.contract.model import Column, Rule
from accord.rules.base import NotEnforcedError, Predicate, kind_of
from accord.rules.moments import Clock, to_moment
from accord.validation.columns import described, folded, type_rule
from accord.validation.objects import converter, holds_nan, is_nan, unwrapped
from accord.validation.results import Violation

Found = dict[str, Violation]
"""Violations by rule id. A record breaks a rule once, however many of its items offend."""


class Judged(NamedTuple):
    rule: Rule
    offends: Predicate


class ColumnChecker:
    def __init__(self, column: Column, rules: Mapping[Any, list[Rule]], clock: Clock) -> None:
        self.column, self._clock = column, clock
        self.convert = converter(column)
        self.children = {folded(c.name): ColumnChecker(c, rules, clock) for c in column.children}
        self.judged: list[Judged] = []
        self.unjudged: dict[str, str] = {}
        """The rules that RE2 can't run, with the reason."""
        for rule in rules.get(column.path, ()):
            try:
                if offends := kind_of(rule).predicate(column, clock):
                    self.judged.append(Judged(rule, offends))
            except NotEnforcedError as reason:
                self.unjudged[rule.id] = str(reason)
        self.required = [rule for rule, _ in self.judged if kind_of(rule).requires_value]
        self._about_values = [pair for pair in self.judged if pair.rule not in self.required]
        self._type_rule = type_rule(column)
        self._is_nan_null = len(column.path) == 1 and not holds_nan(column)

    def walk(self) -> list[ColumnChecker]:
        return [self, *(inner for child in self.children.values() for inner in child.walk())]

    def check(self, given: Any, found: Found) -> Any:
        """Adds the value's violations to `found`, and returns the value in the column's type."""
        given = unwrapped(given)
        if given is None or (self._is_nan_null and is_nan(given)):
            if self._type_rule not in found:
                for rule in self.required:
                    found[rule.id] = self._violation(rule, None)
            return None
        value = self.convert(given)
        if value is None:
            self._refuse_type(given, found)
            return None
        if self.children:
            value = self._check_inside(value, found)
        for rule, offends in self._about_values:
            if offends(value) and rule.id not in found:
                found[rule.id] = self._violation(rule, given)
        return value

    def broken_by(self, given: Any) -> set[str]:
        found: Found = {}
        self.check(given, found)
        return set(found)

    def _check_inside(self, value: Any, found: Found) -> Any:
        if not isinstance(value, Mapping):
            (items,) = self.children.values()
            return [items.check(item, found) for item in value]
        by_name = {folded(name): inner for name, inner in reversed(list(value.items()))}
        return {name: f.check(by_name.get(name), found) for name, f in self.children.items()}

    def _refuse_type(self, given: Any, found: Found) -> None:
        """Records that the value has another type, and does not also report it as missing."""
        for rule in self.required:
            found.pop(rule.id, None)
        message = self._message(f"be {described(self.column)}", given)
        found.setdefault(self._type_rule, Violation(self._type_rule, self.column.label, message))

    def _violation(self, rule: Rule, given: Any) -> Violation:
        message = self._message(kind_of(rule).demand(self.column), given)
        is_error = (rule.as_of(to_moment(self._clock()).date()) if rule.warn_until else rule).stops
        return Violation(rule.id, self.column.label, message, "error" if is_error else "warn")

    def _message(self, demand: str, given: Any) -> str:
        start = f"{self.column.label} must {demand}"
        if given is None:
            return f"{start}, but is null or missing"
        if self.column.is_sensitive:
            return f"{start} (its value is withheld)"
        return f"{start}, but is {shown(given)}"


def shown(value: Any) -> str:
    """The value for a message: short, and on one line."""
    if isinstance(value, int) and value.bit_length() > 200:
        return "a number of over 60 digits"
    if isinstance(value, str):
        return repr(value) if len(value) <= 60 else f"{value[:57]!r}..."
    is_container = isinstance(value, Mapping | list | tuple | set | bytes)
    return reprlib.repr(value) if is_container else " ".join(str(value).split())[:60]


def prepared(columns: Iterable[Column], rules: Iterable[Rule], clock: Clock) -> list[ColumnChecker]:
    by_path = defaultdict(list)
    for rule in rules:
        if len(rule.columns) == 1:
            by_path[rule.columns[0].path].append(rule)
    return [ColumnChecker(column, by_path, clock) for column in columns]
