"""Finds the formats. Each folder beside this file defines a FORMAT, and needs no registration.

A FORMAT imports its reader and writer only when they are called, since some are slow to load.
"""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from accord.contract.model import Contract
from accord.contract.origin import Origin
from accord.contract.values import text_of
from accord.diagnostics import Report, problem
from accord.formats.shared.links import Links
from accord.yamltree.nodes import Node

if TYPE_CHECKING:
    from accord.formats.shared.exporting import Export, Request
    from accord.formats.shared.notes import Notes


class Schema(NamedTuple):
    """What a schema file says, in the main spelling."""

    columns: Node
    rules: list[Node]
    """The rules that no column key states."""
    closed: Node | None = None
    """The node that says that no other columns are allowed, or None."""
    about: Mapping[str, Any] | None = None
    """The contract's own keys, where the file is an export that has kept them."""
    origin: Origin | None = None


def with_notes(
    schema: Schema, notes: Notes, origin: Origin, description: str | None = None
) -> Schema:
    about = {"description": description} if description else {}
    return schema._replace(
        columns=notes.applied(schema.columns),
        about=about | notes.about_contract,
        origin=replace(origin, is_export=notes.exist),
    )


@dataclass(frozen=True)
class SchemaFile:
    """What a `schema_ref` names: `FILE`, or `FILE#PART` for one message or definition."""

    path: Path
    part: str
    reference: Node
    contract: str


@dataclass(frozen=True)
class Format:
    name: str
    recognises: Callable[[Node], bool] = lambda document: False
    read_contracts: Callable[[Node, str, Links, Report], list[Node]] | None = None
    """For a standard such as ODCS: translates a document into contracts in the main spelling."""
    read_schema: Callable[[Node, Links, Report], Schema] | None = None
    """For a schema language such as Avro: reads a document that `recognises` accepts."""
    read_schema_file: Callable[[SchemaFile, Links, Report], Schema | None] | None = None
    """Reads the FILE or FILE#PART of a `schema_ref`. Returns None for another format's file."""
    read_own_file: Callable[[Path, str, Links], dict[str, Schema] | None] | None = None
    """Reads a file that is not YAML or JSON, such as a .proto file, into schemas by name."""
    write: Callable[[Contract], dict[str, Any]] | None = None
    """Writes a contract in a standard that can hold all of it."""
    export: Callable[[Contract, Request], Export] | None = None
    """Writes a contract in a format that can hold only some of it."""
    conflicts: Callable[[Path, str, bool], Iterable[str]] | None = None
    """Why an export is incompatible with an earlier file. The flag is true for backward."""
    suffix: str = ""


def later(module: str, function: str) -> Callable[..., Any]:
    """A function of a format's module, which is imported when it is called."""

    def call(*arguments: Any) -> Any:
        return getattr(importlib.import_module(f"{__package__}.{module}"), function)(*arguments)

    return call


def conflicts_in_mode(target: Format, previous: Path, text: str, mode: str) -> list[str]:
    """A sentence for each conflict. `mode` is the compatibility, such as `backward`."""
    assert target.conflicts
    directions = {
        "backward": "A reader with it can't read the earlier data",
        "forward": "An earlier reader can't read its data",
    }
    return [
        f"{effect}: {cause}."
        for direction, effect in directions.items()
        if mode in (direction, "full")
        for cause in target.conflicts(previous, text, direction == "backward")
    ]


@cache
def formats() -> dict[str, Format]:
    folders = (m.name for m in pkgutil.iter_modules([str(Path(__file__).parent)]) if m.ispkg)
    modules = (importlib.import_module(f"{__package__}.{folder}") for folder in folders)
    return {module.FORMAT.name: module.FORMAT for module in modules if hasattr(module, "FORMAT")}


def standard_contracts(
    document: Node, name: str, links: Links, report: Report
) -> list[Node] | None:
    for found in formats().values():
        if found.read_contracts and found.recognises(document):
            return found.read_contracts(document, name, links, report)
    return None


def inline_columns(node: Node, links: Links, report: Report) -> Schema | None:
    for found in formats().values():
        if found.read_schema and found.recognises(node):
            return found.read_schema(node, links, report)
    return None


def own_schemas(path: Path, name: str, links: Links) -> dict[str, Schema] | None:
    readers = (found.read_own_file for found in formats().values() if found.read_own_file)
    return next(filter(None, (read(path, name, links) for read in readers)), None)


def referenced_columns(reference: Node, contract: str, links: Links, report: Report) -> Schema:
    name, _, part = text_of(reference).strip().partition("#")
    file = SchemaFile(links.locate(name, reference), part, reference, contract)
    for found in formats().values():
        if found.read_schema_file and (schema := found.read_schema_file(file, links, report)):
            return schema
    schema = inline_columns(links.document(file.path, reference), links, report)
    if schema is None:
        kinds = "an Avro record, a JSON Schema of an object, or a .proto or .sql file"
        raise problem(reference.position, f"`{name}` is not {kinds}. Point to one.")
    return schema
