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
    SentField,
    Shape,
    Shapes,
    array_of,
    doubted,
    kind_of_type,
    only,
    plain,
)

_QUALIFIERS = ("Required", "NotRequired", "ReadOnly", "Final")
_COLLECTIONS = (list, tuple, set, frozenset, abc.Sequence, abc.Set, abc.MutableSequence)


def members_of(enum: type[Enum], of_class: Callable[[type], Shapes]) -> Shapes:
    if issubclass(enum, Flag):
        return (plain("whole"),)  # Flags combine into values that no member has.
    shapes = only(enum, of_class)
    shapes = (replace(shapes[0], members=tuple(enum)),) if len(shapes) == 1 else shapes
    if enum._missing_.__module__ != Enum.__module__:
        return doubted(shapes, f"`{enum.__name__}._missing_` may make other members")
    return shapes


def is_record(given: Any) -> bool:
    is_listed = dataclasses.is_dataclass(given) or hasattr(given, "__required_keys__")
    return isinstance(given, type) and is_listed


class _Undefined(type):
    """Stands for a name that is imported only under `if TYPE_CHECKING`, and for its attributes."""

    def __getitem__(cls, arguments: Any) -> _Undefined:
        return cls

    def __getattr__(cls, name: str) -> _Undefined:
        if name.startswith("_"):
            raise AttributeError(name)
        return cls


def _hints_of(owner: type, names: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """The class's type hints. An undefined name matters only in a field that the contract has."""
    try:
        return typing.get_type_hints(owner, localns=names, include_extras=True)
    except NameError as error:
        if not error.name or error.name in (names or ()):
            raise
        found = getattr(owner, error.name, None)
        stand_in = found if isinstance(found, type) else _Undefined(error.name, (), {})
        return _hints_of(owner, {**(names or {}), error.name: stand_in})


def _qualifier(hint: Any) -> str | None:
    """A qualifier such as `Required`. Names are compared, since typing_extensions has copies."""
    name = getattr(typing.get_origin(hint), "_name", None)
    return name if name in _QUALIFIERS else None


@dataclasses.dataclass(frozen=True)
class Hints:
    of_class: Callable[[type], Shapes]
    variables: Mapping[Any, Any] = dataclasses.field(default_factory=dict)
    """What a generic class was given for its type variables."""

    def record(self, owner: Any) -> Shape:
        hints = self
        for base in (b for own in owner.__mro__ for b in vars(own).get("__orig_bases__", ())):
            bound = hints._bound(typing.get_origin(base), typing.get_args(base))
            hints = replace(self, variables=bound)
        doubts = (
            ("its own `__post_init__` may change it",) if hasattr(owner, "__post_init__") else ()
        )
        return Shape("struct", fields=lambda: hints._fields(owner), doubts=doubts)

    def _fields(self, owner: Any) -> Iterator[SentField]:
        hints = _hints_of(owner)
        if not dataclasses.is_dataclass(owner):
            for name, hint in hints.items():
                # With postponed annotations, the class itself does not see these two qualifiers.
                stated = {"Required": False, "NotRequired": True}.get(_qualifier(hint) or "")
                is_optional = name not in owner.__required_keys__ if stated is None else stated
                yield SentField(name, self.shapes(hint), place_of(owner, name), is_optional)
            return
        for field in dataclasses.fields(owner):
            shapes = self.shapes(hints[field.name]) + only(_defaults(field), self.of_class)
            yield SentField(field.name, shapes, place_of(owner, field.name))  # type: ignore[arg-type]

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
            return self.of_class(hint)
        if issubclass(given, Enum):
            return members_of(given, self.of_class)
        if kind := kind_of_type(given):
            return (plain(kind),)
        is_generic = arguments and not hasattr(given, "__pydantic_core_schema__")
        return (inner.record(given),) if is_generic and is_record(given) else self.of_class(given)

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
    if field.default_factory is not dataclasses.MISSING:
        return [field.default_factory()]
    return [] if field.default is dataclasses.MISSING else [field.default]


def _annotated(shapes: Shapes, notes: tuple[Any, ...]) -> Shapes:
    """Applies the constraints in `Annotated`, such as `Ge(0)` or pydantic's `Field(ge=0)`."""
    for note in notes:
        for part in (note, *getattr(note, "metadata", ())):
            shapes = constrained(shapes, {name: getattr(part, name, None) for name in NAMES})
    return shapes
