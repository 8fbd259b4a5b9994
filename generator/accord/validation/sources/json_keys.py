"""The contract's columns that no JSON record has.

A key that one record leaves out is NULL. One that all leave out may have been renamed.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from accord.contract.model import Column
from accord.diagnostics import nearest
from accord.markup import shortened
from accord.validation.columns import folded
from accord.validation.database import literal
from accord.validation.sources.part import Absence, Reading

_SHOWN = 5
_OWN_KEYS = ("accord_violations", "accord_text")

Keys = Mapping[str | None, Sequence[str]]
"""By file, the keys of its records. A file without a readable record is not listed."""


def absences(keys: Keys, records: str, reading: Reading) -> Iterator[Absence]:
    """The columns that each file lacks. `records` is SQL for the readable records' `text`."""
    known = {folded(column.name) for column in reading.columns}
    held = {file: set(map(folded, names)) for file, names in keys.items()}
    beside: dict[str, set[str]] = {}
    for layout in set(map(frozenset, held.values())):
        for name in layout & known:
            beside.setdefault(name, set()).update(layout)
    for file, names in keys.items():
        has_none = not held[file] & known
        lacking = [
            c for c in reading.columns if folded(c.name) not in held[file] and not c.optional
        ] or list(reading.columns if has_none else ())
        # An unknown key is not a column's new name if some file has both the key and the column.
        unknown = held[file] - known - set(_OWN_KEYS)
        replaced = [c for c in lacking if unknown - beside.get(folded(c.name), set())]
        if replaced:
            others = [name for name in names if folded(name) in unknown]
            place = f" in {file}" if len(keys) > 1 else ""
            wrapper = _wrapper(file, replaced, records, reading) if has_none else None
            fix = _fix(replaced, others, wrapper)
            yield Absence(f"no record{place} has {_listed(replaced)}. {fix}", file, is_error=True)
        elif nowhere := [c for c in lacking if folded(c.name) not in beside]:
            fix = "Write null where there is no value, or give such a column `optional: true`"
            yield Absence(f"no record has {_listed(nowhere)}. {fix}", file, is_error=False)


def _listed(columns: Sequence[Column]) -> str:
    names = ", ".join(shortened([column.name for column in columns], _SHOWN))
    return f"the column {names}" if len(columns) == 1 else f"any of the columns {names}"


def _wrapper(
    file: str | None, columns: Sequence[Column], records: str, reading: Reading
) -> str | None:
    """The key of the first record that wraps the real columns, as `data` in `{"data": [...]}`."""
    names = ", ".join(literal(folded(column.name)) for column in columns)
    found = reading.database.query(f"""
        select outermost.key
        from (
            select text from {records}
            where accord_file is not distinct from {literal(file) if file else "null"}
            order by accord_record limit 1
        ), json_each(text) outermost, json_tree(outermost.value) inside
        where lower(trim(inside.key)) in ({names})
        order by outermost.id limit 1
    """).rows
    return found[0][0] if found else None


def _fix(lacking: Sequence[Column], others: Sequence[str], wrapper: str | None) -> str:
    # Records are often stored under their ids, so a key may be a sensitive column's value.
    is_withheld = any(column.is_sensitive for column in lacking)
    if {"columns", "data"} <= set(others) or (wrapper or "").isdecimal():
        return "The table seems to be one object. With pandas, write it with orient='records'"
    if wrapper is not None:
        key = "another key" if is_withheld else repr(wrapper)
        return f"The records seem to lie under {key}. Give them without what is around them"
    for column in lacking:
        if alike := nearest(column.name, others, 0.75):
            return f"There is a key called {alike!r}. Rename it to {column.name}"
    keys = "" if is_withheld else f" ({', '.join(shortened(list(map(repr, others)), _SHOWN))})"
    return (
        f"The records have keys that the contract does not know{keys}. Rename the key that is "
        "meant, write the column as null, or give it `optional: true`"
    )
