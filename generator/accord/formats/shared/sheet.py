"""A contract as an export sees it. A clause that the writer does not take is listed as not held."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from accord.contract.model import ARRAY_ITEM, Clause, Column, Contract, Rule
from accord.contract.types import ANY, Family
from accord.diagnostics import Position, problem
from accord.formats.native.writer import column_data, contract_data, given, plain
from accord.formats.shared.constraints import child_label
from accord.formats.shared.notes import implied_bounds
from accord.rules.base import kind_of
from accord.rules.bounds import KEPT_BY

_DEFAULT_TYPES = {
    Family.TEXT: (str,),
    Family.BOOLEAN: (bool,),
    Family.WHOLE: (int,),
    Family.FRACTIONAL: (int, float),
}


class Omission(NamedTuple):
    clause: str
    position: Position
    reason: str


@dataclass
class Promise:
    """One key of a rule, such as a range's `min`."""

    key: str
    value: Any
    clauses: tuple[Clause, ...]
    shortfall: str | None
    """Why the export does not fully hold this key, or None once it does."""


@dataclass(eq=False)
class Slot:
    """A column in an export."""

    column: Column
    name: str
    """The column's name as the export spells it."""
    children: list[Slot]
    notes: dict[str, Any]
    """The column's keys, other than rules, that the export has not yet written in its own way."""
    promises: dict[str, Promise] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    """Why its `type` or its `default` is not held."""
    is_opaque: bool = False
    """Whether the export leaves out what is nested in the column."""

    @property
    def kind(self) -> str:
        return self.column.type.kind

    @property
    def family(self) -> Family:
        return self.column.type.family

    def peek(self, key: str) -> Any:
        return self.promises[key].value if key in self.promises else None

    def take(self, key: str) -> Any:
        self.leave(key, None)
        return self.peek(key)

    def leave(self, key: str, reason: str | None) -> None:
        if key in self.promises:
            self.promises[key].shortfall = reason

    def take_required(self) -> bool:
        """Whether the column is required, in a format that can't tell a missing key from NULL."""
        if self.column.optional:
            self.leave("nullable", "The column may be missing, which reads as NULL there.")
        return not self.column.optional and self.take("nullable") is False

    def take_default(self) -> Any:
        """The default, if it is a plain value of the column's type."""
        default, allowed = self.notes.get("default"), self.peek("enum")
        is_plain = type(default) in _DEFAULT_TYPES.get(self.family, ()) and self.kind != "uuid"
        return self.notes.pop("default") if is_plain and default in (allowed or [default]) else None

    def take_deprecated(self) -> bool:
        """Whether the column is deprecated. Details such as a sunset stay in the notes."""
        if self.notes.get("deprecated") is True:
            del self.notes["deprecated"]
        return self.column.deprecated is not None

    def take_bounds(self) -> dict[str, Any]:
        """A number's bounds, within those of its type."""
        bounds = implied_bounds(self.column.type)
        for key, is_kept in KEPT_BY.items():
            if (bound := self.take(key)) is None:
                continue
            if key in bounds and is_kept(bounds[key], bound):
                self.notes[key] = plain(bound)
            else:
                bounds[key] = bound
        return bounds

    def reads_as(self, type_name: str) -> None:
        """States the type that the export will read back as.

        If it differs, a note keeps the real one.
        """
        if self.notes.get("type", "any") == type_name:
            self.notes.pop("type", None)
        else:
            self.notes.setdefault("type", "any")

    def walk(self) -> Iterator[Slot]:
        yield self
        for child in self.children:
            yield from child.walk()


def _slot(column: Column) -> Slot:
    notes = plain(column_data(column, {}))
    for key in ("name", "primary_key", "items", "fields"):
        notes.pop(key, None)
    children = column.children
    if column.type.kind == "array":
        item = Column((*column.path, ARRAY_ITEM), column.position, column.type.items or ANY)
        children, notes["type"] = children or (item,), "array"
    return Slot(column, column.name, list(map(_slot, children)), notes)


