"""`block` beside the user's own hooks and macros, and when a build is cut short."""

import itertools

import pytest

from harness.dbt_process import KILL_AT
from harness.engines import QUICK

ROWS = "select n as id, {{ var('amount', 1) }} as amount from {{ numbers(3) }}"
CONTRACT = """
    schema: [{name: id, type: integer}, {name: amount, type: integer, min: 0}]
    enforcement: {on_breach: block, scan: %s}
"""
OWN_STATEMENT = """
    {% macro statement(name=None, fetch_result=False, auto_begin=True, language='sql') %}
      {% if execute %}
        {% set sql = caller() %}
        {% call dbt.statement(name, fetch_result, auto_begin, language) %}/* ours */ {{ sql }}{% endcall %}
      {% endif %}
    {% endmacro %}
"""


def blocking(project, models, **config):
    for name, stated in models.items():
        project.write(
            {
                f"models/{name}.sql": f"{{{{ config({stated}) }}}}{ROWS}",
                f"contracts/{name}.yml": CONTRACT % ("combined" if "scan" in name else "separate"),
            }
        )
    project.configure(models={"shop": config}).accord("generate")


def test_rows_that_a_post_hook_writes_are_checked_again(project):
    spoil = "insert into {{ this }} values (9, -1)"
    table = "materialized='table'"
    outside = {"+post-hook": {"sql": spoil, "transaction": False}}
    models = {"late": table, "late_scan": table, "last": f"{table}, post_hook='{spoil}'"}
    blocking(project, models, late=outside, late_scan=outside)
    gaps = project.json("generate", "--strict", code=1)["not_enforced"]
    assert ["A post-hook writes rows" in gap["message"] for gap in gaps] == [True] * 3

    build = project.dbt("build", code=1)
    assert set(build.problems.items()) == {
        ("accord_late__amount_range", "fail 1"),
        ("accord_late_scan__scan", "fail 1"),
        ("last", "error"),
        ("accord_last__amount_range", "skipped"),
    }
    recorded = "select status, failures from accord_history where check_name = 'range'"
    assert project.query(recorded) == [("fail", 1)] * 3
    is_undone = project.engine.name in QUICK
    assert ("its build is undone" if is_undone else "readers may see rows") in build.output
    assert ("last" in project.tables()) != is_undone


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
        "blocked old, so its table keeps its previous rows.",
        "blocked new, so no table was created.",
        "blocked shown, so the view keeps its old query.",
        "blocked emptied, so the new rows were not stored. What its pre-hooks changed may stay.",
    ):
        assert said in output
    assert project.query("select count(*) from emptied") == [(0,)]
    assert "new" not in project.tables()


@pytest.mark.engines("postgres")
def test_set_ups_that_generate_cannot_see(project):
    own = """
        {% materialization NAME, default %}
          {{ run_hooks(pre_hooks) }}
          {% call statement('main') %}drop table if exists {{ this }}; create table {{ this }} as {{ QUERY }}; commit{% endcall %}
          {{ run_hooks(post_hooks) }}
          {{ return({'relations': [this.incorporate(type='table')]}) }}
        {% endmaterialization %}
    """
    models = {
        "overridden": "materialized='incremental'",
        "headed": "materialized='table', sql_header='commit;'",
        "changed": "materialized='table'",
    }
    blocking(project, models)
    macro = own.replace("NAME", "incremental")
    project.write(
        {
            "macros/own.sql": macro.replace("QUERY", "sql"),
            "models/changed.sql": "{{ config(materialized='materialized_view') }}" + ROWS,
        }
    )
    good = project.dbt("run", code=1)
    assert good.problems == {"changed": "error", "accord-on-run-end-0": "error"}
    assert "a materialized_view model can't be blocked" in good.output
    project.write({"models/changed.sql": None, "contracts/changed.yml": None}).accord("generate")
    project.dbt("run", code=1, amount=-1)

    project.write({"macros/own.sql": macro.replace("QUERY", "sql | upper")})
    assert "would not read the rows that were checked" in project.dbt("run", code=1).output
    (error,) = project.errors("generate")
    assert error.startswith("macros/own.sql:1") and "send the model's SQL as it is" in error
    for name in ("overridden", "headed"):
        assert project.query(f"select count(*), min(amount) from {name}") == [(3, 1)]


