"""Makes up one column's values. The column's rules suggest values, and then judge them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import chain, count, islice
from random import Random
from typing import Any

from accord.rules.base import kind_of
from accord.rules.bounds import MOST_IN_A_SAMPLE, bounds_in, whole_bounds
from accord.rules.items import comparable
from accord.rules.moments import Clock
from accord.rules.range import Range
from accord.rules.text_formats import PATTERNS, RESERVED
from accord.validation.automata import TooHardError
from accord.validation.columns import held_as, type_rule
from accord.validation.fields import ColumnChecker
from accord.validation.sampling.believable import believable
from accord.validation.sampling.texts import Texts

_TRIES, _TRIES_ONCE_STUCK, _MOST_MISSES, _FEW = 300, 3, 10_000, 20
_NARROW = ("enum", "format", "pattern")
"""The keywords that allow few values, from the fewest. Their rules suggest values first."""


class Maker:
    def __init__(
        self, field: ColumnChecker, random: Random, clock: Clock, latest: datetime
    ) -> None:
        self.field, self.column, self._random = field, field.column, random
        self._clock, self._latest = clock, latest
        self.children = [Maker(child, random, clock, latest) for child in field.children.values()]
        self._kinds = sorted(
            (kind_of(rule) for rule, _ in field.judged),
            key=lambda kind: [key not in kind.keywords() for key in _NARROW],
        )
        self._keywords = [kind.keywords() for kind in self._kinds]
        self._is_narrow = any(key in keys for keys in self._keywords for key in _NARROW)
        self._tries = _TRIES
        self._is_text = held_as(self.column) in ("string", "any")

    def accepts(self, value: Any) -> bool:
        """Whether the value keeps the rules. An empty text is refused, since CSV would lose it."""
        return value is not None and value != "" and not self.field.broken_by(value)

    def value(self, is_varied: bool = False) -> Any:
        """A value that keeps the rules, if one is found. `is_varied` helps to find a new key."""
        for candidate in islice(self._candidates(is_varied), self._tries):
            if self.accepts(candidate):
                self._tries = _TRIES
                return candidate
        self._tries = _TRIES_ONCE_STUCK
        if drawn := [text for text in self._matching() if self.accepts(text)]:
            return drawn[0]
        if self._few:
            return self._random.choice(self._few)
        return next((v for v in (None, "") if not self.field.broken_by(v)), self._plain())

    def _matching(self) -> Iterator[str | None]:
        return (texts.one(self._random) for texts in self._texts)

    @cached_property
    def _texts(self) -> list[Texts]:
        """Sources of texts that keep all the column's text rules at once.

        The first source prefers addresses that are reserved for examples, such as example.com.
        """
        if not self._is_text or any("enum" in keys for keys in self._keywords):
            return []
        formats = [keys["format"] for keys in self._keywords if "format" in keys]
        patterns = [str(keys["pattern"]) for keys in self._keywords if "pattern" in keys]
        patterns += [f"^{PATTERNS[name]}$" for name in formats]
        reserved = [[RESERVED[name]] for name in formats if name in RESERVED]
        try:
            return [Texts([*patterns, *more], *self._ends("_length")) for more in (*reserved, [])]
        except TooHardError:
            return []

    @cached_property
    def _few(self) -> list[Any]:
        return list(islice(self.every(), _FEW))

    def every(self) -> Iterator[Any]:
        """Yields each value that keeps the rules once, and stops after many misses in a row."""
        seen, misses = set(), 0
        for candidate in self._listed():
            held = comparable(self.field.check(candidate, {})) if self.accepts(candidate) else None
            misses = misses + 1 if held is None or held in seen else 0
            if misses > (_TRIES if self.children else _MOST_MISSES):
                return
            if not misses:
                seen.add(held)
                yield candidate

    def _listed(self) -> Iterator[Any]:
        if self._texts:
            return chain.from_iterable(texts.every() for texts in self._texts)
        if held_as(self.column) == "boolean":
            return iter((True, False))
        is_ordered = self.column.type.family in Range.families
        for kind in (*self._kinds, *([Range()] if is_ordered else [])):
            if listed := kind.every_keeping(self.column, self._clock, self._latest):
                return listed
        return self._candidates(is_varied=True)

    def _candidates(self, is_varied: bool) -> Iterator[Any]:
        examples = self.column.meaning.get("examples")
        if isinstance(examples, list) and examples and not (is_varied or self.column.is_sensitive):
            yield self._random.choice(examples)
        while True:
            if not self._is_narrow:
                plain = self._plain()
                yield self._numbered(plain) if is_varied and self._is_text else plain
            for kind in self._kinds:
                yield kind.keeping(self.column, self._random, self._clock)
            if self._is_narrow:
                yield self._plain()

    def _numbered(self, text: str) -> str:
        name, at, host = text.partition("@")
        return f"{name}{'' if at else ' '}{self._random.randrange(10**7)}{at}{host}"

    def _plain(self) -> Any:
        if held_as(self.column) == "array":
            return self._items()
        if self.children:
            return {child.column.name: child.value() for child in self.children}
        return believable(self.column, self._random, self._latest)

    def _items(self) -> list[Any]:
        low, high = self._ends("_items")
        least = int(min(max(low, min(high, 1)), MOST_IN_A_SAMPLE))
        size = self._random.randint(least, int(max(least, min(high, least + 2))))
        is_distinct = any("unique_items" in keys for keys in self._keywords)
        items: list[Any] = []
        for attempt in range(size * 20):
            item = self.children[0].value(is_distinct and attempt >= size)
            if not (is_distinct and item in items):
                items.append(item)
            if len(items) == size:
                return items
        others = (item for item in self.children[0].every() if item not in items)
        return [*items, *islice(others, size - len(items))]

    def _ends(self, suffix: str = "") -> tuple[float, float]:
        ends = [whole_bounds(bounds_in(keys, suffix)) for keys in self._keywords]
        lows, highs = zip(*ends, whole_bounds({}), strict=True)
        return max(lows), min(highs)

    def counting(self) -> Iterator[int]:
        """1, 2, 3 and so on, as far as a whole-number key allows."""
        if held_as(self.column) != "whole" or self.column.is_dated or self._is_narrow:
            return
        low, high = self._ends()
        misses = 0
        for number in count(int(max(low, min(1, high - 1000)))):
            misses = 0 if self.accepts(number) else misses + 1
            if misses > _MOST_MISSES or number > high:
                return
            if not misses:
                yield number

    def spoilt(self, rule_id: str) -> Iterator[Any]:
        """Values that break the rule. Those that break the fewest others come first."""
        found = []
        for attempt in range(12):
            good = self.value(is_varied=attempt > 3)
            for bad in self._suggestions(rule_id, good):
                if rule_id in (broken := self.field.broken_by(bad)):
                    found.append((len(broken) + (0.5 if bad == "" else 0), bad))
        fewest = min((harm for harm, _ in found), default=0)
        return (bad for harm, bad in found if harm == fewest)

    def _suggestions(self, rule_id: str, good: Any) -> Iterator[Any]:
        if rule_id == type_rule(self.column):
            yield from ("not valid", 0.5, True)
        for rule, _ in self.field.judged:
            if rule.id == rule_id:
                with suppress(ArithmeticError):
                    yield from kind_of(rule).breaking(self.column, good, self._clock)
                yield from islice(self._candidates(is_varied=True), 30)
                yield self._plain()
        for child in self.children:
            if any(rule_id in _ids(inner) for inner in child.field.walk()):
                for bad in islice(child.spoilt(rule_id), 3):
                    is_array = isinstance(good, list)
                    yield [bad, *good[1:]] if is_array else {**good, child.column.name: bad}


def _ids(field: ColumnChecker) -> set[str]:
    return {type_rule(field.column), *(rule.id for rule, _ in field.judged)}
