"""Each warehouse's own incremental strategies under `block`, with its real materializations."""

import re

import pytest

# Each run has a fingerprint of its own in `drawn`, so a second run of the query would show.
ROWS = """
    select cast(n + {{ var('shift', 0) }} as integer) as id, cast({{ var('amount', 1) }} as integer) as amount,
      cast(DRAW as {{ accord.dialect().double_type }}) as drawn, cast('{{ var("day") }}' as date) as day,
      cast('{{ var("day") }} 20:00:00' as timestamp) as seen
    from {{ numbers(3) }}
"""
CONTRACT = """
    schema:
      - {name: id, type: integer, unique: true}
      - {name: amount, type: integer, min: 0}
      - {name: drawn, type: double}
      - {name: day, type: date}
    quality: [METRIC]
    enforcement: {on_breach: block, scan: combined, columns: open}
"""
METRIC = "{check: metric, name: total, sql: 'select sum(drawn) from {model}', min: 0}"
BATCHES = (
    "incremental_strategy='microbatch', event_time='seen', batch_size='day', begin='2020-01-01'"
)
PREDICATED = "unique_key='id', incremental_predicates=['{}amount < 100']"
BY_DAY = "partition_by={'field': 'day', 'data_type': 'date', 'granularity': 'day'}"
# By engine and model: the config, and whether a load for a new day repeats the ids of an old one.
STRATEGIES = {
    "spark": {
        "overwritten": ("incremental_strategy='insert_overwrite', partition_by='day'", True),
        "emptied": ("incremental_strategy='insert_overwrite'", False),
        "batched": (f"{BATCHES}, partition_by='day'", True),
    },
    "trino": {"appended": ("incremental_strategy='append', views_enabled=false", True)},
    "fakesnow": {
        "emptied": ("incremental_strategy='insert_overwrite'", False),
        "batched": (BATCHES, True),
        "predicated": (f"incremental_strategy='delete+insert', {PREDICATED.format('')}", False),
    },
    "snowflake": {
        "predicated": (PREDICATED.format("DBT_INTERNAL_DEST."), False),
        "batched": (BATCHES, True),
    },
    "redshift": {
        "predicated": (PREDICATED.format(""), False),
        "batched": (BATCHES, True),
    },
    "bigquery": {
        "predicated": (PREDICATED.format("DBT_INTERNAL_DEST."), False),
        "overwritten": (
            f"incremental_strategy='insert_overwrite', {BY_DAY}, partitions=[\"date '\" ~ var('day') ~ \"'\"]",
            True,
        ),
    },
    "databricks": {
        "predicated": (PREDICATED.format("DBT_INTERNAL_DEST."), False),
        "batched": (BATCHES, True),
    },
}


def load(project, day, code=0, **variables):
    ends = ("--event-time-start", f"2020-01-0{day}", "--event-time-end", f"2020-01-0{day + 1}")
    return project.dbt("run", *ends, code=code, day=f"2020-01-0{day}", **variables)


@pytest.mark.engines(*STRATEGIES)
@pytest.mark.exhaustive("spark", "trino", "fakesnow")
def test_the_rows_that_a_strategy_would_leave_are_checked_and_then_published(project):
    models = {"plain": ("", False)} | STRATEGIES[project.engine.name]
    draw = "rand()" if project.engine.adapter in ("bigquery", "spark", "databricks") else "random()"
    for name, (config, _) in models.items():
        kind = "'incremental', " if config else "'table'"
        project.write(
            {
                f"models/{name}.sql": f"{{{{ config(materialized={kind}{config}) }}}}"
                + ROWS.replace("DRAW", f"abs({draw})"),
                f"contracts/{name}.yml": CONTRACT.replace("METRIC", METRIC * (name != "batched")),
            }
        )
    project.accord("generate", "--strict")
    repeating = {name for name, (_, repeats) in models.items() if repeats}

    def stored():
        each = (f"select '{name}', count(*), sum(drawn) from {name}" for name in models)
        return {name: found for name, *found in project.query(" union all ".join(each))}

    load(project, 1)
    assert set(load(project, 1, code=None).problems) == {"appended"} & models.keys()
    before = stored()
    assert {count for count, _ in before.values()} == {3}
    assert set(load(project, 1, code=1, amount=-1).problems) == models.keys()
    assert stored() == before

    later = load(project, 5, code=1)
    assert set(later.problems) == repeating
    assert len(
        set(re.findall(r"FAIL (\w+) .*unique_key on id\): 3 repeated keys", later.output))
    ) == len(repeating)
    after = stored()
    assert {name for name in models if after[name] == before[name]} == repeating

    load(project, 5, shift=3)
    checked = "select contract, measured from accord_history where check_name = 'metric' order by written_at"
    totals = {name: total for name, (_, total) in stored().items() if name != "batched"}
    assert dict(project.query(checked)) == pytest.approx(totals)
    assert not [name for name in project.tables() if re.match("accord_(staged|trial)", name)]


@pytest.mark.engines("bigquery", "databricks")
def test_staged_rows_are_as_protected_as_the_model(project):
    is_bigquery = project.engine.name == "bigquery"
    config = (
        "kms_key_name='the/key'"
        if is_bigquery
        else "row_filter={'function': 'f', 'columns': ['id']}"
    )
    project.write(
        {
            "models/secret.sql": f"{{{{ config(materialized='table', {config}) }}}} select -1 as id",
            "contracts/secret.yml": "schema: [{name: id, type: integer, min: 0}]\nenforcement: {on_breach: block}",
        }
    ).accord("generate")
    assert "blocked secret" in project.dbt("run", code=1).output
    (made,) = re.findall(r"(?s)create[^;]*?accord_staged_.*? as\n", project.text("statements.sql"))[
        :1
    ]
    wanted = ("kms_key_name = 'the/key'", "expiration_timestamp") if is_bigquery else ("temporary",)
    assert all(words in made for words in wanted)
    assert project.tables() == {"accord_history"}
