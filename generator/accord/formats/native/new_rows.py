"""`enforcement.new_rows`."""

from __future__ import annotations

from accord.contract.model import NewRows
from accord.contract.types import Family
from accord.contract.values import COUNT, DURATION, NUMBER_SCHEMA, TEXT_SCHEMA, Keys, deferred
from accord.diagnostics import InputError, problem
from accord.rules.scope import Scope
from accord.yamltree.nodes import Node

NEW_ROWS_KEYS = Keys(
    "`new_rows`", {"field": deferred(TEXT_SCHEMA), "lookback": deferred(NUMBER_SCHEMA)}, ("field",)
)


def read_new_rows(node: Node, scope: Scope) -> NewRows:
    given = NEW_ROWS_KEYS.value(lambda fields: fields.values).read(node)
    column, place = scope.column(given["field"]), given["field"].position
    if len(column.path) > 1 or not (column.is_dated or column.type.family is Family.WHOLE):
        message = f"`{column.label}` is {column.type}, so it can't tell which rows are new."
        raise problem(place, f"{message} Name a top-level date, timestamp or whole number.")
    if column.is_sensitive:
        message = f"`{column.label}` is personal, and its highest value would be in the history."
        raise problem(place, f"{message} Name another column.")
    if "lookback" not in given:
        return NewRows(column.name)
    if column.is_dated:
        duration = DURATION.read(given["lookback"])
        return NewRows(column.name, duration if duration.seconds else None)
    try:
        return NewRows(column.name, COUNT.read(given["lookback"]) or None)
    except InputError:
        message = f"`{column.label}` is a number, so its lookback is one too. Write it like 1000."
        raise problem(given["lookback"].position, message) from None
