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
    """The Jinja and the stars that could give more columns than `names`.

    If they are the same on both sides of a change, those further columns are the same too.
    """


def either(choices: Sequence[Selected]) -> Selected:
    """Every column that any branch of a model's Jinja gives."""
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
    # In `HOLE amount`, the macro may end with a comma, so `amount` may be an alias or a column of
    # its own.
    doubtful = set(re.findall(rf"{hole}\s+(\w+)", sql.lower()))
    names = [name for name, _ in flow.fields]
    sure = [name for name in names if _is_name(name) and hole not in name and name not in doubtful]
    return Selected(tuple(sure), flow.is_whole and sure == names and not _hides_a_join(tree, hole))


def _is_name(name: str) -> bool:
    """Whether the SQL names the column. For `1` or `count(*)`, the warehouse invents a name."""
    return bool(name) and name != "*" and not name[0].isdigit()


def _hides_a_join(tree: exp.Expr, hole: str) -> bool:
    """In `select * from t HOLE`, sqlglot reads an alias, but the macro could add a join."""
    stars = (select for select in tree.find_all(exp.Select) if select.is_star)
    return any(hole in alias.name for select in stars for alias in select.find_all(exp.TableAlias))
