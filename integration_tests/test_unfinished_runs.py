"""Runs that are cancelled, overlap, check nothing or end oddly never leave a wrong `valid`."""

import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.engines import QUICK
from servers import web_server

TABLE = "{{ config(materialized='table') }} "
V = "schema: [{name: v, type: integer, min: 0}]"
VALUE = TABLE + "select {{ var('v', 1) }} as v"
SLOW = """
    {{ config(materialized='table') }}
    select count(*) as n from generate_series(1, {{ var('rows', 1) }}) a (x), generate_series(1, 99999) b (y)
    where x + y > 0
"""
SOURCE = "sources: [{name: raw, schema: '{{ target.schema }}', tables: [{name: landed}]}]"


def states(project, *flags):
    found = project.json("status", *flags, code=None)["contracts"]
    return {c["name"]: " ".join(filter(None, (c["status"], c["reason"]))) for c in found}


def until_logged(process, log, *words):
    while not (log.exists() and all(word in log.read_text().lower() for word in words)):
        assert process.is_alive(), log.read_text()
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("engine", "sent"),
    [("duckdb", signal.SIGTERM), ("postgres", signal.SIGINT), ("dbt_v2", signal.SIGINT)],
    indirect=["engine"],
)
def test_a_cancelled_build_leaves_nothing_valid(project, sent):
    project.query("create table landed as select 1 as v")
    project.write(
        {
            "models/orders.sql": VALUE,
            "models/base.sql": VALUE,
            "models/shown.sql": "select v from {{ ref('base') }}",
            "models/apart.sql": VALUE,
            "models/slow.sql": SLOW,
            "models/sources.yml": SOURCE,
            **{f"contracts/{name}.yml": V for name in ("orders", "shown", "apart")},
            "contracts/landed.yml": f"source: raw.landed\n{V}",
        }
    ).accord("generate")
    project.dbt("build")
    sent_sql = project.text(
        "logs/query_log.sql" if project.engine.name == "dbt_v2" else "logs/dbt.log"
    )
    assert len(re.findall(r"insert into \S*accord_history", sent_sql)) == 2
    project.query("update landed set v = -5")

    process, log = project.start("build", "--exclude", "apart", "shown", v=-5, rows=99999)
    until_logged(process, log, "fail", "accord_orders__v_range")
    os.kill(process.pid, sent)
    process.join(timeout=20)
    process.kill()
    found = states(project)
    assert found.pop("apart") == "valid"
    assert set(found.values()) <= {"unknown interrupted", "unknown not-tested", "unknown build-failed", "broken"}  # fmt: skip
    project.accord("status", code=1)
    if sent == signal.SIGTERM:
        assert set(found.values()) == {"unknown interrupted"}
        project.accord("status", "--grace", "10m")
        project.accord("prune", "--keep", "1s")
        assert states(project)["orders"] == "unknown interrupted"
        project.dbt("test", "--select", "orders", code=1)
        assert states(project)["orders"] == "broken"


@pytest.mark.engines("duckdb")
def test_a_run_that_touches_no_contract_sends_nothing_and_a_retry_ends_all_it_starts(project):
    crash = TABLE + "select v from {{ var('from', 'later') }}"
    files = {"models/orders.sql": VALUE, "models/other.sql": VALUE, "models/late.sql": crash}
    project.write(files | {"contracts/orders.yml": V, "contracts/late.yml": V}).accord("generate")
    project.dbt("build", "--select", "other")
    assert "accord_history" not in project.text("logs/dbt.log")
    project.dbt("build", code=1)
    project.query("create table later as select 1 as v")
    process, _ = project.start("retry")
    process.join()
    assert states(project) == {"orders": "valid", "late": "valid"}


