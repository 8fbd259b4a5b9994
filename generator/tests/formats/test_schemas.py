import json

import pytest
import yaml

from accord.diagnostics import InputError
from reading import read

AVRO = {
    "type": "record",
    "name": "Order",
    "fields": [
        {"name": "id", "type": "string", "logicalType": "uuid", "doc": "The key."},
        {
            "name": "at",
            "type": ["null", {"type": "long", "logicalType": "timestamp-millis"}],
            "default": None,
        },
        {
            "name": "price",
            "type": {"type": "bytes", "logicalType": "decimal", "precision": 8, "scale": 2},
        },
        {"name": "state", "type": {"type": "enum", "name": "State", "symbols": ["NO", "ON"]}},
        {"name": "before", "type": ["null", {"type": "array", "items": "State"}]},
        {"name": "parent", "type": ["null", "Order"]},
    ],
}
PROTO = """
    syntax = "proto3";
    package shop;
    import "google/protobuf/timestamp.proto";
    import "money.proto";
    message Order {
      enum State { OPEN = 0; DONE = 1; }
      int64 id = 1;
      State state = 2;
      repeated Money prices = 3;
      oneof when { google.protobuf.Timestamp at = 4; }
    }
"""


def test_avro_with_rules_beside_it(tmp_path):
    contract = "schema_ref: order.avsc\nschema: [{name: price, min: 0}]"
    assert read(tmp_path, contract, order_avsc=json.dumps(AVRO))["schema"] == yaml.safe_load("""
        - {name: id, type: string, nullable: false, format: uuid, description: The key.}
        - {name: at, type: timestamp}
        - {name: price, type: 'decimal(8,2)', nullable: false, min: 0}
        - {name: state, type: string, nullable: false, enum: ['NO', 'ON']}
        - {name: before, type: array, items: {type: string, nullable: false, enum: ['NO', 'ON']}}
        - {name: parent, type: struct}
    """)


def test_a_schema_file_that_nothing_refers_to_is_a_contract(tmp_path):
    assert read(tmp_path, json.dumps(AVRO), name="events.avsc")["name"] == "events"


def test_json_schema(tmp_path):
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "required": ["id", "note"],
        "properties": {
            "id": {"$ref": "common.json#/$defs/id"},
            "note": {"type": ["string", "null"], "maxLength": 9, "format": "hostname"},
            "size": {"anyOf": [{"type": "number", "multipleOf": 0.5}, {"type": "null"}]},
            "to": {"type": "object", "required": ["zip"], "properties": {"zip": {"const": "1"}}},
        },
    }
    common = json.dumps({"$defs": {"id": {"type": "integer", "exclusiveMinimum": 0}}})
    contract = read(tmp_path, json.dumps(schema), name="orders.json", common_json=common)
    assert contract["schema"] == yaml.safe_load("""
        - {name: id, type: whole number, nullable: false, exclusive_min: 0}
        - {name: note, type: string, max_length: 9}
        - {name: size, type: number, multiple_of: 0.5}
        - {name: to, type: struct, fields: [{name: zip, nullable: false, enum: ['1']}]}
    """)
    assert [(rule["check"], rule["details"]) for rule in contract["quality"]] == [
        ("external", {"format": "hostname"})
    ]


def test_protobuf(tmp_path):
    money = 'syntax = "proto2"; package shop; message Money { required double amount = 1; }'
    assert read(tmp_path, "schema_ref: order.proto", order_proto=PROTO, money_proto=money)[
        "schema"
    ] == yaml.safe_load("""
        - {name: id, type: bigint}
        - {name: state, type: string, enum: [OPEN, DONE]}
        - {name: prices, type: array, items: {type: struct, fields: [{name: amount, type: double, nullable: false}]}}
        - {name: at, type: timestamp}
    """)


@pytest.mark.parametrize(
    ("reference", "beside", "message"),
    [
        ("../outside.avsc", {}, "outside the project"),
        ("https://example.com/a.avsc", {}, "never reads from the network"),
        ("a.avsc", {}, "does not exist"),
        (
            "a.avsc",
            {
                "a_avsc": '{"type": "record", "name": "A", "fields": [{"name": "a", "type": "strng"}]}'
            },
            "not a valid Avro",
        ),
        (
            "a.json",
            {"a_json": '{"properties": {"a": {"minimum": "x"}}}'},
            "a.json:1:34: This is not a valid JSON Schema",
        ),
        (
            "a.json",
            {"a_json": '{"properties": {"a": {"$ref": "http://example.com/a"}}}'},
            "network",
        ),
        ("a.proto", {"a_proto": "message A {\n int32 = 1; }"}, "a.proto:2:.*Invalid Protobuf"),
        ("a.proto", {"a_proto": "message A {} message B {}"}, "which message"),
    ],
)
def test_bad_references(tmp_path, reference, beside, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, f"schema_ref: {reference}", **beside)


def test_a_link_cannot_lead_out_of_the_project(tmp_path):
    (tmp_path / "outside.avsc").write_text(json.dumps(AVRO))
    (inside := tmp_path / "project").mkdir()
    (inside / ".a.avsc").symlink_to(tmp_path / "outside.avsc")
    with pytest.raises(InputError, match="outside the project"):
        read(inside, "schema_ref: .a.avsc")
