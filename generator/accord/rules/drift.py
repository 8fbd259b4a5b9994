from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from accord.contract.model import Column, Contract, Rule
from accord.contract.quantities import Amount, parse_count, parse_number, parse_share
from accord.contract.types import NUMERIC, Family
from accord.contract.values import NUMBER_SCHEMA, one_of, parsed
from accord.diagnostics import problem
from accord.rules import strictness
from accord.rules.base import (
    Call,
    Dimension,
    NotEnforcedError,
    Period,
    RuleKind,
    Subject,
    optional,
    required,
)
from accord.rules.columns import GROUP_BY, only_time_column, privacy, time_arguments
from accord.rules.scope import Scope
from accord.rules.strictness import Shift

_OF_NUMBERS = ("mean", "median", "stddev", "sum", "min", "max")
_STATISTICS = ("rows", *_OF_NUMBERS, "null_ratio", "distinct", "distribution")
_NEVER_NEGATIVE = ("rows", "stddev", "null_ratio", "distinct")
_MOVES = ("max_change", "max_increase", "max_decrease")
_LIMITS = (*_MOVES, "deviations", "max_distance")
_NOT_COMPARABLE = (Family.ARRAY, Family.STRUCT, Family.JSON, Family.BINARY)
_USUAL_PERIODS, _MOST_PERIODS = 8, 200


def _parse_size(text: str) -> Decimal:
    if (number := parse_number(text)) < 0:
        raise ValueError(f"`{text}` is below 0. A limit is the size of a move, so drop the sign.")
    return number


def _parse_change(text: str) -> Amount:
    return Amount(_parse_size(text.rstrip().removesuffix("%")), text.rstrip().endswith("%"))


def _parse_distance(text: str) -> Decimal:
    if (share := parse_share(text).number.scaleb(-2)) == 1:
        raise ValueError("No distance is above 1, so nothing could fail. Write it like 0.2.")
    return share


def _parse_periods(text: str) -> int:
    if not 3 <= (periods := parse_count(text)) <= _MOST_PERIODS:
        message = f"A baseline takes from 3 to {_MOST_PERIODS} periods, not {periods}."
        raise ValueError(f"{message} Give a number in that range.")
    return periods


