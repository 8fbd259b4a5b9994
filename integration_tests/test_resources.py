"""Each kind of dbt resource, and text that dbt would like to evaluate."""

import pytest

from harness.engines import QUICK
from harness.project import Project

ROWS = "select 1 as id, cast('a' as text) as code"
COLUMNS = "schema: [{name: id, type: integer, primary_key: true}, {name: code, type: string, enum: [a]}]\n"
HOSTILE = "{{ first name }} {# {% endraw %} {{ env_var('HOME') }} yes: no"
# The project has YAML that only dbt 1 takes. test_dbt_v2.py has these kinds of resource on v2.
on_dbt_1 = pytest.mark.engines(*QUICK)
LONG = "c" * 60


def model(materialized, extra=""):
    return f"{{{{ config(materialized='{materialized}'{extra}) }}}}\n{ROWS}"


FILES = {
    "dbt_project.yml": """
        name: shop
        profile: shop
        models:
          shop:
            synced: {+materialized: incremental, +on_schema_change: sync_all_columns}
            ignoring: {+materialized: incremental, +on_schema_change: ignore}
        on-run-start:
          - create table if not exists {{ target.schema }}.raw_events as select 1 as id, 'a' as code, 2 as more
    """,
    "models/a_view.sql": model("view"),
    "models/a_table.sql": model("table"),
    "models/an_ephemeral.sql": model("ephemeral"),
    "models/growing.sql": model("incremental", ", unique_key='id'"),
    "models/stubborn.sql": model("incremental", ", unique_key='id', on_schema_change='ignore'"),
    "models/synced/synced.sql": "{{ config(unique_key='id') }}" + ROWS,
    "models/ignoring/ignoring.sql": "{{ config(unique_key='id') }}" + ROWS,
    "models/evolving_v1.sql": model("table") + ", 1 as old",
    "models/evolving_v2.sql": model("table"),
    "models/odd.sql": f"""
        {{{{ config(materialized='table') }}}}
        select 1 as "order", 2 as "Ship Date", 3 as "UnitPrice", 4 as {LONG}_a, 5 as {LONG}_b
    """,
    "seeds/a_seed.csv": "id,code\n1,a\n",
    "snapshots/history.sql": """
        {% snapshot a_snapshot %}
        {{ config(unique_key='id', strategy='check', check_cols='all', target_schema=target.schema) }}
        select * from {{ ref('a_table') }}
        {% endsnapshot %}
    """,
    "models/schema.yml": """
        sources:
          - name: raw
            schema: "{{ target.schema }}"
            tables: [{name: raw_events}]
        models:
          - name: a_table
            meta: {team: core}
            config: {tags: [daily], post_hook: "select 1"}
            columns:
              - name: id
                data_tests: [unique, {not_null: {config: {severity: warn}}}]
          - name: evolving
            latest_version: 2
            data_tests:
              - accord.row_count: {arguments: {min: 1}}
            columns:
              - {name: id, description: The key., data_tests: [unique]}
              - {name: old}
            versions: [{v: 1}, {v: 2}]
    """,
    **{
        f"contracts/{name}.yml": COLUMNS
        for name in "a_view a_table growing stubborn synced ignoring a_seed raw_events".split()
    },
    "contracts/an_ephemeral.yml": COLUMNS + "quality: [{check: row_count_delta, max_decrease: 0}]",
    "contracts/a_snapshot.yml": COLUMNS + "enforcement: {columns: closed}",
    "contracts/evolving_1.yml": """
        name: evolving
        version: 1.0.0
        schema: [{name: id, type: integer}, {name: code, type: string}, {name: old, type: integer}]
    """,
    "contracts/evolving_2.yml": f"""
        name: evolving
        version: 2.0.0
        description: "{HOSTILE}"
        schema:
          - {{name: id, type: integer}}
          - {{name: code, type: string, description: "{HOSTILE}", enum: [a, "{HOSTILE}"]}}
        quality: [{{check: row_count, min: 1, description: "{HOSTILE}"}}]
    """,
    "contracts/odd.yml": f"""
        description: "{HOSTILE}"
        owner: {{team: "{HOSTILE}"}}
        schema:
          - {{name: order, type: integer, primary_key: true, description: "{HOSTILE}"}}
          - {{name: Ship Date, type: integer, primary_key: true, unit: "{HOSTILE}"}}
          - {{name: UnitPrice, type: integer, unique: true, references: odd.UnitPrice}}
          - {{name: {LONG}_a, type: integer, min: 0}}
          - {{name: {LONG}_b, type: integer, min: 0}}
        quality: [{{check: row_count, min: 1, description: "{HOSTILE}"}}]
    """,
}


