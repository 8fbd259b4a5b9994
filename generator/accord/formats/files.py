"""Tells the formats of contract files from their content, and reads them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from accord.contract.families import with_expectations, with_family_names
from accord.contract.model import Contract
from accord.contract.origin import Origin
from accord.diagnostics import Diagnostic, Position, Report, display_path, problem
from accord.formats.folders import find_files
from accord.formats.library import Library
from accord.formats.native import sharing
from accord.formats.native.contract import read_contract
from accord.formats.native.definitions import Definitions, UseFault, Uses
from accord.formats.native.spellings.contract import main_spelling
from accord.formats.registry import (
    Schema,
    inline_columns,
    own_schemas,
    referenced_columns,
    standard_contracts,
)
from accord.formats.shared.building import lookup, mapping_of, values_by_key
from accord.formats.shared.links import Links
from accord.formats.strangers import what_it_is
from accord.yamltree.nodes import Node, Scalar
from accord.yamltree.parse import load


def default_name(path: Path) -> str:
    stem = re.sub(r"(?i)\.(schema|odcs|contract)$", "", path.stem)
    if stem.lower() not in ("contract", "schema"):
        return stem
    folders = (parent.name for parent in Path(os.path.abspath(path)).parents)
    return next(name for name in folders if not re.fullmatch(r"[vV]\d+", name)) or stem


def _boundary(path: Path) -> Path:
    """The folder that references must stay inside, for a file that was named on its own."""
    folders = Path(os.path.abspath(path)).parents
    project = next((f for f in folders if (f / "dbt_project.yml").is_file()), None)
    return project or (Path.cwd() if Path.cwd() in folders else folders[0])


def read_contracts(
    paths: Iterable[Path], report: Report, root: Path | None = None, library: Library | None = None
) -> list[Contract]:
    """The valid contracts. What is wrong with the others goes to the report.

    With `root`, the paths hold all of a project's contracts. Without it, each file looks for
    definitions near itself.
    """
    paths = list(paths)
    library = library or Library(paths, is_whole=root is not None)
    followed: set[str] = set()
    read = []
    for path in find_files(paths):
        own, links = Report(), Links(root or _boundary(path))
        found = _read_file(path, links, library.definitions(path), own)
        found = [_with_links(contract, links) for contract in found]
        followed |= links.followed
        read.append((path, own, found))
    contracts: list[Contract] = []
    errors: list[Diagnostic] = []
    for path, own, found in read:
        if not (followed and os.path.realpath(path) in followed):
            errors += own.errors
            report.warnings += own.warnings
            contracts += found
    report.errors += sharing.each_once(errors)
    return with_expectations(_distinct(with_family_names(contracts, report), root, report))


def read_neighbours(files: Iterable[Path], library: Library, report: Report) -> list[Contract]:
    """The contracts of files that were not asked for. Only errors about definitions count."""
    faults = Report()
    contracts = read_contracts(files, faults, library=library)
    report.errors += (error for error in faults.errors if isinstance(error, UseFault))
    return contracts


def _with_links(contract: Contract, links: Links) -> Contract:
    shared = {span.start.file for span in contract.definitions.values()} - {contract.position.file}
    if linked := tuple(sorted(links.followed | set(map(os.path.realpath, shared)))):
        return replace(contract, linked_files=linked, is_portable=links.is_portable)
    return contract


def _distinct(contracts: Sequence[Contract], root: Path | None, report: Report) -> list[Contract]:
    kept = []
    seen: dict[tuple[str, int | None], Contract] = {}
    for contract in contracts:
        # A team may state what it expects in several files.
        is_loose = contract.expects and not contract.resource
        first = contract if is_loose else seen.setdefault((contract.name, contract.major), contract)
        # Outside a project, files in a standard such as ODCS have their own ids, and may share a
        # name.
        harmless = root is None and contract.is_foreign
        if first is not contract:
            (report.warn if harmless else report.error)(
                contract.position,
                f"The contract `{contract.name}` is also defined at {first.position}. "
                "Change the `name` or the major `version` in one of the two files.",
            )
        kept += [contract] if first is contract or harmless else []
    return kept


def _read_file(
    path: Path, links: Links, definitions: Definitions, report: Report
) -> list[Contract]:
    contracts = []
    with report.collecting(), _within_limits(path):
        if schemas := own_schemas(path, default_name(path), links):
            return [_of_schema(schema, None, name, report) for name, schema in schemas.items()]
        documents = load(path)
        if not documents:
            message = "The file is empty. Write a contract in it, or delete it."
            raise problem(Position(display_path(path)), message)
        for document in documents:
            if section := sharing.section_of(document):
                sharing.check_section(section, definitions, links, report)
            errors, uses = len(report.errors), Uses(definitions)
            with report.collecting():
                found = read_document(document, default_name(path), links, report, uses)
                contracts += found if len(report.errors) == errors else []
            if report.errors[errors:] and (what := what_it_is(document)):
                report.errors[errors:] = [Diagnostic(document.position, what)]
            report.errors += uses.repeats
    return contracts


@contextmanager
def _within_limits(path: Path) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        message = "This file's references lead through too many others. Shorten the chain."
        raise problem(Position(display_path(path)), message) from None


def _of_schema(schema: Schema, document: Node | None, name: str, report: Report) -> Contract:
    """A schema file that is a contract by itself."""
    place = document or schema.columns
    stated: dict[str, Any] = {"description": lookup(document, "description", "doc")}
    if version := re.fullmatch(r"[vV]?(\d+(?:[.-]\d+){0,2})", name):
        # Registries keep a schema as NAME/1.0.0.json, or as NAME/jsonschema/1-0-0.
        folders = (folder.name for folder in Path(os.path.abspath(place.file)).parents)
        name = next(folder for folder in folders if folder not in ("jsonschema", "avro")) or name
        stated["version"] = version[1].replace("-", ".")
    stated |= {**(schema.about or {}), "schema": schema.columns, "quality": schema.rules}
    if schema.closed and "model" not in stated and not lookup(stated.get("enforcement"), "columns"):
        others = values_by_key(stated.get("enforcement"))
        stated["enforcement"] = mapping_of(schema.closed, others | {"columns": "closed"})
    contract = read_contract(mapping_of(place, stated), name, report)
    return replace(contract, is_foreign=bool(version), origin=schema.origin or Origin())


def read_schema(path: Path, part: str, contract: str, report: Report) -> Contract:
    """One schema of a file: the named `part`, or else the schema that matches `contract`."""
    file, links = display_path(path), Links(_boundary(path))
    if part or path.suffix.lower() in (".proto", ".sql"):
        reference = Scalar(file, 0, 0, f"{path.name}#{part}", '"')
        with _within_limits(path):
            schema = referenced_columns(reference, contract, links, report)
        found = [_of_schema(schema, None, contract, report)]
    else:
        found = read_contracts([path], report)
        found = [one for one in found if one.name == contract] if len(found) > 1 else found
    report.stop_on_errors()
    if len(found) != 1:
        raise problem(Position(file), f"The file must hold one schema, or one called `{contract}`.")
    return found[0]


def read_document(
    document: Node, name: str, links: Links, report: Report, uses: Uses | None = None
) -> list[Contract]:
    if (nodes := standard_contracts(document, name, links, report)) is not None:
        return [replace(read_contract(node, name, report, True), is_foreign=True) for node in nodes]
    if schema := inline_columns(document, links, report):
        return [_of_schema(schema, document, name, report)]
    if sharing.section_of(document) and sharing.is_only_definitions(document):
        return []
    return _read_native(document, name, links, report, uses or Uses(Definitions()))


def _read_native(
    document: Node, name: str, links: Links, report: Report, uses: Uses
) -> list[Contract]:
    errors = len(report.errors)
    node = main_spelling(document, name, links, uses, report)
    if uses.has_failed:
        return []
    contract = read_contract(node, name, report)
    if not uses.used:
        return [contract]
    met = report.errors[errors:]
    report.errors[errors:] = [sharing.traced(error, document.position, uses) for error in met]
    spans = {name: definition.span for name, definition in uses.used.items()}
    return [replace(contract, definitions=spans, inherited=sharing.inherited_keys(node, uses))]
