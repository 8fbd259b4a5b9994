"""Warns of a misspelt column in a rule's `where` or condition, before the warehouse refuses it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache

from accord.contract.model import Contract
from accord.dbt.project.resources import Inventory, read_code
from accord.diagnostics import Position, Report, count, suggest
from accord.rules.base import kind_of
from accord.rules.sql_text import relation_placeholders, syntax_tree

_DIALECTS = ("duckdb", "snowflake", "bigquery", "redshift", "databricks", "postgres", "trino")
# Bare words that a warehouse or dbt supplies, and that sqlglot takes for columns.
_SUPPLIED = re.compile(
    r"_.*|dbt_.*|metadata\$.*|current_.*|(local|sys)(date|time|timestamp)|(session_|system_)?user"
    r"|rowid|ctid|xmin|xmax|tableoid|oid|(iso)?(year|quarter|month|week|day|hour|minute)s?"
    r"|(milli|micro|nano)?seconds?|dayof(week|year)|epoch|mon|(sun|mon|tues|wednes|thurs|fri|satur)day"
)
_SHORTEST_TYPO = 4


def warn_of_unknown_columns(
    contracts: Iterable[tuple[Contract, bool]],
    inventory: Callable[[], Inventory | None],
    report: Report,
) -> None:
    """`contracts` pairs each contract with whether it is closed to unlisted columns."""
    known_to_dbt = cache(lambda: _words_of(inventory()))
    found: dict[tuple[Position, str], list[tuple[Contract, str]]] = {}
    for contract, is_closed in contracts:
        for rule in contract.rules:
            for sql in filter(None, (rule.where, kind_of(rule).row_condition())):
                listed = [column.name for column in contract.columns]
                for name in _unlisted(sql, frozenset(map(str.lower, listed))):
                    if is_closed:
                        fix = suggest(name, listed)
                    elif (meant := _typo_of(name, listed)) and name not in known_to_dbt():
                        fix = f"Did you mean `{meant}`? If the relation has both, list both."
                    else:
                        continue
                    found.setdefault((rule.position, name), []).append((contract, fix))
    for (position, name), ((contract, fix), *rest) in found.items():
        others = len({id(other) for other, _ in rest} - {id(contract)})
        more = f", or of {count(others, 'other contract')}" if others else ""
        message = f"This rule's SQL reads `{name}`, which is not in the `schema` of {contract.name}"
        report.warn(position, f"{message}{more}. {fix}")


@lru_cache(maxsize=1024)
def _unlisted(sql: str, listed: frozenset[str]) -> list[str]:
    """The names outside `listed` that every dialect reads as a column.

    All must agree, since "open" is a column in some dialects and a string in others.
    """
    agreed: set[str] | None = None
    for dialect in _DIALECTS:
        if (references := _references(sql, dialect)) is not None:
            names = {
                part
                for parts in references
                # `address.zip` and `orders.amount` each have one part that is the column.
                if listed.isdisjoint(parts) and not _SUPPLIED.fullmatch(parts[0])
                for part in ([p for p in parts if _typo_of(p, listed)] or parts)[-1:]
            }
            agreed = names if agreed is None else agreed & names
            if not agreed:
                break
    return sorted(agreed or ())


@lru_cache(maxsize=1024)
def _references(sql: str, dialect: str) -> list[list[str]] | None:
    """The dotted parts of each column in the SQL, or None if the dialect can't read it.

    Names inside a subquery, a comprehension or a lambda are left out, since they may be local.
    """
    from sqlglot import exp

    for written in (*relation_placeholders(sql), "{model}", "{field}"):
        sql = sql.replace(written, "_placeholder")
    tree = syntax_tree(sql, dialect)
    if tree is None:
        return None
    return [
        [part.name.lower() for part in column.parts]
        for column in tree.find_all(exp.Column)
        if not column.find_ancestor(exp.Select, exp.Comprehension, exp.Lambda)
        and not (isinstance(column.parent, exp.Kwarg) and column.arg_key == "this")
    ]


def _typo_of(name: str, listed: Iterable[str]) -> str | None:
    """A listed name that is one typo away from `name`. `line_2` is not a typo of `line_1`."""
    if len(name) < _SHORTEST_TYPO:
        return None
    return next((other for other in listed if _is_slip(name, other.lower())), None)


def _is_slip(typed: str, meant: str) -> bool:
    """Whether one letter is added, left out or changed, or two neighbours are swapped."""
    while typed and meant and typed[0] == meant[0]:
        typed, meant = typed[1:], meant[1:]
    while typed and meant and typed[-1] == meant[-1]:
        typed, meant = typed[:-1], meant[:-1]
    is_swap = len(typed) == 2 and typed == meant[::-1]
    is_small = is_swap or max(len(typed), len(meant)) == 1
    return is_small and not any(map(str.isdigit, typed + meant))


def _words_of(inventory: Inventory | None) -> set[str]:
    """Every word in the project's SQL, seeds' headers and YAML columns.

    Any of them could be a column that reaches a relation through `select *`.
    """
    texts = _texts(inventory) if inventory else ()
    return {word for text in texts for word in re.findall(r"\w+", text.lower())}


def _texts(inventory: Inventory) -> Iterator[str]:
    for resource in inventory.resources.values():
        for own in filter(None, (resource, *resource.versions.values())):
            code = read_code(own.code) if own.code else ""
            yield code.partition("\n")[0] if own.kind == "seed" else code
        if resource.entry is not None:
            yield from resource.entry.items("columns").names
