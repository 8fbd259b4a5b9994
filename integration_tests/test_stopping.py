"""A breach stops a model's children, and costs no stored row."""

import pytest

TABLE = "{{ config(materialized='table') }}"
ORDERS = "select 1 as id, {{ var('buyer', 1) }} as buyer"
KEYED = """
    schema:
      - {name: id, type: integer, primary_key: true}
      - {name: v, type: integer, nullable: false}
"""
BATCH = """
    {{ config(materialized='incremental', unique_key='id', incremental_strategy='delete+insert') }}
    select cast(id as integer) as id, cast(v as integer) as v
    from (values {{ var('rows', '(1, 1), (2, 2), (3, 3)') }}) batch (id, v)
"""


def referring(parent, more=""):
    return f"schema: [{{name: id, type: integer}}, {{name: buyer, type: integer, references: {parent}.id}}]\n{more}"


def test_a_broken_reference_stops_the_children_in_every_mode(project):
    cases = {
        "plain": referring("customers"),
        "combined": referring("customers", "enforcement: {scan: combined}"),
        "blocked": referring("customers", "enforcement: {on_breach: block}"),
        "versioned": referring("customers", "model_version: 1"),
        "to_ephemeral": referring("hidden"),
        "to_source": referring("raw.people"),
        "loaded": referring("raw.people", "source: raw.loaded"),
        "snapped": referring("customers", "enforcement: {columns: open}"),
        "unwaited": referring("customers", "enforcement: {wait_for_parents: false}"),
    }
    project.query(
        "create table people as select 1 as id; create table loaded as select 1 as id, 2 as buyer"
    )
    for name, contract in cases.items():
        project.write(
            {
                f"models/{name}{'_v1' * (name == 'versioned')}.sql": TABLE + ORDERS,
                f"models/after_{name}.sql": f"select * from {{{{ ref('{name}') }}}}",
                f"contracts/{name}.yml": contract,
            }
        )
    snapshot = "{{ config(unique_key='id', strategy='check', check_cols='all') }}"
    project.write(
        {
            "models/snapped.sql": None,
            "models/loaded.sql": None,
            "models/after_loaded.sql": "select * from {{ source('raw', 'loaded') }}",
            "snapshots/snapped.sql": f"{{% snapshot snapped %}}{snapshot}{ORDERS}{{% endsnapshot %}}",
            "models/customers.sql": TABLE + "select 1 as id",
            "models/hidden.sql": "{{ config(materialized='ephemeral') }} select 1 as id",
            "models/after_customers.sql": "select * from {{ ref('customers') }}",
            "models/raw.yml": "sources: [{name: raw, schema: '{{ target.schema }}', tables: [{name: people}, {name: loaded}]}]",
        }
    )
    assert project.accord("generate", "--strict").stderr == ""
    assert "does not stop the children" in project.clauses("unwaited")["schema.buyer.references"]["reason"]  # fmt: skip

    build = project.dbt("build", code=1, buyer=2)
    assert {name: build.outcome(f"after_{name}") for name in [*cases, "customers"]} == {
        **dict.fromkeys(cases, "skipped"),
        "unwaited": "success",
        "customers": "success",
    }
    assert build.outcome("accord_plain__buyer_references") == "fail 1"


@pytest.mark.engines("duckdb", "postgres", "dbt_v2", "redshift", "fakesnow")
@pytest.mark.parametrize("rows", ["(1, null), (2, 7)", "(1, 5), (1, 6)"])
@pytest.mark.exhaustive("fakesnow")
def test_a_refused_batch_costs_no_stored_row_without_transactions(project, rows):
    key = {"duckdb": "disable_transactions", "postgres": "autocommit"}.get(project.engine.name)
    project.connect_with(**{key: True} if key else {})
    project.write({"models/kept.sql": BATCH, "contracts/kept.yml": KEYED}).accord("generate")
    project.dbt("build")
    project.dbt("build", rows="(3, 4)")
    project.dbt("build", code=1, rows=rows)
    assert project.query("select distinct id from kept order by id") == [(1,), (2,), (3,)]
    assert project.query("select v from kept where id = 3") == [(4,)]


@pytest.mark.engines("dbt_v2")
def test_an_old_constraint_is_refused_where_a_delete_would_stand(project):
    project.query(
        "create table kept (id integer, v integer not null); insert into kept values (1, 1)"
    )
    project.write({"models/kept.sql": BATCH, "contracts/kept.yml": KEYED}).accord("generate")
    assert "column v keeps an old constraint" in project.dbt("run", code=1, rows="(1, null)").output
    project.write({"models/kept.sql": "{{ config(post_hook='select 1') }}" + BATCH})
    assert "column v keeps an old constraint" in project.dbt("run", code=1, rows="(1, null)").output
    assert project.query("select * from kept") == [(1, 1)]


@pytest.mark.engines("spark", "trino")
def test_a_wrong_column_costs_no_table_where_dbt_drops_first(project):
    config = "{{ config(materialized='table', on_table_exists='drop') }}"
    project.write(
        {
            "models/kept.sql": config + "select 1 as {{ var('name', 'id') }}",
            "contracts/kept.yml": "schema: [{name: id, type: integer}]",
        }
    ).accord("generate")
    project.dbt("run")
    assert "enforced contract that failed" in project.dbt("run", code=1, name="renamed").output
    assert project.query("select id from kept") == [(1,)]
