"""Optional columns, installed packages, contracts that come first, and contracts that keep up."""

import pytest

from harness.engines import USUAL

OPTIONAL = """schema:
  - {name: id, type: integer}
  - {name: tip, type: integer, optional: true, nullable: false, min: 0, references: parent.id}
quality: [{check: expression, name: below, sql: tip < id, dbt: {tags: [slow], limit: 1, meta: {note: slow}}}]
dbt: {tags: [sales]}
enforcement: {%s}"""
MODES = ("scan: separate", "scan: combined", "on_breach: block")


def test_an_optional_column_is_checked_when_it_is_there(project):
    tip = "{% if var('tip', '') %}, {{ var('tip') }} as tip{% endif %}"
    project.write({"models/parent.sql": "select 1 as id"})
    for number, mode in enumerate(MODES):
        sql = "{{ config(materialized='table') }} select n as id " + tip + " from {{ numbers(3) }}"
        project.write({f"models/m{number}.sql": sql, f"contracts/m{number}.yml": OPTIONAL % mode})
    project.accord("generate", "--strict")
    assert project.dbt("build").problems == {}
    assert {contract["status"] for contract in project.json("status")["contracts"]} == {"valid"}
    tests = {node["name"]: node.get("config") for node in project.manifest()["nodes"].values()}
    below = tests["accord_m1__below"]
    assert (below["tags"][:3], below["limit"], below["meta"]["note"]) == (
        ["accord", "sales", "slow"],
        1,
        "slow",
    )
    assert tests["accord_m1__scan"]["tags"][:2] == ["accord", "sales"]

    project.dbt("build", code=1, tip="cast(case when n < 3 then -n end as integer)")
    failed = project.query("select contract, check_name, failures from accord_history where status = 'fail' and rule_id <> 'build'")  # fmt: skip
    assert sorted(failed) == [(f"m{n}", *found) for n in range(3) for found in (("range", 2), ("references", 2), ("required", 1))]  # fmt: skip
    assert (
        project.dbt("build", "--select", "m0", code=1, tip="1.5").outcome("accord_m0__schema")
        == "fail 1"
    )


def test_a_packages_models_and_sources_have_contracts(project):
    package = project.root / "dbt_packages/vendor"
    project.query("create table raw_pay as select 1 as id")
    project.write(
        {
            "dbt_packages/vendor/dbt_project.yml": "name: vendor",
            "dbt_packages/vendor/models/pay.sql": "select id, {{ var('amount', 5) }} as amount from {{ source('v', 'raw_pay') }}",
            "dbt_packages/vendor/models/s.yml": f"sources: [{{name: v, schema: {project.output['schema']}, tables: [{{name: raw_pay}}]}}]\nmodels: [{{name: pay, description: Theirs}}]",
            "packages.yml": "packages: [{local: dbt_packages/accord}, {local: dbt_packages/vendor}]",
            "models/report.sql": "select * from {{ ref('pay') }}",
        }
    )
    theirs = {path: path.read_bytes() for path in package.rglob("*") if path.is_file()}
    project.dbt("run")
    listed = [
        (r["name"], r["package"], r["downstream"]) for r in project.json("coverage")["relations"]
    ]
    assert listed == [("v.raw_pay", "vendor", 2), ("pay", "vendor", 1), ("report", "shop", 0)]
    assert len(project.json("import", "--select", "package:vendor")["files"]) == 2
    rules = "quality: [{check: range, field: amount, min: 0}, {check: references, field: id, to: v.raw_pay.id}]"
    project.write({"contracts/pay.yml": project.text("contracts/pay.yml") + rules}).accord(
        "generate", "--strict"
    )
    assert "dbt lets no project give a package's" in project.clauses("pay")["schema.id"]["reason"]
    assert project.dbt("build").problems == {}
    assert {contract["status"] for contract in project.json("status")["contracts"]} == {"valid"}

    build = project.dbt("build", code=1, amount=-1)
    assert (build.outcome("accord_pay__scan"), build.outcome("report")) == ("fail 1", "skipped")
    assert project.json("status", "pay", code=1)["contracts"][0]["status"] == "broken"
    assert project.json("rows", "pay")["rules"][0]["rows"] == [{"amount": -1, "id": 1}]
    project.write({"contracts/pay.yml": None, "contracts/v_raw_pay.yml": None}).accord("generate")
    assert not list(project.root.glob("tests/*"))
    assert theirs == {path: path.read_bytes() for path in package.rglob("*") if path.is_file()}


@pytest.mark.engines(*USUAL, "snowflake", "bigquery")
def test_a_contract_can_come_first(project):
    contract = """schema:
      - {name: id, type: integer, primary_key: true}
      - {name: order total, type: "decimal(10,2)"}
      - {name: seen, type: timestamp}
      - {name: n, type: whole number}
      - {name: anything}"""
    project.write({"contracts/orders.yml": contract.replace("order total", "total") if project.engine.name == "bigquery" else contract})  # fmt: skip
    assert project.json("scaffold", "orders") == {"files": ["models/orders.sql"]}
    assert "has its relation already" in project.accord("scaffold", "orders", code=2).output
    project.accord("generate", "--strict")
    assert project.dbt("build").problems == {}


@pytest.mark.engines("duckdb")
def test_a_source_can_come_from_its_contract(project):
    project.write(
        {"contracts/pay.yml": "source: bank.payments\nschema: [{name: id, type: integer}]"}
    )
    assert project.json("scaffold", "pay") == {"files": ["models/bank_payments.yml"]}
    project.accord("generate", "--strict")
    project.dbt("parse")
    assert list(project.manifest()["sources"]) == ["source.shop.bank.payments"]


