"""The table of an incremental model or a snapshot is held to the contract, as its query is."""

import pytest

from harness.engines import QUICK, USUAL

INCREMENTAL = "{{ config(materialized='incremental') }} "
# By name: the column's type and value at first, and after the change.
CHANGES = {
    "scale": ("decimal(8,2)", "1.25", "decimal(10,4)", "1.2568"),
    "whole": ("integer", "1", "double precision", "1.5"),
    "single": ("real", "0.5", "double precision", "0.123456789012"),
    "dated": ("date", "'2030-01-01'", "timestamp", "'2030-01-01 08:00:00'"),
    "zoned": ("timestamp", "'2030-01-01'", "timestamptz", "'2030-01-01 08:00:00+02'"),
    "listed": ("decimal(8,2)[]", "array[1.25]", "decimal(10,4)[]", "array[1.2568]"),
}


def write_model(project, name, data_type, value, columns="closed", config=INCREMENTAL):
    contract = f"schema: [{{name: id, type: integer}}, {{name: amount, type: '{data_type}'}}]\n"
    project.write(
        {
            f"models/{name}.sql": f"{config}select 1 as id, cast({value} as {data_type}) as amount",
            f"contracts/{name}.yml": f"{contract}enforcement: {{columns: {columns}}}",
        }
    )


def write_snapshot(project, data_type, value):
    snapshot = f"""
        {{% snapshot kept %}}{{{{ config(unique_key='id', strategy='check', check_cols='all') }}}}
        select 1 as id, cast({value} as {data_type}) as amount
        {{% endsnapshot %}}
    """
    contract = f"schema: [{{name: id, type: integer}}, {{name: amount, type: '{data_type}'}}]"
    project.write({"snapshots/kept.sql": snapshot, "contracts/kept.yml": contract})


@pytest.mark.long
def test_a_type_that_the_table_would_round_fails_before_the_insert(project):
    names = [f"{name}_{columns}" for name in CHANGES for columns in ("closed", "open")]

    def write(part):
        for name in names:
            change, columns = name.split("_")
            write_model(project, name, *CHANGES[change][part], columns)
        write_snapshot(project, *CHANGES["scale"][part])
        project.accord("generate", "--strict")

    write(slice(2))
    project.dbt("build")
    assert project.dbt("build").problems == {}
    write(slice(2, 4))
    build = project.dbt("build", code=1)
    assert {name for name in build.problems if build.outcome(name) == "error"} == {*names, "kept"}
    for name in names:
        assert "Rebuild it with --full-refresh" in build.results[name]["message"]
    assert "(8,2) in the table but" in build.results["kept"]["message"]
    assert "--full-refresh" not in build.results["kept"]["message"]
    counts = " union all ".join(f"select count(*) from {name}" for name in names)
    assert set(project.query(counts)) == {(2,)}
    assert project.query("select count(*) from kept") == [(1,)]
    assert {c["status"] for c in project.json("status", code=1)["contracts"]} == {"broken"}

    assert project.dbt("build", "--full-refresh", "--exclude", "kept").problems == {}
    assert [str(row[0]) for row in project.query("select amount from scale_closed")] == ["1.2568"]


@pytest.mark.engines(*USUAL, "spark", "trino", "snowflake", "redshift", "bigquery", "databricks")
def test_every_warehouse_compares_the_table_with_the_new_rows(project):
    config = "{{ config(materialized='incremental') }} "
    for data_type, value, code in (("integer", "1", 0), ("decimal(8,2)", "1.25", 1)):
        for columns in ("closed", "open"):
            contract = f"schema: [{{name: id, type: '{data_type}', nullable: false}}]\n"
            stored = (
                data_type.replace("(8,2)", "") if project.engine.name == "bigquery" else data_type
            )
            project.write(
                {
                    f"models/{columns}_one.sql": f"{config}select cast({value} as {stored}) as id",
                    f"contracts/{columns}_one.yml": f"{contract}enforcement: {{columns: {columns}}}",
                }
            )
        project.accord("generate", "--strict")
        build = project.dbt("build", code=code)
        assert code or build.problems == {}
    for name in ("closed_one", "open_one"):
        assert "Rebuild it with --full-refresh" in build.results[name]["message"]


@pytest.mark.engines(*QUICK, "dbt_v2")
def test_a_leftover_column_or_a_missing_constraint_warns_until_the_table_is_rebuilt(project):
    def write(columns, stated):
        for scan in ("separate", "combined"):
            project.write(
                {
                    f"models/{scan}.sql": f"{INCREMENTAL}select {{{{ var('id') }}}} as id, {columns}",
                    f"contracts/{scan}.yml": f"schema: [{stated}]\nenforcement: {{scan: {scan}}}",
                }
            )
        project.accord("generate", "--strict")

    write("1 as amount, 1 as gone", "{name: id, type: int}, {name: amount, type: int}, {name: gone, type: int}")  # fmt: skip
    assert project.dbt("build", id=1).problems == {}
    write("1 as amount", "{name: id, type: int, primary_key: true}, {name: amount, type: int, nullable: false}")  # fmt: skip
    build = project.dbt("build", id=2)
    said = ["column gone is not in the contract"]
    # On dbt v2, an incremental model gets no constraints.
    if project.engine.name != "dbt_v2":
        said += [f"column {name} lacks its not_null constraint" for name in ("id", "amount")]
        said += ["the table lacks its primary key (id)"]
    assert build.problems == {
        "accord_separate__stored_table": f"warn {len(said)}",
        "accord_combined__scan": "warn 1",
    }
    assert build.output.count("; ".join(said) + ". Limit: as after --full-refresh") == 2
    for contract in project.json("status")["contracts"]:
        (warned,) = (rule for rule in contract["rules"] if rule["status"] == "warn")
        assert (contract["status"], warned["message"]) == ("warning", "; ".join(said))
    assert project.dbt("build", "--full-refresh", id=3).problems == {}

    write("1 as amount", "{name: id, type: int, primary_key: true}, {name: amount, type: int}")
    relaxed = project.dbt("test").output.count("column amount keeps an old constraint")
    assert relaxed == (0 if project.engine.name == "dbt_v2" else 2)


