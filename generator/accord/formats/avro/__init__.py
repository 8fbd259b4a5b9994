"""Avro records."""

from __future__ import annotations

from accord.diagnostics import Report
from accord.formats.registry import Format, Schema
from accord.formats.shared.building import type_name
from accord.formats.shared.links import Links
from accord.yamltree.nodes import Mapping, Node


def is_avro(node: Node) -> bool:
    return isinstance(node, Mapping) and type_name(node) == "record" and bool(node.get("fields"))


def _read(document: Node, links: Links, report: Report) -> Schema:
    from accord.formats.avro.reader import avro_columns

    return avro_columns(document)


FORMAT = Format("avro", is_avro, read_schema=_read)
