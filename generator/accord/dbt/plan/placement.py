"""Whether dbt builds a contract's relation, and where, as far as the project's files tell."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from accord.contract.model import Contract
from accord.dbt.plan.relations import Relation, Relations
from accord.dbt.project.project import DbtProject
from accord.dbt.project.resources import read_code
from accord.dbt.project.templates import UNKNOWN, config_logic, has_jinja, macros_in, names_called
from accord.diagnostics import Position, display_path

# Each part of a relation's place, with the settings that give it.
_KEYS = {
    "enabled": ("enabled",),
    "materialized": ("materialized",),
    "database": ("target_database", "database", "project", "catalog"),
    "schema": ("target_schema", "schema", "dataset"),
    "name": ("alias",),
}
_NAMING_MACROS = ("generate_database_name", "generate_schema_name", "generate_alias_name")


@dataclass(frozen=True)
class Computed:
    """A value that only dbt can work out. Two are equal if their Jinja, macros and vars are."""

    logic: str

    def __str__(self) -> str:
        return "set by Jinja"


class PlaceSetting(NamedTuple):
    value: Any
    position: Position | None = None


@dataclass(frozen=True)
class Placement:
    node_id: str
    kind: str
    parts: Mapping[str, PlaceSetting]
    naming: str = field(repr=False)
    """The project's own macros that turn these parts into a relation's name."""
    access: Any = None
    """The model's `access` by the project's own files, ignoring the contract."""

    @property
    def project(self) -> str:
        return self.node_id.split(".")[1]

    @property
    def address(self) -> tuple[Any, ...]:
        where = (self.parts[key].value for key in ("database", "schema", "name"))
        return (self.kind == "source", *where)


def placements(relations: Relations) -> Iterator[tuple[Contract, Placement]]:
    """Each contract's placement. A contract without a relation is left out, and `lint` says why."""
    logic = _Logic(relations.inventory.project)
    for relation, contract in relations.contracts.items():
        parts = {part: _first(relation, keys, logic) for part, keys in _KEYS.items()}
        resource = relation.resource
        if resource.kind == "source":
            parts |= _of_source(relation, logic)
        elif parts["name"].value is None:
            suffix = f"_v{relation.version}" if relation.version else ""
            name = relations.new_versions.get(relation) or resource.name + suffix
            parts["name"] = PlaceSetting(name)
        naming = "" if resource.kind == "source" else logic.naming
        access = _setting(relation, "access", logic).value
        yield contract, Placement(relation.node_id, resource.kind, parts, naming, access)


def _of_source(relation: Relation, logic: _Logic) -> Iterator[tuple[str, PlaceSetting]]:
    resource = relation.resource
    source, table = resource.name.split(".", 1)
    for part, entry, keys, default in (
        ("database", resource.source, _KEYS["database"], None),
        ("schema", resource.source, _KEYS["schema"], source),
        ("name", resource.entry, ("identifier",), table),
    ):
        assert entry is not None and resource.file
        key = next((key for key in keys if key in entry), None)
        value = entry.get(key) if key else default
        place = resource.file.position(entry.node_of(key)) if key else None
        yield part, PlaceSetting(logic.behind(str(value)) if has_jinja(value) else value, place)


def _first(relation: Relation, keys: Sequence[str], logic: _Logic) -> PlaceSetting:
    found = (_setting(relation, key, logic) for key in keys)
    return next((part for part in found if part.value is not None), PlaceSetting(None))


def _setting(relation: Relation, key: str, logic: _Logic) -> PlaceSetting:
    config = relation.config
    setting, path = config.get(key), config.code
    code = read_code(path) if path and path.suffix != ".csv" else ""
    plain = PlaceSetting(setting.value, setting.position)
    if path and path.suffix == ".py":
        return _in_python(code, key, display_path(path)) or plain
    setters = (name for name, macro in logic.configuring if key in macro.settings)
    macros = sorted(name for name in setters if name in code and name in names_called(code))
    if setting.value is not UNKNOWN and not macros:
        return plain
    stated, local = config_logic(code, key)
    text = f"{config.every(key)} {stated} {macros}"
    return PlaceSetting(logic.behind(text, local), setting.position)


def _in_python(code: str, key: str, file: str) -> PlaceSetting | None:
    """A setting in a Python model's `dbt.config()`, where dbt allows only literals."""
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "dbt.config":
                for given in (given for given in node.keywords if given.arg == key):
                    return PlaceSetting(ast.literal_eval(given.value), Position(file, given.lineno))
    return None


class _Logic:
    """The project's macros and vars, which Jinja in a setting may lead to."""

    def __init__(self, project: DbtProject) -> None:
        files = (
            file for top in project.paths("macro-paths", "macros") for file in top.rglob("*.sql")
        )
        self.macros = {name: m for file in files for name, m in macros_in(read_code(file)).items()}
        self.configuring = [(name, m) for name, m in self.macros.items() if m.settings]
        self.definitions = {name: repr(value) for name, value in project.variables.items()}
        self.definitions |= {name: macro.logic for name, macro in self.macros.items()}

    @cached_property
    def naming(self) -> str:
        return self.behind(" ".join(n for n in self.macros if n.endswith(_NAMING_MACROS))).logic

    def behind(self, text: str, local: Mapping[str, str] | None = None) -> Computed:
        """The text, together with every macro and var that it uses, directly or not."""
        definitions, found, pending = {**self.definitions, **(local or {})}, {"": text}, [text]
        for current in pending:
            for word in (set(re.findall(r"\w+", current)) & definitions.keys()) - found.keys():
                found[word] = definitions[word]
                pending.append(found[word])
        return Computed(" ".join(repr(sorted(found.items())).replace("\\n", " ").split()))
