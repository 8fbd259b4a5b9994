"""JSON in which no record has one of the contract's columns."""

import json

import pytest

CONTRACT = """
    schema:
      - {name: id, type: integer, min: 0}
      - {name: amount, type: integer}
      - {name: note, type: string, optional: true}
"""


def schema_of(result):
    return next(rule for rule in result.rules if rule.id == "schema")


def lines(*records):
    return "\n".join(map(json.dumps, records))


@pytest.mark.parametrize(
    ("records", "status", "said"),
    [
        ([{"data": [{"id": -1}]}], "fail", "seem to lie under 'data'"),
        ([{"n": 1, "after": {"row": {"ID": 1}}}], "fail", "seem to lie under 'after'"),
        ([{"id": 1, "amounts": -1}], "fail", "a key called 'amounts'. Rename it to amount"),
        ([{"id": 1}, {"id": 2, "price": 1}], "fail", "does not know ('price')"),
        ([{"id": 1}, {"id": 2, "note": "a"}], "warn", "no record has the column amount."),
        ([{}], "warn", "no record has any of the columns id, amount."),
        ([{"id": 1, "other": 1}, {"AMOUNT": None}], "pass", "the columns are there"),
        ([], "pass", "the columns are there"),
    ],
)
def test_a_column_that_no_record_has(workspace, load, records, status, said):
    contract = load(CONTRACT)
    workspace.write({"a.jsonl": lines(*records), "a.json": json.dumps(records)})
    for data in (records, workspace.root / "a.jsonl", workspace.root / "a.json"):
        found = schema_of(contract.validate(data))
        assert (found.status, said in found.message) == (status, True), found


def test_optional_columns_count_only_if_no_column_is_there(load):
    contract = load("schema: [{name: a, optional: true}, {name: b, optional: true}]")
    records = ({"a": 1, "other": 1}, {"data": [{"a": 1}]}, {})
    assert [schema_of(contract.validate([r])).status for r in records] == ["pass", "fail", "warn"]


def test_strict_fails_the_warning(workspace):
    workspace.write({"orders.yml": CONTRACT, "a.jsonl": '{"id": 1}'})
    assert "warn schema" in workspace.accord("validate", "orders.yml", "a.jsonl").output
    strict = workspace.accord("validate", "orders.yml", "a.jsonl", "--strict", code=1)
    assert "fail schema" in strict.output


def test_good_files_do_not_hide_one_with_other_keys(workspace):
    files = {
        "in/a.jsonl": lines({"id": 1, "amount": 1, "source": "x"}),
        "in/b.jsonl": lines({"id": 2, "source": "x"}),
        "in/c.jsonl": lines({"id": 3, "price": 1}),
    }
    workspace.write({"orders.yml": CONTRACT, **files})
    said = workspace.json("validate", "orders.yml", "in", "--valid", "good.csv", code=1)
    assert said["rules"][1]["message"].startswith("no record in in/c.jsonl has the column amount.")
    assert [line[0] for line in workspace.text("good.csv").splitlines()[1:]] == ["1", "2"]


def test_keys_that_may_be_personal_values_are_withheld(load):
    contract = load("schema: [{name: user, classification: pii}, {name: age}]")
    for record in ({"secret": {"age": 3}}, {"secret": 3}):
        found = schema_of(contract.validate([record]))
        assert (found.status, "secret" in found.message) == ("fail", False)
