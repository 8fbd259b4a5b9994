"""A project that is run one relation at a time, as an orchestrator does. No orchestrator is needed."""

import pytest

from harness import shop_days
from harness.project import Project
from servers import web_server

REFERENCES = "accord_orders__customer_id_references"
TABLE = shop_days.TABLE
PAIR = {
    "models/marts/customers/customers.sql": TABLE + "select {{ var('customer', 1) }} as id",
    "models/marts/customers/orders.sql": TABLE + "select {{ var('customer', 1) }} as customer_id",
    "contracts/orders.yml": "schema: [{name: customer_id, type: integer, references: customers.id}]",
}
RECORDED = f"select status from accord_history where rule_id = '{REFERENCES}' order by written_at"


def state(project):
    (orders,) = project.json("status", code=None)["contracts"]
    return orders["status"], orders["reason"]


@pytest.mark.exhaustive("postgres", "dbt_v2")
def test_a_missing_or_stale_child_does_not_fail_its_parents_run(project):
    project.write(PAIR).accord("generate")
    assert f"{REFERENCES} is not checked until orders is built" in (
        project.dbt("build", "--select", "customers").output
    )
    project.dbt("build", "--select", "orders")
    project.dbt("run", "--select", "customers", customer=2)
    project.dbt("test", "--select", "customers")
    assert project.query(RECORDED) == [("pass",)]
    assert project.dbt("test", "--select", "orders", code=1).problems == {REFERENCES: "fail 1"}


@pytest.mark.exhaustive
def test_a_rule_that_is_asked_for_runs_whatever_else_is_selected(project):
    selectors = "selectors: [{name: contracts, definition: {union: [customers, 'tag:accord']}}]"
    project.write(PAIR | {"selectors.yml": selectors}).accord("generate")
    project.dbt("build")
    project.dbt("run", "--select", "customers", customer=2)
    for selector in (
        "+customers",
        "fqn:shop.marts.customers.customers",
        "path:models/marts/customers/customers.sql",
    ):
        project.dbt("build", "--select", selector, customer=2)
    assert state(project) == ("unknown", "not-tested")
    for selector in (REFERENCES, "tag:accord", "test_name:references", "marts", "customers+"):
        asked = project.dbt("test", "--select", "customers", selector, code=1)
        assert asked.problems == {REFERENCES: "fail 1"}, selector
    asked = project.dbt("build", "--selector", "contracts", code=1, customer=2)
    assert asked.problems == {REFERENCES: "fail 1"}


@pytest.mark.exhaustive
@pytest.mark.parametrize("scan", ["separate", "combined"])
def test_a_child_that_does_not_wait_is_judged_without_failing_its_parents_run(project, scan):
    contract = (
        f"enforcement: {{wait_for_parents: false, scan: {scan}}}\n{PAIR['contracts/orders.yml']}"
    )
    project.write(PAIR | {"contracts/orders.yml": contract}).accord("generate")
    assert "until customers is built" in project.dbt("build", "--select", "orders").output
    assert state(project) == ("unknown", "never-run")
    project.dbt("build", "--select", "customers")
    assert state(project) == ("valid", None)
    assert "FAIL orders" in project.dbt("build", "--select", "customers", customer=2).output
    assert project.query(RECORDED) == [("pass",), ("fail",)]
    assert state(project) == ("broken", None)


@pytest.mark.exhaustive
def test_a_rule_on_what_is_built_later_is_decided_in_that_models_task(project):
    rule = "{name: same, check: reconcile, with: mart, of: values, key: id, fields: [n]}"
    project.write(
        {
            "models/staged.sql": TABLE + "select 1 as id, {{ var('n', 1) }} as n",
            "models/mart.sql": TABLE + "select id, n + {{ var('error', 0) }} as n from {{ ref('staged') }}",
            "contracts/staged.yml": f"schema: [{{name: id, type: integer}}, {{name: n, type: integer}}]\nquality: [{rule}]",
        }
    ).accord("generate")  # fmt: skip
    project.dbt("build", "--select", "staged")
    project.dbt("build", "--select", "mart")
    project.dbt("run", "--select", "staged", n=2)
    assert "until mart is built" in project.dbt("test", "--select", "staged").output
    project.dbt("run", "--select", "mart", error=1)
    for task in ("mart", "staged"):
        failed = project.dbt("test", "--select", task, code=1).problems
        assert failed == {"accord_staged__same": "fail 1"}


