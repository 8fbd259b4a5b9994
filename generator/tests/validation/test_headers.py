"""The header is found under a title, and rows of data are never taken for one."""

import pytest

from accord.contract.model import Column
from accord.diagnostics import Position
from accord.validation.sources.headers import find_header

COLUMNS = [Column((name,), Position("")) for name in ("region", "sales")]


@pytest.mark.parametrize(
    ("text", "row", "title_rows"),
    [
        ("Region,North|region,sales|North,5", 2, 1),
        ("Region,North|Year,2026||region,sales|North,5", 4, 2),
        ("Sales||region,sales|North,5", 3, 1),
        ("Sales,Region|North,5|region,sales|North,5", 1, 0),
        ("region|North|region,sales|North,5", 1, 0),
        ("sales,area|5,North|region,sales|North,5", 1, 0),
    ],
)
def test_the_better_row_wins_unless_the_other_heads_data(text, row, title_rows):
    header = find_header([line.split(",") for line in text.split("|")], COLUMNS)
    assert (header.row, header.title_rows) == (row, title_rows)
