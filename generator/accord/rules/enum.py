from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from random import Random
from typing import Any

from accord.contract import quantities
from accord.contract.model import Column, Contract, Rule
from accord.contract.types import DATED, NUMERIC, Family
from accord.contract.values import BOOLEAN, DATE, NUMBER, TEXT, Value, list_of, parsed
from accord.diagnostics import problem
from accord.markup import shortened
from accord.rules.base import Call, Dependent, Predicate, RuleKind, required
from accord.rules.columns import privacy
from accord.rules.moments import Clock, to_moment
from accord.rules.numbers import at_precision
from accord.rules.scope import Scope
from accord.rules.strictness import Direction, Shift
from accord.yamltree.nodes import Node, Sequence, is_null


def _parse_whole(text: str) -> Decimal:
    number = quantities.parse_number(text)
    if number != number.to_integral_value():
        raise ValueError(f"`{text}` is not a whole number, so the column can't hold it. Remove it.")
    return number


_READERS: dict[Family, Value[Any]] = {
    Family.WHOLE: parsed(_parse_whole, {}),
    Family.FRACTIONAL: NUMBER,
    Family.NUMBER: NUMBER,
    Family.BOOLEAN: BOOLEAN,
    Family.DATE: DATE,
    Family.TIME: parsed(quantities.parse_time, {}),
    Family.TIMESTAMP: parsed(quantities.parse_timestamp, {}),
}


def read_values(node: Node, rule: Rule, scope: Scope) -> tuple[Any, ...]:
    """Reads a list of values by the column's type. Null is dropped, since it equals nothing."""
    listed = [i for i in node.items if not is_null(i)] if isinstance(node, Sequence) else []
    if not listed:
        raise problem(node.position, "An enum needs a list of values, such as [open, closed].")
    reader = list_of(_READERS.get(rule.columns[0].type.family, TEXT))
    values = reader.read(Sequence(node.file, node.line, node.column, listed))
    return tuple(dict.fromkeys(values))


def _as_held(value: Any, column: Column) -> Any:
    if isinstance(value, Decimal):
        return at_precision(value, column)
    if isinstance(value, datetime):
        return to_moment(value) if column.type.kind == "timestamptz" else value.replace(tzinfo=None)
    return value.lower() if column.type.kind == "uuid" else value


@dataclass(frozen=True, kw_only=True)
class Enum(RuleKind):
    check = "enum"
    families = NUMERIC | DATED | {Family.TEXT, Family.BOOLEAN, Family.TIME}
    counts_rows = True
    reaches_items = True

    values: tuple[Any, ...] = required(
        Dependent(read_values, {"type": "array", "minItems": 1}), on_column="enum"
    )

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        return [Call(self.check, self.stated() | privacy(*rule.columns))]

    def predicate(self, column: Column, clock: Clock) -> Predicate:
        allowed = frozenset(_as_held(value, column) for value in self.values)
        return lambda value: value not in allowed

    def demand(self, column: Column) -> str:
        listed = ", ".join(shortened(self.values, 10))
        return "be one of the listed values" if column.is_sensitive else f"be one of {listed}"

    def keeping(self, column: Column, random: Random, clock: Clock) -> Any:
        return _as_held(random.choice(self.values), column)

    def every_keeping(self, column: Column, clock: Clock, latest: datetime) -> Iterator[Any]:
        return (_as_held(value, column) for value in self.values)

    def breaking(self, column: Column, good: Any, clock: Clock) -> Iterator[Any]:
        if isinstance(good, str):
            yield from ("unknown", good.swapcase(), f"{good[:-1]}x", f"{good[:-1]}0")

    def compare(self, new: Enum) -> Iterator[Shift]:
        if not set(self.values) <= set(new.values):
            yield Shift(Direction.STRICTER, self.stated(), new.stated(), "enum-value-removed")
        if not set(new.values) <= set(self.values):
            yield Shift(Direction.LOOSER, self.stated(), new.stated(), "enum-value-added")
