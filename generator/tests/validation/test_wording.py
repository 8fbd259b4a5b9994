"""The report says what is wrong in plain words, for every kind of rule."""

from datetime import datetime

import pytest

import accord
from accord.rules import rule_kinds

SCHEMA = """
schema:
  - {name: Id, type: integer}
  - {name: Note, type: string}
  - {name: Tags, type: "string[]"}
  - {name: Made, type: timestamp}
  - {name: Seen, type: timestamp}
"""
ROWS = [
    {"Id": 1, "Note": "a", "Tags": ["x"], "Made": "2030-01-09 01:00", "Seen": "2030-01-09 02:00"},
    {"Id": 1, "Note": "a", "Tags": [], "Made": "2030-01-09 02:00", "Seen": "2030-01-09 04:30"},
    {"Id": 4, "Note": None, "Tags": None, "Made": "2030-01-08 00:00", "Seen": None},
]
OTHERS = [{"Id": 1, "Note": "a"}]
# fmt: off
QUALITY = {
    "not_null, field: Note": "Note is empty in 1 row. It must have a value",
    "enum, field: Note, values: [b, c]": "Note is wrong in 2 rows. It must be one of b, c",
    "range, field: Id, max: 3": "Id is wrong in 1 row. It must be at most 3",
    "range, field: Id, min: 5, tolerance: 1, where: Id < 2": "Id is wrong in 2 rows. It must be at least 5. The contract tolerates at most 1. The rule is only about rows where Id < 2",
    "length, field: Note, min: 2": "Note is wrong in 2 rows. It must have at least 2 characters",
    "pattern, field: Note, pattern: ^b": "Note is wrong in 2 rows. It must match ^b",
    "format, field: Note, format: email": "Note is wrong in 2 rows. It must have the format email",
    "items, field: Tags, min: 2": "Tags is wrong in 2 rows. It must have at least 2 items",
    "unique, field: Id": "1 value of Id is in more than one row. No two rows may share it",
    "unique, fields: [Id, Note]": "1 value of (Id, Note) is in more than one row. No two rows may share it",
    "references, field: Id, to: others.Id": "Id has an unknown value in 1 row. It must match Id in others",
    "expression, sql: Id > 1, description: Id 1 is for tests.": "`Id > 1` is false in 2 rows. It must be true. Id 1 is for tests",
    "null_ratio, field: Note, max: 10%": "Note is empty in 1 of 3 rows. The contract asks for at most 10%",
    "row_count, min: 5": "the data has 3 rows. The contract asks for at least 5",
    "count, of: rows, min: 2, max: 4, outside: true": "the data has 3 rows. The contract asks for a value outside this range: at least 2 and at most 4",
    "count, of: invalid, field: Note, values: [b], max: 1": "Note has a value that is not allowed in 2 of 3 rows. The contract asks for at most 1",
    "count, of: missing, field: Note, values: [a, null], max: 1": "Note has a value that stands for none in 3 of 3 rows. The contract asks for at most 1",
    "count, of: duplicates, field: Id, max: 0": "1 value of Id is in more than one row. The contract asks for at most 0",
    "metric, sql: 'select sum(Id) from {model}', max: 5.5": "the query gave 6. The contract asks for at most 5.5",
    "freshness, field: Made, max_age: 2 hours": "the newest value of Made is 1 day and 10 hours old. The contract asks for an age of at most 2 hours",
    "row_count_delta, max_increase: 10%": "3 rows, against 1 in the previous data. The contract asks for a rise of at most 10%",
    "drift, field: Id, of: mean, max_change: 10%": "the mean of \"Id\" is 2, against 1 in the previous data, which allows 0.9 to 1.1. The contract asks for a change of at most 10%",
    "reconcile, with: others, of: rows, max_difference: 1": "the number of rows is 3, against 1 in others. The contract asks for a difference of at most 1",
    "reconcile, with: others, of: values, key: Id, field: Note": "2 rows are wrong. The contract asks for the same rows as others",
}
SLA = {
    "retention: {field: Made, max_age: 1 day}": "the oldest value of Made is 2 days and 12 hours old. The contract asks for an age of at most 1 day",
    "available_by: {field: Made, time: '07:00'}": "the data is late, since the newest value of Made is too old. The contract asks for a new value by 07:00 UTC each day",
    "latency: {from: Made, to: Seen, max: 1 hour}": "Seen is up to 2 hours and 30 minutes after Made. The contract asks for at most 1 hour",
    "latency: {from: Made, to: Seen, max: 5 minutes, percentile: 50}": "Seen is up to 1 hour after Made in the quickest 50% of the rows. The contract asks for at most 5 minutes",
    "volume: {field: Made, min: 1, expected: [5, 9]}": "2 rows in the last whole day. The contract asks for at least 5 and at most 9",
    "volume: {field: Made, min: 1, max: 1}": "2 rows in the last whole day. The contract asks for at least 1 and at most 1",
    "completeness: {field: Made, min: 90%}, volume: {field: Made, min: 9}": "2 rows in the last whole day, against an expected 9. The contract asks for at least 90%",
}
# fmt: on
CASES = {f"quality: [{{check: {rule}}}]": said for rule, said in QUALITY.items()}
CASES |= {f"sla: {{{rule}}}": said for rule, said in SLA.items()}


@pytest.mark.parametrize("rules", CASES, ids=range(len(CASES)))
def test_a_broken_rule_is_explained(tmp_path, rules):
    (tmp_path / "a.yml").write_text(SCHEMA + rules)
    result = accord.load(tmp_path / "a.yml").validate(
        ROWS,
        parents={"others": OTHERS} if "others" in rules else None,
        previous=OTHERS,
        now=datetime(2030, 1, 10, 12),
    )
    broken = next(rule for rule in result.rules if rule.status != "pass")
    assert str(result).splitlines()[0] == f"{broken.status} {broken.id}: {CASES[rules]}"


def test_every_kind_of_rule_that_data_can_break_has_a_case():
    shown = {rule.partition(",")[0].partition(":")[0] for rule in (*QUALITY, *SLA)}
    assert set(rule_kinds()) - shown == {"external", "uptime", "checked_every"}


def test_json_keeps_its_short_messages(workspace):
    contract = "schema: [{name: Id, type: integer, min: 2}]"
    workspace.write({"a.yml": contract, "a.csv": "Id\n1\n"})
    rule = workspace.json("validate", "a.yml", "a.csv", code=1)["rules"][-1]
    assert rule["message"] == "1 offending row (limit: min 2)"
    assert list(rule) == "id status failures measured message reason examples code".split()


def test_a_missing_column_is_named_as_the_contract_spells_it(workspace):
    contract = """
        schema: [{name: Order ID, type: integer, required: true}, {name: a, type: integer}, {name: b}]
    """
    workspace.write({"a.yml": contract, "a.csv": "a,b\n1,2\n"})
    said = workspace.accord("validate", "a.yml", "a.csv", code=1).output
    assert "not_null: column Order ID is missing, so this rule can't be checked\n" in said
    rules = workspace.json("validate", "a.yml", "a.csv", code=1)["rules"]
    assert {r["message"] for r in rules if r["status"] == "fail"} == {"column Order ID is missing"}


def test_a_sensitive_age_is_only_called_too_old(workspace):
    contract = "schema: [{name: born, type: date, pii: true}]\nsla: {retention: {field: born, max_age: 1 day}}"
    workspace.write({"a.yml": contract, "a.csv": "born\n1980-02-03\n"})
    said = workspace.accord("validate", "a.yml", "a.csv", code=None).output
    assert "the oldest value of born is too old. The contract asks for an age of at most" in said
