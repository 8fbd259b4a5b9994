"""CSV and its kin, as rows of text that DuckDB reads anew, and in parallel, for each query."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from accord.validation.casts import CSV, Cell
from accord.validation.database import literal, path_literal
from accord.validation.formulas import REJECTED_MARK, unguarded
from accord.validation.results import Example
from accord.validation.sources.layouts import layout_of
from accord.validation.sources.part import (
    NO_TEXT,
    DataPart,
    File,
    Reading,
    readable_in_place,
    reading_errors,
)
from accord.validation.sources.row_labels import without_row_labels
from accord.validation.sources.spellings import Spelling, spelling_of, standard_texts, typed_cells
from accord.validation.sources.tidying import Tidy, tidied

_BUFFER_BYTES = 2**22


def read(files: Sequence[File], reading: Reading) -> list[DataPart]:
    """Files with the same layout and spelling are read as one."""
    groups: dict[tuple[Any, ...], list[Tidy]] = {}
    for file in files:
        with reading_errors(file, reading):
            path = readable_in_place(file, reading)
            # A writer such as Spark leaves an empty part where it had no rows to write.
            if not path.stat().st_size and (groups or file != files[-1]):
                continue
            layout = layout_of(path, file, reading.columns)
            tidy = tidied(path, file.name, layout, reading)
            if path not in (file.path, tidy.path):
                path.unlink()
            reading.database.files_in_use.append(tidy.path)
            separator = layout.separator if layout.width > 1 else ""
            cells = _cells([tidy], reading)
            spelling = spelling_of(_rows([tidy]), cells, separator, reading, _standard([tidy]))
        shape = layout.header.names, layout.width, layout.separator, layout.line_end
        groups.setdefault((spelling, shape), []).append(tidy)
    return [_part(alike, spelling, reading) for (spelling, _), alike in groups.items()]


def _rows(files: Sequence[Tidy]) -> str:
    """DuckDB numbers the records only for a query that asks, since one thread has to do it."""
    layout, is_ragged = files[0].layout, any(file.ragged_rows for file in files)
    own = [f"c{place}" for place in range(layout.width)]
    notes = ["accord_fault", "accord_original"]
    columns = ", ".join(f"{name}: 'varchar'" for name in (own + notes if is_ragged else own))
    line_bytes = max(_BUFFER_BYTES // 2, *(file.longest_row + 8 for file in files))
    text = f"""read_csv(
        [{", ".join(path_literal(file.path) for file in files)}], columns = {{{columns}}},
        delim = {literal(layout.separator)}, quote = '"', escape = '"', header = true,
        auto_detect = false, compression = 'none', hive_partitioning = false,
        null_padding = {is_ragged}, parallel = {not any(file.has_line_breaks for file in files)},
        max_line_size = {line_bytes}, buffer_size = {2 * line_bytes}
    )"""
    names = ", ".join(literal(file.name) for file in files)
    earlier = list(accumulate((file.rows for file in files[:-1]), initial=0))
    place = "cast(file_index as integer) + 1"
    return f"""(
        select *, [{names}][{place}] as accord_file,
            row_number() over () - {earlier}[{place}] as accord_record
            {"" if is_ragged else "".join(f", {NO_TEXT} as {note}" for note in notes)}
        from {text}
    )"""


def _cells(files: Sequence[Tidy], reading: Reading) -> dict[str, Cell]:
    """A spreadsheet's blank column does not count as a column."""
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
    return {names[place] for place in set.intersection(*(file.standard for file in files))}


def _part(files: Sequence[Tidy], spelling: Spelling, reading: Reading) -> DataPart:
    cells = _cells(files, reading)
    spanning = (
        Example(f.name, f.first_multiline_record, None) for f in files if f.multiline_records
    )
    part = DataPart(
        files[0].name,
        _rows(files),
        cells,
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
