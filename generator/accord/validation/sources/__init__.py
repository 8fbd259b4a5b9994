"""Reads data of any kind into DuckDB. Each module here reads one kind."""

from __future__ import annotations

import glob
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from accord.diagnostics import display_path
from accord.validation.instances import is_instance
from accord.validation.results import refusal
from accord.validation.sources import delimited, json_records, python_records, tables
from accord.validation.sources.part import DataPart, File, Reading

_Reader = Callable[[Sequence[File], Reading], list[DataPart]]
_READERS: dict[str, _Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), delimited.read),
    **dict.fromkeys((".jsonl", ".ndjson"), json_records.read_lines),
    ".json": json_records.read_documents,
    ".parquet": tables.read_parquet,
    **dict.fromkeys((".feather", ".arrow", ".ipc"), tables.read_feather),
    ".avro": python_records.read_avro,
}
_KINDS = ".csv, .tsv, .txt, .jsonl, .ndjson, .json, .parquet, .feather or .avro"


def kind_of_file(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_parts(data: Any, reading: Reading) -> list[DataPart]:
    paths = [data] if isinstance(data, str | os.PathLike) else data
    if isinstance(paths, list | tuple) and paths and all(map(_is_path, paths)):
        by_reader: dict[_Reader, list[File]] = {}
        for file in _files(paths, reading):
            by_reader.setdefault(_READERS[kind_of_file(file.path)], []).append(file)
        return [part for reader, files in by_reader.items() for part in reader(files, reading)]
    if tables.is_frame(data):
        return tables.read_frame(data, reading)
    if isinstance(data, Mapping | bytes) or is_instance(data) or not isinstance(data, Iterable):
        fix = "For one record, call `violations`."
        raise refusal(None, f"Give a path, a table, or an iterable of dicts. {fix}")
    return python_records.read_records(data, reading)


def _is_path(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def _files(paths: Iterable[Any], reading: Reading) -> Iterator[File]:
    names = list(dict.fromkeys(map(os.fspath, paths)))
    if "-" in names:
        copy = reading.database.scratch_file(".jsonl")
        with copy.open("wb") as target:
            shutil.copyfileobj(sys.stdin.buffer, target)
        yield File(copy, "standard input")
    for path in find_data(name for name in names if name != "-"):
        yield File(path, display_path(path))


def find_data(names: Iterable[str]) -> list[Path]:
    """Each file once. One that can't be read is an error, since it could hold bad rows."""
    found: dict[str, Path] = {}
    for name in names:
        matched = [name] if os.path.exists(name) else sorted(glob.glob(name, recursive=True))
        files = [file for match in matched for file in _inside(Path(match))]
        if not files:
            raise refusal(name, "There is no data file there. Check the path.")
        for file in files:
            if kind_of_file(file) not in _READERS:
                fix = f"Accord reads files that end in {_KINDS}. Save it as one, or leave it out."
                raise refusal(display_path(file), fix)
            if file.suffix.lower() == ".gz" and file.is_file() and not file.stat().st_size:
                raise refusal(
                    display_path(file), "It has no bytes, so it is cut off. Get it again."
                )
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _inside(path: Path) -> Iterator[Path]:
    """Names that start with a dot or an underscore are a writer's notes, such as _SUCCESS."""
    if not path.is_dir():
        yield path
        return
    try:
        for inner in sorted(path.iterdir()):
            yield from () if inner.name.startswith((".", "_")) else _inside(inner)
    except OSError as error:
        raise refusal(display_path(path), f"It can't be listed: {error.strerror}.") from None
