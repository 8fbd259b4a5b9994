"""The gate reports each cause once, and the step that it gives works when it is followed."""

import re

import pytest

from repositories import AMOUNT, ORDERS

C, S = "contracts/orders.yml", "accord.yml"
RULES = """name: orders
version: 1.0.0
schema:
  - {name: id, type: integer, primary_key: true}
  - {name: amount, type: integer, primary_key: true, min: 0}
  - {name: seen_at, type: timestamp}
  - {name: code, type: string}
quality:
  - {check: expression, sql: amount < 100}
  - {check: expression, sql: amount > id, where: amount > 0}
  - {check: metric, sql: "select sum(amount) from {model}", min: 1}
  - {check: unique, fields: [code, amount]}
  - {check: drift, of: rows, deviations: 3, group_by: amount}
sla: {freshness: {field: seen_at, max_age: 2 hours}}
enforcement: {new_rows: {field: seen_at}}
"""


def ids(repo):
    return sorted(f["id"] for f in repo.findings() if f["verdict"] != "blocker")


@pytest.mark.parametrize(
    ("was", "now", "others"),
    [
        ("", "", []),
        ("< 100", "< 200", ["sql-changed"]),
        ("net_amount > 0", "id > 0", ["where-changed"]),
        ("2 hours", "3 hours", ["service-level-weakened"]),
        ("net_amount]", "net_amount], warn_until: 2030-02-01, reason: x", ["enforcement-postponed"]),
    ],
)  # fmt: skip
def test_a_rule_that_only_follows_a_renamed_column_is_no_finding(repo, was, now, others):
    renamed = RULES.replace("amount", "net_amount").replace("seen_at", "last_seen_at")
    repo.edit((C, RULES)).commit().edit((C, renamed.replace(was, now)))
    assert ids(repo) == ["column-renamed", "column-renamed", *others]


def test_a_name_in_sql_that_reads_another_relation_may_be_that_relations(repo):
    rule = "quality: [{check: expression, sql: 'amount in (select amount from {ref:paid})'}]\n"
    repo.edit((C, ORDERS + rule)).commit().edit((C, (ORDERS + rule).replace("amount", "total")))
    assert "sql-changed" in ids(repo)
