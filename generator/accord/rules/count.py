"""Bounds on the number of rows of some kind, which ODCS's metrics need."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from accord.contract.model import Contract, Rule
from accord.contract.patterns import Pattern
from accord.contract.values import BOOLEAN, NUMBER, items_of, one_of
from accord.diagnostics import InputError, problem
from accord.rules import strictness
from accord.rules.base import Call, Dependent, Dimension, RuleKind, Subject, optional, required
from accord.rules.bounds import BOUNDS
from accord.rules.columns import key_arguments
from accord.rules.enum import read_values
from accord.rules.scope import Scope
from accord.rules.strictness import Shift
from accord.rules.text import PATTERN, check_pattern
from accord.warehouses.base import Warehouse
from accord.yamltree.nodes import Node, Sequence, is_null

_TAKES = {
    "rows": (),
    "nulls": (),
    "duplicates": (),
    "missing": ("values",),
    "invalid": ("values", "pattern"),
}


def _read_values(node: Node, rule: Rule, scope: Scope) -> tuple[Any, ...]:
    null = [None] if any(map(is_null, items_of(node))) else []
    return (*read_values(node, rule, scope), *null)


def _possible(node: Node, rule: Rule, scope: Scope) -> Node:
    """Drops the missing values that the column's type can't hold.

    One list is often shared by many columns, so it may give `N/A` for a number.
    """

    def fits(item: Node) -> bool:
        try:
            return is_null(item) or bool(read_values(listed([item]), rule, scope))
        except InputError:
            return False

    def listed(items: list[Node]) -> Node:
        return Sequence(node.file, node.line, node.column, items)

    kept = list(filter(fits, items_of(node)))
    return listed(kept) if kept else node


@dataclass(frozen=True, kw_only=True)
class Count(RuleKind):
    check = "count"
    measures = "rows counted"
    subject = Subject.OPTIONAL_KEY
    needs_one_of = BOUNDS

    of: str = required(one_of("something to count", _TAKES))
    values: tuple[Any, ...] | None = optional(Dependent(_read_values, {"type": "array"}))
    pattern: Pattern | None = optional(PATTERN)
    unit: str | None = optional(one_of("a unit", ("rows", "percent")))
    min: Decimal | None = optional(NUMBER)
    max: Decimal | None = optional(NUMBER)
    exclusive_min: Decimal | None = optional(NUMBER)
    exclusive_max: Decimal | None = optional(NUMBER)
    outside: bool | None = optional(BOOLEAN)

    @classmethod
    def read(cls, given: Mapping[str, Any], rule: Rule, scope: Scope) -> Count:
        """Checks `field` first, because `values` are read by the type of that column."""
        counted, columns = given["of"], len(rule.columns)
        if (counted == "rows") != (columns == 0) or (columns > 1 and counted != "duplicates"):
            fix = "no `field`. Remove it." if counted == "rows" else "one column. Give one `field`."
            raise problem(rule.position, f"`of: {counted}` takes {fix}")
        stated = given.keys() & {"values", "pattern"}
        if extra := stated - set(_TAKES[counted]):
            raise problem(rule.position, f"`of: {counted}` takes no `{min(extra)}`. Remove it.")
        if _TAKES[counted] and not stated:
            wanted = " or ".join(f"`{name}`" for name in _TAKES[counted])
            raise problem(rule.position, f"`of: {counted}` needs {wanted}. Add it.")
        if counted == "missing":
            given = {**given, "values": _possible(given["values"], rule, scope)}
        if counted == "missing" and all(map(is_null, items_of(given["values"]))):
            given = {key: value for key, value in given.items() if key != "values"} | {
                "of": "nulls"
            }
        return super().read(given, rule, scope)

    def checked(self, rule: Rule, scope: Scope) -> Count:
        """Drops NULL from the values, except under `of: missing`. NULL is never invalid."""
        if self.values and self.of != "missing":
            return replace(self, values=tuple(v for v in self.values if v is not None))
        return self

    def as_count(self) -> Count:
        return self

    def scored_under(self) -> Dimension:
        others = {"duplicates": Dimension.UNIQUENESS, "invalid": Dimension.VALIDITY}
        return others.get(self.of, Dimension.COMPLETENESS)

    def check_warehouse(self, rule: Rule, warehouse: Warehouse) -> None:
        if self.pattern is not None:
            check_pattern(self.pattern, rule, warehouse)

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        return [Call("count", self.stated() | key_arguments(rule))]

    def compare(self, new: Count) -> Iterator[Shift]:
        yield from strictness.unordered(self, new, "of", "values", "pattern", "unit", "outside")
        yield from strictness.bounds(self, new)
