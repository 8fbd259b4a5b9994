"""What is particular to dbt v2. The rest of the suite runs on it too."""

import re
import shutil

import pytest

from harness import release
from harness.release import FORMAT_1
from workspace import REPOSITORY

pytestmark = pytest.mark.engines("dbt_v2")
AMOUNT = "schema: [{name: amount, type: integer, min: 0}]\n"


def model(config, rows="select {{ var('amount', 1) }} as amount"):
    return f"{{{{ config({config}) }}}} {rows}"


def test_the_example_gets_the_verdicts_that_dbt_1_gives(project):
    for part in ("models", "contracts"):
        shutil.copytree(REPOSITORY / part, project.root / part)
    project.accord("generate", "--strict")
    good = project.dbt("build")
    assert (good.problems, good.warnings) == ({}, [])
    bad = project.dbt("build", code=1, load="bad").problems
    assert {name: outcome for name, outcome in bad.items() if outcome != "skipped"} == {
        "accord_shop_orders__amount_cents_range": "fail 1",
        "accord_shop_orders__customer_id_references": "fail 1",
        "accord_shop_orders__row_count_delta": "fail 1",
        "accord_shop_orders__status_enum": "fail 2",
    }


def test_a_baseline_is_kept_and_block_keeps_the_good_rows(project):
    counted = "select cast(n as integer) as amount from range({{ var('rows', 1000) }}) numbers (n)"
    project.write(
        {
            "models/counted.sql": model("materialized='table'", counted),
            "contracts/counted.yml": AMOUNT + "quality: [{check: row_count_delta, max_decrease: 10%}]",
            "models/blocked.sql": model("materialized='table'"),
            "contracts/blocked.yml": AMOUNT + "enforcement: {on_breach: block}",
        }
    ).accord("generate", "--strict")  # fmt: skip
    assert project.dbt("build").problems == {}
    bad = project.dbt("build", code=1, rows=1, amount=-1)
    assert bad.outcome("accord_counted__row_count_delta") == "fail 1"
    assert "the row count went from 1000 to 1" in bad.output
    assert bad.outcome("blocked") == "error"
    assert project.query("select amount from blocked") == [(1,)]


def test_a_dot_in_a_pattern_is_spelled_for_snowflake(project):
    facts = "{% macro duckdb__dialect() %}{{ return({'regex_engine': 'posix'}) }}{% endmacro %}"
    project.write({"macros/facts.sql": facts})
    project.configure(dispatch=[{"macro_namespace": "accord", "search_order": ["shop", "accord"]}])
    body = "{% do accord.answer(accord.matches('word', 'a.b')) %}"
    assert project.answer(body) == "regexp_matches(word, '.*(a[^\n]b).*')"


def test_what_format_1_generated_for_block_stops_the_run_until_it_is_generated_again(project):
    release.without_internal_macros(release.opened(FORMAT_1, project))
    before = project.tables()
    stopped = project.dbt("build", code=1, bad=True)
    assert "Nothing was built" in stopped.output and "`accord generate`" in stopped.output
    assert project.tables() == before

    project.accord("generate")
    recorded = release.answers(FORMAT_1)
    for name, now, given in (
        ("good build", "2030-01-05 10:00:00", {"rows": 21}),
        ("bad build", "2030-01-05 11:00:00", {"rows": 12, "bad": True}),
    ):
        rows = release.without_new_words(release.built(project, now, **given))["rows"]
        found, expected = (release.unchanged(r, name) for r in (rows, recorded[name]["rows"]))
        assert _comparable(found) == _comparable(expected)


def _comparable(rows):
    """v2 sorts the arguments in a nameless test's name, and its DuckDB joins in another order."""
    named = (row for row in rows if "accord_schema_by_hand" not in row)
    return sorted(sorted(re.split(r" \| |; ", row)) for row in named)


def for_dbt_1_and_then_v2(project, danger):
    project.write({"accord.yml": "dbt_v2: false"}).accord("generate", "--strict")
    for command in ("build", "test"):
        assert danger in project.dbt(command, code=1).output
    assert project.tables() == set()
    project.write({"accord.yml": None}).accord("generate", "--strict")


def test_versions_keep_their_tests_their_hooks_and_their_tables(project):
    contract = "name: orders\nversion: {}.0.0\n".format
    schema = """
        models:
          - name: shared
            columns: [{name: amount, data_type: integer}]
            versions:
              - v: 1
                columns:
                  - include: all
    """
    project.write(
        {
            "models/orders.sql": model("materialized='table'"),
            "models/orders_v2.sql": model("materialized='table'", "select 2 as amount"),
            "contracts/one.yml": contract(1) + AMOUNT + "enforcement: {on_breach: block}",
            "contracts/two.yml": contract(2) + AMOUNT,
            "models/shared_v1.sql": model("materialized='table'"),
            "models/shared.yml": schema,
            "contracts/shared.yml": AMOUNT,
        }
    )
    for_dbt_1_and_then_v2(project, "a version could lose its tests")
    assert project.dbt("build").problems == {}
    problems = project.dbt("build", code=1, amount=-1).problems
    assert (problems["orders.v1"], problems["accord_shared_v1__amount_range"]) == (
        "error",
        "fail 1",
    )
    assert project.query("select amount from orders") == [(1,)]