@pytest.fixture(scope="module")
def built(tmp_path_factory, engine):
    project = Project(tmp_path_factory.mktemp("resources"), engine).write(FILES)
    project.accord("generate", "--strict")
    builds = [project.dbt("build", "--store-failures"), project.dbt("build")]
    return project, builds, project.manifest()["nodes"]


@on_dbt_1
def test_everything_builds_twice_without_a_warning(built):
    for build in built[1]:
        assert build.problems == {}
        assert build.warnings == []


@on_dbt_1
def test_model_contracts_are_on_where_dbt_allows_them(built):
    models = {
        i.removeprefix("model.shop."): n for i, n in built[2].items() if i.startswith("model")
    }
    enforced = {name for name, node in models.items() if node["contract"]["enforced"]}
    assert enforced == {
        "a_view",
        "a_table",
        "growing",
        "ignoring",
        "odd",
        "evolving.v1",
        "evolving.v2",
    }
    checked = {name for name in built[1][0].results if name.endswith("__schema")}
    assert checked == {
        f"accord_{name}__schema"
        for name in "an_ephemeral stubborn synced a_seed a_snapshot raw_raw_events growing ignoring".split()
    }


@on_dbt_1
def test_text_reaches_the_manifest_as_written(built):
    odd, evolving = built[2]["model.shop.odd"], built[2]["model.shop.evolving.v2"]
    tests = [
        n
        for n in built[2].values()
        if n["name"].startswith("accord_") and n["name"].endswith("__row_count")
    ]
    texts = [
        odd["description"],
        odd["config"]["meta"]["owner"],
        odd["columns"]["order"]["description"],
        odd["columns"]["Ship Date"]["config"]["meta"]["accord"]["unit"],
        evolving["description"],
        evolving["columns"]["code"]["description"],
        *(test["description"] for test in tests),
    ]
    assert texts == [HOSTILE] * 8


@on_dbt_1
def test_a_version_keeps_what_it_inherits(built):
    evolving = built[2]["model.shop.evolving.v2"]
    assert {name: column["description"] for name, column in evolving["columns"].items()} == {
        "id": "The key.",
        "code": HOSTILE,
    }
    ran = built[1][0].results
    assert {"unique_evolving_v2_id", "accord_row_count_evolving_v2_1"} <= ran.keys()


@on_dbt_1
def test_only_a_full_strength_hand_written_test_stands_in_for_a_rule(built):
    ran = built[1][0].results
    assert "accord_a_table__id_unique" not in ran
    assert {"unique_a_table_id", "not_null_a_table_id", "accord_a_table__id_not_null"} <= ran.keys()


@on_dbt_1
def test_the_package_brings_no_model_and_shadows_no_test(built):
    assert {n["resource_type"] for n in built[2].values() if n["package_name"] == "accord"} == {
        "operation"
    }
    plain = next(node for node in built[2].values() if node["name"] == "unique_a_table_id")
    assert not any("accord" in macro for macro in plain["depends_on"]["macros"])


