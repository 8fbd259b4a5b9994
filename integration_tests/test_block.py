"""`block` on every engine."""

import pytest

from harness.engines import EVERY, USUAL

ROWS = """
    select n + {{ var('shift', 0) }} as id, 1 as up, {{ var('amount', 1) }} as amount
    from {{ numbers(var('rows', 4)) }}
"""
CONTRACT = """
    schema:
      - {name: id, type: integer, unique: true}
      - {name: up, type: integer, references: NAME.id}
      - {name: amount, type: integer, min: 0}
    quality: [{check: row_count_delta, max_decrease: 0}]
    enforcement: {on_breach: block, scan: combined, columns: open}
"""
# The others need a connector, a file format or a vendor's API that the tests don't have.
MERGES = (*USUAL, "snowflake", "redshift")


def blocking(project, configs):
    for name, config in configs.items():
        project.write(
            {
                f"models/{name}.sql": f"{{{{ config({config}) }}}}{ROWS}",
                f"contracts/{name}.yml": CONTRACT.replace("NAME", name),
            }
        )
    project.accord("generate", "--strict")


def stored(project, name):
    return project.query(f"select count(*), min(amount) from {name}")[0]


@pytest.mark.engines(*EVERY, "fakesnow")
@pytest.mark.exhaustive("spark")
def test_bad_rows_never_replace_good_ones(project):
    blocking(project, {"a_table": "materialized='table'", "a_view": "materialized='view'"})
    assert project.dbt("build").problems == {}
    bad = project.dbt("run", code=1, amount=-1, rows=3, shift=1)
    assert bad.problems == {"a_table": "error", "a_view": "error"}
    for name in ("a_table", "a_view"):
        for said in (
            "up_references, references on up): 3 offending",
            "amount_range, range on amount): 3 offending",
            "row_count_delta, row_count_delta): the row count went from 4 to 3",
        ):
            assert f"FAIL {name} (accord_{name}__{said}" in bad.output
        assert stored(project, name) == (4, 1)
    assert (
        "column amount is "
        in project.dbt("run", "-s", "a_table", code=1, amount=1.5).output.lower()
    )
    assert project.tables() - {"a_view"} == {"a_table", "accord_history"}
    counts = "select status, measured from accord_history where contract = 'a_table' and series is not null order by written_at"
    assert project.query(counts) == [("pass", 4), ("fail", 3), ("pass", 4)]


@pytest.mark.engines(*USUAL, "spark", "trino", "snowflake", "redshift")
@pytest.mark.exhaustive("spark", "trino")
def test_an_incremental_model_is_judged_with_the_rows_that_it_keeps(project):
    configs = {"appended": "materialized='incremental'"}
    if project.engine.name in MERGES:
        configs["merged"] = (
            "materialized='incremental', unique_key='id', incremental_strategy='delete+insert'"
        )
    else:
        configs["key_ignored"] = "materialized='incremental', unique_key='id'"
    blocking(project, configs)
    project.dbt("run")
    overlapping = project.dbt("run", code=1, rows=2, shift=3)
    assert overlapping.problems.keys() == configs.keys() - {"merged"}
    assert "appended__id_unique, unique_key on id): 1 repeated key" in overlapping.output
    project.dbt("build", rows=1, shift=8)
    assert {name: stored(project, name)[0] for name in configs} == {
        name: 6 if name == "merged" else 5 for name in configs
    }


@pytest.mark.engines("snowflake")
def test_yaml_for_another_warehouse_checks_first(project):
    project.write(
        {"models/early.sql": ROWS, "contracts/early.yml": CONTRACT.replace("NAME", "early")}
    ).accord("generate", "--adapter", "duckdb")
    output = project.dbt("run", code=1, amount=-1).output
    assert "early__amount_range, range on amount): 4 offending" in output
    assert "early" not in project.tables()


@pytest.mark.engines(*USUAL, "snowflake", "redshift")
def test_a_key_may_be_an_expression_or_a_list_in_text(project):
    merged = "materialized='incremental', incremental_strategy='delete+insert', unique_key='{}'"
    blocking(
        project,
        {"summed": merged.format("id + 10 * amount"), "listed": merged.format("id, amount")},
    )
    project.dbt("run")
    project.dbt("run")
    blocked = project.dbt("run", code=1, amount=2, rows=3).output
    for name in ("summed", "listed"):
        assert f"{name}__id_unique, unique_key on id): 3 repeated keys" in blocked
        assert stored(project, name) == (4, 1)


@pytest.mark.engines("duckdb", "dbt_v2")
def test_the_models_own_header_and_hooks_come_first(project):
    header = "sql_header='create or replace temporary macro one() as 1;'"
    blocking(
        project,
        {
            "a_view": header,
            "a_table": f"materialized='table', {header}",
            "hooked": "materialized='table'",
        },
    )
    for name in ("a_view", "a_table"):
        sql = project.text(f"models/{name}.sql").replace("1 as up", "one() as up")
        project.write({f"models/{name}.sql": sql})
    sized = (
        "{{ config(materialized='table', "
        + header.replace("one", "two")
        + ") }} select cast(two() as decimal(8,2)) as a"
    )
    project.write(
        {
            "models/sized.sql": sized,
            "contracts/sized.yml": "schema: [{name: a, type: 'decimal(8,2)'}]",
        }
    )
    project.accord("generate", "--adapter", "duckdb", "--adapter", "spark")
    loading = "{{ config(pre_hook='create or replace table loaded as select 1 as up') }}"
    sql = project.text("models/hooked.sql").replace("1 as up", "(select up from loaded) as up")
    assert project.write({"models/hooked.sql": loading + sql}).dbt("run").problems == {}


@pytest.mark.engines("bigquery", "databricks")
def test_a_merge_is_foreseen(project):
    """The merge itself needs the vendor, so the second run must be one that is blocked."""
    blocking(project, {"merged": "materialized='incremental', unique_key='id'"})
    keys = project.text("models/merged.sql").replace("select n +", "select nullif(n, 4) +")
    project.write({"models/merged.sql": keys}).dbt("run")
    project.dbt("run", code=1, amount=-1, rows=5)
    failed = "select check_name, failures from accord_history where status = 'fail' and rule_id <> 'build'"
    assert project.query(failed) == [("range", 5)]
    counted = "select max(measured) from accord_history where series is not null"
    # Only Databricks matches a NULL key with a NULL key.
    assert project.query(counted) == [(5 if project.engine.name == "databricks" else 6,)]


@pytest.mark.engines()
def test_a_wrong_type_is_told_by_the_model_contract(project):
    project.write(
        {
            "models/typed.sql": "select {{ var('amount', 'cast(1 as integer)') }} as amount",
            "contracts/typed.yml": "schema: [{name: amount, type: integer, min: 0}]\nenforcement: {on_breach: block}",
        }
    ).accord("generate")
    project.dbt("run")
    assert "data type mismatch" in project.dbt("run", code=1, amount="true").output
    assert project.query("select rule_id from accord_history where status = 'fail'") == [("build",)]
