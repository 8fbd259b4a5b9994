from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from accord.contract.model import Column, Contract, Rule
from accord.contract.values import (
    BOOLEAN,
    NUMBER,
    TEXT_SCHEMA,
    parsed,
)
from accord.diagnostics import problem
from accord.rules import strictness
from accord.rules.base import (
    Call,
    RuleKind,
    Subject,
    optional,
    required,
)
from accord.rules.bounds import BOUNDS
from accord.rules.columns import (
    privacy,
)
from accord.rules.scope import Scope
from accord.rules.strictness import Direction, Shift

_QUOTED_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/""", re.DOTALL)


def code_of(sql: str) -> str:
    """The SQL without its literals, quoted names and comments."""
    return _QUOTED_OR_COMMENT.sub(" ", sql)


def _parse_sql(text: str) -> str:
    code = code_of(text).rstrip("; \t\r\n")
    if not code.strip() and not re.search("['\"]", text):
        raise ValueError("The SQL is empty. Write it, or remove the key.")
    if ";" in code:
        raise ValueError("The SQL holds several statements. Keep one.")
    if "{{" in code or "{%" in code:
        raise ValueError("A contract's SQL is never run as Jinja. In a metric, use {model}.")
    return text.strip()


SQL = parsed(_parse_sql, TEXT_SCHEMA)


def mentioned_columns(sql: str, columns: Iterable[Column]) -> list[Column]:
    code = re.sub(r"'[^']*'|--[^\n]*", " ", sql.lower())
    words = {quoted or word for quoted, word in re.findall(r'"([^"]+)"|(\w+)', code)}
    return [column for column in columns if column.name.lower() in words]


def _compare_sql(old: str, new: str) -> Iterator[Shift]:
    was, now = (re.findall(r"'[^']*'|\w+|[^\s;]", sql) for sql in (old, new))
    if was != now:
        yield Shift(Direction.UNKNOWN, {"sql": old}, {"sql": new}, "sql-changed")


@dataclass(frozen=True, kw_only=True)
class Expression(RuleKind):
    check = "expression"
    subject = Subject.OPTIONAL_COLUMN
    counts_rows = True

    sql: str = required(SQL)

    def compare(self, new: Expression) -> Iterator[Shift]:
        return _compare_sql(self.sql, new.sql)


@dataclass(frozen=True, kw_only=True)
class Metric(RuleKind):
    check = "metric"
    subject = Subject.OPTIONAL_COLUMN
    needs_one_of = BOUNDS

    sql: str = required(SQL)
    min: Decimal | None = optional(NUMBER)
    max: Decimal | None = optional(NUMBER)
    exclusive_min: Decimal | None = optional(NUMBER)
    exclusive_max: Decimal | None = optional(NUMBER)
    outside: bool | None = optional(BOOLEAN)

    def checked(self, rule: Rule, scope: Scope) -> Metric:
        for placeholder in re.findall(r"\{\w+\}", code_of(self.sql)):
            if placeholder not in ("{model}", "{field}"):
                message = f"`{placeholder}` is not a placeholder. Use {{model}} or {{field}}."
                raise problem(rule.position, message)
        if "{field}" in self.sql and not rule.columns:
            raise problem(rule.position, "The SQL uses {field}, so the rule needs `field`. Add it.")
        return self

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        everything = (inner for column in contract.columns for inner in column.walk())
        columns = mentioned_columns(self.sql, everything)
        return [Call("metric", self.stated() | privacy(*columns, *rule.columns))]

    def compare(self, new: Metric) -> Iterator[Shift]:
        yield from _compare_sql(self.sql, new.sql)
        yield from strictness.unordered(self, new, "outside")
        yield from strictness.bounds(self, new, "range")
