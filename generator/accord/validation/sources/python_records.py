"""Records that Python holds: any iterable of dicts, and Avro files. They reach DuckDB as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, time
from decimal import Decimal
from typing import Any

from accord.contract.model import Column
from accord.validation.columns import folded, held_as
from accord.validation.objects import converter, unwrapped
from accord.validation.results import refusal
from accord.validation.sources.json_records import add_lines, new_table, part_of
from accord.validation.sources.part import File, Part, Reading, reading_errors

_JSONS_OWN = (str, int, float, bool, type(None))


def as_text(value: Any) -> Any:
    """For `json.dumps`: what it has no form for."""
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, Mapping):
        return dict(value)
    if (plain := unwrapped(value)) is not value:
        return plain
    return value.isoformat() if isinstance(value, date | time) else str(value)


class JsonForm:
    """A column's values as JSON that SQL judges as Python would judge the values themselves."""

    def __init__(self, column: Column) -> None:
        self._convert, self._kind = converter(column), held_as(column)
        self._children = forms_of(column.children)

    def __call__(self, given: Any) -> Any:
        given = unwrapped(given)
        if type(given) in _JSONS_OWN:
            return given
        value = self._convert(given)
        if value is None:
            # Its text could pass for the type, and so is wrapped in what can't.
            is_container = self._kind in ("array", "struct")
            return (
                given if isinstance(given, list | dict) else str(given) if is_container else [given]
            )
        if self._kind == "array":
            (items,) = self._children.values()
            return list(map(items, value))
        if self._kind == "struct":
            return in_json_form(value, self._children)
        return given if isinstance(given, date | list | dict) else value


def forms_of(columns: Iterable[Column]) -> dict[str, JsonForm]:
    return {folded(column.name): JsonForm(column) for column in columns}


def in_json_form(record: Mapping[Any, Any], forms: Mapping[str, JsonForm]) -> dict[str, Any]:
    return {
        str(key): value if type(value) in _JSONS_OWN else forms.get(folded(key), unwrapped)(value)
        for key, value in record.items()
    }


def _add(table: str, records: Iterable[Any], name: str | None, reading: Reading) -> None:
    forms, path = forms_of(reading.columns), reading.database.scratch_file()
    encode = json.JSONEncoder(default=as_text, skipkeys=True).encode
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
) -> list[Part]:
    table = new_table(reading)
    _add(table, records, None, reading)
    return [part_of(table, None, reading, listed)]


def read_avro(files: Sequence[File], reading: Reading) -> list[Part]:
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
    """The names of its fields, and then its records."""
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
