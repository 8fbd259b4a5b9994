from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from accord.contract.model import Rule
from accord.contract.values import DURATION
from accord.rules import strictness
from accord.rules.base import (
    DbtTest,
    RuleKind,
    Scope,
    Subject,
    Target,
    require_time_column,
    time_arguments,
)
from accord.rules.nulls import suits_dbt_test
from accord.rules.strictness import Parameters, Shift


def _finish(rule: Rule, scope: Scope) -> Rule:
    if "window" not in rule.parameters:
        return rule
    return rule.changed(parameters={**rule.parameters, "time_column": scope.default_time_column})


def _test(rule: Rule, target: Target) -> DbtTest:
    arguments: dict[str, Any] = {}
    note = None
    if len(rule.columns) > 1:
        arguments["fields"] = [target.column_sql(column) for column in rule.columns]
    if window := rule.parameters.get("window"):
        time = require_time_column(rule.parameters["time_column"])
        arguments |= {"window": window, "time_field": target.column_sql(time)}
        arguments |= time_arguments(time)
        note = f"Looks at rows whose {time.label} is within the last {window}."
    if not arguments and suits_dbt_test(rule):
        return DbtTest("unique")
    return DbtTest("accord.unique_key", arguments, note)


def _compare(old: Parameters, new: Parameters) -> Iterator[Shift]:
    """A longer window, or none, looks at more rows."""
    was, now = old.get("window"), new.get("window")
    if direction := strictness.opposite(strictness.ceiling_direction(was, now)):
        yield Shift(direction, {"window": was}, {"window": now})
    if was and now:
        yield from strictness.unordered("time_column")(old, new)


KINDS = (
    RuleKind(
        "unique",
        Subject.KEY,
        _test,
        {"window": DURATION},
        counts_rows=True,
        finish=_finish,
        compare=_compare,
    ),
)
