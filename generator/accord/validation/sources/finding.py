"""The files and tables that paths, globs and folders stand for."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from accord.diagnostics import display_path
from accord.validation.results import refusal

_DELTA = "a Delta table"
# A table's folder keeps the files of old versions, so only its log can say which rows it has.
TABLE_MARKS = {
    "_delta_log": _DELTA,
    "metadata/*.metadata.json*": "an Iceberg table",
    ".hoodie": "a Hudi table",
}
# These start a writer's notes, such as _SUCCESS, and Excel's lock file for an open workbook.
_NOT_DATA = (".", "_", "~$")


def find_data(names: Iterable[str]) -> list[Path]:
    """The data files and Delta folders that the names stand for, each listed once."""
    found: dict[Path, Path] = {}
    for name in names:
        matched = [name] if os.path.exists(name) else sorted(glob.glob(name, recursive=True))
        paths = [path for match in matched for path in _inside(Path(match))]
        if not paths:
            raise refusal(name, "There is no data file there. Check the path.")
        for path in paths:
            found.setdefault(Path(os.path.realpath(path)), path)
    around = {folder for real in found for folder in real.parents}
    tables = {folder: kind for folder in around if (kind := _table_in(folder))}
    for real, path in list(found.items()):
        table = next((folder for folder in real.parents if folder in tables), None)
        if table and table in found:
            del found[real]
        elif table:
            _refuse_other_tables(table, tables[table])
            cause = f"It is a part of {_DELTA}, and may hold rows that were deleted."
            raise refusal(display_path(path), f"{cause} Give the folder {display_path(table)}.")
    return list(found.values())


def _table_in(folder: Path) -> str | None:
    inside = os.path.join(glob.escape(str(folder)), "")
    return next((kind for mark, kind in TABLE_MARKS.items() if glob.glob(inside + mark)), None)


def _refuse_other_tables(folder: Path, kind: str) -> None:
    if kind != _DELTA:
        cause = f"It is {kind}, whose files may hold rows that were deleted."
        fix = "Export its current rows as Parquet, or give them to `validate` in Python as a frame."
        raise refusal(display_path(folder), f"{cause} {fix}")


def _inside(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif kind := _table_in(path):
        _refuse_other_tables(path, kind)
        yield path
    else:
        try:
            for inner in sorted(path.iterdir()):
                yield from () if inner.name.startswith(_NOT_DATA) else _inside(inner)
        except OSError as error:
            raise refusal(display_path(path), f"It can't be listed: {error.strerror}.") from None
