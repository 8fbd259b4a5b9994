"""Reads a producer's class through its own library. Only `accord check` runs a user's Python."""

from __future__ import annotations

import sys
from typing import Any

from accord.conformance.classes import hints, pydantic_models, tables
from accord.conformance.shapes import Shape, Shapes


def shapes_of_class(given: Any) -> Shapes:
    """Reads a class with its own library. SQLAlchemy is tried only if the user imported it."""
    if sys.modules.get("sqlalchemy") and (row := tables.row_of(given)):
        return (row,)
    if hasattr(given, "__pydantic_core_schema__"):
        return pydantic_models.shapes_of_model(given, shapes_of_class)
    if hints.is_record(given):
        return (hints.Hints(shapes_of_class).record(given),)
    return (Shape("unknown", name=getattr(given, "__name__", None) or str(given)),)
