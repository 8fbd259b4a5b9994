"""A `$ref` as JSON Schema means it: an address, which may be an `$id` or end in an anchor."""

from __future__ import annotations

from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from accord.contract.values import items_of, text_of
from accord.diagnostics import problem
from accord.formats.shared.building import lookup
from accord.formats.shared.links import Links, is_remote
from accord.yamltree.nodes import Mapping, Node, Scalar


def referred(reference: Node, root: Node, links: Links) -> Node:
    def at(text: str) -> Node:
        place = Scalar(reference.file, reference.line, reference.column, text)
        return links.resolve(place, root)

    address, _, fragment = text_of(reference).partition("#")
    name = _file_name(address, reference, root, links)
    if not fragment or unquote(fragment).startswith("/"):
        return at(f"{name}#{fragment}")
    return _anchored(at(f"{name}#"), fragment) or at(f"{name}#{fragment}")


def _file_name(address: str, reference: Node, root: Node, links: Links) -> str:
    """The local file for an address.

    A URL is never fetched: it matches only a file in the same folder that has the URL as its `$id`.
    """
    folder = Path(reference.file).parent
    if not is_remote(name := address.removeprefix("file://").removeprefix("file:")):
        return name if (folder / name).is_file() else unquote(name)
    if reference.file == root.file and _id_of(root) == address:
        return ""
    last = PurePosixPath(unquote(urlsplit(address).path)).name
    for name in (last, f"{last}.json", f"{last}.schema.json"):
        if last and (folder / name).is_file():
            if _id_of(links.document(links.locate(name, reference), reference)) == address:
                return name
            fix = f"If `{name}` is that schema, give its name here."
            raise problem(reference.position, f"Accord never reads from the network. {fix}")
    return address


def _id_of(schema: Node) -> str | None:
    stated = lookup(schema, "$id", "id")
    return stated.text.removesuffix("#") if isinstance(stated, Scalar) else None


def _anchored(document: Node, name: str) -> Node | None:
    """The node with that anchor. Drafts before 2019 wrote an anchor as an `$id`."""
    waiting, seen = [document], set()
    while waiting:
        if (node := waiting.pop()) in seen:
            continue
        seen.add(node)
        if isinstance(node, Mapping):
            anchor = node.get("$anchor")
            if _id_of(node) == f"#{name}" or (isinstance(anchor, Scalar) and anchor.text == name):
                return node
            waiting += (value for _, value in node.pairs)
        elif not isinstance(node, Scalar):
            waiting += items_of(node)
    return None
