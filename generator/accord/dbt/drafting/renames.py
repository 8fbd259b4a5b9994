"""Tells a renamed column from one that was dropped while another was added."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from accord.contract.model import Column
from accord.contract.types import DataType, Family
from accord.rules.sql_text import syntax_tree

Sign = Callable[[str, str], bool]
_ALIKE = 0.6


def renames(
    old: Sequence[Column],
    new: Mapping[str, DataType],
    sql: str | None,
    dialect: str,
    parents: Sequence[Collection[str]] = (),
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Gives the sure renames as {old: new}, and the unsure ones as {old: [candidates]}.

    The signs of a rename are tried in order: `old as new` in the SQL, a similar name, and the same
    place. A sign counts only if it points to exactly one pair. All names are in lower case.
    `parents` has the columns of each relation that the query reads.
    """
    types = {column.name.lower(): column.type for column in old}
    gone = [c.name.lower() for c in old if c.name.lower() not in new and not c.optional]
    added = [name for name in new if name not in types]
    aliases = set(_aliases(sql, dialect)) if sql and gone and added else set()
    before, after = _places(list(types), set(new)), _places(list(new), set(types))

    def fits(was: str, now: str) -> bool:
        return types[was].same_family(new[now]) or new[now].family is Family.ANY

    def could_be(was: str, now: str) -> bool:
        return fits(was, now) and not any(was in names and now in names for names in parents)

    signs: list[Sign] = [
        lambda was, now: (was, now) in aliases,
        lambda was, now: could_be(was, now) and SequenceMatcher(None, was, now).ratio() >= _ALIKE,
        lambda was, now: could_be(was, now) and before[was] == after[now],
    ]
    found: dict[str, str] = {}
    for sign in signs:
        pairs = [(was, now) for was in gone for now in added if sign(was, now)]
        for was, now in pairs:
            if sum(was == other or now == another for other, another in pairs) == 1:
                found[was] = now
                gone.remove(was)
                added.remove(now)
    unsure = {was: [now for now in added if fits(was, now)] for was in gone}
    return found, {was: choices for was, choices in unsure.items() if choices}


def _places(names: Sequence[str], lasting: set[str]) -> dict[str, tuple[str | None, int, int]]:
    """Where each added or removed column stands among the columns that both sides have.

    For [id, a, b], where only `id` lasts, `b` gets ("id", 1, 2): after `id`, at index 1 of 2.
    """
    gaps: dict[str | None, list[str]] = {}
    previous = None
    for name in names:
        if name in lasting:
            previous = name
        else:
            gaps.setdefault(previous, []).append(name)
    return {
        name: (start, place, len(gap))
        for start, gap in gaps.items()
        for place, name in enumerate(gap)
    }


def _aliases(sql: str, dialect: str) -> Iterator[tuple[str, str]]:
    """Such as ("fax", "fax_number") for `fax as fax_number`, with or without a cast."""
    from sqlglot import exp

    tree = syntax_tree(sql, dialect)
    for alias in tree.find_all(exp.Alias) if tree else ():
        inner = alias.this.this if isinstance(alias.this, exp.Cast) else alias.this
        if isinstance(inner, exp.Column):
            yield inner.name.lower(), alias.alias.lower()
