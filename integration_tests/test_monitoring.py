"""From valid to broken to recovered, through real builds, an HTTP server and an SMTP server."""

import json
import re

import pytest

from harness.engines import EVERY
from servers import mail_server, web_server

CONTRACT = """
    version: 1.0.0
    owner: {team: sales, email: sales@example.com}
    consumers: [finance]
    schema:
      - {name: amount, type: integer, min: 0}
      - {name: salary, type: integer, classification: secret}
    quality:
      - {check: row_count_delta, max_decrease: 0}
      - {check: metric, name: top, sql: "select max(salary) from {model}", max: 1, severity: monitor}
    sla: {uptime: 60%}
"""
FILES = {
    "models/orders.sql": "{{ config(materialized='table') }} select {{ var('amount', 1) }} as amount, 98000 + 765 as salary",
    "models/revenue.sql": "select amount from {{ ref('orders') }}",
    "models/s.yml": """
        models: [{name: revenue, columns: [{name: amount, data_tests: [not_null]}]}]
        exposures: [{name: board, type: dashboard, owner: {name: cfo}, depends_on: [ref('revenue')]}]
    """,
    "contracts/orders.yml": CONTRACT,
    "contracts/revenue.yml": "schema: [{name: amount, type: integer, nullable: false}]",
}


def states(project, *flags, code):
    contracts = project.json("status", *flags, code=code)["contracts"]
    return {contract["name"]: contract for contract in contracts}


def at(now):
    return "--vars", json.dumps({"accord_now": now})


@pytest.mark.engines("postgres")
def test_broken_and_recovered_are_each_told_once(project, monkeypatch):
    project.write(FILES).accord("generate")
    with web_server() as web, mail_server() as mail:
        monkeypatch.setenv("ACCORD_WEBHOOK_URL", f"{web.url}/secret-token")
        monkeypatch.setenv("ACCORD_SMTP_URL", mail.url)
        project.configure(vars={"accord_now": "2030-01-02 08:00"}).dbt("build")
        assert project.json("notify")["messages"] == []

        project.dbt("build", code=1, amount=-1)
        web.answers += [(404, {})]
        refused = project.accord("notify", code=1).output
        assert "404" in refused and "secret-token" not in refused
        web.answers += [(429, {"Retry-After": "1"}), (500, {})]
        project.accord("notify")
        assert project.json("notify")["messages"] == []
        (broken,) = (message["text"] for message in web.accepted)
        assert broken.splitlines() == [
            "Data contract orders 1.0.0 is broken.",
            "- amount.range: 1 offending row (limit: min 0), since 2030-01-02 08:00 UTC",
            "- sla.uptime: 50% of the last 30 days' runs were not broken (limit: min 60%)",
            "Owner: sales, sales@example.com",
            "Affects: consumer finance, exposure board (cfo), model revenue",
            "Next: See the rows with `accord rows orders`. Mend the data, then run: dbt build --select orders+",
        ]

        project.dbt("build")
        project.accord("notify")
    assert web.accepted[1]["text"].startswith("Data contract orders 1.0.0 has recovered.")
    assert [(message["To"], message["Subject"].split()[-1]) for message in mail.received] == [
        ("sales@example.com", "broken."),
        ("sales@example.com", "recovered."),
    ]


@pytest.mark.engines(*EVERY, "fakesnow", "ducklake", "iceberg", "trino_hive")
@pytest.mark.exhaustive("bigquery", "databricks", "fakesnow", "redshift")
def test_status_report_and_prune(project):
    project.write(FILES).accord("generate")
    logs = project.dbt("build", accord_now="2030-01-01 08:00").output
    project.dbt("build", code=1, amount="'text'", accord_now="2030-01-02 08:00")
    stopped = states(project, *at("2030-01-02 09:00"), code=1)
    assert (stopped["orders"]["status"], stopped["orders"]["since"]) == (
        "broken",
        "2030-01-02T08:00:00+00:00",
    )
    assert [
        (r["id"], r["status"]) for r in stopped["orders"]["rules"] if r["status"] != "skipped"
    ] == [("build", "fail"), ("sla.uptime", "warn")]
    assert stopped["revenue"]["status"] == "unknown"

    project.dbt("build", accord_now="2030-01-02 10:00")
    mended = states(project, *at("2030-01-02 11:00"), code=0)
    assert [contract["status"] for contract in mended.values()] == ["valid", "valid"]
    assert (round(mended["orders"]["uptime"], 2), mended["orders"]["mean_seconds_to_recovery"]) == (
        0.67,
        7200,
    )
    assert {rule["id"]: rule["measured"] for rule in mended["revenue"]["rules"]} == {
        "amount.not_null": 0,
        "build": None,
    }

    project.dbt(
        "run-operation",
        "accord.append_rows",
        "--args",
        "{table: accord_alerts, rows: [{subject: a, destination: b, state: c}]}",
    )
    assert project.query("select state from accord_alerts") == [("c",)]
    project.accord(
        "mute",
        "orders",
        "--until",
        "2030-01-02",
        "--reason",
        "It's {{ known }}",
        *at("2030-01-02 11:00"),
    )

    project.accord("report", "--output", "site", *at("2030-01-02 11:00"))
    page = project.text("site/contracts/orders.v1.html")
    assert re.findall(r'<rect class="(\w+)"', page) == ["pass", "fail", "pass"]
    assert re.findall(r"<title>(.*?)</title></path>", page) == [
        "2030-01-01 08:00 UTC: 1 (rows)",
        "2030-01-02 10:00 UTC: 1 (rows)",
    ]
    assert '<path class="limit" d="M300.0 8.0H600.0"' in page
    assert "All alerts are muted until 2030-01-03 00:00 UTC: It&#39;s {{ known }}" in page
    assert "98765" not in page + logs + str(project.query("select * from accord_history"))

    assert project.json("prune", "--keep", "1d", *at("2031-01-01"))["deleted"] > 0
    assert project.query("select measured from accord_history where series is not null") == [(1,)]
