"""What each action of `alter table` does to a table's columns and constraints."""

from __future__ import annotations

import re

from sqlglot import exp

from accord.formats.sql.elements import FindEnum, add_constraint, is_column, read_column
from accord.formats.sql.script import Fragment
from accord.formats.sql.table import SqlColumn, SqlTable, cannot_apply

_LEAVE_THE_TABLE = (
    *("owner to", "enable", "disable", "force", "no force", "replica identity", "cluster on"),
    *("set (", "reset (", "set tablespace", "set without", "set logged", "set unlogged"),
    *("set access method", "validate constraint", "detach partition", "add partition"),
    *("drop partition", "auto_increment", "engine", "algorithm", "lock", "row_format"),
    *("convert to", "default", "character set", "charset", "collate", "alter index"),
)
_LEAVE_THE_COLUMN = (
    *("set statistics", "set storage", "set compression", "set (", "reset (", "add generated"),
    *("set generated", "set increment", "set start", "restart", "drop identity"),
    *("drop expression", "set visible", "set invisible"),
)


def alter(table: SqlTable, action: Fragment, find_enum: FindEnum) -> None:
    rest = action.copy()
    if rest.take(*_LEAVE_THE_TABLE):
        return
    if rest.take("add"):
        _add(table, rest, find_enum)
    elif rest.take("drop"):
        _drop(table, rest)
    elif rest.take("rename"):
        _rename(table, rest)
    elif verb := rest.take("modify", "change"):
        rest.take("column")
        old = table.column((rest if verb == "change" else rest.copy()).name(), action)
        _put_column(table, rest, find_enum, old)
    elif rest.take("comment =", "comment"):
        table.description = rest.name()
    elif rest.take("alter constraint"):
        if "not enforced" in rest.words():
            raise cannot_apply(action)
    elif not rest.starts("alter check") and rest.take("alter column", "alter"):
        if not _alter_column(table.column(rest.name(), action), rest, find_enum):
            raise cannot_apply(action)
    else:
        raise cannot_apply(action)


def _add(table: SqlTable, rest: Fragment, find_enum: FindEnum) -> None:
    is_stated = rest.take("column")
    may_exist = rest.take("if not exists")
    for element in rest.bracketed().split() if rest.starts("(") else [rest]:
        if not is_stated and not is_column(element):
            add_constraint(table, element)
        elif not (may_exist and table.find(element.copy().name())):
            _put_column(table, element, find_enum)


def _put_column(
    table: SqlTable, element: Fragment, find_enum: FindEnum, old: SqlColumn | None = None
) -> None:
    """Adds a column, or replaces `old`.

    MySQL restates a whole column, and can say where it goes.
    """
    where = re.search(r" (first|after \S+)$", element.words())
    end = len(element.tokens) - (len(where[1].split()) if where else 0)
    column, constraints = read_column(element.part(element.tokens[:end]), find_enum)
    index = table.columns.index(old) if old else len(table.columns)
    if old:
        table.rename_column(old, column.name, element)
        table.columns.remove(old)
    if where and where[1] == "first":
        index = 0
    elif where:
        index = table.columns.index(table.column(element.tokens[-1].text, element)) + 1
    table.add_column(column)
    table.columns.insert(index, table.columns.pop())
    for constraint in constraints:
        table.add_constraint(constraint)


def _drop(table: SqlTable, rest: Fragment) -> None:
    if rest.take("primary key"):
        table.constraints = [c for c in table.constraints if c.kind != "pkey"]
        return
    indexes = ("index", "key") if rest.dialect == "mysql" else ()
    what = rest.take("column", "constraint", "check", "foreign key", *indexes) or "column"
    # Plain indexes are not tracked, so an unknown index is taken to be a plain one.
    may_lack = rest.take("if exists") or what in indexes
    name = rest.name()
    if what == "column":
        if table.find(name) or not may_lack:
            table.drop_column(table.column(name, rest))
    elif table.named(name) or not may_lack:
        table.constraints.remove(table.constraint(name, rest))


def _rename(table: SqlTable, rest: Fragment) -> None:
    action = rest.copy()
    indexes = ("index", "key") if rest.dialect == "mysql" else ()
    what = rest.take("column", "constraint", *indexes) or "column"
    old = rest.name()
    if not rest.take("to"):
        raise cannot_apply(action)
    if what == "column":
        table.rename_column(table.column(old, rest), rest.name(), rest)
    elif what == "constraint" or table.named(old):
        table.constraint(old, rest).name = rest.name()


def _alter_column(column: SqlColumn, rest: Fragment, find_enum: FindEnum) -> bool:
    """Applies a change to a column. Returns false if the change is not understood."""
    if change := rest.take("set not null", "drop not null"):
        column.nullable = False if change.startswith("set") else None
    elif rest.take("drop default"):
        column.default = None
    elif rest.take("set default"):
        select = rest.parsed("select")
        column.default = select.expressions[0] if isinstance(select, exp.Select) else None
        return True
    elif rest.starts("type", "set data type"):
        # The word `type` stands in for the column's name.
        rest.take("set data")
        using = rest.copy()
        using.skip_to("using")
        new, _ = read_column(rest.before(using), find_enum)
        column.kind, column.type_name, column.enum = new.kind, new.type_name, new.enum
        column.place = new.place
        return new.kind is not None
    else:
        return rest.starts(*_LEAVE_THE_COLUMN)
    return not rest
