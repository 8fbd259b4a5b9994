"""Avro records."""

from __future__ import annotations

from accord.diagnostics import Report
from accord.formats.registry import Format, Schema, later
from accord.formats.shared.building import type_name
from accord.formats.shared.links import Links
from accord.yamltree.nodes import Mapping, Node, Sequence


def is_avro(node: Node) -> bool:
    """A file may list several types, of which the last is the record that it is about."""
    node = node.items[-1] if isinstance(node, Sequence) and node.items else node
    is_record = isinstance(node, Mapping) and type_name(node) in ("record", "error")
    return is_record and isinstance(node, Mapping) and bool(node.get("fields"))


def _read(document: Node, links: Links, report: Report) -> Schema:
    from accord.formats.avro.reader import avro_columns

    return avro_columns(document, links)


FORMAT = Format(
    "avro",
    is_avro,
    read_schema=_read,
    export=later("avro.writer", "avro_export"),
    conflicts=later("avro.previous", "avro_conflicts"),
    suffix=".avsc",
)
