from accord.contract.values import COUNT
from accord.rules import strictness
from accord.rules.base import DbtTest, RuleKind, Subject
from accord.rules.bounds import BOUNDS, bounds_of, check_bounds

KINDS = (
    RuleKind(
        "row_count",
        Subject.RELATION,
        lambda rule, _: DbtTest("accord.row_count", rule.parameters),
        bounds_of(COUNT),
        needs=(BOUNDS,),
        finish=check_bounds,
        compare=strictness.bounds("range-narrowed", "range-widened"),
        tags=("accord_volume",),
    ),
)
