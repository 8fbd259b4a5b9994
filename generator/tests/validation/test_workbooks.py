"""Workbooks as `accord validate` reads them, from two writers and from XML written by hand."""

import json
import random
import re
import sys
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pandas
import pytest
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

import accord
from accord.validation.sources.workbook_survey import Survey

HEADER = ["id", "code", "note", "amount", "day", "paid"]
CELLS = [[1, "007", 7, 0.1 + 0.2, date(2026, 3, 4), True], [2, 123, None, 1234.5, None, False]]
ROWS = [
    {"id": 1, "code": "007", "note": "7", "amount": 0.3, "day": "2026-03-04", "paid": True},
    {"id": 2, "code": "123", "note": None, "amount": 1234.5, "day": None, "paid": False},
]
CHECK = ("validate", "orders.yml", "a.xlsx")


def with_openpyxl(path, sheets, is_1904=False):
    book = openpyxl.Workbook()
    book.remove(book.active)
    book.epoch = CALENDAR_MAC_1904 if is_1904 else book.epoch
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def with_xlsxwriter(path, sheets, is_1904=False):
    options = {"default_date_format": "dd/mm/yy", "date_1904": is_1904}
    with xlsxwriter.Workbook(path, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)


either_writer = pytest.mark.parametrize("write", [with_openpyxl, with_xlsxwriter])


@pytest.fixture
def path(workspace):
    return workspace.root / "a.xlsx"


def edit(path, change, part="xl/worksheets/sheet1.xml"):
    with zipfile.ZipFile(path) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    assert change(parts[part]) != parts[part]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        for name, text in parts.items():
            book.writestr(name, change(text) if name == part else text)


def valid_rows(workspace, *flags):
    workspace.accord(*CHECK, "--valid", "out.json", *flags)
    return json.loads(workspace.text("out.json"))


def broken(result):
    return {r.id: [(e.record, e.value) for e in r.examples] for r in result.rules if r.failures}


@either_writer
@pytest.mark.parametrize("is_1904", [False, True])
def test_a_table_under_a_title_among_other_sheets(workspace, orders, path, write, is_1904):
    rows = [["Orders of March"], [], *([None, None, *row] for row in (HEADER, CELLS[0], [" "], CELLS[1]))]  # fmt: skip
    write(path, {"Notes": [["Read me"]], "Empty": [], "Orders": rows, "Users": [["id"], [1]]}, is_1904)  # fmt: skip
    assert valid_rows(workspace) == ROWS
    summary = "2 rows, and left out 1 blank row and 1 title row and 2 sheets (Notes, Users)."
    assert summary in str(orders.validate(path))


def test_examples_name_the_sheet_and_the_row(workspace, orders, path):
    with_openpyxl(path, {"May": [["Title"], HEADER, [], [1.5, "007", None, 1.239, 45000, "x"]]})
    assert "  a.xlsx, sheet May, row 4: '1.239'\n" in workspace.accord(*CHECK, code=1).output
    examples = {r["id"]: r["examples"] for r in workspace.json(*CHECK, code=1)["rules"] if r["failures"]}  # fmt: skip
    assert set(examples) == {"id.type", "amount.type", "day.type", "paid.type"}
    assert examples["id.type"] == [{"file": "a.xlsx", "sheet": "May", "record": 4, "value": "1.5"}]


def test_several_sheets_with_the_columns_need_a_choice(workspace, orders, path):
    with_openpyxl(path, {"May": [HEADER, *CELLS], "June": [["key", *HEADER[1:]], CELLS[0]]})
    assert "`May`, `June`. Give --sheet" in workspace.accord(*CHECK, code=2).output
    assert valid_rows(workspace, "--sheet", "may") == ROWS
    assert "schema" in broken(orders.validate(path, sheet="June"))
    assert "`June`" in workspace.accord(*CHECK, "--sheet", "Jume", code=2).output


