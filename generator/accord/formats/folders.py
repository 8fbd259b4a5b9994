"""Which files are among the contracts, in a folder or in the project that a path belongs to."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from accord.contract.values import NAME, list_of
from accord.diagnostics import Position, display_path, problem
from accord.formats.shared.building import lookup
from accord.yamltree.parse import load

_SETTINGS_FILE, _DEFAULT_FOLDER = "accord.yml", "contracts"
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
    """The contract files under a folder.

    Anything that can't be listed is an error, since a contract that goes unseen would lose its
    tests.
    """
    if (real := os.path.realpath(folder)) in seen:
        return
    seen.add(real)
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    for path in paths:
        if not path.exists():
            message = (
                "This symbolic link leads nowhere, so Accord may be missing some contracts. "
                "Restore its target, or delete the link."
            )
            raise problem(Position(display_path(path)), message)
    yield from (
        path for path in paths if path.name.lower().endswith(SUFFIXES) and not path.is_dir()
    )
    for inner in filter(Path.is_dir, paths):
        yield from _walk(inner, seen)


def files_in(folder: Path) -> list[Path]:
    """The files directly in a folder. Subfolders are skipped, since it may be a home folder."""
    with suppress(OSError):
        names = (path for path in folder.iterdir() if path.name.lower().endswith(SUFFIXES))
        return sorted(path for path in names if not path.name.startswith(".") and path.is_file())
    return []


def project_folders(folder: Path) -> list[Path]:
    """The contract paths of the nearest project at or above an absolute path."""
    for root in (folder, *folder.parents):
        settings = root / _SETTINGS_FILE
        if settings.is_file() or (root / "dbt_project.yml").is_file():
            documents = load(settings) if settings.is_file() else []
            stated = lookup(documents[0], "contract_paths") if documents else None
            names = list_of(NAME).read(stated) if stated else (_DEFAULT_FOLDER,)
            return [Path(os.path.normpath(root / name)) for name in names if (root / name).exists()]
    return []


def enclosing_contracts(folder: Path) -> list[Path]:
    """The nearest enclosing folder called `contracts`, for a repository without a project."""
    return [path for path in (folder, *folder.parents) if path.name == _DEFAULT_FOLDER][:1]


def lies_under(file: Path | str, paths: Iterable[Path]) -> bool:
    spellings = (os.path.abspath, os.path.realpath)
    return any(Path(spelt(file)).is_relative_to(spelt(p)) for p in paths for spelt in spellings)
