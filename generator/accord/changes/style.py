"""Departures from the house style that accord.yml sets."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from accord.contract.model import ARRAY_ITEM, Contract
from accord.dbt.project.governance import Style
from accord.diagnostics import Position


class Departure(NamedTuple):
    position: Position
    message: str
    fix: str


def departures(contract: Contract, style: Style) -> Iterator[Departure]:
    """A consumer's file uses the producer's names, so it is exempt."""
    if contract.expects:
        return
    stated = {
        "owner": contract.owner,
        "description": contract.description,
        "version": contract.version,
    }
    for key in (key for key in stated if key in style.require and not stated[key]):
        message = f"`{contract.name}` has no `{key}`, which `style` requires."
        yield Departure(contract.position, message, f"Add `{key}` to the contract.")
    yield from _name(contract.name, contract.position, style.contract_names, "contract_names")
    for column in contract.all_columns:
        if column.name == ARRAY_ITEM:
            continue
        if "column_description" in style.require and not column.description:
            message = f"`{column.label}` has no `description`, which `style` requires."
            yield Departure(column.position, message, "Describe the column.")
        yield from _name(column.name, column.position, style.column_names, "column_names")


def _name(
    name: str, place: Position, pattern: re.Pattern[str] | None, key: str
) -> Iterator[Departure]:
    if pattern is None:
        return
    is_anchored = pattern.pattern.startswith("^") or pattern.pattern.endswith("$")
    if not (pattern.search if is_anchored else pattern.fullmatch)(name):
        message = f"`{name}` does not match `style.{key}`, which is `{pattern.pattern}`."
        yield Departure(place, message, "Rename it.")
