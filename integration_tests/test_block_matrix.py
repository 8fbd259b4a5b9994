"""Under `block`, a model's query runs once, and the rows that were checked are those published."""

import itertools
import re

import pytest
import yaml

from harness.engines import QUICK, USUAL

# A second run of the query within one build would draw numbers past the limit, and give -1.
ROWS = """
    select n + {{ var('shift') }} as id,
      cast(case when nextval('SCHEMA.NAME_draws') <= {{ var('limit') }} then 1 else -1 end as integer) as amount,
      cast('2020-01-01 12:00:00' as timestamp) as seen
    from {{ numbers(3) }}
"""
CONTRACT = """
    schema:
      - {name: id, type: integer, unique: true}
      - {name: amount, type: integer, min: 0}
      - {name: seen, type: timestamp}
    enforcement: {on_breach: block, scan: %s}
"""
KEYED = "materialized='incremental', unique_key='id', incremental_strategy="
BATCHES = "materialized='incremental', incremental_strategy='microbatch', event_time='seen', batch_size='day', begin='2020-01-01'"
ONE_DAY = ("--event-time-start", "2020-01-01", "--event-time-end", "2020-01-02")
KINDS = {
    "table": "materialized='table'",
    "replaced": f"{KEYED}'delete+insert'",
    "batched": BATCHES,
    "appended": "materialized='incremental'",
    "merged": f"{KEYED}'merge'",
    "predicated": f"{KEYED}'merge', incremental_predicates=['DBT_INTERNAL_DEST.id > 0']",
    "partial": f"{KEYED}'merge', merge_update_columns=['amount']",
    "custom": f"{KEYED}'swap'",
}
OUTSIDE = {"sql": "select 1", "transaction": False}
COMMITS = "{{ committing() }}"
# By name: the hooks in dbt_project.yml, in the model's YAML and in its config().
HOOKS = {
    "none": ({}, {}, ""),
    "inside": ({"+pre-hook": "select 1"}, {"post_hook": "select 2"}, "pre_hook='select 3'"),
    "outside": ({"+post-hook": OUTSIDE}, {"pre_hook": [OUTSIDE]}, ""),
    "commits_before": ({}, {"pre_hook": COMMITS}, ""),
    "commits_last": ({}, {}, "pre_hook=between()"),
    "commits_after": ({"+post-hook": COMMITS}, {}, ""),
}
MACROS = """
    {% macro committing() %}{{ var('begin') }} select 1; commit; {{ var('begin_again') }}{% endmacro %}
    {% macro between() %}{{ return('{{ committing() }}') }}{% endmacro %}
    {% macro get_incremental_swap_sql(given) %}
      delete from {{ this }} where id in (select id from {{ given.temp_relation }});
      insert into {{ given.target_relation }} select * from {{ given.temp_relation }}
    {% endmacro %}
"""
CELLS = {
    f"{kind}_{hooks}": (kind, hooks)
    for kind, hooks in itertools.product(KINDS, HOOKS)
    if hooks == "none" or kind in ("table", "replaced", "batched")
}


def connect(project, mode):
    """Returns the vars that make a hook's own commit valid SQL on this connection."""
    name = project.engine.name
    if mode != "transactions" and name == "postgres":
        project.connect_with(autocommit=True)
        skips = {"postgres_skip_autocommit_transaction_statements": mode == "no_statements"}
        project.configure(flags=skips)
    elif mode != "transactions":
        project.connect_with(disable_transactions=True)
    is_open = name == "duckdb" and mode == "transactions"
    return {
        "begin": "" if is_open or name == "postgres" else "begin;",
        "begin_again": "begin" * is_open,
    }


def write_cells(project):
    folders = {hooks: HOOKS[hooks][0] for hooks in HOOKS if HOOKS[hooks][0]}
    project.configure(models={"shop": folders}).write({"macros/hooks.sql": MACROS})
    schema = project.output["schema"]
    for (name, (kind, hooks)), scan in zip(
        CELLS.items(), itertools.cycle(("separate", "combined")), strict=False
    ):
        _, in_yaml, in_code = HOOKS[hooks]
        config = KINDS[kind]
        if kind == "batched" and project.engine.name == "postgres":
            config += ", unique_key='id'"
        entry = {"name": name, "config": in_yaml} if in_yaml else {"name": name}
        rows = ROWS.replace("SCHEMA", schema).replace("NAME", name)
        project.write(
            {
                f"models/{hooks}/{name}.sql": f"{{{{ config({config}, {in_code}) }}}}{rows}",
                f"models/{hooks}/{name}.yml": yaml.safe_dump({"models": [entry]}),
                f"contracts/{name}.yml": CONTRACT % scan,
            }
        )
    project.query("; ".join(f"create sequence {schema}.{name}_draws" for name in CELLS))
    project.accord("generate", "--strict")


