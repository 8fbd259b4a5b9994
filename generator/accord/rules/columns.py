"""Parameters and arguments about columns, which several rules share."""

from __future__ import annotations

from collections.abc import Sequence

from accord.contract.model import Column, Rule
from accord.contract.values import TEXT_SCHEMA, items_of
from accord.diagnostics import problem
from accord.rules.base import Dependent, NotEnforcedError
from accord.rules.scope import Scope
from accord.yamltree.nodes import Node


def _read_groups(node: Node, rule: Rule, scope: Scope) -> tuple[Column, ...]:
    columns = tuple(map(scope.column, items_of(node)))
    if not columns:
        raise problem(node.position, "`group_by` lists no column. Name one, or remove the key.")
    for column in columns:
        if len(column.path) > 1 or column.is_sensitive:
            why = "sensitive, and results name each group" if column.is_sensitive else "nested"
            message = f"`group_by` can't take `{column.label}`, which is {why}."
            raise problem(node.position, f"{message} Group by another column.")
    return columns


COLUMN = Dependent(lambda node, rule, scope: scope.column(node), TEXT_SCHEMA)
GROUP_BY = Dependent(_read_groups, {"type": ["string", "array"], "items": TEXT_SCHEMA})
TIME_COLUMN = Dependent(lambda node, rule, scope: scope.time_column(node), TEXT_SCHEMA)


def only_time_column(columns: Sequence[Column | None]) -> Column:
    if not columns or columns[0] is None:
        raise NotEnforcedError(
            "The contract does not have exactly one date or timestamp column. "
            "Name the time column with `field` under `sla`."
        )
    return columns[0]


def time_arguments(column: Column) -> dict[str, str]:
    """How the macros are to read a time column."""
    zone = column.meaning.get("timezone", "UTC")
    arguments = {"timezone": zone} if zone != "UTC" else {}
    return arguments | ({"unit": column.epoch_unit} if column.epoch_unit else {})


def privacy(*columns: Column) -> dict[str, bool]:
    """The `private` argument if a column is sensitive, since a measured value could reveal it."""
    return {"private": True} if any(column.is_sensitive for column in columns) else {}


def age_arguments(rule: Rule) -> dict[str, str | bool]:
    """The arguments for a rule that measures the age of a column's oldest or newest value."""
    column = only_time_column(rule.columns)
    return {**time_arguments(column), **privacy(column)}


def key_arguments(rule: Rule) -> dict[str, tuple[Column, ...]]:
    """The `fields` argument for a composite key. The caller passes one column as `column_name`."""
    return {"fields": rule.columns} if len(rule.columns) > 1 else {}
