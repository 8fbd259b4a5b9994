"""`reconcile`, and SQL that names another relation. The rule suite has their verdicts and counts."""

import json

import pytest

PAYMENTS = """
    {{ config(materialized='%s') }}
    select n as id, n %% 3 as day, cast(n as numeric(12, 2)) as paid, 770000 + n as pin
    from {{ numbers(9) }}
"""
# In a bad load, the id 4 is 0.5 too high, 8 has another pin, and 9 is missing.
MART = """
    {{ config(materialized='%s') }}
    select id, day, cast(paid {{ '+ case id when 4 then 0.5 else 0 end' if var('bad', 0) }} as numeric(12, 2)) as amount,
      pin {{ '+ case id when 8 then 100 else 0 end' if var('bad', 0) }} as code
    from {{ ref('payments') }} {{ 'where id < 9' if var('bad', 0) }}
"""
SCHEMA = """
schema:
  - {name: id, type: integer}
  - {name: day, type: integer}
  - {name: amount, type: "decimal(12,2)"}
  - {name: code, type: integer}
"""
RULES = """
quality:
  - {name: total, check: reconcile, with: OTHER, of: sum, field: amount, with_field: paid}
  - {name: daily, check: reconcile, with: OTHER, of: sum, field: amount, with_field: paid, group_by: day, max_difference: 1%}
  - {name: each, check: reconcile, with: OTHER, of: values, key: id, fields: [amount, code], with_fields: [paid, pin]}
  - {name: top, check: reconcile, with: OTHER, of: max, field: code, with_field: pin}
  - {name: known, check: expression, sql: "amount in (select OTHER.paid from {ref:OTHER})"}
  - {name: next, check: not_null, field: id, where: "id not in (select id + 1 from {ref:SELF})"}
"""
FAILURES = {"total": 1, "daily": 2, "each": 3, "top": 1, "known": 1}
SETUPS = {
    "plain": ("table", "{}", "payments"),
    "combined": ("table", "{scan: combined}", "payments"),
    "blocked": ("view", "{on_breach: block}", "payments"),
    "inlined": ("table", "{}", "fleeting"),
}


def shop(project, names=SETUPS):
    files = {
        "models/payments.sql": PAYMENTS % "table",
        "models/fleeting.sql": PAYMENTS % "ephemeral",
        "contracts/payments.yml": "enforcement: {columns: open}\nschema: [{name: id}, {name: day}, "
        "{name: paid}, {name: pin, pii: true}]",
    }
    for name in names:
        kind, enforcement, other = SETUPS[name]
        rules = RULES.replace("OTHER", other).replace("SELF", name)
        files[f"models/{name}.sql"] = MART % kind
        files[f"models/{name}_child.sql"] = f"select * from {{{{ ref('{name}') }}}}"
        files[f"contracts/{name}.yml"] = f"enforcement: {enforcement}{SCHEMA}{rules}"
    project.write(files).accord("generate", "--strict")


@pytest.mark.exhaustive("postgres")
def test_a_breach_stops_the_children_and_can_be_seen(project):
    shop(project)
    assert project.dbt("build").problems.keys() <= {"fleeting"}  # dbt v2 lists it as skipped.
    build = project.dbt("build", code=1, bad=1)
    for name in ("plain", "combined", "inlined"):
        found = {rule: build.outcome(f"accord_{name}__{rule}") for rule in FAILURES}
        assert found == {rule: f"fail {count}" for rule, count in FAILURES.items()}, name
    assert [build.outcome(f"{name}_child") for name in SETUPS] == ["skipped"] * len(SETUPS)
    assert build.outcome("blocked") == "error"
    assert "the sum is 36.5, against 45 in payments" in build.output
    assert (
        "2 of 3 groups break the limit (0: the sum is 9, against 18 in payments; 1:" in build.output
    )
    history = str(project.query("select * from accord_history"))
    assert "77000" not in build.output + history and "77010" not in build.output + history

    name = "inlined" if project.engine.name == "duckdb" else "plain"
    shown = {rule["id"]: rule["rows"] for rule in project.json("rows", name)["rules"]}
    assert [group["group"] for group in shown["daily"]] == ["0", "1"]
    masked = {"code": "(masked)", "accord_with_code": "(masked)"}
    assert shown["each"] == [
        {
            "id": 4,
            "accord_problem": "differs",
            "amount": "4.50",
            "accord_with_amount": "4.00",
            **masked,
        },
        {
            "id": 8,
            "accord_problem": "differs",
            "amount": "8.00",
            "accord_with_amount": "8.00",
            **masked,
        },
        {
            "id": 9,
            "accord_problem": "only there",
            "amount": None,
            "accord_with_amount": "9.00",
            **masked,
        }
        | {"code": None},
    ]


