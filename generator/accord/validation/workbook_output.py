"""Rows as an .xlsx workbook. A value that a cell can't hold exactly is stored as its text."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

from accord.extras import needed
from accord.validation.casts import Cell
from accord.validation.database import Database
from accord.validation.results import refusal

_MOST_ROWS, _LONGEST_TEXT, _DIGITS = 1_048_575, 32_767, 15
_NUMBER_TYPE = re.compile(r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL(\(.*\))?")
# Excel wrongly counts a 29 February 1900, so only days from March 1900 on are stored as dates.
_DAY = r"(?!1900-0[12])(19|[2-9]\d)\d\d-\d\d-\d\d"
_CLOCK = r"(?!24)\d\d:\d\d:\d\d"
_TIMES = {
    "DATE": (_DAY, "yyyy-mm-dd"),
    "TIMESTAMP": (f"{_DAY} {_CLOCK}", "yyyy-mm-dd hh:mm:ss"),
    "TIME": (_CLOCK, "hh:mm:ss"),
}
_Write = Callable[[int, int, str], Any]


def write_workbook(
    database: Database, cells: Mapping[str, Cell], rows: str, name: str
) -> tuple[Path, int]:
    """Returns a scratch file and its number of rows. `name` is the file's name in messages."""
    xlsxwriter = needed("xlsxwriter")
    texts = f"select {', '.join(cell.text for cell in cells.values())} from {rows}"
    ((total,),) = database.query(f"select count(*) from (from {rows})").rows
    if total > _MOST_ROWS:
        cause = f"It would have {total:,} rows, and a sheet holds {_MOST_ROWS:,} under its header."
        raise refusal(name, f"{cause} Write CSV or Parquet.")
    scratch = database.scratch_file()
    options = {"constant_memory": True, "tmpdir": scratch.parent, "use_zip64": True}
    with xlsxwriter.Workbook(scratch, options) as book:
        sheet, names = book.add_worksheet(), list(cells)

        def write_text(row: int, column: int, text: str) -> None:
            if len(text.encode("utf-16-le")) > 2 * _LONGEST_TEXT:
                cause = f"A value of {names[column]} is over the {_LONGEST_TEXT:,} characters"
                raise refusal(name, f"{cause} that a cell holds. Write CSV or Parquet.")
            sheet.write_string(row, column, text)

        writers = [_writer(cell.type, book, sheet, write_text) for cell in cells.values()]
        sheet.set_column(0, len(names) - 1, width=19)
        for column, heading in enumerate(names):
            write_text(0, column, heading)
        cursor = database.connection.execute(texts)
        for row, values in enumerate(iter(cursor.fetchone, None), 1):
            for column, text in enumerate(values):
                if text is not None:
                    writers[column](row, column, text)
    return scratch, total


def _fits_a_cell(number: Decimal) -> bool:
    digits = "".join(map(str, number.as_tuple().digits)).strip("0")
    return number.is_finite() and len(digits) <= _DIGITS and -300 < number.adjusted() < _DIGITS


def _writer(kind: str, book: Any, sheet: Any, write_text: _Write) -> _Write:
    def write_number(row: int, column: int, text: str) -> None:
        if _fits_a_cell(Decimal(text)):
            sheet.write_number(row, column, float(text))
        else:
            write_text(row, column, text)

    def write_time(row: int, column: int, text: str) -> None:
        if re.fullmatch(pattern, text):
            value = (time if kind == "TIME" else datetime).fromisoformat(text)
            sheet.write_datetime(row, column, value, style)
        else:
            write_text(row, column, text)

    if kind in _TIMES:
        pattern, style = _TIMES[kind][0], book.add_format({"num_format": _TIMES[kind][1]})
        return write_time
    if kind == "BOOLEAN":
        return lambda row, column, text: sheet.write_boolean(row, column, text == "true")
    return write_number if _NUMBER_TYPE.fullmatch(kind) else write_text
