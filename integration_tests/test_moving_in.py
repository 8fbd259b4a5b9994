"""A project's tests, descriptions and order of columns, through `import` and `import --update`."""

import re
from textwrap import dedent

import pytest
import yaml

from harness.packages import install_stand_ins

pytestmark = pytest.mark.engines("duckdb")
TABLE = "{{ config(materialized='table') }} "


def test_each_target_keeps_its_verdicts(project):
    outputs = dict.fromkeys(("dev", "ci", "prod"), project.output)
    level = "{{ 'error' if target.name == 'prod' else 'warn' }}"
    only_prod = "{{ (target.name == 'prod') | as_bool }}"
    tests = [
        {"not_null": {"config": {"severity": level}}},
        {"unique": {"config": {"enabled": only_prod}}},
        {"accepted_values": {"arguments": {"values": [1]}, "config": {"severity": "{{ var('level', 'warn') }}"}}},
    ]  # fmt: skip

    def schema(kept):
        model = {"name": "m", "columns": [{"name": "v", "data_tests": kept}]}
        return {"models/m.yml": yaml.safe_dump({"models": [model]})}

    def verdicts(target):
        problems = project.dbt("build", "--target", target, code=None).problems
        return sorted(outcome.split()[0] for outcome in problems.values())

    project.write(
        {
            "profiles.yml": yaml.safe_dump({"shop": {"target": "dev", "outputs": outputs}}),
            "models/m.sql": "select * from (values (1), (1), (null)) t (v)",
            "accord.yml": "# Ours.\nstamp: false",
        }
        | schema(tests)
    )
    before = {target: verdicts(target) for target in ("ci", "prod")}
    assert before == {"ci": ["warn"], "prod": ["fail", "fail"]}
    imported = project.json("import")
    (left,) = imported["unconverted"]
    assert (left["test"], "Jinja gives its `severity`" in left["reason"]) == ("accepted_values_m_v__1", True)  # fmt: skip
    assert project.text("accord.yml") == "# Ours.\nstamp: false\ndevelopment_targets: [ci, dev]\n"
    assert "Make sure that no target in that list is production" in imported["notes"][-1]
    project.write(schema(tests[2:])).accord("generate", "--strict")
    assert {target: verdicts(target) for target in before} == before


def test_each_test_is_converted_or_listed_and_no_column_is_reordered_by_hand(project):
    ordered = "dbt_expectations.expect_table_columns_to_match_ordered_list"
    schema = f"""
        models:
          - name: mart
            description: One row for each order.
            data_tests:
              - dbt_utils.equal_rowcount: {{arguments: {{compare_model: ref('staged')}}}}
              - dbt_utils.unique_combination_of_columns:
                  arguments: {{combination_of_columns: [id, state]}}
                  config: {{tags: [slow]}}
              - dbt_utils.expression_is_true: {{name: by_name, arguments: {{expression: mart.id > 0}}}}
              - {ordered}: {{name: in_order, arguments: {{column_list: [id, state, amount]}}}}
            columns:
              - name: amount
                description: What was paid.
                data_tests:
                  - positive: {{name: custom}}
                  - dbt_expectations.expect_column_values_to_be_in_type_list:
                      arguments: {{column_type_list: "{{{{ whole() }}}}"}}
              - name: id
                data_tests: [not_null, {{not_null: {{name: switched_off, config: {{enabled: false}}}}}}]
              - {{name: state, data_tests: [not_null]}}
          - name: kept
            columns:
              - name: id
                config: {{tags: [nightly]}}
                data_tests:
                  - not_null
                  - dbt_utils.at_least_one
                  - unique: {{name: stored, config: {{store_failures: true, schema: locked}}}}
          - name: passing
            columns: [{{name: id, data_tests: [{{unique: {{name: of_ephemeral}}}}]}}]
    """
    install_stand_ins(project, re.findall(r"dbt_\w+\.\w+", schema))
    project.write(
        {
            "models/schema.yml": schema,
            "models/staged.sql": "select 1 as id",
            "models/kept.sql": "{{ config(materialized='incremental', unique_key='id') }} select 1 as id",
            "models/passing.sql": "{{ config(materialized='ephemeral') }} select 1 as id",
            "models/mart.sql": TABLE
            + "select id, 'new' as state, 5 as amount from {{ ref('staged') }}",
            "macros/positive.sql": "{% test positive(model, column_name) %}select 1 where false{% endtest %}",
            "macros/whole.sql": "{% macro whole() %}{{ return(['integer', 'bigint']) }}{% endmacro %}",
            "tests/singular.sql": "select * from {{ ref('mart') }} where false",
        }
    ).dbt("run")
    said = project.accord("import").stdout
    assert dict(re.findall(r"not converted: (\w+), of \w+: (.{20})", said + " " * 20)) == {
        "by_name": "its SQL names the ta",
        "in_order": "no rule checks the o",
        "custom": "the project defines ",
        "stored": "its `schema` says wh",
        "singular": "it is a singular tes",
        "of_ephemeral": "its relation gets no",
    }
    assert "not converted: switched_off, of mart: it is disabled" in said
    assert "safe to delete: 5 tests of mart in models/schema.yml" in said
    assert "converted 7 of 14 tests" in said
    assert "kept has `constraints: false`" in said
    assert yaml.safe_load(project.text("contracts/kept.yml"))["quality"][0]["dbt"] == {"tags": ["nightly"]}  # fmt: skip
    draft = project.text("contracts/mart.yml")
    assert "description" not in draft and "model_contract" not in draft
    assert {"check": "unique", "fields": ["id", "state"], "dbt": {"tags": ["slow"]}} in yaml.safe_load(draft)["quality"]  # fmt: skip

    assert project.json("generate", "--strict")["warnings"] == []
    assert project.dbt("build").problems == {}
    assert project.manifest()["nodes"]["model.shop.mart"]["contract"]["enforced"]
    assert [row[0] for row in project.query("describe mart")] == ["id", "state", "amount"]
    project.accord("report", "--output", "catalog")
    pages = "".join(path.read_text() for path in project.root.glob("catalog/**/*.html"))
    assert "One row for each order." in pages and "What was paid." in pages


