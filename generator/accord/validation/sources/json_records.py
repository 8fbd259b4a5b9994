"""JSON Lines, and JSON files that hold an array of records."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

from accord.validation.casts import JSON, Cell
from accord.validation.columns import folded, held_as
from accord.validation.database import DatabaseError, literal, path_literal
from accord.validation.results import refusal
from accord.validation.sources.decoding import opened_text, utf8_copy
from accord.validation.sources.json_form import encode, forms_of, in_json_form
from accord.validation.sources.json_keys import absences
from accord.validation.sources.json_layouts import (
    AS_RECORDS,
    refuse_columns_of_rows,
    refuse_milliseconds,
)
from accord.validation.sources.part import DataPart, File, Reading
from accord.validation.sources.partitions import folder_cells
from accord.validation.sources.refusals import LONGEST_RECORD, reading_errors

_MOST_KEYS, _DIGITS_OF_A_DOUBLE = 2000, 15


def read_lines(files: Sequence[File], reading: Reading) -> list[DataPart]:
    """Reads each line as text, so that a line that is not JSON can be counted and kept."""
    table = new_table(reading)
    for file in files:
        with reading_errors(file, reading), opened_text(file, reading) as text:
            add_lines(table, utf8_copy(text, reading), file.name, reading)
    return _parts(table, files, reading)


def read_documents(files: Sequence[File], reading: Reading) -> list[DataPart]:
    table = new_table(reading)
    for file in files:
        with reading_errors(file, reading), opened_text(file, reading) as text:
            path = utf8_copy(text, reading)
            first, last = _ends(path)
            # DuckDB takes an array that is never closed for a whole one.
            if first + last not in (b"[]", b"{}"):
                message = (
                    "It is not a whole JSON array of records, and may be cut off. Get it again."
                )
                raise refusal(file.name, message)
            objects = f"""read_json_objects(
                {path_literal(path)}, format = '{"array" if first == b"[" else "unstructured"}',
                maximum_object_size = {LONGEST_RECORD}, hive_partitioning = false
            )"""
            if first == b"[":
                _add(table, f"select json as text from {objects}", file.name, reading)
            else:
                _add_objects(table, objects, file, reading)
            path.unlink()
    return _parts(table, files, reading)


def _add_objects(table: str, objects: str, file: File, reading: Reading) -> None:
    """Reads a file that is not an array. A single object may be a whole table, not a record."""
    try:
        added = _add(table, f"select json as text from {objects}", file.name, reading)
    except DatabaseError as error:
        if "maximum_object_size" not in str(error):
            raise
        cause = f"An object is over the limit of {LONGEST_RECORD:,} bytes for one record."
        raise refusal(file.name, f"{cause} {AS_RECORDS}") from None
    if added == 1:
        ((text,),) = reading.database.query(f"from {objects}").rows
        refuse_columns_of_rows(text, file, reading)


def _parts(table: str, files: Sequence[File], reading: Reading) -> list[DataPart]:
    part = part_of(table, files[0].name, reading)
    own = {name: cell for name, cell in part.cells.items() if cell.type == JSON}
    refuse_milliseconds(part.rows, own, reading)
    return [part]


def _ends(path: Path) -> tuple[bytes, bytes]:
    with path.open("rb") as file:
        start = file.read(4096)
        file.seek(max(os.path.getsize(path) - 4096, 0))
        return start.lstrip()[:1], file.read().rstrip()[-1:]


def new_table(reading: Reading) -> str:
    columns = "null::varchar as accord_file, 0::bigint as accord_record, null::varchar as text"
    return reading.database.create("table", f"select {columns} limit 0")


def add_lines(table: str, path: Path, name: str | None, reading: Reading) -> None:
    """Adds the file's lines to the table, and deletes the file, which is a scratch copy."""
    lines = f"""read_csv(
        {path_literal(path)}, columns = {{text: 'varchar'}}, delim = chr(1) || chr(2), quote = '',
        escape = '', header = false, auto_detect = false, hive_partitioning = false,
        max_line_size = {LONGEST_RECORD}, buffer_size = {2 * LONGEST_RECORD}
    )"""
    _add(table, f"select text from {lines} where trim(text, ' ' || chr(9)) <> ''", name, reading)
    path.unlink()


def _add(table: str, texts: str, name: str | None, reading: Reading) -> int:
    """Returns how many records it has added."""
    file = literal(name) if name else "null"
    numbered = f"select {file}, row_number() over (), text from ({texts})"
    return int(reading.database.query(f"insert into {table} {numbered}").rows[0][0])


def _exact(text: str) -> float | Decimal:
    return float(text) if Decimal(repr(float(text))) == Decimal(text) else Decimal(text)


