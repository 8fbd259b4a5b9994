"""A sheet's rows in DuckDB. Each cell has a type of its own, so a column may mix several."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from accord.extras import needed
from accord.validation.casts import CSV, Cell
from accord.validation.columns import folded, held_as
from accord.validation.database import Database, literal
from accord.validation.results import refusal
from accord.validation.sources.evidence import Writer, spelling_of
from accord.validation.sources.headers import MOST_COLUMNS, Header
from accord.validation.sources.part import NO_TEXT, DataPart, File, Reading, SheetRead
from accord.validation.sources.row_labels import without_row_labels
from accord.validation.sources.spellings import standard_texts
from accord.validation.sources.workbook_survey import NO_RESULT, column_letters

_CELLS_A_BATCH = 50_000
_NUMBERS = ("whole", "decimal", "double", "real")
_WITH_EVERY_DIGIT = ("double", "real", "any")
_EXACT_BELOW = 2**53


class ErrorText(str):
    """What stands in a cell that has no value, such as #N/A."""


class Sheet(NamedTuple):
    name: str
    header: Header
    rows: Iterator[list[Any]]
    """The rows below the header."""
    width: int
    totals_rows: Collection[int]
    """The indexes of tables' totals rows, from 0. Those tables' cells are empty in `rows`."""


class _Stored(NamedTuple):
    """The DuckDB columns that hold one column of the sheet. Each is None if no cell needs it."""

    number: str | None
    text: str | None
    """The cells that are not numbers. Dates, times and booleans are in the standard spelling."""
    is_error: str | None
    types: set[type]
    """The Python types of the cells that are not empty."""


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, timedelta):
        days, rest = divmod(abs(value), timedelta(days=1))
        hours, _, minutes = str(rest).partition(":")
        return f"{'-' if value.days < 0 else ''}{24 * days + int(hours):02}:{minutes}"
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def part_of(sheet: Sheet, file: File, others: Sequence[str], reading: Reading) -> DataPart:
    source, database = SheetRead(file.name, sheet.name, tuple(others)), reading.database
    if sheet.width > MOST_COLUMNS:
        raise refusal(source.label, f"It has values past column {MOST_COLUMNS}, the limit.")
    every_row, columns = _loaded(sheet, database)
    empty = [f"{c.number} is null" for c in columns if c.number]
    empty += [f"coalesce(trim({c.text}), '') = ''" for c in columns if c.text]
    is_blank = " and ".join(empty) or "true"
    is_totals = f"list_contains({sorted(sheet.totals_rows)}, accord_record - 1)"
    counted = f"select count(*), count(*) filter ({is_totals}) from {every_row} where {is_blank}"
    ((left_out, totals_rows),) = database.query(counted).rows
    notes = f"{literal(source.label)} as accord_file, {NO_TEXT} as accord_fault"
    is_kept = f"not ({is_blank})" if left_out else "true"
    rows = database.create("view", f"select *, {notes} from {every_row} where {is_kept}")

    held = {folded(column.name): held_as(column) for column in reading.columns}
    scales = {folded(column.name): column.type.scale for column in reading.columns}
    cells, spelled, numbers, faults = {}, {}, {}, list[str]()
    for place, (stored, heading) in enumerate(zip_longest(columns, sheet.header.names)):
        name, kind = heading or f"column {column_letters(place)}", held.get(folded(heading or ""))
        text = _unless_null(stored.text or NO_TEXT, reading)
        scale = scales[folded(name)] if kind == "decimal" else None
        number = _number_text(_without_noise(stored.number, scale), kind or "any")
        number = _unless_null(number, reading) if reading.dialect.nulls else number
        cell = Cell(f"coalesce({number}, {text})", CSV)
        if not heading and not database.query(f"from {rows} where {cell.is_given} limit 1").rows:
            continue
        if kind:
            faults += _faults(column_letters(place), stored, kind, cell)
        if kind and (own := _with_own_type(stored, kind, rows, reading)):
            cells[name] = own
            continue
        cells[name] = cell
        if kind not in _NUMBERS:
            spelled[name] = cell
        elif stored.text:
            # Only the text cells show how the column spells numbers, so number cells are kept
            # apart.
            numbers[name], spelled[name] = number, Cell(text, CSV)
    spelling = spelling_of(rows, spelled, Writer(None), reading, unit="row")
    texts = standard_texts(spelled, spelling, reading)
    texts |= {name: f"coalesce({number}, {texts[name]})" for name, number in numbers.items()}
    part = DataPart(
        source.label,
        rows,
        cells,
        standard_texts=texts,
        fault=f"case {' '.join(faults)} end" if faults else NO_TEXT,
        blank_rows=left_out - totals_rows,
        totals_rows=totals_rows,
        title_rows=sheet.header.title_rows,
        sheet=source,
    )
    return without_row_labels(part, sheet.header.names, reading)


