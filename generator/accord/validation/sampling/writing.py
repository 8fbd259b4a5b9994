"""A sample's rows as a file."""

from __future__ import annotations

import gzip
import json
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from accord.contract.model import Contract
from accord.validation import delimited_output
from accord.validation.casts import Cell
from accord.validation.checking import Context, validating
from accord.validation.columns import typed_columns
from accord.validation.dataset import RECORD
from accord.validation.outputs import copied, typed_cells
from accord.validation.sampling.rows import Row
from accord.validation.sources import kind_of_file
from accord.validation.sources.json_form import as_text, forms_of, in_json_form


def _text(value: Any) -> str | None:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, default=as_text, ensure_ascii=False)
    if isinstance(value, Decimal):
        return str(as_text(value))
    return None if value is None else str(value)


def content(contract: Contract, rows: Sequence[Row], target: Path) -> bytes:
    kind = kind_of_file(target)
    if kind in (".parquet", ".xlsx"):
        return _with_types(contract, rows, target)
    forms = forms_of(typed_columns(contract))
    records = [in_json_form(row, forms) for row in rows]
    if kind in delimited_output.SEPARATORS:
        names = records[0] if records else [column.name for column in contract.columns]
        texts = [list(map(_text, record.values())) for record in records]
        text = "\n".join(
            [*delimited_output.lines(names, texts, delimited_output.SEPARATORS[kind]), ""]
        )
    else:
        lines = [json.dumps(record, default=as_text, ensure_ascii=False) for record in records]
        text = "[\n" + ",\n".join(lines) + "\n]\n" if kind == ".json" else "\n".join([*lines, ""])
    is_packed = target.suffix.lower() == ".gz"
    return gzip.compress(text.encode(), mtime=0) if is_packed else text.encode()


def _with_types(contract: Contract, rows: Sequence[Row], target: Path) -> bytes:
    """The rows with their types. A column with a mistyped value stays JSON, as Parquet allows."""
    with validating(contract, list(rows), Context()) as validation:
        data, cells = validation.data, typed_cells(validation)
        types = validation.database.types(data.everything)
        for column in data.stated:
            flags = [flag for path, flag in data.flags.items() if path[0] == column.name]
            mistyped = f"from {data.everything} where {' or '.join(flags) or 'false'} limit 1"
            if column.name in cells and validation.database.query(mistyped).rows:
                cells[column.name] = data.raw[column.name]
            elif column.name in cells and column.children:
                cells[column.name] = Cell(f'"{column.name}"', types[column.name])
        cells = {name: cell for name, cell in cells.items() if not rows or name in rows[0]}
        scratch, _ = copied(
            validation.database, cells, f"{data.everything} order by {RECORD}", target
        )
        return scratch.read_bytes()
