"""`accord export` and its flags, and the readers of files that other tools wrote."""

import json
import random
import re

import jsonschema
import pytest

from random_exports import awkward_contract
from reading import read

ORDERS = "owner: sales\nschema:\n  - {name: id, type: integer, nullable: false, min: 0}\n"


def test_strict_fails_only_on_what_is_listed(workspace):
    workspace.write({"c.yml": ORDERS})
    assert workspace.accord("export", "c.yml", "--to", "pydantic", "--strict").stderr == ""
    said = workspace.accord("export", "c.yml", "--to", "avro", "--strict", code=1)
    assert said.stderr == "c.yml:3:48: not held: schema.id.min: Avro has no way to say it.\n"
    assert json.loads(said.stdout) == workspace.json("export", "c.yml", "--to", "avro")
    assert "class C(" in workspace.json("export", "c.yml", "--to", "pydantic")["text"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("c.yml --to sql", "Name the warehouse with --adapter"),
        ("c.yml --to sql --adapter postgress", "Did you mean `postgres`?"),
        ("c.yml --to avro --adapter duckdb", "only for --to sql"),
        ("c.yml --to pydantic --previous c.yml", "--previous is for avro"),
        ("c.yml --to avro --previous c.yml", "not an Avro record"),
        ("c.yml --to json-schema --previous c.yml", "not a JSON Schema"),
        ("c.yml --to protobuf --previous c.yml", "Invalid Protobuf"),
        ("two.yml --to avro", "holds one contract"),
    ],
)
def test_a_wrong_flag_is_named(workspace, options, message):
    workspace.write({"c.yml": ORDERS, "two.yml": f"name: a\n{ORDERS}---\nname: b\n{ORDERS}"})
    assert message in workspace.errors("export", *options.split())[0]


def test_a_note_does_not_outlive_the_type_that_it_is_about(workspace):
    workspace.write({"c.yml": "schema: [{name: n, type: smallint}]"})
    text = workspace.accord("export", "c.yml", "--to", "avro").stdout
    workspace.write({"e.avsc": text.replace('"int"', '"string"')})
    assert workspace.json("export", "e.avsc", "--to", "accord")["schema"][0]["type"] == "string"


@pytest.mark.parametrize(
    ("to", "column", "more", "listed"),
    [
        ("avro", "type: integer", "quality: [{check: expression, sql: a > 0}, {check: expression, sql: a < 9}]", 2),
        ("avro", "type: decimal", "", 1),
        ("avro", "", "", 1),
        ("pydantic", "type: 'decimal(2,2)'", "", 1),
        ("pydantic", r"type: string, pattern: '^[\p{L} ]{1,255}$'", "", 1),
        ("sql --adapter snowflake", "type: 'integer[]'", "", 1),
        ("sql --adapter bigquery", "fields: [{name: u, type: uuid}]", "", 1),
        ("sql --adapter duckdb", "fields: [{name: u, type: uuid}]", "", 0),
        ("sql --adapter duckdb", "type: 'decimal(8,2)', physical_type: double", "", 1),
        ("sql --adapter duckdb", "type: 'decimal(40,2)'", "", 1),
        ("sql --adapter duckdb", "type: array, max_items: 3", "", 2),
        ("sql --adapter duckdb", "type: date", "quality: [{check: expression, sql: a < localtimestamp}]", 1),
        ("sql --adapter postgres", "type: string, pattern: '^a{1,300}$'", "", 1),
    ],
)  # fmt: skip
def test_what_is_not_quite_held_is_listed(workspace, to, column, more, listed):
    workspace.write({"c.yml": f"schema: [{{name: a, {column}}}]\n{more}"})
    assert (
        workspace.accord("export", "c.yml", "--to", *to.split()).stderr.count("not held") == listed
    )


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("type: timestamp", "2026-13-45T99:99:99"),
        ("type: time", "99:99"),
        ("type: date", "2026-02-30"),
        (r"type: string, pattern: '^\w+$'", "café"),
    ],
)
def test_json_schema_needs_no_format_checker_to_refuse(workspace, column, value):
    workspace.write({"c.yml": f"schema: [{{name: a, {column}}}]"})
    schema = workspace.json("export", "c.yml", "--to", "json-schema")
    assert not jsonschema.Draft7Validator(schema).is_valid({"a": value})


