import pytest
import yaml

from accord.contract.model import Column
from accord.contract.types import parse_type
from accord.warehouses import warehouse
from harness.engines import EVERY

SCHEMA = """
    sources:
      - {name: raw, schema: "{{ target.schema }}", tables: [{name: events}, {name: absent}]}
    models:
      - name: orders
        description: One row per order.
        config: {materialized: table, meta: {owner: sales}}
        columns:
          - name: id
            data_type: int
            description: The key.
            data_tests: [unique, not_null, {not_null: {name: later_ids, config: {where: id > 5}}}]
          - name: state
            data_tests:
              - accepted_values: {arguments: {values: [a, 'NO']}, config: {severity: warn}}
          - name: code
            data_tests:
              - relationships: {arguments: {to: ref('codes'), field: code}}
    exposures:
      - {name: board, type: dashboard, owner: {name: finance}, depends_on: [ref('orders')]}
"""
ORDERS = """
    select cast(n as bigint) as id, cast('a' as text) as state, 1 as code,
      cast(1 as decimal(8,2)) as "Unit Price", array[1] as sizes
    from generate_series(1, 20) numbers (n)
"""


def test_import_then_generate_then_build(project):
    project.query("create table events (id smallint, body json, seen timestamptz, name varchar(5))")
    project.write(
        {"models/schema.yml": SCHEMA, "models/orders.sql": ORDERS, "seeds/codes.csv": "code\n1\n"}
    )
    before = project.dbt("build").results.keys()
    imported = project.json("import", "--profile")
    assert (len(imported["files"]), imported["columns"]) == (3, 10)
    assert [skipped["name"] for skipped in imported["skipped"]] == ["raw.absent"]
    assert "load it" in imported["skipped"][0]["reason"]
    draft = project.yaml("contracts/orders.yml")
    assert sorted(draft.pop("quality"), key=str) == [
        {"check": "enum", "values": ["a", "NO"], "field": "state", "severity": "warn"},
        {"name": "later_ids", "check": "not_null", "field": "id", "where": "id > 5"},
    ]
    assert draft == {
        "name": "orders",
        "version": "1.0.0",
        "model": "orders",
        "owner": {"team": "sales"},
        "consumers": ["finance"],
        "schema": [
            {
                "name": "id",
                "type": "bigint",
                "physical_type": "bigint",
                "nullable": False,
                "unique": True,
            },
            {"name": "state", "type": "string"},
            {"name": "code", "type": "integer", "references": {"seed": "codes", "field": "code"}},
            {"name": "Unit Price", "type": "decimal(8,2)"},
            {"name": "sizes", "type": "array<integer>"},
        ],
    }
    suggested = project.text("contracts/orders.yml")
    assert "#   - {check: row_count_delta, max_decrease: 10%}  # It has 20 rows." in suggested

    project.accord("generate", "--strict")
    build = project.dbt("build")
    assert build.problems == {}
    added = [name for name in build.results.keys() - before if name.startswith("accord_orders")]
    # On DuckDB, dbt v2 can't put "Unit Price" under a model contract.
    assert added == (["accord_orders__schema"] if project.engine.name == "dbt_v2" else [])

    assert {contract["status"] for contract in project.json("status")["contracts"]} == {"valid"}

    project.write({"contracts/orders.yml": suggested.replace("#   -", "  -")}).accord("lint")
    edited = project.text("contracts/orders.yml")
    assert project.json("import", "--select", "orders")["files"] == []
    assert project.text("contracts/orders.yml") == edited


@pytest.mark.engines(*EVERY, "fakesnow")
def test_every_warehouses_types_come_back_as_they_were_created(project):
    known = warehouse(project.engine.adapter)
    kinds = "bigint string boolean date timestamp timestamptz double binary decimal(12,2)".split()
    types = {
        f"c{n}": known.data_type(Column(("",), None, parse_type(kind)))
        for n, kind in enumerate(kinds)
    }
    select = "{{ config(materialized='table') }} select " + ", ".join(
        f"cast(null as {kind}) as {name}" for name, kind in types.items()
    )
    project.write(
        {"models/typed.sql": select + ", n, {{ text(\"'a'\") }} as state from {{ numbers(20) }}"}
    ).dbt("build")
    assert project.json("import", "--profile")["skipped"] == []
    schema = project.yaml("contracts/typed.yml")["schema"]
    assert [column["name"] for column in schema] == [*types, "n", "state"]
    for column, kind in zip(schema, kinds, strict=False):
        assert parse_type(kind).same_family(parse_type(column["type"])), column
    for suggestion in ("{check: unique, field: n}", "{check: enum, field: state, values: [a]}"):
        assert suggestion in project.text("contracts/typed.yml").replace("'", "").replace('"', "")

    project.write(
        {
            "models/copy.sql": "select * from {{ ref('typed') }}",
            "contracts/copy.yml": yaml.safe_dump(
                {"schema": schema, "enforcement": {"columns": "open"}}
            ),
        }
    )
    if project.engine.adapter == "trino":  # There a timestamp takes a model contract only if asked.
        asked = "{{ config(contract={'enforced': true}) }}"
        project.write({"models/typed.sql": asked + project.text("models/typed.sql")})
    project.accord("generate", "--strict")
    build = project.dbt("build")
    assert (build.problems, build.warnings, build.outcome("accord_copy__schema")) == (
        {},
        [],
        "pass",
    )
    assert project.manifest()["nodes"]["model.shop.typed"]["contract"]["enforced"]
