"""What Spark's event log shows: who reads a large table, and how much of it."""

import json
from collections import Counter

import pytest

from accord.selfcheck.suite import NOW
from harness.engines.base import Engine
from harness.engines.spark import SETTINGS, Spark, spark_home
from harness.project import Project

ROWS = 20_000_000
EVENTS = f"""
    {{{{ config(materialized='table') }}}}
    select id, if(id % 1000000 = 0, -1, id % 100) as amount, if(id % 4000000 = 0, 'lost', 'ok') as state,
      timestamp_seconds(1899576000 - id % 86400) as seen_at
    from range(0, {ROWS}, 1, 4)
"""
CONTRACT = f"""
    schema:
      - {{name: id, type: bigint, primary_key: true}}
      - {{name: amount, type: bigint, min: 0}}
      - {{name: state, type: string, enum: [ok]}}
      - {{name: seen_at, type: timestamp}}
    quality: [{{check: row_count, min: {ROWS}}}, {{check: freshness, max_age: 2 hours}}]
    enforcement: {{scan: combined}}
"""


def event_log(folder):
    (folder / "events").mkdir()
    return {
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": str(folder / "events"),
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
    }


def ended_tasks(folder):
    (log,) = (folder / "events").glob("*")
    lines = log.read_text().splitlines()
    start = '{"Event":"SparkListenerTaskEnd"'
    return [json.loads(line) for line in lines if line.startswith(start) and line.endswith("}")]


def rows_from_files(task):
    read = task["Task Metrics"]["Input Metrics"]
    return read["Records Read"] if read["Bytes Read"] else 0


class Cluster(Engine):
    name = "spark"

    def new_output(self, folder):
        settings = SETTINGS | event_log(folder)
        settings |= {
            "spark.master": "local-cluster[2,1,1024]",
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            "spark.sql.shuffle.partitions": "4",
        }
        self.folder = folder
        return {
            "type": "spark",
            "method": "session",
            "host": "NA",
            "schema": "shop",
            "threads": 1,
            "server_side_parameters": settings,
        }

    def environment(self):
        # A cluster's workers write under SPARK_HOME, so they get a home of their own.
        home = self.folder / "spark"
        home.mkdir()
        for part in ("bin", "jars", "python"):
            (home / part).symlink_to(spark_home() / part)
        return {
            "SPARK_HOME": str(home),
            "SPARK_SCALA_VERSION": "2.13",
            "SPARK_LOCAL_IP": "127.0.0.1",
        }


@pytest.mark.engines("spark")
def test_two_executors_check_twenty_million_rows(engine, tmp_path):
    project = Project(tmp_path, Cluster())
    project.write({"models/events.sql": EVENTS, "contracts/events.yml": CONTRACT}).accord(
        "generate", "--strict"
    )
    build = project.dbt("build", code=1, accord_now=NOW)
    assert build.problems == {"accord_events__scan": "fail 2"}
    assert "range on amount): 20 offending" in build.output
    assert "enum on state): 5 offending" in build.output

    read, tasks = Counter(), ended_tasks(tmp_path)
    for task in tasks:
        read += {task["Task Info"]["Executor ID"]: rows_from_files(task)}
    assert len(read) == 2
    # One pass for the rules, and one for uniqueness.
    assert sum(read.values()) == 2 * ROWS
    assert sum(task["Task Metrics"]["Result Size"] for task in tasks) < 200_000


@pytest.mark.engines("spark")
def test_a_check_of_new_rows_only_counts_the_old_partitions(engine, tmp_path):
    # A day has 10,000 rows.
    days = "select id % 7 as amount, 'ok' as state, date '2029-01-01' + cast(id % {} + {} as int) as day from range({})"
    contract = """
        source: raw.events
        schema:
          - {name: amount, type: bigint, min: 0}
          - {name: state, type: string, enum: [ok]}
          - {name: day, type: date}
        enforcement: {scan: combined, new_rows: {field: day}}
    """
    with Spark.started(event_log(tmp_path)) as spark:
        project = Project(tmp_path, spark)
        source = f"sources:\n- name: raw\n  schema: {project.output['schema']}\n  tables:\n  - name: events"
        project.write({"models/raw.yml": source, "contracts/events.yml": contract})
        project.accord("generate", "--strict")
        project.query(
            f"create table events using parquet partitioned by (day) as {days.format(20, 0, 200_000)}"
        )
        project.dbt("test", accord_now=NOW)
        project.query(f"insert into events {days.format(1, 20, 10_000).replace('% 7', '% 7 - 1')}")
        before = len(ended_tasks(tmp_path))
        assert "1429 offending" in project.dbt("test", code=1, accord_now=NOW).output
        read = [rows_from_files(task) for task in ended_tasks(tmp_path)[before:]]
    # The mark's day and the new one, each once for the next mark and once for the rules.
    # The count that notices late rows goes over all 210,000.
    assert sum(read) // 1000 == 40 + 210
