"""The same rows in each form that `validate` takes. DuckDB's own casts give them their types."""

import json
from collections import Counter

import duckdb
import fastavro
import pandas
import polars

from accord.rules.moments import to_moment
from accord.validation.records import RecordChecker
from accord.warehouses import warehouse

FORMS = "parquet csv jsonl json arrow polars pandas pandas_objects dicts".split()
NULL = "(null)"
"""In CSV. Without it, a row of NULLs would be a blank one."""


def quoted(text):
    return "null" if text is None else "'" + text.replace("'", "''") + "'"


def select(contract, rows):
    """`rows` hold each value's text."""
    types = {column.name: warehouse("duckdb").data_type(column) for column in contract.columns}

    def line(row):
        cells = zip(types.items(), row, strict=True)
        return ", ".join(
            f'cast({quoted(text)} as {kind}) as "{name}"' for (name, kind), text in cells
        )

    lines = " union all ".join(f"select {line(row)}" for row in rows)
    return lines or f"select {line([None] * len(types))} where false"


def nested_as_json(rows):
    cells = (
        f'to_json("{name}") as "{name}"' if kind.id in ("list", "struct") else f'"{name}"'
        for name, kind in zip(rows.columns, rows.types, strict=True)
    )
    return rows.select(", ".join(cells))


def in_form(form, query, stem):
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        connection.execute("set timezone = 'UTC'")
        if form == "csv":
            query = nested_as_json(connection.sql(query)).sql_query()
        if form in ("parquet", "csv", "jsonl", "json"):
            options = {"jsonl": "json", "json": "json, array true", "csv": f"csv, null '{NULL}'"}
            path = stem.with_suffix(f".{form}")
            connection.execute(f"copy ({query}) to '{path}' (format {options.get(form, form)})")
            return path
        table = connection.sql(query).to_arrow_table()
    if form == "pandas":
        # Only with Arrow's types does pandas tell NaN from NULL.
        return table.to_pandas(types_mapper=pandas.ArrowDtype)
    if form == "pandas_objects":
        return pandas.DataFrame(table.to_pydict(), dtype=object)
    return {"arrow": lambda: table, "polars": lambda: polars.from_arrow(table)}.get(
        form, table.to_pylist
    )()


def avro_file(path, fields, records):
    listed = [{"name": name, "type": kind} for name, kind in fields.items()]
    with path.open("wb") as stream:
        fastavro.writer(stream, {"type": "record", "name": "row", "fields": listed}, records)
    return path


def json_records(query, stem):
    lines = in_form("jsonl", query, stem).read_text(encoding="utf-8").split("\n")
    return [json.loads(line) for line in lines if line]


def record_counts(contract, records, now):
    """How many records break each rule that one record can show."""
    checker = RecordChecker(contract, lambda: to_moment(now))
    counts = Counter(found.rule for record in records for found in checker.violations(record))
    judged = (rule.id for rule in contract.rules if rule.id not in checker.unchecked)
    return dict.fromkeys(judged, 0) | counts


def broken(result):
    return {rule.id: rule.failures for rule in result.rules if rule.status in ("fail", "warn")}
