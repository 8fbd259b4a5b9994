"""CSV and its kin. DuckDB splits the rows, and the contract's names show which is the header."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from accord.markup import shortened
from accord.validation.casts import CSV, Cell
from accord.validation.columns import folded
from accord.validation.database import DatabaseError, literal, path_literal
from accord.validation.results import refusal
from accord.validation.sources.part import (
    LONGEST_RECORD,
    OPEN_QUOTE,
    File,
    Part,
    Reading,
    as_utf8,
    reading_errors,
    refuse_repeats,
)
from accord.validation.sources.spellings import respelt

_SEPARATORS = (",", ";", "\t", "|")
_HEADER_WITHIN, _MOST_COLUMNS, _SPARE_COLUMNS = 50, 2000, 32
_END = "\x1a" * 8
"""A last row of Accord's own. DuckDB silently drops all that follows a quote that never closes."""


class Header(NamedTuple):
    known: int
    """How many of the contract's columns it names."""
    names: tuple[str, ...]
    row: int
    separator: str


def read(files: Sequence[File], reading: Reading) -> list[Part]:
    """Files with the same header share a table."""
    database = reading.database
    tables: dict[tuple[str, ...], tuple[str, File]] = {}
    for file in files:
        with reading_errors(file, reading):
            header, table = _load(file, reading)
            first, _ = tables.setdefault(header.names, (table, file))
            if first != table:
                database.query(f"insert into {first} from {table}; drop table {table}")
    return [_part(names, table, file, reading) for names, (table, file) in tables.items()]


def _load(file: File, reading: Reading) -> tuple[Header, str]:
    try:
        return _load_from(as_utf8(file, reading, "", _END), file, reading)
    except DatabaseError as error:
        # DuckDB stops at a second kind of line end, as in two files joined together.
        if "invalid state" not in str(error):
            raise
    return _load_from(as_utf8(file, reading, None, _END), file, reading)


def _split(path: Path, separator: str, width: int, is_strict: bool = True) -> str:
    """An empty value is '', and one that its row lacks is NULL."""
    columns = ", ".join(f"c{number}: 'varchar'" for number in range(width))
    return f"""read_csv(
        {path_literal(path)}, columns = {{{columns}}}, delim = {literal(separator)},
        quote = '"', escape = '"', nullstr = chr(1), header = false, auto_detect = false,
        null_padding = true, parallel = false, strict_mode = {is_strict}, hive_partitioning = false,
        max_line_size = {LONGEST_RECORD}, buffer_size = {2 * LONGEST_RECORD}
    )"""


def _header(path: Path, file: File, reading: Reading) -> Header:
    wanted = {folded(column.name) for column in reading.columns}
    candidates, failure = [], None
    for separator in _SEPARATORS:
        # A narrow look is quick, and only a row that fills it needs a wide one.
        for width in (len(wanted) + _SPARE_COLUMNS, _MOST_COLUMNS + 1):
            start = _split(path, separator, width, is_strict=False)
            rows = []
            try:
                rows = reading.database.query(f"from {start} limit {_HEADER_WITHIN}").rows
            except DatabaseError as error:
                failure = failure or error
            if all(row[-1] is None for row in rows):
                break
        for number, row in enumerate(rows, 1):
            names = [name.strip() for name in row if name not in (None, _END)]
            while names and not names[-1]:
                names.pop()
            known = len(wanted.intersection(map(folded, names)))
            candidates += [Header(known, tuple(names), number, separator)] * bool(names)
        if any(header.known == len(wanted) > 1 for header in candidates):
            break

    best = max(candidates, key=lambda h: (h.known, len(h.names) > 1, -h.row), default=None)
    if failure and not (best and best.known):
        raise failure
    if best is None:
        raise refusal(file.name, "The file is empty. Even without rows, it needs its header.")
    if wanted and not best.known:
        listed = ", ".join(shortened([column.name for column in reading.columns], 5))
        message = f"None of its first {_HEADER_WITHIN} rows is a header with the columns {listed}."
        fix = "Add one, with commas, semicolons, tabs or bars between the names."
        raise refusal(file.name, f"{message} {fix} If the file is UTF-16, give --encoding utf-16.")
    if len(best.names) > _MOST_COLUMNS:
        raise refusal(file.name, f"It has more than {_MOST_COLUMNS} columns, which is the limit.")
    refuse_repeats([name for name in best.names if name], file.name)
    return best


def _load_from(path: Path, file: File, reading: Reading) -> tuple[Header, str]:
    header = _header(path, file, reading)
    width = len(header.names)
    every = [f"c{number}" for number in range(width + _SPARE_COLUMNS)]
    own, spare = ", ".join(every[:width]), ", ".join(every[width:])
    rows = _split(path, header.separator, len(every))
    query = f"""
        select {literal(file.name)} as accord_file, {own}, accord_blank,
            count(case when not accord_blank then 1 end)
                over (rows unbounded preceding) as accord_record,
            case
                when {every[width - 1]} is null then 'fewer values than the header'
                when trim(concat({spare})) <> '' then 'more values than the header'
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


def _part(names: Sequence[str], table: str, file: File, reading: Reading) -> Part:
    database, cells = reading.database, {}
    ((blank_rows,),) = database.query(f"delete from {table} where accord_blank").rows
    nulls = ", ".join(map(literal, ("", *reading.dialect.nulls)))
    for number, name in enumerate(names):
        # A spreadsheet's blank column is none.
        if name or database.query(f"from {table} where c{number} <> '' limit 1").rows:
            sql = f"case when c{number} not in ({nulls}) then c{number} end"
            cells[name or f"column {number + 1}"] = Cell(sql, CSV)
    with reading_errors(file, reading):
        spelled = respelt(table, cells, reading)
    return Part(
        file.name,
        table,
        cells,
        respelt=spelled,
        fault="accord_fault",
        original="accord_original",
        blank_rows=blank_rows,
    )
