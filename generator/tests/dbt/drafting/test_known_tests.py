"""Which rules a generic test becomes. integration_tests/test_import_verdicts.py runs them."""

import re
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.dbt.drafting.contract import read_draft
from accord.dbt.drafting.targets import Targets, with_development_targets
from accord.dbt.known_tests import WITHOUT_A_RULE, base, rules_for
from accord.dbt.known_tests.base import CONVERTERS, UnconvertedError
from accord.rules.sql_text import syntax_tree
from accord.warehouses import adapters, warehouse
from generic_tests import CASES, COLUMNS
from workspace import REPOSITORY


def relation(columns):
    contract = read_draft({"schema": [{"name": n, "type": t} for n, t in columns.items()]})
    columns_by_name = {column.name: column for column in contract.columns}
    return base.Tested(columns_by_name, (), columns, is_closed=True, time_zone="UTC")


WIDE, NARROW = relation(COLUMNS), relation({"a": "integer", "b": "text"})


def rules(test, arguments, config=None, on=("duckdb",), tested=WIDE):
    return rules_for(test, arguments, config or {}, tested, [warehouse(name) for name in on])


def rules_of(case, adapter):
    tested = NARROW if case.is_about_columns else WIDE
    return rules(case.test, case.arguments, case.config, [adapter], tested)


def test_the_manuals_table_has_each_test_with_the_rules_that_it_becomes():
    found = defaultdict(set, {test: {"none"} for test in WITHOUT_A_RULE})
    for case in CASES:
        for adapter in ("duckdb", "postgres"):
            found[case.test] |= {r.get("check", "schema") for r in rules_of(case, adapter) or [{}]}
    assert found.keys() == CONVERTERS.keys() | WITHOUT_A_RULE.keys()

    table, page = {}, (REPOSITORY / "docs/reference/import.md").read_text()
    for package, rows in re.findall(r"(?m)^### (dbt\S*)\n\n((?:\|.*\n)+)", page):
        prefix = "" if package == "dbt" else package.replace("-", "_") + "."
        for name, cell in re.findall(r"(?m)^\| `(\w+)` \| (.*?) \|", rows):
            table[prefix + name] = set(re.findall(r"\w+", cell))
    assert table == found


def test_each_case_can_pass_and_can_fail():
    assert [c.name for c in CASES if "p" not in c.verdicts or not {"w", "f"} & {*c.verdicts}] == []


@pytest.mark.parametrize("adapter", adapters())
def test_each_warehouse_gets_sql_in_its_dialect_or_a_reason(adapter):
    refused = []
    for case in CASES:
        try:
            texts = [rule.get(key) for rule in rules_of(case, adapter) for key in ("sql", "where")]
        except UnconvertedError:
            refused.append(case.test)
            continue
        # BigQuery escapes a quote in another way than one of the cases does.
        for sql in (sql for sql in texts if sql and "it''s" not in sql):
            assert syntax_tree(re.sub(r"\{[\w:.]+\}(?!')", "t", sql), adapter), sql
    assert all(re.search("median|quantile|recent_data|regex|equality", test) for test in refused)


@pytest.mark.parametrize(
    ("test", "arguments", "config", "reason"),
    [
        ("mine", {}, {}, "does not know this test"),
        ("not_null", {"column_name": "gone"}, {}, "no column `gone`"),
        ("not_null", {"column_name": "n", "new": 1}, {}, "'new'"),
        ("not_null", {"column_name": "n"}, {"error_if": "= 3"}, "`error_if`"),
        ("not_null", {"column_name": "n"}, {"fail_calc": "sum(n)"}, "`fail_calc`"),
        ("not_null", {"column_name": "n"}, {"limit": 5, "error_if": ">5"}, "`limit`"),
        ("not_null", {"column_name": "n"}, {"where": "n > {{ var('n') }}"}, "Jinja gives its `where`"),
        ("accepted_values", {"column_name": "s", "values": ["{{ x }}"]}, {}, "Jinja"),
        ("accepted_values", {"column_name": "s", "values": "var('x')"}, {}, "Jinja"),
        ("relationships", {"column_name": "n", "to": "raw.x", "field": "a"}, {}, "not a call"),
        ("dbt_utils.equality", {"compare_model": "ref('a')"}, {"error_if": ">1"}, "a count of failures"),
        ("dbt_expectations.expect_column_to_exist", {"column_name": "gone"}, {}, "fails on today's"),
        ("dbt_expectations.expect_column_values_to_be_of_type", {"column_name": "n", "column_type": "int"}, {}, "fails on today's"),
    ],
)  # fmt: skip
def test_a_test_whose_verdict_could_differ_gets_a_reason(test, arguments, config, reason):
    with pytest.raises(UnconvertedError, match=reason):
        rules(test, arguments, config)


def test_a_rule_must_be_exact_on_each_of_the_profiles_warehouses():
    recency = "dbt_utils.recency", {"field": "seen", "datepart": "day", "interval": 1}
    assert rules(*recency, on=("duckdb", "postgres"))
    with pytest.raises(UnconvertedError, match="DuckDB and Snowflake"):
        rules(*recency, on=("duckdb", "snowflake"))
    at_least_0 = "dbt_utils.accepted_range", {"column_name": "d", "min_value": 0}
    assert rules(*at_least_0, on=("duckdb", "postgres")) == [
        {"check": "expression", "sql": "d >= 0"}
    ]


