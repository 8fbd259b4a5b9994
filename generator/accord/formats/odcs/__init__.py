"""The Open Data Contract Standard."""

from __future__ import annotations

from typing import Any

from accord.contract.model import Contract
from accord.diagnostics import Report
from accord.formats.registry import Format
from accord.formats.shared.building import lookup
from accord.formats.shared.links import Links
from accord.yamltree.nodes import Node


def _read(document: Node, name: str, links: Links, report: Report) -> list[Node]:
    from accord.formats.odcs.reader import translate_odcs

    return translate_odcs(document, name, links, report)


def _write(contract: Contract) -> dict[str, Any]:
    from accord.formats.odcs.writer import odcs_data

    return odcs_data(contract)


FORMAT = Format(
    "odcs", lambda node: bool(lookup(node, "apiVersion")), read_contracts=_read, write=_write
)
