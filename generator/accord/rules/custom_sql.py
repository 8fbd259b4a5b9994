from __future__ import annotations

import re
from collections.abc import Iterator

from accord.contract.model import Rule
from accord.diagnostics import problem
from accord.rules import strictness
from accord.rules.base import DbtTest, RuleKind, Scope, Subject
from accord.rules.bounds import BOUNDS, bounds_of, check_bounds
from accord.rules.strictness import Direction, Parameters, Shift
from accord.values import BOOLEAN, NUMBER, TEXT_SCHEMA, parsed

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
        lambda rule, _: DbtTest("accord.metric", rule.parameters),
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
