"""Avro's named types, by their full names."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from accord.contract.values import items_of
from accord.diagnostics import InputError
from accord.formats.shared.building import type_name
from accord.formats.shared.links import Links
from accord.yamltree.nodes import Mapping, Node, Scalar, Sequence

PRIMITIVES = ("null", "boolean", "int", "long", "float", "double", "bytes", "string")
_NAMED = ("record", "error", "enum", "fixed")


def qualified_name(name: str, namespace: str) -> str:
    return name if "." in name or not namespace else f"{namespace}.{name}"


def name_of(node: Mapping, namespace: str) -> str | None:
    """A definition's full name. None for any other type."""
    name, own = node.get("name"), node.get("namespace")
    if type_name(node) not in _NAMED or not isinstance(name, Scalar):
        return None
    return qualified_name(name.text, own.text if isinstance(own, Scalar) else namespace)


def _types(node: Node, namespace: str) -> Iterator[tuple[Node, str]]:
    """Every type in a schema, each with its enclosing namespace."""
    yield node, namespace
    inner = list(node.items) if isinstance(node, Sequence) else []
    if isinstance(node, Mapping):
        namespace = (name_of(node, namespace) or f"{namespace}.").rpartition(".")[0]
        fields = (
            f.get("type") for f in items_of(node.get("fields") or node) if isinstance(f, Mapping)
        )
        parts = [node.get("items"), node.get("values"), *(fields if node.get("fields") else ())]
        is_complex = type_name(node) in (*_NAMED, "array", "map")
        inner = list(filter(None, parts if is_complex else [node.get("type")]))
    for part in inner:
        yield from _types(part, namespace)


class NamedTypes:
    """The named types that a schema defines, or takes from the .avsc files beside it."""

    def __init__(self, root: Node, links: Links) -> None:
        self.definitions: dict[str, tuple[Mapping, str]] = {}
        self.documents: list[Node] = []
        """The schemas that were read, each after the schemas that it needs."""
        self._links = links
        self._add(root)

    def find(self, name: str, namespace: str) -> tuple[Mapping, str] | None:
        return self.definitions.get(qualified_name(name, namespace)) or self.definitions.get(name)

    def _add(self, document: Node) -> None:
        types = list(_types(document, ""))
        for node, namespace in types:
            if isinstance(node, Mapping) and (name := name_of(node, namespace)):
                self.definitions.setdefault(name, (node, namespace))
        for node, namespace in types:
            is_reference = isinstance(node, Scalar) and node.text not in PRIMITIVES
            if is_reference and isinstance(node, Scalar) and not self.find(node.text, namespace):
                self._add_sibling(qualified_name(node.text, namespace), node)
        self.documents.append(document)

    def _add_sibling(self, name: str, at: Node) -> None:
        for path in sorted(Path(at.file).absolute().parent.glob("*.avsc")):
            document = None
            with suppress(InputError):
                document = self._links.document(path, at)
            types = _types(document, "") if document else ()
            if document and any(isinstance(n, Mapping) and name_of(n, s) == name for n, s in types):
                self._links.locate(path.name, at)
                self._add(document)
                return
