"""What a rule reads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeVar

from accord.contract.model import Column, Contract, Rule
from accord.rules.sql_text import own_column_names

T = TypeVar("T")


def found_in(value: Any, wanted: type[T]) -> Iterator[T]:
    if isinstance(value, wanted):
        yield value
    elif isinstance(value, dict | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from found_in(inner, wanted)


def columns_read(rule: Rule, contract: Contract, in_queries: bool = True) -> list[Column]:
    """The outermost ones that it surely reads. `in_queries` counts those in a metric."""
    stated = rule.parameters.stated()
    columns = [*rule.columns, *found_in(stated, Column)]
    for sql in (rule.where, stated.get("sql") if in_queries or rule.check != "metric" else None):
        columns += (c for c in contract.columns if sql and c.name.lower() in own_column_names(sql))
    names = dict.fromkeys(column.path[0] for column in columns)
    return [contract.column(name) for name in names]
