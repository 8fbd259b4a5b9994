"""DuckLake and Iceberg tables: each way to write one, with good loads and a bad one."""

import re

import pytest

ROWS = """
    select cast(n + {{ var('shift', 0) }} as integer) as id, cast({{ var('amount') }} as integer) as amount,
      cast('2030-01-0{{ var("day", 1) }}' as date) as day, {{ text("'ab'") }} as code
    from {{ numbers(3) }}
"""
CONTRACT = """
    schema:
      - {name: id, type: integer, primary_key: true}
      - {name: amount, type: integer, nullable: false, min: 0}
      - {name: day, type: date}
      - {name: code, type: string}
    enforcement: {on_breach: block, scan: combined, stamp: true}
"""
MERGE = "materialized='incremental', incremental_strategy='merge', unique_key='id'"
REPLACE = "materialized='incremental', incremental_strategy='delete+insert', unique_key='id'"
OVERWRITE = "materialized='incremental', incremental_strategy='insert_overwrite'"
# For each engine, the config that puts a model in the lake, and the models of its own.
LAKES = {
    "ducklake": (
        "database='lake'",
        {"replaced": REPLACE, "parted": f"{MERGE}, partitioned_by='day'"},
    ),
    "iceberg": (
        "file_format='iceberg'",
        {"by_day": f"{OVERWRITE}, partition_by='day'", "hidden": f"{OVERWRITE}, partition_by=['days(day)', 'truncate(1, code)']"},
    ),
    "trino_hive": (
        "database='iceberg'",
        {"replaced": REPLACE, "parted": f"{MERGE}, properties={{'partitioning': \"array['month(day)']\"}}"},
    ),
}  # fmt: skip


def load_each_kind(project):
    place, own = LAKES[project.engine.name]
    models = {
        "rebuilt": "materialized='table'",
        "merged": MERGE,
        "amended": f"{MERGE}, merge_update_columns=['amount']",
        **own,
    }
    for name, config in models.items():
        project.write(
            {
                f"models/{name}.sql": f"{{{{ config({config}, {place}) }}}}" + ROWS,
                f"contracts/{name}.yml": CONTRACT,
            }
        )
    marked = CONTRACT.replace("stamp: true", "stamp: true, new_rows: true")
    project.write({"contracts/merged.yml": marked}).accord("generate", "--strict")
    prefix = f"iceberg.{project.output['schema']}." if project.engine.adapter == "trino" else ""

    def stored():
        each = (f"select '{name}', count(*), sum(amount) from {prefix}{name}" for name in models)
        return {name: tuple(found) for name, *found in project.query(" union all ".join(each))}

    assert project.dbt("build", amount=1).warnings == []
    assert project.dbt("run", amount=2).warnings == []
    assert stored() == dict.fromkeys(models, (3, 6))

    refused = project.dbt("run", code=1, amount=-1)
    assert set(re.findall(r"accord: blocked (\w+), so its table keeps", refused.output)) == set(
        models
    )
    assert stored() == dict.fromkeys(models, (3, 6))

    # A new day's rows repeat one id. A merge replaces its row, and an overwrite would keep both.
    overwritten = {name for name, config in models.items() if OVERWRITE in config}
    later = project.dbt("run", code=int(bool(overwritten)), amount=5, shift=2, day=2)
    assert (
        set(re.findall(r"FAIL (\w+) .*unique_key on id\): 1 repeated key", later.output))
        == overwritten
    )
    expected = dict.fromkeys(models, (5, 19)) | dict.fromkeys(overwritten, (3, 6))
    assert stored() == expected | {"rebuilt": (3, 15)}
    project.dbt("run", "--full-refresh", "-s", "merged", amount=1)
    assert stored()["merged"] == (3, 3)


@pytest.mark.engines(*LAKES)
def test_merges_and_overwrites_publish_only_rows_that_pass(project):
    load_each_kind(project)
    assert not [name for name in project.tables() if re.match("accord_(staged|trial)", name)]


@pytest.mark.engines("ducklake")
def test_an_attached_lake_holds_the_models_and_a_file_their_history(project):
    """One transaction can write to only one of them."""
    attached = [{"path": project.output["path"], "alias": "lake"}]
    project.connect_with(path=str(project.root / "local.duckdb"), attach=attached)
    load_each_kind(project)
    assert "accord_history" not in project.tables()
    project.dbt("build", amount=1)
    assert {contract["status"] for contract in project.json("status")["contracts"]} == {"valid"}


@pytest.mark.engines("trino_hive")
def test_a_length_is_checked_where_the_table_forgets_it(project):
    project.write(
        {
            "models/codes.sql": "{{ config(materialized='table', database='iceberg') }} select 'abc' as code",
            "contracts/codes.yml": "schema: [{name: code, type: varchar(2)}]",
        }
    ).accord("generate", "--strict")
    assert list(project.dbt("build", code=1).problems.values()) == ["fail 1"]
