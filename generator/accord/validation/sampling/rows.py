"""Makes up rows whose values keep their columns' rules, and whose keys hold."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from itertools import count
from random import Random
from typing import Any

from accord.contract.model import Column, Contract, Rule
from accord.rules.base import kind_of
from accord.rules.items import comparable
from accord.rules.reading import columns_read
from accord.validation.columns import typed_columns
from accord.validation.fields import prepared
from accord.validation.others import is_itself
from accord.validation.sampling.keys import Choice, Key, Source
from accord.validation.sampling.values import Maker

Row = dict[str, Any]
Keys = Mapping[str, Sequence[tuple[Any, ...]]]
"""By the id of a rule about references, its parent's keys."""

_SHARE_OF_NULLS, _TRIES = 0.05, 60
_USUAL_LATEST = datetime(2026, 1, 1)
"""The latest time in a sample, unless a rule needs recent times. A seed's rows thus never vary."""


def value_in(row: Row, column: Column) -> Any:
    value: Any = row
    for name in column.path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def put(row: Row, column: Column, value: Any) -> None:
    """Sets a value in the row. A struct on the way is copied, since rows may share it."""
    *outer, name = column.path
    for step in outer:
        row[step] = row = dict(row[step] or {})
    row[name] = value


def _parent_key(row: Row, rule: Rule) -> tuple[Any, ...]:
    by_name = {name.lower(): value for name, value in row.items()}
    return tuple(by_name.get(column.name.lower()) for column in kind_of(rule).parent_key())


def _is_about_repeats(rule: Rule) -> bool:
    counted = kind_of(rule).as_count()
    return counted.of == "duplicates" if counted else kind_of(rule).forbids_repeats


