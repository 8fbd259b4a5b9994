"""Finds contract files and reads them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from accord.contract.model import Contract
from accord.diagnostics import Position, Report, display_path, problem
from accord.formats.native.contract import read_contract
from accord.yamltree.parse import load

SUFFIXES = (".yml", ".yaml", ".json")


def find_files(paths: Iterable[Path]) -> list[Path]:
    """Folders are searched recursively, past hidden files and folders."""
    found: dict[str, Path] = {}
    for path in paths:
        if not path.exists():
            raise problem(None, f"`{display_path(path)}` does not exist. Check the path.")
        for file in _walk(path) if path.is_dir() else [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _walk(folder: Path) -> Iterable[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if name.lower().endswith(SUFFIXES) and not name.startswith("."):
                yield Path(parent, name)


def default_name(path: Path) -> str:
    if path.stem.lower() not in ("contract", "schema"):
        return path.stem
    folders = (parent.name for parent in Path(os.path.abspath(path)).parents)
    return next(name for name in folders if not re.fullmatch(r"[vV]\d+", name)) or path.stem


def read_contracts(paths: Iterable[Path], report: Report) -> list[Contract]:
    """The valid contracts. What is wrong with the others goes to the report."""
    contracts: dict[tuple[str, int | None], Contract] = {}
    for path in find_files(paths):
        for contract in _read_file(path, report):
            first = contracts.setdefault((contract.name, contract.major), contract)
            if first is not contract:
                report.error(
                    contract.position,
                    f"The contract `{contract.name}` is also defined at {first.position}. "
                    "Give one another name or another major version.",
                )
    return list(contracts.values())


def _read_file(path: Path, report: Report) -> list[Contract]:
    contracts = []
    with report.collecting():
        documents = load(path)
        if not documents:
            message = "The file is empty. Write a contract in it, or delete it."
            raise problem(Position(display_path(path)), message)
        for document in documents:
            errors = len(report.errors)
            contract = read_contract(document, default_name(path), report)
            if len(report.errors) == errors:
                contracts.append(contract)
    return contracts