def test_no_constraint_loses_an_incremental_models_rows(project):
    rows = "select 1 as id, cast({{ var('amount', 1) }} as integer) as amount"
    project.write(
        {
            "models/merged.sql": model("materialized='incremental', unique_key='id'", rows),
            "contracts/merged.yml": "schema: [{name: id, type: integer}, {name: amount, type: integer, nullable: false}]",
        }
    )
    for_dbt_1_and_then_v2(project, "Its next build needs --full-refresh")
    project.dbt("build")
    bad = project.dbt("build", code=1, amount="null")
    assert bad.problems == {"accord_merged__amount_not_null": "fail 1"}
    assert project.query("select id from merged") == [(1,)]


def test_a_seed_and_an_ephemeral_model_are_valid_without_a_warning(project):
    project.write(
        {
            "seeds/codes.csv": "amount\n1\n",
            "contracts/codes.yml": AMOUNT,
            "models/passing.sql": model("materialized='ephemeral'"),
            "contracts/passing.yml": AMOUNT,
        }
    ).accord("generate", "--strict")
    assert project.dbt("build", "--warn-error").warnings == []
    assert [contract["status"] for contract in project.json("status")["contracts"]] == ["valid"] * 2


def test_other_kinds_of_resource(project):
    project.query("create table events as select -1 as amount")
    project.write(
        {
            "models/raw.yml": "sources: [{name: raw, schema: main, tables: [{name: events}]}]",
            "contracts/events.yml": AMOUNT + "source: raw.events",
            "seeds/codes.csv": "amount\n-1\n-2\n",
            "contracts/codes.yml": AMOUNT + "enforcement: {scan: combined}",
            "models/passing.sql": model("materialized='ephemeral'", "select -1 as amount"),
            "contracts/passing.yml": AMOUNT + "quality: [{check: row_count, min: 2}, {check: row_count_delta, max_decrease: 0}]",
            "models/growing.sql": model("materialized='incremental'", "select -1 as amount"),
            "contracts/growing.yml": AMOUNT,
            "models/spaced.sql": model("materialized='table'", 'select -1 as "Unit Price"'),
            "contracts/spaced.yml": AMOUNT.replace("amount", "Unit Price"),
            "models/good.sql": model("materialized='table'", "select 1 as id, -1 as amount"),
            "snapshots/kept.yml": "snapshots:\n  - name: kept\n    relation: ref('good')\n    config: {unique_key: id, strategy: check, check_cols: all}\n",
            "contracts/kept.yml": AMOUNT,
        }
    ).accord("generate", "--strict")  # fmt: skip
    build = project.dbt("build", code=1)
    assert "an ephemeral model's count can't be kept. Make it a view." in build.output
    recorded = project.query(
        "select contract, check_name, status, failures from accord_history "
        "where status <> 'pass' and rule_id not in ('build', 'run') order by 1, 2"
    )
    assert recorded == [
        ("codes", "range", "fail", 2),
        ("events", "range", "fail", 1),
        ("growing", "range", "fail", 1),
        ("kept", "range", "fail", 1),
        ("passing", "range", "fail", 1),
        ("passing", "row_count", "fail", 1),
        ("passing", "row_count_delta", "error", None),
        ("spaced", "range", "fail", 1),
    ]


def test_block_takes_yaml_for_dbt_1_with_predicates_hooks_and_nested_columns(project):
    merged = "materialized='incremental', unique_key='amount', incremental_predicates=['1 = 1']"
    blocking = AMOUNT + "enforcement: {on_breach: block}"
    project.write(
        {
            "models/merged.sql": model(merged),
            "models/hooked.sql": model("materialized='table', pre_hook='select 1'"),
            "models/nested.sql": model(
                "materialized='incremental'",
                "select [{{ var('amount', 1) }}] as sizes, {'a': 1} as parts",
            ),
            "contracts/nested.yml": "schema: [{name: sizes, items: {type: integer, min: 0}}]\nenforcement: {on_breach: block, columns: open}",
            "contracts/merged.yml": blocking,
            "contracts/hooked.yml": blocking,
        }
    )
    project.write({"accord.yml": "dbt_v2: false\ncolumns: open"}).accord("generate")
    project.dbt("run")
    again = project.dbt("run", code=1, amount=-1)
    assert project.query("select amount from merged") == [(1,)]
    assert project.query("select count(*) from nested") == [(1,)]
    assert "range on sizes): 1 offending" in again.output
    assert project.query("select amount from hooked") == [(1,)]
