"""What a contract's `sql` and `where` say, read with sqlglot before the warehouse is known."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from accord.contract.model import Column
from accord.contract.values import TEXT_SCHEMA, parsed

if TYPE_CHECKING:
    from sqlglot import exp

# Both are tried, since a backslash in a literal is text in DuckDB and an escape in BigQuery.
_DIALECTS = ("duckdb", "bigquery")
_MODEL, _FIELD, _OTHER = "accord_the_model", "accord_the_field", "accord_another_relation"
_RELATION = re.compile(r"(?i)\{ *(ref|source) *: *([\w .-]*?) *\}")


class Token(NamedTuple):
    text: str
    """The token as it is written, quotes included."""
    name: str | None
    """The token in lower case and without quotes, or None for a literal."""
    start: int

    @property
    def is_code(self) -> bool:
        return self.text.lower() == self.name


@cache
def _quieten() -> None:
    """Silences sqlglot's log. Accord reports SQL that can't be read in its own words."""
    logging.getLogger("sqlglot").setLevel(logging.CRITICAL)


def syntax_tree(sql: str, dialect: str | None) -> exp.Expr | None:
    """None unless the SQL is one statement that sqlglot can read."""
    import sqlglot

    _quieten()
    try:
        trees = [tree for tree in sqlglot.parse(sql, dialect) if tree and tree.key != "semicolon"]
    except Exception:  # sqlglot's parser also raises errors that are not its own.
        return None
    return trees[0] if len(trees) == 1 else None


@lru_cache(maxsize=1024)
def tokens(sql: str) -> tuple[Token, ...]:
    import sqlglot

    for dialect in _DIALECTS:
        with suppress(sqlglot.TokenError):
            # In brackets, a first word such as `show` is read as a name and not as a command.
            found = sqlglot.tokenize(f"({sql}\n)", dialect)[1:-1]
            return tuple(
                Token(
                    sql[token.start - 1 : token.end],
                    None if token.token_type.name.endswith("STRING") else token.text.lower(),
                    token.start - 1,
                )
                for token in found
            )
    raise ValueError("A quote or a comment in the SQL is never closed. Close it.")


def meaning(sql: str | None) -> list[str]:
    """The SQL's tokens, ignoring spacing, comments and the case of bare words."""
    words = [t.text.lower() if t.is_code else t.text for t in tokens(sql)] if sql else []
    return [word for word in words if word != ";"]


def _parse_sql(text: str) -> str:
    found = tokens(text)
    if not meaning(text):
        raise ValueError("The SQL is empty. Write it, or remove the key.")
    if any(one.text == ";" != other.text for one, other in pairwise(found)):
        raise ValueError("The SQL holds several statements. Keep one.")
    if any(t.text[0] == "{" and text.startswith(("{{", "{%"), t.start) for t in found):
        fix = "Write {ref:NAME} or {source:SOURCE.TABLE}, or in a metric {model}."
        raise ValueError(f"A contract's SQL is never run as Jinja. {fix}")
    for written, named in relation_placeholders(text).items():
        if not named.name or (named.kind == "source" and "." not in named.name.strip(".")):
            raise ValueError(f"Write `{written}` like {{ref:NAME}} or {{source:SOURCE.TABLE}}.")
        if any(written in token.text for token in found):
            message = f"`{written}` is also inside quotes, where Accord would replace it too."
            fix = f"Where it means the relation, add a space: `{written.replace(':', ': ', 1)}`."
            raise ValueError(f"{message} {fix}")
    return text.strip()


SQL = parsed(_parse_sql, TEXT_SCHEMA)


class Named(NamedTuple):
    kind: str
    """`ref` or `source`."""
    name: str


def relation_placeholders(sql: str) -> dict[str, Named]:
    """Each {ref:NAME} and {source:SOURCE.TABLE} outside quotes and comments, as it is written."""
    braces = (token for token in tokens(sql) if token.text == "{") if "{" in sql else ()
    matches = filter(None, (_RELATION.match(sql, brace.start) for brace in braces))
    return {found[0]: Named(found[1].lower(), found[2]) for found in matches}


