"""Numbers as a column holds them."""

from __future__ import annotations

import math
import struct
from decimal import Decimal

from accord.contract.model import Column
from accord.contract.types import Family

MOST_DIGITS = 38


def is_float(column: Column) -> bool:
    """Whether the column is a float. Outside a warehouse, a number without a size is one too."""
    size = column.type.size
    return column.type.family is not Family.WHOLE and (size is None or size > MOST_DIGITS)


def as_real(number: float) -> float:
    """The number, rounded to a four-byte float."""
    try:
        return float(struct.unpack("<f", struct.pack("<f", number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)


def at_precision(number: Decimal, column: Column) -> Decimal | float:
    """A contract's number at the column's precision, so that 0.1 in a `real` is not above 0.1."""
    if not is_float(column):
        return number
    return as_real(float(number)) if column.type.kind == "real" else float(number)


def as_printed(value: float, column: Column) -> Decimal:
    """The shortest decimal that reads back as the value."""
    if column.type.kind != "real" or not math.isfinite(value):
        return Decimal(repr(value))
    texts = (f"{value:.{digits}g}" for digits in range(1, 10))
    return Decimal(next(text for text in texts if as_real(float(text)) == value))


def least_step(column: Column) -> Decimal:
    """The gap between two sample values."""
    scale = 2 if column.type.scale is None else column.type.scale
    return Decimal(1).scaleb(0 if column.type.family is Family.WHOLE else -scale)
