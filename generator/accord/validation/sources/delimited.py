"""CSV and its kin. DuckDB splits the rows, and the contract's names show which is the header."""

from __future__ import annotations

import mmap
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from accord.validation.casts import CSV, Cell
from accord.validation.database import DatabaseError, literal, path_literal
from accord.validation.results import DataError, refusal
from accord.validation.sources import headers
from accord.validation.sources.part import (
    LONGEST_RECORD,
    OPEN_QUOTE,
    DataPart,
    File,
    Reading,
    as_utf8,
    reading_errors,
)
from accord.validation.sources.spellings import Spelling, spelling_of, standard_texts

_SEPARATORS = (",", ";", "\t", "|")
_SPARE_COLUMNS, _MOST_SPARE = 32, 200
_END = "\x1a" * 8
"""A last row of Accord's own. DuckDB silently drops all that follows a quote that never closes."""


class Header(NamedTuple):
    names: tuple[str, ...]
    row: int
    separator: str
    width: int
    """With the empty cells after the last name."""
    title_rows: int
    is_spaced: bool
    """A space follows each separator, as people type them."""


def read(files: Sequence[File], reading: Reading) -> list[DataPart]:
    """Files with the same header and spelling share a table."""
    database = reading.database
    tables: dict[tuple[tuple[str, ...], Spelling], tuple[str, File]] = {}
    title_rows: Counter[str] = Counter()
    for file in files:
        with reading_errors(file, reading):
            header, table = _load(file, reading)
            spelling = spelling_of(table, _cells(header.names, reading), header.separator, reading)
            first, _ = tables.setdefault((header.names, spelling), (table, file))
            title_rows[first] += header.title_rows
            if first != table:
                database.query(f"insert into {first} from {table}; drop table {table}")
    return [
        replace(_part(*layout, table, file, reading), title_rows=title_rows[table])
        for layout, (table, file) in tables.items()
    ]


def _load(file: File, reading: Reading) -> tuple[Header, str]:
    try:
        return _load_from(as_utf8(file, reading, "", _END), _SPARE_COLUMNS, file, reading)
    except (DatabaseError, DataError) as error:
        spare = _MOST_SPARE if "Expected Number of Columns" in str(error) else _SPARE_COLUMNS
    # DuckDB stops at a second kind of line end, as in two files joined together or a wrapped cell.
    return _load_from(as_utf8(file, reading, None, _END), spare, file, reading)


def _split(path: Path, separator: str, width: int, is_strict: bool = True) -> str:
    """An empty value is '', and one that its row lacks is NULL."""
    columns = ", ".join(f"c{number}: 'varchar'" for number in range(width))
    return f"""read_csv(
        {path_literal(path)}, columns = {{{columns}}}, delim = {literal(separator)},
        quote = '"', escape = '"', nullstr = chr(1), header = false, auto_detect = false,
        null_padding = true, parallel = false, strict_mode = {is_strict}, hive_partitioning = false,
        max_line_size = {LONGEST_RECORD}, buffer_size = {2 * LONGEST_RECORD}
    )"""


def _spaced(rows: Sequence[Sequence[str]]) -> float:
    """The share of values that start with a space, of those that follow a separator."""
    values = [value for row in rows for value in row[1:] if value]
    return sum(value[0] == " " for value in values) / max(len(values), 1)