def test_a_parent_is_the_sheet_with_its_name(load, path):
    contract = load("schema: [{name: id, type: integer, references: buyers.id}]")
    with_openpyxl(path, {"Orders": [["id"], [1], [2]], "Buyers": [["id"], [1]]})
    result = contract.validate(path, sheet="Orders", parents={"buyers": path})
    assert broken(result) == {"id.references": [(3, "2")]}


@either_writer
def test_text_cells_are_spelled_as_in_csv_beside_true_numbers(workspace, load, path, write):
    load("schema: [{name: v, type: 'decimal(8,3)'}, {name: day, type: date}]")
    write(path, {"a": [["v", "day"], [1.125, date(2026, 1, 2)], ["1.234,5", "31/12/2026"], [" 1.500", "04/03/2026"]]})  # fmt: skip
    expected = [(1.125, "2026-01-02"), (1234.5, "2026-12-31"), (1500, "2026-03-04")]
    assert [tuple(row.values()) for row in valid_rows(workspace)] == expected
    write(path, {"a": [["v", "day"], [1.5], ["1,234"]]})
    assert "a.xlsx, sheet a, row 3: In v, `1,234`" in workspace.accord(*CHECK, code=2).output


def test_times_and_numbers_of_each_type(workspace, load, path):
    types = "timestamp timestamp time time interval double bigint bigint text text".split()
    load(json.dumps({"schema": [{"name": f"c{n}", "type": t} for n, t in enumerate(types)]}))
    moment, span = datetime(2026, 3, 4, 5, 6, 7, 250_000), timedelta(days=2, minutes=1)
    cells = [moment, datetime(2026, 3, 4), time(0, 0), timedelta(hours=9), span, 1 / 3, 2**53 - 1, str(2**53 + 1), moment.date(), 1e15]  # fmt: skip
    with_openpyxl(path, {"a": [[f"c{n}" for n in range(len(types))], cells]})
    assert list(valid_rows(workspace)[0].values()) == [
        *("2026-03-04 05:06:07.25", "2026-03-04 00:00:00", "00:00:00", "09:00:00", "48:01:00"),
        *(1 / 3, 2**53 - 1, 2**53 + 1, "2026-03-04", "1000000000000000"),
    ]


@pytest.mark.parametrize("kind", ["bigint", "text", "'decimal(30,0)'"])
def test_a_number_that_may_have_lost_digits_never_passes(load, path, kind):
    with_openpyxl(path, {"a": [["v"], [2**53 + 1]]})
    ((row, why),) = broken(load(f"schema: [{{name: v, type: {kind}}}]").validate(path))["readable"]
    assert (row, why[:18]) == (2, "A2 has more digits")


@either_writer
@pytest.mark.parametrize("kind", ["integer", "text"])
def test_a_formula_without_a_result_is_no_value(load, path, write, kind):
    write(path, {"a": [["v", "other"], [1, "=A2"], ["=1+1"]]})
    result = load(f"schema: [{{name: v, type: {kind}}}]").validate(path)
    why = "A3 has a formula without a result. Open the file in Excel, and save it"
    assert (result.rows, broken(result)) == (2, {"readable": [(3, why)]})


def test_stored_results_and_errors(workspace, load, path):
    contract = load("schema: [{name: k, type: integer}, {name: v, type: text}]")
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["k", "v"])
        for row, result in enumerate([2, 0, "a", "nothing", True, "#N/A"], 1):
            sheet.write(row, 0, row)
            sheet.write_formula(row, 1, "=C1", None, result)
    edit(path, lambda xml: xml.replace("nothing", ""))
    edit(path, lambda xml: xml.replace(' fullCalcOnLoad="1"', ""), "xl/workbook.xml")
    assert broken(contract.validate(path)) == {"readable": [(7, "B7 holds the error #N/A")]}
    values = [row["v"] for row in valid_rows(workspace, "--null", "#N/A")]
    assert values == ["2", "0", "a", None, "TRUE", None]


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x=", 1),
        lambda xml: xml.replace('"', "'").replace("<c ", "\n <c ").replace("<v", "\n <v"),
    ],
    ids=["no addresses", "a prefix", "indented"],
)
def test_other_ways_to_write_the_xml(load, path, rewrite):
    with_openpyxl(path, {"a": [["k", "v"], [1, 1], [2, "#REF!"], [3, "=A1"], [4, -1]]})
    edit(path, rewrite)
    found = broken(load("schema: [{name: v, type: integer, min: 0}]").validate(path))
    assert {rule: [row for row, _ in rows] for rule, rows in found.items()} == {"readable": [3, 4], "v.range": [5]}  # fmt: skip


