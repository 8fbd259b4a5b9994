"""Days of the week and seasons, which several rules take."""

from __future__ import annotations

from collections.abc import Iterator

from accord.contract.values import Value, items_of, one_of, text_of
from accord.diagnostics import problem
from accord.rules.strictness import Direction, Shift
from accord.yamltree.nodes import Node

Days = tuple[str, ...] | None
"""None means every day."""
_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
WEEK = tuple(name[:3] for name in _NAMES)


def _read_day(node: Node) -> str:
    text = text_of(node).strip().lower()
    if len(text) < 3 or not any(name.startswith(text) for name in _NAMES):
        message = f"`{text_of(node)}` is not a day. List each day, as in [mon, tue]."
        raise problem(node.position, message)
    return text[:3]


def _read_days(node: Node) -> tuple[str, ...]:
    listed = set(map(_read_day, items_of(node)))
    if not listed:
        raise problem(node.position, "`days` lists no day. Give some, or remove the key.")
    return tuple(day for day in WEEK if day in listed)


DAYS = Value(_read_days, {"type": "array", "items": {"enum": list(WEEK)}, "minItems": 1})
WEEKLY = one_of("a season of this rule", ("week",))


def covers(days: Days, others: Days) -> bool:
    return set(days or WEEK) >= set(others or WEEK)


def compare_days(old: Days, new: Days) -> Iterator[Shift]:
    """A rule that applies on more days is stricter."""
    kept, same = covers(new, old), covers(old, new)
    if not (kept and same):
        direction = Direction.STRICTER if kept else Direction.LOOSER if same else Direction.UNKNOWN
        yield Shift(direction, {"days": old or WEEK}, {"days": new or WEEK})
