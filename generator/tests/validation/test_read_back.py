"""What Accord writes, it reads back to the same values without an option."""

import json
import random

import openpyxl
import pytest

FLAT = pytest.mark.parametrize("kind", ["csv", "tsv", "xlsx"])


def rows_of(workspace, name, *flags, code=0):
    workspace.accord("validate", "orders.yml", name, "--valid", "out.json", *flags, code=code)
    return [tuple(row.values()) for row in json.loads(workspace.text("out.json"))]


def verdict(workspace, *arguments):
    rules = workspace.json("validate", "orders.yml", *arguments, code=1)["rules"]
    return {rule["id"]: rule["failures"] for rule in rules if rule["failures"]}


@FLAT
def test_a_mended_row_keeps_the_values_that_other_rows_settled(workspace, load, kind):
    load("schema: [{name: id, type: integer}, {name: x, type: 'decimal(10,3)'}, {name: d, type: date}]")  # fmt: skip
    workspace.write({"a.csv": "id;x;d\n1;2,5;31/03/2026\ny;1.500;04/03/2026\ny;1,125;\n"})
    assert verdict(workspace, "a.csv", "--rejected", f"r.{kind}") == {"id.type": 2}
    if kind == "xlsx":
        book = openpyxl.load_workbook(workspace.root / "r.xlsx")
        book.active["A2"] = book.active["A3"] = 2
        book.save(workspace.root / "r.xlsx")
    else:
        workspace.write({f"r.{kind}": workspace.text(f"r.{kind}").replace("\ny", "\n2")})
    assert rows_of(workspace, f"r.{kind}") == [(2, 1500, "2026-03-04"), (2, 1.125, None)]


@FLAT
def test_a_value_that_breaks_its_type_still_breaks_it(workspace, load, kind):
    load("schema: [{name: id, type: bigint}, {name: x, type: 'decimal(6,2)'}, {name: d, type: date}]")  # fmt: skip
    rows = "id;x;d\n1;2,5;31/03/2026\n1,125;1,239;04/03/2026 10:00\n1.23457E+12;;31.02.2026\n"
    first = verdict(workspace.write({"a.csv": rows}), "a.csv", "--decimal", ",", "--rejected", f"r.{kind}")  # fmt: skip
    assert verdict(workspace, f"r.{kind}") == first == {"id.type": 2, "x.type": 1, "d.type": 2}


@pytest.mark.parametrize("kind", ["csv", "tsv"])
@pytest.mark.parametrize("seed", range(8))
def test_random_valid_rows(workspace, load, kind, seed):
    draw = random.Random(seed)
    pieces = ["\\N", "NA", "\\t", "\\\\", *draw.sample(["\\", '"', " ", "\t", "\n", "\r", ",", ";"], 3)]  # fmt: skip
    types = {"a": "text", "b": "text", "x": "decimal(6,3)"}
    names = list(types)[: 1 + seed % 3]
    load(json.dumps({"schema": [{"name": name, "type": types[name]} for name in names]}))

    def value(name):
        text = "".join(draw.choices(pieces, k=draw.randint(1, 3)))
        return None if draw.random() < 0.3 else draw.choice([1.125, 1.5, 980]) if name == "x" else text  # fmt: skip

    rows = [tuple(map(value, names)) for _ in range(draw.choice([2, 4, 30]))] + [(None,) * len(names)]  # fmt: skip
    workspace.write({"a.json": json.dumps([dict(zip(names, row, strict=True)) for row in rows])})
    workspace.accord("validate", "orders.yml", "a.json", "--valid", f"v.{kind}")
    assert rows_of(workspace, f"v.{kind}") == rows


@FLAT
@pytest.mark.parametrize("text", ["\\N", "C:\\temp"])
def test_a_sample(workspace, load, kind, text):
    columns = [{"name": "t", "type": "text", "enum": [text]}, {"name": "x", "type": "decimal(6,3)", "enum": [1.5, 980]}]  # fmt: skip
    load(json.dumps({"schema": [column | {"nullable": False} for column in columns]}))
    workspace.accord("sample", "orders.yml", "--rows", 20, "--output", f"s.{kind}")
    assert set(rows_of(workspace, f"s.{kind}")) == {(text, 1.5), (text, 980)}
