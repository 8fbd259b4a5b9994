import re
import shutil

import pytest

from repositories import git

CONTRACT = "name: orders\nversion: {}\n{}schema: [{{name: {}, type: integer, max: {}}}]".format
MODEL = "{{{{ config(materialized='table') }}}} select 5 as {}".format


def test_two_majors_side_by_side_and_what_a_change_selects(project):
    project.write(
        {
            "models/orders.sql": MODEL("amount"),
            "models/orders_v2.sql": MODEL("total"),
            "contracts/orders_v1.yml": CONTRACT(
                "1.0.0", "status: deprecated\nsunset: 2099-01-01\n", "amount", 9
            ),
            "contracts/orders_v2.yml": CONTRACT("2.0.0", "", "total", 9),
        }
    ).accord("generate", "--strict")
    assert project.dbt("build").problems == {}
    assert project.query("select amount, total from orders, orders_v2") == [(5, 5)]
    nodes = project.manifest()["nodes"]
    assert nodes["model.shop.orders.v1"]["deprecation_date"].startswith("2099-01-01")
    assert nodes["model.shop.orders.v2"].get("deprecation_date") is None

    shutil.copytree(project.root / "target", project.root / "production")
    project.write({"contracts/orders_v2.yml": CONTRACT("2.0.0", "", "total", 1)}).accord("generate")
    breach = {"accord_orders_v2__total_range": "fail 1"}
    modified = project.dbt("build", "--select", "state:modified", "--state", "production", code=1)
    assert modified.problems == breach
    assert not [name for name in modified.results if "v1" in name]
    assert project.dbt("build", code=1).problems == breach


OWN_YAML = """
    models:
      - name: orders
        config: {alias: sales, materialized: table}
        constraints: [{type: check, expression: amount > 0}]
        data_tests:
          - not_null: {arguments: {column_name: amount}}
        columns:
          - name: id
            data_tests:
              - unique
              - not_null: {config: {where: amount > 1}}
          - name: amount
            data_tests: [unique]
    unit_tests:
      - name: gives_five
        model: orders
        given: []
        expect: {rows: [{amount: 5}]}
"""
ORDERS = "name: orders\nversion: {}\nschema: [{{name: id, type: integer}}, {{name: {}, type: integer}}]\n".format
ENDING = "status: deprecated\nsunset: 2099-01-01\n"


@pytest.mark.engines("duckdb", "postgres", "dbt_v2")
@pytest.mark.exhaustive("postgres", "dbt_v2")
def test_the_first_majors_readers_and_tests_stay_with_it(project):
    project.write(
        {
            "models/orders.sql": "select 1 as id, 5 as amount",
            "models/own.yml": OWN_YAML,
            "models/child.sql": "select amount from {{ ref('orders') }}",
            "models/events.sql": "select 1 as id, 5 as size",
            "models/reader.sql": "select size from {{ ref('events_valid') }}",
            "contracts/orders.yml": ORDERS("1.0.0", "amount"),
            "contracts/child.yml": "schema: [{name: amount, references: orders.amount}]",
            "contracts/events.yml": (events := ORDERS("1.0.0", "size").replace("orders", "events") + "enforcement: {on_breach: quarantine}\n"),
        }
    ).accord("generate")  # fmt: skip
    project.write(
        {
            "models/orders_v2.sql": "select 1 as id, 6 as total",
            "models/events_v2.sql": "select 1 as id, 6 as weight",
            "contracts/orders.yml": ORDERS("1.0.0", "amount") + ENDING,
            "contracts/orders_v2.yml": ORDERS("2.0.0", "total"),
            "contracts/events_v2.yml": events.replace("1.0.0", "2.0.0").replace("size", "weight"),
        }
    ).accord("generate")
    project.accord("generate", "--check")
    build = project.dbt("build")
    assert build.problems == {}
    tables = "child, reader, sales_v2, events_v2_valid"
    assert project.query(f"select amount, size, total, weight from {tables}") == [(5, 5, 6, 6)]
    own = {name for name in build.results if name.startswith(("unique", "not_null"))}
    first = {"not_null_orders_v1_amount", "not_null_orders_v1_id", "unique_orders_v1_amount"}
    assert own == first | {"unique_orders_v1_id", "unique_orders_v2_id"}
    assert sum("gives_five" in name for name in build.results) == 1


@pytest.mark.engines("duckdb", "dbt_v2")
@pytest.mark.exhaustive("dbt_v2")
def test_the_gate_gives_the_step_past_dbts_own_refusal(project):
    required = ORDERS("2.0.0", "amount, nullable: false") + "compatibility: backward\n"
    project.write(
        {
            "models/orders_v2.sql": "{{ config(materialized='table') }} select 1 as id, 5 as amount",
            "models/child.sql": "select amount from {{ ref('orders') }}",
            "models/apart.sql": "select 1 as id",
            "contracts/orders.yml": required,
        }
    ).accord("generate")
    project.dbt("parse")
    shutil.copytree(project.root / "target", project.root / "production")
    for step in ("init -b main", "add models contracts accord.yml dbt_project.yml", "commit -m a"):
        git(project.root, *step.split())
    optional = required.replace("2.0.0", "2.1.0").replace(", nullable: false", "")
    project.write({"contracts/orders.yml": optional}).accord("generate")
    (change,) = project.json("diff", "--base", "main")["contracts"]
    steps = [f["remedy"] for f in change["findings"] if f["id"] == "dbt-state-refused"]
    assert len(steps) == (project.engine.name != "dbt_v2")

    command, selection = ("build", "--state", "production", "--select"), "state:modified+"
    for step in steps:
        assert "Breaking change to contract" in project.dbt(*command, selection, code=2).output
        selection = selection.replace(*re.findall("`(.*?)`", step))
    build = project.dbt(*command, *selection.split())
    assert not steps or {"orders.v2", "child"} <= build.results.keys()
    assert "apart" not in build.results
