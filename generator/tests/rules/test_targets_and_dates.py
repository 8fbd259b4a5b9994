"""`targets` and `warn_until`, as far as they need no dbt."""

import json
from datetime import datetime

import pytest

import accord
from accord.contract.model import Severity
from accord.validation.macros import Macros
from reading import read_all

SCHEMA = (
    "schema: [{name: id, type: integer}, {name: fee, type: integer}, {name: at, type: timestamp}]"
)
FEE = "check: range, field: fee, min: 0"
EVERYTHING = f"""
name: orders
targets: {{dev: {{severity: warn}}}}
{SCHEMA}
quality:
  - {{name: a, {FEE}, max: 9, targets: {{ci: {{exclusive_min: -5, tolerance: 2%}}}}}}
  - {{name: b, check: not_null, field: id, tolerance: 1, targets: {{ci: {{tolerance: 0}}}}}}
  - {{name: c, check: row_count, min: 9, targets: {{dev: {{severity: error}}, ci: {{enabled: no}}}}}}
  - {{name: d, check: unique, field: id, warn_until: 2030-01-15, reason: A backfill runs.}}
  - {{name: e, check: row_count, max: 9, severity: monitor}}
sla:
  severity: error
  targets: {{ci: {{severity: monitor}}}}
  freshness: {{max_age: 1 hour, targets: {{ci: {{max_age: 7 days}}}}}}
"""


def read(folder, text):
    (folder / "read").mkdir(exist_ok=True)
    return read_all(folder / "read", text)[0]


@pytest.fixture
def shop(workspace):
    files = {"accord.yml": "development_targets: [dev, ci]", "models/orders.sql": "select 1"}
    return workspace.write(files)


def test_a_rules_own_keys_win_over_those_of_its_section_and_its_contract(tmp_path):
    contract = read(tmp_path, EVERYTHING)
    on_ci, on_dev = ({r.id: r for r in contract.on(target).rules} for target in ("ci", "dev"))
    assert on_ci["a"].parameters.stated() == {"exclusive_min": -5, "max": 9}
    assert (str(on_ci["a"].tolerance), on_ci["b"].tolerance, "c" in on_ci) == ("2%", None, False)
    assert str(on_ci["sla.freshness"].parameters.max_age) == "7 days"
    assert on_ci["sla.freshness"].severity is Severity.MONITOR
    levels = {name: rule.severity.value for name, rule in on_dev.items()}
    assert levels == dict.fromkeys(on_dev, "warn") | {"c": "error", "e": "monitor"}
    assert contract.on("prod") == contract


@pytest.mark.parametrize("standard", ["accord", "odcs"])
def test_an_export_keeps_them(shop, tmp_path, standard):
    shop.write({"contracts/orders.yml": EVERYTHING})
    again = read(tmp_path, shop.accord("export", "orders", "--to", standard).stdout)
    original = read(tmp_path, EVERYTHING)
    assert (again.rules, again.targets) == (original.rules, original.targets)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("targets: {prod: {min: -9}}", "3:53: `targets` may name only development targets"),
        ("targets: {dve: {min: -9}}", "Did you mean `dev`?"),
        ("targets: [dev]", "`targets` needs a dbt target and what differs"),
        ("targets: {dev: warn}", "Say what differs on the target `dev`"),
        ("targets: {severity: warn}", "Say what differs on the target `severity`"),
        ("targets: {dev: {field: id}}", "`field` is not a key of a `range` rule's target"),
        ("targets: {dev: {max: -1}}", "3:53: Nothing lies between min 0 and max -1"),
        ("targets: {dev: {min: low}}", "`low`"),
        ("targets: {dev: {enabled: false, min: 1}}", "the other keys there do nothing"),
        ("targets: {'{{ x }}': {min: 1}}", "is not a dbt target's name"),
        ("targets: {dev: {min: 1}, dev: {min: 2}}", "`dev` is given twice"),
        ("warn_until: 2030-01-15", "`warn_until` needs a `reason`"),
        ("warn_until: 2030-01-15, reason: ' '", "`warn_until` needs a `reason`"),
        ("reason: Late.", "`reason` goes with `warn_until`"),
        ("warn_until: soon, reason: Late.", "`soon`"),
    ],
)
def test_a_mistake_has_its_place_and_nothing_is_written(shop, keys, message):
    shop.write({"contracts/orders.yml": f"{SCHEMA}\nquality:\n- {{{FEE},      {keys}}}"})
    before = shop.snapshot()
    (error,) = shop.errors("generate")
    assert error.startswith("contracts/orders.yml:3:") and message in error
    assert shop.snapshot() == before