def read_named(workspace, file, text):
    return workspace.write({file: text}).json("export", file, "--to", "accord")


def test_a_hand_written_table(workspace):
    table = """
        CREATE TABLE shop.orders (
          id INT PRIMARY KEY, buyer INT REFERENCES buyers (id), code TEXT UNIQUE NOT NULL,
          amount NUMERIC(8, 2) DEFAULT 0 CHECK (amount >= -5 AND amount < 9), CHECK (id > buyer)
        );
        COMMENT ON COLUMN shop.orders.code IS 'It''s short.';
    """
    contract = read_named(workspace, "orders.sql", table)
    assert contract["schema"][0] == {"name": "id", "type": "integer", "primary_key": True}
    assert contract["schema"][2]["description"] == "It's short."
    assert [rule.pop("check") for rule in contract["quality"]] == ["unique", "range", "expression", "external"]  # fmt: skip
    assert contract["quality"][1] == {"field": "amount", "min": -5, "exclusive_max": 9}


def test_a_hand_written_model_is_read_and_never_run(workspace):
    module = """
        raise SystemExit("It ran.")
        class Order(pydantic.BaseModel):
            id: int = Field(..., gt=0)
            note: Optional[str] = None
            @field_validator("id")
            def odd(cls, value): ...
    """
    contract = read_named(workspace, "order.py", module)
    assert contract["schema"] == [
        {"name": "id", "type": "whole number", "nullable": False, "exclusive_min": 0},
        {"name": "note", "type": "string"},
    ]
    assert [rule["check"] for rule in contract["quality"]] == ["external"]
    workspace.write({"order.py": module.replace("gt=0", "gt=LEAST")})
    assert workspace.errors("lint", "order.py")[0].startswith("order.py:3:29: Accord does not run")


def test_a_hand_written_suite(tmp_path):
    expectations = [
        {"expectation_type": "expect_column_values_to_not_be_null", "kwargs": {"column": "a", "mostly": 0.95}},
        {"type": "expect_column_mean_to_be_between", "kwargs": {"column": "b", "min_value": 1}},
    ]  # fmt: skip
    contract = read(tmp_path, json.dumps({"expectations": expectations}), "suite.json")
    assert contract["schema"] == [{"name": "a"}, {"name": "b"}]
    assert contract["quality"][0] == {"check": "not_null", "field": "a", "tolerance": "5%"}
    assert contract["quality"][1]["check"] == "external"


@pytest.mark.parametrize(
    ("to", "file"),
    [
        ("avro", "e.avsc"),
        ("json-schema", "e.json"),
        ("protobuf", "e.proto"),
        ("pydantic", "e.py"),
        ("great-expectations", "e.json"),
        ("sql --adapter postgres", "e.sql"),
    ],
)
def test_a_damaged_export_gives_a_contract_or_an_error(workspace, to, file):
    chance = random.Random(to)
    workspace.write({"c.yml": json.dumps(awkward_contract(len(to)))})
    text = workspace.accord("export", "c.yml", "--to", *to.split()).stdout
    words = [found.span() for found in re.finditer(r'"[^"\n]*"|\[[^][\n]*]|\w+', text)]
    for start, end in chance.sample(words, 25):
        stray = chance.choice(["", "null", "[]", "{}", "7", '"x"', "x"])
        workspace.write({file: (text[:start] + stray + text[end:]).encode()})
        assert workspace.accord("lint", file, code=None).exit_code in (0, 2)
        if to in ("avro", "json-schema", "protobuf"):
            again = workspace.accord("export", "c.yml", "--to", to, "--previous", file, code=None)
            assert again.exit_code in (0, 2)
