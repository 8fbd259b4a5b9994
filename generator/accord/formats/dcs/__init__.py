"""The Data Contract Specification, which came before ODCS."""

from __future__ import annotations

from accord.diagnostics import Report
from accord.formats.registry import Format
from accord.formats.shared.building import lookup
from accord.formats.shared.links import Links
from accord.yamltree.nodes import Node


def _recognises(node: Node) -> bool:
    return bool(lookup(node, "dataContractSpecification")) and not lookup(node, "apiVersion")


def _read(document: Node, name: str, links: Links, report: Report) -> list[Node]:
    from accord.formats.dcs.reader import translate_dcs

    return translate_dcs(document, name, links, report)


FORMAT = Format("dcs", _recognises, read_contracts=_read)