MART = """
    select n as order_id, n % 7 as customer_id, ['placed', 'shipped'][n % 2 + 1] as status,
      '{"tries": ' || n % 3 || '}' as payload, 'sec' || 'ret' || n % 2 as segment,
      'sec' || 'ret' || n % 3 as tier, 'sec' || 'ret' || n % 2 as gender, n * 2 as amount,
      date '1980-01-01' as birth_date, 'infinity'::timestamp as valid_to,
      now() - interval 5 hour as updated_at, now() as seen_at
      {% for n in range(20) %}, n as measure_{{ n }}{% endfor %}
    from {{ numbers(60) }}
"""


def test_a_mart_gets_a_few_suggestions_and_so_does_a_contract_that_exists(project):
    contract = """\
        schema:
          - {name: order_id, type: integer, primary_key: true}
          - {name: tier, type: string, classification: private}
          - {name: status, type: string}
          - {name: updated_at, type: timestamptz}
          - {name: gone, type: integer}
        quality:
          - {check: row_count_delta, max_decrease: 5%}
        owner: sales
    """
    project.write(
        {
            "models/mart.sql": MART,
            "models/older.sql": "select * from {{ ref('mart') }}",
            "models/renamed.sql": "select upper(segment) as category from {{ ref('mart') }}",
            "models/older.yml": "models: [{name: older, columns: [{name: segment, config: {tags: [pii]}}]}]",
            "contracts/older.yml": contract,
        }
    ).dbt("run")
    project.accord("import", "--profile")
    assert project.text("contracts/mart.yml").partition("# quality:\n")[2].splitlines() == [
        "#   - {check: row_count_delta, max_decrease: 10%}  # It has 60 rows.",
        "#   - {check: freshness, field: updated_at, max_age: 1 day}  # Its newest value is 5 hours old.",
        "#   - {check: unique, field: order_id}  # All 60 values differ.",
        "#   - {check: not_null, field: order_id}  # All 60 rows have one.",
        "#   - {check: not_null, field: customer_id}  # All 60 rows have one.",
        "#   - {check: enum, field: status, values: [placed, shipped]}  # 60 rows hold only 2 values.",
        "#   - {check: range, field: amount, min: 0}  # None of 60 values is negative.",
    ]
    before = project.text("contracts/older.yml")
    updated = project.json("import", "--update", "--profile")
    assert updated["files"] == ["contracts/older.yml"]
    assert [idea["rule"]["check"] for idea in updated["suggestions"]] == ["freshness", "enum"]
    assert re.sub(r"(?m)^#.*\n", "", project.text("contracts/older.yml")) == before
    assert not re.search(r"(?i)secret\d", project.text("logs/dbt.log"))
    assert "enum" not in project.text("contracts/renamed.yml")


