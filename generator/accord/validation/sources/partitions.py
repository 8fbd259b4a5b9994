"""The columns that folders such as `day=2030-01-31` give to the files inside them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from accord.validation.casts import CSV, Cell
from accord.validation.columns import folded
from accord.validation.database import literal
from accord.validation.sources.part import Reading

_NULLS = "('', 'NULL', '__HIVE_DEFAULT_PARTITION__')"


def folder_cells(path: Path, own: Iterable[str], reading: Reading) -> dict[str, Cell]:
    """Cells for the contract's columns that the file lacks and a folder's name supplies."""
    lacking = {folded(column.name) for column in reading.columns} - set(map(folded, own))
    cells = {}
    for key in (folder.partition("=")[0] for folder in path.parent.parts if "=" in folder):
        if folded(key) in lacking:
            pattern = literal(rf"(?:.*[/\\]|^){re.escape(key)}=([^/\\]*)[/\\]")
            value = f"url_decode(regexp_extract(accord_file, {pattern}, 1))"
            cells[key] = Cell(f"case when {value} not in {_NULLS} then {value} end", CSV)
    return cells
