"""A pydantic or dataclass instance as the record that it would be sent as."""

from __future__ import annotations

import dataclasses
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

_KNOWN = (str, int, float, bytes, bytearray, Decimal, date, time, timedelta, UUID, Enum, type(None))


def is_instance(value: Any) -> bool:
    """Whether the value is a pydantic or dataclass instance. This does not import pydantic."""
    kind = type(value)
    return hasattr(kind, "__pydantic_serializer__") or dataclasses.is_dataclass(kind)


def record_of(instance: Any) -> Any:
    """The instance's fields as a dict. Pydantic's warnings are off, since they quote values."""
    if not hasattr(type(instance), "__pydantic_serializer__"):
        return {field.name: getattr(instance, field.name) for field in dataclasses.fields(instance)}
    if hasattr(instance, "model_dump"):
        return _as_sent(instance.model_dump(by_alias=True, warnings=False))
    serializer = instance.__pydantic_serializer__
    return _as_sent(serializer.to_python(instance, by_alias=True, warnings=False))


def _as_sent(dumped: Any) -> Any:
    """Gives the objects that pydantic leaves in a dump, such as URLs and sets, their JSON form."""
    if isinstance(dumped, _KNOWN):
        return dumped
    if isinstance(dumped, dict):
        return {key: _as_sent(value) for key, value in dumped.items()}
    if isinstance(dumped, list | tuple | set | frozenset):
        return list(map(_as_sent, dumped))
    from pydantic_core import to_jsonable_python

    return to_jsonable_python(dumped, fallback=_as_list_or_text)


def _as_list_or_text(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
