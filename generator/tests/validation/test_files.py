"""Files as people save them give a clean file's result, or a message that names the cause."""

import csv
import gzip
import io
import json
from datetime import date
from decimal import Decimal

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import accord
from data_forms import avro_file, broken, in_form

HEADER = "id,code,note,amount,day,paid\n"
CLEAN = HEADER + '1,007,"café, ""x""",1234.50,2026-03-04,true\n2,12,,-0.5,2026-12-31,false\n'
ROWS = [
    {"id": 1, "code": "007", "note": 'café, "x"', "amount": 1234.5, "day": "2026-03-04", "paid": True},
    {"id": 2, "code": "12", "note": None, "amount": -0.5, "day": "2026-12-31", "paid": False},
]  # fmt: skip
BROKEN = {"code.pattern": 1, "amount.range": 1}
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def separated(separator, **options):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, **options).writerows(csv.reader(io.StringIO(CLEAN)))
    return stream.getvalue()


def replaced(text=CLEAN, **pairs):
    for old, new in pairs.values():
        assert old in text
        text = text.replace(old, new)
    return text


def dated(first, second):
    return replaced(a=("2026-03-04", first), b=("2026-12-31", second))


HABITS = {
    "clean.csv": CLEAN,
    "semicolons.csv": separated(";"),
    "tabs.tsv": separated("\t"),
    "bars.txt": separated("|"),
    "all quoted [1].CSV": separated(",", quoting=csv.QUOTE_ALL),
    "mark.csv": "\ufeff" + CLEAN,
    "mark_and_quotes.csv": "\ufeff" + separated(";", quoting=csv.QUOTE_ALL),
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "doubled_cr.csv": CLEAN.replace("\n", "\r\r\n"),
    "mixed_ends.csv": CLEAN.replace("\n", "\r\n", 1),
    "no_last_end.csv": CLEAN.rstrip(),
    "header.csv": CLEAN.replace(HEADER, " ID , Code,NOTE ,Amount,Day,PAID\n"),
    "blank_rows.csv": "\n" + CLEAN.replace("\n", "\n\n,,,,,\n  \n"),
    "title.csv": "Orders, March\nMade on 4 March\n\n" + CLEAN,
    "padded_title.csv": "Orders,,,,,\n,,,,,\n" + CLEAN,
    "wrapped_title.csv": ',"Orders\nMarch"\r\n' + CLEAN.replace("\n", "\r\n"),
    "spaced.csv": separated("|").replace("|", ", "),
    "spaced_but_for_quotes.csv": separated("|").replace('|"', ',"').replace("|", ", "),
    "used_range.csv": CLEAN.replace("\n", "," * 40 + "\n"),
    "excel_hint.csv": "sep=;\n" + separated(";"),
    "blank_columns.csv": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "capitals.csv": replaced(a=("true", "TRUE"), b=("false", "False")),
    "yes_no.csv": replaced(a=("true", "yes"), b=("false", "no")),
    "padded_numbers.csv": replaced(a=("-0.5", " -0.5 "), b=("\n2,", "\n 2,")),
    "floats_for_wholes.csv": replaced(a=("\n2,", "\n2.0,")),
    "thousands.csv": replaced(a=("1234.50", '"1,234.50"')),
    "german.csv": replaced(separated(";"), a=("1234.50", "1.234,50"), b=("-0.5", "-0,5")),
    "french.csv": replaced(separated(";"), a=("1234.50", "1\u202f234,50"), b=("-0.5", "-0,5")),
    "day_first.csv": dated("04/03/2026", "31/12/2026"),
    "month_first.csv": dated("3/4/2026", "12/31/2026"),
    "dotted.csv": dated("04.03.2026", "31.12.2026"),
    "worded.csv": dated("4 Mar 2026", '"December 31, 2026"'),
    "padded_days.csv": dated(" 2026-03-04", "2026-12-31T00:00:00Z "),
    "midnight.csv": dated("2026-03-04 00:00:00", "2026/12/31 0:00"),
    "clean.jsonl": LINES,
    "windows.ndjson": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "other_keys.jsonl": LINES.replace('"id"', '"ID"', 1).replace('"note": null, ', ""),
    "array.json": json.dumps(ROWS, indent=2),
    "marked.json": "\ufeff" + json.dumps(ROWS),
    "lines.json": LINES,
}


def read_back(workspace, *arguments):
    """The broken rules, and every row as it was understood."""
    said = workspace.json("validate", "orders.yml", *arguments, code=1)
    workspace.write({"lax.yml": workspace.text("orders.yml").replace(", min: 0", "").replace("{3}", "+")})  # fmt: skip
    workspace.accord("validate", "lax.yml", *arguments, "--valid", "out.jsonl")
    rows = [json.loads(line) for line in workspace.text("out.jsonl").splitlines()]
    return {rule["id"]: rule["failures"] for rule in said["rules"] if rule["failures"]}, rows


