"""`block` keeps bad rows from readers whatever the materialization, hooks, connection and scan."""

import itertools
import re

import pytest
import yaml

from harness.engines import QUICK

ROWS = "select n as id, {{ var('amount', 1) }} as amount from {{ numbers(3) }}"
CONTRACT = """
    schema: [{name: id, type: integer}, {name: amount, type: integer, min: 0}]
    enforcement: {on_breach: block, scan: %s}
"""
OUTSIDE = {"sql": "select 1", "transaction": False}
COMMITS = "{{ committing() }}"
# By name: the hooks in dbt_project.yml, in the model's YAML and in its config().
HOOKS = {
    "none": ({}, {}, ""),
    "inside": ({"+pre-hook": "select 1"}, {"post_hook": "select 2"}, "post_hook='select 3'"),
    "outside": ({"+post-hook": OUTSIDE}, {}, "pre_hook=before_begin('select 1')"),
    "outside_in_yaml": ({"+pre-hook": OUTSIDE}, {"pre_hook": [OUTSIDE]}, ""),
    "commits_before": ({}, {"pre_hook": COMMITS}, ""),
    "commits_after": ({"+post-hook": COMMITS}, {}, ""),
    "commits_unseen": ({}, {"post_hook": "{{ tidy() }}"}, ""),
    "commits_between": ({}, {}, "pre_hook=between()"),
}
MACROS = """
    {% macro committing() %}{{ var('begin') }} select 1; commit; {{ var('begin_again') }}{% endmacro %}
    {% macro tidy() %}{% if execute %}{% do adapter.dispatch('sweep')() %}{% endif %}{% endmacro %}
    {% macro default__sweep() %}{% do run_query(committing()) %}{% endmacro %}
    {% macro between() %}{{ return('{{ committing() }}') }}{% endmacro %}
"""
CELLS = {
    f"{kind}_{hooks}_{scan}": (kind, hooks, scan)
    for kind, hooks, scan in itertools.product(
        ("table", "view", "incremental"), HOOKS, ("separate", "combined")
    )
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
    for name, (kind, hooks, scan) in CELLS.items():
        _, in_yaml, in_code = HOOKS[hooks]
        if project.engine.name == "dbt_v2":  # It takes what before_begin gives for SQL.
            in_code = in_code.replace("before_begin('select 1')", repr(OUTSIDE))
        entry = {"name": name, "config": in_yaml} if in_yaml else {"name": name}
        project.write(
            {
                f"models/{hooks}/{name}.sql": f"{{{{ config(materialized='{kind}', unique_key='id', {in_code}) }}}}{ROWS}",
                f"models/{hooks}/{name}.yml": yaml.safe_dump({"models": [entry]}),
                f"contracts/{name}.yml": CONTRACT % scan,
            }
        )
    project.accord("generate", "--strict")


@pytest.mark.long
@pytest.mark.parametrize(
    ("engine", "mode"),
    [
        *itertools.product(QUICK, ("transactions", "autocommit")),
        ("postgres", "no_statements"),
        ("dbt_v2", "transactions"),
    ],
    indirect=["engine"],
    scope="session",
)
def test_readers_see_only_good_rows_or_the_model_is_refused(project, mode):
    variables = connect(project, mode)
    write_cells(project)
    refused = {name for name in CELLS if CELLS[name][1] == "commits_between"}

    good = project.dbt("build", code=1, **variables)
    assert {name for name, outcome in good.problems.items() if outcome != "skipped"} == refused
    for name in refused:
        assert "a pre-hook would run after the rows are checked" in good.results[name]["message"]
    assert not refused & project.tables()

    bad = project.dbt("build", code=1, amount=-1, **variables)
    kept = sorted(CELLS.keys() - refused)
    seen = project.query(
        " union all ".join(f"select '{name}', count(*), min(amount) from {name}" for name in kept)
    )
    assert sorted(seen) == [(name, 3, 1) for name in kept]
    for name in kept:
        assert re.search(f"blocked {name}, so .*\n.*: 3 offending", bad.results[name]["message"])

    # Checking first runs the model's query twice, so it is only for builds that can't be undone.
    staged = set(re.findall(r'model.shop.(\w+)"} \*/\s*drop table if exists \S+accord_staged', project.text("logs/dbt.log")))  # fmt: skip
    if mode == "transactions" and project.engine.name in QUICK:
        assert {CELLS[name][1] for name in staged} == {"commits_after", "commits_unseen"}


def blocking(project, models, **config):
    for name, stated in models.items():
        project.write(
            {
                f"models/{name}.sql": f"{{{{ config({stated}) }}}}{ROWS}",
                f"contracts/{name}.yml": CONTRACT % ("combined" if "scan" in name else "separate"),
            }
        )
    project.configure(models={"shop": config}).accord("generate", "--strict")


def test_tests_look_again_at_rows_that_a_hook_could_have_changed(project):
    spoil = "insert into {{ this }} values (9, -1)"
    table = "materialized='table'"
    outside = {"+post-hook": {"sql": spoil, "transaction": False}}
    models = {"late": table, "late_scan": table, "last": f"{table}, post_hook='{spoil}'"}
    blocking(project, models, late=outside, late_scan=outside)
    project.dbt("run")
    assert project.query("select * from accord_history where rule_id <> 'build'") == []
    assert set(project.dbt("build", code=1).problems.items()) == {
        ("accord_late__amount_range", "fail 1"),
        ("accord_late_scan__scan", "fail 1"),
        ("accord_last__amount_range", "fail 1"),
    }
    recorded = "select status, failures from accord_history where check_name = 'range'"
    assert project.query(recorded) == [("fail", 1)] * 3


def test_the_message_says_what_readers_are_left_with(project):
    emptying = {"sql": "{% if is_incremental() %}delete from {{ this }}{% endif %}", "transaction": False}  # fmt: skip
    models = {
        "old": "materialized='table'",
        "new": "materialized='table'",
        "shown": "materialized='view'",
        "emptied": "materialized='incremental'",
    }
    blocking(project, models, emptied={"+pre-hook": emptying})
    project.dbt("run", "--exclude", "new")
    output = project.dbt("run", code=1, amount=-1).output
    for said in (
        "blocked old, so its table stays, without the new rows.",
        "blocked new, so it does not exist.",
        "blocked shown, so the view keeps its old query.",
        "blocked emptied, so the new rows were not stored. What its pre-hooks changed may stay.",
    ):
        assert said in output
    assert project.query("select count(*) from emptied") == [(0,)]
    assert "new" not in project.tables()


@pytest.mark.engines("postgres")
def test_set_ups_that_generate_cannot_see(project):
    own_table = """
        {% materialization view, default %}
          {{ run_hooks(pre_hooks) }}
          {% call statement('main') %}drop table if exists {{ this }}; create table {{ this }} as {{ sql }}; commit{% endcall %}
          {{ run_hooks(post_hooks) }}
          {{ return({'relations': [this.incorporate(type='table')]}) }}
        {% endmaterialization %}
    """
    unprotected = "materialized='table', pre_hook=before_begin('select 1')"
    models = {
        "overridden": "materialized='view'",
        "headed": "materialized='table', sql_header='commit;'",
        "vacuumed": f"{unprotected}, post_hook='vacuum {{{{ this }}}}'",
        "changed": "materialized='table'",
        "swapped": "materialized='incremental', incremental_strategy='swap'",
        "varied": "materialized='table'",
        "harmless": "materialized='table', pre_hook='select 1'",
    }
    swap = """{% macro get_incremental_swap_sql(given) %}
        insert into {{ given.target_relation }} select * from {{ given.temp_relation }}; commit {% endmacro %}"""
    looks_like_it = [
        "do $$ begin if true then perform 1; end if; end $$",
        "comment on table {{ this }} is 'built from commit abc'",
    ]
    project.write({"macros/swap.sql": swap}).configure(vars={"tidy": "select 1; end"})
    blocking(
        project,
        models,
        varied={"+post-hook": "{% if execute %}{{ var('tidy') }}{% endif %}"},
        harmless={"+post-hook": looks_like_it},
    )
    project.write(
        {
            "macros/own_table.sql": own_table,
            "models/changed.sql": "{{ config(materialized='materialized_view') }}" + ROWS,
        }
    )
    good = project.dbt("run", code=1)
    assert good.problems == {"changed": "error", "accord-on-run-end-0": "error"}
    assert "a materialized_view model can't be blocked" in good.output

    output = project.dbt("run", "--exclude", "changed", code=1, amount=-1).output
    assert "since `get_incremental_swap_sql()` could commit the build. But they can't be" in output
    for name in ("overridden", "headed", "vacuumed", "swapped", "varied", "harmless"):
        assert project.query(f"select count(*), min(amount) from {name}") == [(3, 1)]
