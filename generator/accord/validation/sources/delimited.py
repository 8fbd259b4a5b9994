"""CSV and its kin, as rows of text that DuckDB reads anew, and in parallel, for each query."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from accord.validation.casts import CSV, Cell
from accord.validation.database import literal
from accord.validation.formulas import REJECTED_MARK, unguarded
from accord.validation.results import Example
from accord.validation.sources.decoding import opened_text, utf8_copy
from accord.validation.sources.evidence import Writer, spelling_of
from accord.validation.sources.layouts import layout_of
from accord.validation.sources.part import DataPart, File, Reading
from accord.validation.sources.partitions import folder_cells
from accord.validation.sources.quotings import tidied
from accord.validation.sources.refusals import reading_errors
from accord.validation.sources.row_labels import without_row_labels
from accord.validation.sources.spellings import Spelling, standard_texts, typed_cells
from accord.validation.sources.tidy_rows import rows_of
from accord.validation.sources.tidying import Tidy


def read(files: Sequence[File], reading: Reading) -> list[DataPart]:
    """Files with the same layout and spelling are read as one."""
    groups: dict[tuple[Any, ...], list[Tidy]] = {}
    for file in files:
        with reading_errors(file, reading), opened_text(file, reading, newline="") as text:
            path = file.path if text.encoding == "utf-8" else utf8_copy(text, reading)
            # A writer such as Spark leaves an empty part where it had no rows to write.
            if not path.stat().st_size and (groups or file != files[-1]):
                continue
            layout = layout_of(path, file, reading.columns)
            tidy = tidied(path, file.name, layout, reading)
            if path not in (file.path, tidy.path):
                path.unlink()
            reading.database.files_in_use.append(tidy.path)
            writer = Writer(
                layout.separator if layout.width > 1 else "",
                is_utf16=text.encoding.startswith("utf-16"),
            )
            cells = _cells([tidy], reading)
            spelling = spelling_of(rows_of([tidy]), cells, writer, reading, _standard([tidy]))
        shape = layout.header.names, layout.width, layout.separator, layout.line_end
        from_folders = tuple(folder_cells(Path(file.name), cells, reading).items())
        groups.setdefault((spelling, from_folders, shape), []).append(tidy)
    return [
        _part(alike, spelling, dict(from_folders), reading)
        for (spelling, from_folders, _), alike in groups.items()
    ]


def _cells(files: Sequence[Tidy], reading: Reading) -> dict[str, Cell]:
    """The files' columns by name, less those that have neither a name nor a value."""
    nulls = ", ".join(map(literal, reading.dialect.nulls))
    blank = set.intersection(*(file.blank_columns for file in files))
    cells = {
        name or f"column {n + 1}": Cell(
            f"case when c{n} not in ({nulls}) then c{n} end" if nulls else f"c{n}", CSV
        )
        for n, name in enumerate(files[0].layout.header.names)
        if n not in blank
    }
    return unguarded(cells) if REJECTED_MARK in cells else cells


def _standard(files: Sequence[Tidy]) -> set[str]:
    names = files[0].layout.header.names
    return {names[place] for place in set.intersection(*(file.standard_columns for file in files))}


def _part(
    files: Sequence[Tidy], spelling: Spelling, from_folders: dict[str, Cell], reading: Reading
) -> DataPart:
    cells = _cells(files, reading)
    spanning = (
        Example(f.name, f.first_multiline_record, None) for f in files if f.multiline_records
    )
    part = DataPart(
        files[0].name,
        rows_of(files),
        cells | from_folders,
        standard_texts=standard_texts(cells, spelling, reading),
        typed_cells=typed_cells(cells, _standard(files), spelling, reading),
        fault="accord_fault",
        original="accord_original",
        blank_rows=sum(file.blank_rows for file in files),
        title_rows=sum(file.layout.header.title_rows for file in files),
        counts=(sum(file.rows for file in files), sum(file.ragged_rows for file in files)),
        multiline_records=sum(file.multiline_records for file in files),
        first_multiline_record=next(spanning, None),
    )
    return without_row_labels(part, files[0].layout.header.names, reading)
