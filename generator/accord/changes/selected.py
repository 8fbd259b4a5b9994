"""The names of the columns that a query gives, as far as its text tells."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError

from accord.changes.column_flow import NONE, Flow, Output, Tracer, UnreadableError
from accord.changes.lineage import dialect_of
from accord.rules.sql_text import syntax_tree


class Selected(NamedTuple):
    names: tuple[str, ...] = ()
    """In lower case."""
    is_whole: bool = False
    """Whether the query surely gives no others."""
    is_compiled: bool = False
    unknowns: tuple[str, ...] = ()
    """All that could give other columns. While it stays the same, so do they."""


def either(choices: Sequence[Selected]) -> Selected:
    """What any of several forms of a query gives."""
    names = tuple(dict.fromkeys(name for choice in choices for name in choice.names))
    return Selected(names, bool(choices) and all(choice.is_whole for choice in choices))


def selected(
    sql: str, adapter: str, parent: Callable[[str], Selected | None], hole: str
) -> Selected:
    """`parent` gives the columns of a table. The word `hole` stands for any SQL at all."""
    tree = syntax_tree(sql, dialect_of(adapter))
    if tree is None or tree.find(exp.Pivot, exp.MatchRecognize):
        return Selected()
    has_star = any(not isinstance(star.parent, exp.Count) for star in tree.find_all(exp.Star))

    def relation(parts: Sequence[str]) -> Flow | None:
        found = parent(parts[-1]) if has_star else None
        return found and Flow([Output(name, NONE) for name in found.names], found.is_whole)

    try:
        flow = Tracer(relation).trace(tree)
    except (UnreadableError, SqlglotError, RecursionError):
        return Selected()
    # A macro may end with a comma, so a name that follows it without `as` is no alias.
    doubtful = set(re.findall(rf"{hole}\s+(\w+)", sql.lower()))
    names = [name for name, _ in flow.fields]
    sure = [name for name in names if _is_name(name) and hole not in name and name not in doubtful]
    return Selected(tuple(sure), flow.is_whole and sure == names and not _hides_a_join(tree, hole))


def _is_name(name: str) -> bool:
    """The warehouse makes up a name for `1` or `count(*)`."""
    return bool(name) and name != "*" and not name[0].isdigit()


def _hides_a_join(tree: exp.Expr, hole: str) -> bool:
    """In `select * from t HOLE`, what is read as an alias could bring more columns."""
    stars = (select for select in tree.find_all(exp.Select) if select.is_star)
    return any(hole in alias.name for select in stars for alias in select.find_all(exp.TableAlias))