@pytest.mark.exhaustive
@pytest.mark.engines("duckdb", "dbt_v2")
def test_a_rule_waits_for_a_stale_sibling_and_never_for_an_ephemeral_model(project):
    ids = "select id from {ref:even} union all select id from {ref:odd}"
    project.write(
        {
            "models/staged.sql": TABLE + "select n as id from {{ numbers(var('rows', 2)) }}",
            "models/even.sql": TABLE + "select id from {{ ref('staged') }} where id % 2 = 0",
            "models/odd.sql": TABLE + "select id from {{ ref('staged') }} where id % 2 = 1",
            "models/few.sql": "{{ config(materialized='ephemeral') }} select id from {{ ref('staged') }} where id < 5",
            "contracts/staged.yml": f"""
                schema: [{{name: id, type: integer}}]
                quality:
                  - {{name: split, check: expression, sql: "id in ({ids})"}}
                  - {{name: few, check: reconcile, with: few, of: rows}}
            """,
        }
    ).accord("generate")
    project.dbt("build")
    project.dbt("run", "--select", "staged", rows=4)
    assert "until odd is built" in project.dbt("build", "--select", "even").output
    project.dbt("build", "--select", "odd")
    assert state(project) == ("unknown", "not-tested")
    project.dbt("test", "--select", "staged")
    assert state(project) == ("valid", None)
    build = project.dbt("build", "--select", "staged", code=1, rows=5)
    assert build.outcome("accord_staged__few") == "fail 1"


@pytest.mark.exhaustive
@pytest.mark.engines("duckdb", "dbt_v2")
def test_a_sources_task_does_not_judge_it_by_yesterdays_model(project):
    contract = "source: raw.orders\nenforcement: {columns: open}\nschema: [{name: customer_id, references: {model: customers, field: id}}]"
    models = {
        name: shop_days.FILES[name] for name in ("models/sources.yml", "models/customers.sql")
    }
    project.write(models | {"contracts/raw_orders.yml": contract}).accord("generate")
    for day, expected in (("good", "valid"), ("mended", "valid"), ("bad", "broken")):
        shop_days.load(project, day)
        project.dbt("test", "--select", "source:raw.orders", accord_whole_project=True)
        project.dbt("build", "--select", "customers", accord_whole_project=True)
        assert state(project) == (expected, None)
    assert project.query("select count(*) from accord_history where status = 'fail'") == [(1,)]


TASKS = [
    ("test", "source:raw.orders"),
    *(
        (command, model)
        for model in ("customers", "orders", "revenue", "revenue_rejected", "revenue_valid")
        for command in ("run", "test")
    ),
]


@pytest.mark.exhaustive
@pytest.mark.engines("duckdb", "dbt_v2")
def test_tasks_give_the_status_baselines_and_alerts_of_one_build(project, engine, monkeypatch):
    (project.root / "whole").mkdir()
    whole, days = Project(project.root / "whole", engine), {}
    with web_server() as web:
        monkeypatch.setenv("HOOK", web.url)
        for one in (whole, project):
            one.write(shop_days.FILES).accord("generate")
            for day in shop_days.DAYS:
                shop_days.load(one, day)
                if one is whole:
                    one.dbt("build", code=int(day == "bad"))
                for task in TASKS if one is project else ():
                    fails = (day, *task) == ("bad", "test", "orders")
                    one.dbt(task[0], "--select", task[1], code=fails, accord_whole_project=True)
                    if (day, *task) == ("mended", "run", "customers"):
                        assert one.json("notify", "--grace", "30m")["messages"] == []
                    if fails:
                        break
                one.accord("notify", "--grace", "30m")
                shop_days.assert_same(days, day, shop_days.seen(one, web))
    assert [days[day][0]["orders"][0] for day in days] == ["valid", "broken", "valid"]
    assert [len(alerts) for _, alerts in days.values()] == [0, 1, 1]
    assert shop_days.baselines(project) == shop_days.baselines(whole)


@pytest.mark.exhaustive
@pytest.mark.engines("duckdb")
def test_prune_keeps_a_whole_baseline_of_builds_that_were_tested_apart(project):
    contract = """
        schema: [{name: id, type: bigint}]
        enforcement: {on_breach: block}
        quality: [{check: row_count_delta, max_decrease: 10%, baseline: {median_of: 2}}]
    """
    model = TABLE + "select range as id from range({{ var('rows') }})"
    project.write({"models/orders.sql": model, "contracts/orders.yml": contract}).accord("generate")
    for day, rows in ((1, 10), (2, 30)):
        for minute, command in enumerate(("run", "test")):
            project.dbt(command, rows=rows, accord_now=f"2030-01-0{day} 08:0{minute}")
    project.dbt(
        "run-operation", "accord.prune", "--args", "{keep: 1h}", rows=0, accord_now="2030-01-08"
    )
    project.dbt("build", rows=20, accord_now="2030-01-09")