@pytest.mark.parametrize("seed", range(20))
def test_the_survey_finds_the_same_whichever_rows_it_skips(seed):
    draw = random.Random(seed)
    usual = [' t="s"><v>1</v></c>', "><f>A1</f><v>0.5</v></c>", ' s="1"/>']
    odd = [' t="e"><v>#N/A</v></c>', "><f>A1</f></c>", '><f t="shared"/><v/></c>', "><f>1</f><v>0</v></c>"]  # fmt: skip

    def cell(row, column):
        column = draw.choice(["Z", "AB", "CA", "XFD"]) if draw.random() < 0.002 else column
        return f'<c r="{column}{row}"' + draw.choice(odd if draw.random() < 0.005 else usual)

    columns = ["A", "B", draw.choice(["C", "AA", "BC"])]
    rows = (f'<row r="{n}">{"".join(cell(n, c) for c in columns)}</row>' for n in range(1, 400))
    xml = f"<worksheet>{''.join(rows)}</worksheet>".encode()

    def found(size):
        survey = Survey((xml[n : n + size] for n in range(0, len(xml), size)), True)
        return survey.height, survey.width, survey.errors

    # No block of 20 bytes holds a whole row, so none is skipped.
    assert found(draw.randrange(500, 5000)) == found(20)


def test_a_merged_cell_counts_in_each_of_its_rows(workspace, load, path):
    load("schema: [{name: shop, type: text, nullable: false}, {name: day, type: integer}]")
    rows = [{"shop": shop, "day": day, "sold": "x"} for shop in "ab" for day in (1, 2)]
    pandas.DataFrame(rows).set_index(["shop", "day"]).to_excel(path)
    assert valid_rows(workspace) == rows
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for cells, value in {"A1:B1": "Title", "A2:A3": "shop", "B2:B3": "day", "A4:A5": "a", "B4:B5": 1}.items():  # fmt: skip
            sheet.merge_range(cells, value)
    assert valid_rows(workspace) == [{"shop": "a", "day": 1}]


def test_a_column_may_change_its_type_far_down(load, path):
    contract = load("schema: [{name: v, type: integer, min: 0}]")
    with_xlsxwriter(path, {"a": [["v", *[None] * 98, "far"], *[[1]] * 1200, ["-1"], ["x"]]})
    assert broken(contract.validate(path)) == {"v.range": [(1202, "-1")], "v.type": [(1203, "x")]}


def test_a_header_alone_and_a_workbook_beside_other_files(workspace, orders, path):
    with_openpyxl(path, {"a": [HEADER]})
    assert (orders.validate(path).rows, orders.validate(path).passed) == (0, True)
    with_openpyxl(path, {"a": [HEADER, *CELLS]})
    workspace.write({"in/a.xlsm": path.read_bytes(), "in/~$a.xlsm": "lock", "in/b.jsonl": json.dumps(ROWS[0])})  # fmt: skip
    result = orders.validate(workspace.root / "in")
    assert (result.rows, list(broken(result))) == (3, ["id.unique"])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda p: p.write_bytes(p.read_bytes()[:-40]), "may be cut off"),
        (lambda p: p.write_text("id,code\n"), "another format"),
        (lambda p: p.write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600)), "password"),
        (lambda p: zipfile.ZipFile(p, "w").close(), "not an .xlsx workbook"),
        (lambda p: edit(p, lambda xml: xml.partition('<row r="3"')[0]), "damaged"),
        (lambda p: edit(p, lambda xml: xml.replace('t="b"', 't="secret"')), "damaged"),
        (lambda p: edit(p, lambda xml: xml.replace('"F3"', '"XFD1048576"')), "column XFD"),
        (lambda p: with_openpyxl(p, {"a": [["x"], [1]]}), "header with the columns id"),
        (lambda p: with_openpyxl(p, {"a": []}), "empty"),
        (lambda p: with_openpyxl(p, {"a": [["id", "ID"]]}), "Two columns"),
        (lambda p: with_xlsxwriter(p, {"a": [["id"], *[["x" * 32_000]] * 9000]}), "expands past"),
    ],
)
def test_a_workbook_that_cannot_be_read(orders, path, spoil, cause):
    with_openpyxl(path, {"a": [HEADER, *CELLS]})
    spoil(path)
    with pytest.raises(accord.DataError, match=f"a.xlsx: .*{cause}"):
        orders.validate(path)