@pytest.mark.engines("postgres")
def test_of_two_runs_the_one_that_built_last_counts(project):
    import psycopg2

    waiting = TABLE + "select 1 as n from pg_advisory_xact_lock(7)"
    files = {"models/orders.sql": VALUE, "models/slow.sql": waiting, "contracts/orders.yml": V}
    project.write(files).accord("generate")
    holder = psycopg2.connect(**project.engine.login, dbname=project.output["dbname"])
    holder.cursor().execute("select pg_advisory_xact_lock(7)")
    nightly, log = project.start("build", "--target-path", "nightly")
    until_logged(nightly, log, "pass accord_orders")
    project.dbt("build", "--select", "orders", v=-5, code=1)
    holder.close()
    nightly.join()
    assert (nightly.exitcode, states(project)) == (0, {"orders": "broken"})


@pytest.mark.engines("duckdb", "dbt_v2")
def test_tests_that_are_switched_off_fail_the_run(project):
    own = "models: [{name: own, columns: [{name: v, data_tests: [{not_null: {config: {tags: [accord]}}}]}]}]"
    child = "schema: [{name: v, type: integer, references: parent.v}]"
    parent = "{{ config(enabled=var('has_parent', true)) }} select 1 as v"
    project.query("create table landed as select 1 as v")
    project.write(
        {
            **{f"models/{name}.sql": VALUE for name in ("orders", "own", "child", "other")},
            "models/parent.sql": parent,
            "models/staged.sql": "select v from {{ source('raw', 'landed') }}",
            "dbt_packages/vendor/dbt_project.yml": "name: vendor",
            "dbt_packages/vendor/models/bought.sql": VALUE,
            "contracts/bought.yml": V,
            "models/own.yml": own,
            "models/sources.yml": SOURCE,
            "contracts/orders.yml": V,
            "contracts/own.yml": "schema: [{name: v, type: integer, nullable: false}]",
            "contracts/child.yml": child,
            "contracts/landed.yml": f"source: raw.landed\n{V}",
        }
    ).accord("generate")
    project.dbt("build", has_parent=False)

    project.configure(data_tests={"+enabled": False})
    output = project.dbt("build", v=-5, code=None).output
    listed = output.partition("were not checked, since tests of theirs are switched off or gone: ")[
        2
    ]
    assert sorted(listed.partition(".")[0].split(", ")) == [
        "bought",
        "child",
        "landed",
        "orders",
        "own",
    ]
    assert project.query("select v from orders") == [(1,)]
    assert "gone: landed." in project.dbt("build", "--select", "staged", code=None).output
    project.dbt("build", "--select", "other")
    project.dbt("build", "--exclude", "tag:accord")
    assert states(project)["orders"] == "unknown not-tested"


@pytest.mark.engines(*QUICK)
def test_what_stopped_a_batch_or_a_rule_is_named(project):
    batched = """
        {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='ts',
          begin='2030-01-01', batch_size='day', unique_key='id') }}
        select id, cast(nullif(id, {{ var('hole', 0) }}) as integer) as v, ts
        from {{ ref('events') }}
        where cast(case when id = {{ var('crash', 0) }} then 'x' else '1' end as integer) = 1
    """
    events = "{{ config(materialized='table', event_time='ts') }} select n as id, timestamp '2029-12-31 12:00' + n * interval '1 day' as ts from {{ numbers(3) }}"  # fmt: skip
    contract = "schema: [{name: id, type: integer}, {name: v, type: integer, nullable: false}, {name: ts, type: timestamp}]"  # fmt: skip
    wrong = (
        "schema: {v: integer}\nquality: [{check: expression, name: odd, sql: no_such_function(v)}]"
    )
    project.write(
        {
            "models/events.sql": events,
            "models/holed.sql": batched.replace("var('crash', 0)", "0"),
            "models/crashed.sql": batched.replace("var('hole', 0)", "0"),
            "models/wrong.sql": VALUE,
            "contracts/holed.yml": contract,
            "contracts/crashed.yml": contract,
            "contracts/wrong.yml": wrong,
        }
    ).accord("generate")
    days = ("--event-time-start", "2030-01-01", "--event-time-end", "2030-01-04")
    output = project.dbt("build", *days, code=1, hole=2, crash=2).output
    assert "a constraint stopped the build, since v would hold NULL" in output
    assert states(project) == {
        "holed": "broken",
        "crashed": "unknown build-failed",
        "wrong": "unknown not-tested",
    }
    told = project.accord("status", "wrong", code=1).output
    assert "1 rule could not run: odd." in told and "generate" not in told
    assert "See dbt's error with: dbt test --select wrong" in told


