"""What is going away: deprecated contracts and columns, with their sunsets."""

from __future__ import annotations

from datetime import date
from typing import NamedTuple

from accord.contract.model import Column, Contract, Status


class Sunset(NamedTuple):
    column: Column | None
    """None if the whole contract is going away."""
    day: date | None
    """None if the owner has deprecated the contract or column, and set no date yet."""
    has_passed: bool


def sunsets_of(contract: Contract, today: date) -> list[Sunset]:
    """The contract's own sunset comes first, and then its columns' from the earliest on."""

    def sunset(column: Column | None, day: date | None) -> Sunset:
        # The gate allows the removal on the day of the sunset itself, so that day counts as past.
        return Sunset(column, day, day is not None and day <= today)

    if contract.status is Status.RETIRED:
        return []
    columns = [sunset(c, c.deprecated.sunset) for c in contract.all_columns if c.deprecated]
    columns.sort(key=lambda found: found.day or date.max)
    if contract.sunset or contract.status is Status.DEPRECATED:
        return [sunset(None, contract.sunset), *columns]
    return columns
