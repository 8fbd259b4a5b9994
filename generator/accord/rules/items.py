from accord.contract.types import Family
from accord.rules.base import DbtTest, RuleKind, Subject
from accord.rules.bounds import BOUNDS, bounds_of, check_bounds
from accord.values import BOOLEAN, COUNT

KINDS = (
    RuleKind(
        "items",
        Subject.COLUMN,
        lambda rule, _: DbtTest("accord.array_items", rule.parameters),
        {**bounds_of(COUNT), "distinct": BOOLEAN},
        needs=((*BOUNDS, "distinct"),),
        families=frozenset((Family.ARRAY,)),
        counts_rows=True,
        reaches_items=True,
        finish=check_bounds,
        column_keys={"min_items": "min", "max_items": "max", "unique_items": "distinct"},
    ),
)
