"""Finds contract files, tells their formats from their content, and reads them."""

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
from accord.diagnostics import Diagnostic, Position, Report, display_path, problem
from accord.formats.native.contract import read_contract
from accord.formats.native.spellings.contract import main_spelling
from accord.formats.registry import Schema, inline_columns, own_schemas, standard_contracts
from accord.formats.shared.building import entries, lookup, mapping_of
from accord.formats.shared.links import Links
from accord.formats.strangers import what_it_is
from accord.yamltree.nodes import Node
from accord.yamltree.parse import load

SUFFIXES = (".yml", ".yaml", ".json", ".avsc")


def find_files(paths: Iterable[Path]) -> list[Path]:
    """Folders are searched recursively, through links, past hidden files and folders."""
    found: dict[str, Path] = {}
    for path in paths:
        if not path.exists():
            raise problem(None, f"`{display_path(path)}` does not exist. Check the path.")
        for file in _walk(path, set()) if path.is_dir() else [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _walk(folder: Path, seen: set[str]) -> Iterable[Path]:
    """What can't be listed is an error, since a contract that goes unseen loses its tests."""
    if (real := os.path.realpath(folder)) in seen:
        return
    seen.add(real)
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    for path in paths:
        if not path.exists():
            message = "This link leads nowhere, and could stand for contracts. Mend or delete it."
            raise problem(Position(display_path(path)), message)
    yield from (
        path for path in paths if path.name.lower().endswith(SUFFIXES) and not path.is_dir()
    )
    for inner in filter(Path.is_dir, paths):
        yield from _walk(inner, seen)


def default_name(path: Path) -> str:
    stem = re.sub(r"(?i)\.(schema|odcs|contract)$", "", path.stem)
    if stem.lower() not in ("contract", "schema"):
        return stem
    folders = (parent.name for parent in Path(os.path.abspath(path)).parents)
    return next(name for name in folders if not re.fullmatch(r"[vV]\d+", name)) or stem


def _boundary(path: Path) -> Path:
    """How far references may reach from a file that was named outside any project's settings."""
    folders = Path(os.path.abspath(path)).parents
    project = next((f for f in folders if (f / "dbt_project.yml").is_file()), None)
    return project or (Path.cwd() if Path.cwd() in folders else folders[0])


def read_contracts(
    paths: Iterable[Path], report: Report, root: Path | None = None
) -> list[Contract]:
    """The valid contracts. What is wrong with the others goes to the report."""
    followed: set[str] = set()
    read = []
    for path in find_files(paths):
        own, links = Report(), Links(root or _boundary(path))
        found = _read_file(path, links, own)
        if linked := tuple(sorted(links.followed)):
            found = [
                replace(contract, linked_files=linked, is_portable=links.is_portable)
                for contract in found
            ]
        followed |= links.followed
        read.append((path, own, found))
    contracts: list[Contract] = []
    for path, own, found in read:
        if not (followed and os.path.realpath(path) in followed):
            report.errors += own.errors
            report.warnings += own.warnings
            contracts += found
    return with_expectations(_distinct(with_family_names(contracts, report), root, report))


def _distinct(contracts: Sequence[Contract], root: Path | None, report: Report) -> list[Contract]:
    kept = []
    seen: dict[tuple[str, int | None], Contract] = {}
    for contract in contracts:
        # A team may state what it expects in several files.
        is_loose = contract.expects and not contract.resource
        first = contract if is_loose else seen.setdefault((contract.name, contract.major), contract)
        # Loose files of a standard have ids of their own, and may belong to many projects.
        harmless = root is None and contract.is_foreign
        if first is not contract:
            (report.warn if harmless else report.error)(
                contract.position,
                f"The contract `{contract.name}` is also defined at {first.position}. "
                "Give one another name or another major version.",
            )
        kept += [contract] if first is contract or harmless else []
    return kept


def _read_file(path: Path, links: Links, report: Report) -> list[Contract]:
    contracts = []
    with report.collecting(), _within_limits(path):
        if schemas := own_schemas(path, default_name(path), links):
            return [_of_schema(schema, None, name, report) for name, schema in schemas.items()]
        documents = load(path)
        if not documents:
            message = "The file is empty. Write a contract in it, or delete it."
            raise problem(Position(display_path(path)), message)
        for document in documents:
            errors = len(report.errors)
            with report.collecting():
                found = read_document(document, default_name(path), links, report)
                contracts += found if len(report.errors) == errors else []
            if report.errors[errors:] and (what := what_it_is(document)):
                report.errors[errors:] = [Diagnostic(document.position, what)]
    return contracts


@contextmanager
def _within_limits(path: Path) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        message = "Its references lead through too many files or definitions. Shorten the chain."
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
        others = entries(stated.get("enforcement"))
        stated["enforcement"] = mapping_of(schema.closed, others | {"columns": "closed"})
    return replace(read_contract(mapping_of(place, stated), name, report), is_foreign=bool(version))


def read_document(document: Node, name: str, links: Links, report: Report) -> list[Contract]:
    if (nodes := standard_contracts(document, name, links, report)) is not None:
        return [replace(read_contract(node, name, report, True), is_foreign=True) for node in nodes]
    if schema := inline_columns(document, links, report):
        return [_of_schema(schema, document, name, report)]
    return [read_contract(main_spelling(document, name, links, report), name, report)]
