"""`create table` statements."""

from __future__ import annotations

from pathlib import Path

from accord.formats.registry import Format, Schema, later
from accord.formats.shared.links import Links


def _read(path: Path, name: str, links: Links) -> dict[str, Schema] | None:
    is_sql = path.suffix.lower() == ".sql"
    return {name: later("sql.reader", "table_schema")(path)} if is_sql else None


FORMAT = Format("sql", read_own_file=_read, export=later("sql.writer", "sql_export"))
