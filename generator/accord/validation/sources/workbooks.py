"""Excel workbooks. calamine reads the cells, and the contract's names show which sheet it is."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, repeat
from typing import Any

from accord.diagnostics import suggest
from accord.extras import needed
from accord.validation.columns import folded
from accord.validation.results import refusal
from accord.validation.sources.headers import HEADER_WITHIN, Header, checked, find_header
from accord.validation.sources.part import DataPart, File, Reading, reading_errors
from accord.validation.sources.sheets import ErrorText, Sheet, as_text, part_of
from accord.validation.sources.workbook_survey import DAMAGED, Survey, column_letters, surveyed

_MOST_SPARSE_CELLS = 10_000_000
# The survey has the merged cells. The last calamine for Python 3.10 has no such option.
_OPTIONS = {"load_merged_cells": False} if sys.version_info >= (3, 11) else {}


def read(files: Sequence[File], reading: Reading) -> list[DataPart]:
    calamine = needed("python_calamine")
    parts = []
    for file in files:
        with reading_errors(file, reading):
            surveys = surveyed(file)
            with _calamine_errors(file), file.path.open("rb") as stream:
                book = calamine.CalamineWorkbook.from_filelike(stream)
                sheet = _chosen(book, surveys, file, reading)
            others = [name for name in surveys if name != sheet.name and surveys[name].height]
            parts.append(part_of(sheet, file, others, reading))
    return parts


@contextmanager
def _calamine_errors(file: File) -> Iterator[None]:
    """Its message can quote a cell. A panic in its Rust is not an Exception."""
    try:
        yield
    except BaseException as error:
        if type(error).__module__.partition(".")[0] not in ("python_calamine", "pyo3_runtime"):
            raise
        raise refusal(file.name, DAMAGED) from None


def _candidates(names: Sequence[str], file: File, reading: Reading) -> Sequence[str]:
    wanted = reading.parent or reading.dialect.sheet
    named = [name for name in names if wanted and folded(name) == folded(wanted)]
    if wanted and not named and not reading.parent:
        raise refusal(file.name, f"It has no sheet called `{wanted}`. {suggest(wanted, names)}")
    return named or names


def _chosen(book: Any, surveys: dict[str, Survey], file: File, reading: Reading) -> Sheet:
    """Only the best sheet so far is kept, since each is held in memory."""
    best: tuple[str, Header | None, Iterator[list[Any]]] = "", None, iter(())
    known: dict[str, int] = {}
    for name in _candidates(list(surveys), file, reading):
        rows = _rows(book, name, surveys[name], file)
        first = list(islice(rows, HEADER_WITHIN))
        if header := find_header([list(map(as_text, row)) for row in first], reading.columns):
            if header.known > max(known.values(), default=-1):
                best = name, header, chain(first[header.row :], rows)
            known[name] = header.known
    name, header, rows = best
    header = checked(header, reading.columns, file.name, "Add one above the sheet's rows.")
    # A sheet with a renamed column holds rows of the same table, which must not go unchecked.
    alike = [f"`{other}`" for other, count in known.items() if 2 * count >= header.known]
    if len(alike) > 1:
        fix = "Give --sheet with one of them."
        if reading.parent:
            fix = f"Call the parent's sheet `{reading.parent}`."
        raise refusal(file.name, f"Several sheets could hold the rows: {', '.join(alike)}. {fix}")
    return Sheet(name, header, rows, surveys[name].width)


def _rows(book: Any, name: str, survey: Survey, file: File) -> Iterator[list[Any]]:
    """From A1. An empty cell is '', and a merged cell's value is in each of its rows."""
    if survey.height * survey.width > max(_MOST_SPARSE_CELLS, survey.size):
        reach = f"row {survey.height} and column {column_letters(survey.width - 1)}"
        limit = f"The limit for a nearly empty sheet is {_MOST_SPARSE_CELLS:,} cells."
        message = f"The sheet `{name}` reaches {reach}. {limit} Clear its stray cells."
        raise refusal(file.name, message)
    sheet = book.get_sheet_by_name(name, **_OPTIONS)
    stored, left = (sheet.iter_rows(), [""] * sheet.start[1]) if sheet.start else ((), [])
    height = max(survey.height, sheet.end[0] + 1 if sheet.end else 0)
    merges = sorted(survey.merged, reverse=True)
    spanning: list[tuple[int, int, Any]] = []
    for number, row in enumerate(islice(chain(stored, repeat([])), height)):
        if len(row) < survey.width:
            row = (left + row + [""] * survey.width)[: survey.width]
        if number in survey.errors:
            for column, error in survey.errors[number].items():
                row[column] = ErrorText(error)
        if spanning := spanning and [merge for merge in spanning if merge[0] >= number]:
            # A row with no value of its own only makes the row above it taller.
            for _, column, value in spanning if any(cell != "" for cell in row) else ():
                row[column] = value
        while merges and merges[-1][0][0] <= number:
            (_, column), (last, _) = merges.pop()
            spanning += [(last, column, row[column])] if column < len(row) else []
        yield row