def _loaded(sheet: Sheet, database: Database) -> tuple[str, list[_Stored]]:
    """Hands the cells to DuckDB through Arrow."""
    arrow = needed("arro3.core")
    kinds = arrow.DataType
    types = {"number": kinds.float64(), "text": kinds.string(), "is_error": kinds.bool()}
    arrays: dict[tuple[str, int], dict[int, Any]] = defaultdict(dict)
    sizes: list[int] = []
    seen = [set[type]() for _ in range(sheet.width)]
    while rows := list(islice(sheet.rows, _CELLS_A_BATCH // sheet.width)):
        for place, cells in enumerate(zip(*rows, strict=True)):
            found = set(map(type, cells))
            has_text = str in found and any(cell for cell in cells if type(cell) is str)
            seen[place] |= found if has_text else found - {str}
            for kind, values in _by_kind(cells, found).items():
                arrays[kind, place][len(sizes)] = arrow.Array(values, types[kind])
        sizes.append(len(rows))

    columns, row = {}, sheet.header.row + 1
    for (kind, place), batches in arrays.items():
        columns[f"{kind}_{place}"] = arrow.ChunkedArray(
            [
                batches[n] if n in batches else arrow.Array([None] * size, types[kind])
                for n, size in enumerate(sizes)
            ]
        )
    numbered = [arrow.Array(range(row, row := row + size), kinds.int64()) for size in sizes or [0]]
    columns["accord_record"] = arrow.ChunkedArray(numbered)
    name = database.new_name()
    database.connection.register(name, arrow.Table.from_pydict(columns))
    names = {(kind, place): f"{kind}_{place}" for kind, place in arrays}
    return name, [
        _Stored(
            names.get(("number", place)),
            names.get(("text", place)),
            names.get(("is_error", place)),
            own,
        )
        for place, own in enumerate(seen)
    ]


def _by_kind(cells: Sequence[Any], types: set[type]) -> dict[str, Sequence[Any]]:
    if types == {float}:
        return {"number": cells}
    if types == {str}:
        return {"text": cells}
    kinds: dict[str, Sequence[Any]] = {}
    if float in types:
        kinds["number"] = [cell if type(cell) is float else None for cell in cells]
        kinds["text"] = [None if type(cell) is float else as_text(cell) for cell in cells]
    else:
        # Dates and booleans repeat, so each is turned into text once.
        texts = {cell: as_text(cell) for cell in set(cells)}
        kinds["text"] = list(map(texts.__getitem__, cells))
    if ErrorText in types:
        kinds["is_error"] = [type(cell) is ErrorText for cell in cells]
    return kinds


def _with_own_type(stored: _Stored, kind: str, rows: str, reading: Reading) -> Cell | None:
    """The column without any parsing, if all its cells have the contract's type. Else None."""
    if reading.dialect.nulls or len(stored.types) != 1:
        return None
    own = (*stored.types, kind)
    if own in ((date, "date"), (bool, "boolean")):
        return Cell(f"cast(nullif({stored.text}, '') as {kind})", kind.upper())
    if own == (float, "double"):
        return Cell(f"{stored.number}", "DOUBLE")
    if own == (float, "whole"):
        is_whole = (
            f"{stored.number} = floor({stored.number}) and abs({stored.number}) < {_EXACT_BELOW}"
        )
        if not reading.database.query(f"from {rows} where not ({is_whole}) limit 1").rows:
            return Cell(f"cast({stored.number} as bigint)", "BIGINT")
    return None


def _unless_null(text: str, reading: Reading) -> str:
    nulls = ", ".join(map(literal, ("", *reading.dialect.nulls)))
    return f"case when {text} not in ({nulls}) then {text} end"


def _without_noise(number: str | None, scale: int | None) -> str | None:
    """Rounds away a float's error, if that is within a millionth of the decimal's last place.

    For example, 100.1 - 100 gives 0.0999999999999943, which becomes 0.10.
    """
    if not number or scale is None:
        return number
    rounded = f"round({number}, {scale})"
    return f"if(abs({number} - {rounded}) <= 1e-{scale + 6}, {rounded}, {number})"


def _number_text(number: str | None, kind: str) -> str:
    """SQL for the number as text, with the 15 digits that Excel shows, so 0.1 + 0.2 is 0.3."""
    if not number:
        return NO_TEXT
    exact = f"cast({number} as varchar)"
    return f"""case
        when abs({number}) >= {_EXACT_BELOW} then {exact}
        when {number} = floor({number}) then cast(cast({number} as bigint) as varchar)
        when {kind in _WITH_EVERY_DIGIT} or abs({number}) >= 1e14 then {exact}
        else printf('%.15g', {number})
    end"""


def _faults(letters: str, stored: _Stored, kind: str, cell: Cell) -> Iterator[str]:
    """The branches of a `case` that says why a row can't be read."""
    address = f"'{letters}' || accord_record"
    if stored.is_error:
        is_fault = f"{stored.is_error} and {cell.is_given}"
        fix = " has a formula without a result. Open the file in Excel, and save it"
        yield f"when {is_fault} and {stored.text} = '{NO_RESULT}' then {address} || '{fix}'"
        yield f"when {is_fault} then {address} || ' holds the error ' || {stored.text}"
    if stored.number and kind not in _WITH_EVERY_DIGIT:
        fix = " has more digits than a number in Excel keeps. Store it as text"
        yield f"when abs({stored.number}) >= {_EXACT_BELOW} then {address} || '{fix}'"
