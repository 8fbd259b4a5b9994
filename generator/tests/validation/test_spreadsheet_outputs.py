"""Files that are opened in a spreadsheet keep text as text, and read back to the same verdict."""

import csv
import io
import json
import random
from datetime import datetime, time

import openpyxl
import pytest

from accord.validation import workbook_output

FORMULAS = ["=1+1", "+A1", "-1+1", "@SUM(A1)", "\t=1", " =1", "'=1", "-"]
HARMLESS = ["-1", "+1.5", "-1,5", "-1e5", "'a", "a=1"]


def validate(workspace, *arguments, code=0):
    said = workspace.json("validate", "orders.yml", *arguments, code=code)
    return {rule["id"]: rule["failures"] for rule in said["rules"]}


@pytest.mark.parametrize(("kind", "separator"), [("csv", ","), ("tsv", "\t")])
def test_rejected_rows_run_no_formula_and_valid_rows_are_exact(workspace, load, kind, separator):
    texts = [*FORMULAS, *HARMLESS]
    columns = [{"name": "v", "type": "integer", "min": 0}, {"name": "@t", "enum": texts}]
    load(json.dumps({"schema": columns}))
    rows = [{"v": v, "@t": text} for v in (1, -1) for text in texts]
    workspace.write({"a.json": json.dumps(rows)})
    outputs = ("--valid", f"good.{kind}", "--rejected", f"bad.{kind}")
    verdict = validate(workspace, "a.json", *outputs, code=1)

    def column(name, place):
        return [row[place] for row in csv.reader(io.StringIO(workspace.text(name)), delimiter=separator)]  # fmt: skip

    assert column(f"good.{kind}", 1) == ["@t", *texts]
    assert column(f"bad.{kind}", 1) == [*(f"'{text}" for text in ["@t", *FORMULAS]), *HARMLESS]
    assert set(column(f"bad.{kind}", 0)) == {"v", "-1"}
    assert validate(workspace, f"bad.{kind}", "--rejected", f"again.{kind}", code=1) == verdict
    assert workspace.text(f"again.{kind}") == workspace.text(f"bad.{kind}")


CELLS = [
    ("text", "=1+1", "=1+1"),
    ("text", "007", "007"),
    ("bigint", 10**15 - 1, 10**15 - 1),
    ("bigint", 2**53 + 1, str(2**53 + 1)),
    ("decimal(30,10)", "1.5", 1.5),
    ("decimal(30,10)", "1234567.0123456789", "1234567.0123456789"),
    ("double", 0.1 + 0.2, "0.30000000000000004"),
    ("double", "NaN", "nan"),
    ("boolean", False, False),
    ("date", "2026-03-04", datetime(2026, 3, 4)),
    ("date", "1899-12-31", "1899-12-31"),
    ("time", "00:00:00", time(0, 0)),
    ("timestamp", "2026-03-04 05:06:07", datetime(2026, 3, 4, 5, 6, 7)),
    ("timestamp", "2026-03-04 05:06:07.123456", "2026-03-04 05:06:07.123456"),
    ("timestamptz", "2026-03-04 05:06:07+01:00", "2026-03-04 04:06:07+00"),
    ("array<integer>", [1, 2], "[1,2]"),
]


def assert_a_workbook_keeps(workspace, load, types, rows):
    load(json.dumps({"schema": [{"name": f"={n}", "type": t} for n, t in enumerate(types)]}))
    records = [{f"={n}": value for n, value in enumerate(row)} for row in rows]
    workspace.write({"a.json": json.dumps(records)})
    validate(workspace, "a.json", "--valid", "good.xlsx")
    validate(workspace, "a.json", "--valid", "direct.jsonl")
    validate(workspace, "good.xlsx", "--valid", "by_workbook.jsonl")
    assert workspace.text("by_workbook.jsonl") == workspace.text("direct.jsonl")


def test_a_value_is_a_cell_of_its_type_only_if_the_cell_holds_it_exactly(workspace, load):
    types, given, stored = zip(*CELLS, strict=True)
    assert_a_workbook_keeps(workspace, load, types, [given])
    header, cells = openpyxl.load_workbook(workspace.root / "good.xlsx").active
    assert tuple(cell.value for cell in cells) == stored
    assert "f" not in {cell.data_type for cell in (*header, *cells)}


def test_random_values_come_back_from_a_workbook(workspace, load):
    draw = random.Random(1)
    pieces = ["=", "'", " ", "\n", "\r", "\x01", "<r>", "</r>", "&", "_x000D_", "_x0041_", "é", "😀", "1", "#N/A"]  # fmt: skip

    def row():
        number = draw.randrange(-(10 ** (digits := draw.randrange(1, 19))), 10**digits)
        moment = datetime.fromordinal(draw.randrange(690_000, 3_000_000))
        moment = moment.replace(hour=draw.randrange(24), second=draw.randrange(60))
        text = "".join(draw.choices(pieces, k=draw.randrange(1, 4)))
        return text, number, f"{number}e-3", number * 10.0 ** draw.randrange(-30, 30), str(moment), str(moment.time())  # fmt: skip

    types = "text bigint decimal(25,3) double timestamp time".split()
    assert_a_workbook_keeps(workspace, load, types, [row() for _ in range(1500)])


def test_rejected_rows_in_a_workbook_break_the_same_rules(workspace, orders):
    rows = "id,code,note,amount,day,paid\n1,7,=1+1,1.50,,\n2,007,,1.239,x,\n3,007,,-1,,maybe\n"
    verdict = validate(workspace.write({"a.csv": rows}), "a.csv", "--rejected", "bad.xlsx", code=1)
    assert validate(workspace, "bad.xlsx", code=1) == verdict
    cell = openpyxl.load_workbook(workspace.root / "bad.xlsx").active["C2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_what_a_sheet_cannot_hold_is_refused_and_nothing_is_written(workspace, load, monkeypatch):
    load("schema: [{name: v, type: text}]")
    command = (
        "validate",
        "orders.yml",
        "a.csv",
        "--valid",
        "out/a.xlsx",
        "--rejected",
        "out/b.csv",
    )
    workspace.write({"a.csv": "v\na\n" + "😀" * 16_384})
    assert "A value of v is over the 32,767" in workspace.accord(*command, code=2).output
    monkeypatch.setattr(workbook_output, "_MOST_ROWS", 1)
    assert "It would have 2 rows" in workspace.accord(*command, code=2).output
    assert not (workspace.root / "out").exists()


def test_a_sample_as_a_workbook(workspace, load):
    load("schema: [{name: v, enum: ['=1+1']}, {name: n, type: integer}, {name: l, type: 'array<text>'}]")  # fmt: skip
    workspace.accord("sample", "orders.yml", "--rows", 5, "--output", "a.xlsx")
    assert workspace.json("validate", "orders.yml", "a.xlsx")["rows"] == 5
    workspace.accord("sample", "orders.yml", "--rows", 5, "--output", "a.xlsx", "--breaking", "n.type")  # fmt: skip
    assert validate(workspace, "a.xlsx", code=1)["n.type"]
