"""What a producer's own pydantic serializer makes of a field."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from accord.conformance.shapes import NULL, SENT_AS_TEXT, Shape, Shapes, doubted, only, plain

_IN_JSON = frozenset(("whole", "double", "decimal", "string"))


def serialized(
    declared: Shapes, returned: Shapes, dumping: Mapping[str, Any], holds_values: bool
) -> Shapes:
    """The shapes that a field has after its serializer has run.

    `dumping` is the serializer's entry in pydantic's core schema. `holds_values` says that the
    model stores an enum's values in place of its members.
    """
    name = getattr(dumping.get("function"), "__name__", None)
    doubt = f"{f'the serializer `{name}`' if name else 'its serializer'} may send any value"
    is_untyped = all(s.kind == "any" or (s.kind == "struct" and not s.fields) for s in returned)
    if dumping.get("when_used", "").startswith("json") or dumping["type"] in (
        "format",
        "to-string",
    ):
        return doubted(tuple(replace(shape, may_stand_for=_IN_JSON) for shape in declared), doubt)
    if is_untyped and dumping["type"] != "function-plain":
        return doubted(declared, doubt)  # It starts from pydantic's own dump.
    # A serializer that returns a plain `str` may well be writing a date or a decimal as text.
    text = replace(plain("string"), may_stand_for=SENT_AS_TEXT)
    returned = tuple(text if shape == plain("string") else shape for shape in returned)
    sent = (_tried(shape, dumping, holds_values) or returned for shape in declared)
    return doubted(tuple(shape for shapes in sent for shape in shapes), doubt)


def _tried(shape: Shape, dumping: Mapping[str, Any], holds_values: bool) -> Shapes:
    """Calls the serializer on each value that the shape lists, and gives the results' shapes.

    There is no instance to pass, so nothing is learnt about a serializer that needs `self`.
    """
    if shape == NULL and "unless-none" in dumping.get("when_used", ""):
        return (NULL,)
    values = (None,) if shape == NULL else (not holds_values and shape.members) or shape.values
    before = [None] if dumping.get("is_field_serializer") else []
    after = [None] if dumping.get("info_arg") else []
    try:
        return only(dumping["function"](*before, value, *after) for value in values or ())
    except Exception:
        return ()