@pytest.mark.parametrize("name", HABITS)
def test_a_habit_changes_nothing(workspace, orders, name):
    workspace.write({name: HABITS[name].encode()})
    assert read_back(workspace, name) == (BROKEN, ROWS)


def test_a_space_that_is_part_of_a_value_stays_in_a_spaced_file(workspace):
    columns = ", ".join(f"{{name: {name}, type: string, enum: [a, 'a, b']}}" for name in "xy")
    rows = 'x, y\na, a\n"a, b", "a, b"\na, " a"\na," a"\na,  a\n a, a\n5" disk, a\n'
    workspace.write({"a.yml": f"schema: [{columns}]", "a.csv": rows})
    rules = workspace.json("validate", "a.yml", "a.csv", code=1)["rules"]
    assert sorted(rule["failures"] for rule in rules if rule["failures"]) == [2, 3]


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1"])
@pytest.mark.parametrize("name", ["clean.csv", "clean.jsonl", "lines.json"])
def test_another_encoding_is_named_and_then_read(workspace, orders, name, encoding):
    workspace.write({name: HABITS[name].encode(encoding)})
    assert "--encoding" in workspace.accord("validate", "orders.yml", name, code=2).output
    assert read_back(workspace, name, "--encoding", encoding) == (BROKEN, ROWS)


@pytest.mark.parametrize(
    ("text", "cause", "option"),
    [
        (dated("04/03/2026", "2026-12-31"), "record 1: In day, `04/03/2026`", ("--date-format", "%d/%m/%Y")),
        (replaced(a=("1234.50", '"1,234"'), b=("-0.5", "-1")), "In amount, `1,234`", ("--decimal", ".")),
        (replaced(a=("1234.50", '"1234,5"'), b=("-0.5", "-1.500")), "In amount, `-1.500`", ("--decimal", ",")),
    ],
)  # fmt: skip
def test_what_is_ambiguous_names_its_option(workspace, orders, text, cause, option):
    workspace.write({"a.csv": text})
    said = workspace.accord("validate", "orders.yml", "a.csv", code=2).output
    assert f"{cause} is ambiguous. Give {option[0]}" in said
    found, rows = read_back(workspace, "a.csv", *option)
    assert (found, rows[0]["day"], int(rows[0]["amount"])) == (BROKEN, "2026-03-04", 1234)


def test_one_file_settles_nothing_for_another(workspace, orders):
    workspace.write({"in/de.csv": HEADER + "1,007,,,25/01/2026,\n"})
    workspace.write({"in/us.csv": HEADER + "2,007,,,12/01/2026,\n"})
    said = workspace.accord("validate", "orders.yml", "in", code=2).output
    assert "us.csv, record 1: In day, `12/01/2026` is ambiguous" in said
    workspace.write({"in/us.csv": HEADER + "2,007,,,12/01/2026,\n3,007,,,12/25/2026,\n"})
    workspace.accord("validate", "orders.yml", "in", "--valid", "out.json")
    days = [row["day"] for row in json.loads(workspace.text("out.json"))]
    assert days == ["2026-01-25", "2026-12-01", "2026-12-25"]


def test_a_date_that_is_not_whole_is_not_guessed(workspace, orders):
    workspace.write({"a.csv": HEADER + "1,007,,,2026111,\n2,007,,,3/4/26,\n3,007,,,20261101,\n"})
    assert broken(orders.validate(workspace.root / "a.csv")) == {"day.type": 2}
    with pytest.raises(accord.DataError, match="--date-format gives the date"):
        orders.validate(workspace.root / "a.csv", date_format="%d/%d/%Y")


def test_rows_above_a_fuller_header_are_checked(workspace, load):
    contract = load("schema: [{name: id}, {name: amount, min: 0}, {name: z, optional: true}]")
    workspace.write({"a.csv": "March\nid,amount\n1,-5\n2,-6\nid,amount,z\n3,1,x\n"})
    result = contract.validate(workspace.root / "a.csv")
    assert broken(result) == {"readable": 2, "amount.range": 2}
    assert "Checked 4 rows, and left out 1 title row." in str(result)


def test_a_row_of_far_too_many_values_is_counted(workspace, orders):
    workspace.write({"a.csv": CLEAN + "3" + ",x" * 100 + "\n"})
    assert broken(orders.validate(workspace.root / "a.csv")) == BROKEN | {"readable": 1}


