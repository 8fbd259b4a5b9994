"""What pandas and Polars note in a file about the columns that Parquet has no type for."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Mapping
from typing import Any

from accord.extras import needed
from accord.validation.casts import Cell
from accord.validation.columns import folded
from accord.validation.database import identifier, inner_types, literal
from accord.validation.results import refusal
from accord.validation.sources.part import Reading

_ROW_LABELS = re.compile(r"__index_level_\d+__")
_MICROSECONDS = {"s": "* 1000000", "ms": "* 1000", "us": "", "ns": "// 1000"}


def is_row_label(name: str, reading: Reading) -> bool:
    """Whether the column is a pandas index without a name, as a filtered frame has."""
    return bool(_ROW_LABELS.fullmatch(name)) and all(c.name != name for c in reading.columns)


def refuse_what_only_pandas_reads(note: bytes | None, file: str | None, reading: Reading) -> None:
    try:
        noted = json.loads(note or b"")
        ranges = [index["name"] for index in noted["index_columns"] if isinstance(index, dict)]
        periods = [c["name"] for c in noted["columns"] if c["numpy_type"].startswith("period")]
        stored = {folded(column["name"]) for column in noted["columns"]}
    except (ValueError, LookupError, TypeError, AttributeError):
        return
    listed = {folded(column.name) for column in reading.columns}
    for name in (name for name in ranges if name and folded(name) in listed - stored):
        cause = f"Its {name} was a pandas index, whose values are not stored."
        raise refusal(file, f"{cause} Call reset_index() before you write it.")
    for name in (name for name in periods if name and folded(name) in listed):
        cause = f"Its {name} is a pandas Period, stored as a number that only pandas can read."
        raise refusal(file, f"{cause} Convert it with to_timestamp() or astype(str).")


def with_durations(cells: Mapping[str, Cell], note: bytes) -> dict[str, Cell]:
    """Parquet stores a duration as a bare number. `note` is the Arrow schema, with its unit."""
    pyarrow, found = needed("pyarrow"), dict(cells)
    try:
        schema = pyarrow.ipc.read_schema(pyarrow.py_buffer(base64.b64decode(note)))
    except (ValueError, OSError, pyarrow.ArrowException):
        return found
    for field in schema:
        if (cell := cells.get(field.name)) and "BIGINT" in cell.type:
            found[field.name] = _restored(cell, field.type, pyarrow.types)
    return found


def _restored(cell: Cell, kind: Any, types: Any, depth: int = 0) -> Cell:
    if "duration" not in str(kind):
        return cell
    if types.is_duration(kind) and cell.type == "BIGINT":
        return Cell(f"to_microseconds({cell.sql} {_MICROSECONDS[kind.unit]})", "INTERVAL")
    if cell.type.endswith("[]") and hasattr(kind, "value_field"):
        item = Cell(f"stored_{depth}", cell.type.removesuffix("[]"))
        new = _restored(item, kind.value_type, types, depth + 1)
        return Cell(f"list_transform({cell.sql}, lambda {item.sql}: {new.sql})", f"{new.type}[]")
    if cell.type.startswith("STRUCT") and types.is_struct(kind):
        values, stated = [], []
        for field, (name, stored) in zip(kind, inner_types(cell.type).items(), strict=False):
            inner = Cell(f"struct_extract({cell.sql}, {literal(name)})", stored)
            new = _restored(inner, field.type, types, depth)
            values.append(f"{identifier(name)} := {new.sql}")
            stated.append(f"{identifier(name)} {new.type}")
        packed = f"case when {cell.is_given} then struct_pack({', '.join(values)}) end"
        return Cell(packed, f"STRUCT({', '.join(stated)})")
    return cell