def test_a_target_cannot_add_a_test(shop):
    volume = "volume: {min: 1, targets: {ci: {expected: [1, 2]}}}"
    shop.write({"contracts/orders.yml": f"{SCHEMA}\nsla: {{{volume}}}"})
    assert "`ci` sets a kind of limit that the rule lacks" in shop.errors("generate")[0]


def test_a_rule_under_quality_takes_over_the_same_rule_of_a_column(tmp_path):
    excused = "{check: not_null, field: id, warn_until: 2030-01-15, reason: Late.}"
    rules = read(tmp_path, f"schema: [{{name: id, primary_key: true}}]\nquality: [{excused}]").rules
    assert [(rule.id, bool(rule.warn_until)) for rule in rules] == [
        ("id.not_null", True),
        ("id.unique", False),
    ]


def test_explain_says_what_differs_and_lint_tells_of_a_day_that_has_passed(shop):
    shop.write({"contracts/orders.yml": EVERYTHING})
    clauses = shop.clauses("orders")
    assert "On ci, it has" in clauses["quality.a"]["reason"]
    assert "exclusive_min: -5" in clauses["quality.a"]["reason"]
    assert "It is switched off on ci." in clauses["quality.c"]["reason"]
    assert "It only warns through 2030-01-15: A backfill runs." in clauses["quality.d"]["reason"]
    assert shop.json("lint", "--today", "2030-01-15")["warnings"] == []
    assert "2030-01-15 has passed" in json.dumps(shop.json("lint", "--today", "2030-01-16"))


@pytest.mark.parametrize(
    ("day", "level", "status"), [(2999, "warn", "warn"), (2020, "error", "fail")]
)
def test_files_and_records_keep_to_the_day(shop, day, level, status):
    rule = f"{{name: fee, {FEE}, warn_until: {day}-01-15, reason: Late.}}"
    shop.write({"contracts/orders.yml": f"{SCHEMA}\nquality: [{rule}]"})
    contract, row = (
        accord.load(shop.root / "contracts/orders.yml"),
        {"id": 1, "fee": -1, "at": None},
    )
    assert [violation.severity for violation in contract.violations(row)] == [level]
    result = contract.validate([row], now=datetime(2030, 1, 1))
    assert {rule.id: rule.status for rule in result.rules}["fee"] == status


def test_generate_says_what_would_still_fail_the_build(shop):
    until = "warn_until: 2030-01-15, reason: Late."
    contract = f"""
        schema: [{{name: id, type: integer}}, {{name: fee, type: integer, min: 0, max: 500}}]
        quality:
          - {{{FEE}, {until}}}
          - {{check: range, field: fee, min: 10, {until}}}
          - {{name: once, check: unique, field: id, {until}}}
          - {{name: given, check: not_null, field: id, targets: {{ci: {{severity: warn}}}}}}
    """
    own = """
        models:
          - name: orders
            columns:
              - name: id
                constraints: [{type: not_null}]
                data_tests: [unique]
    """
    model = "{{ config(materialized='table') }} select 1"
    files = {"contracts/orders.yml": contract, "models/orders.yml": own, "models/orders.sql": model}
    said = shop.write(files).json("generate")
    (warning,) = said["warnings"]
    assert warning["line"] == 3 and "is at least as strict" in warning["message"]
    gaps = " ".join(gap["message"] for gap in said["not_enforced"])
    assert "Your own test `unique`" in gaps and "Your own `not_null` constraint" in gaps


def test_a_relaxed_column_keeps_its_neighbours_constraints():
    macros = Macros(None, datetime(2030, 1, 1))
    macros.relaxed_constraints = lambda node: {"not_null": ["a"], "primary_key": []}
    macros._context["graph"]["nodes"] = {"data": {}}
    columns = '(\n  "a b" integer not null,\n  a integer not null,\n  ab integer not null\n)'
    assert macros.without_relaxed(columns) == columns.replace("  a integer not null", "  a integer")
