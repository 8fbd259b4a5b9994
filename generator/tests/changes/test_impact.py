"""Which models, exposures and teams a changed column reaches."""

import os

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from accord.changes.column_flow import Flow, Output, Tracer
from accord.rules.sql_text import syntax_tree
from repositories import AMOUNT
from servers import web_server

DROP = ("contracts/orders.yml", AMOUNT, "")


def traced(sql, dialect="duckdb"):
    """`rows` if `amount` decides the rows, else the columns that carry it, else `named` or ``."""
    orders = Flow([Output("amount", frozenset(["amount"]))])
    tracer = Tracer(lambda parts: orders if parts[-1] == "orders" else None)
    flow = tracer.trace(syntax_tree(sql, dialect))
    carrying = " ".join(name for name, origins in flow.by_name.items() if origins)
    return "rows" if flow.rows else carrying or "named" * bool(tracer.used)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select id, 'amount' as word, count(*) from orders -- amount", ""),
        ("select id from other where amount > 0", ""),
        ("select p.amount from orders o join payments p on o.id = p.id", ""),
        ("with a as (select * from orders) select id from a", ""),
        ("with orders as (select id, 1 as amount from db.orders) select amount from orders", ""),
        ("select id from other where exists (select * from orders where orders.id = other.id)", ""),
        ('select "AMOUNT" as total, id from orders', "total"),
        ("select amount * 2 as a, a + 1 as b, id from orders", "a b"),
        ("with a as (select o.* from orders o), b (x, y) as (select id, amount from a) select * from b", "y"),
        ("select * rename (amount as total) from orders", "total"),
        ("select * replace (amount + id as id) from orders", "amount id"),
        ("select id, rank() over (order by amount) as place from orders", "place"),
        ("select id, sum(amount) as total from orders group by 1", "total"),
        ("select id, sum(amount) as total from orders group by all", "total"),
        ("select id, (select max(amount) from orders) as most from other", "most"),
        ("select id, 0 as n from other union all select id, amount from orders", "n"),
        ("select id from other union all by name select amount from orders", "amount"),
        ("select to_json(o) as whole from orders o", "whole"),
        ("select amount.cents as cents, lower(amount -> 'a') as j from orders", "cents j"),
        ("select amount.abs() as a, o.amount.round(1) as b, id.abs() as c from orders o", "a b"),
        ("select id from (select * from orders order by all limit 1) t", "rows"),
        ("with unused as (select amount from orders) select 1 as one", "named"),
        ("select id from (select id, amount from orders) t", "named"),
        ("select * exclude (amount) from orders", "named"),
        ("select id from orders order by amount", "named"),
        ("select id from orders order by amount limit 1", "rows"),
        ("select id from ((select * from orders) order by amount limit 1)", "rows"),
        ("select id from orders where amount > 0", "rows"),
        ("select o.id from orders o join other p on p.n = o.amount", "rows"),
        ("select 1 as one from (orders join other using (amount))", "rows"),
        ("select id from orders natural join other", "rows"),
        ("select count(*) as n from orders group by amount", "rows"),
        ("select n from (select amount, count(*) as n from orders group by 1) t", "rows"),
        ("select id from orders group by id having max(amount) > 1", "rows"),
        ("select id from orders qualify row_number() over (order by amount) = 1", "rows"),
        ("select id from (select distinct * from orders) t", "rows"),
        ("select id from (select * from orders union select * from other) t", "rows"),
        ("select id from other where id in (select amount from orders)", "rows"),
        ("select id from orders o where exists (select 1 from other where n = amount)", "rows"),
        ("select id from orders, unnest(amount) u", "rows"),
        ("select id from orders, lateral (select amount as a) l where a > 0", "rows"),
        ("select b from orders t (a, b)", "rows"),
        ("select max(columns('am.*')) from orders", "rows"),
        ("pivot orders on id using count(*)", "rows"),
        ("with A as (from ORDERS), p as (pivot a on id using count(*)) select 1 from P", "rows"),
        ("select 1 from (pivot orders on id using count(*)) t", "rows"),
        ("select t.amount from (orders join other using (id)) t", "rows"),
        ("with recursive r as (select amount as a, 0 as b from orders union all select 0, a from r) select b from r", "rows"),
    ],
)  # fmt: skip
def test_each_way_to_use_a_column(sql, expected):
    assert traced(sql) == expected


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        ("snowflake", "select amount:a.b::int as n, id from orders", "n"),
        ("snowflake", "select object_construct(*) as o from orders", "o"),
        ("snowflake", "select f.value from orders, lateral flatten(input => amount) f", "rows"),
        ("snowflake", "select * from orders pivot (sum(amount) for id in (1, 2))", "rows"),
        ("bigquery", "select * except (amount) from `p.d.orders`", "named"),
        ("bigquery", "select item from `p`.`d`.`orders` o, o.amount item", "rows"),
        ("spark", "select id from orders lateral view explode(amount) t as item", "rows"),
        ("clickhouse", "select amount from orders final", "amount"),
        ("clickhouse", "select id from orders array join amount as a", "rows"),
        ("postgres", "select distinct on (id) id from orders order by id, amount", "rows"),
    ],
)
def test_each_dialects_own_ways(dialect, sql, expected):
    assert traced(sql, dialect) == expected


