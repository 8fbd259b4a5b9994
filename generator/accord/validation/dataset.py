"""Data as one relation with the contract's columns and types, whatever it came from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from accord.contract.model import Column
from accord.diagnostics import Position, nearest
from accord.validation.casts import CSV, JSON, NOTHING, Cell, is_nested, mistyped, typed
from accord.validation.columns import folded
from accord.validation.database import Database, identifier, literal
from accord.validation.sources import read_parts
from accord.validation.sources.part import DataPart, Reading
from accord.validation.sources.refusals import refuse_repeats

# No contract's column can have these names, since a column's name can't hold a backtick.
FILE, RECORD, FAULT, ORIGINAL = (f'"`{name}"' for name in ("file", "record", "fault", "original"))
IS_INCOMPLETE = '"`incomplete"'
"""True for the rows of a file that lacks a promised column."""
_FEW_COLUMNS = 3


class Dataset:
    """Its relations are:

    everything  each row, with each column, its value as it came, and where it came from
    rows        the readable rows, without the columns that the data lacks
    plain       those, with only the data's own columns
    """

    def __init__(self, data: Any, reading: Reading) -> None:
        self.parts, self.stated = read_parts(data, reading), reading.columns
        known = {folded(column.name) for column in self.stated}
        others: dict[str, str] = {}
        self._types: dict[str, set[str]] = defaultdict(set)
        for part in self.parts:
            refuse_repeats(list(part.cells), part.name)
            for name, cell in part.cells.items():
                self._types[folded(name)] |= {cell.type} if cell != NOTHING else set()
            others |= {folded(name): name for name in part.cells if folded(name) not in known}
        self.extra = [Column((name or "(no name)",), Position("")) for name in others.values()]
        self.columns = [*self.stated, *self.extra]
        self._keys = [*(folded(column.name) for column in self.stated), *others]
        lacking = [self._lacking(part) for part in self.parts]
        self.present = [c for c in self.columns if not all(c in found for found in lacking)]

        self.flags: dict[tuple[str, ...], str] = {}
        """By column, the SQL column that is true where a value has another type, if any can."""
        self.raw: dict[str, Cell] = {}
        self.respelled: dict[str, str] = {}
        """By column, a column with the standard spelling of a text that breaks the type."""
        selects = [self._select(part) for part in self.parts]
        database = reading.database
        # Text is parsed once, unless it is in a file and few of its columns need a test for their
        # type. Such a file and typed data stay where they are, and each query reads what it needs.
        is_text = all(cell.type in (CSV, JSON) for p in self.parts for cell in p.cells.values())
        is_quick = len(self.flags) <= _FEW_COLUMNS and any(part.counts for part in self.parts)
        kind = "table" if is_text and not is_quick else "view"
        self.everything = database.create(kind, " union all by name ".join(selects))
        own = [identifier(column.name) for column in self.present]
        notes = [FILE, RECORD, *self.flags.values(), *(cell.sql for cell in self.raw.values())]
        readable = f"from {self.everything} where {FAULT} is null"
        self.rows = database.create("view", f"select {', '.join(own + notes)} {readable}")
        self.plain = database.create("view", f"select {', '.join(own) or 1} {readable}")

    def counts(self, database: Database) -> tuple[int, int]:
        """How many rows there are, and how many of them can't be read."""
        known = [part.counts for part in self.parts if part.counts]
        if len(known) < len(self.parts):
            known = database.query(f"select count(*), count({FAULT}) from {self.everything}").rows
        return sum(rows for rows, _ in known), sum(unread for _, unread in known)

    def _lacking(self, part: DataPart) -> list[Column]:
        names = set(map(folded, part.cells))
        absent = (c for c, key in zip(self.columns, self._keys, strict=True) if key not in names)
        return [c for c in absent if part.lists_columns or c.optional or c in self.extra]

    def _missing(self, part: DataPart) -> list[Column]:
        return [c for c in self._lacking(part) if c in self.stated and not c.optional]

    def _is_incomplete(self, part: DataPart) -> str:
        files = [literal(absence.file or "") for absence in part.absences if absence.is_error]
        if files:
            return f"coalesce({part.file}, '') in ({', '.join(files)})"
        return str(bool(self._missing(part)))

    def has(self, column: Column) -> bool:
        """Whether the column counts as present: the data has it, or the column is optional."""
        names = {folded(name) for part in self.parts for name in part.cells}
        return column.optional or not names or folded(column.name) in names

    def _select(self, part: DataPart) -> str:
        given = [f"{part.file} as {FILE}", f"{part.record} as {RECORD}"]
        given += [f"{part.fault} as {FAULT}", f"{part.original} as {ORIGINAL}"]
        given.append(f"{self._is_incomplete(part)} as {IS_INCOMPLETE}")
        values, flags = [], []
        names = {folded(name): name for name in part.cells}
        for number, (column, key) in enumerate(zip(self.columns, self._keys, strict=True)):
            raw = part.cells[names[key]] if key in names else NOTHING
            name = names.get(key, "")
            text = Cell(part.standard_texts.get(name, raw.sql), raw.type)
            source = part.typed_cells.get(name, text)
            cell = Cell(f'"`given {number}"', source.type)
            given.append(f"{source.sql} as {cell.sql}")
            raw = self._in_common(raw, column, key)
            self.raw[column.name] = Cell(f'"`raw {number}"', raw.type)
            given.append(f"{raw.sql} as {self.raw[column.name].sql}")
            values.append(f"{typed(column, cell)} as {identifier(column.name)}")
            for path, test in mistyped(column, cell, identifier(column.name)).items():
                flag = self.flags.setdefault(path, f'"`mistyped {len(self.flags)}"')
                flags.append(f"{test} as {flag}")
                if source is text and name in part.standard_texts:
                    self.respelled[column.name] = kept = f'"`respelled {number}"'
                    is_readable = f"{test} and not contains({cell.sql}, '?')"
                    flags.append(f"case when {is_readable} then {cell.sql} end as {kept}")
        inner = f"select {', '.join(given)} from {part.rows}"
        with_values = f"select {', '.join(['*', *values])} from ({inner})"
        sources = ", ".join(f'"`given {number}"' for number in range(len(self.columns)))
        kept = f"* exclude ({sources})" if sources else "*"
        return f"select {', '.join([kept, *flags])} from ({with_values})"

    def _in_common(self, raw: Cell, column: Column, key: str) -> Cell:
        """The cell in a type that all parts share. If their types differ, that is JSON or text."""
        kinds = self._types[key] or {CSV}
        if len(kinds) == 1:
            return raw if raw != NOTHING or not self._types[key] else Cell("null", *kinds)
        return Cell(raw.text, CSV) if is_nested(column) else Cell(f"to_json({raw.sql})", JSON)

    def schema_problems(self, is_closed: bool) -> Iterator[str]:
        for part in self.parts:
            place = f" in {part.name}" if len(self.parts) > 1 else ""
            for column in self._missing(part):
                alike = nearest(column.name, [extra.name for extra in self.extra], 0.75)
                hint = f" (there is one called {alike!r})" if alike else ""
                yield f"column {column.name} is missing{place}{hint}"
        for column in self.extra if is_closed else ():
            yield f"column {column.name!r} is not in the contract"

    def shown(self, column: Column) -> str:
        """SQL for the start of a value's text, or NULL for a sensitive column."""
        top = next(c for c in self.stated if c.name == column.path[0])
        return "null" if top.is_sensitive else f"left({self.raw[top.name].text}, 80)"
