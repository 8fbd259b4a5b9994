"""Keeps a CSV file's text from running as a formula, with an apostrophe that can be taken off."""

from __future__ import annotations

import re
from collections.abc import Mapping

from accord.validation.casts import CSV, Cell, matches
from accord.validation.database import literal

REJECTED_MARK = "accord_violations"
"""The column that marks a file of rejected rows."""

# A text such as '=1 gains an apostrophe too, so that taking one off always restores the text.
_FORMULA = r"'*(?:[\t\r\n]| *[-=+@])"
_PLAIN_NUMBER = r" *[-+][0-9.,]*[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)? *"


def _is_formula(text: str) -> bool:
    return bool(re.match(_FORMULA, text)) and not re.fullmatch(_PLAIN_NUMBER, text)


def _is_formula_sql(text: str) -> str:
    starts = f"regexp_matches({text}, {literal('^' + _FORMULA)})"
    return f"{starts} and not {matches(text, _PLAIN_NUMBER)}"


def guarded(cells: Mapping[str, Cell]) -> dict[str, Cell]:
    """Each name and each value that would run as a formula gains an apostrophe."""
    return {
        f"'{name}" if _is_formula(name) else name: Cell(
            f"if({_is_formula_sql(cell.text)}, chr(39) || {cell.text}, {cell.text})", CSV
        )
        for name, cell in cells.items()
    }


def unguarded(cells: Mapping[str, Cell]) -> dict[str, Cell]:
    """Undoes `guarded`, so that rejected rows can be mended and checked again."""

    def value(text: str) -> Cell:
        is_guarded = f"starts_with({text}, chr(39)) and {_is_formula_sql(text)}"
        return Cell(f"if({is_guarded}, ({text})[2:], {text})", CSV)

    return {
        name.removeprefix("'") if _is_formula(name) else name: value(cell.sql)
        for name, cell in cells.items()
    }
