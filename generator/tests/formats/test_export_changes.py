"""A change that the gate lets by is compatible for the format's own checker, or the export says why not."""

import json
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from export_judges import protobuf_class
from registry_servers import avro_problems

BASE = """name: orders
version: 1.0.0
changes: {compatibility: MODE}
schema:
  - {name: order id, type: integer, nullable: false}
  - {name: state, type: varchar(9), enum: [a, b]}
  - {name: amount, type: "decimal(8,2)", min: 0, nullable: false}
  - {name: note, type: string}
  - {name: to, type: struct, fields: [{name: zip, type: string}]}
"""
STATE = "  - {name: state"
EDITS = [
    (STATE, "  - {name: order_id, type: date}\n" + STATE),
    (STATE, "  - {name: n, type: integer, nullable: false, default: 0}\n" + STATE),
    (STATE, "  - {name: n, type: date, nullable: false, default: 2030-01-01}\n" + STATE),
    (STATE, "  - {name: n, type: integer, nullable: false}\n" + STATE),
    ("[{name: zip", "[{name: city, type: string, enum: [x]}, {name: zip"),
    ("[a, b]", "[c, a, b]"),
    ("[a, b]", "[a, b, in-transit]"),
    ("[a, b]", "[b]"),
    (", enum: [a, b]", ""),
    ("note, type: string", "note, type: string, enum: [x]"),
    ("note, type: string", "note, type: string, nullable: false"),
    ("note, type: string", "note, type: string, deprecated: true, description: Old."),
    ("min: 0, nullable: false", "min: -1"),
    ("(8,2)", "(10,2)"),
]
BUF = Path(sys.executable).with_name("buf")
BUF_RULES = json.dumps({"version": "v2", "breaking": {"use": ["WIRE_JSON"]}})


def exported(workspace, contract, to, file, *options):
    result = workspace.accord("export", contract, "--to", to, *options)
    workspace.write({file: result.stdout.encode()})
    return result.stdout, "is not compatible with" in result.stderr


def takes_rows(workspace, schema, contract):
    lines = workspace.accord("sample", contract, "--rows", 30).stdout.splitlines()
    return all(map(jsonschema.Draft7Validator(json.loads(schema)).is_valid, map(json.loads, lines)))


@pytest.mark.long
@pytest.mark.parametrize("mode", ["backward", "forward", "full"])
def test_changes_that_pass_the_gate(workspace, mode):
    old, outcomes = BASE.replace("MODE", mode), []
    for edit in EDITS:
        workspace.write({"a.yml": old, "b.yml": old.replace(*edit).replace("1.0.0", "1.1.0")})
        if workspace.accord("diff", "a.yml", "b.yml", code=None).exit_code:
            continue
        for to, file in (("avro", "o.avsc"), ("protobuf", "o.proto"), ("json-schema", "o.json")):
            before, _ = exported(workspace, "a.yml", to, f"old/{file}")
            after, warns = exported(
                workspace, "b.yml", to, f"new/{file}", "--previous", f"old/{file}"
            )
            if to == "avro":
                assert warns == bool(avro_problems(mode.upper(), before, after)), edit
            elif to == "protobuf":
                for side in ("old", "new"):
                    build = [BUF, "build", side, "-o", f"{side}.binpb"]
                    subprocess.run(build, cwd=workspace.root, check=True)
                command = [BUF, "breaking", "new.binpb", "--against", "old.binpb"]
                command += ["--config", BUF_RULES]
                done = subprocess.run(command, cwd=workspace.root, capture_output=True, text=True)
                assert warns == bool(done.returncode), (edit, done.stdout, done.stderr)
            elif not warns:
                assert mode == "forward" or takes_rows(workspace, after, "a.yml"), edit
                assert mode == "backward" or takes_rows(workspace, before, "b.yml"), edit
            outcomes.append(warns)
    assert outcomes.count(False) > outcomes.count(True) >= (mode != "forward")


def test_protobuf_keeps_its_numbers_and_reserves_those_that_went(workspace):
    def fields(contract, *options):
        workspace.write({"c.yml": contract.replace("MODE", "backward")})
        text, _ = exported(workspace, "c.yml", "protobuf", "o.proto", *options)
        return [line.strip() for line in text.partition("message Orders")[2].splitlines()]

    fields(BASE)
    changed = BASE.replace("[a, b]", "[c, b]").replace("note", "memo")
    second = fields(changed, "--previous", "o.proto")
    kept = ["reserved 1;", 'reserved "STATE_A";', "STATE_C = 3;", "STATE_B = 2;", "reserved 4;"]
    kept += ['reserved "note";', "optional string memo = 6;", "To to = 5;"]
    assert [line for line in kept if line not in second] == []
    assert fields(changed, "--previous", "o.proto") == second
    third = fields(BASE, "--previous", "o.proto")
    assert {"reserved 4, 6;", 'reserved "memo";', "optional string note = 7;"} <= set(third)


def test_a_column_is_added_to_a_json_schema_only_if_it_is_closed(workspace):
    for enforcement, is_refused in (("", True), ("enforcement: {columns: closed}\n", False)):
        old = enforcement + BASE.replace("MODE", "backward")
        workspace.write({"a.yml": old, "b.yml": old.replace(*EDITS[0])})
        exported(workspace, "a.yml", "json-schema", "o.json")
        again = exported(workspace, "b.yml", "json-schema", "n.json", "--previous", "o.json")
        assert again[1] == is_refused


def test_a_new_column_takes_nothing_from_one_that_went(workspace):
    workspace.write(
        {"a.yml": "schema: {price €: timestamp}", "b.yml": "schema: {price $: timestamp}"}
    )
    exported(workspace, "a.yml", "protobuf", "o.proto")
    text, _ = exported(workspace, "b.yml", "protobuf", "n.proto", "--previous", "o.proto")
    assert "reserved 1;" in text and "price_2 = 2" in text

    exported(workspace, "a.yml", "avro", "o.avsc")
    workspace.write({"b.yml": "schema: {price €: timestamptz}"})
    assert "local-" not in exported(workspace, "b.yml", "avro", "n.avsc", "--previous", "o.avsc")[0]


def test_another_tools_file_is_continued_and_its_losses_are_named(workspace):
    old = 'syntax = "proto3"; package p; message T {St s = 1; St u = 2; uint32 n = 3;} enum St {A = 0; B = 1;}'
    columns = "[{name: s, type: string, enum: [A, B]}, {name: u, type: string, enum: [B]}, {name: n, type: bigint}]"
    workspace.write({"o.proto": old, "c.yml": f"schema: {columns}"})
    said = workspace.accord("export", "c.yml", "--to", "protobuf", "--previous", "o.proto", "--strict", code=1)  # fmt: skip
    assert protobuf_class(said.stdout, workspace.root).DESCRIPTOR.full_name == "p.T"
    for loss in ("the top-level enum `St`", "schema.u.enum", "schema.n.type"):
        assert loss in said.stderr

    bound = {"type": "number", "minimum": 0, "exclusiveMinimum": True}
    old = {"$schema": "http://json-schema.org/draft-04/schema#", "type": "object"}
    workspace.write(
        {"o.json": json.dumps(old | {"properties": {"n": bound, "s": {"type": "string"}}})}
    )
    workspace.write({"c.yml": workspace.accord("export", "o.json", "--to", "accord").stdout})
    said = workspace.accord("export", "c.yml", "--to", "json-schema", "--previous", "o.json")
    jsonschema.Draft7Validator.check_schema(json.loads(said.stdout))
    assert "schema.s.type: The previous schema's spelling stays" in said.stderr