def test_long_decimals_in_json_are_not_rounded(workspace, load):
    contract = load("""
        schema:
          - {name: x, type: "decimal(18,2)"}
          - {name: y, type: double}
          - {name: z, type: array, items: {type: "decimal(38,18)", max: 1}}
    """)
    lines = [
        '{"x": 9999999999999999.99, "y": 0.1000000000000000055}',
        '{"x": 1234567890123456.789}',
    ]
    workspace.write({"a.jsonl": "\n".join([*lines, '{"z": [1.000000000000000001]}'])})
    assert broken(contract.validate(workspace.root / "a.jsonl")) == {"x.type": 1, "z[].range": 1}
    workspace.accord("validate", "orders.yml", "a.jsonl", "--valid", "out.csv", code=1)
    assert workspace.text("out.csv") == "x,y,z\n9999999999999999.99,0.1,\n"


def test_rejected_rows_of_mixed_files_are_as_they_came(workspace, orders):
    workspace.write({"a.jsonl": '{"id": 7, "amount": -1, "more": 1}', "b.csv": HEADER + "x,,,,,\n"})
    workspace.accord("validate", "orders.yml", "a.jsonl", "b.csv", "--rejected", "r.json", code=1)
    rows = json.loads(workspace.text("r.json"))
    assert [(row["id"], row["more"]) for row in rows] == [(7, 1), ("x", None)]


def test_a_word_for_null_is_suggested(workspace, orders):
    workspace.write({"a.csv": HEADER + "1,007,,NA,,\n"})
    said = workspace.accord("validate", "orders.yml", "a.csv", code=1).output
    assert "If 'NA' stands for no value, give it as --null" in said
    workspace.accord("validate", "orders.yml", "a.csv", "--null", "NA")


@pytest.mark.long
def test_a_wide_file_is_read(workspace, orders):
    others = range(1200)
    header = HEADER.rstrip() + "".join(f",c{n}" for n in others)
    rows = [f"{row},007,,,," + "".join(f",text {row} {n}" for n in others) for row in range(2100)]
    workspace.write({"a.csv": "\n".join([header, *rows])})
    assert "Checked 2100 rows." in workspace.accord("validate", "orders.yml", "a.csv").output


def test_blank_rows_are_reported(workspace, orders):
    workspace.write({"a.csv": HEADER + ",,,,,\n1,007,,,,\n,,,,,\n"})
    said = workspace.accord("validate", "orders.yml", "a.csv").output
    assert "Checked 1 row, and left out 2 blank rows." in said


def test_bad_values_are_counted_with_their_places(workspace, orders):
    rows = ["1,007,,1.239,,", "x,007,,10000,2026-02-30,maybe", "", "3,007", "4,007,a,b,1,,true", "5.5,007,,,,"]  # fmt: skip
    workspace.write({"a.csv": HEADER + "\n".join(rows)})
    result = orders.validate(workspace.root / "a.csv")
    places = {rule.id: [e.record for e in rule.examples] for rule in result.rules if rule.failures}
    assert result.rows == 5
    assert places == {
        "readable": [3, 4],
        "id.type": [2, 5],
        "amount.type": [1, 2],
        "day.type": [2],
        "paid.type": [2],
    }


def test_a_line_that_is_not_a_record_is_counted(workspace, orders):
    workspace.write({"a.jsonl": '{"id": 1}\n[1]\n{"id": 2, "id": 3}\n{"id": "4"}\n{"id": 5, "co'})
    found = broken(orders.validate(workspace.root / "a.jsonl"))
    assert found == {"readable": 3, "schema": 1, "id.type": 1}


def test_missing_and_extra_columns(workspace, load):
    contract = load(
        "model: orders\nschema: [{name: amount, min: 0}, {name: id}, {name: z, optional: true}]"
    )
    workspace.write({"a.csv": "id,amounts\n1,-1\n"})
    rules = {rule.id: rule for rule in contract.validate(workspace.root / "a.csv").rules}
    assert rules["schema"].message == (
        "column amount is missing (there is one called 'amounts'); "
        "column 'amounts' is not in the contract"
    )
    assert rules["amount.range"].status != "pass"


def test_globs_folders_and_gzip(workspace, orders):
    first, second = CLEAN.splitlines(keepends=True)[1:]
    workspace.write({"in/a.csv.gz": gzip.compress((HEADER + first).encode()), "in/_SUCCESS": ""})
    workspace.write({"in/b/b.jsonl.gz": gzip.compress(LINES.splitlines()[1].encode())})
    assert read_back(workspace, "in") == (BROKEN, ROWS)
    assert read_back(workspace, "in/**/*.gz", "in/a.csv.gz") == (BROKEN, ROWS)
    workspace.write({"in/c.csv": HEADER + second})
    assert broken(orders.validate(workspace.root / "in"))["id.unique"] == 1
    workspace.write({"in/d.pdf": "x"})
    assert (
        "in/d.pdf: Accord does" in workspace.accord("validate", "orders.yml", "in", code=2).output
    )
    assert "no data file" in workspace.accord("validate", "orders.yml", "x*.csv", code=2).output


