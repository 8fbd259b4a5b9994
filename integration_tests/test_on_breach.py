"""`block` with each kind of rule, and with the project's YAML."""

import re
import time

import pytest

ROWS = "select n as id, {{ var('amount', 1) }} as amount from {{ numbers(var('rows', 4)) }}"
BLOCKING = """
    schema:
      - {name: id, type: integer, unique: true, references: parent.id}
      - {name: amount, type: integer, min: 0}
    quality:
      - {check: row_count_delta, max_decrease: 0}
      - {check: range, field: amount, max: 0, severity: warn}
    enforcement: {on_breach: block, scan: SCAN}
"""
MODELS = {"a_table": "separate", "a_view": "combined", "an_incremental": "combined"}


def blocking(project, sql=ROWS, models=MODELS):
    for name in models:
        config = f"{{{{ config(materialized='{name.partition('_')[2]}', unique_key='id') }}}}"
        project.write(
            {
                f"models/{name}.sql": config + sql,
                f"contracts/{name}.yml": BLOCKING.replace("SCAN", MODELS[name]),
            }
        )
    hook = "create table if not exists {{ this.schema }}.hooked as select 1 as ran"
    project.write(
        {
            "models/parent.sql": "{{ config(materialized='table') }} select n as id from {{ numbers(5) }}"
        }
    )
    project.write(
        {"models/s.yml": f"models:\n  - name: a_table\n    config:\n      post_hook: '{hook}'\n"}
    )
    project.accord("generate", "--strict")


def test_block_keeps_the_last_good_rows(project):
    blocking(project)
    good = project.dbt("build")
    assert set(good.problems.values()) == {"warn 4", "warn 1"}
    assert project.query("select ran from hooked") == [(1,)]
    # The rules run again only on a view, whose rows can change.
    assert len(re.findall(r"amount < 0", project.text("logs/dbt.log"))) == len(MODELS) + 1

    for variables, said, spared in (
        ({"amount": -1}, "__amount_range, range on amount): 4 offending", []),
        ({"rows": 6}, "__id_references, references on id): 1 offending", []),
        ({"rows": 3}, "went from 4 to 3", ["an_incremental"]),
    ):
        bad = project.dbt("run", code=1, **variables)
        assert bad.problems == {name: "error" for name in MODELS if name not in spared}
        assert said in bad.output
        for name in MODELS:
            assert project.query(f"select count(*), min(amount) from {name}") == [(4, 1)]
    recorded = project.query(
        "select rule_id, status from accord_history where contract = 'a_table' and breached and severity = 'error'"
    )
    assert sorted(name.partition("__")[2] for name, _ in recorded) == [
        "",
        "",
        "",
        "amount_range",
        "id_references",
        "row_count_delta",
    ]
    project.accord("accept", "a_table")
    project.dbt("build", "--select", "a_table", rows=3)


@pytest.mark.engines("postgres")
def test_a_reader_never_sees_a_bad_row_and_a_kill_loses_nothing(project):
    blocking(
        project,
        "{{ config(post_hook='select pg_sleep(' ~ var('pause', 0) ~ ')') }}" + ROWS,
        ["a_table"],
    )
    project.dbt("build")
    process, _ = project.start("run", "-s", "a_table", amount=-1)
    seen = set()
    while process.is_alive():
        seen.update(project.query("select count(*), min(amount) from a_table"))
    assert (process.exitcode, seen) == (1, {(4, 1)})

    process, _ = project.start("run", "-s", "a_table", amount=2, pause=2)
    while not project.query(
        "select 1 from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()"
    ):
        assert process.is_alive()
        time.sleep(0.05)
    process.kill()
    assert project.query("select count(*), min(amount) from a_table") == [(4, 1)]
    project.dbt("build", amount=3)
    assert project.query("select min(amount) from a_table") == [(3,)]


def test_block_on_a_version_a_self_reference_and_a_cycle(project):
    contract = "model: node\nmodel_version: 1\nenforcement: {on_breach: block}\nschema:\n"
    contract += "  - {name: id, type: integer, references: child.id, enum: [1]}\n  - {name: up, type: integer, references: node.id}\n"
    project.write(
        {
            "models/node_v1.sql": "{{ config(materialized='table') }} select 1 as id, {{ var('up') }} as up",
            "models/child.sql": "select * from {{ ref('node') }}",
            "models/s.yml": "models:\n  - name: node\n    config:\n      post_hook: select 1\n",
            "contracts/node.yml": contract,
        }
    ).accord("generate")
    (gap,) = project.json("generate")["not_enforced"]
    assert "would make a cycle. So `id.references` is checked only after" in gap["message"]
    assert project.dbt("build", up=1).problems == {}
    assert project.dbt("build", code=1, up=2).outcome("node.v1") == "error"


def test_block_checks_an_open_schema_and_both_modes_survive_an_empty_build(project):
    priced = "{{ config(materialized='table') }} select cast(1 as decimal(8,2)) as {{ var('name', 'price') }} from {{ ref('base') }}"
    columns = "schema: [{name: price, type: 'decimal(8,2)', max: 5}]\nquality: [{check: row_count, min: 1}]\n"
    project.write(
        {
            "accord.yml": "scan: combined",
            "models/base.sql": "select 1 as id",
            "models/blocked.sql": priced,
            "models/split.sql": priced,
            "contracts/blocked.yml": columns + "enforcement: {on_breach: block, columns: open}",
            "contracts/split.yml": columns
            + "enforcement: {on_breach: quarantine, max_rejected: 0}",
        }
    ).accord("generate", "--strict")
    assert project.dbt("build", "--empty").problems == {}
    build = project.dbt("build")
    assert (build.problems, build.warnings) == ({}, [])
    assert (
        "column price is missing" in project.dbt("run", "-s", "blocked", code=1, name="cost").output
    )
    assert project.query("select count(price) from blocked") == [(1,)]


def test_block_joins_hooks_in_their_long_form(project):
    schema = """
        models:
          - name: hooked
            config:
              pre_hook: {sql: select 1}
              post_hook: [{sql: select 2}]
    """
    project.write(
        {
            "models/hooked.sql": "{{ config(materialized='table') }} select {{ var('amount', 1) }} as amount",
            "models/hooked.yml": schema,
            "contracts/hooked.yml": "schema: [{name: amount, type: integer, min: 0}]\nenforcement: {on_breach: block}",
        }
    ).accord("generate", "--strict")
    project.dbt("run")
    assert "1 offending" in project.dbt("run", code=1, amount=-1).output
    assert project.query("select amount from hooked") == [(1,)]
