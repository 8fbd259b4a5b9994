"""`accord.load`, single records and frames, as a producer's code uses them."""

import enum
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import numpy
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest

import accord
from data_forms import broken

ID = "123e4567-e89b-12d3-a456-426614174000"
NOON = datetime(2026, 3, 4, 12)


class Status(str, enum.Enum):
    NEW = "new"


TYPES = {
    "smallint": ([1, -32768, 2.0, Decimal("3.00"), numpy.int64(4)], [32768, 1.5, "1", True, [1], float("inf")]),
    "bigint": ([2**63 - 1], [2**63, 10**400]),
    "decimal(6,2)": ([1, 1.23, "9999.99", Decimal("1.230"), "1e2"], [1.239, "1.239", 10000, "1,5", "", False, Decimal("NaN")]),
    "double": ([1, 0.5, float("inf"), "NaN", Decimal("0.1")], ["0.5", True]),
    "string": (["", "a\0b", Status.NEW, UUID(ID)], [1, True, b"a", ["a"], {"a": 1}, NOON]),
    "boolean": ([True, numpy.bool_(False)], [1, "true"]),
    "uuid": ([ID, ID.upper(), UUID(ID)], [ID[:-1], ID.replace("-", ""), 1]),
    "date": ([NOON.date(), "2024-02-29"], ["2023-02-29", "03/04/2026", NOON, 20260304, "epoch"]),
    "timestamp": ([NOON, date(2026, 3, 4), "2026-03-04T12:00:00Z", "2026-03-04 12:00"], ["2026-03-04T24:00", 1772625600]),
    "timestamptz": ([NOON.replace(tzinfo=timezone.utc), "2026-03-04T12:00:00.123456789+05:30"], ["noon"]),
    "time": ([NOON.time(), "12:00"], ["25:00", NOON]),
    "interval": ([timedelta(hours=1), "P1DT2H"], ["P", 5]),
    "binary": ([b"\xff", "/w=="], [5]),
    "json": ([{"a": [1]}, [], "text", 1], []),
}  # fmt: skip


@pytest.mark.parametrize("kind", TYPES)
def test_a_type_takes_objects_and_their_json_forms(load, kind):
    contract = load(f"schema: [{{name: a, type: '{kind}', nullable: false}}]")
    good, bad = TYPES[kind]
    records = [{"a": value} for value in (*good, *bad)]
    found = [[violation.rule for violation in contract.violations(r)] for r in records]
    assert found == [[]] * len(good) + [["a.type"]] * len(bad)
    assert broken(contract.validate(iter(records))) == ({"a.type": len(bad)} if bad else {})


@pytest.mark.parametrize(("zone", "midnight"), [("UTC", 1), ("Europe/Berlin", 0)])
def test_a_date_takes_midnight_in_its_columns_zone(load, zone, midnight):
    contract = load(f"schema: [{{name: a, type: date, timezone: {zone}, min: 2026-03-04}}]")
    for hour in (0, 1):
        records = [{"a": datetime(2026, 3, 4, hour, tzinfo=timezone(timedelta(hours=1)))}]
        expected = {} if hour == midnight else {"a.type": 1}
        assert [violation.rule for violation in contract.violations(records[0])] == list(expected)
        for data in (records, pandas.DataFrame(records)):
            assert broken(contract.validate(data)) == expected


def test_violations_read_well_and_withhold_personal_values(load):
    contract = load("""
        schema:
          - {name: id, type: integer, primary_key: true}
          - {name: amount, type: double, min: 0}
          - {name: status, type: string}
          - {name: email, type: string, format: email, classification: pii}
        quality:
          - {check: enum, field: status, values: [new], severity: warn}
          - {name: sane, check: expression, sql: amount < 100}
    """)
    record = {"amount": -2, "status": "a\nb", "email": "secret"}
    found = {str(v): (v.column, v.severity) for v in contract.violations(record)}
    assert found == {
        "id must be given, but is null or missing [id.not_null]": ("id", "error"),
        "amount must be at least 0, but is -2 [amount.range]": ("amount", "error"),
        "status must be one of new, but is 'a\\nb' [status.enum]": ("status", "warn"),
        "email must have the format email (its value is withheld) [email.format]": ("email", "error"),
    }  # fmt: skip
    assert set(contract.unchecked) == {"id.unique", "sane"}
    result = contract.validate([record, record | {"email": ["secret"]}])
    assert {"email.format", "email.type"} < set(broken(result))
    assert "secret" not in f"{result} {result!r}"


