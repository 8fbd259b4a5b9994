"""Whether a rule's parameters became stricter or looser. Each rule's `compare` uses these."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timezone
from enum import Enum
from typing import Any

from accord.contract.model import Column, Parameters
from accord.contract.quantities import Amount

Stated = Mapping[str, Any]


class Direction(Enum):
    STRICTER = "stricter"
    LOOSER = "looser"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Shift:
    direction: Direction
    old: Stated
    new: Stated
    """`old` and `new` hold only the parameters that changed."""
    id: str | None = None
    """The finding's id, where the rule has a more telling one than `rule-tightened`."""


def magnitude(limit: Any) -> Any:
    """A limit in a form that can be ordered against others of its kind."""
    if isinstance(limit, datetime) and limit.tzinfo is None:
        return limit.replace(tzinfo=timezone.utc)
    return limit.number if isinstance(limit, Amount) else limit


def ceiling_direction(old: Any, new: Any) -> Direction | None:
    """The direction of a change to a limit that is stricter when lower. None means no limit."""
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


def _only(stated: Stated, *names: str) -> Stated:
    return {name: stated[name] for name in names if name in stated}


def ceilings(old: Parameters, new: Parameters, *names: str) -> Iterator[Shift]:
    """The changes to the named limits, each of which is stricter when lower."""
    was, now = old.stated(), new.stated()
    for name in names:
        if direction := ceiling_direction(was.get(name), now.get(name)):
            yield Shift(direction, _only(was, name), _only(now, name))


def _by_name(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _by_name(inner) for key, inner in value.items()}
    if isinstance(value, tuple):
        return tuple(map(_by_name, value))
    return value.path if isinstance(value, Column) else value


def unordered(
    old: Parameters, new: Parameters, *names: str, finding: str | None = None
) -> Iterator[Shift]:
    """The changes to parameters that are neither stricter nor looser, such as a pattern."""
    was, now = old.stated(), new.stated()
    for name in names:
        # A column's own changes are reported with the column.
        if _by_name(was.get(name)) != _by_name(now.get(name)):
            yield Shift(Direction.UNKNOWN, _only(was, name), _only(now, name), finding)


def bounds(old: Parameters, new: Parameters, of: str | None = None) -> Iterator[Shift]:
    """The changes to the four bounds.

    With `of="range"`, a finding is `range-narrowed` or `range-widened`, and likewise with
    `of="size"`.
    """
    was, now = old.stated(), new.stated()
    findings = {Direction.STRICTER: f"{of}-narrowed", Direction.LOOSER: f"{of}-widened"}
    for end in ("min", "max"):
        for names, direction in _end_directions(end, was, now):
            if was.get("outside") and now.get("outside"):
                direction = opposite(direction) or direction
            finding = findings.get(direction) if of else None
            yield Shift(direction, _only(was, *names), _only(now, *names), finding)


def _end_directions(
    end: str, old: Stated, new: Stated
) -> Iterator[tuple[tuple[str, ...], Direction]]:
    names = (end, f"exclusive_{end}")
    before, after = _only(old, *names), _only(new, *names)
    if len(before) > 1 or len(after) > 1:
        # A rule has both `min` and `exclusive_min`, or both maximums, so each is compared alone.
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
