"""What published contracts and schemas do: each is read as meant, or gets one clear message."""

import json

import pytest
import yaml


def exported(workspace, files, name):
    texts = {
        key: text if isinstance(text, str) else json.dumps(text) for key, text in files.items()
    }
    return workspace.write(texts).json("export", name, "--to", "accord")


def columns(contract):
    return {column.pop("name"): column for column in contract["schema"]}


def record(name, *fields, **more):
    return {
        "type": "record",
        "name": name,
        "fields": [{"name": n, "type": t} for n, t in fields],
        **more,
    }


def enum(name, *symbols, **more):
    return {"type": "enum", "name": name, "symbols": symbols, **more}


def odcs(*properties):
    table = {"name": "orders", "properties": list(properties)}
    return yaml.safe_dump({"apiVersion": "v3.1.0", "kind": "DataContract", "schema": [table]})


def test_avro_names_count_in_full(workspace):
    schema = record(
        "Order",
        ("a", enum("Status", "OPEN")),
        ("b", enum("pay.Status", "PAID")),
        ("c", "Status"),
        ("d", "pay.Status"),
        ("e", record("Refund", ("f", "Status"), namespace="pay")),
        ("g", {"type": "map", "values": enum("Kind", "BIG")}),
        ("h", "Kind"),
        namespace="order",
    )
    found = columns(exported(workspace, {"o.avsc": schema}, "o.avsc"))
    assert [found[name]["enum"] for name in "abcdh"] == [
        ["OPEN"],
        ["PAID"],
        ["OPEN"],
        ["PAID"],
        ["BIG"],
    ]
    assert found["e"]["fields"][0]["enum"] == ["PAID"]


def test_avro_with_siblings_comments_or_a_list_of_types(workspace):
    order = json.dumps(
        record("Order", ("state", "State"), namespace="shop", doc="See http://a.example"), indent=1
    )
    files = {"c/order.avsc": "// Licence\n" + order.replace("\n", " /* why */ // how\n", 1), "c/s.avsc": enum("shop.State", "A")}  # fmt: skip
    contract = exported(workspace, files, "c/order.avsc")
    assert (columns(contract)["state"]["enum"], contract["description"]) == (
        ["A"],
        "See http://a.example",
    )
    assert [c["name"] for c in workspace.json("lint", "c")["contracts"]] == ["order"]
    listed = [enum("State", "B"), record("Order", ("state", "State"))]
    assert columns(exported(workspace, {"l.avsc": listed}, "l.avsc"))["state"]["enum"] == ["B"]


@pytest.mark.parametrize(
    ("stated", "column", "rules"),
    [
        ({"logicalType": "integer", "nullable": False}, {"nullable": False}, []),
        ({"logicalType": "integer", "isNullable": False}, {"nullable": False}, []),
        ({"logicalType": "integer", "nullable": True}, {}, []),
        ({"logicalType": "string", "maxLength": 3}, {"max_length": 3}, []),
        ({"logicalType": "string", "logicalTypeOptions": {"format": "yyyy-MM-dd"}}, {"format": "date"}, []),
        ({"logicalType": "string", "logicalTypeOptions": {"format": "HH.mm"}}, {},
         [{"check": "pattern", "pattern": r"^([01][0-9]|2[0-3])\.[0-5][0-9]$"}]),
        ({"logicalType": "date", "logicalTypeOptions": {"format": "dd/MM/yyyy", "minimum": "01/02/2020"}},
         {"min": "2020-02-01", "x-format": "dd/MM/yyyy"}, []),
        ({"logicalType": "number", "quality": [{"metric": "missingValues", "arguments": {"missingValues": [None, ""]}, "mustBe": 0}]},
         {}, [{"check": "count", "of": "nulls", "min": 0, "max": 0}]),
        ({"logicalType": "number", "quality": [{"metric": "missingValues", "arguments": {"missingValues": ["N/A", -1]}, "mustBe": 0}]},
         {}, [{"check": "count", "of": "missing", "values": [-1], "min": 0, "max": 0}]),
        ({"logicalType": "string", "quality": [{"metric": "invalidValues", "arguments": {"format": "email"}, "mustBeLessThan": 3}]},
         {}, [{"check": "format", "format": "email", "tolerance": 2}]),
        ({"logicalType": "number", "quality": [{"metric": "invalidValues", "arguments": {"minimum": 1}, "mustBe": 0}]},
         {}, [{"check": "range", "min": 1}]),
    ],
)  # fmt: skip
def test_an_odcs_property(workspace, stated, column, rules):
    contract = exported(workspace, {"o.yml": odcs({"name": "a", **stated})}, "o.yml")
    assert columns(contract)["a"] | {"type": None} == column | {"type": None}
    assert contract.get("quality", []) == [rule | {"field": "a"} for rule in rules]


