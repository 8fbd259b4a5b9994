"""Avro records."""

from __future__ import annotations

from accord.formats.registry import Format, later
from accord.formats.shared.building import type_name
from accord.yamltree.nodes import Mapping, Node, Sequence


def is_avro(node: Node) -> bool:
    """Whether this is an Avro record. In a file that lists several types, the last counts."""
    node = node.items[-1] if isinstance(node, Sequence) and node.items else node
    is_record = isinstance(node, Mapping) and type_name(node) in ("record", "error")
    return is_record and isinstance(node, Mapping) and bool(node.get("fields"))


FORMAT = Format(
    "avro",
    is_avro,
    read_schema=later("avro.reader", "avro_columns"),
    export=later("avro.writer", "avro_export"),
    conflicts=later("avro.previous", "avro_conflicts"),
    suffix=".avsc",
)
