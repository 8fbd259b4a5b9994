"""The tables of a `.sql` file as columns and rules."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from accord.contract.origin import Origin
from accord.contract.values import items_of, squash, text_of
from accord.diagnostics import Position, Report, display_path, problem, suggest
from accord.formats.native.contract import read_contract
from accord.formats.registry import Schema, SchemaFile, with_notes
from accord.formats.shared.building import external, mapping_of, node_of, rule_of, values_by_key
from accord.formats.shared.constraints import type_of
from accord.formats.shared.notes import Notes, from_comment
from accord.formats.sql.checks import can_hold_nan, sqlglot_dialect
from accord.formats.sql.columns import column_keys
from accord.formats.sql.conditions import Conditions
from accord.formats.sql.database import SqlDatabase
from accord.formats.sql.script import likely_dialect, statements
from accord.formats.sql.table import Constraint, SqlTable
from accord.yamltree.nodes import Node
from accord.yamltree.parse import MAX_CONTRACT_BYTES, decode, read_bytes


def table_schemas(path: Path, name: str) -> dict[str, Schema]:
    file = _SqlFile(path)
    named = file.by_name()
    return {key if len(named) > 1 else name: file.schema(table) for key, table in named.items()}


def chosen_table(wanted: SchemaFile) -> Schema:
    """The table that a `schema_ref` means. Errors in the file's other tables are ignored."""
    file = _SqlFile(wanted.path)
    named = file.by_name()
    if wanted.part:
        part = wanted.part.lower()
        choices = [table for key, table in file.tables.items() if part in (key[1], ".".join(key))]
    elif len(named) == 1:
        choices = list(named.values())
    else:
        contract = squash(wanted.contract)
        alike = [table for table in named.values() if squash(table.name) == contract]
        choices = alike or [
            table
            for table in named.values()
            if squash(table.name) in (f"{contract}s", contract.removesuffix("s"))
        ]
    if len(choices) != 1:
        listed = [name for name, table in named.items() if table in choices] or list(named)
        fix = f"Write {wanted.path.name}#TABLE. {suggest('' if choices else wanted.part, listed)}"
        raise problem(wanted.reference.position, f"It is not clear which table is meant. {fix}")
    return file.schema(choices[0])


class _SqlFile:
    def __init__(self, path: Path) -> None:
        file = display_path(path)
        text = decode(read_bytes(path, MAX_CONTRACT_BYTES), file)
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        self._notes = Notes(from_comment(text, "--", file))
        adapter = self._notes.about_contract.pop("adapter", None)
        self._origin = Origin("sql", adapter=text_of(adapter) if adapter else None)
        self._dialect = sqlglot_dialect(text_of(adapter)) if adapter else likely_dialect(text)
        database = SqlDatabase()
        for statement in statements(text, file, self._dialect):
            database.run(statement)
        self.tables = database.tables
        if not self.tables:
            message = (
                "The file creates no table, or drops it again. Add a `create table` statement."
            )
            raise problem(Position(file), message)

    def by_name(self) -> dict[str, SqlTable]:
        """The tables by name. A name includes its schema only where two tables share the name."""
        uses = Counter(name for _, name in self.tables)
        return {
            f"{schema}.{table.name}" if uses[name] > 1 else table.name: table
            for (schema, name), table in self.tables.items()
        }

    def schema(self, table: SqlTable) -> Schema:
        if table.fault:
            raise table.fault
        if not table.columns:
            raise table.place.error(f"The table `{table.name}` has no columns. Add one.")
        keys = {c.name.lower(): column_keys(c, self._dialect) for c in table.columns}
        stated = list(self._stated(table, keys))
        columns = [mapping_of(column["name"], column) for column in keys.values()]
        schema = Schema(node_of(table.place.at(), columns), stated)
        origin = replace(self._origin, nans=self._with_nan(table, keys))
        return with_notes(schema, self._notes, origin, table.description)

    def _with_nan(self, table: SqlTable, columns: dict[str, dict[str, Any]]) -> set[str]:
        conditions = Conditions(self._dialect, self._notes, {}, lambda rule: True)
        checks = (c.condition for c in table.constraints if c.condition and not c.unread)
        barred = {name for check in checks for name in conditions.without_nan(check)}
        return {
            column.name
            for column in table.columns
            if column.name.lower() not in barred
            and can_hold_nan(columns[column.name.lower()].get("type", ""), self._dialect)
        }

    def _stated(self, table: SqlTable, columns: dict[str, dict[str, Any]]) -> Iterator[Node]:
        """The rules of the constraints. What a column's own key can say is put in `columns`."""
        at = table.place.at()
        noted = self._notes.applied(node_of(at, list(columns.values())))
        types = dict(zip(columns, map(type_of, map(values_by_key, items_of(noted))), strict=True))

        def is_valid(rule: dict[str, Any]) -> bool:
            used = [name for name in types if name == rule.get("field", name).lower()]
            typed = [{"name": name, "type": str(types[name])} for name in used]
            report = Report()
            with report.collecting():
                read_contract(mapping_of(at, {"schema": typed, "quality": [rule]}), "t", report)
            return not report.errors

        conditions = Conditions(self._dialect, self._notes, types, is_valid)
        for constraint in table.constraints:
            if constraint.unread:
                yield _listed(constraint, constraint.unread)
            elif constraint.kind == "pkey":
                for name in constraint.columns:
                    columns[name] |= {"primary_key": True, "nullable": None}
            elif constraint.condition is None:
                fields = [columns[name]["name"] for name in constraint.columns]
                yield from _named(constraint, [{"check": "unique", "fields": fields}])
            else:
                rules = conditions.rules(constraint.condition)
                if "sql" in rules[-1] and not is_valid(rules[-1]):
                    yield _listed(constraint, f"CHECK ({rules.pop()['sql']})")
                yield from _named(constraint, rules)


def _named(constraint: Constraint, rules: list[dict[str, Any]]) -> Iterator[Node]:
    for number, rule in enumerate(rules, 1):
        name = constraint.name and constraint.name + (f"_{number}" if number > 1 else "")
        yield rule_of(constraint.place.at(), rule | {"name": name or None})


def _listed(constraint: Constraint, sql: str) -> Node:
    return external(constraint.place.at(), "constraint", "Accord does not read it.", {"sql": sql})
