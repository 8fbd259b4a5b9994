"""A SQLAlchemy table's `CheckConstraint`s, read as those of a `.sql` file are."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any

import sqlglot

from accord.conformance.numbers import NUMBERS
from accord.conformance.regexes import Regex
from accord.conformance.shapes import Shape
from accord.formats.shared.notes import Notes
from accord.formats.sql.conditions import Conditions

_SUFFIXES = {"range": "", "length": "_length", "items": "_items"}


def rules_of(table: Any) -> Iterator[Mapping[str, Any]]:
    """A condition that is not understood proves nothing, and so is left out."""
    conditions = Conditions("postgres", Notes(None), {}, lambda rule: True)
    for constraint in {*table.constraints, *(c for own in table.columns for c in own.constraints)}:
        if hasattr(constraint, "sqltext"):
            text = str(constraint.sqltext.compile(compile_kwargs={"literal_binds": True}))
            with suppress(sqlglot.errors.SqlglotError):
                yield from conditions.rules(sqlglot.condition(text, dialect="postgres"))


def narrowed(shape: Shape, rule: Mapping[str, Any]) -> Shape:
    is_number, limits = shape.kind in NUMBERS, dict(shape.limits)
    with suppress(ArithmeticError):
        if "values" in rule and (is_number or shape.kind == "string"):
            values = map(Decimal, rule["values"]) if is_number else rule["values"]
            return replace(shape, values=tuple(v for v in values if v in (shape.values or [v])))
        if "pattern" in rule:
            return replace(shape, patterns=(*shape.patterns, Regex(rule["pattern"])))
        suffix = _SUFFIXES.get(rule["check"])
        for key in (
            rule.keys() - {"check", "field"} if suffix or (suffix == "" and is_number) else ()
        ):
            bound: Any = Decimal(rule[key])
            if suffix:
                inwards = {"exclusive_min": 1, "exclusive_max": -1}.get(key, 0)
                key, bound = key.removeprefix("exclusive_") + suffix, int(bound) + inwards
            limits[key] = (max if "min" in key else min)(bound, limits.get(key, bound))
    return replace(shape, limits=limits)
