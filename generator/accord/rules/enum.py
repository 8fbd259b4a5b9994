from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from accord.contract import quantities
from accord.contract.model import Column, Rule
from accord.contract.types import DATED, NUMERIC, Family
from accord.contract.values import BOOLEAN, DATE, NUMBER, TEXT, deferred, list_of, parsed
from accord.diagnostics import problem
from accord.rules.base import DbtTest, RuleKind, Scope, Subject, Target
from accord.rules.strictness import Direction, Parameters, Shift
from accord.yamltree.nodes import Node, Sequence, is_null


def _parse_whole(text: str) -> Decimal:
    number = quantities.parse_number(text)
    if number != number.to_integral_value():
        raise ValueError(f"`{text}` is not a whole number, as the column is. Remove or mend it.")
    return number


_READERS = {
    Family.WHOLE: parsed(_parse_whole, {}),
    Family.FRACTIONAL: NUMBER,
    Family.NUMBER: NUMBER,
    Family.BOOLEAN: BOOLEAN,
    Family.DATE: DATE,
    Family.TIME: parsed(quantities.parse_time, {}),
    Family.TIMESTAMP: parsed(quantities.parse_timestamp, {}),
}


def read_values(node: Node, column: Column) -> tuple[Any, ...]:
    """Without null, which no comparison can match."""
    listed = [i for i in node.items if not is_null(i)] if isinstance(node, Sequence) else []
    if not listed:
        raise problem(node.position, "An enum needs a list of values, such as [open, closed].")
    reader = list_of(_READERS.get(column.type.family, TEXT))
    values = reader.read(Sequence(node.file, node.line, node.column, listed))
    return tuple(dict.fromkeys(values))


def _finish(rule: Rule, scope: Scope) -> Rule:
    values = read_values(rule.parameters["values"], rule.columns[0])
    return rule.changed(parameters={"values": values})


def _test(rule: Rule, target: Target) -> DbtTest:
    return DbtTest("accord.enum", rule.parameters)


def _compare(old: Parameters, new: Parameters) -> Iterator[Shift]:
    if not set(old["values"]) <= set(new["values"]):
        yield Shift(Direction.STRICTER, old, new, "enum-value-removed")
    if not set(new["values"]) <= set(old["values"]):
        yield Shift(Direction.LOOSER, old, new, "enum-value-added")


KINDS = (
    RuleKind(
        "enum",
        Subject.COLUMN,
        _test,
        {"values": deferred({"type": "array", "minItems": 1})},
        needs=(("values",),),
        families=NUMERIC | DATED | {Family.TEXT, Family.BOOLEAN, Family.TIME},
        counts_rows=True,
        reaches_items=True,
        finish=_finish,
        compare=_compare,
        column_keys={"enum": "values"},
    ),
)
