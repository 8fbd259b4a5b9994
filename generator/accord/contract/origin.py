"""What a schema file says about a producer's values, beyond the contract that it is read as."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Origin:
    """Each mapping and set is keyed by a column's label."""

    format: str = ""
    is_export: bool = False
    adapter: str | None = None
    nulls: dict[str, bool] = field(default_factory=dict)
    """Whether a column can be null, where `nullable` does not say, as for a bare proto3 field."""
    left_out: set[str] = field(default_factory=set)
    """The columns whose key a record may lack."""
    types: dict[str, list[str]] = field(default_factory=dict)
    """The members of a union. A contract's column has one type or none."""
    values: dict[str, list[Any]] = field(default_factory=dict)
    """The constants of a union, or of an enum without a type, which a contract reads as text."""
    integers: dict[str, tuple[int, bool]] = field(default_factory=dict)
    """A whole number's bits, and whether it has a sign, where a contract has no such type."""
    nans: set[str] = field(default_factory=set)
    """The SQL columns that can hold NaN, and have no check such as `x <> 'NaN'`."""
