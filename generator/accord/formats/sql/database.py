"""The tables that an empty database would have after a file's statements."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from accord.diagnostics import InputError, suggest
from accord.formats.sql.alterations import alter
from accord.formats.sql.elements import (
    add_constraint,
    add_unique_index,
    descriptions,
    is_column,
    read_column,
)
from accord.formats.sql.script import Fragment, statements
from accord.formats.sql.table import SqlEnum, SqlTable, cannot_apply

Key = tuple[str, str]
"""A schema and a name, in lower case."""
_Named = TypeVar("_Named", SqlTable, SqlEnum)

_TABLE_KINDS = ("unlogged", "foreign", "virtual", "external", "transient")
_MAY_NAME_STATEMENTS = re.compile(
    r"(grant|revoke|alter publication|alter extension) "
    r"|create .{0,99}\b(function|procedure|trigger|event) "
)
_AFTER_NO_SEMICOLON = re.compile(r" ((create|alter|drop) table|alter type .{1,200} value) ")
_MAY_SAY_TABLE = (
    *("create", "alter", "drop", "rename", "comment", "grant", "revoke", "security", "table"),
    *("select", "insert", "with", "explain", "show", "truncate", "lock", "unlock", "flush"),
    *("analyze", "optimize", "repair", "check", "checksum", "reindex", "lock tables"),
)
_RUNS_MORE = (
    "\\ i",
    "\\ ir",
    "\\ include",
    "\\ include_relative",
    "\\ gexec",
    "\\ endif",
    "source",
)
_CHANGES = re.compile(r"(?i)\b(alter|drop)\s+(table|type|index)\b")


@contextmanager
def _changing(subject: SqlTable | SqlEnum) -> Iterator[None]:
    """Keeps an error on its table or type, so that the other tables can still be read."""
    try:
        yield
    except InputError as error:
        subject.fault = subject.fault or error


class SqlDatabase:
    def __init__(self) -> None:
        self.tables: dict[Key, SqlTable] = {}
        self._enums: dict[Key, SqlEnum] = {}
        self._search_path = ["public"]

    def run(self, statement: Fragment) -> None:
        words, rest = statement.words(), statement.copy()
        is_run_on = _AFTER_NO_SEMICOLON.search(words) and not _MAY_NAME_STATEMENTS.match(words)
        is_misspelt = not statement.starts(*_MAY_SAY_TABLE) and statement.has("table")
        if is_run_on or is_misspelt:
            fix = "Mend its first words, or end the statement before it with a semicolon."
            raise statement.error(f"Invalid SQL: the statement can't be read. {fix}")
        if rest.take("create or replace", "create"):
            self._create(statement, rest)
        elif rest.take("alter table", "alter foreign table", "alter ignore table"):
            self._alter_table(statement, rest)
        elif rest.take("alter type"):
            self._alter_type(statement, rest)
        elif rest.take("alter index if exists", "alter index"):
            self._rename_index(rest)
        elif rest.take("alter schema") and "rename to" in words:
            self._rename_schema(rest.name().lower(), rest.tokens[-1].text.lower())
        elif rest.take("drop"):
            self._drop(statement, rest)
        elif rest.take("rename table"):
            for pair in rest.split():
                if table := self._to_change(self.tables, pair.dotted_name(), statement):
                    pair.take("to")
                    self._rename(self.tables, table, pair.dotted_name())
        elif what := rest.take("comment on table", "comment on column"):
            self._comment(rest, what.endswith("column"))
        elif rest.take("set search_path", "set local search_path", "use"):
            rest.take("to", "=")
            listed = ",".join(part.name().lower() for part in rest.split()).split(",")
            names = [name.strip() for name in listed if name not in ("", "$user", "default")]
            self._search_path = names or ["public"]
        elif rest.take("do"):
            self._block(statement)
        elif rest.take(*_RUNS_MORE):
            for table in self.tables.values():
                table.fault = table.fault or cannot_apply(statement)

    def _new_key(self, name: list[str]) -> Key:
        return (name[-2] if name[1:] else self._search_path[0]).lower(), name[-1].lower()

    def _key(self, known: dict[Key, _Named], name: list[str]) -> Key:
        schemas = [name[-2].lower()] if name[1:] else self._search_path
        keys = ((schema, name[-1].lower()) for schema in schemas)
        return next((key for key in keys if key in known), self._new_key(name))

    def _find(self, known: dict[Key, _Named], name: list[str]) -> _Named | None:
        return known.get(self._key(known, name))

    def _find_enum(self, name: list[str]) -> SqlEnum | None:
        return self._find(self._enums, name)

    def _to_change(self, known: dict[Key, _Named], name: list[str], at: Fragment) -> _Named | None:
        """The table or type that a statement changes.

        If there is none, any namesake in another schema becomes unreadable, since the statement may
        have meant it.
        """
        if found := self._find(known, name):
            return found
        for (_, other), namesake in known.items():
            if other == name[-1].lower():
                fix = "Name its schema here as in the statement that creates it."
                namesake.fault = namesake.fault or cannot_apply(at, fix)
        return None

    def _rename(self, known: dict[Key, _Named], subject: _Named, name: list[str]) -> None:
        key = next(key for key, other in known.items() if other is subject)
        known[self._new_key([key[0], *name])] = known.pop(key)
        if isinstance(subject, SqlTable):
            subject.name = name[-1]

    def _rename_schema(self, old: str, new: str) -> None:
        self.tables = {(new if s == old else s, n): t for (s, n), t in self.tables.items()}
        self._enums = {(new if s == old else s, n): e for (s, n), e in self._enums.items()}

    def _create(self, statement: Fragment, rest: Fragment) -> None:
        rest.take(*_TABLE_KINDS)
        if rest.take("table"):
            self._create_table(statement, rest)
        elif rest.take("unique index"):
            rest.take("concurrently")
            may_exist = rest.take("if not exists")
            name = "" if rest.starts("on") else rest.dotted_name()[-1]
            rest.skip_to("on")
            rest.take("on only", "on")
            table = self._find(self.tables, rest.dotted_name())
            if table and not (may_exist and table.named(name)):
                with _changing(table):
                    add_unique_index(table, name, statement, rest)
        elif rest.take("type"):
            key = self._new_key(rest.dotted_name())
            if rest.take("as enum"):
                values = [value.name() for value in rest.bracketed().split()]
                self._enums.setdefault(key, SqlEnum(values))

    def _create_table(self, statement: Fragment, rest: Fragment) -> None:
        may_exist = rest.take("if not exists")
        name = rest.dotted_name()
        key, table = self._new_key(name), SqlTable(name[-1], statement)
        is_inner = rest.starts("partition of") or key[1].startswith("sqlite_")
        if is_inner or (may_exist and key in self.tables):
            return
        earlier, self.tables[key] = self.tables.get(key), table
        with _changing(table):
            if earlier and not statement.starts("create or replace"):
                where = f"is already created on line {earlier.place.line}"
                raise statement.error(f"The table `{table.name}` {where}. Keep one.")
            elements = rest.bracketed().split() if rest.starts("(") else None
            if elements is None or {"inherits", "select"} & set(rest.words().split()):
                raise cannot_apply(rest, "Write all of its columns out.")
            constraints = []
            for element in filter(is_column, elements):
                column, own = read_column(element, self._find_enum)
                table.add_column(column)
                constraints += own
            for constraint in constraints:
                table.add_constraint(constraint)
            for element in elements:
                if not is_column(element):
                    add_constraint(table, element)
            table.description = next(descriptions(rest.parsed("create table t (c int)")), None)

    def _alter_table(self, statement: Fragment, rest: Fragment) -> None:
        rest.take("if exists")
        rest.take("only")
        name = rest.dotted_name()
        rest.take("*")
        # pg_dump also says `alter table` to give a view or a sequence its owner.
        if rest.starts("owner to") or not (table := self._to_change(self.tables, name, statement)):
            return
        with _changing(table):
            for action in rest.split():
                is_bare_rename = re.fullmatch(r"rename \S+", action.words())
                if action.take("rename to", "rename as") or (is_bare_rename and action.name()):
                    self._rename(self.tables, table, action.dotted_name())
                elif action.take("set schema"):
                    self._rename(self.tables, table, [action.name(), table.name])
                elif action.take("attach partition"):
                    self.tables.pop(self._key(self.tables, action.dotted_name()), None)
                else:
                    alter(table, action, self._find_enum)

    def _alter_type(self, statement: Fragment, rest: Fragment) -> None:
        name = rest.dotted_name()
        if rest.starts("owner to") or not (enum := self._to_change(self._enums, name, statement)):
            return
        with _changing(enum):
            if rest.take("rename to"):
                self._rename(self._enums, enum, [rest.name()])
            elif rest.take("set schema"):
                self._rename(self._enums, enum, [rest.name(), name[-1]])
            elif rest.take("add value if not exists", "add value"):
                value, side = rest.name(), rest.take("before", "after")
                index = _place_of(rest.name(), enum, rest) if side else len(enum.values)
                if value not in enum.values:
                    enum.values.insert(index + 1 if side == "after" else index, value)
            elif rest.take("rename value"):
                old, _, new = rest.name(), rest.take("to"), rest.name()
                enum.values[_place_of(old, enum, rest)] = new
                for table in self.tables.values():
                    table.rename_value(enum, old, new)
            else:
                raise cannot_apply(statement)

    def _tables_of_index(self, rest: Fragment) -> tuple[str, list[SqlTable]]:
        name = rest.dotted_name()
        if rest.take("on"):
            tables = list(filter(None, [self._find(self.tables, rest.dotted_name())]))
        else:
            schemas = [name[-2].lower()] if name[1:] else self._search_path
            tables = [table for (schema, _), table in self.tables.items() if schema in schemas]
        return name[-1], [table for table in tables if table.named(name[-1])]

    def _rename_index(self, rest: Fragment) -> None:
        name, tables = self._tables_of_index(rest)
        for table in tables if rest.take("rename to") else ():
            table.constraint(name, rest).name = rest.copy().name()

    def _drop(self, statement: Fragment, rest: Fragment) -> None:
        rest.take("foreign")
        what = rest.take("table", "index", "type", "domain", "schema", "database")
        rest.take("concurrently")
        may_lack = rest.take("if exists")
        for part in rest.split() if what else ():
            if what == "index":
                index, tables = self._tables_of_index(part)
                for table in tables:
                    table.constraints.remove(table.constraint(index, part))
                continue
            name = part.dotted_name()
            if what == "table" and (may_lack or self._to_change(self.tables, name, statement)):
                self.tables.pop(self._key(self.tables, name), None)
            elif what in ("schema", "database"):
                self.tables = {k: t for k, t in self.tables.items() if k[0] != name[-1].lower()}
                self._enums = {k: e for k, e in self._enums.items() if k[0] != name[-1].lower()}
            elif what != "table":
                self._drop_type(name, statement)

    def _drop_type(self, name: list[str], statement: Fragment) -> None:
        """With `cascade`, the columns that have the type go too."""
        enum = self._enums.pop(self._key(self._enums, name), None)
        for table in self.tables.values():
            for column in list(table.columns):
                if enum and column.enum is enum:
                    table.drop_column(column)
                elif not enum and column.type_name == name[-1].lower():
                    table.fault = table.fault or cannot_apply(statement)

    def _comment(self, rest: Fragment, is_on_column: bool) -> None:
        name = rest.dotted_name()
        text = None if rest.take("is null") else rest.take("is") and rest.name()
        table = self._find(self.tables, (name[:-1] or name) if is_on_column else name)
        if table:
            with _changing(table):
                (table.column(name[-1], rest) if is_on_column else table).description = text

    def _block(self, statement: Fragment) -> None:
        """Applies a `do` block.

        Tools wrap plain statements in one to ignore "already exists", and those are run. A block
        with logic is not, and the tables that it may change become unreadable.
        """
        body = max(statement.tokens, key=lambda token: len(token.text))
        above = "\n" * statement.source.count("\n", 0, body.start)
        inner = list(statements(above + body.text, statement.file, statement.dialect))
        is_program = any(re.search(r"\b(end (if|loop|case)|execute)\b", s.words()) for s in inner)
        for step in inner:
            if not is_program:
                if step.skip_to("create", "alter", "drop"):
                    self.run(step.part(step.tokens))
            elif _CHANGES.search(str(step)):
                # A name that the program computes could be any of those that it mentions.
                text = body.text if "execute" in step.words() else str(step)
                mentioned = set(re.findall(r"\w+", text.lower()))
                self._distrust(mentioned, cannot_apply(step))
            elif step.skip_to("create type"):
                self.run(step)

    def _distrust(self, names: set[str], fault: InputError) -> None:
        for (_, name), table in self.tables.items():
            if name in names or any(map(table.named, names)):
                table.fault = table.fault or fault
        for (_, name), enum in self._enums.items():
            if name in names:
                enum.fault = enum.fault or fault


def _place_of(value: str, enum: SqlEnum, at: Fragment) -> int:
    if value not in enum.values:
        raise at.error(f"The type has no value `{value}`. {suggest(value, enum.values)}")
    return enum.values.index(value)
