from __future__ import annotations

from accord.contract.model import Rule
from accord.contract.patterns import parse_pattern
from accord.contract.types import Family
from accord.contract.values import COUNT, TEXT_SCHEMA, one_of, parsed
from accord.diagnostics import problem
from accord.rules import strictness
from accord.rules.base import DbtTest, RuleKind, Subject, Target
from accord.rules.bounds import BOUNDS, bounds_of, check_bounds

FORMATS = ("uuid", "email", "uri", "ipv4", "date", "date-time")
PATTERN = parsed(parse_pattern, TEXT_SCHEMA)
_TEXT = frozenset((Family.TEXT,))


def check_pattern(rule: Rule, target: Target) -> None:
    pattern = rule.parameters["pattern"]
    for warehouse in target.warehouses:
        if missing := warehouse.missing_for(pattern):
            raise problem(
                rule.position,
                f"{warehouse.title} can't run this pattern, which uses {' and '.join(missing)}. "
                "Split it into simpler rules, or use an `expression` rule.",
            )


def _pattern(rule: Rule, target: Target) -> DbtTest:
    check_pattern(rule, target)
    return DbtTest("accord.pattern", rule.parameters)


KINDS = (
    RuleKind(
        "pattern",
        Subject.COLUMN,
        _pattern,
        {"pattern": PATTERN},
        needs=(("pattern",),),
        families=_TEXT,
        counts_rows=True,
        reaches_items=True,
        column_keys={"pattern": "pattern"},
        compare=strictness.unordered("pattern", "pattern-changed"),
    ),
    RuleKind(
        "format",
        Subject.COLUMN,
        lambda rule, _: DbtTest("accord.format", rule.parameters),
        {"format": one_of("a format", FORMATS)},
        needs=(("format",),),
        families=_TEXT,
        counts_rows=True,
        reaches_items=True,
        column_keys={"format": "format"},
        compare=strictness.unordered("format", "pattern-changed"),
    ),
    RuleKind(
        "length",
        Subject.COLUMN,
        lambda rule, _: DbtTest("accord.length", rule.parameters),
        bounds_of(COUNT),
        needs=(BOUNDS,),
        families=_TEXT,
        counts_rows=True,
        reaches_items=True,
        finish=check_bounds,
        compare=strictness.bounds("size-narrowed", "size-widened"),
        column_keys={"min_length": "min", "max_length": "max"},
    ),
)
