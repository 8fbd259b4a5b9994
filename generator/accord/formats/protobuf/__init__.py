"""Protobuf messages."""

from __future__ import annotations

from pathlib import Path

from accord.diagnostics import Report
from accord.formats.registry import Format, Schema, SchemaFile, later
from accord.formats.shared.links import Links


def _read(file: SchemaFile, links: Links, report: Report) -> Schema | None:
    if file.path.suffix.lower() != ".proto":
        return None
    from accord.formats.protobuf.reader import protobuf_columns

    return protobuf_columns(file, links)


def _read_alone(path: Path, name: str, links: Links) -> dict[str, Schema] | None:
    if path.suffix.lower() != ".proto":
        return None
    from accord.formats.protobuf.reader import protobuf_schemas

    return protobuf_schemas(path, name, links)


FORMAT = Format(
    "protobuf",
    read_schema_file=_read,
    read_own_file=_read_alone,
    export=later("protobuf.writer", "protobuf_export"),
    conflicts=later("protobuf.previous", "protobuf_conflicts"),
    suffix=".proto",
)
