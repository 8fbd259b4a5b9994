"""A contract's SQL is read by its tokens, so nothing inside quotes or comments counts as code."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.contract.model import Column
from accord.diagnostics import Position
from accord.rules.sql_text import meaning, mentioned_columns, placeholders, table_spelling

COLUMNS = [Column((name,), Position("")) for name in ("id", "show", "order id", "note")]


@pytest.mark.parametrize(
    ("sql", "names"),
    [
        ("id > 0 /* note */ -- show", ["id"]),
        ("show > 0 and id > 0", ["id", "show"]),
        ("\"Order ID\" <> 'note'", ["order id"]),
        ("note <> 'it''s -- id' and id > 0", ["id", "note"]),
        (r"note <> 'it\'s id'", ["note"]),
        ("note <> $$ id $$", ["note"]),
    ],
)
def test_the_columns_that_sql_mentions(sql, names):
    assert [column.name for column in mentioned_columns(sql, COLUMNS)] == names


def test_only_what_the_warehouse_would_notice_is_a_change():
    assert meaning("a>0 AND b = 'x' -- why") == meaning("A > 0\nand b='x';")
    assert meaning("b = 'x  y'") != meaning("b = 'x y'")
    assert meaning("b = 'x'") != meaning("b = 'X'")
    assert meaning('"b" = 1') != meaning('"B" = 1')


@given(st.text(st.sampled_from("ab {}%;-/*\"\\\n'$`")))
def test_a_literal_is_one_token_whatever_it_holds(text):
    literal = "'" + text.replace("'", "''") + "'"
    sql = f"select {literal} from {{model}}"
    assert meaning(sql)[1:3] == [literal, "from"]
    assert list(placeholders(sql)) == ["{model}"]


@pytest.mark.parametrize(
    ("sql", "spelling"),
    [
        ("select 1 from Orders o", "Orders"),
        ('select 1 from a join "orders" using (id)', '"orders"'),
        ("select 'from orders' from \"x\"", None),
        ("select 1 from orders.lines", None),
    ],
)
def test_a_table_that_is_read_by_its_bare_name(sql, spelling):
    assert table_spelling(sql, "orders") == spelling


@pytest.mark.parametrize(
    ("sql", "said"),
    [
        ("id > 0; drop table t", "several statements"),
        ("id > {{ var(1) }}", "never run as Jinja"),
        ("id > 0 /* why", "never closed"),
        ("/* why */;", "is empty"),
    ],
)
def test_sql_that_is_refused(workspace, sql, said):
    rule = f"{{check: expression, sql: '{sql}'}}"
    workspace.write({"c.yml": f"schema: [{{name: id}}]\nquality: [{rule}]"})
    (error,) = workspace.errors("lint", "c.yml")
    assert error.startswith("c.yml:2:") and said in error
