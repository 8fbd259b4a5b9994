"""Reads the contracts in a checkout of another repository, for `lint --producer`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from accord.changes.expectations import as_built
from accord.contract.model import Contract
from accord.dbt.plan.relations import Relations
from accord.dbt.project.project import PROJECT_FILE, DbtProject
from accord.dbt.project.resources import Inventory
from accord.dbt.project.settings import SETTINGS_FILE, read_settings
from accord.diagnostics import InputError, Report, display_path, problem
from accord.formats.files import read_contracts

_MARKS = (PROJECT_FILE, SETTINGS_FILE)


def read_producer(path: Path) -> list[Contract]:
    """The producer's warnings, its style and its other consumers are left to its own CI."""
    report, path = Report(), Path(os.path.abspath(path))
    if not _is_project(path):
        _refuse_inner_projects(path)
    root: Path | None
    if _is_project(path) or (path / "contracts").exists():
        root = path
        contracts = read_contracts(read_settings(root).contract_folders(root), report, root)
    else:
        root = _project_with_contracts_in(path)
        contracts = read_contracts([path], report)
    report.stop_on_errors()
    return _as_built_in(root, contracts) if root else contracts


def _is_project(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _MARKS)


def _refuse_inner_projects(folder: Path) -> None:
    marks = (mark for name in _MARKS for mark in folder.rglob(name))
    inner = sorted({mark.parent for mark in marks}, key=lambda found: (len(found.parts), found))
    if inner:
        choices = " or ".join(f"`--producer {display_path(found)}`" for found in inner[:3])
        message = f"`{display_path(folder)}` is not the producer's dbt project, but holds one."
        raise problem(None, f"{message} Give {choices}.")


def _project_with_contracts_in(path: Path) -> Path | None:
    """The project whose contract folders hold this path.

    The nearest project above the path may not be it: a producer's checkout often lies inside the
    consumer's own project.
    """
    root = next(filter(_is_project, path.parents), None)
    folders = read_settings(root).contract_folders(root) if root else []
    return root if any(path.is_relative_to(folder) for folder in folders) else None


def _as_built_in(root: Path, contracts: Sequence[Contract]) -> list[Contract]:
    """Adds the project's defaults to the contracts that state `access`. No others need them."""
    settings, relations = read_settings(root), None
    if (root / PROJECT_FILE).is_file() and any(c.access and not c.relation.kind for c in contracts):
        with suppress(InputError):
            inventory = Inventory(DbtProject(root), Report(), frozenset())
            relations = Relations(inventory, contracts, Report(), True)
    return [
        as_built(c, settings, relations.kind_covered_by(c) if relations else c.relation.kind)
        if c.access and not c.expects
        else c
        for c in contracts
    ]