@pytest.mark.parametrize("library", ["python_calamine", "arro3.core", "xlsxwriter"])
def test_a_missing_library_names_the_extra(workspace, orders, path, monkeypatch, library):
    with_openpyxl(path, {"a": [HEADER, *CELLS]})
    monkeypatch.setitem(sys.modules, library, None)
    assert "dbt-accord[validate]" in workspace.accord(*CHECK, "--valid", "b.xlsx", code=2).output


def test_noise_within_a_millionth_of_the_last_place_is_no_digit(workspace, load, path):
    contract = load("schema: [{name: v, type: 'decimal(10,2)'}]")
    with_openpyxl(path, {"a": [["v"], [100.1 - 100], [1234.56 - 1234.5]]})
    assert valid_rows(workspace) == [{"v": 0.1}, {"v": 0.06}]
    with_openpyxl(path, {"a": [["v"], [0.1000001]]})
    assert broken(contract.validate(path)) == {"v.type": [(2, "0.1000001")]}


def test_a_number_of_days_is_no_interval(load, path):
    pandas.DataFrame({"v": [timedelta(days=2)]}).to_excel(path, index=False)
    result = load("schema: [{name: v, type: interval}]").validate(path)
    assert broken(result) == {"v.type": [(2, "2")]}


def test_the_totals_row_of_a_table_is_left_out_and_counted(workspace, load, path):
    contract = load("schema: [{name: k, type: integer}, {name: v, type: integer}]")
    columns = [{"header": "k", "total_string": "Total"}, {"header": "v", "total_function": "sum"}]
    with xlsxwriter.Workbook(path) as book:
        table = {"data": [[1, 2], [], [3, 4]], "total_row": True, "columns": columns}
        book.add_worksheet().add_table("B2:C6", table)
    assert valid_rows(workspace) == [{"k": 1, "v": 2}, {"k": 3, "v": 4}]
    assert "left out 1 blank row and 1 totals row" in str(contract.validate(path))
    assert workspace.json(*CHECK)["totals_rows"] == 1


@pytest.mark.parametrize(("result", "first_unread"), [(0, 501), (2, 502)])
def test_the_other_cells_of_an_array_formula_have_no_result(load, path, result, first_unread):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["v", *[0] * 1000])
        sheet.write_array_formula("A501:A503", "{=B1:B3*2}", None, result)
        sheet.write_column(0, 1, ["other", *[1] * 1000])
    found = broken(load("schema: [{name: v, type: integer}]").validate(path))
    assert [row for row, _ in found["readable"]] == list(range(first_unread, 504))


def test_a_stray_cell_matters_only_on_a_sheet_that_could_hold_the_rows(workspace, orders, path):
    def write(heading):
        with xlsxwriter.Workbook(path) as book:
            other, sheet = book.add_worksheet("Other"), book.add_worksheet("May")
            other.write_row(0, 0, heading)
            other.write("Z1048576", 1)
            sheet.write_row(0, 0, HEADER)

    for heading in ([], ["Notes"]):
        write(heading)
        assert orders.validate(path).other_sheets == ("Other",)
    write(HEADER)
    assert "--sheet" in workspace.accord(*CHECK, code=2).output
    write(HEADER[1:])
    assert "`Other`, `May`. Give --sheet" in workspace.accord(*CHECK, code=2).output