NESTED = """
    schema:
      - name: buyer
        type: struct
        fields:
          - {name: zip, type: string, nullable: false, pattern: '^[0-9]{5}$'}
          - {name: phone, type: string, max_length: 3, classification: pii}
      - name: lines
        type: array
        min_items: 1
        items: {type: struct, fields: [{name: units, type: integer, min: 1}]}
"""
BUYER = {"zip": "12345", "phone": "1"}
RECORDS = [
    ({"buyer": BUYER, "lines": [{"units": 1}]}, set()),
    ({"buyer": BUYER | {"zip": "1"}, "lines": []}, {"buyer.zip.pattern", "lines.items"}),
    ({"buyer": BUYER | {"zip": None}, "lines": None}, {"buyer.zip.not_null"}),
    ({"buyer": {"zip": "1", "phone": "secret"}, "lines": None}, {"buyer.zip.pattern", "buyer.phone.length"}),
    ({"buyer": None, "lines": [{"units": 0}, {"units": -1}]}, {"lines[].units.range"}),
    ({"buyer": [], "lines": [{"units": "1"}]}, {"buyer.type", "lines[].units.type"}),
]  # fmt: skip


@pytest.mark.parametrize(("record", "rules"), RECORDS)
def test_nested_records(load, record, rules):
    contract = load(NESTED)
    found = contract.violations(record)
    assert {violation.rule for violation in found} == rules
    assert "secret" not in str(found)
    for data in ([record], pyarrow.Table.from_pylist([record]), pandas.DataFrame([record])):
        result = contract.validate(data)
        assert broken(result) == dict.fromkeys(rules, 1)
        assert "secret" not in repr(result)


def test_keys_in_another_case_extra_keys_and_what_is_no_record(load):
    schema = (
        "schema: [{name: id, type: integer, min: 1}, {name: b, optional: true, nullable: false}]"
    )
    is_open, closed = load(schema), load(f"model: orders\n{schema}")
    assert [v.rule for v in is_open.violations({"ID": 0, "other": 1})] == ["id.range"]
    assert [v.rule for v in closed.violations({"id": 1, "other": 1})] == ["schema"]
    assert [v.rule for v in closed.violations({"id": 1, "b": None})] == ["b.not_null"]
    assert [v.rule for v in closed.violations([1])] == ["readable"]
    assert broken(closed.validate([{"id": 1, "other": 1}, None])) == {"readable": 1, "schema": 1}


def test_a_list_in_a_column_of_listed_texts(load):
    contract = load("schema: [{name: a, type: string, enum: [x]}, {name: b, nullable: false}]")
    assert [v.rule for v in contract.violations({"a": ["x"]})] == ["a.type", "b.not_null"]


def test_frames_as_people_have_them(load):
    contract = load(
        "schema: [{name: id, type: integer, min: 1}, {name: s, type: string, enum: [a]}]"
    )
    columns = {"id": [0, None, 2], "s": ["a", "b", None]}
    frame = pandas.DataFrame(columns)
    for data in (
        frame,
        frame.set_index("id"),
        frame.astype({"s": "category", "id": "Int64"}),
        polars.DataFrame(columns).lazy(),
        polars.DataFrame(columns, schema_overrides={"s": polars.Categorical}),
        pyarrow.table(columns).to_reader(),
    ):
        assert broken(contract.validate(data)) == {"id.range": 1, "s.enum": 1}
    mixed = pandas.DataFrame({"id": [1] * 3000 + ["x"], "s": "a"})
    assert broken(contract.validate(mixed)) == {"id.type": 1}
    with pytest.raises(accord.DataError, match="call `violations`"):
        contract.validate({"id": 1})