def _header(path: Path, file: File, reading: Reading) -> Header:
    found = []
    failure = None
    for separator in _SEPARATORS:
        # A narrow look is quick, and only a row that fills it needs a wide one.
        for width in (len(reading.columns) + _SPARE_COLUMNS, headers.MOST_COLUMNS + 1):
            start = _split(path, separator, width, is_strict=False)
            rows = []
            try:
                rows = reading.database.query(f"from {start} limit {headers.HEADER_WITHIN}").rows
            except DatabaseError as error:
                failure = failure or error
            if all(row[-1] is None for row in rows):
                break
        cells = [[cell for cell in row if cell not in (None, _END)] for row in rows]
        if header := headers.find_header(cells, reading.columns):
            found.append((header, separator, cells[header.row - 1 :]))
            if header.known == len(reading.columns) > 1:
                break

    best, separator, cells = max(found, key=lambda f: f[0].rank, default=(None, "", []))
    if failure and not (best and best.known):
        raise failure
    fix = "Add one, with commas, semicolons, tabs or bars between the names."
    fix += " If the file is UTF-16, give --encoding utf-16."
    best = headers.checked(best, reading.columns, file.name, fix)
    is_spaced = _spaced(cells[:1]) == 1 and _spaced(cells[1:]) > 0.5
    return Header(best.names, best.row, separator, len(cells[0]), best.title_rows, is_spaced)


def _drop_spaces(path: Path, separator: str, scratch: Path) -> None:
    """Drops the space after each separator. DuckDB can't tell it from one inside quotes."""
    follows = f"(?<={re.escape(separator)})"
    starts_value = rf"(?:{follows} ?|(?<![^\r\n]))"
    quoted_or_space = f'{starts_value}((?:"[^"]*")+)|{follows} '
    with (
        path.open("rb") as source,
        mmap.mmap(source.fileno(), 0, access=mmap.ACCESS_READ) as text,
        scratch.open("wb") as target,
    ):
        for match in re.finditer(quoted_or_space.encode(), text):
            target.write(text.read(match.start() - text.tell()) + (match[1] or b""))
            text.seek(match.end())
        target.write(text.read())
    scratch.replace(path)


def _load_from(path: Path, spare_columns: int, file: File, reading: Reading) -> tuple[Header, str]:
    header = _header(path, file, reading)
    width = len(header.names)
    every = [f"c{number}" for number in range(header.width + spare_columns)]
    own, spare = ", ".join(every[:width]), ", ".join(every[width:])
    if header.is_spaced:
        _drop_spaces(path, header.separator, reading.database.scratch_file())
    rows = _split(path, header.separator, len(every))
    query = f"""
        select {literal(file.name)} as accord_file, {own}, accord_blank,
            count(case when not accord_blank then 1 end)
                over (rows unbounded preceding) as accord_record,
            case
                when {every[width - 1]} is null then 'fewer values than the header'
                when trim(concat({spare})) <> '' then 'more values than the header has names'
            end as accord_fault,
            case when accord_fault is not null
                then concat_ws({literal(header.separator)}, {own}, {spare})
            end as accord_original
        from (
            select *, trim(concat({own}, {spare}), ' ' || chr(9) || chr(26)) = '' as accord_blank
            from {rows} offset {header.row}
        )
    """
    database = reading.database
    table = database.create("table", query)
    if database.query(f"delete from {table} where c0 = {literal(_END)}").rows == [(0,)]:
        ((last,),) = database.query(f"select greatest(max(accord_record), 1) from {table}").rows
        raise refusal(f"{file.name}, at or after record {last}", OPEN_QUOTE)
    path.unlink()
    return header, table


def _cells(names: Sequence[str], reading: Reading) -> dict[str, Cell]:
    nulls = ", ".join(map(literal, ("", *reading.dialect.nulls)))
    return {
        name or f"column {n + 1}": Cell(f"case when c{n} not in ({nulls}) then c{n} end", CSV)
        for n, name in enumerate(names)
    }


def _part(
    names: Sequence[str], spelling: Spelling, table: str, file: File, reading: Reading
) -> DataPart:
    database = reading.database
    ((blank_rows,),) = database.query(f"delete from {table} where accord_blank").rows
    cells = {
        name: cell
        for name, cell in _cells(names, reading).items()
        # A spreadsheet's blank column does not count as a column.
        if name in names or database.query(f"from {table} where {cell.is_given} limit 1").rows
    }
    return DataPart(
        file.name,
        table,
        cells,
        standard_texts=standard_texts(cells, spelling, reading),
        fault="accord_fault",
        original="accord_original",
        blank_rows=blank_rows,
    )
