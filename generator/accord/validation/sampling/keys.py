"""The values that a unique key has had, and those that are left for it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from accord.contract.model import Column, Rule
from accord.rules.base import kind_of

Choice = list[tuple[Column, Any]]
"""Values for some of a key's columns."""
Source = Callable[[], Iterator[Choice]]


def _combined(sources: Sequence[Source]) -> Iterator[Choice]:
    """Every combination of the sources' choices. Unlike in `product`, a source may be endless."""
    if not sources:
        yield []
        return
    for first in sources[0]():
        is_empty = True
        for rest in _combined(sources[1:]):
            is_empty = False
            yield first + rest
        if is_empty:
            return


class Key:
    def __init__(self, rule: Rule, sources: Sequence[Source]) -> None:
        self.rule, self.columns, self._sources = rule, rule.columns, sources
        self.taken: set[Any] = set()
        self.left: Iterator[Choice] | None = None
        """The values still to try in order. None while random draws still find new values."""
        kind = kind_of(rule)
        is_lenient = rule.where or rule.tolerance or "window" in kind.stated()
        self.may_repeat = bool(is_lenient) or not kind.forbids_repeats

    def next_choice(self) -> Choice | None:
        self.left = self.left or _combined(self._sources)
        return next(self.left, None)

    def release(self, value: Any) -> None:
        self.taken.discard(value)
        self.left = None
