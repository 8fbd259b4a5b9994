"""A table while a file's statements make and change it."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlglot import exp

from accord.diagnostics import InputError, suggest
from accord.formats.sql.script import Fragment

_LONGEST_NAME = 63

_REMOVE = "Remove this statement."


@dataclass(eq=False)
class SqlEnum:
    values: list[str]
    fault: InputError | None = None


@dataclass(eq=False)
class SqlColumn:
    name: str
    place: Fragment
    kind: exp.Expr | None = None
    type_name: str = ""
    """The type's name as written, in lower case and without its schema."""
    enum: SqlEnum | None = None
    """The enum type of the column or, if it is an array, of its items."""
    is_unsigned: bool = False
    nullable: bool | None = None
    default: exp.Expr | None = None
    description: str | None = None


@dataclass(eq=False)
class Constraint:
    kind: str
    """The suffix that PostgreSQL gives such a name: pkey, key, idx, check, fkey or excl."""
    place: Fragment
    columns: list[str]
    """The names of the constraint's columns, in lower case."""
    name: str = ""
    made_up_name: str = ""
    condition: exp.Expr | None = None
    unread: str = ""
    """The constraint's SQL, if Accord can't turn it into a rule and only lists it."""

    def is_called(self, name: str) -> bool:
        return (self.name or self.made_up_name).lower() == name.lower()


@dataclass(eq=False)
class SqlTable:
    name: str
    place: Fragment
    columns: list[SqlColumn] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)
    description: str | None = None
    fault: InputError | None = None
    """Why the table can't be known. It is raised only if the table is asked for."""

    def find(self, name: str) -> SqlColumn | None:
        return next((c for c in self.columns if c.name.lower() == name.lower()), None)

    def column(self, name: str, place: Fragment) -> SqlColumn:
        if found := self.find(name):
            return found
        fix = suggest(name, (column.name for column in self.columns), _REMOVE)
        raise place.error(f"The table `{self.name}` has no column `{name}`. {fix}")

    def add_column(self, column: SqlColumn) -> None:
        self._refuse_second(column.name, column.place)
        self.columns.append(column)

    def drop_column(self, column: SqlColumn) -> None:
        self.columns.remove(column)
        self.constraints = [c for c in self.constraints if column.name.lower() not in c.columns]

    def rename_column(self, column: SqlColumn, name: str, place: Fragment) -> None:
        old = column.name.lower()
        if name.lower() != old:
            self._refuse_second(name, place)
        column.name = name
        for constraint in self.constraints:
            constraint.columns = [name.lower() if c == old else c for c in constraint.columns]
            for used in list(_columns_in(constraint.condition, old)):
                used.set("this", exp.to_identifier(name, name != name.lower() or None))

    def rename_value(self, enum: SqlEnum, old: str, new: str) -> None:
        """Renames an enum's value in defaults and checks, as the database would."""
        for column in (column for column in self.columns if column.enum is enum):
            users = [column.default]
            for constraint in self.constraints:
                uses = _columns_in(constraint.condition, column.name.lower())
                users += (u.parent for u in uses if isinstance(u.parent, exp.Predicate))
            for literal in (x for user in users if user for x in user.find_all(exp.Literal)):
                if literal.name == old:
                    literal.set("this", new)

    def add_constraint(self, constraint: Constraint) -> None:
        if constraint.kind in ("pkey", "key", "idx") and not constraint.unread:
            for name in constraint.columns:
                column = self.column(name, constraint.place)
                # A primary key's column stays `not null` even after the key is dropped.
                column.nullable = False if constraint.kind == "pkey" else column.nullable
        taken = {(c.name or c.made_up_name).lower() for c in self.constraints}
        free = (name for name in self._made_up_names(constraint) if name.lower() not in taken)
        constraint.made_up_name = next(free)
        self.constraints.append(constraint)

    def named(self, name: str) -> Constraint | None:
        return next((c for c in self.constraints if c.is_called(name)), None)

    def constraint(self, name: str, place: Fragment) -> Constraint:
        if found := self.named(name):
            return found
        fix = suggest(name, (c.name or c.made_up_name for c in self.constraints), _REMOVE)
        raise place.error(f"The table `{self.name}` has no constraint `{name}`. {fix}")

    def _refuse_second(self, name: str, place: Fragment) -> None:
        if self.find(name):
            raise place.error(f"The table `{self.name}` already has a column `{name}`. Keep one.")

    def _made_up_names(self, constraint: Constraint) -> Iterator[str]:
        """The names that the database would try for an unnamed constraint, in order."""
        kind, columns = constraint.kind, constraint.columns
        is_mysql = constraint.place.dialect == "mysql"
        for n in itertools.count():
            if is_mysql and kind in ("check", "fkey"):
                yield f"{self.name}_{'chk' if kind == 'check' else 'ibfk'}_{n + 1}"
            elif is_mysql:
                first = "primary" if kind == "pkey" else next(iter(columns), "functional_index")
                yield f"{first}_{n + 1}" if n else first
            else:
                is_about_table = kind == "pkey" or (kind == "check" and len(columns) != 1)
                yield _shortened(self.name, "" if is_about_table else "_".join(columns), kind, n)


def _shortened(table: str, columns: str, kind: str, number: int) -> str:
    """PostgreSQL cuts the longer part until the name fits."""
    ending = f"{kind}{number or ''}"
    room = _LONGEST_NAME - len(ending) - (2 if columns else 1)
    table = table[: max(room - len(columns), (room + 1) // 2)]
    return "_".join(filter(None, (table, columns[: room - len(table)], ending)))


def _columns_in(condition: exp.Expr | None, name: str) -> Iterator[exp.Column]:
    found = condition.find_all(exp.Column) if condition else ()
    return (column for column in found if column.name.lower() == name)


def cannot_apply(clause: Fragment, fix: str = "") -> InputError:
    shown = re.sub(r"(?<=.{70}).{4,}", "...", str(clause))
    fix = fix or "Mend it, or use a dump of the schema, in which each table is written out."
    return clause.error(f"Accord can't apply `{shown}`, which could change the table. {fix}")
