"""The current rows of Delta tables, as the library `deltalake` reads them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from accord.extras import needed
from accord.validation.database import literal
from accord.validation.results import DataError, refusal
from accord.validation.sources.part import DataPart, File, Reading
from accord.validation.sources.tables import read_frame


def read(folders: Sequence[File], reading: Reading) -> list[DataPart]:
    return [part for folder in folders for part in _read(folder, reading)]


def _read(folder: File, reading: Reading) -> list[DataPart]:
    deltalake = needed("deltalake")
    reading.database.stage = f"Reading {folder.name}"
    try:
        table = deltalake.DeltaTable(_reachable(folder.path.resolve(), reading).as_uri())
        _refuse_remote_files(table, folder)
        # One partition gives the rows in the same order each time, and so the same examples.
        engine = deltalake.QueryBuilder({"datafusion.execution.target_partitions": "1"})
        rows = engine.register("current", table).execute('select * from "current"')
    except DataError:
        raise
    except Exception as error:  # The library's errors share no class.
        what = str(error).partition("\n")[0].rstrip(".")
        raise refusal(folder.name, f"It is a Delta table that can't be read: {what}.") from None
    try:
        parts = read_frame(rows, reading)
    except DataError as error:
        raise refusal(folder.name, error.diagnostics[0].message) from None
    return [replace(part, name=folder.name, file=literal(folder.name)) for part in parts]


def _reachable(folder: Path, reading: Reading) -> Path:
    """The folder, or a stand-in for it if its path has an escape such as `%20`.

    deltalake decodes a path twice, and would take that `%20` for a space.
    """
    if unquote(str(folder)) == str(folder):
        return folder
    # deltalake would resolve a link to the whole folder, so each entry gets a link of its own.
    (stand_in := reading.database.scratch_file()).mkdir()
    for inner in folder.iterdir():
        (stand_in / inner.name).symlink_to(inner)
    return stand_in


def _refuse_remote_files(table: Any, folder: File) -> None:
    """A shallow clone's log names another table's files, which may be on a server."""
    paths = table.get_add_actions().column("path").to_pylist()
    if any(re.match(r"[a-zA-Z][\w+.-]*:/", path) for path in paths):
        fix = "Give a full copy of the table."
        raise refusal(folder.name, f"It is a Delta table with files outside its folder. {fix}")
