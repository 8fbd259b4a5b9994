"""Finds a project's models, seeds, snapshots and sources without running dbt."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from accord.dbt.editing.draft import Draft
from accord.dbt.editing.file import YamlFile
from accord.dbt.project.project import DbtProject
from accord.dbt.project.templates import render, snapshot_blocks
from accord.diagnostics import Report

GENERATED_MODEL = "-- Written by `accord generate` from a contract. Edit that, not this file."
GENERATED_MACROS = (
    "{# Written by `accord generate`, which removes this file when no contract needs it."
)
WAIT_MARK = "{# accord #}"
"""Ends the hook that makes a model wait, so that it is not taken for one of the user's."""
OVERRIDES_FILE = "accord_overrides.sql"
_YAML = (".yml", ".yaml")
_CODE = {"model": (".sql", ".py"), "seed": (".csv",), "snapshot": (".sql",), "macro": ()}


@dataclass(eq=False)
class Resource:
    kind: str
    name: str
    """The resource's name. For a source, it is `source.table`."""
    project: DbtProject
    folders: tuple[str, ...] = ()
    """The path below the resource folder, by which dbt_project.yml configures it."""
    code: Path | None = None
    file: YamlFile | None = None
    entry: Draft | None = None
    source: Draft | None = None
    versions: dict[str, Resource | None] = field(default_factory=dict)
    """Each declared version, with the file that defines it."""
    held_version: str | None = None
    """If Accord adds versions: the version that a plain ref() read before, and must still read."""

    @property
    def latest_version(self) -> str | None:
        """The version that a ref() without a version reads."""
        stated = None if self.entry is None else self.entry.get("latest_version")
        return str(stated) if stated is not None else self.held_version or self.highest_version

    @property
    def highest_version(self) -> str | None:
        return max(self.versions, key=version_order, default=None)


def version_order(version: str) -> tuple[float, str]:
    try:
        return float(version), ""
    except ValueError:
        return 0, version


def read_code(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


class Inventory:
    def __init__(self, project: DbtProject, report: Report, skip: frozenset[Path]) -> None:
        self.project = project
        self.files: dict[Path, YamlFile] = {}
        self.resources: dict[tuple[str, str], Resource] = {}
        self.generated_files: set[Path] = set()
        self.without_code: dict[tuple[str, str], Resource] = {}
        """Entries with no file of their name, such as `orders` beside only orders_v2.sql."""
        self._report = report
        ignored = _ignore_rules(project)
        found: dict[str, tuple[Path, tuple[str, ...]]] = {}
        for kind, suffixes in _CODE.items():
            for top in project.paths(f"{kind}-paths", f"{kind}s"):
                for path, folders in _walk(top, ignored):
                    if path.suffix in _YAML and path not in skip:
                        found.setdefault(os.path.realpath(path), (path, folders))
                    elif path.suffix in suffixes:
                        self._add_code(kind, path, folders)
        tests = (
            path
            for top in project.paths("test-paths", "tests")
            for path in top.rglob("accord_*.sql")
        )
        self.generated_files.update(p for p in tests if read_code(p).startswith(GENERATED_MODEL))
        overrides = (top / OVERRIDES_FILE for top in project.paths("macro-paths", "macros"))
        self.generated_files.update(
            path for path in overrides if read_code(path).startswith(GENERATED_MACROS)
        )
        for path, folders in found.values():
            with report.collecting():
                self.files[path] = YamlFile(path)
                self._add_entries(self.files[path], folders)
        for resource in list(self.resources.values()):
            self._claim_versions(resource)

    def _add_code(self, kind: str, path: Path, folders: tuple[str, ...]) -> None:
        is_snapshot = kind == "snapshot"
        if path.name.endswith(("_valid.sql", "_rejected.sql")) and read_code(path).startswith(
            GENERATED_MODEL
        ):
            self.generated_files.add(path)
        for name in snapshot_blocks(read_code(path)) if is_snapshot else [path.stem]:
            place = (*folders, path.stem) if is_snapshot else folders
            self.resources[kind, name] = Resource(kind, name, self.project, place, path)

    def _add_entries(self, file: YamlFile, folders: tuple[str, ...]) -> None:
        for kind in ("model", "seed", "snapshot"):
            entries = file.draft.items(f"{kind}s")
            for name in entries.names:
                self._attach(kind, name, file, folders, entries.item(name))
        sources = file.draft.items("sources")
        for source in sources.names:
            tables = sources.item(source).items("tables")
            for table in tables.names:
                name = f"{render(source, {})}.{render(table, {})}"
                resource = self._attach("source", name, file, folders, tables.item(table))
                resource.source = sources.item(source)

    def _attach(
        self, kind: str, name: str, file: YamlFile, folders: tuple[str, ...], entry: Draft
    ) -> Resource:
        resource = self.resources.get((kind, name)) or Resource(kind, name, self.project, folders)
        if resource.file and not self.project.parent:
            first = resource.file.position(
                resource.entry.node if resource.entry is not None else None
            )
            message = f"`{name}` also has an entry at {first}, and dbt allows one. Merge them."
            self._report.error(file.position(entry.node), message)
        resource.file, resource.entry = file, entry
        if kind == "source" or "relation" in entry or "versions" in entry:
            self.resources[kind, name] = resource
        elif (kind, name) not in self.resources:
            self.without_code[kind, name] = resource
        return resource

    def _claim_versions(self, model: Resource) -> None:
        if model.kind != "model" or model.entry is None:
            return
        versions = model.entry.items("versions", "v")
        model.versions = dict.fromkeys(versions.names)
        for version in versions.names:
            stem = versions.item(version).get("defined_in") or f"{model.name}_v{version}"
            self.claim_version(model, version, str(stem))

    def claim_version(self, model: Resource, version: str, stem: str) -> None:
        """Makes a model's file a version of `model`, so that it is no longer a model of its own."""
        own = self.resources.pop(("model", stem), None) if stem != model.name else None
        model.versions[version] = own or (model if model.code else None)

    def entry_of(self, resource: Resource) -> Draft:
        """The resource's YAML entry. If it has none, a new entry goes in a file beside its code."""
        if resource.entry is None:
            code = resource.code or next(v.code for v in resource.versions.values() if v and v.code)
            path = code.with_name(f"{resource.name}.yml")
            file = self.files[path] = self.files.get(path) or YamlFile(path)
            resource.file = file
            resource.entry = file.draft.items(f"{resource.kind}s").item(resource.name)
        return resource.entry


def _ignore_rules(project: DbtProject) -> Callable[[Path], bool]:
    file = project.root / ".dbtignore"
    if not file.is_file():
        return lambda path: False
    from pathspec import GitIgnoreSpec

    rules = GitIgnoreSpec.from_lines(read_code(file).splitlines())
    return lambda path: rules.match_file(os.path.relpath(path, project.root))


def _raise(error: OSError) -> None:
    raise error


def _walk(top: Path, ignored: Callable[[Path], bool]) -> Iterator[tuple[Path, tuple[str, ...]]]:
    for parent, folders, names in os.walk(top, onerror=_raise) if top.is_dir() else ():
        folders.sort()
        below = Path(parent).relative_to(top).parts
        for name in sorted(names):
            if not name.startswith((".", "#", "~")) and not ignored(path := Path(parent, name)):
                yield path, below