def stored(project):
    each = (f"select '{name}', count(*), min(amount) from {name}" for name in CELLS)
    return {name: tuple(found) for name, *found in project.query(" union all ".join(each))}


@pytest.mark.long
@pytest.mark.parametrize(
    ("engine", "mode"),
    [
        *itertools.product(QUICK, ("transactions", "autocommit")),
        pytest.param("postgres", "no_statements", marks=pytest.mark.exhaustive),
        ("dbt_v2", "transactions"),
    ],
    indirect=["engine"],
    scope="session",
)
@pytest.mark.exhaustive("postgres")
def test_the_query_runs_once_and_only_checked_rows_are_published(project, mode):
    variables = connect(project, mode)
    write_cells(project)
    assert project.dbt("build", *ONE_DAY, shift=0, limit=3, **variables).problems == {}
    assert stored(project) == dict.fromkeys(CELLS, (3, 1))

    (project.root / "logs/dbt.log").unlink()
    second = project.dbt("build", *ONE_DAY, code=1, shift=1, limit=6, **variables)
    assert {name for name, found in second.problems.items() if found != "skipped"} == {
        "appended_none"
    }
    assert "unique_key on id): 2 repeated keys" in second.results["appended_none"]["message"]
    replaces_all = ("table", "appended") + (
        () if project.engine.name == "postgres" else ("batched",)
    )
    expected = {name: (3 if CELLS[name][0] in replaces_all else 4, 1) for name in CELLS}
    assert stored(project) == expected
    # A rule is measured again only where a post-hook could have changed the rows.
    again = sum(hooks in ("inside", "outside", "commits_after") for _, hooks in CELLS.values())
    assert project.text("logs/dbt.log").count("amount < 0") == len(CELLS) + again

    bad = project.dbt("run", *ONE_DAY, code=1, shift=4, limit=0, **variables)
    assert stored(project) == expected
    for name in CELLS:
        assert re.search(rf"FAIL {name} .*range on amount\): 3 offending", bad.output), name
    recorded = "select count(*) from accord_history where reason = 'blocked'"
    assert project.query(recorded) == [(len(CELLS) + 1,)]
    assert project.tables() == {*CELLS, "accord_history"}


@pytest.mark.long
@pytest.mark.engines(*USUAL)
def test_each_batch_is_checked_and_a_refused_one_costs_no_row(project):
    connect(project, "transactions" if project.engine.name == "dbt_v2" else "autocommit")
    key = ", unique_key='id'" if project.engine.name == "postgres" else ""
    events = """
        {{ config(materialized='table', event_time='seen') }}
        select n as id, case when n = 2 then {{ var('amount') }} else {{ var('others') }} end + 0 as amount,
          cast('2020-01-01 20:00:00' as timestamp) + (n - 1) * interval '1 day' as seen
        from {{ numbers(3) }}
    """
    # Each row's parent is of another batch's time.
    earlier = "select id, seen - interval '9 days' as seen from {{ ref('events') }}"
    parents = "{{ config(materialized='table', event_time='seen') }}" + earlier
    project.write({"models/events.sql": events, "models/parents.sql": parents})
    modes = {
        "blocked": "on_breach: block",
        "constrained": "",
        "narrowed": "new_rows: true, constraints: false",
    }
    for name, enforcement in modes.items():
        contract = CONTRACT.replace("on_breach: block, scan: %s", enforcement)
        contract = contract.replace("unique: true", "unique: true, references: parents.id")
        project.write(
            {
                f"models/{name}.sql": f"{{{{ config({BATCHES}{key}) }}}} select * from {{{{ ref('events') }}}}",
                f"contracts/{name}.yml": contract.replace("min: 0", "min: 0, nullable: false"),
            }
        )
    project.accord("generate", "--strict")
    days = ("--event-time-start", "2020-01-01", "--event-time-end", "2020-01-04")

    def amounts(name):
        return [amount for (amount,) in project.query(f"select amount from {name} order by id")]

    for amount in (1, 2):
        build = project.dbt("build", *days, amount=amount, others=amount)
        assert [amounts(name) for name in modes] == [[amount] * 3] * 3
    assert "narrowed: 4 rules checked only rows that were written" in build.output

    build = project.dbt("build", *days, code=1, amount="cast(null as integer)", others=3)
    assert "so the batch 20200102 was not stored" in build.output
    assert amounts("blocked")[:2] == [3, 2] and len(amounts("blocked")) == 3
    # dbt v2 gets no constraints, so there a test finds the NULL.
    assert amounts("constrained")[:2] == [3, None if project.engine.name == "dbt_v2" else 2]
    assert build.outcome("accord_narrowed__amount_not_null") == "fail 1"
    states = {c["name"]: c["status"] for c in project.json("status", code=1)["contracts"]}
    assert states["blocked"] == states["narrowed"] == "broken"
