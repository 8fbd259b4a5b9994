"""A resource's dbt configuration, from dbt_project.yml, its YAML entry and its code."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from accord.dbt.editing.draft import Draft
from accord.dbt.project.project import DbtProject, as_mapping
from accord.dbt.project.resources import Resource, read_code
from accord.dbt.project.templates import UNKNOWN, config_calls, has_jinja, snapshot_blocks
from accord.diagnostics import Position, display_path

_ALSO_BESIDE_CONFIG = ("group", "access")


class ConfigLevel(IntEnum):
    """Where a setting comes from. A later member overrides an earlier one."""

    DEFAULT = 0
    PROJECT = 1
    YAML = 2
    CODE = 3


@dataclass(frozen=True)
class Setting:
    value: Any
    origin: ConfigLevel
    position: Position | None = None


def _project_layers(
    project: DbtProject, resource: Resource, path: tuple[str, ...]
) -> list[dict[str, Any]]:
    """The blocks of dbt_project.yml that apply to a resource, from the widest to the narrowest."""
    block = as_mapping(project.data.get(f"{resource.kind}s"))
    blocks = [block]
    for step in (resource.project.name, *path):
        block = as_mapping(block.get(step))
        blocks.append(block)
    return [{key.lstrip("+").strip(): value for key, value in b.items()} for b in blocks]


class Config:
    def __init__(self, resource: Resource, version: str | None) -> None:
        defining = (resource.versions.get(version) if version else None) or resource
        self.code = defining.code
        name = resource.name.split(".", 1) if resource.kind == "source" else [resource.name]
        self.path = (*defining.folders, *name, *([f"v{version}"] if version else []))
        self._settings: dict[str, list[Setting]] = {}
        project = resource.project
        self._add_project(project, resource)
        entries = [resource.source, resource.entry]
        if version and resource.entry is not None:
            versions = resource.entry.items("versions", "v")
            entries += [versions.item(version)] if versions.index(version) is not None else []
        for entry in entries:
            if entry is not None and resource.file:
                config = Draft(entry.node_of("config"))
                beside = [(entry, key) for key in _ALSO_BESIDE_CONFIG if key in entry]
                for holder, key in (*beside, *((config, key) for key in config)):
                    place = resource.file.position(holder.node_of(key))
                    self._add(key, Setting(holder.get(key), ConfigLevel.YAML, place))
        if self.code and self.code.suffix == ".sql":
            sql = read_code(self.code)
            sql = (
                snapshot_blocks(sql).get(resource.name, "") if resource.kind == "snapshot" else sql
            )
            for key, (value, line) in config_calls(sql).items():
                self._add(
                    key, Setting(value, ConfigLevel.CODE, Position(display_path(self.code), line))
                )
        if project.parent:
            # The installing project overrides all that a package says.
            self._add_project(project.parent, resource)

    def _add_project(self, project: DbtProject, resource: Resource) -> None:
        for layer in _project_layers(project, resource, self.path):
            for key, value in layer.items():
                self._add(key, Setting(value, ConfigLevel.PROJECT, project.position))

    def _add(self, key: str, setting: Setting) -> None:
        self._settings.setdefault(key, []).append(setting)

    def every(self, key: str) -> list[Any]:
        """A key's values from every place, as written. Hooks need this, since dbt adds them up."""
        return [setting.value for setting in self._settings.get(key, [])]

    def in_code(self, key: str) -> Setting | None:
        """What the resource's config() call gives, with any Jinja in its text left as it is."""
        return next((s for s in self._settings.get(key, []) if s.origin is ConfigLevel.CODE), None)

    def get(self, key: str, inner: str | None = None, default: Any = None) -> Setting:
        """The setting in force. `inner` picks one key of a mapping, such as contract.enforced."""
        given = self._settings.get(key, [])
        if "*" in self._settings and not any(s.origin is ConfigLevel.CODE for s in given):
            return self._settings["*"][-1]
        for setting in reversed(given):
            value = setting.value
            if inner and value is not UNKNOWN:
                value = as_mapping(value).get(inner)
            if value is not None:
                return Setting(
                    UNKNOWN if has_jinja(value) else value, setting.origin, setting.position
                )
        return Setting(default, ConfigLevel.DEFAULT)