@pytest.mark.engines("postgres")
def test_what_postgres_would_round_or_refuse_is_a_breach(project):
    cases = {
        "single": ("type: real", "cast(0.123456789012 as double precision)"),
        "coarse": ("type: timestamp, physical_type: timestamp(3)", "localtimestamp"),
        "listed": ("type: 'array<decimal(8,2)>'", "array[1.2568]"),
        "long": ("type: varchar(2)", "cast('abcdef' as text)"),
    }
    for name, (stated, value) in cases.items():
        config = "materialized='table', pre_hook=before_begin('select 1')"
        project.write(
            {
                f"models/{name}.sql": f"{{{{ config({config}) }}}} select {value} as a",
                f"contracts/{name}.yml": f"schema: [{{name: a, {stated}}}]",
            }
        )
    write_model(project, "narrow", "varchar(2)", "'ab'")
    project.accord("generate", "--strict")
    assert project.dbt("run", code=1).problems.keys() == cases.keys()
    assert not cases.keys() & project.tables()
    write_model(project, "narrow", "varchar(4)", "'ab  '")
    project.accord("generate", "--strict")
    assert "varying(2) in the table" in project.dbt("run", "-s", "narrow", code=1).output
    assert {c["status"] for c in project.json("status", code=1)["contracts"]} == {"broken"}


@pytest.mark.engines("duckdb")
def test_safe_changes_and_columns_outside_the_contract_stop_nothing(project):
    helper = "pre_hook='create or replace temporary table helper as select 1 as id'"
    query = "select id, cast(1 as {{ var('amount') }}) as amount, cast(1 as {{ var('other') }}) as other from helper"
    contract = "schema: [{name: amount, type: number}]\nenforcement: {columns: open}"
    project.write(
        {
            "models/loose.sql": f"{{{{ config(materialized='incremental', {helper}) }}}}{query}",
            "contracts/loose.yml": contract,
        }
    ).accord("generate", "--strict")
    project.dbt("build", amount="decimal(10,4)", other="integer")
    project.dbt("build", amount="integer", other="double")
    assert (
        "but double in the new rows"
        in project.dbt("run", code=1, amount="double", other="int").output
    )
    assert project.query("select count(*) from loose") == [(2,)]


def test_neither_a_synced_column_nor_a_structs_field_is_rounded(project):
    synced = "{{ config(materialized='incremental', on_schema_change='sync_all_columns') }} "
    # By name: the column's promise, its config, and its value at first and after the change.
    cases = {
        "narrowed": ("type: number", synced, "cast(1.2568 as decimal(10,4))", "1"),
        "widened": ("type: number", synced, "1", "cast(1.2568 as decimal(10,4))"),
        "timed": (
            "type: timestamp",
            synced,
            *(f"cast(localtimestamp as timestamp({n}))" for n in (0, 6)),
        ),
    }
    if project.engine.adapter == "duckdb":
        fields = (f"{{'n': 1, 'p': cast(1.2568 as decimal(9,{n}))}}" for n in (2, 4))
        cases["nested"] = ("type: struct", INCREMENTAL, *fields)
    for step in (0, 1):
        for name, (promise, config, *values) in cases.items():
            project.write(
                {
                    f"models/{name}.sql": f"{config}select 1 as id, {values[step]} as a",
                    f"contracts/{name}.yml": f"schema: [{{name: a, {promise}}}]\nenforcement: {{columns: open}}",
                }
            )
        project.accord("generate")
        build = project.dbt("run", code=step)
    assert build.problems.keys() == cases.keys() - {"widened"}
    assert build.output.count("in the table but") >= len(build.problems)
    for name in ("narrowed", "widened"):
        assert str(project.query(f"select max(a) from {name}")[0][0]) == "1.2568"


def test_a_seed_is_not_rounded_into_its_old_table(project):
    contract = "schema: [{name: amount, type: number}, {name: day, type: date}]"
    project.write(
        {"seeds/rates.csv": "amount,day\n2,2030-01-01\n", "contracts/rates.yml": contract}
    )
    project.accord("generate", "--strict")
    project.dbt("seed")
    project.write({"seeds/rates.csv": "amount,day\n2.5,\n"})
    assert "in the table but" in project.dbt("seed", code=1).output
    assert project.query("select amount from rates") == [(2,)]
    project.dbt("seed", "--full-refresh")
    assert project.query("select amount from rates") == [(2.5,)]
