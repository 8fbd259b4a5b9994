"""Data that has types of its own: Parquet files, and pandas, Polars and Arrow tables."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from accord.validation.casts import NOTHING, Cell
from accord.validation.columns import folded
from accord.validation.database import DatabaseError, first_line, identifier, literal, path_literal
from accord.validation.results import refusal
from accord.validation.sources.part import (
    NO_TEXT,
    File,
    Part,
    Reading,
    reading_errors,
    refuse_repeats,
)
from accord.validation.sources.python_records import read_records


def _cells(types: Mapping[str, str]) -> dict[str, Cell]:
    """A column of nothing but NULLs has no type."""
    return {
        name: NOTHING if kind == '"NULL"' else Cell(f"accord_given.{identifier(name)}", kind)
        for name, kind in types.items()
    }


def read_parquet(files: Sequence[File], reading: Reading) -> list[Part]:
    """Files with the same columns are read as one, and where they are."""
    wanted = {folded(column.name) for column in reading.columns}
    groups: dict[tuple[Any, ...], list[File]] = {}
    for file in files:
        # Folders such as day=2030-01-31 give a column, if the contract has it.
        keys = (part.partition("=")[0] for part in file.path.parent.parts if "=" in part)
        hive = f"hive_partitioning = {any(folded(key) in wanted for key in keys)}"
        with reading_errors(file, reading):
            types = reading.database.types(f"read_parquet({path_literal(file.path)}, {hive})")
        groups.setdefault((hive, *types.items()), []).append(file)
        reading.database.files_in_use.append(file.path)

    parts = []
    for (hive, *types_of_group), alike in groups.items():
        paths = ", ".join(path_literal(file.path) for file in alike)
        options = f"{hive}, filename = 'accord_file', file_row_number = true"
        name = f"replace(accord_file, {literal(os.path.join(os.getcwd(), ''))}, '')"
        rows = f"read_parquet([{paths}], {options}) accord_given"
        parts.append(
            Part(alike[0].name, rows, _cells(dict(types_of_group)), name, "file_row_number + 1")
        )
    return parts


def is_frame(data: Any) -> bool:
    library = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    return hasattr(data, "__arrow_c_stream__") or bool(library & {"pandas", "polars", "pyarrow"})


def read_frame(frame: Any, reading: Reading) -> list[Part]:
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        if any(
            folded(name) == folded(c.name) for name in frame.index.names for c in reading.columns
        ):
            frame = frame.reset_index(allow_duplicates=True)
        refuse_repeats(list(frame.columns), None)
        if _holds_objects(frame):
            plain = frame.astype(object).where(frame.notna(), None)
            names = list(map(str, frame.columns))
            records = (dict(zip(names, row, strict=True)) for row in plain.itertuples(False, None))
            return read_records(records, reading, names)
    database = reading.database
    database.stage, name = "Reading the table", database.new_name()
    try:
        database.connection.register(name, frame)
        # A copy has row numbers, and can be read twice, which a stream can't.
        table = database.create("table", f"from {name}")
    except DatabaseError as error:
        raise refusal(None, f"The table can't be read: {first_line(error)}.") from None
    cells = _cells(database.types(table))
    return [Part(None, f"{table} accord_given", cells, NO_TEXT, "accord_given.rowid + 1")]


def _holds_objects(frame: Any) -> bool:
    """DuckDB would guess such a column's type from a sample, and convert the rest to it."""
    from pandas.api.types import infer_dtype

    objects = (values for _, values in frame.items() if values.dtype == object)
    return any(infer_dtype(values) not in ("string", "empty") for values in objects)