@pytest.mark.engines("duckdb", "dbt_v2")
def test_the_overrides_come_and_go_and_change_no_other_nodes_sql(project):
    hooked = "{{ config(materialized='incremental', unique_key='id', pre_hook='select 1') }}"
    project.write({"models/other.sql": hooked + ROWS, "seeds/kinds.csv": "kind\na\n"})

    def sent_for_the_others():
        project.dbt("build", "--full-refresh")
        files = ("models/other.sql", "seeds/kinds.csv")
        written = [project.root / "target/run/shop" / file for file in files]
        return [path.read_bytes() for path in written if path.exists()]

    project.dbt("build")
    before = sent_for_the_others()
    blocking(project, {"orders": "materialized='table'"})
    assert before and sent_for_the_others() == before

    overrides = project.text("macros/accord_overrides.sql")
    for lost in ("run_hooks", "statement"):
        kept = overrides.replace(f"macro {lost}(", "macro unused(")
        output = project.write({"macros/accord_overrides.sql": kept}).dbt("run", code=1, amount=2)
        assert f"needs the project's macro `{lost}`" in output.output
        assert project.query("select max(amount) from orders") == [(1,)]
    assert "orders" in project.tables() and not any("staged" in name for name in project.tables())

    (error,) = project.write({"macros/own.sql": OWN_STATEMENT}).errors("generate")
    assert error.endswith("In place of caller(), write accord.redirect(caller(), name)")
    mended = OWN_STATEMENT.replace("caller()", "accord.redirect(caller(), name)")
    project.write({"macros/own.sql": mended}).accord("generate")
    assert project.dbt("build", amount=3).problems == {}
    assert "blocked orders" in project.dbt("run", code=1, amount=-1).output

    project.write({"contracts/orders.yml": None}).accord("generate")
    assert not (project.root / "macros/accord_overrides.sql").exists()


@pytest.mark.engines("postgres")
def test_a_blocked_view_outlives_its_parents_rebuild(project):
    barrier = {"+post-hook": "alter view {{ this }} set (security_barrier = true)"}
    blocking(project, {"shown": "materialized='view'"}, shown=barrier)
    project.write(
        {
            "models/parent.sql": "{{ config(materialized='table') }}" + ROWS,
            "models/shown.sql": "select id, amount * {{ var('sign', 1) }} as amount from {{ ref('parent') }}",
        }
    )
    project.dbt("build")
    assert "the view keeps its old query" in project.dbt("build", code=1, amount=2, sign=-1).output
    assert project.query("select count(*), min(amount) from shown") == [(3, 2)]
    options = "select reloptions from pg_class where relname = 'shown'"
    assert project.query(options) == [(["security_barrier=true"],)]


@pytest.mark.engines("postgres")
def test_a_value_that_the_insert_would_cut_is_blocked(project):
    project.write(
        {
            "models/cut.sql": "{{ config(materialized='table') }} select cast(a as varchar) as a from (values ('a '), ('a')) t (a)",
            "contracts/cut.yml": "schema: [{name: a, type: varchar(1), unique: true}]\nenforcement: {on_breach: block}",
        }
    ).accord("generate")
    assert "length on a): 1 offending" in project.dbt("run", code=1).output


@pytest.mark.engines("duckdb", "dbt_v2")
def test_trying_a_strategy_of_the_projects_own_changes_no_stored_row(project):
    macro = """{% macro get_incremental_NAME_sql(given) %}
        delete from TABLE where id in (select id from {{ given.temp_relation }});
        insert into {{ given.target_relation }} select * from {{ given.temp_relation }}
    {% endmacro %}"""
    tables = {"spelt": "{{ this.schema }}.{{ this.identifier }}", "bare": "bare", "wide": "archive"}
    for name, table in tables.items():
        project.write({f"macros/{name}.sql": macro.replace("NAME", name).replace("TABLE", table)})
    project.query("create table archive as select 1 as id")
    project.connect_with(
        **{"disable_transactions": True} if project.engine.name == "duckdb" else {}
    )
    blocking(
        project, {n: f"materialized='incremental', incremental_strategy='{n}'" for n in tables}
    )
    project.dbt("run")
    output = project.dbt("run", code=1, amount=-1).output
    assert "writes to archive, so it can't be tried" in output and "blocked bare" in output
    for name in tables:
        assert project.query(f"select count(*), min(amount) from {name}") == [(3, 1)]
    assert project.query("select id from archive") == [(1,)]


