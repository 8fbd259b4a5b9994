from collections.abc import Iterator

from accord.contract.model import Rule
from accord.contract.types import Family
from accord.contract.values import BOOLEAN, COUNT
from accord.rules import strictness
from accord.rules.base import DbtTest, NotEnforcedError, RuleKind, Subject, Target
from accord.rules.bounds import BOUNDS, bounds_of, check_bounds
from accord.rules.strictness import Direction, Parameters, Shift


def _test(rule: Rule, target: Target) -> DbtTest:
    for warehouse in target.warehouses:
        if rule.parameters.get("distinct") and not warehouse.finds_repeated_items:
            raise NotEnforcedError(
                f"{warehouse.title} can't find repeated items. Put other limits in a second rule."
            )
    return DbtTest("accord.array_items", rule.parameters)


def _compare_distinct(old: Parameters, new: Parameters) -> Iterator[Shift]:
    was, now = bool(old.get("distinct")), bool(new.get("distinct"))
    if was != now:
        direction = Direction.STRICTER if now else Direction.LOOSER
        yield Shift(direction, {"distinct": was}, {"distinct": now})


KINDS = (
    RuleKind(
        "items",
        Subject.COLUMN,
        _test,
        {**bounds_of(COUNT), "distinct": BOOLEAN},
        needs=((*BOUNDS, "distinct"),),
        families=frozenset((Family.ARRAY,)),
        counts_rows=True,
        reaches_items=True,
        finish=check_bounds,
        compare=strictness.all_of(
            strictness.bounds("size-narrowed", "size-widened"), _compare_distinct
        ),
        column_keys={"min_items": "min", "max_items": "max", "unique_items": "distinct"},
    ),
)
