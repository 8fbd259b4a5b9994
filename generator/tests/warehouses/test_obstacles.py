"""Where dbt's model contract can't work, `generate` writes the schema test and says why."""

import pytest

TABLE = "{{ config(materialized='table') }} "
INCREMENTAL = "{{ config(materialized='incremental') }} "
MODEL, MACRO, YAML = "models/orders.sql", "macros/own.sql", "models/orders.yml"
INGESTED = "{'field': 'day', 'time_ingestion_partitioning': true}"
RECURSIVE = "WITH\n  RECURSIVE n as (select 1) select 1"


def macro(body):
    return {MACRO: "{% macro own(given=none) %}" + body + "{% endmacro %}"}


def header(sql):
    return TABLE + "{% call set_sql_header(config) %}" + sql + "{% endcall %} select 1"


def in_project(config):
    return {"dbt_project.yml": f"name: shop\nprofile: shop\nmodels: {{shop: {config}}}"}


# fmt: off
STOPPED = {
    "in the file": ("redshift", {MODEL: RECURSIVE}, "Redshift refuses `with recursive`"),
    "on one of two warehouses": ("[duckdb, bigquery]", {MODEL: RECURSIVE}, "BigQuery refuses `with recursive`"),
    "in a macro": ("bigquery", {MODEL: INCREMENTAL + "{{ own() }}", **macro("_dbt_max_partition")}, "is declared"),
    "in a macro's argument": ("bigquery", {MODEL: INCREMENTAL + "{{ own('_dbt_max_partition') }}"}, "is declared"),
    "in an ephemeral parent": ("bigquery", {MODEL: INCREMENTAL + "{{ ref('new') }}", "models/new.sql": "{{ config(materialized='ephemeral') }} _dbt_max_partition"}, "is declared"),
    "after dashes in a text": ("bigquery", {MODEL: INCREMENTAL + "select '--', _dbt_max_partition"}, "is declared"),
    "config in the file": ("bigquery", {MODEL: INCREMENTAL + f"{{{{ config(partition_by={INGESTED}) }}}}"}, "time_ingestion"),
    "config in YAML": ("bigquery", {MODEL: INCREMENTAL, YAML: f"models: [{{name: orders, config: {{partition_by: {INGESTED}}}}}]"}, "time_ingestion"),
    "config in the project": ("bigquery", {MODEL: INCREMENTAL, **in_project(f"{{+partition_by: {INGESTED}}}")}, "time_ingestion"),
    "config in a macro": ("bigquery", {MODEL: INCREMENTAL + "{{ own() }}", **macro(f"{{{{ config(partition_by={INGESTED}) }}}}")}, "time_ingestion"),
    "config from a var": ("bigquery", {MODEL: INCREMENTAL + "{{ config(partition_by=var('by')) }}"}, "Jinja chooses `partition_by`"),
    "incremental by a macro": ("postgres", {MODEL: "{{ own() }}", **macro(INCREMENTAL)}, "A macro sets `materialized`"),
    "a last semicolon": ("bigquery", {MODEL: "select 1; -- done\n"}, "last semicolon"),
    "a semicolon before Jinja": ("bigquery", {MODEL: "select 1 {% if true %} where true; {% endif %} {{ config(tags='a') }}"}, "last semicolon"),
    "a table's last semicolon": ("databricks", {MODEL: TABLE + "select 1;"}, "last semicolon"),
    "a header that drops one table and fills another": ("duckdb", {MODEL: header("drop table if exists t; insert into runs values (1);")}, "twice"),
    "a header that fills a lasting table from a temporary one": ("bigquery", {MODEL: header("create temp table t as select 1; INSERT ds.runs select * from t;")}, "twice"),
    "a header that deletes": ("bigquery", {MODEL: header("DELETE FROM {{ this }} WHERE true;")}, "twice"),
    "a header that selects into": ("redshift", {MODEL: header("select 1 as n into temp t;")}, "twice"),
    "a header that calls": ("snowflake", {MODEL: header("call load_all();")}, "twice"),
    "a collation": ("snowflake", {MODEL: TABLE + "select 'a' collate 'en-ci'"}, "`collate`"),
    "a header that creates": ("snowflake", {MODEL: header("create temp table t as select 1;")}, "twice"),
    "a header that inserts": ("bigquery", {MODEL: header("insert into runs select 1;")}, "twice"),
    "a header from a macro": ("postgres", {MODEL: TABLE + "{{ config(sql_header=own()) }}", **macro("create temp table t (n int);")}, "twice"),
    "a header in the project": ("redshift", {MODEL: TABLE, **in_project("{+sql_header: 'create temp table t (n int);'}")}, "twice"),
}
KEPT = {
    "another warehouse": ("snowflake", {MODEL: RECURSIVE}),
    "comments": ("redshift", {MODEL: "-- with recursive\n/* with recursive */ {# with recursive #} select 1"}),
    "a macro that is not called": ("redshift", {MODEL: "select 1", **macro(RECURSIVE)}),
    "a parent that is stored": ("redshift", {MODEL: "{{ ref('tree') }}", "models/tree.sql": RECURSIVE}),
    "a config that the file replaces": ("bigquery", {MODEL: INCREMENTAL + "{{ config(partition_by={'field': var('f')}) }}", **in_project(f"{{+partition_by: {INGESTED}}}")}),
    "a config that is off": ("bigquery", {MODEL: INCREMENTAL + f"{{{{ config(partition_by={INGESTED.replace('true', 'false')}) }}}}"}),
    "a table by a macro": ("postgres", {MODEL: "{{ own() }}", **macro(TABLE)}),
    "a semicolon in a macro": ("bigquery", {MODEL: "{{ config(post_hook=own()) }} select 1", **macro("select 2;")}),
    "a header that replaces": ("snowflake", {MODEL: header("set n = 1; create or replace temp table t as select 1;")}),
    "a word in a text": ("snowflake", {MODEL: "{{ config(materialized='table', tags=['collate']) }} select 'collate it'"}),
    "a header that fills its own table": ("bigquery", {MODEL: header("create temp table t (n int64); insert into t select 1; merge t using u on true when matched then update set n = 2;")}),
    "a header with texts": ("bigquery", {MODEL: header("declare op string default 'create order'; CREATE\n  OR REPLACE FUNCTION d.f() as \"\"\"\n// create a map; delete x\n\"\"\";")}),
    "a header that drops first": ("redshift", {MODEL: header("drop table if exists t; create temp table t (n int);")}),
    "a header without a session": ("bigquery", {MODEL: header("declare n int64; create temp function f() as (1);")}),
    "a hook beside a computed header": ("snowflake", {MODEL: TABLE + "{{ config(sql_header=own(), post_hook='insert into runs select 1') }}", **macro("set n = 1;")}),
    "a hook that creates": ("snowflake", {MODEL: header("set n = 1;") + "{{ config(post_hook='create table t (n int)') }}"}),
}
# fmt: on


