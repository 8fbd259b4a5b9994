from __future__ import annotations

from typing import Any

from accord.contract.model import Rule
from accord.contract.values import (
    AMOUNT,
    COUNT,
    TEXT_SCHEMA,
    Fields,
    Keys,
    deferred,
    either,
    one_of,
)
from accord.diagnostics import problem
from accord.rules import strictness
from accord.rules.base import (
    GROUP_BY,
    DbtTest,
    RuleKind,
    Scope,
    Subject,
    Target,
    group_arguments,
    time_arguments,
    with_groups,
)
from accord.rules.references import PARENT

_LIMITS = ("max_decrease", "max_increase")


def _long_baseline(fields: Fields) -> dict[str, Any]:
    given = fields.values
    if set(given) not in ({"median_of"}, {"relation"}, {"field", "per"}):
        forms = "{median_of: N}, {relation: NAME} or {field: COLUMN, per: day}"
        raise problem(fields.position, f"Write the baseline as {forms}.")
    if given.get("median_of") == 0:
        raise problem(fields.positions["median_of"], "A median needs 1 count or more.")
    return {"relation": given["relation"][0]} if "relation" in given else given


_BASELINE = either(
    one_of("a baseline", ("last_run", "previous_day")),
    Keys(
        "a baseline",
        {
            "median_of": COUNT,
            "relation": PARENT,
            "field": deferred(TEXT_SCHEMA),
            "per": one_of("a period", ("hour", "day", "week", "month")),
        },
    ).value(_long_baseline),
)


def _finish(rule: Rule, scope: Scope) -> Rule:
    parameters = dict(rule.parameters)
    baseline = parameters.pop("baseline", "last_run")
    if isinstance(baseline, dict) and "field" in baseline:
        baseline = {"field": scope.time_column(baseline["field"]), "per": baseline["per"]}
    if baseline != "last_run":
        parameters["baseline"] = baseline
    return with_groups(rule.changed(parameters=parameters), scope)


def _test(rule: Rule, target: Target) -> DbtTest:
    arguments = {**rule.parameters, **group_arguments(rule, target)}
    match arguments.get("baseline"):
        case {"relation": other}:
            arguments["baseline"] = {"relation": target.call(other)}
        case {"field": column, "per": per}:
            period = {"field": target.column_sql(column), "per": per}
            arguments["baseline"] = period | time_arguments(column)
    return DbtTest("accord.row_count_delta", arguments)


KINDS = (
    RuleKind(
        "row_count_delta",
        Subject.RELATION,
        _test,
        {**dict.fromkeys(_LIMITS, AMOUNT), "baseline": _BASELINE, "group_by": GROUP_BY},
        needs=(_LIMITS,),
        finish=_finish,
        compare=strictness.all_of(
            *map(strictness.ceiling, _LIMITS), *map(strictness.unordered, ("baseline", "group_by"))
        ),
        tags=("accord_volume",),
    ),
)