class RowMaker:
    def __init__(self, contract: Contract, keys: Keys, seed: int, now: datetime) -> None:
        self.contract, self.random, self.now, self.keys = contract, Random(seed), now, keys
        self.makers = {
            column.name: self._maker(column, contract.rules) for column in typed_columns(contract)
        }
        self._references = [rule for rule in contract.rules if kind_of(rule).parent_key()]
        unique = list(filter(_is_about_repeats, contract.rules))
        self._unique = [Key(rule, self._sources(rule.columns)) for rule in unique]
        self.used_up: Rule | None = None
        """The rule whose key has run out of values, if one has."""
        referring = {column.path for rule in self._references for column in rule.columns}
        single = (rule.columns[0].path for rule in unique if len(rule.columns) == 1)
        alone = (path for path in single if path not in referring)
        self._counters = {
            path[0]: self.makers[path[0]].counting() for path in alone if len(path) == 1
        }
        # These columns get no NULLs, since a NULL passes most rules and so would test nothing.
        busy = {
            column.name
            for rule in contract.rules
            if rule.where or kind_of(rule).requires_value or not kind_of(rule).is_about_one_value
            for column in columns_read(rule, contract)
        }
        self._nullable = [name for name in self.makers if name not in busy]
        self.about_itself = [
            r for r in self._references if is_itself(kind_of(r).parent_key()[0].parent, contract)
        ]
        self._made: list[Row] = []

    def _maker(self, column: Column, rules: Sequence[Rule]) -> Maker:
        """The column's maker.

        It ignores a rule's `where` and keeps the rule in all rows if it can.
        """

        def with_rules(chosen: Sequence[Rule]) -> Maker:
            (field,) = prepared([column], chosen, lambda: self.now)
            return Maker(field, self.random, lambda: self.now, min(self.now, _USUAL_LATEST))

        maker = with_rules(rules)
        if maker.accepts(maker.value()):
            return maker
        return with_rules([rule for rule in rules if not rule.where])

    def maker_of(self, column: Column) -> Maker:
        maker = self.makers[column.path[0]]
        for name in column.path[1:]:
            maker = next(child for child in maker.children if child.column.name == name)
        return maker

    def rows(self) -> Iterator[Row]:
        """Yields rows until a unique key has no value left."""
        while True:
            row = {name: self._first_value(name) for name in self.makers}
            for name in self._nullable:
                row[name] = None if self.random.random() < _SHARE_OF_NULLS else row[name]
            for rule in self._references:
                self._refer(row, rule, self._made)
            if not self._make_unique(row):
                return
            self._made.append(row)
            yield row

    def _first_value(self, name: str) -> Any:
        counted = next(self._counters[name], None) if name in self._counters else None
        return self.makers[name].value() if counted is None else counted

    def relink(self, rows: Sequence[Row], but: str | None) -> None:
        """Where a row's parent row was dropped or changed, points it at another of `rows`."""
        for rule in (r for r in self.about_itself if r.id != but and r.id not in self.keys):
            keys = {_parent_key(row, rule) for row in rows}
            for number, row in enumerate(rows):
                key = tuple(value_in(row, column) for column in rule.columns)
                if None not in key and key not in keys:
                    self._refer(row, rule, rows[max(number - 100, 0) : number])

    def _refer(self, row: Row, rule: Rule, earlier: Sequence[Row]) -> None:
        for _ in range(_TRIES):
            if rule.id in self.keys:
                key = self.random.choice(self.keys[rule.id] or [(None,) * len(rule.columns)])
            elif rule in self.about_itself:
                key = _parent_key(self.random.choice(earlier or [row]), rule)
            else:
                # A sample of the parent is likely to have the keys 1 to 10.
                key = (self.random.randint(1, 10),) * len(rule.columns)
            pairs = list(zip(rule.columns, key, strict=True))
            if self._fits(pairs):
                for column, value in pairs:
                    put(row, column, value)
                return

    def _key(self, row: Row, columns: Sequence[Column]) -> Any:
        held = [self.maker_of(c).field.check(value_in(row, c), {}) for c in columns]
        return None if None in held else comparable(held)

    def _sources(self, columns: Sequence[Column]) -> list[Source]:
        """Columns that refer to a parent take its keys, and the others their own values."""

        def own(column: Column) -> Iterator[Choice]:
            return ([(column, value)] for value in self.maker_of(column).every())

        def parents(rule: Rule) -> Iterator[Choice]:
            choices = (list(zip(rule.columns, key, strict=True)) for key in self.keys[rule.id])
            return filter(self._fits, choices)

        paths = {column.path for column in columns}
        known = (rule for rule in self._references if rule.id in self.keys)
        referring = [rule for rule in known if any(c.path in paths for c in rule.columns)]
        paths -= {column.path for rule in referring for column in rule.columns}
        sources: list[Source] = [partial(parents, rule) for rule in referring]
        return sources + [partial(own, column) for column in columns if column.path in paths]

    def _fits(self, choice: Choice) -> bool:
        return not any(self.maker_of(column).field.broken_by(value) for column, value in choice)

    def _draw_again(self, row: Row, columns: Sequence[Column]) -> None:
        for column in columns:
            put(row, column, self.maker_of(column).value(is_varied=True))
        for rule in self._references:
            is_known = rule.id in self.keys or rule in self.about_itself
            if is_known and set(map(id, rule.columns)) & set(map(id, columns)):
                self._refer(row, rule, self._made)

    def _make_unique(self, row: Row) -> bool:
        """Changes the row's keys until they are unique.

        It tries random values first, then every value in order, and at last a NULL.
        """
        keys = list(self._unique)
        for attempt in count():
            key = next((k for k in keys if self._key(row, k.columns) in k.taken), None)
            if key is None:
                break
            nullable = [c for c in key.columns if not self.maker_of(c).field.required]
            if attempt < _TRIES and key.left is None:
                self._draw_again(row, key.columns)
            elif choice := key.next_choice() or [(column, None) for column in nullable]:
                for column, value in choice:
                    put(row, column, value)
            elif key.may_repeat:
                keys.remove(key)
            else:
                self.used_up = key.rule
                return False
        for key in self._unique:
            key.taken.update({self._key(row, key.columns)} - {None})
        return True

    def release(self, rows: Sequence[Row]) -> None:
        """Frees the keys of rows that were dropped, so that other rows may use them."""
        for key in self._unique:
            for row in rows:
                key.release(self._key(row, key.columns))