@pytest.mark.engines("duckdb", "dbt_v2")
def test_staged_rows_are_gone_after_an_error_and_after_a_killed_runs_successor(project):
    blocking(project, {"orders": "materialized='table', post_hook='select ' ~ var('after', 1)"})
    project.dbt("run")
    project.dbt("run", code=1, after="no_such_column")
    assert project.tables() - {"orders__dbt_backup"} == {"orders", "accord_history"}
    left = "accord_staged_" + project.query("select md5('model.shop.orders')")[0][0][:16]
    project.query(f"create table {left} as select 1 as id, -1 as amount")
    project.query(f"create table {left.replace('staged', 'trial')} as select 1 as id")
    project.dbt("run", amount=2)
    assert project.tables() == {"orders", "accord_history"}
    assert project.query("select count(*), min(amount) from orders") == [(3, 2)]


@pytest.mark.long
@pytest.mark.engines(*QUICK)
@pytest.mark.parametrize(
    ("config", "has_transactions"),
    [
        pytest.param("materialized='table'", True, marks=pytest.mark.exhaustive),
        pytest.param("materialized='incremental', unique_key='id'", False, marks=pytest.mark.exhaustive("postgres")),
        pytest.param("materialized='incremental', unique_key='id', incremental_predicates=['id > 0']", True, marks=pytest.mark.exhaustive),
    ],
)  # fmt: skip
def test_a_kill_at_any_statement_leaves_old_rows_or_checked_ones(
    project, monkeypatch, config, has_transactions
):
    if not has_transactions:
        key = "autocommit" if project.engine.name == "postgres" else "disable_transactions"
        project.connect_with(**{key: True})
    blocking(project, {"orders": config})
    project.dbt("run")
    seen = []
    for number in itertools.count(1):
        monkeypatch.setenv(KILL_AT, str(number))
        build = project.dbt("run", code=None, amount=2)
        seen += project.query("select count(*), min(amount), max(amount) from orders")
        if build.results:
            break
    assert len(seen) > 8 and seen == sorted(seen) and set(seen) == {(3, 1, 1), (3, 2, 2)}
    assert project.tables() == {"orders", "accord_history"}


@pytest.mark.engines("duckdb", "dbt_v2")
def test_a_model_that_appends_is_judged_with_its_stored_rows(project):
    strategies = {"appended": "append", "keyless": "delete+insert"}
    for name, strategy in strategies.items():
        model = f"{{{{ config(materialized='incremental', incremental_strategy='{strategy}') }}}} select 1 as id"
        contract = (
            "schema: [{name: id, type: integer, unique: true}]\nenforcement: {on_breach: block}"
        )
        project.write({f"models/{name}.sql": model, f"contracts/{name}.yml": contract})
    project.accord("generate")
    project.dbt("run")
    project.dbt("run", code=1)
    assert [project.query(f"select id from {name}") for name in strategies] == [[(1,)], [(1,)]]


@pytest.mark.engines("duckdb")
def test_a_blocked_batch_vouches_for_no_rule(project):
    """The first batch breaks one rule, and the second, which is never tried, the other."""
    model = """
        {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='ts',
          begin='2030-01-01', batch_size='day') }}
        select * from {{ ref('events') }}
    """
    events = "{{ config(event_time='ts') }} select n as v, timestamp '2029-12-31' + n * interval '1 day' as ts from {{ numbers(2) }}"  # fmt: skip
    contract = """
        schema: {v: integer, ts: timestamp}
        quality: [{check: range, name: low, field: v, min: 2}, {check: range, name: high, field: v, max: 1}]
        enforcement: {on_breach: block}
    """
    files = {"models/events.sql": events, "models/days.sql": model, "contracts/days.yml": contract}
    project.write(files).accord("generate")
    project.dbt(
        "build", "--event-time-start", "2030-01-01", "--event-time-end", "2030-01-03", code=1
    )
    (status,) = project.json("status", code=1)["contracts"]
    found = {rule["id"]: rule["status"] for rule in status["rules"]}
    assert (found["low"], found["high"]) == ("fail", "skipped")