def _keep_long_decimals(table: str, judged: str, reading: Reading) -> None:
    """Rewrites long decimals as text, since DuckDB would round a JSON number to a double."""
    every = (inner for outer in reading.columns for inner in outer.walk())
    if not any(held_as(c) == "decimal" and (c.type.size or 0) > _DIGITS_OF_A_DOUBLE for c in every):
        return
    database, forms = reading.database, forms_of(reading.columns)
    cursor = database.connection.execute(f"""
        select accord_file, accord_record, text from {judged}
        where regexp_matches(text, '[:,[]\\s*-?[0-9.]{{{_DIGITS_OF_A_DOUBLE + 2}}}')
            and accord_fault is null
    """)
    with (path := database.scratch_file()).open("w", encoding="ascii") as lines:
        for file, record, text in iter(cursor.fetchone, None):
            with suppress(ValueError, RecursionError):
                exact = encode(in_json_form(json.loads(text, parse_float=_exact), forms))
                lines.write(json.dumps({"file": file, "record": record, "exact": exact}) + "\n")
    database.query(f"""
        update {table} set text = exact
        from read_json(
            {path_literal(path)}, format = 'newline_delimited', hive_partitioning = false,
            columns = {{file: 'varchar', record: 'bigint', exact: 'varchar'}}
        )
        where accord_file is not distinct from file and accord_record = record
    """)


def _keys(
    judged: str, name: str | None, reading: Reading
) -> tuple[list[str], dict[str | None, list[str]]]:
    """All keys in the order of their places, and those of each file."""
    database = reading.database
    keys = "case when accord_fault is null then json_keys(text) end as keys"
    layouts = database.create("table", f"select distinct accord_file, {keys} from {judged}")
    found = database.query(f"""
        select key, list(distinct accord_file)
        from (
            select accord_file, unnest(keys) as key, generate_subscripts(keys, 1) as place
            from {layouts}
        )
        group by key order by max(place), key limit {_MOST_KEYS + 1}
    """).rows
    if len(found) > _MOST_KEYS:
        cause = f"Its records have over {_MOST_KEYS} different keys, which is the limit."
        raise refusal(name, f"{cause} If the keys stand for rows, write an array of records.")
    files = f"select distinct accord_file from {layouts} where keys is not null order by all"
    by_file: dict[str | None, list[str]] = {file: [] for (file,) in database.query(files).rows}
    for key, having in found:
        for file in having:
            by_file[file].append(key)
    database.query(f"drop table {layouts}")
    return [key for key, _ in found], by_file


def part_of(table: str, name: str | None, reading: Reading, listed: Sequence[str] = ()) -> DataPart:
    """The table's records as a part. `listed` names the columns, if the source declares them."""
    database = reading.database
    fault = """case
        when not json_valid(text) then 'not JSON'
        when json_type(text) <> 'OBJECT' then 'not an object'
        when len(json_keys(text)) > list_unique([lower(trim(key)) for key in json_keys(text)])
            then 'a key given twice'
    end"""
    judged = f"(select *, {fault} as accord_fault from {table})"
    _keep_long_decimals(table, judged, reading)
    found, by_file = _keys(judged, name, reading)
    readable = f"(from {judged} where accord_fault is null)"
    from_folders: dict[str, Cell] = {}
    given = [*listed, *found]
    for file in filter(None, by_file):
        own = folder_cells(Path(file), given, reading)
        by_file[file] += own
        from_folders |= own
    absent = () if listed else tuple(absences(by_file, readable, reading))

    exact = {column.name for column in reading.columns}
    keys = list(dict.fromkeys([*listed, *found]))
    spellings: dict[str, list[str]] = {}
    for key in sorted(keys, key=lambda key: key not in exact):
        spellings.setdefault(folded(key), []).append(key)
    pointers = ", ".join(literal("/" + k.replace("~", "~0").replace("/", "~1")) for k in keys)
    values = f"json_extract(text, [{pointers}])" if keys else "[]::json[]"
    query = f"""
        select accord_file, accord_record, accord_fault,
            case when accord_fault is null then {values} end as cells,
            case when accord_fault is not null then text end as accord_original
        from {judged}
    """
    rows = database.create("table", query)
    database.query(f"drop table {table}")
    places = {key: f"cells[{number}]" for number, key in enumerate(keys, 1)}
    cells = {
        alike[0]: Cell(f"coalesce({', '.join(places[key] for key in alike)})", JSON)
        for alike in (spellings[folded(key)] for key in keys)
    }
    return DataPart(
        name,
        rows,
        cells | from_folders,
        fault="accord_fault",
        original="accord_original",
        lists_columns=bool(listed),
        absences=absent,
    )