@dataclass(frozen=True, kw_only=True)
class Drift(RuleKind):
    check = "drift"
    subject = Subject.OPTIONAL_COLUMN
    needs_one_of = _LIMITS
    measures = "distance from the earlier shares"

    of: str = required(one_of("a statistic", _STATISTICS))
    per: str | None = optional(one_of("a period", ("hour", "day", "week", "month")))
    periods: int | None = optional(parsed(_parse_periods, {"type": "integer", "minimum": 3}))
    season: str | None = optional(one_of("a season", ("week", "day")))
    baseline: str | None = optional(one_of("a baseline of drift", ("accepted",)))
    max_change: Amount | None = optional(parsed(_parse_change, NUMBER_SCHEMA))
    max_increase: Amount | None = optional(parsed(_parse_change, NUMBER_SCHEMA))
    max_decrease: Amount | None = optional(parsed(_parse_change, NUMBER_SCHEMA))
    min_change: Amount | None = optional(parsed(_parse_change, NUMBER_SCHEMA))
    deviations: Decimal | None = optional(parsed(_parse_size, NUMBER_SCHEMA))
    max_distance: Decimal | None = optional(parsed(_parse_distance, NUMBER_SCHEMA))
    group_by: tuple[Column, ...] | None = optional(GROUP_BY)
    time_column: Column | None = None
    """The column that puts a row in a period. The contract names it under `sla`."""

    @property
    def needs_history(self) -> bool:
        return self.per is None

    def scored_under(self) -> Dimension:
        return Dimension.COMPLETENESS if self.of in ("rows", "null_ratio") else Dimension.ACCURACY

    def statistic(self) -> str | None:
        return None if self.of == "distribution" else self.of

    def shows_value(self) -> bool:
        return self.of in _OF_NUMBERS and self.group_by is None

    def tagged(self) -> tuple[str, ...]:
        return ("accord_volume",) if self.of == "rows" else ()

    def checked(self, rule: Rule, scope: Scope) -> Drift:
        time_column = scope.default_time_column if self.per else None
        for mistake in (*self._about_column(rule), *self._about_baseline(time_column)):
            raise problem(rule.position, mistake)
        periods = None if self.periods == _USUAL_PERIODS else self.periods
        return replace(self, time_column=time_column, periods=periods)

    def _about_column(self, rule: Rule) -> Iterator[str]:
        if self.of == "rows" and rule.columns:
            yield "`of: rows` takes no `field`. Remove it. The time column goes under `sla`."
        elif self.of != "rows" and not rule.columns:
            yield f"`of: {self.of}` needs `field`. Add it."
        for column in rule.columns:
            if self.of in _OF_NUMBERS and not column.holds(*NUMERIC):
                yield (
                    f"`{column.label}` is {column.type}, but `of: {self.of}` needs a number. "
                    "Name a column of numbers."
                )
            if self.of != "null_ratio" and column.type.family in _NOT_COMPARABLE:
                yield f"`{column.label}` is {column.type}, so use `of: null_ratio` for it."
        for change in filter(None, map(self.stated().get, (*_MOVES, "min_change"))):
            if self.of == "null_ratio" and not change.percent and change.number >= 1:
                yield f"A share can't move by {change}, so nothing could fail. Write it like 0.05."
        fall = self.max_decrease
        if self.of in _NEVER_NEGATIVE and fall and fall.percent and fall.number > 100:
            yield f"{fall} is a fall that `of: {self.of}` can never make. Lower `max_decrease`."
        floor = self.min_change
        for name in _MOVES:
            move = self.stated().get(name)
            if floor and move and floor.percent == move.percent and floor.number > move.number:
                yield f"`min_change` is above `{name}`, which would then mean nothing. Lower it."
        for limit in sorted(self.stated().keys() & {*_LIMITS, "min_change"}):
            if (limit == "max_distance") != (self.of == "distribution"):
                fits = (
                    "`max_change` or `deviations`" if limit == "max_distance" else "`max_distance`"
                )
                yield f"`of: {self.of}` takes no `{limit}`. Give {fits}."

    def _about_baseline(self, time_column: Column | None) -> Iterator[str]:
        for key in ("per", "periods", "season", "deviations"):
            if self.baseline and key in self.stated():
                yield f"`baseline: accepted` is one run, so it takes no `{key}`. Remove one."
        if self.season and self.per in (self.season, "week", "month"):
            yield f"`season: {self.season}` must be longer than `per: {self.per}`. Remove `season`."
        if time_column and time_column in (self.group_by or ()):
            yield (
                f"The periods are measured on `{time_column.label}`, so no group of it has an "
                "earlier period to compare with. Remove it from `group_by`."
            )
        if self.per == "hour" and time_column and time_column.type.family is Family.DATE:
            yield f"`{time_column.label}` is a date, which has no hours. Use `per: day`."

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        arguments = self.stated() | privacy(*rule.columns)
        arguments.pop("time_column", None)
        if self.per:
            column = only_time_column([self.time_column])
            arguments |= {"time_field": column, **time_arguments(column)}
            note = f"Compares the last whole {self.per} of {column.label} with earlier ones."
        elif "private" in arguments and self.of in _OF_NUMBERS:
            raise NotEnforcedError(
                f"The {self.of} of a sensitive column can't be kept in the history. Give `per`."
            )
        elif self.baseline:
            note = "Compares with the first run, or the last that was accepted."
        else:
            note = "Compares with earlier runs that passed."
        return [Call("drift", arguments, note)]

    def period(self, rule: Rule) -> Period | None:
        return Period(self.per, self.time_column) if self.per and self.time_column else None

    def _by_direction(self) -> Drift:
        """The same rule, with a lone `max_change` stated for each direction."""
        if self.max_increase or self.max_decrease:
            return self
        both = self.max_change
        return replace(self, max_change=None, max_increase=both, max_decrease=both)

    def compare(self, new: Drift) -> Iterator[Shift]:
        is_by_direction = any(s.max_increase or s.max_decrease for s in (self, new))
        was, now = (s._by_direction() if is_by_direction else s for s in (self, new))
        yield from strictness.ceilings(was, now, *_LIMITS)
        # A missing `min_change` means the same as 0.
        was, now = (replace(s, min_change=s.min_change or Amount(Decimal(0))) for s in (self, new))
        yield from strictness.ceilings(was, now, "min_change")
        yield from strictness.unordered(
            self, new, "of", "per", "periods", "season", "baseline", "group_by", "time_column"
        )
