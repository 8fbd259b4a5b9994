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
    """`dumping` is pydantic's record of it. A model that `holds_values` keeps no enum's members."""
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
    # Nothing says which text it returns, so that may well be a date's.
    text = replace(plain("string"), may_stand_for=SENT_AS_TEXT)
    returned = tuple(text if shape == plain("string") else shape for shape in returned)
    sent = (_tried(shape, dumping, holds_values) or returned for shape in declared)
    return doubted(tuple(shape for shapes in sent for shape in shapes), doubt)


def _tried(shape: Shape, dumping: Mapping[str, Any], holds_values: bool) -> Shapes:
    """It is called on each listed value, without an instance. If it needs one, nothing is known."""
    if shape == NULL and "unless-none" in dumping.get("when_used", ""):
        return (NULL,)
    values = (None,) if shape == NULL else (not holds_values and shape.members) or shape.values
    before = [None] if dumping.get("is_field_serializer") else []
    after = [None] if dumping.get("info_arg") else []
    try:
        return only(dumping["function"](*before, value, *after) for value in values or ())
    except Exception:
        return ()
