"""SQL files that create tables."""

from __future__ import annotations

from pathlib import Path

from accord.diagnostics import Report
from accord.formats.registry import Format, Schema, SchemaFile, later
from accord.formats.shared.links import Links


def _read(file: SchemaFile, links: Links, report: Report) -> Schema | None:
    is_sql = file.path.suffix.lower() == ".sql"
    return later("sql.reader", "chosen_table")(file) if is_sql else None


def _read_alone(path: Path, name: str, links: Links) -> dict[str, Schema] | None:
    is_sql = path.suffix.lower() == ".sql"
    return later("sql.reader", "table_schemas")(path, name) if is_sql else None


FORMAT = Format(
    "sql",
    read_schema_file=_read,
    read_own_file=_read_alone,
    export=later("sql.writer", "sql_export"),
)
