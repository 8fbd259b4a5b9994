"""Judges one record at a time. A checker never changes once made, so threads can share it."""

from __future__ import annotations

import math
import reprlib
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from accord.contract.model import Contract, Rule, Severity
from accord.rules.base import kind_of
from accord.rules.bounds import BOUNDS, LENGTHS, LOWER, UPPER, bounds_in, whole_bounds
from accord.rules.moments import Clock, real_clock
from accord.validation.columns import folded, held_as, typed_columns, whole_bits
from accord.validation.fields import ColumnChecker, Found, prepared
from accord.validation.instances import is_instance, record_of
from accord.validation.results import READABLE, SCHEMA, Violation

_ABSENT = object()


def _why_unchecked(rule: Rule) -> str:
    kind = kind_of(rule)
    if kind.only_documents or kind.checked_by:
        return "No data can show it."
    if rule.severity is Severity.MONITOR:
        return "It only monitors."
    if rule.where or "sql" in kind.stated():
        return "It holds SQL, which only `validate` runs."
    return "Only `validate` checks it."


class RecordChecker:
    """Quick comparisons pass most plain values. Only the others get the full check of a column."""

    def __init__(self, contract: Contract, clock: Clock = real_clock) -> None:
        rules = (r for r in contract.rules if not r.where and r.severity is not Severity.MONITOR)
        fields = prepared(typed_columns(contract), rules, clock)
        every = [inner for field in fields for inner in field.walk()]
        judged = {rule.id for field in every for rule, _ in field.judged}
        self.unchecked = {r.id: _why_unchecked(r) for r in contract.rules if r.id not in judged}
        for field in every:
            self.unchecked |= field.unjudged

        self._fields = {field.column.name: field for field in fields}
        self._by_folded_name = {folded(name): name for name in self._fields}
        self._is_closed = contract.is_closed
        self._blank = {n: _ABSENT if f.column.optional else None for n, f in self._fields.items()}
        self._numbers: list[tuple[str, Any, float, float]] = []
        self._listed: list[tuple[str, frozenset[str]]] = []
        self._texts: list[tuple[str, float, float]] = []
        self._others: list[str] = []
        for field in fields:
            self._screen(field)
        self._nullable = frozenset(n for n, field in self._fields.items() if not field.required)

    def _screen(self, field: ColumnChecker) -> None:
        name, kind = field.column.name, held_as(field.column)
        rules = [kind_of(rule) for rule, _ in field.judged if rule not in field.required]
        keywords = [rule.keywords() for rule in rules]
        is_bounded = all(rule.says_only(*BOUNDS) for rule in rules)
        enums = [keys["enum"] for keys in keywords if "enum" in keys]
        if kind == "string" and enums:
            self._listed.append((name, frozenset(v for v in enums[0] if not field.broken_by(v))))
        elif kind == "string" and all(rule.says_only(*LENGTHS) for rule in rules):
            lengths = (whole_bounds(bounds_in(keys, "_length")) for keys in keywords)
            self._texts.append((name, *_narrowest([*lengths, (0, sys.maxsize)])))
        elif kind == "whole" and is_bounded and not field.column.is_dated:
            limit = 2 ** (whole_bits(field.column) - 1)
            ends = _narrowest([*map(whole_bounds, keywords), (-limit, limit - 1)])
            self._numbers.append((name, int, *ends))
        elif kind == "double" and is_bounded:
            ends = _narrowest([*map(_float_bounds, keywords), (-math.inf, math.inf)])
            self._numbers.append((name, float, *ends))
        elif kind == "boolean" and not rules:
            self._numbers.append((name, bool, 0, 1))
        else:
            self._others.append(name)

    def violations(self, record: Any) -> list[Violation]:
        if type(record) is not dict or len(record) > len(self._blank):
            return self._unusual(record)
        suspects = []
        try:
            for name, kind, low, high in self._numbers:
                value = record[name]
                if type(value) is not kind or not low <= value <= high:
                    suspects.append(name)
            for name, allowed in self._listed:
                if record[name] not in allowed:
                    suspects.append(name)
            for name, low, high in self._texts:
                value = record[name]
                if type(value) is not str or not low <= len(value) <= high:
                    suspects.append(name)
            for name in self._others:
                if name not in record:
                    raise KeyError(name)
        except KeyError:
            return self._unusual(record)
        except TypeError:  # A list can't be looked up in a set.
            if not record.keys() >= self._blank.keys():
                return self._unusual(record)
            return self._judged(record, self._fields)
        return self._judged(record, suspects + self._others) if suspects or self._others else []

    def _judged(self, record: dict[str, Any], names: Iterable[str]) -> list[Violation]:
        found: Found = {}
        for name in names:
            value = record[name]
            if value is not _ABSENT and (value is not None or name not in self._nullable):
                self._fields[name].check(value, found)
        return list(found.values())

    def _unusual(self, record: Any) -> list[Violation]:
        """Judges a record that is not a dict with exactly the contract's columns as its keys."""
        if is_instance(record):
            return self.violations(record_of(record))
        if not isinstance(record, Mapping):
            message = f"the record must be a mapping, but is of the type {type(record).__name__}"
            return [Violation(READABLE, None, message)]
        if record.keys() <= self._blank.keys():
            return self.violations({**self._blank, **record})
        if len(set(map(folded, record))) < len(record):
            message = "the record must not have two keys that differ only in letter case"
            return [Violation(READABLE, None, message)]
        whole, extra = dict(self._blank), []
        for key, value in record.items():
            if (name := self._by_folded_name.get(folded(key))) is not None:
                whole[name] = value
            else:
                extra.append(key)
        found = self.violations(whole)
        if extra and self._is_closed:
            message = f"the contract has no column {reprlib.repr(extra)[1:-1]}"
            found.append(Violation(SCHEMA, None, message))
        return found


def _narrowest(spans: list[tuple[float, float]]) -> tuple[float, float]:
    return max(low for low, _ in spans), min(high for _, high in spans)


def _float_bounds(bounds: Mapping[str, Any]) -> tuple[float, float]:
    def end(name: str, inwards: float) -> float:
        bound = float(bounds.get(name, -inwards))
        return math.nextafter(bound, inwards) if "exclusive" in name else bound

    return max(end(name, math.inf) for name in LOWER), min(end(name, -math.inf) for name in UPPER)
