"""What only pandas or Polars does to rows, and how their values are shown."""

from datetime import date, timedelta
from decimal import Decimal
from uuid import UUID

import numpy
import pandas
import polars
import pyarrow
import pytest

import accord
from data_forms import broken

pytestmark = pytest.mark.filterwarnings("ignore:The default 'epoch' date format")


def examples(result):
    return {rule.id: [e.value for e in rule.examples] for rule in result.rules if rule.examples}


@pytest.mark.parametrize("null", [float("nan"), numpy.float32("nan"), pandas.NaT, pandas.NA])
def test_pandas_ways_to_write_null(load, null):
    contract = load("""
        schema:
          - {name: a, type: integer, nullable: false}
          - {name: b, type: string, enum: [x]}
          - {name: c, type: date}
          - {name: d, pattern: '^x'}
    """)
    record = dict.fromkeys("abcd", null)
    assert [violation.rule for violation in contract.violations(record)] == ["a.not_null"]
    assert broken(contract.validate([record])) == {"a.not_null": 1}


def test_nan_is_a_value_in_a_float_column_that_has_none_too(load):
    contract, nan = load("schema: [{name: a, type: double, min: 0}]"), {"a": float("nan")}
    assert broken(contract.validate([nan, {"a": 1.0}])) == {}
    assert broken(contract.validate([nan, {"a": None}])) == {"a.range": 1}
    assert broken(contract.validate([{"a": "NaN"}])) == {"a.range": 1}
    assert [violation.rule for violation in contract.violations(nan)] == ["a.range"]


def test_types_that_only_pandas_has(load, tmp_path):
    months = pandas.PeriodIndex(["2026-01", None], freq="M")
    frame = pandas.DataFrame({"id": [1, 0], "month": months, "bin": pandas.cut([1, 5], 2)})
    frame.drop(columns="bin").to_parquet(path := tmp_path / "a.parquet")
    odd = frame.assign(id=pandas.arrays.SparseArray([1, 0]), wave=[1j, 2j])
    unlisted = load("schema: [{name: id, type: integer, min: 1}]")
    for data in (frame, odd, frame.to_dict("records"), path):
        assert broken(unlisted.validate(data)) == {"id.range": 1}

    listed = load("schema: [{name: month, type: string, enum: [2026-01], nullable: false}]")
    for data in (frame, frame.to_dict("records")):
        assert broken(listed.validate(data)) == {"month.not_null": 1}
    with pytest.raises(accord.DataError, match="month is a pandas Period"):
        listed.validate(path)


def test_types_that_only_polars_has(load):
    contract = load("schema: [{name: a, type: uuid}, {name: b, type: bigint}]")
    types = {"a": polars.Object, "b": polars.Int128}
    frame = polars.DataFrame({"a": [UUID(int=1), "x"], "b": [1, 2**70]}, types)
    assert broken(contract.validate(frame)) == {"a.type": 1, "b.type": 1}


def test_only_row_numbers_pass_for_an_index(workspace, load):
    contract = load("model: orders\nschema: [{name: a}]")
    workspace.write(
        {"a.csv": ",a\n0,x\n7,y\n", "b.csv": ",a\n0,x\nAda,y\n", "c.csv": "a,,b\nx,1,\n"}
    )
    found = [broken(contract.validate(workspace.root / f"{name}.csv")) for name in "abc"]
    assert found == [{}, {"schema": 1}, {"schema": 2}]


def test_nat_in_seconds(load, tmp_path):
    contract = load("""
        schema:
          - {name: a, type: interval, nullable: false}
          - {name: b, type: timestamptz, nullable: false}
    """)
    types = {"a": "timedelta64[s]", "b": "datetime64[s, UTC]"}
    frame = pandas.DataFrame({name: pandas.array([0, None], kind) for name, kind in types.items()})
    frame.to_feather(tmp_path / "a.feather")
    for data in (frame, pyarrow.Table.from_pandas(frame), tmp_path / "a.feather"):
        assert broken(contract.validate(data)) == {"a.not_null": 1, "b.not_null": 1}


def test_an_index_that_parquet_does_not_store_is_named(load, tmp_path):
    frame = pandas.DataFrame({"a": [1, 2]}, pandas.RangeIndex(1, 3, name="id"))
    frame.to_parquet(tmp_path / "a.parquet")
    with pytest.raises(accord.DataError, match=r"id was a pandas index.*reset_index"):
        load("schema: [{name: id}, {name: a}]").validate(tmp_path / "a.parquet")