def placeholders(sql: str) -> Iterator[str]:
    for brace, word in pairwise(tokens(sql)):
        if sql.startswith(placeholder := f"{{{word.text}}}", brace.start):
            yield placeholder


def table_spelling(sql: str, name: str) -> str | None:
    """How a query spells a table that it reads by that bare name, if it does."""
    with suppress(ValueError):
        found = tokens(sql)
        for keyword, table in pairwise(found):
            is_bare = not sql.startswith(".", table.start + len(table.text))
            if keyword.text.lower() in ("from", "join") and table.name == name.lower() and is_bare:
                return table.text
    return None


def mentioned_columns(sql: str, columns: Iterable[Column]) -> list[Column]:
    names = {token.name for token in tokens(sql)}
    return [column for column in columns if column.name.lower() in names]


def _tree_of(sql: str, dialect: str) -> exp.Expr | None:
    for written in relation_placeholders(sql):
        sql = sql.replace(written, _OTHER)
    return syntax_tree(sql.replace("{model}", _MODEL).replace("{field}", _FIELD), dialect)


@lru_cache(maxsize=1024)
def own_column_names(sql: str) -> frozenset[str]:
    """In lower case, the names that are surely the relation's columns.

    A word is left out if it could be a function, a type, an alias or another table's column.
    """
    from sqlglot import exp

    tree = next(filter(None, (_tree_of(sql, dialect) for dialect in _DIALECTS)), None)
    if tree is None:
        return frozenset()
    aliases = {alias.alias.lower() for alias in tree.find_all(exp.Alias)}
    names = set()
    for column in tree.find_all(exp.Column):
        select = column.find_ancestor(exp.Select)
        if select is None or all(table.name == _MODEL for table in select.find_all(exp.Table)):
            names |= {part.name.lower() for part in column.parts}
    return frozenset(names - aliases)


def names_all_it_reads(sql: str, columns: Iterable[Column]) -> bool:
    """False where a query could reach a column by `*`, by position, or as part of a whole row."""
    tree = _tree_of(sql, _DIALECTS[0])
    known = {_FIELD, *(column.name.lower() for column in columns)}
    return tree is not None and all(_is_plain(node, known) for node in tree.walk())


def could_read_elsewhere(sql: str, names: Collection[str]) -> bool:
    """Whether a query could reach another relation's column that has one of the names."""
    from sqlglot import exp

    if not names or (tree := _tree_of(sql, _DIALECTS[0])) is None:
        return bool(names)
    tables = [table for table in tree.find_all(exp.Table) if table.name != _MODEL]
    if not tables:
        return False
    # A table's own name, used as a column, stands for its whole row.
    rows = {n.name.lower() for n in tree.find_all(exp.Table, exp.TableAlias)}
    return any(
        _hides_columns(node)
        or (isinstance(node, exp.Identifier | exp.Literal) and node.name.lower() in names)
        or (isinstance(node, exp.Column) and node.name.lower() in rows)
        for node in tree.walk()
    )


def _is_plain(node: exp.Expr, known: set[str]) -> bool:
    from sqlglot import exp

    if isinstance(node, exp.Table):
        return node.name == _MODEL
    if isinstance(node, exp.Column):
        return all(part.name.lower() in known for part in node.parts)
    return not (_hides_columns(node) or isinstance(node, exp.TableAlias))


def _hides_columns(node: exp.Expr) -> bool:
    """Whether the node reads columns without naming them, as `*` does."""
    from sqlglot import exp

    if isinstance(node, exp.Star):
        return not isinstance(node.parent, exp.Count)
    if isinstance(node, exp.Anonymous):
        return node.name.lower() == "identifier"
    if isinstance(node, exp.Select):
        return not node.expressions
    if isinstance(node, exp.TableAlias):
        return bool(node.columns)
    hiding = exp.Columns, exp.PositionalColumn, exp.Parameter, exp.Placeholder, exp.Command
    return isinstance(node, hiding)