def test_a_renamed_column_keeps_its_rules_and_a_new_mark_is_taken_over(project):
    contract = """\
        schema:
          - {name: id, type: integer}
          - {name: %s, type: integer, nullable: false, min: 0}  # In cents.
          - {name: mail,%s type: string}
        quality:
          - {name: small, check: expression, sql: %s}
    """
    project.write(
        {
            "models/m.sql": "select 1 as id, -5 as total, 'x' as mail",
            "models/m.yml": "models: [{name: m, columns: [{name: mail, config: {tags: [pii]}}]}]",
            "contracts/m.yml": contract % ("amount", "", '"amount < 9"'),
            "models/unsure.sql": "select 1 as id, 2 as x, 3 as y",
            "contracts/unsure.yml": "schema: {id: integer, fee: {type: integer, min: 0}}",
        }
    )
    updated = project.json("import", "--update", code=1)
    (changed,) = updated["contracts"]
    assert (changed["renamed"], changed["dropped_rules"]) == ({"amount": "total"}, [])
    assert "whether it has become `x` or `y`" in updated["skipped"][0]["reason"]
    found = project.text("contracts/m.yml")
    project.write({"contracts/m.yml": contract % ("total", " classification: pii,", '"total < 9"')})
    assert found == project.text("contracts/m.yml")
    project.accord("generate")
    assert project.dbt("build", "--select", "m", code=1).problems == {
        "accord_m__total_range": "fail 1"
    }


@pytest.mark.exhaustive
def test_a_line_that_another_version_needs_is_not_called_safe_to_delete(project):
    schema = """
        models:
          - name: m
            config: {materialized: table}
            columns: [{name: v, data_tests: [not_null]}]
            versions:
              - v: 1
              - v: 2
                data_tests: [{dbt_utils.equality: {name: same, arguments: {compare_model: "ref('m', v=1)"}}}]
    """
    install_stand_ins(project, ["dbt_utils.equality"])
    files = dict.fromkeys(("models/m_v1.sql", "models/m_v2.sql"), "select 1 as id, 2 as v")
    project.write(files | {"models/m.yml": schema}).dbt("run")
    imported = project.json("import", "--select", "m.v2")
    assert [test["test"] for test in imported["safe_to_delete"]] == ["same"]
    assert "m_v2 has `model_contract: false`" in imported["notes"][0]
    assert "{ref:m.v1}" in project.text("contracts/m_v2.yml")
    imported = project.json("import", "--force")
    assert (len(imported["safe_to_delete"]), imported["unconverted"]) == (3, [])
    project.accord("generate", "--strict")
    assert project.dbt("build").problems == {}


@pytest.mark.exhaustive
@pytest.mark.engines("duckdb", "dbt_v2")
def test_a_level_that_the_whole_project_takes_from_the_target(project):
    level = "{{ 'warn' if target.name == 'dev' else 'error' }}"
    tests = "[unique, {not_null: {config: {severity: error}}}]"
    project.configure(data_tests={"+severity": level}).write(
        {
            "models/m.sql": "select 1 as v",
            "models/m.yml": f"models: [{{name: m, columns: [{{name: v, data_tests: {tests}}}]}}]",
        }
    ).dbt("run")
    assert project.json("import")["unconverted"] == []
    draft = project.yaml("contracts/m.yml")
    assert draft["schema"] == [{"name": "v", "type": "integer", "nullable": False}]
    assert draft["quality"] == [{"check": "unique", "field": "v", "targets": {"dev": {"severity": "warn"}}}]  # fmt: skip


@pytest.mark.exhaustive
def test_an_update_leaves_what_a_contract_uses_as_it_is(project):
    shared = """
        definitions:
          money: {type: integer, min: 0}
          capped: {check: range, max: 9}
          checked: {quality: [{check: expression, name: small, sql: amount < 9}]}
    """
    contract = """\
        schema:
          - {name: id, type: integer}
          - {name: %s,%s use: money}
        quality:
          - {use: capped, field: %s}
    """
    borrowing = (
        "use: checked\nschema:\n  - {name: id, type: integer}\n  - {name: amount, use: money}\n"
    )
    project.write(
        dict.fromkeys(("models/m.sql", "models/n.sql"), "select 1 as id, 5 as total")
        | {
            "models/m.yml": "models: [{name: m, columns: [{name: total, config: {tags: [pci]}}]}]",
            "contracts/shared.yml": shared,
            "contracts/m.yml": contract % ("amount", "", "amount"),
            "contracts/n.yml": borrowing,
        }
    ).dbt("run")
    before = project.text("contracts/shared.yml")
    (skipped,) = project.json("import", "--update", code=1)["skipped"]
    assert "the rule small would still read `amount`" in skipped["reason"]
    assert project.text("contracts/m.yml") == dedent(contract % ("total", " classification: pci,", "total"))  # fmt: skip
    (skipped,) = project.json("import", "--update", "--profile", code=1)["skipped"]
    assert "would replace the rules that it inherits" in skipped["reason"]
    assert "row_count_delta" in project.text("contracts/m.yml")
    assert [project.text(f"contracts/{name}.yml") for name in ("shared", "n")] == [
        before,
        borrowing,
    ]
