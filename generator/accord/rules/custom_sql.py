from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal

from accord.contract.model import Contract, Rule
from accord.contract.values import BOOLEAN, NUMBER
from accord.diagnostics import problem
from accord.rules import strictness
from accord.rules.base import Call, Dimension, RuleKind, Subject, optional, required
from accord.rules.bounds import BOUNDS
from accord.rules.columns import privacy
from accord.rules.scope import Scope
from accord.rules.sql_text import (
    SQL,
    could_read_elsewhere,
    meaning,
    mentioned_columns,
    names_all_it_reads,
    placeholders,
)
from accord.rules.strictness import Direction, Shift


def _compare_sql(old: str, new: str) -> Iterator[Shift]:
    if meaning(old) != meaning(new):
        yield Shift(Direction.UNKNOWN, {"sql": old}, {"sql": new}, "sql-changed")


@dataclass(frozen=True, kw_only=True)
class Expression(RuleKind):
    check = "expression"
    dimension = Dimension.CONSISTENCY
    subject = Subject.OPTIONAL_COLUMN
    counts_rows = True

    sql: str = required(SQL)

    def row_condition(self) -> str:
        return self.sql

    def compare(self, new: Expression) -> Iterator[Shift]:
        return _compare_sql(self.sql, new.sql)


@dataclass(frozen=True, kw_only=True)
class Metric(RuleKind):
    check = "metric"
    dimension = Dimension.ACCURACY
    measures = "the query's result"
    subject = Subject.OPTIONAL_COLUMN
    needs_one_of = BOUNDS

    sql: str = required(SQL)
    min: Decimal | None = optional(NUMBER)
    max: Decimal | None = optional(NUMBER)
    exclusive_min: Decimal | None = optional(NUMBER)
    exclusive_max: Decimal | None = optional(NUMBER)
    outside: bool | None = optional(BOOLEAN)

    def checked(self, rule: Rule, scope: Scope) -> Metric:
        for placeholder in placeholders(self.sql):
            if placeholder not in ("{model}", "{field}"):
                known = "{model}, {field}, {ref:NAME} or {source:SOURCE.TABLE}"
                message = f"`{placeholder}` is not a placeholder. Use {known}."
                raise problem(rule.position, message)
        if "{field}" in self.sql and not rule.columns:
            raise problem(rule.position, "The SQL uses {field}, so the rule needs `field`. Add it.")
        return self

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        everything = contract.all_columns
        is_plain = names_all_it_reads(self.sql, everything)
        columns = mentioned_columns(self.sql, everything) if is_plain else everything
        return [Call("metric", self.stated() | privacy(*columns, *rule.columns))]

    def could_show_others(self, rule: Rule, names: Collection[str]) -> bool:
        return could_read_elsewhere(self.sql, names)

    def compare(self, new: Metric) -> Iterator[Shift]:
        yield from _compare_sql(self.sql, new.sql)
        yield from strictness.unordered(self, new, "outside")
        yield from strictness.bounds(self, new, "range")
