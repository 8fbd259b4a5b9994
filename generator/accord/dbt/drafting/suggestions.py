"""Rules that the data suggests. They are comments, because today's rows are no promise."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from accord.formats.native.writer import Data

MOST_VALUES = 12
_FEWEST_ROWS = 10


def suggestions(draft: Data, profile: dict[str, Any]) -> Iterator[Data]:
    rows = profile["rows"]
    if rows == 0:
        return
    yield {"check": "row_count_delta", "max_decrease": "10%"}
    profiled = {name.lower(): stats for name, stats in profile["columns"].items()}
    for column in draft["schema"]:
        name, stats = column["name"], profiled[column["name"].lower()]
        stated = {r["check"] for r in draft.get("quality", ()) if r.get("field") == name}
        stated |= {"not_null"} if column.keys() & {"nullable", "primary_key"} else set()
        stated |= {"unique"} if column.keys() & {"unique", "primary_key"} else set()
        stated |= {"range"} if column.keys() & {"min", "max", "exclusive_min"} else set()
        stated |= {"enum"} if column.keys() & {"enum", "classification"} else set()
        for rule in _for_column(stats, rows):
            if rule["check"] not in stated:
                yield {"check": rule["check"], "field": name, **rule}


def _for_column(stats: dict[str, Any], rows: int) -> Iterator[Data]:
    present = stats["present"]
    if present == rows:
        yield {"check": "not_null"}
    elif present * 2 > rows:
        yield {
            "check": "null_ratio",
            "max": f"{min(math.ceil(200 * (rows - present) / rows), 100)}%",
        }
    if rows < _FEWEST_ROWS:
        return
    if stats.get("distinct") == present > 0:
        yield {"check": "unique"}
    elif stats.get("values") and len(stats["values"]) * 3 <= present:
        yield {"check": "enum", "values": stats["values"]}
    elif stats.get("negative") == 0 < present:
        yield {"check": "range", "min": 0}
