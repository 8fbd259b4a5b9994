"""The quotes that CSV and TSV need, so that Accord reads its own files back without an option.

`lines` does in Python what `quoted_cells` does in SQL.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from accord.validation.casts import CSV, Cell
from accord.validation.database import Database, literal

SEPARATORS = {".csv": ",", ".tsv": "\t"}
_NEVER_QUOTED = re.compile(r"\w*INT\w*|FLOAT|DOUBLE|DECIMAL.*|BOOLEAN|UUID|DATE|TIME.*")


def _needs_quotes(separator: str) -> str:
    """A pattern for the values that need quotes.

    Without quotes, padding alone would be read as a blank row, and \\N or NA as NULL.
    """
    return rf'[{separator}"\r\n]|^([ \t\x1a]*|\\N|NA)$'


def _quoted(text: str, separator: str, always: bool = False) -> str:
    is_needed = always or re.search(_needs_quotes(separator), text)
    return '"' + text.replace('"', '""') + '"' if is_needed else text


def _header(names: Iterable[str], looks_escaped: bool, separator: str) -> list[str]:
    """The header's names. The first is quoted if the values hold backslashes.

    A database's dump never quotes a name, so the quotes tell a reader that backslashes are text.
    """
    return [_quoted(name, separator, looks_escaped and not n) for n, name in enumerate(names)]


def lines(
    names: Iterable[str], rows: Sequence[Sequence[str | None]], separator: str
) -> Iterator[str]:
    looks_escaped = separator == "\t" and any("\\" in (text or "") for row in rows for text in row)
    yield separator.join(_header(names, looks_escaped, separator))
    for row in rows:
        line = separator.join("" if text is None else _quoted(text, separator) for text in row)
        # Separators alone would be a blank row.
        yield line if line.strip(separator) else f'""{line}'


def quoted_cells(
    database: Database, cells: Mapping[str, Cell], rows: str, separator: str
) -> dict[str, Cell]:
    """The names and values with their quotes added, so that DuckDB can write them unchanged."""
    texts = [cell.text for cell in cells.values() if not _NEVER_QUOTED.fullmatch(cell.type)]
    looks_escaped = False
    if separator == "\t" and texts:
        found = " or ".join(f"contains({text}, chr(92))" for text in texts)
        looks_escaped = bool(
            database.query(f"select 1 from (from {rows}) where {found} limit 1").rows
        )

    def value(cell: Cell) -> str:
        if _NEVER_QUOTED.fullmatch(cell.type):
            return cell.text
        is_needed = f"regexp_matches({cell.text}, {literal(_needs_quotes(separator))})"
        return f"""if({is_needed}, '"' || replace({cell.text}, '"', '""') || '"', {cell.text})"""

    values = list(map(value, cells.values()))
    is_blank = " and ".join(f"({cell.sql}) is null" for cell in cells.values())
    values[0] = f"""if({is_blank}, '""', {values[0]})"""
    names = _header(cells, looks_escaped, separator)
    return {name: Cell(sql, CSV) for name, sql in zip(names, values, strict=True)}
