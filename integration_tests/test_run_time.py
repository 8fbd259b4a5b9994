"""What lasts through a run, and what does not outlast it."""

import random
import subprocess
import sys
from datetime import datetime, timedelta

import pytest
import pytz

from harness.engines import USUAL

MODEL = "{{ config(materialized='table') }} select 1 as amount"
CONTRACT = "schema: [{name: amount, type: integer, min: 0}]\nenforcement: {%s}"
MODES = {
    "separate": "scan: separate",
    "combined": "scan: combined",
    "blocking": "on_breach: block",
    "both": "on_breach: block, scan: combined",
}
ONE_PROCESS = """
from dbt.cli.main import dbtRunner

runner = dbtRunner(manifest=dbtRunner().invoke(["parse"]).result)
assert runner.invoke(["build"]).success
assert runner.invoke(["run-operation", "spoil"]).success
tests = [found for found in runner.invoke(["test"]).result if found.node.resource_type == "test"]
print("statuses:", *(found.status for found in tests))
"""


def in_every_mode(project):
    for name, mode in MODES.items():
        project.write({f"models/{name}.sql": MODEL, f"contracts/{name}.yml": CONTRACT % mode})
    project.accord("generate", "--strict")


@pytest.mark.engines("duckdb")
def test_an_earlier_run_of_the_same_manifest_passes_nothing(project):
    in_every_mode(project)
    inserts = "; ".join(f'insert into "{name}" values (-1)' for name in MODES)
    spoil = f"{{% macro spoil() %}}{{% do run_query('{inserts}') %}}{{% endmacro %}}"
    project.write({"macros/spoil.sql": spoil})
    done = subprocess.run(
        [sys.executable, "-c", ONE_PROCESS], cwd=project.root, capture_output=True, text=True
    )
    assert "statuses: fail fail fail fail\n" in done.stdout, done.stdout + done.stderr
    recorded = "select failures from accord_history where status = 'fail'"
    assert project.query(recorded) == [(1,)] * len(MODES)


@pytest.mark.engines("duckdb", "dbt_v2")
@pytest.mark.parametrize(
    "store",
    ["{}", "graph.setdefault('of ' ~ accord.running_node().unique_id, {})"],
    ids=["keeps nothing", "is each node's own"],
)
def test_a_run_fails_and_no_rule_passes_if_the_store(project, store):
    in_every_mode(project)
    shared = "graph.setdefault('accord_stores', {})"
    project.alter_package("macros/runtime/store.sql", shared, store)
    process, log = project.start("build")
    process.join()
    assert process.exitcode in (1, 2)
    assert "does not let Accord keep results through a run" in log.read_text()
    if "accord_history" in project.tables():
        passed = "select rule_id from accord_history where status = 'pass' and rule_id <> 'build'"
        assert project.query(passed) == []


@pytest.mark.engines(*USUAL)
def test_only_a_constraints_own_error_counts_as_a_breach(project):
    name = "constraint_violations"
    table = "{{ config(materialized='table') }} select cast(%s as integer) as " + name
    contract = f"schema: [{{name: {name}, type: integer, nullable: false}}]"
    project.write(
        {
            "models/crashed.sql": table % name
            + f" from (select 'violates not-null constraint' as {name}) t",
            "models/refused.sql": table % "null",
            "models/repeated.sql": "{{ config(materialized='table') }} select 1 as id union all select 1",
            "contracts/repeated.yml": "schema: [{name: id, type: integer, primary_key: true}]",
            "contracts/crashed.yml": contract,
            "contracts/refused.yml": contract,
        }
    ).accord("generate", "--strict")
    output = project.dbt("run", code=1).output
    assert f"FAIL refused (the build on {name}): a constraint" in output
    assert (
        "FAIL repeated (the build on id): a constraint stopped the build. Expected: no rep"
        in output
    )
    recorded = project.query(
        "select contract, status, reason from accord_history where rule_id <> 'run' order by 1"
    )
    assert recorded == [
        ("crashed", "error", "build-error"),
        ("refused", "fail", "constraint"),
        ("repeated", "fail", "constraint"),
    ]
    told = project.query("select message from accord_history where contract = 'refused'")
    assert told == [(f"a constraint stopped the build, since {name} would hold NULL",)]


@pytest.mark.engines("duckdb", "dbt_v2")
def test_the_clock_agrees_with_pytz_around_its_changes(project):
    rng = random.Random(20300331)
    cases, expected = [], []
    for name in ("Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Santiago"):
        zone = pytz.timezone(name)
        changes = [change for change in zone._utc_transition_times if 2015 < change.year < 2024]
        for _ in range(60):
            near = rng.choice(changes) + timedelta(minutes=15 * rng.randint(-60, 60))
            cases.append([str(near), name])
            # A time that the clocks show twice is the later one, and a skipped one is standard.
            utc = zone.localize(near, is_dst=False).astimezone(pytz.utc)
            day = datetime.combine(pytz.utc.localize(near).astimezone(zone), datetime.min.time())
            start = zone.localize(day, is_dst=False).astimezone(pytz.utc)
            expected.append([f"{moment:%Y-%m-%d %H:%M:%S}" for moment in (utc, start)])
    body = """
        {% set found = [] %}
        {% for text, zone in cases %}
          {% set start = accord.period_start(accord.parse_moment(text, 'UTC'), 'day', 0, zone) %}
          {% do found.append([accord.moment_text(accord.parse_moment(text, zone)), accord.moment_text(start)]) %}
        {% endfor %}
        {% do accord.answer(found) %}
    """
    assert project.answer(body, cases=cases) == expected
