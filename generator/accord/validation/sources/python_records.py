"""Records that Python holds: any iterable of dicts, and Avro files. They reach DuckDB as JSON."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from accord.validation.casts import Cell
from accord.validation.columns import folded
from accord.validation.instances import is_instance, record_of
from accord.validation.objects import holds_nan
from accord.validation.results import refusal
from accord.validation.sources.json_form import encode, forms_of, in_json_form
from accord.validation.sources.json_records import add_lines, new_table, part_of
from accord.validation.sources.part import DataPart, File, Reading
from accord.validation.sources.refusals import reading_errors


def _add(table: str, records: Iterable[Any], name: str | None, reading: Reading) -> None:
    forms, path = forms_of(reading.columns), reading.database.scratch_file()
    with path.open("w", encoding="ascii", newline="") as lines:
        for record in records:
            try:
                is_record = isinstance(record, Mapping)
                lines.write(encode(in_json_form(record, forms) if is_record else [record]))
            except (ValueError, RecursionError):
                lines.write("a record that holds itself, or a number too long to write")
            lines.write("\n")
    with reading_errors(File(path, name or "The data"), reading):
        add_lines(table, path, name, reading)


def read_records(
    records: Iterable[Any], reading: Reading, listed: Sequence[str] = ()
) -> list[DataPart]:
    """Reads records. NaN counts as NULL, as in pandas, unless its float column also has None."""
    table = new_table(reading)
    floats = {folded(column.name) for column in reading.columns if holds_nan(column)}
    with_real_nan: set[str] = set()

    def plain(record: Any) -> Any:
        if is_instance(record):
            with_real_nan.update(floats)
            return record_of(record)
        if floats and isinstance(record, Mapping):
            with_real_nan.update(folded(key) for key, value in record.items() if value is None)
        return record

    _add(table, map(plain, records), None, reading)
    part, kept = part_of(table, None, reading, listed), floats & with_real_nan
    cells = {
        name: cell if folded(name) in kept else _nan_as_null(cell)
        for name, cell in part.cells.items()
    }
    return [replace(part, cells=cells)]


def _nan_as_null(cell: Cell) -> Cell:
    """Turns the number NaN into NULL. The text "NaN" stays, since its JSON has quotes."""
    return Cell(f"case when cast({cell.sql} as varchar) <> 'NaN' then {cell.sql} end", cell.type)


def read_avro(files: Sequence[File], reading: Reading) -> list[DataPart]:
    """Files with the same fields share a table."""
    tables: dict[tuple[str, ...], tuple[str, File]] = {}
    for file in files:
        reading.database.stage = f"Reading {file.name}"
        records = _avro(file)
        names = next(records)
        if names not in tables:
            tables[names] = new_table(reading), file
        _add(tables[names][0], records, file.name, reading)
    return [part_of(table, file.name, reading, names) for names, (table, file) in tables.items()]


def _avro(file: File) -> Iterator[Any]:
    """Yields the names of the file's fields, and then its records."""
    import fastavro

    try:
        with file.path.open("rb") as stream:
            reader = fastavro.reader(stream)
            schema: Any = reader.writer_schema
            yield (
                tuple(f["name"] for f in schema.get("fields", ()))
                if isinstance(schema, dict)
                else ()
            )
            yield from reader
    except Exception as error:  # A damaged file can make it raise anything.
        what = str(error).rstrip(".") or type(error).__name__
        raise refusal(file.name, f"It can't be read as Avro, and may be cut off: {what}.") from None
