"""The columns and constraints that `create table` lists and `alter table` adds."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from sqlglot import exp

from accord.formats.sql.script import Fragment
from accord.formats.sql.table import Constraint, SqlColumn, SqlEnum, SqlTable, cannot_apply

FindEnum = Callable[[list[str]], SqlEnum | None]

_KINDS = {
    "primary key": "pkey",
    "unique": "key",
    "check": "check",
    "foreign key": "fkey",
    "exclude using": "excl",
    "exclude (": "excl",
}
_INDEXES = ("key", "index", "fulltext", "spatial")
# None of these options lets a new row break the constraint, and sqlglot knows only some.
_OPTIONS = (
    *("not valid", "no inherit", "not deferrable", "deferrable", "enforced", "not enforced"),
    *("initially deferred", "initially immediate"),
    *(f"on conflict {what}" for what in ("rollback", "abort", "fail", "ignore", "replace")),
)
_NOT_ABOUT_VALUES = (
    exp.AutoIncrementColumnConstraint,
    exp.CharacterSetColumnConstraint,
    exp.CollateColumnConstraint,
    exp.CommentColumnConstraint,
    exp.OnUpdateColumnConstraint,
    exp.Properties,
)
_AFTER_A_TYPE = ("constraint", "not", "null", "default", "references", "collate", *_KINDS)
_ODD_TYPES = {"sqlite": r"[\w ]+(\( \))?", "postgres": r"bit varying( \( \))?"}
_SERIALS = ("smallserial", "serial", "bigserial")


def descriptions(node: exp.Expr | None) -> Iterator[str]:
    for part in node.walk() if node else ():
        if isinstance(part, exp.CommentColumnConstraint | exp.SchemaCommentProperty):
            yield part.this.name
        elif type(part) is exp.Property and part.name.lower() == "description":
            yield part.args["value"].name


def is_column(element: Fragment) -> bool:
    return not (element.starts("constraint", *_KINDS) or _is_plain_index(element))


def _is_plain_index(element: Fragment) -> bool:
    return element.dialect == "mysql" and element.starts(*_INDEXES)


def read_column(element: Fragment, find_enum: FindEnum) -> tuple[SqlColumn, list[Constraint]]:
    # sqlglot does not take `unsigned` after every type of number.
    signs = ("unsigned", "signed", "zerofill") if element.dialect == "mysql" else ()
    rest = element.without(*_OPTIONS, *signs)
    column = SqlColumn(rest.name(), element)
    node = _parsed(rest, "c") or _with_odd_type(rest)
    if element.starts("like") or not isinstance(node, exp.ColumnDef | exp.Identifier):
        raise cannot_apply(element, "Write the columns out." if element.starts("like") else "")
    if isinstance(node, exp.Identifier):
        return column, []
    column.kind, column.description = node.kind, next(descriptions(node), None)
    words = element.words().split()[1:]
    column.is_unsigned = "unsigned" in words or "zerofill" in words
    if node.kind and node.kind.is_type("enum"):
        column.enum = SqlEnum([value.name for value in node.kind.expressions])
    elif node.kind:
        name = rest.dotted_name()
        column.type_name, column.enum = name[-1].lower(), find_enum(name)
        column.nullable = False if node.kind.is_type(*_SERIALS) else None
    found = (_on_column(column, constraint) for constraint in node.constraints)
    return column, list(filter(None, found))


def _parsed(element: Fragment, name: str = "") -> exp.Expr | None:
    tree = element.parsed(f"create table t ({name}", ")")
    return next(iter(tree.this.expressions), None) if tree else None


def _with_odd_type(rest: Fragment) -> exp.Expr | None:
    """A type of several words that sqlglot does not know, such as `bit varying(8)`."""
    constraints = rest.copy()
    constraints.skip_to(*_AFTER_A_TYPE)
    written = rest.before(constraints)
    # For any other unknown words, a forgotten comma is more likely than a type.
    is_a_type = re.fullmatch(_ODD_TYPES.get(rest.dialect, ""), written.words())
    node = _parsed(constraints, "c int") if written and is_a_type else None
    if node:
        node.set("kind", exp.DataType(this=exp.DType.USERDEFINED, kind=str(written)))
    return node


def _on_column(column: SqlColumn, stated: exp.Expr) -> Constraint | None:
    node, place = stated.args.get("kind") or stated, column.place
    constraint = Constraint("fkey", place, [column.name.lower()], stated.name)
    if isinstance(node, exp.NotNullColumnConstraint):
        column.nullable = bool(node.args.get("allow_null"))
    elif isinstance(node, exp.DefaultColumnConstraint):
        column.default = node.this
    elif isinstance(node, exp.GeneratedAsIdentityColumnConstraint) and not node.expression:
        column.nullable = False
    elif not isinstance(node, _NOT_ABOUT_VALUES):
        if isinstance(node, exp.PrimaryKeyColumnConstraint | exp.UniqueColumnConstraint):
            constraint.kind = "key" if isinstance(node, exp.UniqueColumnConstraint) else "pkey"
        elif isinstance(node, exp.CheckColumnConstraint):
            _set_condition(constraint, node)
        if constraint.kind == "fkey" or "not enforced" in place.words():
            constraint.unread = node.sql(place.dialect, comments=False)
        return constraint
    return None


def _set_condition(constraint: Constraint, check: exp.Expr) -> None:
    names = (column.name.lower() for column in check.find_all(exp.Column))
    constraint.kind, constraint.columns = "check", list(dict.fromkeys(names))
    constraint.condition = check.this


def add_constraint(table: SqlTable, element: Fragment) -> None:
    if _is_plain_index(element):
        return
    rest = element.copy()
    name = rest.name() if rest.take("constraint") and not rest.starts(*_KINDS) else ""
    body, kind = rest.copy(), _KINDS.get(rest.take(*_KINDS))
    if kind is None:
        raise cannot_apply(element)
    constraint = Constraint(kind, element, [], name)
    node = _parsed(body.without(*_OPTIONS))
    if kind in ("pkey", "key") and rest.take("using index"):
        index = table.constraint(rest.name(), element)
        table.constraints.remove(index)
        constraint.name, constraint.columns = name or index.name, index.columns
        is_read = True
    elif kind in ("pkey", "key"):
        rest.take("key", "index", "nulls not distinct", "nulls distinct")
        if element.dialect == "mysql" and not rest.starts("(", "using"):
            constraint.name = rest.name()
        constraint.columns, is_read = _key_columns(table, rest)
    elif isinstance(node, exp.CheckColumnConstraint):
        _set_condition(constraint, node)
        is_read = True
    else:
        listed = rest.bracketed() if rest.skip_to("(") else body
        constraint.columns, is_read = _mentioned(table, listed), False
    if not is_read or "not enforced" in element.words():
        constraint.unread = str(body)
    table.add_constraint(constraint)


def add_unique_index(table: SqlTable, name: str, statement: Fragment, rest: Fragment) -> None:
    """`rest` is what follows the table's name."""
    columns, is_plain = _key_columns(table, rest)
    constraint = Constraint("idx", statement, columns, name)
    if rest.skip_to("where"):
        constraint.columns = list(dict.fromkeys(columns + _mentioned(table, rest)))
    constraint.unread = "" if is_plain and not rest else str(statement)
    table.add_constraint(constraint)


def _key_columns(table: SqlTable, rest: Fragment) -> tuple[list[str], bool]:
    """A key's columns, and whether it has no expressions.

    MySQL's prefix `name(10)` counts as the column, since it makes all of `name` unique.
    """
    rest.skip_to("(")
    listed = rest.bracketed()
    parts = listed.split()
    has_prefixes = rest.dialect == "mysql"
    if any(p.starts("(") or ("(" in p.words() and not has_prefixes) for p in parts):
        return _mentioned(table, listed), False
    return [part.name().lower() for part in parts], True


def _mentioned(table: SqlTable, clause: Fragment) -> list[str]:
    return list(dict.fromkeys(t.text.lower() for t in clause.tokens if table.find(t.text)))
