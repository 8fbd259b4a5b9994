"""Dataclasses and TypedDicts. Nothing enforces their type hints, which are taken at their word."""

from __future__ import annotations

import dataclasses
import types
import typing
from collections import abc
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from enum import Enum, Flag
from typing import Any

from accord.conformance.classes.constraints import NAMES, constrained
from accord.conformance.classes.places import place_of
from accord.conformance.shapes import (
    ANYTHING,
    NULL,
    Field,
    Shape,
    Shapes,
    array_of,
    kind_of_type,
    only,
    plain,
)

_QUALIFIERS = ("Required", "NotRequired", "ReadOnly", "Final")
_COLLECTIONS = (list, tuple, set, frozenset, abc.Sequence, abc.Set, abc.MutableSequence)


def members_of(enum: type[Enum], of_class: Callable[[type], Shapes]) -> Shapes:
    """Flags can be combined into values that no member has."""
    return (plain("whole"),) if issubclass(enum, Flag) else only(enum, of_class)


def _qualifier(hint: Any) -> str | None:
    """By name, since typing_extensions has its own."""
    name = getattr(typing.get_origin(hint), "_name", None)
    return name if name in _QUALIFIERS else None


@dataclasses.dataclass(frozen=True)
class Hints:
    of_class: Callable[[type], Shapes]
    variables: Mapping[Any, Any] = dataclasses.field(default_factory=dict)
    """What a generic class was given for its type variables."""

    def record(self, owner: Any) -> Shape:
        return Shape("struct", fields=lambda: self._fields(owner))

    def _fields(self, owner: Any) -> Iterator[Field]:
        hints = typing.get_type_hints(owner, include_extras=True)
        if not dataclasses.is_dataclass(owner):
            for name, hint in hints.items():
                # With postponed annotations, the class itself does not see these two qualifiers.
                stated = {"Required": False, "NotRequired": True}.get(_qualifier(hint) or "")
                is_optional = name not in owner.__required_keys__ if stated is None else stated
                yield Field(name, self.shapes(hint), place_of(owner, name), is_optional)
            return
        for field in dataclasses.fields(owner):
            shapes = self.shapes(hints[field.name]) + only(_defaults(field), self.of_class)
            yield Field(field.name, shapes, place_of(owner, field.name))  # type: ignore[arg-type]

    def shapes(self, hint: Any) -> Shapes:
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        if hint is None:
            return (NULL,)
        if hint in (Any, object) or isinstance(hint, typing.TypeVar):
            return self.shapes(self.variables[hint]) if hint in self.variables else (ANYTHING,)
        if origin is typing.Annotated:
            return _annotated(self.shapes(arguments[0]), arguments[1:])
        if origin in (typing.Union, types.UnionType) or _qualifier(hint):
            return tuple(shape for argument in arguments for shape in self.shapes(argument))
        if origin is typing.Literal:
            return only(arguments, self.of_class)
        given = origin or hint
        inner = replace(self, variables=self._bound(given, arguments)) if arguments else self
        for alias in ("__supertype__", "__value__"):
            if hasattr(given, alias):
                return inner.shapes(getattr(given, alias))
        if given in _COLLECTIONS:
            return (self._array(given, arguments),)
        if given in (dict, abc.Mapping, abc.MutableMapping):
            return (Shape("struct", is_open=True),)
        if not isinstance(given, type):
            return (Shape("unknown", name=str(hint)),)
        if issubclass(given, Enum):
            return members_of(given, self.of_class)
        if kind := kind_of_type(given):
            return (plain(kind),)
        is_generic = arguments and not hasattr(given, "__pydantic_core_schema__")
        is_record = dataclasses.is_dataclass(given) or hasattr(given, "__required_keys__")
        return (inner.record(given),) if is_generic and is_record else self.of_class(given)

    def _bound(self, generic: Any, arguments: tuple[Any, ...]) -> dict[Any, Any]:
        given = (self.variables.get(a, Any) if type(a) is typing.TypeVar else a for a in arguments)
        own = zip(getattr(generic, "__parameters__", ()), given, strict=False)
        return {**self.variables, **dict(own)}

    def _array(self, collection: type, arguments: tuple[Any, ...]) -> Shape:
        limits: dict[str, Any] = {"unique_items": issubclass(collection, abc.Set)}
        if collection is tuple and arguments and ... not in arguments:
            limits |= {"min_items": len(arguments), "max_items": len(arguments)}
        items = [argument for argument in arguments if argument is not ...] or [Any]
        return array_of(lambda: tuple(s for item in items for s in self.shapes(item)), **limits)


def _defaults(field: dataclasses.Field[Any]) -> list[Any]:
    """A default need not be of its field's type, as in `id: int = None`."""
    factory: Any = field.default_factory
    if factory in (list, dict, set):
        return [factory()]
    return [] if field.default is dataclasses.MISSING else [field.default]


def _annotated(shapes: Shapes, notes: tuple[Any, ...]) -> Shapes:
    """Such as annotated-types' `Ge(0)`, or pydantic's `Field(ge=0)`, which holds one."""
    for note in notes:
        for part in (note, *getattr(note, "metadata", ())):
            shapes = constrained(shapes, {name: getattr(part, name, None) for name in NAMES})
    return shapes
