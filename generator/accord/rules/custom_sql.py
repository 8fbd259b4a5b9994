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
    Dimension,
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
_PLAIN_READS = re.compile(
    r"count\s*\(\s*\*\s*\)|\{field\}|\bfrom\s+\{model\}(?=\s*(where\b|group\b|order\b|[);]|$))"
)
_HIDDEN_READS = re.compile(r"(select|distinct|[(,.])\s*\*|\b(columns|identifier)\s*\(|[#${]")
_PLAIN_WORDS = frozenset(
    """select distinct where and or not is null in like between case when then else end true false
    as interval date timestamp integer bigint numeric decimal double precision float real filter
    group order by asc desc limit having within current_date current_timestamp""".split()
)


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


def _names_all_it_reads(sql: str, columns: Iterable[Column]) -> bool:
    """False where a query could reach a column by `*`, by position, or as part of a whole row."""
    code = _PLAIN_READS.sub(" ", code_of(sql).lower())
    if _HIDDEN_READS.search(code):
        return False
    known = _PLAIN_WORDS.union(column.name.lower() for column in columns)
    quoted = re.findall(r'"([^"]*)"', sql.lower())
    return known.issuperset(quoted + re.findall(r"\b[^\W\d]\w*\b(?!\s*\()", code))


def _compare_sql(old: str, new: str) -> Iterator[Shift]:
    was, now = (re.findall(r"'[^']*'|\w+|[^\s;]", sql) for sql in (old, new))
    if was != now:
        yield Shift(Direction.UNKNOWN, {"sql": old}, {"sql": new}, "sql-changed")


@dataclass(frozen=True, kw_only=True)
class Expression(RuleKind):
    check = "expression"
    dimension = Dimension.CONSISTENCY
    subject = Subject.OPTIONAL_COLUMN
    counts_rows = True

    sql: str = required(SQL)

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
        for placeholder in re.findall(r"\{\w+\}", code_of(self.sql)):
            if placeholder not in ("{model}", "{field}"):
                message = f"`{placeholder}` is not a placeholder. Use {{model}} or {{field}}."
                raise problem(rule.position, message)
        if "{field}" in self.sql and not rule.columns:
            raise problem(rule.position, "The SQL uses {field}, so the rule needs `field`. Add it.")
        return self

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        everything = [inner for column in contract.columns for inner in column.walk()]
        is_plain = _names_all_it_reads(self.sql, everything)
        columns = mentioned_columns(self.sql, everything) if is_plain else everything
        return [Call("metric", self.stated() | privacy(*columns, *rule.columns))]

    def compare(self, new: Metric) -> Iterator[Shift]:
        yield from _compare_sql(self.sql, new.sql)
        yield from strictness.unordered(self, new, "outside")
        yield from strictness.bounds(self, new, "range")
