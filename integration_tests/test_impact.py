"""What `diff` says of a renamed column, beside what dbt then does."""

import pytest

from repositories import git

MODELS = {
    "orders": "select 1 as id, 2 as amount",
    "pasted": "{{ config(materialized='ephemeral') }} select id, amount from {{ ref('orders') }}",
    "on_pasted": "select id from {{ ref('pasted') }}",
    "starred": "select * from {{ ref('orders') }}",
    "total": "select sum(amount) as total from {{ ref('starred') }}",
    "ids": "select id from {{ ref('starred') }}",
    "waiting": "select 1 as order_id",
    "recent": "{{ config(materialized='incremental') }} select id from {{ ref('orders') }} {% if is_incremental() %} {{ positive() }} {% endif %}",
}


@pytest.mark.engines("duckdb", "dbt_v2")
def test_no_model_that_breaks_is_called_unaffected(project):
    project.write({f"models/{name}.sql": sql for name, sql in MODELS.items()})
    project.write({"macros/m.sql": "{% macro positive() %} where amount > 0 {% endmacro %}"})
    project.write({"contracts/orders.yml": "schema: [{name: id}, {name: amount}]"})
    waiting = "schema: [{name: order_id, references: orders.id}]"
    project.write({"contracts/waiting.yml": waiting}).accord("generate")
    for step in (
        "init -b main",
        "add models macros contracts accord.yml tests dbt_project.yml",
        "commit -m start",
    ):
        git(project.root, *step.split())
    project.dbt("run")
    project.write({"contracts/orders.yml": "schema: [{name: id}, {name: gross}]"})
    (change,) = project.json("diff", "--base", "main", code=1)["contracts"]
    said = {entry["name"]: entry["affected"] for entry in change["impact"]}
    assert said == dict.fromkeys(("pasted", "on_pasted", "starred", "total"), True) | {"ids": False, "waiting": False, "recent": None}  # fmt: skip

    project.write({"models/orders.sql": "select 1 as id, 2 as gross"}).accord("generate")
    broken = project.dbt("run", code=1).problems
    assert {name for name, outcome in broken.items() if outcome.startswith("error")} == {"on_pasted", "total", "recent"}  # fmt: skip
