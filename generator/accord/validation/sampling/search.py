"""Looks for rows that keep a contract, or break one rule. Validation judges each attempt."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from typing import NamedTuple

from accord.contract.model import Contract, Rule
from accord.diagnostics import problem, suggest
from accord.rules.base import kind_of
from accord.rules.bounds import bounds_of, whole_bounds
from accord.rules.reading import columns_read
from accord.validation.checking import Context, validate, validating
from accord.validation.columns import held_as, type_rule, typed_columns
from accord.validation.database import identifier, opened
from accord.validation.others import read_parents
from accord.validation.outputs import violations_by_record
from accord.validation.results import SCHEMA
from accord.validation.sampling.rows import Keys, Row, RowMaker
from accord.validation.sampling.shaping import Change, changes, least_breach
from accord.validation.sources.part import Reading

_USUAL_ROWS, _MOST_ROWS = 100, 1_000_000
_MOST_UNASKED, _RECENT_ROWS = 100_000, 50
_MOST_KEYS, _DRAWS, _DRAWS_OF_FEW_KEYS = 100_000, 8, 24


def _parent_keys(contract: Contract, context: Context) -> Keys:
    keys = {}
    with opened() as database:
        views = read_parents(contract, context.parents, Reading(database, (), context.dialect))
        for rule in contract.rules:
            key = kind_of(rule).parent_key()
            if key and key[0].parent.name in views:
                names = [identifier(column.name) for column in key]
                # Fetching a time with a zone would need another library.
                listed = (
                    f"cast({name} as varchar)" if held_as(column) == "timestamptz" else name
                    for name, column in zip(names, rule.columns, strict=True)
                )
                keys[rule.id] = database.query(f"""
                    select distinct {", ".join(listed)}
                    from {views[key[0].parent.name]}
                    where {" and ".join(f"{name} is not null" for name in names)}
                    order by all limit {_MOST_KEYS}
                """).rows
    return keys


class _Attempt(NamedTuple):
    rows: list[Row]
    broken: list[str]
    breaking: str | None

    @property
    def misses(self) -> bool:
        """Whether the rows keep the rule that they were meant to break."""
        return self.breaking not in (None, *self.broken)

    @property
    def unmet(self) -> list[str]:
        return [rule_id for rule_id in self.broken if rule_id != self.breaking]

    @property
    def harm(self) -> tuple[bool, int]:
        return self.misses, len(self.unmet)


class Sampler:
    def __init__(
        self, contract: Contract, seed: int, breaking: str | None, context: Context
    ) -> None:
        assert context.now
        self._contract, self._breaking, self._context = contract, breaking, context
        self._rules = {rule.id: rule for rule in contract.rules}
        self._rules |= {
            f"{r.id}_expected": r for r in contract.rules if kind_of(r).rows_per_period()
        }
        self._types = {type_rule(c): c for outer in typed_columns(contract) for c in outer.walk()}
        known = [*self._rules, *self._types, SCHEMA]
        if breaking and breaking not in known:
            raise problem(
                None, f"`{contract.name}` has no rule `{breaking}`. {suggest(breaking, known)}"
            )
        self._maker = RowMaker(contract, _parent_keys(contract, context), seed, context.now)

    def rows(self, wanted: int | None) -> list[Row]:
        size = self._size(wanted)
        if size > max(wanted or 0, _MOST_UNASKED):
            message = f"That would take over {_MOST_UNASKED:,} rows, which is slow."
            raise problem(None, f"{message} Give --rows, up to {_MOST_ROWS:,}.")
        rows = self._kept_row_by_row(size)
        if wanted is not None and len(rows) < wanted and (key := self._maker.used_up):
            names = " and ".join(column.label for column in key.columns)
            cause = f"Accord finds only {len(rows):,} different values of {names} for `{key.id}`."
            raise problem(key.position, f"{cause} Give --rows {len(rows)}, or leave it out.")
        self._maker.relink(rows, None)
        attempt = self._mended(self._attempt(rows, None))
        if self._breaking:
            kept = attempt._replace(breaking=self._breaking)
            attempt = self._mended(self._best(kept, self._breaches(self._breaking), 0))
        if self._breaking == SCHEMA:
            self._misshape(attempt.rows)
        return attempt.rows

    def _attempt(self, rows: list[Row], breaking: str | None) -> _Attempt:
        rules = validate(self._contract, rows, self._context).rules
        return _Attempt(rows, [r.id for r in rules if r.status in ("fail", "warn")], breaking)

    def _mended(self, start: _Attempt) -> _Attempt:
        """Mends each unmet rule, and repeats while the rows improve.

        Mending one rule can break another.
        """
        attempt = start
        for rule_id in start.unmet:
            if rule_id in self._rules and rule_id in attempt.unmet:
                mends = changes(self._rules[rule_id], self._maker)
                attempt = self._best(attempt, mends, len(attempt.unmet) - 1, attempt.misses)
        return attempt if attempt is start else self._mended(attempt)

    def _best(
        self, start: _Attempt, options: Iterator[Change], most_unmet: int, may_miss: bool = False
    ) -> _Attempt:
        """Tries each change on the same rows, until one is good enough."""
        best = start
        for change in options:
            if best.harm <= (may_miss, most_unmet):
                break
            rows = list(map(copy.copy, start.rows))
            change(rows)
            self._maker.relink(rows, start.breaking)
            best = min(best, self._attempt(rows, start.breaking), key=lambda attempt: attempt.harm)
        return best

    def _size(self, wanted: int | None) -> int:
        """How many rows to make: --rows, or else as many as the contract's counts ask for.

        To break a rule about the row count, the size may differ from --rows.
        """
        size = _USUAL_ROWS if wanted is None else wanted
        for rule in self._contract.rules if wanted is None else ():
            if sizes := kind_of(rule).rows_per_period():
                (low, high), usual = sizes
                is_broken = self._rules.get(self._breaking or "") is rule
                ends = (low, high + 1, *(n + 1 for n in usual)) if is_broken else (low, *usual[:1])
                in_period = max((int(end) for end in ends if abs(end) < _MOST_ROWS), default=0)
                size = max(size, in_period + _RECENT_ROWS)
        for rule in sorted(self._contract.rules, key=lambda rule: rule.id == self._breaking):
            count = kind_of(rule).as_count()
            if count and count.of == "rows" and not rule.where:
                low, high = whole_bounds(bounds_of(count))
                if (rule.id == self._breaking) != bool(count.outside):
                    if low <= size <= high:
                        size = int(low - 1 if low > 0 else min(high + 1, _MOST_ROWS))
                elif wanted is None:
                    size = int(min(max(size, low), high, _MOST_ROWS))
        return size

    def _judged(self, rows: list[Row]) -> Iterator[tuple[Row, set[str]]]:
        with validating(self._contract, rows, self._context) as validation:
            violations = violations_by_record(validation, validation.result())
        relinked = {"", *(rule.id for rule in self._maker.about_itself)} - {self._breaking}
        for row, ids in zip(rows, violations, strict=True):
            yield row, set(ids.split(", ")) - relinked

    def _kept_row_by_row(self, size: int) -> list[Row]:
        """Makes rows, and redraws each that breaks a SQL rule, which only DuckDB can judge."""
        if not any(rule.where or kind_of(rule).row_condition() for rule in self._contract.rules):
            return list(islice(self._maker.rows(), size))
        good: list[Row] = []
        bad: list[Row] = []
        for draw in range(_DRAWS_OF_FEW_KEYS):
            missing = size - len(good)
            most_draws = _DRAWS_OF_FEW_KEYS if self._maker.used_up else _DRAWS if good else 4
            if missing <= 0 or draw >= most_draws:
                break
            self._maker.release(bad)
            batch = list(islice(self._maker.rows(), min(missing * 3**draw, max(size, 5000))))
            judged = list(self._judged(batch)) if batch else []
            good += [row for row, broken in judged if not broken]
            bad = [row for row, broken in judged if broken]
            if not batch:
                break
        if good and self._maker.used_up:
            return good[:size]
        return [*good, *bad][:size]

    def _breaches(self, rule_id: str) -> Iterator[Change]:
        rule = self._rules.get(rule_id)
        column = self._types.get(rule_id) or (rule.columns[0] if rule and rule.columns else None)
        bad = list(self._maker.makers[column.path[0]].spoilt(rule_id)) if column else []

        def spoil(rows: list[Row], is_all: bool = False, start: int = 0) -> None:
            assert column
            most = len(rows) if is_all else least_breach(rule, len(rows))
            for row, value in zip(rows[-most:], cycle(bad[start:]), strict=False):
                row[column.path[0]] = value

        if bad:
            # Another value may keep a rule about several columns.
            yield from (partial(spoil, start=start) for start in range(min(len(bad), 8)))
            yield partial(spoil, is_all=True)
        if rule and (rule.where or kind_of(rule).row_condition()) and kind_of(rule).counts_rows:
            for size in (100, 2000):
                yield partial(self._swap_in_offenders, rule, spoil if bad else None, size)
        if rule:
            yield from changes(rule, self._maker)

    def _swap_in_offenders(
        self, rule: Rule, spoil: Change | None, size: int, rows: list[Row]
    ) -> None:
        if self._maker.used_up:
            self._maker.release(rows[-least_breach(rule, len(rows)) :])
        batch, read = list(islice(self._maker.rows(), size)), columns_read(rule, self._contract)
        for row in batch:
            if spoil:
                spoil([row])
            elif read and self._maker.random.random() < 0.3:
                row[self._maker.random.choice(read).name] = None
        judged = [(row, broken) for row, broken in self._judged(batch) if rule.id in broken]
        judged.sort(key=lambda pair: len(pair[1]))
        offenders = [row for row, _ in judged[: min(least_breach(rule, len(rows)), len(rows))]]
        rows[len(rows) - len(offenders) :] = offenders

    def _misshape(self, rows: list[Row]) -> None:
        """Adds a column if the contract is closed, and otherwise drops the least used column."""
        contract = self._contract
        read = [column.name for rule in contract.rules for column in columns_read(rule, contract)]
        promised = [column.name for column in contract.columns if not column.optional]
        dropped = min(promised, key=read.count, default="")
        for row in rows:
            if contract.is_closed:
                row["not_in_the_contract"] = 1
            else:
                row.pop(dropped, None)
