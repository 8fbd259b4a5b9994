from __future__ import annotations

from accord.contract.model import Rule
from accord.rules import strictness
from accord.rules.base import (
    DbtTest,
    RuleKind,
    Subject,
    Target,
    require_time_column,
    time_arguments,
)
from accord.values import DURATION


def _test(rule: Rule, target: Target) -> DbtTest:
    column = require_time_column(next(iter(rule.columns), None))
    return DbtTest("accord.freshness", {**rule.parameters, **time_arguments(column)})


KINDS = (
    RuleKind(
        "freshness",
        Subject.TIME_COLUMN,
        _test,
        {"max_age": DURATION},
        needs=(("max_age",),),
        sections=("quality", "sla"),
        compare=strictness.ceiling("max_age"),
        short_form="max_age",
    ),
)
