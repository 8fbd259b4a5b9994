from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from accord.contract.model import Column, Contract, Reference, Rule
from accord.contract.quantities import Amount, parse_number
from accord.contract.types import NUMERIC, Family
from accord.contract.values import (
    NAME,
    NUMBER_SCHEMA,
    TEXT_SCHEMA,
    Value,
    items_of,
    list_of,
    one_of,
    parsed,
)
from accord.diagnostics import count, problem
from accord.rules import strictness
from accord.rules.base import (
    Call,
    Dependent,
    Dimension,
    Listing,
    ParentColumn,
    RuleKind,
    Subject,
    optional,
    required,
)
from accord.rules.columns import GROUP_BY, privacy
from accord.rules.references import PARENT
from accord.rules.scope import Scope
from accord.rules.sql_text import SQL, meaning
from accord.rules.strictness import Direction, Shift
from accord.yamltree.nodes import Node

_NUMBERS = {
    "rows": "rows",
    "sum": "the sum",
    "distinct": "distinct values",
    "mean": "the mean",
    "min": "the least value",
    "max": "the greatest value",
}
_FOR_ROWS = ("group_by", "with_group_by", "max_difference")
_FOR_NUMBERS = ("field", "with_field", *_FOR_ROWS)
_FOR_VALUES = ("field", "with_field", "fields", "with_fields", "key", "with_key", "tolerance")


def _read_other(node: Node) -> Reference:
    reference, column = PARENT.read(node)
    if column:
        fix = "Name the other relation's column with `with_field`."
        raise problem(node.position, f"`with` takes no `field`. {fix}")
    return reference


def _read_key(node: Node, rule: Rule, scope: Scope) -> tuple[Column, ...]:
    columns = tuple(map(scope.column, items_of(node)))
    if not columns or len({column.path for column in columns}) < len(columns):
        raise problem(
            node.position, "`key` needs one or more columns, each listed once. Write it like [id]."
        )
    return columns


def _parse_difference(text: str) -> Amount:
    amount = Amount(parse_number(text.rstrip().removesuffix("%")), text.rstrip().endswith("%"))
    if amount.number < 0:
        raise ValueError("A difference counts in both directions. Write it without the minus.")
    return amount