class ExportSheet:
    def __init__(self, contract: Contract, title: str) -> None:
        if not contract.columns:
            raise problem(contract.position, "The contract has no column to export. List them.")
        self.contract, self.title = contract, title
        self.slots = list(map(_slot, contract.columns))
        self.spellings: dict[str, str] = {}
        """The contract's patterns and SQL, by how the export spells them."""
        self._others: list[Omission] = []
        self._by_path = {inner.column.path: inner for s in self.slots for inner in s.walk()}
        self._promises = {id(rule): self._promises_of(rule) for rule in contract.rules}

    def slot(self, column: Column) -> Slot:
        return self._by_path[column.path]

    def _promises_of(self, rule: Rule) -> list[Promise]:
        if obstacle := self.obstacle(rule):
            return [Promise("", None, rule.clauses, obstacle)]
        kind, unsaid = kind_of(rule), f"{self.title} has no way to say it."
        if kind.forbids_repeats:
            unsaid = f"{self.title} sees one row at a time, so it can't tell that a key repeats."
        if not kind.is_about_one_value:
            return [Promise("", None, rule.clauses, unsaid)]
        slot, promises = self.slot(rule.columns[0]), []
        for key, value in kind.keywords().items():
            own = (f".{key}", ".type") if key == "max_length" else f".{key}"
            clauses = tuple(c for c in rule.clauses if c.name.endswith(own)) or rule.clauses
            promises.append(Promise(key, value, clauses, unsaid))
            if slot.promises.setdefault(key, promises[-1]) is not promises[-1]:
                promises[-1].shortfall = f"The column has another `{key}`, and only one fits."
        return promises

    def obstacle(self, rule: Rule) -> str | None:
        """Why a schema, which can only refuse a row, can't hold the rule."""
        kind, is_untyped = kind_of(rule), any(c.type.family is Family.ANY for c in rule.columns)
        if kind.only_documents:
            return "Accord does not check it either."
        if rule.where:
            return "Its `where` is SQL."
        if kind.is_about_one_value and not kind.requires_value and is_untyped:
            return "Its column has no type. Give one."
        if rule.section == "sla":
            return f"{self.title} has no service levels."
        if not rule.stops or rule.tolerance or rule.warn_until:
            return f"It lets some data pass, and {self.title} can only refuse."
        return None

    def hold(self, rule: Rule) -> None:
        self.leave(rule, None)

    def leave(self, rule: Rule, reason: str | None, key: str | None = None) -> None:
        """Records why a rule is not held, or with `key` one of its keys.

        None means that it is held.
        """
        promises = self._promises[id(rule)]
        for promise in [p for p in promises if p.key == key] or promises:
            promise.shortfall = reason

    def cannot_close(self, reason: str) -> None:
        position = self.contract.position_of("enforcement.columns")
        self._others.append(Omission("enforcement.columns", position, reason))

    def omissions(self) -> list[Omission]:
        found = self._others + [
            Omission(f"schema.{column.label}.{key}", column.position_of(key), why)
            for slot in self._by_path.values()
            for column in [slot.column]
            for key, why in slot.left_out.items()
        ]
        found += [
            Omission(*clause, promise.shortfall)
            for promises in self._promises.values()
            for promise in promises
            if promise.shortfall
            for clause in promise.clauses
        ]
        once = {omission[:2]: omission for omission in reversed(found)}
        return sorted(once.values(), key=lambda omission: (omission.position, omission.clause))

    def notes(self, has_description: bool = True) -> dict[str, Any]:
        """What the format can't express, for Accord to read back. The notes hold no rules."""
        data = contract_data(replace(self.contract, rules=()))
        for key in ("schema", "sla", *(["description"] if has_description else [])):
            data.pop(key, None)
        columns = dict(pair for slot in self.slots for pair in _notes_by_label(slot, slot.name))
        return data | given({"columns": given(columns), "spellings": self.spellings})


def _notes_by_label(slot: Slot, label: str) -> Iterator[tuple[str, dict[str, Any]]]:
    renamed = {} if slot.name == slot.column.name else {"name": slot.column.name}
    yield label, renamed | (_whole(slot) if slot.is_opaque else slot.notes)
    for child in () if slot.is_opaque else slot.children:
        is_item = slot.kind == "array"
        inner = label + ARRAY_ITEM if is_item else child_label(label, child.name)
        yield from _notes_by_label(child, inner)


def _whole(slot: Slot) -> dict[str, Any]:
    if slot.kind == "array":
        return slot.notes | given({"items": _whole(slot.children[0])})
    fields = [{"name": child.column.name, **_whole(child)} for child in slot.children]
    return slot.notes | given({"fields": fields})