COLUMN = st.sampled_from(["id", "amount", "fax"])
STEP = st.one_of(
    st.builds("select * from {{}} t where {} > 1".format, COLUMN),
    st.builds("select {} as id, t.{} + 1 as amount, {} as fax from {{}} t".format, COLUMN, COLUMN, COLUMN),
    st.builds("select id, max({}) as amount, min(fax) as fax from {{}} t group by 1".format, COLUMN),
    st.builds("select t.* from {{}} t join other u on u.n = t.{}".format, COLUMN),
    st.builds("select * replace ({} as {}) from {{}} t".format, COLUMN, COLUMN),
    st.builds("select 1 as id, 2 as amount, 3 as fax union all select {}, {}, 0 from {{}} t".format, COLUMN, COLUMN),
    st.sampled_from(["select distinct * from {} t", "with c as (select * from {}) select * from c"]),
)  # fmt: skip


@pytest.fixture(scope="module")
def database():
    with duckdb.connect() as connection:
        yield connection.execute("create table other as select range as n from range(4)")


@settings(max_examples=150)
@given(steps=st.lists(STEP, min_size=1, max_size=4), last=COLUMN)
def test_what_is_called_untouched_gives_the_same_rows_on_duckdb(database, steps, last):
    sql = "orders"
    for step in steps:
        sql = f"({step.format(sql)})"
    sql = f"select {last} from {sql} t"

    def rows(amount):
        table = f"select range % 3 as id, range % 2 as fax{amount} from range(6)"
        return sorted(database.execute(f"with orders as ({table}) {sql}").fetchall())

    if traced(sql) in ("", "named"):
        assert rows(", range as amount") == rows(", 9 - range % 2 as amount")
    if traced(sql) == "":
        assert rows(", range as amount") == rows("")


def impact(repo):
    (change,) = (change for change in repo.judged()["contracts"] if change["name"] == "orders")
    return {entry["name"]: entry["reason"] or entry["affected"] for entry in change["impact"]}


MODELS = {
    "revenue": "select id, amount * 2 as gross from @orders",
    "totals": "select sum(gross) as total, max(id) as last from @revenue",
    "counts": "select count(id) as n from @revenue",
    "big": "select id from @orders where amount > 9",
    "tally": "select count(*) as n from @big",
    "faxes": "select fax from @orders",
    "unread": ("select * from @faxes", {"compiled_code": "not ( SQL"}),
}
SKIPPED = "a hook, or SQL that dbt did not compile this time, may read the column"
IN_JINJA = "its Jinja, or a macro or var behind it, names the column"
BOARDS = {"board": "totals", "rolodex": "faxes"}


def test_a_column_is_followed_to_exposures_and_teams(repo):
    consumers = "[{team: cfo, columns: [total]}, {team: ops, columns: [last]}, support]"
    repo.compiled(MODELS, BOARDS).write({"contracts/totals.yml": f"consumers: {consumers}\nschema: [{{name: total}}, {{name: last}}]"})  # fmt: skip
    repo.commit().edit(DROP)
    affected = dict.fromkeys(("finance", "cfo", "board", "revenue", "totals", "big", "tally"), True)
    spared = dict.fromkeys(("ops", "rolodex", "counts", "faxes", "unread"), False)
    assert impact(repo) == affected | spared | {"support": "it lists no columns"}
    lines = [line.strip() for line in repo.diff().output.splitlines() if "affect" in line]
    assert lines[:3] == [
        "affects consumer finance (reads amount)",
        "affects consumer cfo (reads total; through totals)",
        "affects exposure board (reads amount; cfo_office)",
    ]
    assert lines[-2:] == [
        "may affect consumer support (through totals), since it lists no columns",
        "does not affect 1 consumer, 1 exposure, 3 models",
    ]
    repo.edit(("models/orders.sql", "{{ config(enabled=false) }}"))
    assert set(impact(repo).values()) == {True}


