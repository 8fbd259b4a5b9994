"""Data that has types of its own: Parquet and Feather files, and frames."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from accord.extras import needed
from accord.validation.casts import Cell, cell_of
from accord.validation.columns import folded
from accord.validation.database import DatabaseError, first_line, identifier, literal, path_literal
from accord.validation.results import refusal
from accord.validation.sources.arrow_notes import (
    is_row_label,
    refuse_what_only_pandas_reads,
    with_durations,
)
from accord.validation.sources.part import NO_TEXT, DataPart, File, Reading
from accord.validation.sources.partitions import folder_cells
from accord.validation.sources.python_records import read_records
from accord.validation.sources.refusals import reading_errors, refuse_repeats

_ONLY_IN_POLARS = ("Object", "Int128", "UInt128", "Float16")


def _cells(types: Mapping[str, str], reading: Reading) -> dict[str, Cell]:
    return {
        name: cell_of(f"accord_given.{identifier(name)}", kind)
        for name, kind in types.items()
        if not is_row_label(name, reading)
    }


def read_parquet(files: Sequence[File], reading: Reading) -> list[DataPart]:
    """Reads Parquet files in place, without a copy. Files with the same columns form one part."""
    groups: dict[tuple[Any, ...], list[File]] = {}
    for file in files:
        with reading_errors(file, reading):
            cells = _parquet_cells(file, reading)
        groups.setdefault(tuple(cells.items()), []).append(file)
        reading.database.files_in_use.append(file.path)
    return [_parquet_part(dict(cells), alike) for cells, alike in groups.items()]


def _parquet_cells(file: File, reading: Reading) -> dict[str, Cell]:
    database, path = reading.database, path_literal(file.path)
    types = database.types(f"read_parquet({path}, hive_partitioning = false)")
    stored = {name for (name,) in database.query(f"select name from parquet_schema({path})").rows}
    # DuckDB adds a suffix to a repeated column name, which is taken off here to find repeats.
    refuse_repeats([n if n in stored else n.rpartition("_")[0] for n in types], file.name)

    cells = _cells(types, reading)
    notes = dict(database.query(f"select key, value from parquet_kv_metadata({path})").rows)
    refuse_what_only_pandas_reads(notes.get(b"pandas"), file.name, reading)
    if b"ARROW:schema" in notes and any("BIGINT" in cell.type for cell in cells.values()):
        cells = with_durations(cells, notes[b"ARROW:schema"])
    return cells | folder_cells(file.path, types, reading)


def _parquet_part(cells: dict[str, Cell], files: Sequence[File]) -> DataPart:
    paths = ", ".join(path_literal(file.path) for file in files)
    options = "hive_partitioning = false, filename = 'accord_file'"
    name = f"replace(accord_file, {literal(os.path.join(os.getcwd(), ''))}, '')"
    rows = f"read_parquet([{paths}], {options}) accord_given"
    is_taken = "file_row_number" in map(folded, cells)
    record = "row_number() over (partition by accord_file)" if is_taken else "file_row_number + 1"
    return DataPart(files[0].name, rows, cells, name, record)


def is_frame(data: Any) -> bool:
    library = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    return hasattr(data, "__arrow_c_stream__") or bool(library & {"pandas", "polars", "pyarrow"})


def read_feather(files: Sequence[File], reading: Reading) -> list[DataPart]:
    """Arrow's file format, one batch at a time."""
    pyarrow, parts = needed("pyarrow"), []
    for file in files:
        reading.database.stage = f"Reading {file.name}"
        try:
            with pyarrow.OSFile(str(file.path)) as source:
                stored = pyarrow.ipc.open_file(source)
                batches = map(stored.get_batch, range(stored.num_record_batches))
                rows = pyarrow.RecordBatchReader.from_batches(stored.schema, _sound(batches))
                parts.append(_copied(rows, file.name, reading))
        except (pyarrow.ArrowException, OSError, UnicodeError) as error:
            cause = f"It can't be read as a Feather file, and may be cut off: {first_line(error)}."
            raise refusal(file.name, cause) from None
    return parts


