"""Columns that a model's SQL has lost or gained, while its contract says nothing of it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from accord.changes.findings import Finding
from accord.contract.model import Contract
from accord.dbt.plan.relations import Relation
from accord.dbt.project.compiled import CompiledProject
from accord.dbt.project.macros import MacroLibrary
from accord.dbt.project.resources import Inventory, read_code
from accord.dbt.project.sketch import HOLE, PARENT, Sketch
from accord.diagnostics import Position, display_path
from accord.markup import shortened

if TYPE_CHECKING:
    from accord.changes.selected import Selected

_UPDATE_AFTER_PARENT = (
    "This model's own file has not changed, so the cause is in a parent or a macro. Undo it there. "
    "Or build the model's parents, and then run `accord import --update` to change this contract."
)


@dataclass
class ProjectSql:
    """The text of one side's SQL models and macros."""

    models: dict[str, str] = field(default_factory=dict)
    """By the name that dbt selects each by, such as `orders` or `orders.v2`."""
    files: dict[str, str] = field(default_factory=dict)
    latest: dict[str, str] = field(default_factory=dict)
    """For each model with versions, the version that a plain ref() leads to."""
    macros: dict[str, str] = field(default_factory=dict)

    def is_read_by_default(self, node_id: str) -> bool:
        """Whether a ref() without a version leads to the model."""
        name = _name(node_id)
        return self.latest.get(name.partition(".")[0], name) == name


def project_sql(inventory: Inventory) -> ProjectSql:
    found = ProjectSql()
    for model in (r for r in inventory.resources.values() if r.kind == "model"):
        for version in model.versions or [None]:
            defining = model.versions[version] if version else model
            name = _name(Relation(model, version).node_id)
            if defining and defining.code and defining.code.suffix == ".sql":
                found.models[name] = read_code(defining.code)
                found.files[name] = display_path(defining.code)
            if version and version == model.latest_version:
                found.latest[model.name] = name
    found.macros = {macro.name: macro.text for macro in MacroLibrary(inventory.project).own}
    return found


def _name(node_id: str) -> str:
    return node_id.split(".", 2)[2]


class _Reader:
    """Works out which columns the models of one side give."""

    def __init__(
        self, sql: ProjectSql, adapter: str, compiled: Callable[[], CompiledProject | None]
    ) -> None:
        self._sql, self._adapter, self._compiled = sql, adapter, compiled
        self._known: dict[str, Selected | None] = {}

    def columns(self, name: str) -> Selected | None:
        name = self._sql.latest.get(name, name)
        if name not in self._known and name in self._sql.models:
            self._known[name] = None  # dbt refuses a cycle, but the gate may meet one.
            self._known[name] = self._read(name)
        return self._known.get(name)

    def _read(self, name: str) -> Selected | None:
        from accord.changes.selected import either, selected

        sketch = Sketch(self._sql.models[name])
        parents, unknowns = sketch.parents, [*sketch.holes, "*" * "".join(sketch.texts).count("*")]

        def parent(table: str) -> Selected | None:
            number = table.removeprefix(PARENT)
            is_ref = table.startswith(PARENT) and number.isdecimal() and int(number) < len(parents)
            found = self.columns(parents[int(number)]) if is_ref else None
            unknowns.extend(found.unknowns if found else [])
            return found

        found = either([selected(text, self._adapter, parent, HOLE) for text in sketch.texts])
        if found.is_whole:
            return found
        # A macro on a line of its own often adds columns, and stops sqlglot from parsing the query.
        # Try again without such lines, to learn the other columns.
        plainer = (re.sub(rf"(?m)^[ \t]*{HOLE}[ \t]*$", "", text) for text in sketch.texts)
        names = either([found, *(selected(t, self._adapter, parent, HOLE) for t in plainer)]).names
        return self._as_compiled(name) or found._replace(names=names, unknowns=tuple(unknowns))

    def _as_compiled(self, name: str) -> Selected | None:
        from accord.changes.selected import selected

        project = self._compiled()
        nodes = project.manifest.named(name.partition(".")[0]) if project else []
        node = next(
            (n for n in nodes if n["unique_id"].split(".", 2)[::2] == ["model", name]), None
        )
        if not (project and node and (sql := project.sql(node)[0])):
            return None
        parents = project.manifest.parents(node["unique_id"])
        tables = [(str(p.get("alias") or p["name"]).lower(), p) for p in parents]

        def parent(table: str) -> Selected | None:
            first, *others = [p for alias, p in tables if alias == table] or [{}]
            is_model = first.get("resource_type") == "model" and not others
            return self.columns(_name(first["unique_id"])) if is_model else None

        found = selected(sql, project.manifest.adapter, parent, HOLE)
        return found._replace(is_compiled=True) if found.is_whole else None


class SqlChange:
    def __init__(
        self,
        old: ProjectSql,
        new: ProjectSql,
        adapters: Sequence[str],
        compiled: Callable[[], CompiledProject | None],
    ) -> None:
        self._old, self._new = old, new
        adapter = adapters[0].lower() if adapters else ""
        self._before = _Reader(old, adapter, lambda: None)
        self._after = _Reader(new, adapter, compiled)

    @cached_property
    def _touched(self) -> set[str]:
        """The models and macros that changed, and those that could pass such a change on."""
        old, new = self._old, self._new
        was, now = old.macros | old.models, new.macros | new.models
        found = {name for name, text in now.items() if was.get(name) != text}
        found |= {own for name, own in new.latest.items() if old.latest.get(name) != own}
        users: dict[str, list[str]] = {}
        for name, text in now.items() if found else ():
            for word in set(re.findall(r"\w+", text)):
                if word in new.macros or "*" in text:
                    users.setdefault(word, []).append(name)
        pending = list(found)
        for name in pending:
            reached = set(users.get(name.partition(".")[0], ())) - found
            found |= reached
            pending += reached
        return found

    def findings(self, old: Contract, new: Contract, node_ids: Sequence[str]) -> Iterator[Finding]:
        """`node_ids` are those of the model before and after."""
        was, now = map(_name, node_ids)
        if now not in self._touched or not (after := self._after.columns(now)):
            return
        before = self._before.columns(was)
        if before is None:
            return
        known = {column.name.lower() for column in (*old.columns, *new.columns)}
        gained = [name for name in after.names if name not in known and name not in before.names]
        # If only some columns are known, a missing name proves little. Report it only if a new name
        # has come and the unknown parts of the SQL are unchanged.
        if not (after.is_whole or (gained and before.unknowns == after.unknowns)):
            return
        promised = {column.name.lower() for column in old.columns}
        if before.is_whole or not after.is_compiled:
            promised &= set(before.names)
        lost = [
            column.name
            for column in new.columns
            if column.name.lower() in promised.difference(after.names) and not column.optional
        ]
        place = Position(self._new.files[now])
        listed = ", ".join(f"`{name}`" for name in shortened(gained, 5))
        is_inherited = self._old.models.get(was) == self._new.models[now]
        remedy = _UPDATE_AFTER_PARENT if is_inherited else ""
        for name in lost:
            subject = f"The SQL of {now} no longer gives `{name}`, which the contract promises"
            instead = f". It now gives {listed}" if gained else ""
            yield Finding("column-missing-in-sql", place, subject + instead, name, remedy=remedy)
        if gained and not lost and before.is_whole and new.enforcement.get("columns") == "closed":
            subject = f"The SQL of {now} now gives {listed}, which the contract does not allow"
            yield Finding("column-only-in-sql", place, subject, remedy=remedy)
