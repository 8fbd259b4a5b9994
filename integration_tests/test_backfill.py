"""A missing period starts a DAG: what dbt records of it, and the manual's recipe on a real Airflow."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest

from accord.dbt.project.notifications import Route
from accord.monitoring.alerts.airflow import start_run
from accord.monitoring.alerts.routes import Destination
from harness.airflow_server import PASSWORD, USER, airflow_server
from servers import web_server
from workspace import REPOSITORY

pytestmark = pytest.mark.exhaustive
MANUAL = (REPOSITORY / "docs/guides/actions.md").read_text()
ORDERS = """
    {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='ordered_at',
      batch_size='day', begin='2030-01-01') }}
    select * from {{ ref('loaded') }}
"""
LOADED = """
    {{ config(event_time='ordered_at') }}
    select timestamp '2030-01-01 12:00' + to_days(cast(n % 10 as integer)) as ordered_at
    from range(50) numbers(n)
"""
CONTRACT = """
    version: 1.0.0
    owner: sales
    schema: [{name: ordered_at, type: timestamp}]
    sla: {field: ordered_at, completeness: 90%}
"""
PERIODIC = """
    owner: sales
    schema: [{name: seen_at, type: timestamp, timezone: America/New_York}]
    sla: {field: seen_at, completeness: 90%, volume: {min: 1, per: hour}}
    quality:
      - {check: drift, name: usual, of: rows, per: day, max_change: 50%}
      - {check: row_count_delta, name: fewer, baseline: {field: seen_at, per: week}, max_increase: 1}
"""


def shown(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


@pytest.mark.engines("duckdb")
def test_a_missing_day_is_loaded_again_by_one_run(project, tmp_path_factory, monkeypatch):
    def events(code=0):
        return [message["event"] for message in project.json("notify", code=code)["messages"]]

    project.write({"models/orders.sql": ORDERS, "models/loaded.sql": LOADED})
    project.write({"contracts/orders.yml": CONTRACT, "accord.yml": shown("yaml")})
    project.configure(vars={"accord_now": "2030-01-10 07:00:00"}).accord("generate")
    days = ("--event-time-start", "2030-01-04", "--event-time-end", "2030-01-09")
    assert list(project.dbt("build", *days).problems.values()) == ["warn 1"]

    home, dags = tmp_path_factory.mktemp("airflow"), {"backfill.py": shown("python")}
    with airflow_server(home, dags, dbt_project=project.root) as airflow:
        monkeypatch.setenv("AIRFLOW_URL", airflow.url.replace("//", f"//{USER}:wrong@"))
        assert "answered 401" in project.accord("notify", code=1).output
        url = airflow.url.replace("//", f"//{USER}:{quote(PASSWORD, safe='')}@")
        monkeypatch.setenv("AIRFLOW_URL", url)
        assert events() == ["dag-run"]
        (run,) = airflow.runs("backfill")
        assert run["conf"] == json.loads(shown("json")) | {"target": "dev"}

        # As if `notify` had died before it could record the run.
        project.query("delete from accord_alerts")
        assert events() == ["dag-run"] and len(airflow.runs("backfill")) == 1
        assert airflow.finish_runs("backfill") == ["success"], airflow.logs()
        loaded = "select count(*) from orders where cast(ordered_at as date) = '2030-01-09'"
        assert project.query(loaded) == [(5,)]
        assert project.json("status")["contracts"][0]["status"] == "valid"
        assert events() == []

        airflow.ask("PATCH", "dags/backfill", {"is_paused": True})
        by_token = Destination("airflow", "", airflow.url, airflow.token, Route(dag="backfill"))
        same = {"dag_run_id": "accord__at_once", "conf": {"rules": ["a"]}}
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(start_run, [same] * 4, [by_token] * 4))
        assert len(airflow.runs("backfill")) == 2
        start_run(same | {"conf": {"rules": ["a", "b"]}}, by_token)
        confs = {run["dag_run_id"]: run["conf"] for run in airflow.runs("backfill")}
        assert len(confs) == 3 and confs["accord__at_once__2"] == {"rules": ["b"]}


@pytest.mark.engines("duckdb", "postgres", "dbt_v2")
def test_each_rule_records_the_period_that_it_judged(project):
    """New York's clocks go forward on 10 March, and at 02:00 UTC on the 12th it is still the 11th."""
    days = " union all ".join(f"select timestamp '2030-03-0{day} 12:00:00' as seen_at" for day in range(1, 10))  # fmt: skip
    scans = ("separate", "combined")
    for scan in scans:
        contract = f"{PERIODIC}    enforcement: {{scan: {scan}}}"
        project.write({f"models/{scan}.sql": days, f"contracts/{scan}.yml": contract})
    route = "{team: sales, format: airflow, webhook_env: AIRFLOW_URL, dag: backfill}"
    project.write({"accord.yml": f"notify: {{routes: [{route}]}}"})
    project.configure(vars={"accord_now": "2030-03-12 02:00:00"}).accord("generate")
    project.dbt("build", code=1)
    runs = [json.loads(m["text"].splitlines()[1]) for m in project.json("notify", "--dry-run")["messages"]]  # fmt: skip
    for scan in scans:
        found = {
            " ".join(sorted(run["rules"])): (run["period"]["start"], run["period"]["end"])
            for run in runs
            if run["contract"] == scan
        }
        assert found == {
            "sla.completeness usual": ("2030-03-10T00:00:00-05:00", "2030-03-11T00:00:00-04:00"),
            "sla.volume": ("2030-03-11T21:00:00-04:00", "2030-03-11T22:00:00-04:00"),
            "fewer": ("2030-03-04T00:00:00-05:00", "2030-03-11T00:00:00-04:00"),
        }


@pytest.mark.engines("duckdb")
def test_openlineage_names_a_source_and_an_alias_as_its_dbt_integration_does(project, monkeypatch):
    project.query("create table raw_events as select -1 as n")
    source = "{name: raw, schema: main, tables: [{name: events, identifier: raw_events}]}"
    schema = "schema: [{name: n, type: integer, min: 0}]"
    project.write(
        {
            "models/sources.yml": f"sources: [{source}]",
            "models/orders.sql": "{{ config(alias='all_orders') }} select -1 as n",
            "contracts/events.yml": f"source: raw.events\n{schema}",
            "contracts/orders.yml": schema,
        }
    ).accord("generate")
    project.dbt("build", code=1)
    with web_server() as web:
        monkeypatch.setenv("ACCORD_WEBHOOK_URL", web.url)
        monkeypatch.setenv("ACCORD_WEBHOOK_FORMAT", "openlineage")
        project.accord("notify")
    ((database,),) = project.query("select current_database()")
    assert {(d["namespace"], d["name"]) for event in web.accepted for d in event["inputs"]} == {
        (f"duckdb://{project.output['path']}", f"{database}.main.{name}")
        for name in ("events", "all_orders")
    }