def test_a_type_in_angle_brackets_is_translated_or_refused(workspace):
    contract = odcs({"name": "a", "physicalType": "STRUCT<w:DOUBLE>"})
    workspace.write({"contracts/o.yml": contract, "models/orders.sql": ""}).accord("generate")
    assert workspace.entry("models/orders.yml")["columns"][0]["data_type"] == "STRUCT(w DOUBLE)"
    (error,) = workspace.errors("generate", "--adapter", "postgres")
    assert "PostgreSQL has no type `STRUCT<w:DOUBLE>`" in error


def test_json_schema_with_several_types_a_root_reference_and_a_version_for_a_name(workspace):
    tags = {"type": ["array", "string"], "items": {"type": "string"}, "minLength": 1}
    parcel = {
        "properties": {"tags": tags, "n": {"type": ["integer", "number"]}},
        "additionalProperties": False,
    }
    files = {
        "parcel/1.0.0.json": {"$ref": "#/definitions/parcel", "definitions": {"parcel": parcel}}
    }
    contract = exported(workspace, files, "parcel/1.0.0.json")
    assert (contract["name"], contract["version"], contract["enforcement"]) == ("parcel", "1.0.0", {"columns": "closed"})  # fmt: skip
    assert columns(contract) == {"tags": {}, "n": {"type": "number"}}
    assert [rule["check"] for rule in contract["quality"]] == ["external"] * 2
    for more, choice in (("", "closed"), ("enforcement: {columns: open}", "open")):
        referring = exported(
            workspace, {"c.yml": f"schema_ref: parcel/1.0.0.json\n{more}"}, "c.yml"
        )
        assert referring["enforcement"] == {"columns": choice}


def test_protobuf_by_itself_and_with_googles_files(workspace):
    files = {
        "order.proto": 'syntax = "proto3"; import "google/type/money.proto"; import "google/api/x.proto";\nmessage Order { google.type.Money price = 1; }',
        "google/type/money.proto": 'syntax = "proto3"; package google.type; message Money { int64 units = 1; }',
    }
    assert columns(exported(workspace, files, "order.proto"))["price"]["fields"] == [{"name": "units", "type": "bigint"}]  # fmt: skip
    assert workspace.json("lint", "order.proto")["contracts"] == [
        {"name": "order", "file": "order.proto"}
    ]


def test_rules_under_validation_and_quality(workspace):
    text = "schema: [{name: id}]\nvalidation: {quality: {null_rate_id: 0.0}}"
    assert exported(workspace, {"c.yml": text}, "c.yml")["quality"][0]["check"] == "null_ratio"


@pytest.mark.parametrize(("name", "test"), [("", "id_not_null"), ("name: has_id, ", "has_id")])
def test_a_rule_that_is_stated_twice_is_one_test(workspace, name, test):
    contract = f"schema_ref: o.avsc\nquality: [{{{name}check: not_null, field: id}}]"
    workspace.write({"contracts/o.avsc": json.dumps(record("O", ("id", "int"))), "contracts/orders.yml": contract})  # fmt: skip
    assert workspace.write({"models/orders.sql": ""}).json("generate", "--strict")["tests"] == 1
    enforced = [
        clause
        for clause in workspace.clauses("orders").values()
        if test in str(clause["enforced_by"])
    ]
    assert len(enforced) == 2


CHAIN = {"$defs": {f"d{n}": {"$ref": f"#/$defs/d{n + 1}"} for n in range(2000)} | {"d2000": {}}, "properties": {"a": {"$ref": "#/$defs/d0"}}}  # fmt: skip


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("c.yml", "dataset: a/b\ncolumns: [{name: id, data_type: int, checks: [{missing: }]}]\nchecks: [{schema: }]", "Soda"),
        ("c.yml", "checks for orders:\n  - row_count > 0", "Soda"),
        ("c.yml", "version: 2\nmodels: [{name: orders}]", "dbt's own YAML"),
        ("c.avsc", json.dumps(enum("State", "A")), "an Avro enum"),
        ("c.avsc", json.dumps(record("A", ("b", "Lost"))), "`Lost` is not defined"),
        ("c.yml", "schema: [{name: a, maximun: 3}]", "Did you mean `maximum`?"),
        ("c.yml", "schema:\n<<<<<<< HEAD\n  - a: 1\n=======\n", "merge conflict"),
        ("c.yml", f"schema: [{{name: a}}]\nmeta: [&a {'x' * 20_000}{', *a' * 40_000}]", "Aliases expand past the limit"),
        ("c.json", json.dumps(CHAIN), "more than 100 schemas in a row"),
    ],
    ids=lambda value: value[:20],
)  # fmt: skip
def test_one_message_names_the_cause(workspace, name, text, said):
    (error,) = workspace.write({name: text}).errors("lint", name)
    assert said in error
