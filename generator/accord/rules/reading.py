"""Which columns and relations a rule reads."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

from accord.contract.model import Column, Contract, Reference, Rule
from accord.rules.base import Call, kind_of
from accord.rules.sql_text import own_column_names, relation_placeholders

T = TypeVar("T")


def found_in(value: Any, wanted: type[T]) -> Iterator[T]:
    if isinstance(value, wanted):
        yield value
    elif isinstance(value, dict | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from found_in(inner, wanted)


def columns_read(rule: Rule, contract: Contract, in_queries: bool = True) -> list[Column]:
    """The top-level columns that the rule surely reads.

    With `in_queries`, the columns in a metric's SQL count too.
    """
    stated = rule.parameters.stated()
    columns = [*rule.columns, *found_in(stated, Column)]
    for sql in (rule.where, stated.get("sql") if in_queries or rule.check != "metric" else None):
        columns += (c for c in contract.columns if sql and c.name.lower() in own_column_names(sql))
    names = dict.fromkeys(column.path[0] for column in columns)
    return [contract.column(name) for name in names]


def relations_in_sql(rule: Rule) -> dict[str, Reference]:
    """The relations that the rule's SQL names, by their placeholders, such as `ref:orders`."""
    stated, found = vars(rule.parameters), {}
    for sql in filter(None, (rule.where, stated.get("sql"), stated.get("with_where"))):
        for written, (kind, name) in relation_placeholders(sql).items():
            pinned = re.fullmatch(r"(.+)\.v(\d+)", name) if kind == "ref" else None
            model, version = pinned.groups() if pinned else (name, None)
            found[written[1:-1]] = Reference(model, rule.position, kind, version)
    return found


def relations_read(rule: Rule) -> list[Reference]:
    """All relations that the rule names, which may include the contract's own."""
    return [*found_in(rule.parameters.stated(), Reference), *relations_in_sql(rule).values()]


def calls_of(rule: Rule, contract: Contract) -> list[Call]:
    """The rule's calls, each with the relations that the rule's SQL names."""
    calls, named = kind_of(rule).calls(rule, contract), relations_in_sql(rule)
    if not named:
        return calls
    return [replace(call, arguments={**call.arguments, "relations": named}) for call in calls]