def test_update_sees_the_new_columns_while_the_old_contract_stops_the_build(project):
    table = "{{ config(materialized='table') }} select 1 as id, %s"
    contract = """# Ours.
schema:
  - {name: id,  type: integer, primary_key: true}  # The key.
  - {name: fax, type: string, pattern: '^[0-9]+$'}  # Seldom filled.
  - {name: amount, type: decimal(8,2), min: 0}
quality:
  - {check: unique, field: fax}
  - {check: row_count, min: 1}
"""
    project.write(
        {"models/orders.sql": table % "{{ text(1) }} as fax, cast(1 as decimal(8,2)) as amount"}
    )
    project.write({"contracts/orders.yml": contract}).accord("generate")
    project.dbt("build")
    assert project.json("import", "--update", "--check")["files"] == []
    project.write({"models/orders.sql": table % "true as paid, cast(1 as decimal(12,2)) as amount"})
    said = project.accord("import", "--update", "--check", code=1).stdout
    assert "would drop the rules of removed columns: fax.unique, fax.pattern" in said
    assert (
        "[column-removed] column fax" in said and project.text("contracts/orders.yml") == contract
    )
    project.accord("import", "--update")
    assert project.text("contracts/orders.yml").splitlines() == [
        *contract.splitlines()[:3],
        "  # Seldom filled.",
        "  - {name: paid, type: boolean}",
        '  - {name: amount, type: "decimal(12,2)", min: 0}',
        "quality:",
        "  - {check: row_count, min: 1}",
    ]
    assert project.json("import", "--update")["files"] == []
    project.accord("generate", "--strict")
    assert project.dbt("build").problems == {}


@pytest.mark.engines("duckdb")
def test_adoption_keeps_the_order_of_columns_and_copies_no_doc_block(project):
    table = "{{ config(materialized='table') }} select 1 as id, 2 as mean, 3 as top"
    project.query("create table raw as select now()::timestamp as at")
    freshness = "config: {loaded_at_field: at, freshness: {warn_after: {count: 2, period: hour}}}"
    project.write(
        {
            "models/between.sql": table,
            "models/swapped.sql": table,
            "models/docs.md": "{% docs mean %}The mean.{% enddocs %}",
            "models/schema.yml": f"""
                models:
                  - name: between
                    columns:
                      - name: mean
                        description: "{{{{ doc('mean') }}}}"
                  - name: swapped
                    columns:
                      - name: mean
                      - name: id
                sources:
                  - name: s
                    schema: main
                    tables: [{{name: raw, {freshness}}}]
            """,
        }
    ).dbt("run")
    project.accord("import")
    assert project.json("generate", "--strict")["warnings"] == []
    project.dbt("build")
    for name in ("between", "swapped"):
        assert [row[0] for row in project.query(f'describe "{name}"')] == ["id", "mean", "top"]
    assert "The mean" not in project.text("contracts/between.yml")
    assert project.yaml("contracts/s_raw.yml")["sla"] == {
        "freshness": {"field": "at", "max_age": "2 hours"}
    }
    assert project.manifest()["nodes"]["model.shop.swapped"]["contract"]["enforced"]


@pytest.mark.engines("duckdb")
def test_a_word_that_only_looks_like_a_column_neither_idles_nor_drops_a_rule(project):
    contract = """schema: [{name: amount, type: integer}, {name: count, optional: true}, {name: tip, optional: true}, {name: date, optional: true}, {name: sum}]
quality:
  - {name: counted, check: metric, sql: "select count(*) from {model} where amount < 0", max: 0}
  - {name: summed, check: metric, sql: "select sum(amount) as tip from {model} order by tip", min: 0}
  - {name: dated, check: expression, sql: "amount > year(date '2000-01-01')"}"""
    project.write({"models/m.sql": "select -5 as amount", "contracts/m.yml": contract})
    (updated,) = project.json("import", "--update")["contracts"]
    assert ([change["id"] for change in updated["changes"]], updated["dropped_rules"]) == (["column-removed"], [])  # fmt: skip
    project.accord("generate")
    assert project.dbt("build", code=1).problems == {f"accord_m__{name}": "fail 1" for name in ("counted", "summed", "dated")}  # fmt: skip


@pytest.mark.engines("duckdb")
def test_update_does_what_it_can_and_names_the_rest(project):
    table = "{{ config(materialized='table') }} select "
    project.write(
        {
            "models/a.sql": table + "1 as id, 'x' as mail",
            "models/b.sql": table + "id from {{ ref('a') }}",
            "models/c.sql": table + "1 as id, current_date as day",
            "contracts/a.yml": "schema: [{name: id, type: integer}, {name: mail, type: string, classification: pii}]",
            "contracts/b.yml": "schema: [{name: id, type: integer}]",
            "contracts/c.yml": "schema: [{name: id, type: integer}, {name: day, type: date}]\nsla: {freshness: 2 days}",
        }
    ).dbt("run")
    project.write(
        {"models/a.sql": table + "1 as id, 'x' as email", "models/c.sql": table + "1 as id"}
    )
    project.write({"models/b.sql": table + "id, email from {{ ref('a') }}"})
    skipped = {
        s["name"]: s["reason"] for s in project.json("import", "--update", code=1)["skipped"]
    }
    assert "build the parent" in skipped["b"] and "sla.freshness reads a dropped" in skipped["c"]
    assert project.yaml("contracts/a.yml")["schema"][1] == {"name": "email", "type": "string", "classification": "pii"}  # fmt: skip