@dataclass(frozen=True, kw_only=True)
class Reconcile(RuleKind):
    check = "reconcile"
    dimension = Dimension.CONSISTENCY
    subject = Subject.OPTIONAL_KEY
    groups_in_one_query = True

    with_: Reference = required(Value(_read_other, PARENT.schema))
    of: str = required(one_of("something to compare", (*_NUMBERS, "values")))
    key: tuple[Column, ...] | None = optional(
        Dependent(_read_key, {"type": ["string", "array"], "items": TEXT_SCHEMA})
    )
    group_by: tuple[Column, ...] | None = optional(GROUP_BY)
    with_field: str | None = optional(NAME)
    with_fields: tuple[str, ...] | None = optional(list_of(NAME))
    with_key: tuple[str, ...] | None = optional(list_of(NAME))
    with_group_by: tuple[str, ...] | None = optional(list_of(NAME))
    with_where: str | None = optional(SQL)
    max_difference: Amount | None = optional(parsed(_parse_difference, NUMBER_SCHEMA))

    @classmethod
    def takes_tolerance(cls) -> bool:
        return True

    def checked(self, rule: Rule, scope: Scope) -> Reconcile:
        self._check_keys(rule)
        key = self.key or tuple(c for c in scope.columns.values() if c.primary_key)
        if self.of == "values" and not key:
            message = "`of: values` needs `key`, since the contract has no primary key. Add it."
            raise problem(rule.position, message)
        settled = replace(self, key=key) if self.of == "values" else self
        for name, own, others in settled._sides(rule):
            if len(own) != len(others):
                sizes = f"{count(len(own), 'column')} here and {len(others)} in `with_{name}`"
                raise problem(rule.position, f"`{name}` has {sizes}. List as many on each side.")
            for column in own:
                self._check_column(column, name, rule)
        if both := [column.label for column in rule.columns if column in (settled.key or ())]:
            message = f"`{both[0]}` is in the key, so it can't differ. Remove it from the fields."
            raise problem(rule.position, message)
        return settled

    def _check_keys(self, rule: Rule) -> None:
        subject = "fields" if len(rule.columns) > 1 else "field" if rule.columns else None
        stated = [*self.stated(), subject, "tolerance" if rule.tolerance else None]
        taken = {"rows": _FOR_ROWS, "values": _FOR_VALUES}.get(self.of, _FOR_NUMBERS)
        for key in stated:
            if key in (*_FOR_NUMBERS, *_FOR_VALUES) and key not in taken:
                message = f"`{key}` does not go with `of: {self.of}`, which takes"
                raise problem(rule.position, f"{message} {', '.join(taken)}. Remove it.")
        if self.with_field and self.with_fields:
            raise problem(rule.position, "Give `with_field` or `with_fields`, not both.")
        if self.of not in ("rows", "values") and not rule.columns:
            raise problem(rule.position, f"`of: {self.of}` needs `field`. Add it.")

    def _check_column(self, column: Column, name: str, rule: Rule) -> None:
        if len(column.path) > 1 or column.type.family in (Family.ARRAY, Family.STRUCT, Family.JSON):
            message = f"Not every warehouse can compare `{column.label}`, which is nested."
            raise problem(rule.position, f"{message} Compare columns of plain values.")
        is_summed = name == "fields" and self.of not in ("distinct", "values")
        if is_summed and not (column.holds(*NUMERIC) or column.epoch_unit):
            message = f"`of: {self.of}` needs a number, and `{column.label}` is {column.type}."
            raise problem(rule.position, f"{message} Use `of: distinct` or `of: values`.")

    def _sides(self, rule: Rule) -> Iterator[tuple[str, tuple[Column, ...], tuple[str, ...]]]:
        """For each list of columns: its key, this relation's columns, and the other's names."""
        with_fields = (self.with_field,) if self.with_field else self.with_fields
        for name, own, others in (
            ("key", self.key or (), self.with_key),
            ("group_by", self.group_by or (), self.with_group_by),
            ("fields", rule.columns, with_fields),
        ):
            yield name, own, others or tuple(column.name for column in own)

    def compared_columns(self, rule: Rule) -> list[tuple[Column, ParentColumn]]:
        pairs = (
            pair for _, own, others in self._sides(rule) for pair in zip(own, others, strict=True)
        )
        return [(column, ParentColumn(self.with_, name)) for column, name in pairs]

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        arguments: dict[str, Any] = {"to": self.with_, "of": self.of}
        for name, own, others in self._sides(rule):
            if own:
                arguments[name] = own
                arguments[f"to_{name}"] = [ParentColumn(self.with_, other) for other in others]
        is_float = any(column.type.kind in ("float", "real", "double") for column in rule.columns)
        more = {
            "to_filter": self.with_where,
            "max_difference": self.max_difference,
            "floats": is_float and self.of in ("sum", "mean"),
        }
        hidden = privacy(*rule.columns) if self.shows_value() else {}
        return [Call("reconcile", arguments | {k: v for k, v in more.items() if v} | hidden)]

    def own_listing(self, rule: Rule, secret: Collection[str]) -> Listing:
        masked = []
        for own, other in self.compared_columns(rule):
            if own.is_sensitive or other.name.lower() in secret:
                masked += (
                    [own.name, f"accord_with_{own.name}"] if own in rule.columns else [own.name]
                )
        key = (column.name.lower() for column in self.key or ())
        return Listing(tuple(key), tuple(map(str.lower, masked)))

    def shows_value(self) -> bool:
        return self.of in ("sum", "mean", "min", "max")

    def could_show_others(self, rule: Rule, names: Collection[str]) -> bool:
        others = (other for own, other in self.compared_columns(rule) if own in rule.columns)
        return self.shows_value() and any(other.name.lower() in names for other in others)

    def distinguished_by(self) -> list[Any]:
        return [self.with_.name, self.of, [column.name for column in self.group_by or ()]]

    def tagged(self) -> tuple[str, ...]:
        return ("accord_volume",) if self.of == "rows" else ()

    def charted(self) -> str:
        return _NUMBERS.get(self.of, self.measures)

    def compare(self, new: Reconcile) -> Iterator[Shift]:
        """Leaves out `with_fields` and the like, since the gate compares column pairs itself.

        It also ignores the relation's kind: `{model: orders}` means the same as `orders`.
        """
        was, now = (
            replace(side, max_difference=side.max_difference or Amount(parse_number("0"), False))
            for side in (self, new)
        )
        yield from strictness.ceilings(was, now, "max_difference")
        yield from strictness.unordered(self, new, "of", "key", "group_by")
        if (self.with_.name, self.with_.version) != (new.with_.name, new.with_.version):
            yield Shift(Direction.UNKNOWN, {"with": self.with_}, {"with": new.with_})
        if meaning(self.with_where) != meaning(new.with_where):
            before, after = ({"with_where": side.with_where} for side in (self, new))
            yield Shift(Direction.UNKNOWN, before, after, "where-changed")
