"""Whether a `sql_header` does the same when it is sent again."""

from __future__ import annotations

import re

_NAME = r"(?P<name>[^\s(;]+)"
_EMPTIES = re.compile(
    rf"\b(?:drop\s+\w+\s+if\s+exists|create\s+or\s+replace\s+(?:\w+\s+){{0,2}}?table)\s+{_NAME}"
)
_CREATES_TEMPORARY = re.compile(
    rf"\bcreate\s+temp\w*\s+(?:\w+\s+)?(?:table|function)\s+(?:if\s+not\s+exists\s+)?{_NAME}"
)
_WRITES = [
    re.compile(pattern)
    for pattern in (
        r"\bcreate\s+(?!\s|or\s+replace\b|[a-z\s]*\bif\s+not\s+exists\b)"
        rf"(?:[a-z\s]*?\b(?:table|view|function|macro|sequence|schema)\s+)?{_NAME}",
        rf"\b(?:insert|merge|copy)\s+(?:overwrite\s+)?(?:into\s+)?{_NAME}",
        rf"\b(?:update|truncate|alter(?=\s+table\b))\s+(?:table\s+)?{_NAME}",
        rf"\bdelete\s+(?:from\s+)?{_NAME}",
        rf"(?s)\bselect\b.*?\binto\s+(?:temp\w*\s+)?(?:table\s+)?{_NAME}",
        # What a procedure or a block of code does can't be seen.
        r"(?P<name>\bcall\s|\bexecute\s|^\s*do\s)",
    )
]


def is_one_time(header: str, has_sessions: bool) -> bool:
    """Whether sending the header again would fail or change rows a second time.

    `header` has no comments or string literals. A header may create and fill a table each time if
    it first drops or replaces that table. Without sessions, the same holds for a temporary table.
    """
    anew: set[str] = set()
    for statement in header.lower().split(";"):
        for pattern in [_EMPTIES] if has_sessions else [_EMPTIES, _CREATES_TEMPORARY]:
            anew |= {found["name"] for found in pattern.finditer(statement)}
        writes = filter(None, (pattern.search(statement) for pattern in _WRITES))
        if (first := min(writes, key=re.Match.start, default=None)) and first["name"] not in anew:
            return True
    return False
