"""Any bounds on how many rows are of some kind. ODCS's metrics need more than a tolerance."""

from __future__ import annotations

from typing import Any

from accord.contract.model import Rule
from accord.contract.values import BOOLEAN, NUMBER, deferred, items_of, one_of
from accord.diagnostics import problem
from accord.rules import strictness
from accord.rules.base import DbtTest, RuleKind, Scope, Subject, Target
from accord.rules.bounds import BOUNDS, bounds_of, check_bounds
from accord.rules.enum import read_values
from accord.rules.text import PATTERN, check_pattern
from accord.yamltree.nodes import is_null

_TAKES = {
    "rows": (),
    "nulls": (),
    "duplicates": (),
    "missing": ("values",),
    "invalid": ("values", "pattern"),
}


def _finish(rule: Rule, scope: Scope) -> Rule:
    given = dict(rule.parameters)
    counted, columns = given["of"], len(rule.columns)
    if (counted == "rows") != (columns == 0) or (columns > 1 and counted != "duplicates"):
        subject = "no `field`" if counted == "rows" else "a `field`"
        raise problem(rule.position, f"A count of {counted} takes {subject}. Mend the rule.")
    stated = given.keys() & {"values", "pattern"}
    if stated - set(_TAKES[counted]) or (_TAKES[counted] and not stated):
        wanted = " or ".join(f"`{name}`" for name in _TAKES[counted]) or "no values or pattern"
        raise problem(rule.position, f"A count of {counted} takes {wanted}. Mend the rule.")
    if "values" in given:
        null = [None] * (counted == "missing" and any(map(is_null, items_of(given["values"]))))
        given["values"] = (*read_values(given["values"], rule.columns[0]), *null)
    return check_bounds(rule.changed(parameters=given), scope)


def _test(rule: Rule, target: Target) -> DbtTest:
    arguments: dict[str, Any] = dict(rule.parameters)
    if "pattern" in arguments:
        check_pattern(rule, target)
    if len(rule.columns) > 1:
        arguments["fields"] = [target.column_sql(column) for column in rule.columns]
    return DbtTest("accord.count", arguments)


KINDS = (
    RuleKind(
        "count",
        Subject.OPTIONAL_KEY,
        _test,
        {
            "of": one_of("something to count", _TAKES),
            "values": deferred({"type": "array"}),
            "pattern": PATTERN,
            "unit": one_of("a unit", ("rows", "percent")),
            **bounds_of(NUMBER),
            "outside": BOOLEAN,
        },
        needs=(("of",), BOUNDS),
        finish=_finish,
        compare=strictness.all_of(
            *map(strictness.unordered, ("of", "values", "pattern", "unit", "outside")),
            strictness.bounds(),
        ),
    ),
)
