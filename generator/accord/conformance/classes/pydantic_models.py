"""A pydantic class, from the core schema by which pydantic itself validates and dumps it."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from accord.conformance.classes.constraints import constrained
from accord.conformance.classes.hints import members_of
from accord.conformance.classes.places import place_of
from accord.conformance.classes.serializers import serialized
from accord.conformance.shapes import (
    NULL,
    SentField,
    Shape,
    Shapes,
    array_of,
    doubted,
    only,
    plain,
)

Core = Mapping[str, Any]
_KINDS = {
    **{name: name for name in ("float", "decimal", "date", "time", "uuid", "any")},
    "none": "null",
    "bool": "boolean",
    "int": "whole",
    "str": "string",
    "bytes": "binary",
    "datetime": "timestamp",
    "timedelta": "interval",
    "url": "string",
    "dict": "struct",
    "multi-host-url": "string",
}
_ARRAYS = ("list", "set", "frozenset", "tuple", "deque")
_INNER = {
    **dict.fromkeys(("function-before", "custom-error", "json"), "schema"),
    "json-or-python": "json_schema",
    "lax-or-strict": "strict_schema",
}
_EMAILS = (
    Shape("string", limits={"format": "email"}, is_deliberate=False),
    Shape("string", ("caf\u00e9@example.com",), is_deliberate=False),
)


def shapes_of_model(model: Any, of_class: Callable[[type], Shapes]) -> Shapes:
    if hasattr(model, "model_rebuild"):
        model.model_rebuild()  # It raises if a name in an annotation is not defined.
    return _Reader(of_class, {}, {}).shapes(dict(model.__pydantic_core_schema__))


def _name(function: Any) -> str:
    return f"`{getattr(function, '__name__', type(function).__name__)}`"


def _is_pydantics(function: Any) -> bool:
    module = getattr(getattr(function, "func", function), "__module__", None) or ""
    return module.partition(".")[0] in ("pydantic", "sqlmodel", "ipaddress")


@dataclass(frozen=True)
class _Reader:
    of_class: Callable[[type], Shapes]
    definitions: Mapping[str, Core]
    config: Mapping[str, Any]

    def shapes(self, schema: Core) -> Shapes:
        shapes, dumping = self._validated(schema), schema.get("serialization")
        if not dumping or dumping["type"] in ("include-exclude-sequence", "include-exclude-dict"):
            return shapes
        function = dumping.get("function")
        if not _is_pydantics(function):
            returned = self.shapes(dumping.get("return_schema", {"type": "any"}))
            return serialized(shapes, returned, dumping, self.config.get("use_enum_values", False))
        if "secret" in _name(function):
            return (plain("string"),)
        if schema["type"] == "any" and "schema" in dumping:
            return doubted(self.shapes(dumping["schema"]), "pydantic skips its validation")
        return shapes

    def _validated(self, schema: Core) -> Shapes:
        kind = schema["type"]
        if kind == "definitions":
            known = {**self.definitions, **{found["ref"]: found for found in schema[kind]}}
            return replace(self, definitions=known).shapes(schema["schema"])
        if kind == "definition-ref":
            return self.shapes(self.definitions[schema["schema_ref"]])
        if kind in _INNER:
            return self.shapes(schema.get(_INNER[kind], {"type": "any"}))
        if kind == "nullable":
            return (*self.shapes(schema["schema"]), NULL)
        if kind in ("union", "tagged-union"):
            return self._choices(schema["choices"])
        if kind == "default":
            return self._with_default(schema)
        if kind in ("function-after", "function-wrap", "function-plain", "chain"):
            return self._after_code(schema)
        if kind in ("model", "dataclass", "typed-dict"):
            return replace(self, config=schema.get("config", self.config))._record(schema)
        if kind == "literal":
            return only(schema["expected"], self.of_class)
        if kind == "enum":
            return members_of(schema["cls"], self.of_class)
        if kind in _ARRAYS:
            return constrained((self._array(schema),), schema)
        if kind == "str":
            return self._text(schema)
        if kind in _KINDS:
            return constrained((replace(plain(_KINDS[kind]), is_open=kind == "dict"),), schema)
        return (Shape("unknown", name=schema["cls"].__name__ if "cls" in schema else kind),)

    def _choices(self, choices: Any) -> Shapes:
        listed = choices.values() if isinstance(choices, Mapping) else choices
        bare = (choice[0] if isinstance(choice, tuple) else choice for choice in listed)
        return tuple(shape for choice in bare for shape in self.shapes(choice))

    def _with_default(self, schema: Core) -> Shapes:
        """pydantic does not validate a default unless it is told to."""
        shapes, factory = self.shapes(schema["schema"]), schema.get("default_factory")
        if schema.get("validate_default", self.config.get("validate_default")):
            return shapes
        if factory and factory not in (list, dict, set, frozenset, tuple, str):
            doubt = f"nothing validates what {_name(factory)} gives. Set validate_default=True"
            return doubted(shapes, doubt)
        defaults = [factory()] if factory else [schema["default"]] if "default" in schema else []
        extra = only(defaults, self.of_class)
        is_serialized = "serialization" in schema["schema"] and any(s.doubts for s in shapes)
        is_object = any(shape.kind == "unknown" for shape in extra)
        if is_object or (is_serialized and defaults != [None]):
            return doubted(shapes, "nothing validates its default. Set validate_default=True")
        return shapes + extra

    def _after_code(self, schema: Core) -> Shapes:
        """The shapes of a field with a validator, which may return any value.

        The field becomes unproven, and its declared type is still checked against the contract.
        """
        if schema["type"] == "chain":
            first, *others = (self.shapes(step) for step in schema["steps"])
            is_read = all(shape.kind != "unknown" for shape in first)
            return doubted(first if is_read else others[-1], "a later step may change it")
        function = schema["function"]["function"]
        shapes = self.shapes(schema.get("schema", {"type": "any"}))
        if not _is_pydantics(function):
            return doubted(shapes, f"the validator {_name(function)} may change it")
        if isinstance(function, functools.partial):
            return constrained(shapes, function.keywords)
        if getattr(function, "__qualname__", "").startswith("EmailStr."):
            return _EMAILS
        # pydantic's own types, such as Path and Base64Str, rewrite their text.
        return tuple(plain("string") if shape.kind == "string" else shape for shape in shapes)

    def _text(self, schema: Core) -> Shapes:
        settings = {key.removeprefix("str_"): value for key, value in self.config.items()}
        stated = {**settings, **schema}
        if isinstance(stated.get("pattern"), str) and stated.get("regex_engine") == "python-re":
            stated["pattern"] = re.compile(stated["pattern"])
        if stated.get("to_lower") or stated.get("to_upper"):
            shapes = constrained((plain("string"),), stated | {"pattern": None})
            return doubted(shapes, "pydantic changes its letter case after the checks")
        return constrained((plain("string"),), stated)

    def _array(self, schema: Core) -> Shape:
        items = schema.get("items_schema", {"type": "any"})
        limits: dict[str, Any] = {"unique_items": "set" in schema["type"]}
        if isinstance(items, list) and "variadic_item_index" not in schema:
            limits |= {"min_items": len(items), "max_items": len(items)}
        return array_of(lambda: self._choices(items if type(items) is list else [items]), **limits)

    def _record(self, schema: Core) -> Shapes:
        owner, listing, doubts = schema.get("cls"), schema, []
        if schema.get("root_model"):
            return self.shapes(schema["schema"])
        while listing["type"] not in ("model-fields", "dataclass-args", "typed-dict"):
            if listing["type"] in ("function-after", "function-wrap"):
                doubts.append(f"the validator {_name(listing['function']['function'])}")
            listing = listing["schema"]
        for hook in ("model_post_init", "__post_init__", "model_dump", "__init__"):
            is_generated = hook == "__init__" and not schema.get("custom_init")
            if hasattr(owner, hook) and not (is_generated or _is_pydantics(getattr(owner, hook))):
                doubts.append(f"its own `{hook}`")
        extras = listing.get("extra_behavior", self.config.get("extra_fields_behavior"))
        shape = Shape(
            "struct",
            fields=lambda: self._fields(listing, owner),
            is_open=extras == "allow",
            doubts=tuple(f"{doubt} may change it" for doubt in doubts),
        )
        return (shape,)

    def _fields(self, listing: Core, owner: Any) -> Iterator[SentField]:
        """The model's fields, as `model_dump(by_alias=True)` gives them."""
        fields = listing["fields"]
        named = fields.items() if isinstance(fields, Mapping) else ((f["name"], f) for f in fields)
        for name, field in named:
            if field.get("serialization_exclude") or field.get("init_only"):
                continue
            is_optional = not field.get("required", True) and field["schema"]["type"] != "default"
            is_optional |= field["schema"].get("on_error") == "omit"
            yield SentField(
                field.get("serialization_alias") or name,
                self.shapes(field["schema"]),
                place_of(owner, name),
                is_optional or bool(field.get("serialization_exclude_if")),
            )
        for field in listing.get("computed_fields") or ():
            name = field["property_name"]
            shapes = doubted(self.shapes(field["return_schema"]), "nothing validates a property")
            yield SentField(field.get("alias") or name, shapes, place_of(owner, name))
