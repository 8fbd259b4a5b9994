"""A SQLAlchemy table's `CheckConstraint`s, read as those of a `.sql` file are."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any

import sqlglot
from sqlglot import exp

from accord.conformance.numbers import NUMBERS
from accord.conformance.regexes import Regex
from accord.conformance.shapes import Shape
from accord.formats.shared.notes import Notes
from accord.formats.sql.conditions import Conditions
from accord.rules.bounds import BOUNDS, whole_bounds

_SIZES = {"length": "_length", "items": "_items"}
_CONDITIONS = Conditions("postgres", Notes(None), {}, lambda rule: True)


def _checks(table: Any) -> Iterator[exp.Expr]:
    """The conditions of a table's checks. A condition that Accord can't parse is left out."""
    for constraint in {*table.constraints, *(c for own in table.columns for c in own.constraints)}:
        if hasattr(constraint, "sqltext"):
            text = str(constraint.sqltext.compile(compile_kwargs={"literal_binds": True}))
            with suppress(sqlglot.errors.SqlglotError):
                yield sqlglot.condition(text, dialect="postgres")


def rules_of(table: Any) -> list[Mapping[str, Any]]:
    return [rule for check in _checks(table) for rule in _CONDITIONS.rules(check)]


def without_nan(table: Any) -> set[str]:
    """The columns, in lower case, that have a check such as `x <> 'NaN'`."""
    return {name for check in _checks(table) for name in _CONDITIONS.without_nan(check)}


def narrowed(shape: Shape, rule: Mapping[str, Any]) -> Shape:
    """The shape, limited by the rule. A bound that is not a number, such as a date, is ignored."""
    is_number = shape.kind in NUMBERS
    with suppress(ArithmeticError):
        if "values" in rule and (is_number or shape.kind == "string"):
            values = map(Decimal, rule["values"]) if is_number else rule["values"]
            return replace(shape, values=tuple(v for v in values if v in (shape.values or [v])))
        if "pattern" in rule:
            return replace(shape, patterns=(*shape.patterns, Regex(rule["pattern"], "postgres")))
        bounds = {key: Decimal(rule[key]) for key in (*BOUNDS, "multiple_of") if key in rule}
        if suffix := _SIZES.get(rule["check"]):
            ends = zip(("min", "max"), whole_bounds(bounds), strict=True)
            return _limited(shape, {end + suffix: n for end, n in ends if isinstance(n, int)})
        if is_number:
            return _limited(shape, bounds)
    return shape


def _limited(shape: Shape, limits: Mapping[str, Any]) -> Shape:
    stricter = {
        key: (max if "min" in key else min)(bound, shape.limits.get(key, bound))
        for key, bound in limits.items()
    }
    return replace(shape, limits={**shape.limits, **stricter})
