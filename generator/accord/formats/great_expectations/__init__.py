"""Suites of Great Expectations 1."""

from __future__ import annotations

from accord.formats.registry import Format, later
from accord.yamltree.nodes import Mapping, Node, Sequence


def _recognises(node: Node) -> bool:
    if not isinstance(node, Mapping) or any(map(node.get, ("schema", "columns", "fields"))):
        return False
    return isinstance(node.get("expectations"), Sequence)


FORMAT = Format(
    "great-expectations",
    _recognises,
    read_schema=later("great_expectations.reader", "suite_columns"),
    export=later("great_expectations.writer", "suite_export"),
)
