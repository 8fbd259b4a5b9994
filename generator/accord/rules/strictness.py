"""Which way a rule's parameters have moved. A rule's module composes these."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timezone
from enum import Enum
from typing import Any

from accord.contract.model import Column
from accord.contract.quantities import Amount

Parameters = Mapping[str, Any]


class Direction(Enum):
    STRICTER = "stricter"
    LOOSER = "looser"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Shift:
    direction: Direction
    old: Parameters
    new: Parameters
    """Only the parameters that moved."""
    id: str | None = None
    """The finding's id, where the rule has a more telling one than `rule-tightened`."""


Comparison = Callable[[Parameters, Parameters], Iterator[Shift]]


def magnitude(limit: Any) -> Any:
    """A limit in a form that can be ordered against others of its kind."""
    if isinstance(limit, datetime) and limit.tzinfo is None:
        return limit.replace(tzinfo=timezone.utc)
    return limit.number if isinstance(limit, Amount) else limit


def ceiling_direction(old: Any, new: Any) -> Direction | None:
    """For a limit that is stricter when lower. None is no limit."""
    if old is None or new is None:
        return None if old is new else Direction.STRICTER if old is None else Direction.LOOSER
    low, high = magnitude(old), magnitude(new)
    mixed = isinstance(old, Amount) and old.percent != new.percent and low and high
    if mixed or type(low) is not type(high):
        return Direction.UNKNOWN
    return None if low == high else Direction.STRICTER if high < low else Direction.LOOSER


def opposite(direction: Direction | None) -> Direction | None:
    swapped = {Direction.STRICTER: Direction.LOOSER, Direction.LOOSER: Direction.STRICTER}
    return swapped.get(direction, direction) if direction else None


def _only(parameters: Parameters, *names: str) -> Parameters:
    return {name: parameters[name] for name in names if name in parameters}


def ceiling(name: str) -> Comparison:
    def compare(old: Parameters, new: Parameters) -> Iterator[Shift]:
        if direction := ceiling_direction(old.get(name), new.get(name)):
            yield Shift(direction, _only(old, name), _only(new, name))

    return compare


def _by_name(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _by_name(inner) for key, inner in value.items()}
    if isinstance(value, tuple):
        return tuple(map(_by_name, value))
    return value.path if isinstance(value, Column) else value


def unordered(name: str, finding: str | None = None) -> Comparison:
    def compare(old: Parameters, new: Parameters) -> Iterator[Shift]:
        # A column's own changes are reported with the column.
        if _by_name(old.get(name)) != _by_name(new.get(name)):
            yield Shift(Direction.UNKNOWN, _only(old, name), _only(new, name), finding)

    return compare


def every_parameter(old: Parameters, new: Parameters) -> Iterator[Shift]:
    """For a rule that says nothing more: any difference goes an unknown way."""
    for name in {**old, **new}:
        yield from unordered(name)(old, new)


def bounds(narrowed: str | None = None, widened: str | None = None) -> Comparison:
    def compare(old: Parameters, new: Parameters) -> Iterator[Shift]:
        for end in ("min", "max"):
            for name, direction in _end_directions(end, old, new):
                if old.get("outside") and new.get("outside"):
                    direction = opposite(direction) or direction
                finding = {Direction.STRICTER: narrowed, Direction.LOOSER: widened}.get(direction)
                yield Shift(direction, _only(old, *name), _only(new, *name), finding)

    return compare


def _end_directions(
    end: str, old: Parameters, new: Parameters
) -> Iterator[tuple[tuple[str, ...], Direction]]:
    names = (end, f"exclusive_{end}")
    before, after = _only(old, *names), _only(new, *names)
    if len(before) > 1 or len(after) > 1:
        # Both forms of one end are given, so each is judged alone.
        for name in names:
            yield from _end_directions(end, _only(old, name), _only(new, name))
        return
    limits = [next(iter(side.values()), None) for side in (before, after)]
    direction = ceiling_direction(*limits)
    if end == "min" and before and after:
        direction = opposite(direction)
    if direction is None and before.keys() != after.keys():
        direction = Direction.STRICTER if end in before else Direction.LOOSER
    if direction:
        yield names, direction


def all_of(*comparisons: Comparison) -> Comparison:
    def compare(old: Parameters, new: Parameters) -> Iterator[Shift]:
        for comparison in comparisons:
            yield from comparison(old, new)

    return compare
