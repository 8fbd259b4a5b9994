from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from accord.contract.model import Column, Rule
from accord.contract.values import BOOLEAN, NUMBER, TEXT_SCHEMA, parsed
from accord.diagnostics import problem
from accord.rules import strictness
from accord.rules.base import DbtTest, RuleKind, Scope, Subject, Target, privacy
from accord.rules.bounds import BOUNDS, bounds_of, check_bounds
from accord.rules.strictness import Direction, Parameters, Shift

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


def _finish_metric(rule: Rule, scope: Scope) -> Rule:
    for placeholder in re.findall(r"\{\w+\}", code_of(rule.parameters["sql"])):
        if placeholder not in ("{model}", "{field}"):
            message = f"`{placeholder}` is not a placeholder. Use {{model}} or {{field}}."
            raise problem(rule.position, message)
    if "{field}" in rule.parameters["sql"] and not rule.columns:
        raise problem(rule.position, "The SQL uses {field}, so the rule needs `field`. Add it.")
    return check_bounds(rule, scope)


def mentioned_columns(sql: str, columns: Iterable[Column]) -> list[Column]:
    code = re.sub(r"'[^']*'|--[^\n]*", " ", sql.lower())
    words = {quoted or word for quoted, word in re.findall(r'"([^"]+)"|(\w+)', code)}
    return [column for column in columns if column.name.lower() in words]


def _metric(rule: Rule, target: Target) -> DbtTest:
    everything = (inner for column in target.contract.columns for inner in column.walk())
    columns = mentioned_columns(rule.parameters["sql"], everything)
    return DbtTest("accord.metric", {**rule.parameters, **privacy(*columns, *rule.columns)})


def _compare_sql(old: Parameters, new: Parameters) -> Iterator[Shift]:
    was, now = (re.findall(r"'[^']*'|\w+|[^\s;]", side["sql"]) for side in (old, new))
    if was != now:
        yield Shift(Direction.UNKNOWN, {"sql": old["sql"]}, {"sql": new["sql"]}, "sql-changed")


KINDS = (
    RuleKind(
        "expression",
        Subject.OPTIONAL_COLUMN,
        lambda rule, _: DbtTest("accord.expression", rule.parameters),
        {"sql": SQL},
        needs=(("sql",),),
        counts_rows=True,
        compare=_compare_sql,
    ),
    RuleKind(
        "metric",
        Subject.OPTIONAL_COLUMN,
        _metric,
        {"sql": SQL, **bounds_of(NUMBER), "outside": BOOLEAN},
        needs=(("sql",), BOUNDS),
        finish=_finish_metric,
        compare=strictness.all_of(
            _compare_sql,
            strictness.unordered("outside"),
            strictness.bounds("range-narrowed", "range-widened"),
        ),
    ),
)
