from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from accord.contract.model import RESOURCE_KINDS, Reference, Rule
from accord.contract.values import NAME, TEXT_SCHEMA, Fields, Keys, Value, either, list_of
from accord.diagnostics import count, problem
from accord.rules.base import DbtTest, RuleKind, Scope, Subject, Target
from accord.rules.strictness import Direction, Parameters, Shift
from accord.yamltree.nodes import Node

_KINDS = (*RESOURCE_KINDS, "contract")
_Parent = tuple[Reference, tuple[str, ...]]


def _long_form(fields: Fields) -> _Parent:
    kinds = fields.pick(*_KINDS)
    if len(kinds) != 1:
        raise problem(fields.position, f"Name the parent with exactly one of {', '.join(_KINDS)}.")
    ((kind, name),) = kinds.items()
    reference = Reference(name, fields.position, kind, fields.values.get("version"))
    return reference, tuple(fields.pick("field").values())


def _short_form(node: Node) -> _Parent:
    return Reference(NAME.read(node), node.position), ()


_LONG_FORM = Keys("a reference", dict.fromkeys((*_KINDS, "version", "field"), NAME))
PARENT = either(Value(_short_form, TEXT_SCHEMA), _LONG_FORM.value(_long_form))


def _finish(rule: Rule, scope: Scope) -> Rule:
    given = rule.parameters
    parent, inner = given["to"]
    stated = [key for key in (inner, given.get("to_field"), given.get("to_fields")) if key]
    if len(stated) > 1:
        raise problem(rule.position, "The parent's key is given twice. Keep one.")
    if stated:
        key = stated[0]
    elif parent.kind is None and "." in parent.name.strip("."):
        name, _, column = parent.name.rpartition(".")
        parent, key = replace(parent, name=name), (column,)
    else:
        fix = f"Write {parent.name}.COLUMN, or give `to_field` in a rule or `field` in the mapping."
        raise problem(parent.position, f"The reference names no column of the parent. {fix}")
    if len(key) != len(rule.columns):
        sizes = f"{count(len(rule.columns), 'column')} here and {len(key)} in the parent"
        raise problem(rule.position, f"The key has {sizes}. List as many on each side.")
    return rule.changed(parameters={"to": parent, "to_fields": key})


def _test(rule: Rule, target: Target) -> DbtTest:
    parent = rule.parameters["to"]
    key = target.parent_key(parent, rule.parameters["to_fields"])
    arguments: dict[str, Any] = {"to": target.call(parent)}
    if len(key) == 1:
        arguments["to_field"] = key[0]
    else:
        arguments["fields"] = [target.column_sql(column) for column in rule.columns]
        arguments["to_fields"] = key
    note = f"A breach fails the build, but dbt skips only models that also depend on {parent.name}."
    return DbtTest("accord.references", arguments, note if rule.is_strict else None)


def _compare(old: Parameters, new: Parameters) -> Iterator[Shift]:
    """Naming the parent's kind is only a longer way to write it."""
    was, now = (
        (p["to"].name, p["to"].version, sorted(map(str.lower, p["to_fields"]))) for p in (old, new)
    )
    if was != now:
        yield Shift(Direction.UNKNOWN, old, new)


KINDS = (
    RuleKind(
        "references",
        Subject.KEY,
        _test,
        {"to": PARENT, "to_field": list_of(NAME), "to_fields": list_of(NAME)},
        needs=(("to",),),
        counts_rows=True,
        finish=_finish,
        compare=_compare,
        column_keys={"references": "to"},
    ),
)
