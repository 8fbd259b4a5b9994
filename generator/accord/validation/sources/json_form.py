"""Python's values as JSON, in which SQL finds what Python would."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

from accord.contract.model import Column
from accord.validation.columns import folded, held_as
from accord.validation.objects import converter, unwrapped

_JSONS_OWN = (str, int, float, bool, type(None))


def as_text(value: Any) -> Any:
    """The `default` for `json.dumps`: converts a value that JSON has no form for."""
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, Mapping):
        return dict(value)
    if (plain := unwrapped(value)) is not value:
        return plain
    return value.isoformat() if isinstance(value, date | time) else str(value)


encode = json.JSONEncoder(default=as_text, skipkeys=True).encode


class JsonForm:
    """A column's values as JSON that SQL judges as Python would judge the values themselves."""

    def __init__(self, column: Column) -> None:
        self._convert, self._kind = converter(column), held_as(column)
        self._children = forms_of(column.children)

    def __call__(self, given: Any) -> Any:
        given = unwrapped(given)
        if type(given) in _JSONS_OWN:
            return given
        value = self._convert(given)
        if value is None:
            return self._mistyped(given)
        if self._kind == "array":
            (items,) = self._children.values()
            return list(map(items, value))
        if self._kind == "struct":
            return in_json_form(value, self._children)
        return given if isinstance(given, date | list | dict) else value

    def _mistyped(self, given: Any) -> Any:
        """JSON for a value of the wrong type, which SQL must also find to be wrong.

        That is the value's text. If the text would pass for the column's type, the name of the
        value's own type is written around it.
        """
        if isinstance(given, list | dict):
            return given
        text = str(as_text(given))
        if self._convert(text) is None:
            return text
        is_number = isinstance(given, Decimal) and self._kind in ("string", "binary")
        if is_number and given.is_finite() and Decimal(repr(float(given))) == given:
            return float(given)
        return {type(given).__name__: text}


def forms_of(columns: Iterable[Column]) -> dict[str, JsonForm]:
    return {folded(column.name): JsonForm(column) for column in columns}


def in_json_form(record: Mapping[Any, Any], forms: Mapping[str, JsonForm]) -> dict[str, Any]:
    return {
        str(key): value if type(value) in _JSONS_OWN else forms.get(folded(key), unwrapped)(value)
        for key, value in record.items()
    }
