"""The contract's columns, as rules name them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from accord.contract.model import Column
from accord.contract.types import Family
from accord.contract.values import text_of
from accord.diagnostics import problem, suggest
from accord.yamltree.nodes import Node


@dataclass(frozen=True)
class Scope:
    columns: Mapping[str, Column]
    stated_time_column: Column | None = None

    def column(self, node: Node) -> Column:
        name = text_of(node).strip()
        found = self.columns.get(name.lower())
        if found is None:
            labels = (column.label for column in self.columns.values())
            choices = suggest(name, labels, "Add it there.")
            raise problem(node.position, f"`schema` lists no column `{name}`. {choices}")
        return found

    def time_column(self, node: Node) -> Column:
        column = self.column(node)
        if not column.holds(Family.DATE, Family.TIMESTAMP):
            fix = "Name a column of such a type."
            if column.type.family is Family.WHOLE:
                fix += (
                    f" If `{column.label}` counts seconds since 1970, give it `type: timestamp`, "
                    "`physical_type: bigint` and `unit: s`."
                )
            message = (
                f"`{column.label}` is {column.type}, but the rule needs a date or a timestamp."
            )
            raise problem(node.position, f"{message} {fix}")
        return column

    @property
    def default_time_column(self) -> Column | None:
        dated = [c for c in self.columns.values() if c.is_dated and len(c.path) == 1]
        return self.stated_time_column or (dated[0] if len(dated) == 1 else None)