@pytest.mark.engines("duckdb")
def test_rows_shows_the_telling_columns_and_the_catalog_a_chart(project):
    shop(project, ["plain"])
    project.dbt("build", code=1, bad=1)
    assert project.accord("rows", "plain", "known").output.splitlines()[1].split() == ["amount"]
    chosen = project.json("rows", "plain", "known", "--columns", "Day, id")["rules"][0]["rows"]
    assert [list(row.items()) for row in chosen] == [[("day", 1), ("id", 4)]]
    assert (
        "Did you mean `day`?" in project.accord("rows", "plain", "--columns", "dya", code=2).output
    )
    project.accord("report", "--output", "site")
    pages = "".join(page.read_text() for page in (project.root / "site").glob("**/*.html"))
    assert "the sum" in pages and "groups that break the limit" in pages and "7701" not in pages


@pytest.mark.engines("duckdb", "dbt_v2")
@pytest.mark.exhaustive("dbt_v2")
def test_under_defer_the_other_relation_is_productions(project):
    outputs = {"dev": project.output, "ci": project.output | {"schema": "ci"}}
    project.write({"profiles.yml": json.dumps({"shop": {"target": "dev", "outputs": outputs}})})
    shop(project, ["plain", "blocked"])
    project.dbt("run", "--select", "payments")
    project.write({"production/manifest.json": project.text("target/manifest.json")})
    deferred = ("build", "-t", "ci", "-s", "plain", "blocked", "--defer", "--state", "production")
    build = project.dbt(*deferred, code=1, bad=1)
    assert {rule: build.outcome(f"accord_plain__{rule}") for rule in FAILURES} == {
        rule: f"fail {count}" for rule, count in FAILURES.items()
    }
    assert "FAIL blocked (accord_blocked__each, reconcile" in build.output


@pytest.mark.engines("duckdb", "dbt_v2")
def test_old_rows_are_judged_again_and_a_source_may_name_another(project):
    project.query("create table allowed as select * from (values (1), (2), (3)) t (id)")
    project.query("create table events as select * from (values (1), (2), (3)) t (id)")
    rules = """
        schema: [{name: id, type: integer, min: 0}]
        quality:
          - {name: known, check: expression, sql: "id in (select id from {source:raw.allowed})"}
          - {name: each, check: reconcile, with: raw.allowed, of: values, key: id}
    """
    model = "{{ config(materialized='incremental') }} select * from {{ source('raw', 'events') }}"
    files = {
        "models/raw.yml": "sources: [{name: raw, schema: main, tables: [{name: allowed}, {name: events}]}]",
        "models/kept.sql": model + " {{ 'where false' if is_incremental() }}",
        "models/split.sql": "select * from {{ source('raw', 'events') }}",
        "contracts/kept.yml": f"        enforcement: {{new_rows: true}}{rules}",
        "contracts/split.yml": f"        enforcement: {{on_breach: quarantine}}{rules.rpartition('- ')[0]}",
        "contracts/events.yml": f"        source: raw.events{rules}",
    }
    project.write(files).accord("generate", "--strict")
    assert project.dbt("build").problems == {}
    project.query("delete from allowed where id = 2")
    build = project.dbt(
        "test", "--select", "source:raw.events", "--indirect-selection", "cautious", code=1
    )
    assert sorted(build.problems.values()) == ["fail 1", "fail 1"]
    build = project.dbt("build", "--select", "kept", "split+", code=1)
    assert build.outcome("accord_kept__known") == build.outcome("accord_kept__each") == "fail 1"
    assert project.query("select id, accord_violations from split_rejected") == [(2, "known")]


@pytest.mark.engines("duckdb")
def test_a_quarantined_model_with_new_rows_builds_again_beside_its_parent(project):
    contract = """
        enforcement: {on_breach: quarantine, new_rows: true}
        schema: [{name: id, type: integer, min: 0, references: parents.id}]
    """
    files = {
        "models/parents.sql": "select 1 as id",
        "models/kept.sql": "{{ config(materialized='incremental') }} select {{ var('id', 1) }} as id",
        "contracts/kept.yml": contract,
    }
    project.write(files).accord("generate")
    project.dbt("build")
    assert project.dbt("build", id=2).problems == {"accord_kept__id_references": "warn 1"}
    assert project.query("select id from kept_rejected") == [(2,)]
