"""`accord sample`. A separate `validate` judges each file."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from accord.selfcheck.suite import NOW
from random_tables import keepable_contracts

RICH = """
    name: orders
    schema:
      - {name: id, type: bigint, primary_key: true}
      - {name: customer_id, type: integer, nullable: false, references: customers.id}
      - {name: replaces, type: bigint, references: orders.id}
      - {name: sku, type: string, pattern: '^[A-Z]{3}-\\d{2,6}$', max_length: 8, unique: true}
      - {name: email, type: string, format: email}
      - {name: status, type: string, enum: [placed, shipped]}
      - {name: amount, type: "decimal(6,2)", exclusive_min: 0, max: 99, multiple_of: 0.05}
      - {name: discount, type: "decimal(6,2)", min: 0, max: 50}
      - {name: tags, type: array, items: {type: string, min_length: 2}, max_items: 2}
      - {name: address, type: struct, fields: [{name: zip, type: string, pattern: '^\\d{5}$'}]}
      - {name: sent_at, type: timestamptz, max: now}
    quality:
      - {name: cheap, check: expression, sql: discount <= amount}
      - {name: mostly_known, check: null_ratio, field: email, max: 10%}
      - {name: enough, check: row_count, min: 20}
      - {name: fresh, check: freshness, field: sent_at, max_age: 2 hours}
"""
PARENT = ("--parent", "customers=customers.csv", "--now", NOW)


def judged(workspace, file, *options):
    rules = workspace.json("validate", "orders.yml", file, *options, code=None)["rules"]
    return {rule["id"] for rule in rules if rule["status"] in ("fail", "warn")}


@pytest.fixture
def rich(workspace):
    return workspace.write({"orders.yml": RICH, "customers.csv": "id\n70\n80\n90\n"})


@pytest.mark.parametrize("file", ["a.csv", "a.tsv", "a.json", "a.jsonl.gz", "a.parquet"])
def test_a_sample_keeps_its_contract(rich, file):
    said = rich.json("sample", "orders.yml", "--rows", 60, "--output", file, *PARENT)
    assert said == {"file": file, "rows": 60, "unmet": [], "unchecked": []}
    assert rich.json("validate", "orders.yml", file, "--strict", *PARENT)["rows"] == 60


@pytest.mark.long
@pytest.mark.parametrize(
    "rule",
    """id.not_null id.unique id.type customer_id.references replaces.references sku.pattern
    sku.length sku.unique email.format status.enum amount.range tags.items tags[].length
    address.zip.pattern sent_at.range cheap mostly_known enough fresh""".split(),
)
def test_breaking_breaks_that_rule_alone(rich, rule):
    rich.accord("sample", "orders.yml", "--breaking", rule, "--output", "a.csv", *PARENT)
    assert judged(rich, "a.csv", *PARENT) == {rule}


@pytest.mark.parametrize("rule", [None, "sla.latency", "sla.retention", "sla.freshness", "schema"])
def test_service_levels(workspace, rule):
    contract = """
        schema:
          - {name: status, type: string, enum: [a, b]}
          - {name: note, type: string}
          - {name: sent_at, type: timestamp, timezone: Europe/Berlin}
          - {name: loaded_at, type: timestamp}
        sla:
          field: sent_at
          freshness: {max_age: 2 hours, group_by: status}
          volume: {min: 5, max: 80, per: day, expected: [20, 40]}
          latency: {from: sent_at, to: loaded_at, percentile: 95, max: 15 minutes}
          retention: 2 years
    """
    options = ("--output", "a.csv", "--now", NOW, *(("--breaking", rule) if rule else ()))
    workspace.write({"orders.yml": contract}).accord("sample", "orders.yml", *options)
    assert judged(workspace, "a.csv", "--now", NOW) == {rule} - {None}


def test_a_great_many_rows_are_made_only_when_asked_for(workspace):
    workspace.write({"a.yml": "schema: [{name: a}]\nquality: [{check: row_count, min: 2000000}]"})
    assert "Give --rows" in workspace.accord("sample", "a.yml", code=2).output


def test_a_seed_gives_the_same_varied_rows(rich):
    def rows(seed):
        return rich.accord("sample", "orders.yml", "--seed", seed, *PARENT).stdout

    made = rows(1)
    assert made == rows(1) != rows(2)
    records = list(map(json.loads, made.splitlines()))
    assert len({record["amount"] for record in records}) > 50
    assert {record["customer_id"] for record in records} == {70, 80, 90}


def test_what_it_cannot_keep_check_or_break_is_said(workspace):
    contract = """
        schema: [{name: id, type: integer, references: parent.id}]
        quality:
          - {name: magic, check: metric, sql: "select sum(id) from {model}", min: 0.5, max: 0.6}
          - {name: always, check: expression, sql: "true"}
    """
    workspace.write({"orders.yml": contract})
    said = workspace.accord("sample", "orders.yml", code=1).stderr
    assert "The rows break magic" in said
    assert "could not check id.references: It needs the rows of parent" in said
    for rule, cause in (("always", "can't break `always`"), ("magik", "Did you mean `magic`")):
        said = workspace.accord("sample", "orders.yml", "--breaking", rule, "-o", "a.csv", code=2)
        assert cause in said.output
        assert not (workspace.root / "a.csv").exists()


@pytest.mark.long
@settings(max_examples=25)
@given(keepable_contracts(), st.sampled_from(["a.csv", "a.jsonl", "a.parquet"]), st.data())
def test_random_contracts(workspace, contract, file, data):
    workspace.write({"orders.yml": json.dumps(contract)})
    options = ("--rows", 12, "--output", file, "--now", NOW)
    workspace.accord("sample", "orders.yml", *options)
    rules = workspace.json("validate", "orders.yml", file, "--strict", "--now", NOW)["rules"]
    stated = [r["id"] for r in rules if not r["id"].endswith(".type")][2:]
    rule = data.draw(st.sampled_from(stated))
    workspace.accord("sample", "orders.yml", "--breaking", rule, *options, code=None)
    assert rule in judged(workspace, file, "--now", NOW)
