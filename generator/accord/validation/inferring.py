"""Types for the columns of a text file that no contract describes, as a load would give them."""

from __future__ import annotations

from accord.validation.casts import CSV, JSON
from accord.validation.database import Database, identifier
from accord.validation.dataset import Dataset

_DAY = r"\d{4}-\d\d-\d\d"
# A column gets the first type that all its values fit. A number with a leading zero is a code, and
# stays text.
_FORMS = {
    "bigint": r"-?(0|[1-9]\d{0,17})",
    "decimal(38, 12)": r"-?(0|[1-9]\d{0,25})(\.\d{1,12})?",
    "double": r"(?i)-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?",
    "boolean": "(?i)true|false",
    "date": _DAY,
    "timestamp": rf"{_DAY}([T ][\d:.]+)?",
    "timestamptz": rf"{_DAY}[T ][\d:.]+(Z|[-+][\d:]+)",
}


def with_types(dataset: Dataset, database: Database) -> str:
    """A view of `dataset.plain` with the inferred types, for a rule's own SQL to read."""
    casts = []
    for column in dataset.extra:
        name, held = identifier(column.name), dataset.raw[column.name].type
        if held not in (CSV, JSON):
            continue
        text = f"cast({name} as varchar)"
        fits = (f"bool_and(regexp_full_match({text}, '{form}'))" for form in _FORMS.values())
        (found,) = database.query(f"select {', '.join(fits)} from {dataset.plain}").rows
        kinds = (kind for kind, does in zip(_FORMS, found, strict=True) if does)
        # A column without any value becomes an untyped NULL, which compares with any type.
        value = "null" if found[0] is None else f"cast({text} as {next(kinds, 'varchar')})"
        casts.append(f"{value} as {name}")
    replaced = f" replace ({', '.join(casts)})" if casts else ""
    return database.create("view", f"select *{replaced} from {dataset.plain}")
