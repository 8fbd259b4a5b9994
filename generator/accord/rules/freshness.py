from __future__ import annotations

from accord.contract.model import Rule
from accord.contract.values import DURATION
from accord.rules import strictness
from accord.rules.base import (
    GROUP_BY,
    DbtTest,
    RuleKind,
    Subject,
    Target,
    group_arguments,
    privacy,
    require_time_column,
    time_arguments,
    with_groups,
)


def _test(rule: Rule, target: Target) -> DbtTest:
    column = require_time_column(next(iter(rule.columns), None))
    return DbtTest(
        "accord.freshness",
        {
            **rule.parameters,
            **time_arguments(column),
            **group_arguments(rule, target),
            **privacy(column),
        },
    )


KINDS = (
    RuleKind(
        "freshness",
        Subject.TIME_COLUMN,
        _test,
        {"max_age": DURATION, "group_by": GROUP_BY},
        needs=(("max_age",),),
        sections=("quality", "sla"),
        finish=with_groups,
        compare=strictness.all_of(strictness.ceiling("max_age"), strictness.unordered("group_by")),
        short_form="max_age",
    ),
)
