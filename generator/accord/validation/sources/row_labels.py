"""The column of row numbers that pandas and R write first, without a name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from accord.validation.casts import matches
from accord.validation.sources.part import DataPart, Reading


def without_row_labels(part: DataPart, header: Sequence[str], reading: Reading) -> DataPart:
    """Drops a nameless first column of row numbers. With other values, that column is data."""
    first, cell = next(iter(part.cells.items()), ("", None))
    if cell is None or first in header or header[0]:
        return part
    is_number = f"coalesce({matches(cell.text, '[0-9]+')}, false)"
    if reading.database.query(f"from {part.rows} where not {is_number} limit 1").rows:
        return part
    return replace(part, cells={name: c for name, c in part.cells.items() if name != first})
