"""The Data Contract Specification, which came before ODCS."""

from __future__ import annotations

from accord.formats.registry import Format, later
from accord.formats.shared.building import lookup
from accord.yamltree.nodes import Node


def _recognises(node: Node) -> bool:
    return bool(lookup(node, "dataContractSpecification")) and not lookup(node, "apiVersion")


FORMAT = Format("dcs", _recognises, read_contracts=later("dcs.reader", "translate_dcs"))
