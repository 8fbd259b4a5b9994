"""`enforcement.new_rows`."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal

from accord.contract.model import NewRows
from accord.contract.quantities import Duration, parse_duration
from accord.contract.types import Family
from accord.contract.values import (
    BOOLEAN,
    COUNT,
    DURATION,
    NUMBER_SCHEMA,
    TEXT_SCHEMA,
    Keys,
    deferred,
    parsed,
)
from accord.diagnostics import InputError, problem
from accord.rules.scope import Scope
from accord.yamltree.nodes import Node, Scalar


def _parse_interval(text: str) -> Duration | Literal["never"]:
    return "never" if text.strip().lower() == "never" else parse_duration(text)


_KEYS = Keys(
    "`new_rows`",
    {
        "field": deferred(TEXT_SCHEMA),
        "lookback": deferred(NUMBER_SCHEMA),
        "full_check_every": parsed(_parse_interval, TEXT_SCHEMA),
    },
)
NEW_ROWS_SCHEMA = {**_KEYS.schema, "type": ["object", "boolean"]}


def read_new_rows(node: Node, scope: Scope) -> NewRows | None:
    if isinstance(node, Scalar):
        try:
            return NewRows() if BOOLEAN.read(node) else None
        except InputError:
            message = "`new_rows` is true, false or a mapping such as {field: loaded_at}."
            raise problem(node.position, f"{message} Write one of them.") from None
    given = _KEYS.value(lambda fields: fields.values).read(node)
    found = NewRows(full_check_every=given.get("full_check_every"))
    if "field" not in given:
        if "lookback" in given:
            message = "`lookback` needs `field`, the column that tells which rows are new. Add it."
            raise problem(given["lookback"].position, message)
        return found
    column, place = scope.column(given["field"]), given["field"].position
    if len(column.path) > 1 or not (column.is_dated or column.type.family is Family.WHOLE):
        message = f"`{column.label}` is {column.type}, so it can't tell which rows are new."
        raise problem(place, f"{message} Name a top-level date, timestamp or whole number.")
    if column.is_sensitive:
        message = f"`{column.label}` is sensitive, and its highest value would be in the history."
        raise problem(place, f"{message} Name another column.")
    found = replace(found, field=column.name)
    if "lookback" not in given:
        return found
    if column.is_dated:
        duration = DURATION.read(given["lookback"])
        return replace(found, lookback=duration if duration.seconds else None)
    try:
        return replace(found, lookback=COUNT.read(given["lookback"]) or None)
    except InputError:
        message = f"`{column.label}` is a number, so its lookback is one too. Write it like 1000."
        raise problem(given["lookback"].position, message) from None
