"""The Open Data Contract Standard."""

from __future__ import annotations

from accord.formats.registry import Format, later
from accord.formats.shared.building import lookup

FORMAT = Format(
    "odcs",
    lambda node: bool(lookup(node, "apiVersion")),
    read_contracts=later("odcs.reader", "translate_odcs"),
    write=later("odcs.writer", "odcs_data"),
)
