"""Reads Excel workbooks with calamine. The contract's column names show which sheet to read."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from accord.diagnostics import suggest
from accord.extras import needed
from accord.validation.columns import folded
from accord.validation.macros import compile_usual_macros
from accord.validation.results import DataError, refusal
from accord.validation.sources.headers import HEADER_WITHIN, Header, checked, find_header
from accord.validation.sources.part import DataPart, File, Reading
from accord.validation.sources.refusals import reading_errors
from accord.validation.sources.sheet_rows import rows_of_sheet
from accord.validation.sources.sheets import Sheet, as_text, part_of
from accord.validation.sources.workbook_survey import (
    DAMAGED,
    Survey,
    column_letters,
    copy_with_first_rows,
    surveyed,
)

_MOST_SPARSE_CELLS = 10_000_000
# The survey finds merged cells, so calamine need not. On Python 3.10, it lacks this option.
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
    """Replaces calamine's errors, which can quote a cell.

    That includes a panic in its Rust code.
    """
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
    """The sheet whose header fits best. Only the best so far is kept, to save memory."""
    best: tuple[str, Header | None, Iterator[list[Any]]] = "", None, iter(())
    known: dict[str, int] = {}
    candidates = _candidates(list(surveys), file, reading)
    for name in candidates:
        if _is_too_sparse(surveys[name]):
            rows = _first_rows(name, surveys[name], file, reading)
        else:
            rows = _rows(book, name, surveys[name])
        first = list(islice(rows, HEADER_WITHIN))
        if header := find_header([list(map(as_text, row)) for row in first], reading.columns):
            if header.known > max(known.values(), default=-1):
                best = name, header, chain(first[header.row :], rows)
            known[name] = header.known
    name, header, rows = best
    sparse = [other for other in candidates if _is_too_sparse(surveys[other])]
    if sparse and (name in sparse or not header):
        name = name or sparse[0]
        raise _too_sparse(name, surveys[name], file)
    header = checked(header, reading.columns, file.name, "Add one above the sheet's rows.")
    # A sheet with a renamed column holds rows of the same table, which must not go unchecked.
    alike = [f"`{other}`" for other, count in known.items() if 2 * count >= header.known]
    if len(alike) > 1:
        fix = "Give --sheet with one of them."
        if reading.parent:
            fix = f"Call the parent's sheet `{reading.parent}`."
        raise refusal(file.name, f"Several sheets could hold the rows: {', '.join(alike)}. {fix}")
    return Sheet(name, header, rows, surveys[name].width, surveys[name].totals)


def _is_too_sparse(survey: Survey) -> bool:
    return survey.height * survey.width > max(_MOST_SPARSE_CELLS, survey.size)


def _too_sparse(name: str, survey: Survey, file: File) -> DataError:
    reach = f"row {survey.height} and column {column_letters(survey.width - 1)}"
    limit = f"The limit for a nearly empty sheet is {_MOST_SPARSE_CELLS:,} cells."
    fix = "Clear its stray cells, or give --sheet if another sheet holds the rows."
    return refusal(file.name, f"The sheet `{name}` reaches {reach}. {limit} {fix}")


def _first_rows(name: str, survey: Survey, file: File, reading: Reading) -> Iterator[list[Any]]:
    """The first rows of a sheet that is too sparse to load. Its header shows whether it matters."""
    short = File(reading.database.scratch_file(), file.name)
    copy_with_first_rows(file, short.path, survey.member, HEADER_WITHIN)
    if _is_too_sparse(top := surveyed(short)[name]):
        raise _too_sparse(name, survey, file)
    with short.path.open("rb") as stream:
        return _rows(needed("python_calamine").CalamineWorkbook.from_filelike(stream), name, top)


def _rows(book: Any, name: str, survey: Survey) -> Iterator[list[Any]]:
    with ThreadPoolExecutor(1) as pool:
        # calamine lets other threads run, so the macros are compiled while the sheet loads.
        loading = pool.submit(book.get_sheet_by_name, name, **_OPTIONS)
        compile_usual_macros(until=loading.done)
    return rows_of_sheet(loading.result(), survey)
