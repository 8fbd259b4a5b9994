"""A table too large for dbt's own process: the executors read it, and only numbers come back."""

import json
from collections import Counter

import pytest

from accord.selfcheck.suite import NOW
from harness.engines.base import Engine
from harness.engines.spark import SETTINGS, spark_home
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


class Cluster(Engine):
    name = "spark"

    def new_output(self, folder):
        (folder / "events").mkdir()
        settings = SETTINGS | {
            "spark.master": "local-cluster[2,1,1024]",
            "spark.scheduler.minRegisteredResourcesRatio": "1",
            "spark.sql.shuffle.partitions": "4",
            "spark.eventLog.enabled": "true",
            "spark.eventLog.dir": str(folder / "events"),
            "spark.eventLog.compress": "false",
            "spark.eventLog.rolling.enabled": "false",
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
    assert "events.yml:3): 20 offending" in build.output
    assert "events.yml:4): 5 offending" in build.output

    read, returned = Counter(), 0
    (log,) = (tmp_path / "events").glob("app-*")
    for line in log.read_text().splitlines():
        if line.startswith('{"Event":"SparkListenerTaskEnd"') and line.endswith("}"):
            task = json.loads(line)
            if task["Task Metrics"]["Input Metrics"]["Bytes Read"]:
                read[task["Task Info"]["Executor ID"]] += task["Task Metrics"]["Input Metrics"][
                    "Records Read"
                ]
            returned += task["Task Metrics"]["Result Size"]
    assert len(read) == 2
    # One pass for the rules, and one for uniqueness.
    assert sum(read.values()) == 2 * ROWS
    assert returned < 200_000
