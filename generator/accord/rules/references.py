from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from accord.contract.model import RESOURCE_KINDS, Contract, Reference, Rule
from accord.contract.values import NAME, TEXT_SCHEMA, Fields, Keys, Value, list_of, short_or_long
from accord.diagnostics import count, problem
from accord.rules.base import Call, Dimension, ParentColumn, RuleKind, Subject
from accord.rules.scope import Scope
from accord.rules.strictness import Direction, Shift
from accord.yamltree.nodes import Node

_KINDS = (*RESOURCE_KINDS, "contract")
_Parent = tuple[Reference, tuple[str, ...]]


def _long_form(fields: Fields) -> _Parent:
    kinds = fields.pick(*_KINDS)
    if len(kinds) != 1:
        fix = f"Give exactly one of the keys {', '.join(_KINDS)}."
        raise problem(fields.position, f"A reference must name one relation. {fix}")
    ((kind, name),) = kinds.items()
    if (project := fields.values.get("project")) and kind != "model":
        message = "Only a model can be read from another project. Write `model`, or drop `project`."
        raise problem(fields.positions["project"], message)
    name = f"{project}.{name}" if project else name
    reference = Reference(name, fields.position, kind, fields.values.get("version"), project)
    return reference, tuple(fields.pick("field").values())


def _short_form(node: Node) -> _Parent:
    return Reference(NAME.read(node), node.position), ()


_LONG_FORM = Keys("a reference", dict.fromkeys((*_KINDS, "project", "version", "field"), NAME))
PARENT = short_or_long(Value(_short_form, TEXT_SCHEMA), _LONG_FORM.value(_long_form))


@dataclass(frozen=True, kw_only=True)
class References(RuleKind):
    check = "references"
    dimension = Dimension.CONSISTENCY
    subject = Subject.KEY
    needs_one_of = ("to",)
    counts_rows = True

    to: Reference
    to_fields: tuple[str, ...]

    @classmethod
    def keys(cls) -> dict[str, Value[Any]]:
        """The parent's column can be named in `to`, in `to_field` or in `to_fields`."""
        return {"to": PARENT, "to_field": list_of(NAME), "to_fields": list_of(NAME)}

    @classmethod
    def column_keys(cls) -> dict[str, str]:
        return {"references": "to"}

    @classmethod
    def read(cls, given: Mapping[str, Any], rule: Rule, scope: Scope) -> References:
        parent, inner = given["to"]
        stated = [key for key in (inner, given.get("to_field"), given.get("to_fields")) if key]
        if len(stated) > 1:
            fix = "Keep only one of `to_field`, `to_fields` and the `field` inside `to`."
            raise problem(rule.position, f"The parent's key is given twice. {fix}")
        if stated:
            key = stated[0]
        elif parent.kind is None and "." in parent.name.strip("."):
            name, _, column = parent.name.rpartition(".")
            parent, key = replace(parent, name=name), (column,)
        else:
            if len(rule.columns) > 1:
                fix = "List its columns under `to_fields`."
            elif parent.kind:
                fix = f"Add `field: COLUMN` beside `{parent.kind}`."
            else:
                fix = f"Write {parent.name}.COLUMN."
            raise problem(parent.position, f"The reference names no column of the parent. {fix}")
        if len(key) != len(rule.columns):
            sizes = f"{count(len(rule.columns), 'column')} here and {len(key)} in the parent"
            raise problem(rule.position, f"The key has {sizes}. List as many on each side.")
        return cls(to=parent, to_fields=key)

    def parent_key(self) -> tuple[ParentColumn, ...]:
        return tuple(ParentColumn(self.to, name) for name in self.to_fields)

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        key = list(self.parent_key())
        if len(key) == 1:
            return [Call("references", {"to": self.to, "to_field": key[0]})]
        return [Call("references", {"to": self.to, "fields": rule.columns, "to_fields": key})]

    def compare(self, new: References) -> Iterator[Shift]:
        """Ignores the parent's kind, since `{model: orders}` means the same as `orders`."""
        was, now = (
            (side.to.name, side.to.version, sorted(map(str.lower, side.to_fields)))
            for side in (self, new)
        )
        if was != now:
            yield Shift(Direction.UNKNOWN, self.stated(), new.stated())
