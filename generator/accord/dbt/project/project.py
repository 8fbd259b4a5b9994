"""dbt_project.yml and profiles.yml."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from accord.dbt.project.templates import UNKNOWN, render
from accord.diagnostics import Position, display_path, problem
from accord.yamltree.nodes import to_data
from accord.yamltree.parse import load

PROJECT_FILE = "dbt_project.yml"


def as_mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _read(path: Path) -> dict[str, Any]:
    documents = load(path)
    return as_mapping(to_data(documents[0])) if documents else {}


def find_root(project_dir: Path | None) -> Path:
    """Like dbt, looks in the current folder and then in its parents."""
    here = Path(os.path.abspath(project_dir or Path.cwd()))
    for folder in [here] if project_dir else [here, *here.parents]:
        if (folder / PROJECT_FILE).is_file():
            return folder
    fix = "Run accord inside a dbt project, or give --project-dir."
    raise problem(None, f"There is no {PROJECT_FILE} in {here}. {fix}")


class DbtProject:
    def __init__(
        self,
        root: Path,
        profiles_dir: Path | None = None,
        target: str | None = None,
        parent: DbtProject | None = None,
    ) -> None:
        self.root = root
        self.profiles_dir = profiles_dir
        self.target = target
        self.parent = parent
        """The project that installs this one as a package."""
        self.position = Position(display_path(root / PROJECT_FILE))
        self.data = _read(root / PROJECT_FILE)
        self.name = str(self.data.get("name", ""))
        own_profile = os.environ.get("DBT_PROFILE") or render(self.data.get("profile"), {})
        self.profile_name: Any = parent.profile_name if parent else own_profile

    def paths(self, key: str, default: str) -> list[Path]:
        given = self.data.get(key, default)
        paths = []
        for value in given if isinstance(given, list) else [given]:
            path = render(value, {"profile_name": self.profile_name, "name": self.target})
            if path is UNKNOWN and not self.parent:
                fix = "Set the environment variables that it uses, or give them defaults."
                raise problem(self.position, f"Accord can't work out `{key}`. {fix}")
            paths.append(self.root / str(path))
        return paths

    @property
    def target_folder(self) -> Path:
        stated = os.environ.get("DBT_ENGINE_TARGET_PATH") or os.environ.get("DBT_TARGET_PATH")
        return self.root / stated if stated else self.paths("target-path", "target")[0]

    @property
    def accords_target_folder(self) -> Path:
        """Where dbt writes when Accord runs it, so that `dbt retry` and `--state` see no change."""
        return self.target_folder / "accord_dbt"

    @property
    def variables(self) -> dict[str, Any]:
        stated = as_mapping(self.data.get("vars"))
        return stated | as_mapping(stated.get(self.name))

    @cached_property
    def packages_folder(self) -> Path:
        return self.paths("packages-install-path", "dbt_packages")[0]

    def packages(self) -> Iterator[DbtProject]:
        for file in sorted(self.packages_folder.glob(f"*/{PROJECT_FILE}")):
            yield DbtProject(file.parent, parent=self)

    def dependencies(self, key: str) -> list[Any]:
        """The `packages` or `projects` that the project lists."""
        files = (self.root / name for name in ("packages.yml", "dependencies.yml"))
        lists = (_read(file).get(key) for file in files if file.is_file())
        return [item for listed in lists if isinstance(listed, list) for item in listed]

    @cached_property
    def other_projects(self) -> dict[str, OtherProject]:
        """The other projects whose public models this project may read, by their names."""
        file = self.root / "dependencies.yml"
        listed = (_read(file).get("projects") if file.is_file() else None) or []
        names = (
            [as_mapping(item).get("name") for item in listed] if isinstance(listed, list) else []
        )
        if listed and not (names and all(names)):
            message = "Give each of the `projects` a `name`, as in `projects: [{name: finance}]`."
            raise problem(Position(display_path(file)), message)
        return {str(name): OtherProject(str(name), self) for name in names}

    @property
    def lacks_packages(self) -> bool:
        """Whether the project lists packages other than Accord, and has none installed."""
        listed = self.dependencies("packages")
        return any("accord" not in str(item).lower() for item in listed) and not any(
            self.packages()
        )

    @property
    def lists_accord(self) -> bool:
        """Whether the dbt package is installed, or at least asked for."""
        files = (self.root / name for name in ("packages.yml", "dependencies.yml"))
        return (
            self.name == "accord"
            or any(b"accord" in file.read_bytes().lower() for file in files if file.is_file())
            or any(package.name == "accord" for package in self.packages())
        )

    @cached_property
    def profile_targets(self) -> dict[str, Any]:
        """The profile's outputs, by their names."""
        folders = [self.profiles_dir] if self.profiles_dir else [self.root, Path.cwd()]
        folders += [] if self.profiles_dir else [Path(os.path.expanduser("~/.dbt"))]
        for file in (folder / "profiles.yml" for folder in folders):
            if file.is_file() and (profile := _read(file).get(self.profile_name)):
                return as_mapping(as_mapping(profile).get("outputs"))
        return {}

    @cached_property
    def profile_adapters(self) -> list[str]:
        """The adapters of all the profile's targets, so that one generated file serves each."""
        outputs = self.profile_targets.values()
        types = (render(as_mapping(output).get("type"), {}) for output in outputs)
        return sorted({name for name in types if isinstance(name, str)})

    @cached_property
    def has_ducklake(self) -> bool:
        """Whether some target can write to a DuckLake, as its own database or an attached one."""
        for output in map(as_mapping, self.profile_targets.values()):
            attached = output.get("attach")
            for database in [output, *(attached if isinstance(attached, list) else [])]:
                if _is_writable_ducklake(as_mapping(database)):
                    return True
        return False


def _is_writable_ducklake(database: dict[str, Any]) -> bool:
    path = database.get("path")
    # The scheme may stand before an env_var that is not set here.
    is_named = "ducklake:" in f"{path} {render(path, {})}".lower()
    is_ducklake = is_named or database.get("is_ducklake") or database.get("type") == "ducklake"
    is_read_only = database.get("read_only") or as_mapping(database.get("options")).get("read_only")
    return bool(is_ducklake) and is_read_only is not True


class OtherProject(DbtProject):
    """A project in dependencies.yml. Its files are elsewhere, and no setting here applies to it."""

    def __init__(self, name: str, reader: DbtProject) -> None:
        self.name, self.data, self.parent = name, {}, None
        self.position = Position(display_path(reader.root / "dependencies.yml"))