def is_enforced(workspace, adapter, files):
    contract = {"contracts/orders.yml": "schema: [{name: id, type: integer}]"}
    workspace.write(files | contract | {"accord.yml": f"adapter: {adapter}"}).accord("generate")
    return "contract" in workspace.entry(YAML).get("config", {})


@pytest.mark.parametrize(("adapter", "files", "reason"), STOPPED.values(), ids=STOPPED)
def test_the_schema_test_stands_in(workspace, adapter, files, reason):
    assert not is_enforced(workspace, adapter, files)
    assert "accord.schema" in workspace.text(YAML)
    assert reason in workspace.clauses("orders")["schema.id"]["reason"]


@pytest.mark.parametrize(("adapter", "files"), KEPT.values(), ids=KEPT)
def test_the_model_contract_stays(workspace, adapter, files):
    assert is_enforced(workspace, adapter, files)


def test_an_obstacle_that_is_added_later_makes_the_yaml_stale(workspace):
    assert is_enforced(workspace, "redshift", {MODEL: "select 1"})
    workspace.write({MODEL: RECURSIVE}).accord("generate", "--check", code=1)
    assert "loses dbt's model contract" in workspace.accord("generate").output


def test_a_header_that_writes_is_never_sent_again_where_there_is_no_session(workspace):
    sql = header("insert into runs select 1;").replace(TABLE, INCREMENTAL)
    assert not is_enforced(workspace, "bigquery", {MODEL: sql})
    assert "pre_hook" not in workspace.text(YAML)
    assert "check_stored_types" not in workspace.text(YAML)
    contract = workspace.text("contracts/orders.yml") + "\nenforcement: {on_breach: block}"
    (error,) = workspace.write({"contracts/orders.yml": contract}).errors("generate")
    assert error.startswith("contracts/orders.yml:2:")
    assert "Move that statement to a pre-hook" in error


@pytest.mark.parametrize(
    ("adapter", "kind"),
    [
        ("bigquery", "materialized_view"),
        ("bigquery", "copy"),
        ("redshift", "materialized_view"),
        ("snowflake", "dynamic_table"),
    ],
)
def test_what_the_warehouse_itself_fills_gets_tests_and_no_hook(workspace, adapter, kind):
    assert not is_enforced(workspace, adapter, {MODEL: TABLE.replace("table", kind)})
    assert "accord.schema" in workspace.text(YAML)
    assert "_hook" not in workspace.text(YAML)


@pytest.mark.parametrize("adapter", ["bigquery", "snowflake"])
def test_no_hook_takes_a_python_model_for_sql(workspace, adapter):
    code = "def model(dbt, session):\n    dbt.config(materialized='incremental')"
    assert not is_enforced(workspace, adapter, {"models/orders.py": code})
    assert "pre_hook" not in workspace.text(YAML)


def test_a_model_contract_that_the_user_has_switched_on_keeps_its_types(workspace):
    model = {
        MODEL: "{{ config(materialized='incremental', incremental_strategy='replace_where') }}"
    }
    is_enforced(workspace, "databricks", model | in_project("{+contract: {enforced: true}}"))
    assert workspace.entry(YAML)["columns"][0]["data_type"] == "integer"
