"""What a rule's module states about it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Protocol

from accord.contract.model import Column, Contract, Reference, Rule
from accord.contract.types import Family
from accord.contract.values import Value, deferred, items_of, text_of
from accord.diagnostics import problem, suggest
from accord.rules.strictness import Comparison, every_parameter
from accord.warehouses.base import Warehouse
from accord.yamltree.nodes import Node

GROUP_BY = deferred({"type": ["string", "array"], "items": {"type": "string"}})


class Subject(Enum):
    """What `field` and `fields` may name."""

    RELATION = auto()
    COLUMN = auto()
    OPTIONAL_COLUMN = auto()
    KEY = auto()
    OPTIONAL_KEY = auto()
    TIME_COLUMN = auto()


class Jinja(str):
    """Text that Accord wrote for dbt to evaluate. All other text is escaped."""


class NotEnforcedError(Exception):
    """Raised with the reason why a valid rule has no test."""


@dataclass(frozen=True)
class DbtTest:
    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    note: str | None = None
    only_warns: bool = False
    suffix: str = ""
    also: DbtTest | None = None
    """A second test for the same rule, told apart by its `suffix`."""


class Target(Protocol):
    """The project and warehouses that a test is written for."""

    @property
    def warehouses(self) -> Sequence[Warehouse]: ...

    @property
    def contract(self) -> Contract: ...

    def column_sql(self, column: Column) -> str: ...

    def parent_key(self, reference: Reference, names: Sequence[str]) -> list[str]:
        """Another relation's columns as SQL."""

    def call(self, reference: Reference) -> Jinja:
        """The ref() or source() call."""


@dataclass(frozen=True)
class Scope:
    """The contract's columns, as rules name them."""

    columns: Mapping[str, Column]
    stated_time_column: Column | None = None

    def column(self, node: Node) -> Column:
        name = text_of(node).strip()
        found = self.columns.get(name.lower())
        if found is None:
            choices = suggest(name, (column.label for column in self.columns.values()))
            raise problem(node.position, f"`schema` lists no column `{name}`. {choices}")
        return found

    def time_column(self, node: Node) -> Column:
        column = self.column(node)
        if not column.holds(Family.DATE, Family.TIMESTAMP):
            raise problem(
                node.position,
                f"`{column.label}` is {column.type}, but the rule needs a date or a timestamp. "
                "An epoch is `type: timestamp` with a whole-number `physical_type` and `unit`.",
            )
        return column

    @property
    def default_time_column(self) -> Column | None:
        dated = [c for c in self.columns.values() if c.is_dated and len(c.path) == 1]
        return self.stated_time_column or (dated[0] if len(dated) == 1 else None)


def _unchanged(rule: Rule, scope: Scope) -> Rule:
    return rule


@dataclass(frozen=True)
class RuleKind:
    check: str
    subject: Subject
    test: Callable[[Rule, Target], DbtTest]
    parameters: Mapping[str, Value] = field(default_factory=dict)
    needs: tuple[tuple[str, ...], ...] = ()
    """Groups of parameters. One from each group must be given."""
    families: frozenset[Family] | None = None
    """The column types that the rule applies to, if not all."""
    counts_rows: bool = False
    finish: Callable[[Rule, Scope], Rule] = _unchanged
    """Reads the parameters that depend on a column, and checks them against each other."""
    column_keys: Mapping[str, str] = field(default_factory=dict)
    """Keys on a column that state this rule, each with the parameter that it gives."""
    sections: tuple[str, ...] = ("quality",)
    short_form: str | None = None
    """The parameter that a bare value under `sla` gives."""
    tags: tuple[str, ...] = ()
    compare: Comparison = every_parameter
    """Says how a change to the parameters makes the rule stricter or looser."""
    only_documents: bool = False
    checked_by: str | None = None
    """The command that checks the rule, if no test does."""
    reaches_items: bool = False
    """Whether the rule can look inside an array."""


def time_arguments(column: Column) -> dict[str, str]:
    """How the macros are to read a time column."""
    zone = column.meaning.get("timezone", "UTC")
    arguments = {"timezone": zone} if zone != "UTC" else {}
    return arguments | ({"unit": column.epoch_unit} if column.epoch_unit else {})


def privacy(*columns: Column) -> dict[str, bool]:
    """A value that is measured from a sensitive column could be one of its values."""
    return {"private": True} if any(column.is_sensitive for column in columns) else {}


def with_groups(rule: Rule, scope: Scope) -> Rule:
    if "group_by" not in rule.parameters:
        return rule
    columns = tuple(map(scope.column, items_of(rule.parameters["group_by"])))
    if not columns or any(len(c.path) > 1 or c.is_sensitive for c in columns):
        message = "`group_by` needs top-level columns that aren't personal or secret. Mend it."
        raise problem(rule.parameters["group_by"].position, message)
    return rule.changed(parameters={**rule.parameters, "group_by": columns})


def group_arguments(rule: Rule, target: Target) -> dict[str, list[str]]:
    columns = rule.parameters.get("group_by")
    return {"group_by": [target.column_sql(column) for column in columns]} if columns else {}


def require_time_column(column: Column | None) -> Column:
    if column is None:
        raise NotEnforcedError(
            "The contract does not have exactly one date or timestamp column. "
            "Name the time column with `field` under `sla`."
        )
    return column
