import json

import pytest

from accord.warehouses import adapters
from export_judges import SUFFIXES
from random_exports import awkward_contract

CONTRACT = """
name: orders
schema:
  - {name: id, type: integer, nullable: false}
  - {name: status, type: string, enum: [PLACED, SHIPPED]}
  - {name: tags, type: array, items: {type: string, nullable: false}}
"""
AVRO = """{"type": "record", "name": "Event", "fields": [
  {"name": "id", "type": "int"},
  {"name": "status", "type": {"type": "enum", "name": "S", "symbols": ["PLACED"]}},
  {"name": "tags", "type": {"type": "array", "items": "string"}}]}"""
JSON = """{"type": "object", "required": ["id"], "properties": {
  "id": {"type": "integer", "minimum": 1, "maximum": 9},
  "status": {"enum": ["PLACED"]},
  "tags": {"type": "array", "items": {"type": "string"}}}}"""
PROTO = """syntax = "proto3";
message Customer { string name = 1; }
message Order {
  enum Status { PLACED = 0; }
  int32 id = 1;
  Status status = 2;
  repeated string tags = 3;
}"""
FILES = {"s.avsc": AVRO, "s.json": JSON, "s.proto": PROTO}
NULL = "id could be null, but must be given."
TEXT = "id could be text, such as 'abc', but must be a whole number of 32 bits."
WIDE = "id could be 9223372036854775807, but must be a whole number of 32 bits."
LOST = "status could be 'LOST', but must be one of PLACED, SHIPPED."


@pytest.mark.parametrize("name", FILES)
def test_a_stricter_schema_of_another_name_keeps_the_contract(check, name):
    assert check(CONTRACT, FILES[name], name) == ([], [])


@pytest.mark.parametrize(
    ("name", "old", "new", "finding"),
    [
        ("s.avsc", '"int"', '["null", "int"]', NULL),
        ("s.avsc", '"int"', '["int", "string"]', TEXT),
        ("s.avsc", '"int"', '"long"', WIDE),
        ("s.avsc", '"PLACED"', '"PLACED", "LOST"', LOST),
        ("s.avsc", '"string"', '["null", "string"]', "tags[] could be null, but must be given."),
        ("s.json", '"required": ["id"], ', "", "id could be left out, but must be given."),
        (
            "s.json",
            '"type": "integer"',
            '"anyOf": [{"type": "integer"}, {"type": "string"}]',
            TEXT.replace(", such as 'abc'", ""),
        ),
        ("s.json", '"enum": ["PLACED"]', '"oneOf": [{"const": "PLACED"}, {"const": "LOST"}]', LOST),
        ("s.json", '"maximum": 9', '"format": "int64"', WIDE),
        ("s.proto", "int32", "uint32", WIDE.replace("9223372036854775807", "4294967295")),
        ("s.json", '"integer"', '["integer", "string"]', TEXT),
        (
            "s.json",
            '"integer"',
            '"number"',
            "id could be 1.5, but must be a whole number of 32 bits.",
        ),
        ("s.json", '"PLACED"', '"LOST"', LOST),
        ("s.json", '"PLACED"', '"PLACED", 1', "status could be 1, but must be text."),
        ("s.json", '"string"', '["null", "string"]', "tags[] could be null, but must be given."),
        ("s.proto", "int32", "optional int32", NULL),
        ("s.proto", "int32 id = 1;", "oneof key { int32 id = 1; }", NULL),
        ("s.proto", "int32", "google.protobuf.Int32Value", NULL),
        ("s.proto", "int32", "int64", WIDE),
        ("s.proto", "= 0;", "= 0; LOST = 1;", LOST),
    ],
)
def test_a_change_that_breaks_it(check, name, old, new, finding):
    assert check(CONTRACT, FILES[name].replace(old, new), name)[0] == [finding]


def test_what_protobuf_can_not_say_is_unproven(check):
    contract = """
        schema:
          - {name: day, type: date}
          - {name: at, type: timestamp, nullable: false}
          - {name: small, type: smallint}
          - {name: status, type: string, enum: [PLACED]}
    """
    source = """syntax = "proto3";
        enum Status { STATUS_UNSPECIFIED = 0; PLACED = 1; }
        message A { string name = 1; }
        message B { string day = 1; google.protobuf.Timestamp at = 2; int32 small = 3; Status status = 4; }
    """
    assert check(contract, source, "s.proto#B") == (
        [],
        [
            "day could be text, such as 'abc', but must be a date.",
            "at could be null, but must be given.",
            "small could be 2147483647, but must be a whole number of 16 bits.",
            "status could be 'STATUS_UNSPECIFIED', but must be one of PLACED.",
        ],
    )


