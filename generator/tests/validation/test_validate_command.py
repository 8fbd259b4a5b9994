"""`accord validate`: its reports, the other relations that it reads, and the files it writes."""

import json
from xml.etree import ElementTree

import pyarrow
import pyarrow.parquet
import pytest
from click.testing import CliRunner

from accord.cli import accord
from data_forms import in_form
from workspace import inside

CONTRACT = """
    name: orders
    schema:
      - {name: id, type: integer, unique: true}
      - {name: buyer, type: integer, references: buyers.id}
      - {name: amount, type: "decimal(6,2)", min: 0}
    quality:
      - {name: small, check: expression, sql: amount < 100, severity: warn}
      - {name: steady, check: row_count_delta, max_decrease: 10%}
"""
ROWS = "id,buyer,amount\n1,7,1.50\n2,7,-1\n3,9,1.239\n4,7,500\n5\n"
CHECK = ("validate", "orders.yml", "a.csv")


@pytest.fixture
def shop(workspace):
    return workspace.write({"orders.yml": CONTRACT, "a.csv": ROWS, "buyers.csv": "id\n7\n"})


def statuses(said):
    return {r["id"]: (r["status"], r["failures"]) for r in said["rules"] if r["status"] != "pass"}


def test_each_format(shop):
    said = shop.json(*CHECK, code=1)
    assert (said["passed"], said["rows"]) == (False, 5)
    assert statuses(said) == {
        "readable": ("fail", 1),
        "amount.type": ("fail", 1),
        "amount.range": ("fail", 1),
        "small": ("warn", 1),
        "buyer.references": ("skipped", 0),
        "steady": ("skipped", 0),
    }
    assert "  a.csv, record 3: '1.239'\n" in shop.accord(*CHECK, code=1).output
    suite = ElementTree.fromstring(shop.accord(*CHECK, "--format", "junit", code=1).stdout)
    assert (len(suite.findall(".//failure")), len(suite.findall(".//skipped"))) == (3, 2)
    assert (
        "::error file=orders.yml,line=5" in shop.accord(*CHECK, "--format", "github", code=1).output
    )


def test_parents_the_previous_load_and_strict(shop):
    shop.write({"a.csv": "id,buyer,amount\n1,7,1\n", "before.jsonl": '{"id": 1}\n{"id": 2}\n'})
    shop.accord(*CHECK)
    assert shop.json(*CHECK, "--strict", code=1)["passed"] is False
    others = ("--strict", "--parent", "buyers=buyers.csv", "--previous")
    shop.accord(*CHECK, *others, "a.csv")
    shop.write({"buyers.csv": "id\n8\n"})
    said = shop.json(*CHECK, *others, "before.jsonl", code=1)
    assert statuses(said) == {"buyer.references": ("fail", 1), "steady": ("fail", 1)}
    assert "`buyers`" in shop.accord(*CHECK, "--parent", "buyer=buyers.csv", code=2).output


@pytest.mark.parametrize("kind", ["csv", "jsonl", "json", "parquet", "csv.gz"])
def test_valid_and_rejected_rows_add_up(shop, kind):
    outputs = ("--valid", f"out/good.{kind}", "--rejected", f"out/bad.{kind}")
    said = shop.json(*CHECK, "--parent", "buyers=buyers.csv", *outputs, code=1)
    assert (said["valid"], said["rejected"]) == (2, 3)
    assert shop.json("validate", "orders.yml", f"out/good.{kind}")["rows"] == 2
    assert shop.json("validate", "orders.yml", f"out/bad.{kind}", code=1)["rows"] == 3
    if kind == "json":
        rejected = [tuple(row.values())[2:] for row in json.loads(shop.text("out/bad.json"))]
        assert rejected == [
            ("-1.00", "amount.range", None),
            ("1.239", "amount.type, buyer.references", None),
            (None, "readable", "5"),
        ]


@pytest.mark.parametrize(("second_id", "is_warned"), [(1, True), (2, False)])
def test_valid_rows_that_still_break_a_rule_are_not_to_be_loaded(shop, second_id, is_warned):
    shop.write({"a.csv": f"id,buyer,amount\n1,7,1\n{second_id},7,2\n3,7,-1\n"})
    said = shop.accord(*CHECK, "--valid", "good.csv", code=1).output
    assert ("Don't load good.csv yet. It may still break id.unique," in said) == is_warned


