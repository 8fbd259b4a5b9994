"""Refuses the JSON that pandas writes by default, which would be misread as records."""

from __future__ import annotations

import json
from collections.abc import Mapping

from accord.validation.casts import Cell
from accord.validation.columns import folded, held_as
from accord.validation.results import refusal
from accord.validation.sources.part import File, Reading

AS_RECORDS = "Write an array of records. With pandas, give to_json orient='records'."
_HOLDS_OBJECTS = ("struct", "json", "any")
_COUNTED = ("date", "timestamp", "timestamptz", "interval")
_TOO_LARGE_FOR_SECONDS = 10**11


def refuse_columns_of_rows(text: str, file: File, reading: Reading) -> None:
    """Refuses a table that is written by column, as in `{"id": {"0": 7, "1": 8}}`.

    `text` is the file's only object.
    """
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return
    labels = {tuple(value) if isinstance(value, dict) else None for value in document.values()}
    if len(labels) != 1 or (rows := labels.pop()) is None:
        return
    named = [column for column in reading.columns if folded(column.name) in map(folded, document)]
    is_numbered = bool(rows and named) and all(label.isdecimal() for label in rows)
    if is_numbered or any(held_as(column) not in _HOLDS_OBJECTS for column in named):
        raise refusal(file.name, f"It holds an object of values for each column. {AS_RECORDS}")


def refuse_milliseconds(rows: str, cells: Mapping[str, Cell], reading: Reading) -> None:
    """Refuses a column of times that holds only numbers, which tell neither unit nor zone.

    A single number among texts is not refused here, and breaks the column's type.
    """
    by_name = {folded(name): cell for name, cell in cells.items()}
    for column in reading.columns:
        if held_as(column) in _COUNTED and (cell := by_name.get(folded(column.name))):
            number = f"try_cast({cell.text} as hugeint)"
            found = reading.database.query(f"""
                select accord_file from {rows} where {cell.is_given} group by all
                having bool_and(json_type({cell.sql}) in ('BIGINT', 'UBIGINT'))
                    and bool_or(abs({number}) >= {_TOO_LARGE_FOR_SECONDS} or {number} % 1000 = 0)
                order by all limit 1
            """).rows
            for (file,) in found:
                cause = f"Its {column.name} holds only numbers, which may be milliseconds."
                fix = "Write ISO 8601 text. With pandas, give to_json date_format='iso'."
                raise refusal(file, f"{cause} {fix}")
