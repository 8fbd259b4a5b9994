"""Reads data of any kind into DuckDB. Most modules here read one kind."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from accord.diagnostics import display_path
from accord.validation.database import literal
from accord.validation.instances import is_instance
from accord.validation.results import refusal
from accord.validation.sources import (
    delimited,
    delta,
    json_records,
    python_records,
    tables,
    workbooks,
)
from accord.validation.sources.finding import find_data
from accord.validation.sources.kinds import identified, kind_of_file, stated_kind
from accord.validation.sources.part import DataPart, File, Reading

__all__ = ["find_data", "kind_of_file", "read_parts"]


def _read_parquet(files: Sequence[File], reading: Reading) -> list[DataPart]:
    """Reads Parquet files. An unpacked copy is read alone, so its rows get the original's name."""
    copies = [file for file in files if file.name != display_path(file.path)]
    parts = tables.read_parquet([file for file in files if file not in copies], reading)
    for copy in copies:
        parts += [replace(p, file=literal(copy.name)) for p in tables.read_parquet([copy], reading)]
    return parts


_Reader = Callable[[Sequence[File], Reading], list[DataPart]]
_READERS: dict[str, _Reader] = {
    "csv": delimited.read,
    "tsv": delimited.read,
    "jsonl": json_records.read_lines,
    "json": json_records.read_documents,
    "parquet": _read_parquet,
    "feather": tables.read_feather,
    "avro": python_records.read_avro,
    "xlsx": workbooks.read,
    "delta": delta.read,
}


def read_parts(data: Any, reading: Reading) -> list[DataPart]:
    paths = [data] if isinstance(data, str | os.PathLike) else data
    if isinstance(paths, list | tuple) and paths and all(map(_is_path, paths)):
        by_reader: dict[_Reader, list[File]] = {}
        for kind, file in _files(list(map(os.fspath, paths)), reading):
            by_reader.setdefault(_READERS[kind], []).append(file)
        return [part for reader, files in by_reader.items() for part in reader(files, reading)]
    if tables.is_frame(data):
        return tables.read_frame(data, reading)
    if isinstance(data, Mapping | bytes) or is_instance(data) or not isinstance(data, Iterable):
        fix = "For one record, call `violations`."
        raise refusal(None, f"Give a path, a table, or an iterable of dicts. {fix}")
    return python_records.read_records(data, reading)


def _is_path(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def _files(names: Sequence[str], reading: Reading) -> Iterator[tuple[str, File]]:
    stated = stated_kind(reading.dialect.format)
    if "-" in names:
        file = _kept(sys.stdin.buffer, "standard input", reading)
        yield identified(file, "", stated or "jsonl", reading)
    paths = find_data(name for name in names if name != "-")
    for path in [path for path in paths if not _is_an_empty_part(path)] or paths:
        file = File(path, display_path(path))
        if path.is_fifo():
            with path.open("rb") as pipe:
                file = _kept(pipe, file.name, reading)
        yield ("delta", file) if path.is_dir() else identified(file, path.name, stated, reading)


def _kept(stream: BinaryIO, name: str, reading: Reading) -> File:
    """Copies a stream to a scratch file, since a reader may need to read its input twice."""
    copy = reading.database.scratch_file()
    with copy.open("wb") as target:
        shutil.copyfileobj(stream, target)
    return File(copy, name)


def _is_an_empty_part(path: Path) -> bool:
    return not path.suffix and path.is_file() and not path.stat().st_size