def test_a_number_that_was_mended_with_a_comma_is_asked_for_with_a_point(shop):
    shop.write({"a.csv": 'id,buyer,amount\n1,7,1.50\n2,7,"1.204,50"\n'})
    assert "use a point here too" in shop.accord(*CHECK, code=1).output


@pytest.mark.parametrize("rejected", ["a.csv", "good.csv", "bad.xls", "buyers.csv/bad.csv"])
def test_an_output_that_cannot_be_written_changes_nothing(shop, rejected):
    before = shop.write({"good.csv": "old"}).snapshot()
    shop.accord(*CHECK, "--valid", "good.csv", "--rejected", rejected, code=2)
    assert shop.snapshot() == before


def test_rows_without_a_promised_column_are_not_valid(shop):
    shop.write({"a.csv": "id,buyer\n1,7\n"})
    said = shop.json(*CHECK, "--valid", "good.csv", "--rejected", "bad.csv", code=1)
    assert (said["valid"], said["rejected"]) == (0, 1)
    assert shop.text("bad.csv") == "id,buyer,accord_violations\n1,7,schema\n"

    lines = '{"id": 1}\n{"id": 2, "buyer": 7, "amount": 1, "other": 1}'
    shop.write({"orders.yml": CONTRACT + "    model: orders", "b.jsonl": lines})
    shop.accord("validate", "orders.yml", "b.jsonl", "--valid", "good.csv", code=1)
    assert shop.text("good.csv") == "id,buyer,amount\n1,,\n"


def test_standard_input(shop):
    with inside(shop.root):
        said = CliRunner().invoke(accord, ["validate", "orders.yml", "-"], input='{"amount": -1}\n')
    assert (said.exit_code, "standard input, record 1: '-1'" in said.output) == (1, True)


def test_sql_that_cannot_run_here_never_passes(shop):
    rules = """
        schema: [{name: id, type: integer, min: 2}, {name: amount, type: string}]
        quality:
          - {name: foreign, check: expression, sql: "snowflake_only(id)"}
          - {name: units, check: expression, sql: "datediff(day, id, id) = 0"}
          - {name: typo, check: expression, sql: "amont > 0"}
          - {name: stops, check: expression, sql: "cast(amount || 'x' as integer) > 0"}
          - {name: reaches, check: metric, sql: "select count(*) from 'buyers.csv'", min: 0}
    """
    assert statuses(shop.write({"orders.yml": rules}).json(*CHECK, code=1)) == {
        "readable": ("fail", 1),
        "id.range": ("fail", 1),
        "foreign": ("skipped", 0),
        "units": ("skipped", 0),
        "typo": ("fail", 1),
        "stops": ("fail", 1),
        "reaches": ("skipped", 0),
    }


def test_sql_that_stops_splits_nothing_and_shows_no_personal_value(workspace):
    contract = """
        schema: [{name: phone, type: string, classification: pii, format: email}]
        quality: [{name: digits, check: expression, sql: "cast(phone as bigint) > 0"}]
    """
    workspace.write({"a.yml": contract, "a.csv": "phone\n+49-555\n"})
    said = workspace.accord("validate", "a.yml", "a.csv", "--valid", "v.csv", code=2).output
    assert "`digits` can't say which rows break it" in said
    assert not (workspace.root / "v.csv").exists()
    damaged = pyarrow.array([b"+49-555\xff"]).view(pyarrow.string())
    pyarrow.parquet.write_table(pyarrow.table({"phone": damaged}), workspace.root / "a.parquet")
    said += workspace.accord("validate", "a.yml", "a.parquet", code=2).output
    assert "555" not in said


def test_a_rule_that_cannot_spill_still_gives_its_verdict(workspace, monkeypatch):
    monkeypatch.setattr("accord.validation.database._MEGABYTES_A_THREAD", 4)
    contract = """
        schema: [{name: x, type: bigint}]
        quality: [{name: middle, check: metric, sql: "select median(x) from {model}", max: 5}]
    """
    in_form("parquet", "select range as x from range(5000001)", workspace.root / "a")
    said = workspace.write({"a.yml": contract}).json("validate", "a.yml", "a.parquet", code=1)
    assert said["rules"][-1]["measured"] == 2_500_000
