"""A sheet's rows from calamine, completed by what the survey found."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice, repeat
from typing import Any

from accord.validation.sources.sheets import ErrorText
from accord.validation.sources.workbook_survey import NO_RESULT, Survey

Rows = Iterator[list[Any]]


def rows_of_sheet(sheet: Any, survey: Survey) -> Rows:
    """The sheet's rows, starting at cell A1. An empty cell is ''."""
    rows: Rows = sheet.iter_rows() if sheet.start else iter(())
    last_cell = survey.height - 1, survey.width - 1
    if sheet.start != (0, 0) or sheet.end != last_cell:
        rows = _padded(rows, sheet, survey)
    if survey.arrays:
        rows = _without_placeholders(rows, survey)
    if survey.errors or survey.totals:
        rows = _with_errors_but_no_totals(rows, survey)
    return _with_merged_values(rows, survey) if survey.merged else rows


def _padded(rows: Rows, sheet: Any, survey: Survey) -> Rows:
    left = [""] * sheet.start[1] if sheet.start else []
    height = max(survey.height, sheet.end[0] + 1 if sheet.end else 0)
    for row in islice(chain(rows, repeat([])), height):
        yield (
            row if len(row) >= survey.width else (left + row + [""] * survey.width)[: survey.width]
        )


def _without_placeholders(rows: Rows, survey: Survey) -> Rows:
    """Flags each cell of an uncalculated array formula.

    The XML has the formula only in the first.
    """
    arrays = sorted(survey.arrays, reverse=True)
    spanning: list[tuple[int, range]] = []
    for number, row in enumerate(rows):
        while arrays and arrays[-1][0][0] <= number:
            (_, left), (last, right) = arrays.pop()
            spanning.append((last, range(left, min(right + 1, len(row)))))
        spanning = [array for array in spanning if array[0] >= number]
        for column in (column for _, columns in spanning for column in columns):
            if row[column] in ("", 0) and row[column] is not False:
                row[column] = ErrorText(NO_RESULT)
        yield row


def _with_errors_but_no_totals(rows: Rows, survey: Survey) -> Rows:
    for number, row in enumerate(rows):
        for column, error in survey.errors.get(number, {}).items():
            row[column] = ErrorText(error)
        for table in survey.totals.get(number, ()):
            row[table] = [""] * len(row[table])
        yield row


def _with_merged_values(rows: Rows, survey: Survey) -> Rows:
    """Repeats a merged cell's value in each row that it spans."""
    merges = sorted(survey.merged, reverse=True)
    spanning: list[tuple[int, int, Any]] = []
    for number, row in enumerate(rows):
        if spanning := spanning and [merge for merge in spanning if merge[0] >= number]:
            # A row without a value of its own stays blank. It only makes the row above look taller.
            for _, column, value in spanning if any(cell != "" for cell in row) else ():
                row[column] = value
        while merges and merges[-1][0][0] <= number:
            (_, column), (last, _) = merges.pop()
            spanning += [(last, column, row[column])] if column < len(row) else []
        yield row