ANYTHING = st.recursive(
    st.sampled_from([None, True, 0, -1.5, "", "n", "s", "a b", "'", "ref('x')", "day"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("k"), inner),
    max_leaves=3,
)


@given(st.sampled_from(CASES), st.data())
def test_any_value_of_an_argument_gives_rules_or_a_reason(case, data):
    for key in case.arguments:
        try:
            found = rules(case.test, case.arguments | {key: data.draw(ANYTHING)})
        except UnconvertedError as reason:
            assert str(reason)
        else:
            assert all(isinstance(rule, dict) for rule in found)


def by_target(settings, profile=("dev", "ci", "prod"), declared=None, least=1):
    def convert(values):
        arguments = {"min_value": values.pop("min_value")}
        test = "dbt_expectations.expect_table_row_count_to_be_between"
        return None if values.get("enabled") is False else rules(test, arguments, values)

    (rule,) = Targets(profile, declared, "duckdb").rules(settings | {"min_value": least}, convert)
    return {key: value for key, value in rule.items() if key in ("severity", "targets")}


def choose(one, condition, other):
    return f"{{{{ {one!r} if {condition} else {other!r} }}}}"


STRICT_IN_PROD = {"severity": choose("error", "target.name == 'prod'", "warn")}
WARNS = {"severity": "warn"}


def test_development_targets_get_what_they_had():
    assert by_target(STRICT_IN_PROD) == {"targets": {"ci": WARNS, "dev": WARNS}}
    assert by_target(STRICT_IN_PROD, ["dev"]) == {"targets": {"dev": WARNS}}
    assert by_target(STRICT_IN_PROD, ["ann", "prod"], ["ann"]) == {"targets": {"ann": WARNS}}
    switch = {"enabled": "{{ (target.name not in ['ci']) | as_bool }}"}
    assert by_target(switch) == {"targets": {"ci": {"enabled": False}}}
    assert by_target({}, least=choose(1, "target.name == 'ci'", 99)) == {
        "targets": {"ci": {"min": 1}}
    }
    assert by_target({"severity": choose("warn", "target.type == 'duckdb'", "error")}) == WARNS
    strict_in_ci = {"severity": choose("error", "target.name == 'ci'", "warn")}
    assert by_target(strict_in_ci) == WARNS | {"targets": {"ci": {"severity": "error"}}}


@pytest.mark.parametrize(
    ("settings", "profile", "declared", "reason"),
    [
        (STRICT_IN_PROD, ["ann", "prod"], None, "any of ann, prod is"),
        (STRICT_IN_PROD, ["dev", "ci", "prod"], ["dev"], "any of ci, prod is"),
        (STRICT_IN_PROD, ["dev_prod", "prod"], None, "development_targets"),
        ({"severity": choose("warn", "target.name == 'ann'", "error")}, ["ann"], None, "any of ann is"),
        ({"severity": choose("warn", "target.schema == 'dev'", "error")}, ["dev"], None, "Jinja"),
        ({"severity": "{{ env_var('LEVEL', 'warn') }}"}, ["dev"], None, "Jinja"),
        ({"enabled": "{{ target.name == 'ci' }}"}, ["ci", "prod"], None, "disabled in production"),
        ({"where": choose("n > 0", "target.name == 'ci'", "true")}, ["ci"], None, "more than limits"),
    ],
)  # fmt: skip
def test_no_target_is_weakened_on_a_guess(settings, profile, declared, reason):
    with pytest.raises(UnconvertedError, match=reason):
        by_target(settings, profile, declared)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# Ours.", "# Ours.\nKEY\n"),
        ("adapter: duckdb\r\n", "adapter: duckdb\r\nKEY\r\n"),
        ("  adapter: duckdb\n...\n", "  adapter: duckdb\n  KEY\n...\n"),
        ("{adapter: duckdb}\n", "{adapter: duckdb, KEY}\n"),
    ],
)
def test_the_targets_are_declared_in_any_layout_of_the_settings(tmp_path, old, new, encoding):
    (tmp_path / "accord.yml").write_bytes(old.encode(encoding))
    expected = new.replace("KEY", "development_targets: [dev]").encode(encoding)
    assert with_development_targets(tmp_path, ["dev"]).new == expected


def test_two_tests_that_the_macros_cannot_tell_apart_stand_in_for_no_rule(workspace):
    def enforced_by(*minimums):
        tests = ", ".join(f"{{dbt_utils.accepted_range: {{min_value: {n}}}}}" for n in minimums)
        files = {
            "models/m.sql": "",
            "models/m.yml": f"models: [{{name: m, columns: [{{name: v, tests: [{tests}]}}]}}]",
            "contracts/m.yml": "schema: [{name: v, type: integer, min: 0}]",
        }
        return str(workspace.write(files).clauses("m")["schema.v.min"]["enforced_by"])

    assert "the project's own test" in enforced_by(0)
    assert "accord.range" in enforced_by(0, 5)