def test_parquet_folders_give_their_columns(workspace, load):
    contract = load("schema: [{name: id, type: integer}, {name: day, type: date, max: 2026-01-01}]")
    query = "select range::int as id, date '2026-01-01' + (range % 2)::int as day from range(5)"
    duckdb.sql(f"copy ({query}) to '{workspace.root}/in' (format parquet, partition_by day)")
    assert broken(contract.validate(workspace.root / "in")) == {"day.range": 2}


def test_a_folder_is_text_and_gives_way_to_the_file(workspace, load):
    contract = load(
        "schema: [{name: id, type: integer, min: 0}, {name: shop, enum: ['007', 'a b']}]"
    )
    for shop in ("007", "a%20b", "12", "__HIVE_DEFAULT_PARTITION__"):
        (folder := workspace.root / "in" / "id=1" / f"shop={shop}").mkdir(parents=True)
        in_form("parquet", "select -5 as id, 'x' as file_row_number", folder / "a")
    assert broken(contract.validate(workspace.root / "in")) == {"id.range": 4, "shop.enum": 1}


def avro_orders(path, rows):
    amount = {"type": "bytes", "logicalType": "decimal", "precision": 6, "scale": 2}
    kinds = ["int", "string", ["null", "string"], amount, {"type": "int", "logicalType": "date"}, "boolean"]  # fmt: skip
    typed = (r | {"amount": Decimal(str(r["amount"])), "day": date.fromisoformat(r["day"])} for r in rows)  # fmt: skip
    return avro_file(path, dict(zip(ROWS[0], kinds, strict=True)), typed)


def test_avro(workspace, orders):
    avro_orders(workspace.root / "a.avro", ROWS)
    assert read_back(workspace, "a.avro") == (BROKEN, ROWS)


@pytest.mark.parametrize("kind", ["csv.gz", "jsonl.gz", "json", "parquet", "avro", "csv"])
def test_a_file_that_is_cut_off_never_passes(workspace, orders, kind):
    rows = [ROWS[0] | {"id": number} for number in range(300)]
    text = HEADER + "".join(f'{n},007,,1,2026-03-04,"true"\n' for n in range(300))
    query = "select range::int id, '007' code, 'a' note, 1 amount, null::date as day, true paid from range(300)"  # fmt: skip
    whole = {
        "csv": text.encode,
        "csv.gz": lambda: gzip.compress(text.encode()),
        "jsonl.gz": lambda: gzip.compress("\n".join(map(json.dumps, rows)).encode()),
        "json": lambda: json.dumps(rows).encode(),
        "parquet": lambda: in_form("parquet", query, workspace.root / "w").read_bytes(),
        "avro": lambda: avro_orders(workspace.root / "w.avro", rows).read_bytes(),
    }[kind]()
    workspace.write({f"a.{kind}": whole}).accord("validate", "orders.yml", f"a.{kind}")
    for lost in (2, 4, 8, 9, 17, len(whole) // 2, len(whole)):
        workspace.write({f"a.{kind}": whole[:-lost]})
        said = workspace.accord("validate", "orders.yml", f"a.{kind}", code=None)
        assert said.exit_code in (1, 2), (lost, said.output)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,007,a,1,2026-03-04,true\n", "is a header with the columns id, code"),
        ("id,code,ID\n", "Two columns are called `id`"),
        (HEADER + '1,007,"open,1,,\n2,007,,,,\n', "A quoted value does not end"),
        (HEADER + '"1,007,,,,\n2,007,,,,\n', "A quoted value does not end"),
        (HEADER + '1,007,,,,,"\n2,007,,,,', "A quoted value does not end"),
        (HEADER + f"1,007,{'x' * 4_100_000},,,\n", "over the limit of 4,000,000 bytes"),
        ("id," + ",".join(f"c{n}" for n in range(2000)), "more than 2000 columns"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_refused(workspace, orders, text, cause):
    workspace.write({"a.csv": text})
    with pytest.raises(accord.DataError, match=cause):
        orders.validate(workspace.root / "a.csv")


@settings(max_examples=20)
@given(
    st.lists(st.text(" a,;|\t\"'\n\\é#", min_size=1, max_size=6), min_size=1, max_size=5),
    st.sampled_from(",;|\t"),
    st.sampled_from(["\n", "\r\n"]),
)
def test_any_text_comes_back_as_it_was_written(workspace, orders, notes, separator, end):
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=separator, lineterminator=end)
    writer.writerow(ROWS[0])
    writer.writerows((number, "007", note, "", "", "") for number, note in enumerate(notes))
    workspace.write({"a.csv": stream.getvalue().encode()})
    workspace.accord("validate", "orders.yml", "a.csv", "--valid", "out.json")
    assert [row["note"] for row in json.loads(workspace.text("out.json"))] == notes
