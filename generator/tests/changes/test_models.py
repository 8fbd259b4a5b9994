"""What the gate tells of a model's SQL, and of dbt's own check of a versioned model."""

import pytest

C, M, P = "contracts/orders.yml", "models/orders.sql", "models/parent.sql"
CONTRACT = "version: 1.0.0\nschema: [{name: id, type: integer}, {name: amount, type: integer}]\n"
FROM = "from {{ source('raw', 'orders') }}"
PLAIN = f"select id, amount {FROM}"
RENAMES = {
    "plain": PLAIN,
    "through a CTE": f"{{{{ config(materialized='table') }}}} with f as ({PLAIN}) select * from f",
    "beside a macro": f"select {{{{ key('a') }}}} as id, amount {FROM}",
    "incremental": PLAIN + " {% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}",
    "beside columns that a macro adds": f"select id, amount\n{{{{ more() }}}}\n{FROM}",
    "beside a star": f"select *, amount {FROM}",
    "in a union": f"{PLAIN} union all select 1, 2",
}  # fmt: skip


@pytest.fixture
def mart(repo):
    return repo.edit((C, CONTRACT), (M, PLAIN))


def told(repo):
    return [(f["id"], f["verdict"], f["field"], f["file"]) for f in repo.findings()]


MISSING = [("column-missing-in-sql", "blocker", "amount", M)]


@pytest.mark.parametrize("name", RENAMES)
def test_a_column_that_is_renamed_in_sql_alone_is_named(mart, name):
    mart.edit((M, RENAMES[name])).commit().edit((M, "amount", "amount as total"))
    assert told(mart) == MISSING
    assert "no longer gives `amount`, which the contract promises. It now gives `total`" in mart.diff(code=1).output  # fmt: skip
    mart.edit((C, "amount", "total"), (C, "1.0.0", "2.0.0")).diff(code=0)


def test_a_rename_is_followed_through_a_star(mart):
    mart.edit((P, PLAIN), (M, "select * from {{ ref('parent') }}")).commit()
    assert told(mart.edit((P, "amount", "amount as total"))) == MISSING


def test_the_manifest_tells_what_a_macro_gives_and_whom_that_affects(mart):
    def compiled(columns):
        own = (f"select {columns} from t", {"raw_code": "select {{ columns() }} from t"})
        mart.compiled({"orders": own, "revenue": "select sum(amount) as total from @orders"})
        return mart.edit(("macros/m.sql", f"{{% macro columns() %}}{columns}{{% endmacro %}}"))

    compiled("id, amount").commit()
    assert told(compiled("id, amount as total")) == MISSING
    assert "affects model revenue (reads amount)" in mart.diff().output
    assert told(mart.edit(("target/manifest.json", None))) == []


@pytest.mark.parametrize(
    "sql",
    [
        f'select ID, 2 as "amount" {FROM} where id > 0',
        f"select * {FROM}",
        f"select id, {{{{ money() }}}} {FROM}",
        f"select id, 1 as other, {{{{ money() }}}} {FROM}",
        f"select 1 as other, * {FROM}",
        f"select {{{{ money() }}}} id {FROM}",
        f"select id, {{{{ 'amo' }}}}unt {FROM}",
        f"select id {{% for c in ['amount'] %}}, {{{{ c }}}}{{% endfor %}} {FROM}",
        f"select id {{% if var('all') %}}, amount{{% endif %}} {FROM}",
        f"with a as (select id {FROM}) select * from a join b using (id)",
        f"with a as (select id {FROM}) select * from a {{{{ joins() }}}}",
        f"with a as (select id {FROM}) select * from a pivot (sum(x) for y in ('amount'))",
        "select * from {{ ref('orders') }}",
        "{{ whole_model() }}",
        "select (( {% if",
    ],
)
def test_sql_that_may_still_give_the_column_raises_no_alarm(mart, sql):
    assert told(mart.commit().edit((M, sql))) == []


def test_only_what_the_change_did_to_the_sql_counts(mart):
    mart.edit((M, f"select id {FROM}")).commit()
    assert told(mart.edit((M, "select", "select distinct"))) == []


def test_a_missing_column_can_be_waived_and_does_not_block_an_experiment(mart):
    waiver = "changes: {waivers: [{change: column-missing-in-sql, field: amount, reason: A hook adds it.}]}"
    mart.commit().edit((M, ", amount", ""), (C, CONTRACT + waiver)).diff(code=0)
    mart.edit((M, PLAIN), (C, CONTRACT + "compatibility: none")).commit().edit((M, ", amount", ""))
    assert told(mart) == [("column-missing-in-sql", "warning", "amount", M)]


def test_a_column_that_only_the_sql_gains_is_a_warning_if_the_contract_is_closed(mart):
    more = (M, "amount", "amount, 1 as extra")
    assert told(mart.commit().edit(more)) == [("column-only-in-sql", "warning", None, M)]
    mart.edit((M, PLAIN), (C, CONTRACT + "enforcement: {columns: open}")).commit()
    assert told(mart.edit(more)) == []


V2 = "models/orders_v2.sql"
SECOND = """version: 2.0.0
schema: [{name: id, type: integer, primary_key: true}, {name: amount, type: integer, nullable: false}]
"""
REFUSALS = {
    "loses the not_null constraint on `amount`": (C, ", nullable: false", ""),
    "loses the primary_key constraint on `id`": (C, "primary_key: true", "nullable: false"),
    "changes the type of `id`": (C, "integer", "bigint"),
    "loses `amount`": (C, "amount", "total"),
    "loses dbt's model contract": (C, "schema:", "enforcement: {columns: open}\nschema:"),
    "is no longer a table with constraints": (V2, "table", "view"),
    "goes before its `deprecation_date`": (V2, "config(", "config(enabled=false, "),
    "": (C, "nullable: false", "nullable: false, min: 0"),
}


@pytest.mark.parametrize("reason", REFUSALS)
def test_what_dbt_would_refuse_of_a_versioned_model_is_told_before_generate_too(repo, reason):
    repo.edit((M, None), (V2, "{{ config(materialized='table') }} select 1"), (C, SECOND))
    repo.accord("generate")
    repo.commit().edit(REFUSALS[reason])
    for _ in range(2):
        said = [f["message"] for f in repo.findings() if f["id"] == "dbt-state-refused"]
        assert [message.partition("since orders.v2 ")[2] for message in said] == [reason] * bool(reason)  # fmt: skip
        repo.accord("generate")


def test_a_major_beside_the_old_one_affects_no_model_that_reads_the_old_one(mart):
    mart.compiled({"revenue": "select sum(amount) as total from @orders"}).commit()
    second = "name: orders\n" + CONTRACT.replace("1.0.0", "2.0.0").replace("amount", "total")
    mart.edit((V2, "select 1"), ("contracts/v2.yml", second))
    (change,) = mart.judged(code=0)["contracts"]
    assert (change["impact"], change["impact_note"]) == ([], None)
    mart.edit(("models/orders.yml", "models: [{name: orders, latest_version: 2}]"))
    assert "affects model revenue (reads amount)" in mart.diff().output
