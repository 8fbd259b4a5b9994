from __future__ import annotations

from accord.contract.model import Rule, Severity
from accord.contract.values import SHARE
from accord.rules import strictness
from accord.rules.base import DbtTest, RuleKind, Subject, Target
from accord.rules.bounds import BOUNDS, bounds_of, check_bounds


def suits_dbt_test(rule: Rule) -> bool:
    """dbt's own tests take no filter, tolerance or monitor level with Accord's meaning."""
    nested = any(len(column.path) > 1 for column in rule.columns)
    return not (rule.where or rule.tolerance or nested or rule.severity is Severity.MONITOR)


def _not_null(rule: Rule, target: Target) -> DbtTest:
    return DbtTest("not_null" if suits_dbt_test(rule) else "accord.required")


def _null_ratio(rule: Rule, target: Target) -> DbtTest:
    return DbtTest("accord.null_ratio", rule.parameters)


KINDS = (
    RuleKind("not_null", Subject.COLUMN, _not_null, counts_rows=True, reaches_items=True),
    RuleKind(
        "null_ratio",
        Subject.COLUMN,
        _null_ratio,
        bounds_of(SHARE),
        needs=(BOUNDS,),
        finish=check_bounds,
        compare=strictness.bounds("range-narrowed", "range-widened"),
    ),
)