def test_durations_inside_lists_and_structs(load, tmp_path):
    contract = load("""
        schema:
          - {name: a, type: array, items: {type: struct, fields: [{name: b, type: interval}]}}
          - {name: c, type: struct, fields: [{name: d, type: bigint}, {name: e, type: bigint}]}
    """)
    frame = polars.DataFrame(
        {"a": [[{"b": timedelta(1)}], None], "c": [{"d": timedelta(1), "e": 1}, None]}
    )
    frame.write_parquet(tmp_path / "a.parquet")
    for data in (frame, tmp_path / "a.parquet"):
        assert broken(contract.validate(data)) == {"c.d.type": 1}


@pytest.mark.parametrize("schema", ["[{name: a}]", "[{name: a, type: integer, min: 1}]"])
@pytest.mark.parametrize(
    ("orient", "said"),
    [
        ("columns", "orient='records'"),
        ("index", "orient='records'"),
        ("split", "orient='records'"),
        ("table", "lie under 'data'"),
        ("values", "not an object"),
    ],
)
def test_other_layouts_of_json_never_pass(workspace, schema, orient, said):
    text = pandas.DataFrame({"a": [1, 0]}).to_json(orient=orient)
    workspace.write({"orders.yml": f"schema: {schema}", "a.json": text})
    found = workspace.accord("validate", "orders.yml", "a.json", code=None)
    assert (found.exit_code != 0, said in found.output) == (True, True), found.output


def test_a_lone_record_of_structs_is_a_record(workspace, load):
    contract = load("schema: [{name: a, type: struct, fields: [{name: b, type: integer, min: 1}]}]")
    workspace.write({"a.json": '{"a": {"b": 0}}'})
    assert broken(contract.validate(workspace.root / "a.json")) == {"a.b.range": 1}


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("date", date(1970, 1, 2)),
        ("timestamp", pandas.Timestamp("2026-03-04 01:02:03.456")),
        ("interval", timedelta(seconds=5)),
    ],
)
def test_milliseconds_are_refused_by_name(load, tmp_path, kind, value):
    pandas.DataFrame({"a": [value, None]}).to_json(tmp_path / "a.json", orient="records")
    with pytest.raises(accord.DataError, match=r"a holds only numbers.*date_format='iso'"):
        load(f"schema: [{{name: a, type: {kind}}}]").validate(tmp_path / "a.json")


def test_a_list_as_python_prints_it_is_named(load, tmp_path):
    pandas.DataFrame({"a": [["x"]]}).to_csv(tmp_path / "a.csv", index=False)
    result = load("schema: [{name: a, type: 'string[]'}]").validate(tmp_path / "a.csv")
    assert "as Python prints them. Write them as JSON" in str(result)


def test_a_damaged_feather_file_is_refused(orders, tmp_path):
    polars.DataFrame({"id": [1]}).write_ipc(path := tmp_path / "a.feather")
    for content in (path.read_bytes()[:-20], b""):
        path.write_bytes(content)
        with pytest.raises(accord.DataError, match="can't be read as a Feather file"):
            orders.validate(path)


def test_a_value_of_another_type_shows_as_itself(load):
    contract = load("""
        schema:
          - {name: a, type: "decimal(6,2)"}
          - {name: b, type: string}
          - {name: c, type: integer}
    """)
    record = {"a": Decimal("1.234"), "b": Decimal("1.234"), "c": date(2026, 3, 4)}
    shown = {"a.type": ["1.234"], "b.type": ["1.234"], "c.type": ["2026-03-04"]}
    for data in ([record], pandas.DataFrame([record]), polars.DataFrame([record])):
        assert examples(contract.validate(data)) == shown


def test_a_repeated_key_of_two_columns_shows_its_values(load):
    contract = load("""
        schema: [{name: a}, {name: b}, {name: c, classification: pii}, {name: d, classification: pii}]
        quality:
          - {name: open, check: unique, fields: [a, b]}
          - {name: half, check: unique, fields: [a, c]}
          - {name: shut, check: unique, fields: [c, d]}
    """)
    result = contract.validate([{"a": 7, "b": "x", "c": "secret", "d": "secret"}] * 2)
    assert examples(result) == {
        "open": ["(7, x)"] * 2,
        "half": ["(7, (withheld))"] * 2,
        "shut": [None] * 2,
    }