def test_a_pattern_takes_linear_time_or_is_listed_as_unchecked(load):
    contract = load("schema: [{name: a, pattern: '^(a+)+$'}, {name: b, pattern: '^(?!x)'}]")
    record = {"a": "a" * 5000 + "!", "b": "x"}
    assert [violation.rule for violation in contract.violations(record)] == ["a.pattern"]
    assert "RE2 can't run" in contract.unchecked["b.pattern"]
    assert contract.validate([record]).rules[-1].status == "skipped"


def test_names_that_differ_only_in_case_hide_no_value(workspace, orders):
    record = dict.fromkeys(("code", "note", "day", "paid")) | {"id": 1, "amount": 1, "Amount": -5}
    assert [violation.rule for violation in orders.violations(record)] == ["readable"]
    assert broken(orders.validate([record])) == {"readable": 1}
    table = pyarrow.Table.from_pylist([record])
    pyarrow.parquet.write_table(table, workspace.root / "a.parquet")
    for data in (table, polars.from_arrow(table), workspace.root / "a.parquet"):
        with pytest.raises(accord.DataError, match="Two columns are called `amount`"):
            orders.validate(data)


def test_the_insides_of_a_frame_keep_their_types(load):
    contract = load("""
        schema:
          - {name: a, type: struct, fields: [{name: b, type: "decimal(38,18)", max: 1}]}
          - {name: c, type: array, items: {type: string}}
          - {name: d, type: array, items: {type: interval}}
    """)
    record = {"a": {"B": Decimal("1.000000000000000001")}, "c": [date.min], "d": [timedelta(1)]}
    wanted = {"a.b.range": 1, "c[].type": 1}
    assert {violation.rule: 1 for violation in contract.violations(record)} == wanted
    assert broken(contract.validate(pyarrow.Table.from_pylist([record | {"rowid": "x"}]))) == wanted


def test_a_closed_object_inside_a_record_is_listed_as_unchecked(workspace):
    inner = {
        "type": "object",
        "properties": {"b": {"type": "string"}},
        "additionalProperties": False,
    }
    workspace.write({"a.json": json.dumps({"type": "object", "properties": {"a": inner}})})
    assert list(accord.load(workspace.root / "a.json").unchecked) == ["a.external"]


def test_threads_and_processes_share_a_contract(orders):
    def check(size):
        records = [{"id": number, "amount": -1} for number in range(size)]
        singly = sum(len(orders.violations(record)) for record in records)
        return singly, broken(orders.validate(records))["amount.range"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(check, range(1, 9))) == [(size, size) for size in range(1, 9)]
    assert pickle.loads(pickle.dumps(orders)).violations({})[0].rule == "id.not_null"


def test_load_says_what_is_wrong(workspace, load):
    with pytest.raises(accord.ContractError, match=r"orders.yml:1:\d+: .*integer"):
        load("schema: [{name: id, type: integr}]")
    with pytest.raises(accord.ContractError, match=r"none\.yml"):
        accord.load(workspace.root / "none.yml")
    with pytest.raises(accord.ContractError, match="several contracts"):
        load("name: a\nschema: [{name: x}]\n---\nname: b\nschema: [{name: y}]")
    assert accord.load(workspace.root / "orders.yml", name="b").name == "b"


def test_a_contract_in_another_format(workspace):
    schema = '{"type": "object", "properties": {"n": {"type": "integer", "maximum": 3}}}'
    contract = accord.load(workspace.write({"a.schema.json": schema}).root / "a.schema.json")
    assert [violation.rule for violation in contract.violations({"n": 4})] == ["n.range"]