def _sound(batches: Iterable[Any]) -> Iterator[Any]:
    """Validates each batch, since DuckDB trusts its offsets and would crash on a damaged file."""
    for batch in batches:
        batch.validate(full=True)
        yield batch


def read_frame(frame: Any, reading: Reading) -> list[DataPart]:
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        if any(
            folded(name) == folded(c.name) for name in frame.index.names for c in reading.columns
        ):
            frame = frame.reset_index(allow_duplicates=True)
        refuse_repeats(list(frame.columns), None)
        frame = _with_usual_types(frame)
        if _holds_objects(frame):
            plain = frame.astype(object).where(frame.notna(), None)
            names = list(map(str, frame.columns))
            records = (dict(zip(names, row, strict=True)) for row in plain.itertuples(False, None))
            return read_records(records, reading, names)
    elif hasattr(frame, "collect_schema"):
        schema = frame.collect_schema()
        refuse_repeats(list(schema), None)
        if any(str(kind) in _ONLY_IN_POLARS for kind in schema.values()):
            return read_records(frame.lazy().collect().iter_rows(named=True), reading, list(schema))
    return [_copied(frame, None, reading)]


def _copied(frame: Any, file: str | None, reading: Reading) -> DataPart:
    if type(frame).__module__.startswith("pyarrow") and hasattr(frame, "schema"):
        refuse_repeats(frame.schema.names, file)
        refuse_what_only_pandas_reads((frame.schema.metadata or {}).get(b"pandas"), file, reading)
        frame = _in_microseconds(frame) if hasattr(frame, "cast") else frame
    database = reading.database
    database.stage, name = f"Reading {file or 'the table'}", database.new_name()
    try:
        database.connection.register(name, frame)
        # A copy has row numbers, and can be read twice, which a stream can't.
        numbered = f"select *, row_number() over () as accord_record from {name}"
        table = database.create("table", numbered)
    except DatabaseError as error:
        fix = "If a column's type is the cause, cast or drop that column."
        raise refusal(file, f"The table can't be read: {first_line(error)}. {fix}") from None
    cells = _cells(database.types(f"(select * exclude (accord_record) from {table})"), reading)
    return DataPart(file, f"{table} accord_given", cells, literal(file) if file else NO_TEXT)


def _in_microseconds(rows: Any) -> Any:
    """Casts times in seconds or milliseconds to microseconds.

    DuckDB would convert them itself, and overflow on the number that pandas stores for NaT.
    """
    pyarrow, schema = needed("pyarrow"), rows.schema
    for place, field in enumerate(rows.schema):
        if getattr(field.type, "unit", None) in ("s", "ms"):
            if pyarrow.types.is_duration(field.type):
                schema = schema.set(place, field.with_type(pyarrow.duration("us")))
            elif pyarrow.types.is_timestamp(field.type):
                schema = schema.set(place, field.with_type(pyarrow.timestamp("us", field.type.tz)))
    return rows if schema == rows.schema else rows.cast(schema)


def _with_usual_types(frame: Any) -> Any:
    """Converts the types that only pandas has.

    One such column makes DuckDB refuse the whole frame.
    """
    usual = frame.copy(deep=False)
    for name, values in frame.items():
        kind = str(values.dtype)
        if kind == "category":
            kind = str(values.dtype.categories.dtype)
        if kind.startswith(("period", "interval", "complex")):
            usual[name] = values.astype(object).map(str).astype(object).where(values.notna(), None)
        elif kind.startswith("Sparse") or (values.dtype == "category" and kind != "str"):
            usual[name] = values.astype(object).infer_objects()
    return usual


def _holds_objects(frame: Any) -> bool:
    """Whether a column holds Python objects other than text.

    DuckDB would guess such a column's type from a sample, and convert the other values to it.
    """
    from pandas.api.types import infer_dtype

    objects = (values for _, values in frame.items() if values.dtype == object)
    return any(infer_dtype(values) not in ("string", "empty") for values in objects)
