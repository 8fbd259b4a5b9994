"""Where a class and its fields are written. Python keeps no field's line, so the text is read."""

from __future__ import annotations

import inspect
import re
from functools import cache
from pathlib import Path

from accord.diagnostics import Position, display_path


@cache
def _source(owner: type) -> tuple[str, int, list[str]]:
    try:
        lines, first = inspect.getsourcelines(owner)
    except (OSError, TypeError):
        return "", 0, []
    return display_path(Path(inspect.getfile(owner))), first, lines


def place_of(owner: type, field: str | None = None) -> Position | None:
    """Where a class or its field is written. A field is also sought in the base classes."""
    start = rf"(\s+)(def )?{re.escape(field)}\s*[:=(]" if field else r"(\s*)class "
    for base in getattr(owner, "__mro__", ())[:-1]:
        file, first, lines = _source(base)
        for number, line in enumerate(lines, first):
            if found := re.match(start, line):
                return Position(file, number, len(found[1]) + 1)
    return None