@pytest.mark.engines("duckdb")
def test_a_build_that_warns_or_is_reused_is_good_and_an_unknown_end_is_neither(project):
    """dbt 1 has no such statuses, so the hook is given them in place of `success`."""
    reported = """
        {% macro reported(results) %}
          {% set found = [] %}
          {% for result in results %}
            {% set status = result.node.name if result.node.resource_type == 'model' else result.status %}
            {% do found.append({'node': result.node, 'status': status, 'failures': result.failures, 'message': ''}) %}
          {% endfor %}
          {{ return(found) }}
        {% endmacro %}
    """
    for name in ("warn", "reused", "novel"):
        project.write({f"models/{name}.sql": VALUE, f"contracts/{name}.yml": V})
    project.write({"macros/reported.sql": reported}).accord("generate")
    project.alter_package("dbt_project.yml", "(results)", "(reported(results))")
    project.dbt("build")
    assert states(project) == {"warn": "valid", "reused": "valid", "novel": "unknown not-tested"}
    assert project.json("notify", "--dry-run")["messages"] == []


@pytest.mark.engines("duckdb", "dbt_v2")
def test_a_reference_is_untested_once_its_parent_is_rebuilt_and_prune_changes_no_state(project):
    child = "schema: [{name: v, type: integer, references: parent.v}]\nenforcement: {wait_for_parents: false}"  # fmt: skip
    counted = "schema: {v: integer}\nquality: [{check: row_count_delta, max_decrease: 0}]"
    files = {f"models/{name}.sql": VALUE for name in ("parent", "child", "counted")}
    project.write(files | {"contracts/child.yml": child, "contracts/counted.yml": counted})
    project.accord("generate")
    project.dbt("build", accord_now="2030-01-01 08:00")
    project.dbt("test", "--select", "child", accord_now="2030-01-01 08:10")
    project.dbt("build", "--select", "child", accord_now="2030-01-01 08:20")
    project.dbt("run", "--select", "parent", "counted", v=2, accord_now="2030-01-01 09:00")
    clock = ("--vars", "{accord_now: 2030-01-01 12:00}")
    project.accord("prune", "--keep", "1h", *clock)
    assert states(project, *clock) == dict.fromkeys(("child", "counted"), "unknown not-tested")
    assert project.json("status", "child", *clock, code=1)["contracts"][0]["uptime"] == 1


@pytest.mark.engines("postgres")
@pytest.mark.dbt_executable
def test_two_notify_at_once_send_each_message_once(project, monkeypatch):
    for number in range(9):
        project.write({f"models/m{number}.sql": VALUE, f"contracts/m{number}.yml": V})
    project.accord("generate")
    project.dbt("build", v=-1, code=1)

    def notify(number):
        environment = os.environ | {"DBT_TARGET_PATH": f"target/{number}"}
        command = [sys.executable, "-m", "accord", "notify"]
        return subprocess.run(command, cwd=project.root, env=environment, capture_output=True)

    with web_server() as web, ThreadPoolExecutor(2) as threads:
        monkeypatch.setenv("ACCORD_WEBHOOK_URL", web.url)
        monkeypatch.setenv("ACCORD_WEBHOOK_FORMAT", "json")
        ends = list(threads.map(notify, range(2)))
    assert [end.returncode for end in ends] == [0, 0], ends
    assert len(web.accepted) == 9


@pytest.mark.engines("duckdb", "dbt_v2", "spark", "trino")
def test_a_claim_holds_others_off_until_it_is_released_or_expires(project):
    def has_turn(holder, lease=180):
        said = project.dbt("run-operation", "accord.claim_alerts", "--args", f"{{holder: {holder}, lease: {lease}}}").output  # fmt: skip
        return '"has_turn":true' in said.replace(" ", "")

    assert [has_turn("first"), has_turn("second"), has_turn("third", lease=0)] == [
        True,
        False,
        True,
    ]