@pytest.mark.parametrize(
    ("node", "reason"),
    [
        ({"compiled_code": None}, "dbt has not compiled it"),
        ({"compiled_code": "select ( from"}, "its SQL could not be read"),
        ({"compiled_code": "call refresh()"}, "its SQL could not be read"),
        ({"language": "python"}, "it is a Python model"),
        ({"compiled_code": "select id from identifier('x')"}, "its compiled SQL does not show how it reads orders"),
        ({"raw_code": "{% if is_incremental() %} where amount > 0 {% endif %}"}, SKIPPED),
        ({"raw_code": "{% set q %} select max(amount) from t {% endset %}"}, SKIPPED),
        ({"config": {"post-hook": [{"sql": "delete from t where amount < 0"}]}}, SKIPPED),
        ({"raw_code": "{{ 'where amount > 0' if is_incremental() }}"}, IN_JINJA),
        ({"raw_code": "{{ var('column') }}"}, IN_JINJA),
    ],
)  # fmt: skip
def test_what_cannot_be_told_is_never_called_unaffected(repo, node, reason):
    models = {"ids": ("select id from @orders", node), "later": "select 1 as n from @ids"}
    repo.write({"dbt_project.yml": "name: shop\nvars: {column: amount}"})
    repo.compiled(models, {"board": "later"}).commit().edit(DROP)
    assert impact(repo) == {"finance": True, "ids": reason, "later": "it depends on ids", "board": "it depends on later"}  # fmt: skip


def test_stale_artifacts_are_not_trusted(repo):
    models = {"ids": ("select id from @orders", {"compiled_code": None}), "apart": "select 1"}
    repo.compiled(models).commit().edit(DROP)
    repo.write({"target/compiled/shop/models/ids.sql": "select id from main.orders"})
    assert impact(repo) == {"finance": True, "ids": False}
    os.utime(repo.root / "target/compiled/shop/models/ids.sql", (0, 0))
    reads = "select amount from {{ ref('orders') }}"
    repo.write({"models/apart.sql": reads, "models/new.sql": reads, "models/other.sql": "select 2"})
    repo.write({"models/e.yml": "exposures: [{name: board, depends_on: [ref('new')]}]"})
    changed = dict.fromkeys(("ids", "apart"), "it has changed since dbt compiled it")
    assert impact(repo) == {"finance": True, **changed} | dict.fromkeys(("new", "board"), "it is not in the manifest")  # fmt: skip
    repo.write({"target/manifest.json": None})
    assert "note: There is no dbt manifest, so Accord can't tell" in repo.diff().output


def test_notify_tells_those_affected_by_the_bases_routes(repo, monkeypatch):
    teams = ("finance", "cfo_office", "mail")
    routes = ", ".join(f"{{team: {team}, webhook_env: {team}, format: json}}" for team in teams)
    repo.compiled(MODELS, BOARDS).write({"accord.yml": f"notify: {{routes: [{routes}]}}"})
    repo.edit(
        ("contracts/orders.yml", "consumers: [", "consumers: [{team: mail, columns: [fax]}, lost, ")
    )
    repo.commit().edit(DROP, ("accord.yml", ""))
    with web_server() as web:
        for team in teams:
            monkeypatch.setenv(team, f"{web.url}/{team}")
        assert "messages" not in repo.judged() and not web.accepted
        answer = repo.judged("--notify", code=1)
    assert [(m["to"], m["error"]) for m in answer["messages"]] == [
        ("finance", None),
        ("cfo_office", None),
    ]
    assert answer["warnings"][0]["message"].startswith("lost is not told, since accord.yml has no")
    assert sorted(body["text"] for body in web.accepted)[0].splitlines() == [
        "A change to the data contract orders 1.0.0 is proposed.",
        "- breaking (column-removed): column amount is removed",
        "Affects consumer finance (reads amount)",
        "Blocked: A breaking change needs a new major version",
        "Owner: sales",
    ]
