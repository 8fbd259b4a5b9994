"""Where each contract's file looks for definitions. Nothing is read until a file needs one."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import chain
from pathlib import Path

from accord.diagnostics import InputError, display_path
from accord.formats.folders import (
    enclosing_contracts,
    files_in,
    find_files,
    lies_under,
    project_folders,
)
from accord.formats.native.definitions import DEFINITIONS, Definition, Definitions, Shelf
from accord.formats.native.sharing import check_keys, section_of
from accord.formats.shared.building import pairs_of
from accord.yamltree.nodes import Node
from accord.yamltree.parse import MAX_CONTRACT_BYTES, load_bytes, read_bytes

Paths = tuple[Path, ...]


def _sections(file: Path) -> list[Node]:
    """Each document's `definitions`. Most files lack the word, and are not parsed."""
    try:
        content = read_bytes(file, MAX_CONTRACT_BYTES)
    except InputError:
        return []
    # Without its zero bytes, the word is the same in UTF-16 and UTF-32.
    if file.suffix == ".proto" or DEFINITIONS.encode() not in content.replace(b"\0", b"").lower():
        return []
    return list(filter(None, map(section_of, load_bytes(content, display_path(file)))))


def holds_definitions(file: Path) -> bool:
    with suppress(InputError):
        return bool(_sections(file))
    return False


class Library:
    """Finds the definitions that the files under some paths can use.

    `is_whole` says that the paths hold all of a project's contracts. When two paths are compared,
    each side names the other as `without`, so as not to use its definitions. `last` gives files to
    search when all others lack a name.
    """

    def __init__(
        self,
        paths: Iterable[Path],
        *,
        is_whole: bool = False,
        project_dir: Path | None = None,
        without: Iterable[Path] = (),
        last: Callable[[], list[Path]] = list,
    ) -> None:
        self._paths = tuple(Path(os.path.abspath(path)) for path in paths)
        self._is_whole = is_whole
        self._project_dir = Path(os.path.abspath(project_dir or Path.cwd()))
        self._without = tuple(without)
        self._last = last
        self._shelf = cache(self._read_shelf)
        self._project = cache(project_folders)
        self._known: dict[Path | None, Definitions] = {}

    def definitions(self, file: Path) -> Definitions:
        """The definitions that a file can use, which are the same for all files of a folder."""
        folder = None if self._is_whole else Path(os.path.abspath(file)).parent
        if folder not in self._known:
            self._known[folder] = Definitions(partial(self._shelves, folder), check_keys)
        return self._known[folder]

    @cached_property
    def has_definitions(self) -> bool:
        return any(map(holds_definitions, chain(*self._given.values())))

    def neighbours(self) -> list[Path]:
        """The other contract files of the paths' project or folder."""
        homes = (self._places(folder)[0] for folder in self._given)
        loose = (folder for folder in self._given if not self._project(folder))
        return self._others([*homes, *map(enclosing_contracts, loose)])

    def within_reach(self) -> list[Path]:
        """The other files whose definitions the paths can use."""
        return self._others(paths for folder in self._given for paths in self._places(folder))

    def _others(self, places: Iterable[Sequence[Path]]) -> list[Path]:
        files = self._files(list(dict.fromkeys(chain(*places))))
        given = set(map(os.path.realpath, chain(*self._given.values())))
        return [file for file in files if os.path.realpath(file) not in given]

    @cached_property
    def _given(self) -> dict[Path, list[Path]]:
        """The files under the paths, by folder."""
        by_folder: dict[Path, list[Path]] = {}
        for file in find_files(self._paths):
            by_folder.setdefault(file.parent, []).append(file)
        return by_folder

    def _shelves(self, folder: Path | None) -> list[Callable[[], Shelf]]:
        places = [self._paths] if folder is None else self._places(folder)
        shelves: list[Callable[[], Shelf]] = [partial(self._shelf, paths) for paths in places]
        return [*shelves, cache(lambda: self._shelf(tuple(self._last())))]

    def _places(self, folder: Path) -> list[Paths]:
        """Where a folder's files look for definitions, the nearest first.

        A copy of some contracts inside a project uses its own definitions before the project's.
        """
        given = self._given.get(folder, [])
        for start in (folder, self._project_dir):
            project = tuple(self._project(start))
            if all(lies_under(path, project) for path in given or [folder]):
                # A search of the project skips hidden files, but the user may have named one.
                return [project, tuple(given)]
        above = [path for path in self._paths if folder.is_relative_to(path)]
        home = tuple(above[:1]) or (*files_in(folder), *given)
        return [home, self._paths, tuple(self._project(folder) or enclosing_contracts(folder))]

    def _files(self, paths: Sequence[Path]) -> list[Path]:
        files = find_files(paths)
        if not self._without:
            return files
        # One of the two paths that are compared may hold the other.
        own = [path for path in self._paths if lies_under(path, self._without)]
        return [f for f in files if not lies_under(f, self._without) or lies_under(f, own)]

    def _read_shelf(self, paths: Paths) -> Shelf:
        shelf = Shelf()
        for file in self._files(paths):
            try:
                for key, body in chain(*map(pairs_of, _sections(file))):
                    shelf.add(Definition(key, body))
            except InputError as error:
                shelf.unreadable += error.diagnostics
        return shelf