def test_a_sql_file_after_its_migrations(check):
    source = """
        create type status as enum ('PLACED');
        create table customers (name text);
        create table orders (id smallint primary key, status status, tags text[]);
        alter type status add value 'LOST';
    """
    assert check(CONTRACT, source, "s.sql") == (
        [LOST],
        ["tags[] could be null, but must be given."],
    )


# fmt: off
AT_LEAST_0, MONEY = "type: double, min: 0", "type: 'decimal(6,2)'"
NANS = [
    (AT_LEAST_0, "x float8 check (x >= 0)", "be at least 0"),
    (AT_LEAST_0, "x real check (x > 0)", "be at least 0"),
    (AT_LEAST_0, "x numeric check (x >= 0)", "be at least 0"),
    (AT_LEAST_0, "x float8 check (x >= 0), y float8 check (y <> 'NaN')", "be at least 0"),
    (AT_LEAST_0, "x float8 check (x >= 0), y int, check (y is null or x <> 'NaN')", "be at least 0"),
    (AT_LEAST_0, "x float8 check (x >= 0), check (x is not null or x <> 'NaN')", "be at least 0"),
    (f"{MONEY}, min: 0", "x numeric(6,2) check (x >= 0)", "be at least 0"),
    (MONEY, "x numeric(6,2)", "be a decimal(6,2)"),
    ("type: double", "x numeric(6,2)", None),
    (MONEY, "x numeric(6,2) check (x <> 'NaN')", None),
    (AT_LEAST_0, "x integer check (x >= 0)", None),
    (AT_LEAST_0, "x float8 check (x between 0 and 9)", None),
    (AT_LEAST_0, "x float8 check (x in (1, 2))", None),
    (AT_LEAST_0, "x numeric check (x >= 0 and x % 2 = 0)", None),
    (AT_LEAST_0, "x float8 check (x >= 0 and x <> 'NaN')", None),
    (AT_LEAST_0, "x float8 check (x >= 0), check (X is null or 'nan' != x)", None),
    (AT_LEAST_0, "x numeric, CHECK (((x >= (0)::numeric) AND (x <> 'NaN'::numeric)))", None),
    (AT_LEAST_0, "`x` double unsigned", None),
]
# fmt: on


@pytest.mark.parametrize(("column", "table", "demand"), NANS)
def test_nan_passes_a_lower_bound_in_sql(check, column, table, demand):
    said = check(f"schema: [{{name: x, {column}}}]", f"create table t ({table});", "s.sql")
    expected = [f"x could be NaN, but must {demand}"] if demand else []
    assert (said[0], [message.partition(". ")[0] for message in said[1]]) == ([], expected)


@pytest.mark.parametrize("adapter", ["postgres", "duckdb"])
def test_an_exported_lower_bound_keeps_nan_out(workspace, adapter):
    types = ["double", "real", "decimal(6,2)", "decimal", "number", "integer"]
    columns = [{"name": f"c{n}", "type": name, "min": 0} for n, name in enumerate(types)]
    workspace.write({"c.yml": json.dumps({"schema": columns})})
    export = workspace.accord("export", "c.yml", "--to", "sql", "--adapter", adapter).stdout
    assert ("c2 <> 'NaN'" in export) == (adapter == "postgres")
    unproven = workspace.write({"s.sql": export}).json("check", "c.yml", "s.sql")["unproven"]
    assert [found for found in unproven if found["rule"].endswith(".range")] == []


@pytest.mark.parametrize(
    ("pattern", "own", "example"),
    [(r"^\w$", r"^\w$", "\u00e9"), (r"^\w$", "^[a-z]$", None), ("^.$", "^.$", "\n"), ("^.$", r"^[^\n]$", None)],
)  # fmt: skip
def test_a_pattern_in_sql_has_the_meaning_that_postgres_gives_it(check, pattern, own, example):
    contract = f"schema: [{{name: x, type: string, pattern: '{pattern}'}}]"
    findings, unproven = check(contract, f"create table t (x text check (x ~ '{own}'));", "s.sql")
    expected = [f"x could be {example!r}"] if example else []
    assert (findings, [message.partition(",")[0] for message in unproven]) == ([], expected)