@pytest.mark.engines()
def test_schema_breaches_fail(project):
    table = "{{ config(materialized='table') }} select "
    cases = {
        "rounded": ("cast(1.239 as decimal(18,3)) as a", "type: 'decimal(12,2)'", ""),
        "renamed": ("1 as b", "type: integer", ""),
        "too_long": ("{{ text(\"'abcdef'\") }} as a", "type: varchar(2)", ""),
        "nulled": ("cast(null as integer) as a", "type: integer, nullable: false", ""),
        "open_missing": ("1 as b", "type: integer", "open"),
        "open_retyped": ("true as a", "type: integer", "open"),
        "open_resized": ("cast(1 as decimal(18,3)) as a", "type: 'decimal(12,2)'", "open"),
        "open_fine": ("cast(1 as int) as a, 2 as b", "physical_type: int", "open"),
        "vague_extra": ("1.5 as a, 2 as b", "type: number", ""),
    }
    if project.engine.adapter == "bigquery":
        del cases["rounded"], cases["open_resized"]
    else:
        cases["truncated"] = ("cast(1.5 as decimal(8,1)) as a", "type: integer", "")
    for name, (select, column, columns) in cases.items():
        contract = (
            f"schema: [{{name: a, {column}}}]\nenforcement: {{columns: {columns or 'closed'}}}"
        )
        project.write({f"models/{name}.sql": table + select, f"contracts/{name}.yml": contract})
    project.accord("generate")
    build = project.dbt("build", code=1)
    stopped = {
        n.removeprefix("accord_").split("__")[0]
        for n, o in build.problems.items()
        if o != "skipped"
    }
    assert stopped == cases.keys() - {"open_fine"}
    for said in (
        "column a is missing",
        "column a is boolean, not integer",
        "column b is not in the contract",
    ):
        assert said in build.output.lower()
    assert "rounded" not in project.tables()


@pytest.mark.engines("postgres")
def test_grants_add_to_the_projects_own(project):
    project.query("create role reporter; create role auditor")
    project.write(
        {
            "dbt_project.yml": "name: shop\nprofile: shop\nmodels: {+grants: {select: [auditor]}}",
            "accord.yml": "grants: true",
            "models/orders.sql": model("table"),
            "contracts/orders.yml": COLUMNS + "access: {read: [reporter]}",
        }
    ).accord("generate", "--strict")
    project.dbt("build")
    granted = project.query(
        "select grantee from information_schema.role_table_grants "
        "where table_name = 'orders' and grantee <> 'accord' order by 1"
    )
    assert granted == [("auditor",), ("reporter",)]


def test_project_wide_test_settings_do_not_weaken_a_contract(project):
    project.write(
        {
            "dbt_project.yml": "name: shop\nprofile: shop\ndata_tests: {+severity: warn, +where: 'false'}",
            "models/orders.sql": "select 1 as id, cast('b' as text) as code",
            "contracts/orders.yml": COLUMNS,
        }
    ).accord("generate")
    assert project.dbt("build", code=1).problems == {"accord_orders__code_enum": "fail 1"}


def test_a_run_without_contracts_sends_no_query_of_accords(project):
    project.write(
        {
            "models/orders.sql": ROWS,
            "models/schema.yml": "models: [{name: orders, columns: [{name: id, data_tests: [unique]}]}]",
        }
    ).dbt("build")
    log = project.text("logs/dbt.log")
    assert "select" in log
    assert "accord_" not in log.replace("of_accords", "")


@pytest.mark.engines("duckdb")
def test_a_python_model_gets_the_schema_test(project):
    code = "def model(dbt, session):\n    return session.sql(\"select 1 as id, 'b' as code\")\n"
    project.write({"models/scored.py": code, "contracts/scored.yml": COLUMNS}).accord("generate")
    build = project.dbt("build", code=1)
    assert (build.problems, build.warnings) == ({"accord_scored__code_enum": "fail 1"}, [])
    assert build.outcome("accord_scored__schema") == "pass"
