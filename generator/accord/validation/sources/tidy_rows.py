"""SQL for the rows of tidied files."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from accord.validation.database import literal, path_literal
from accord.validation.sources.part import NO_TEXT
from accord.validation.sources.tidying import Tidy

_BUFFER_BYTES = 2**22


def rows_of(files: Sequence[Tidy]) -> str:
    """SQL for the files' rows. Numbering needs one thread, so only a query that asks gets it."""
    layout, is_ragged = files[0].layout, any(file.ragged_rows for file in files)
    own = [f"c{place}" for place in range(layout.width)]
    notes = ["accord_fault", "accord_original"]
    columns = ", ".join(f"{name}: 'varchar'" for name in (own + notes if is_ragged else own))
    line_bytes = max(_BUFFER_BYTES // 2, *(file.longest_row + 8 for file in files))
    text = f"""read_csv(
        [{", ".join(path_literal(file.path) for file in files)}], columns = {{{columns}}},
        delim = {literal(layout.separator)}, quote = '"', escape = '"', header = true,
        auto_detect = false, compression = 'none', hive_partitioning = false,
        null_padding = {is_ragged}, parallel = {not any(file.has_line_breaks for file in files)},
        max_line_size = {line_bytes}, buffer_size = {2 * line_bytes}
    )"""
    names = ", ".join(literal(file.name) for file in files)
    earlier = list(accumulate((file.rows for file in files[:-1]), initial=0))
    place = "cast(file_index as integer) + 1"
    return f"""(
        select *, [{names}][{place}] as accord_file,
            row_number() over () - {earlier}[{place}] as accord_record
            {"" if is_ragged else "".join(f", {NO_TEXT} as {note}" for note in notes)}
        from {text}
    )"""