def test_text_with_a_format_is_a_date_or_a_uuid(check):
    contract = (
        "schema: [{name: a, type: timestamptz}, {name: b, type: uuid}, {name: c, type: date}]"
    )
    formats = {"a": "date-time", "b": "uuid", "c": "date-time"}
    source = {"properties": {k: {"type": "string", "format": f} for k, f in formats.items()}}
    assert check(contract, json.dumps(source), "s.json") == (
        ["c could be a date with a time, such as 2030-01-31 12:30, but must be a date."],
        [],
    )


def test_a_python_file_without_a_class_is_not_run_and_proves_nothing(workspace):
    source = "raise SystemExit\nclass Order(BaseModel):\n    x: int\n"
    workspace.write({"c.yml": "schema: [{name: x, type: double}]", "s.py": source})
    workspace.accord("check", "c.yml", "s.py")
    assert "Name the class" in workspace.accord("check", "c.yml", "s.py", "--strict", code=1).stdout


@pytest.mark.parametrize("seed", range(18))
def test_each_export_passes_against_its_own_contract(workspace, seed):
    workspace.write({"c.yml": json.dumps(awkward_contract(seed))})
    every = [[to] for to in (*SUFFIXES.keys() - {"sql"}, "json-schema", "great-expectations")]
    every += [["odcs"], ["accord"], *(["sql", "--adapter", name] for name in adapters())]
    for to, *options in every:
        text = workspace.accord("export", "c.yml", "--to", to, *options).stdout_bytes
        name = f"export.{SUFFIXES.get(to, 'json' if text.startswith(b'{') else 'yml')}"
        workspace.write({name: text})
        classes = [line[6:].partition("(")[0] for line in text.decode().split("\n") if line.startswith("class ")]  # fmt: skip
        for schema in [name, *(f"{name}:{last}" for last in classes[-1:] if to == "pydantic")]:
            result = workspace.json("check", "c.yml", schema, code=None)
            assert result.get("findings") == [], (to, options, result)


@pytest.mark.parametrize("to", ["avro", "protobuf", "json-schema", "pydantic"])
def test_an_export_that_is_out_of_date_does_not_pass(workspace, to):
    name = f"export.{SUFFIXES.get(to, 'json')}"
    workspace.write({"c.yml": CONTRACT})
    workspace.write({name: workspace.accord("export", "c.yml", "--to", to).stdout_bytes})
    workspace.write({"c.yml": CONTRACT.replace("SHIPPED", "in-transit").replace("integer", "date")})
    findings = workspace.json("check", "c.yml", name, code=1)["findings"]
    assert [finding["rule"] for finding in findings] == ["id.type", "status.enum"]


def test_an_exports_notes_prove_no_type(workspace):
    workspace.write({"c.yml": "schema: [{name: day, type: date}]"})
    workspace.write({"s.proto": workspace.accord("export", "c.yml", "--to", "protobuf").stdout})
    (unproven,) = workspace.json("check", "c.yml", "s.proto", "--strict", code=1)["unproven"]
    assert unproven["message"].endswith("Protobuf has no date, so the field holds it as text.")


@pytest.mark.parametrize(
    ("old", "new"), [('"type": "integer"', '"type": ["integer", "string"]'), ("2147483647", "9999999999")]
)  # fmt: skip
def test_an_exports_notes_hide_no_edit(workspace, old, new):
    text = (
        workspace.write({"c.yml": CONTRACT}).accord("export", "c.yml", "--to", "json-schema").stdout
    )
    workspace.write({"s.json": text.replace(old, new, 1)})
    (finding,) = workspace.json("check", "c.yml", "s.json", code=1)["findings"]
    assert finding["rule"] == "id.type"


def test_a_schema_inside_an_openapi_document(check):
    source = f'{{"openapi": "3.1.0", "components": {{"schemas": {{"Order": {JSON}}}}}}}'
    assert check(CONTRACT, source, "api.json#/components/schemas/Order") == ([], [])
