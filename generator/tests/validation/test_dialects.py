"""Delimited text as each writer saves it gives the right values, or a message with the cause."""

import csv
import gzip
import io
import random
import re
from datetime import date, timedelta
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pytest
from rstr.xeger import Xeger

import accord
from accord.validation.casts import CSV, Cell, sql_type, standard_pattern, typed
from accord.validation.checking import Context, validating
from accord.validation.sources import layouts
from accord.validation.sources.dialect import Dialect
from data_forms import broken

CONTRACT = """
    schema:
      - {name: id, type: integer, min: 0, optional: true}
      - {name: note, type: string, optional: true}
      - {name: amount, type: "decimal(10,3)", optional: true}
      - {name: day, type: date, optional: true}
      - {name: paid, type: boolean, optional: true}
"""
MARCH_4 = date(2026, 3, 4)


@pytest.fixture
def read(workspace, load):
    """Gives a file's result, and its readable rows."""
    contract = load(CONTRACT)._promised

    def read(content, name="a.csv", **options):
        path = workspace.root / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with validating(contract, path, Context(dialect=Dialect(**options))) as validation:
            rows = validation.database.query(f"from {validation.data.plain}").rows
            return validation.result(), rows

    return read


def values_of(read, *arguments, place=-1, **options):
    result, rows = read(*arguments, **options)
    assert result.passed, str(result)
    return [row[place] for row in rows]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("id;amount\n1;1.500\n2;0,5\n", [1500, 0.5]),
        ("id;amount\n1;1.500\n2;0.5\n", [1.5, 0.5]),
        ("id;amount\n1.000.000;1.500\n", [1500]),
        ("id;amount\n1;1.500e3\n", [1500]),
        ("id,amount\n1,1.500\n2,12.250\n", [1.5, 12.25]),
        ("id,amount\n1,1.125\n2,980\n", [1.125, 980]),
        ("id;amount\n1;8 289,569\n", [Decimal("8289.569")]),
        ("amount\n1,50\n2\n", [1.5, 2]),
        ("sep=;\r\nid;amount\r\n1;1,50\r\n", [1.5]),
        ("day\n04.03.2026\n", [MARCH_4]),
        ("day\n4. 3. 2026\n2026. 03. 04.\n", [MARCH_4, MARCH_4]),
        ("day\n03.04.2026\n12.31.2026\n", [MARCH_4, date(2026, 12, 31)]),
        ("id;paid\n1;WAHR\n2;FAUX\n3;t\n", [True, False, True]),
        ('id\tnote\n1\t"Big" box\n2\t"Small"\n3\t"open\n', ['"Big" box', '"Small"', '"open']),
        ('id\tnote\n1\t"""Big"" box"\n2\t5" disk\n', ['"Big" box', '5" disk']),
        ('id,note\n1,"a \\"b\\", c\\\\"\n2,C:\\new\n', ['a "b", c\\', "C:\\new"]),
        ('id,note\n1,"5\\""\n2,"6\\""\n', ['5"', '6"']),
        ('id,note\n1,"a \\"b\\" C:\\dir\\\\x"\n', ['a "b" C:\\dir\\\\x']),
        ('id,note\n1,a \\"b\\" \\\\\n', ['a "b" \\']),
        ('id,note\n1,"C:\\"\n2,"a, D:\\"\n3,E:\\\n', ["C:\\", "a, D:\\", "E:\\"]),
        ('id,note\n1,"a\\""b"\n', ['a\\"b']),
        ('id,note\n1,\\N\n2,"\\N"\n3,NA\n', [None, "\\N", "NA"]),
        ("id\tnote\n1\t\\N\n2\tC:\\dir\\new\n", [None, "C:\\dir\\new"]),
        ('"id","note"\nNA,"NA"\n2,NA\n', ["NA", None]),
        ('"id","note"\n1,NA\n2,DE\n', ["NA", "DE"]),
        ('"id";"amount"\n1;1,5e+05\n2;NA\n', [150000, None]),
    ],
)
def test_the_file_shows_how_it_is_written(read, text, values):
    assert values_of(read, text) == values


@pytest.mark.parametrize(
    ("text", "shown", "values"),
    [
        ("day;amount\n04.03.2026;1.500\n31.03.2026;12.250\n;980\n", "1.500", [1500, 12250, 980]),
        ("amount\tday\n1.125\t31.03.2026\n", "1.125", [1125]),
        ("day,amount\n31.03.2026,1.125\n", "1.125", [1125]),
        ("amount,paid\n1.500,\n980,\n", "1.500", [1500, 980]),
        ("amount\n1,500\n", "1,500", [1.5]),
        ("id\n1.000\n", "1.000", [1000]),
        ("day\n04/03/2026\n", "04/03/2026", [MARCH_4]),
        ("day\n04-03-2026\n", "04-03-2026", [MARCH_4]),
        ("day\n31.03.2026\n4/3/2026\n04-03-2026\n", "4/3/2026", [date(2026, 3, 31), MARCH_4, MARCH_4]),
    ],
)  # fmt: skip
def test_two_readings_are_refused_with_a_hint_that_works(read, text, shown, values):
    with pytest.raises(accord.DataError, match=f"`{shown}` is ambiguous") as refused:
        read(text)
    form = re.search(r"--date-format (\S+) if the day comes first", str(refused.value))
    assert form or "--decimal , if it is a comma" in str(refused.value)
    option = {"date_format": form[1]} if form else {"decimal": ","}
    assert values_of(read, text, place=0, **option) == values


@pytest.mark.parametrize(
    "text",
    [
        "id;amount\n1;1.5\n2;2.5\n3;3,5\n4;1.500\n",
        "day\n13/01/2026\n14/01/2026\n01/15/2026\n03/04/2026\n",
        "day\n13.01.2026\n14.01.2026\n01.15.2026\n03.04.2026\n",
    ],
)
def test_a_majority_does_not_settle_a_value_with_two_readings(read, text):
    with pytest.raises(accord.DataError, match=r"record 4: .* values of both kinds"):
        read(text)
    result, _ = read(text[: text.rindex("\n", 0, -1)])
    assert list(broken(result).values()) == [1]


def test_a_stated_format_comes_before_the_standard_one(read):
    assert values_of(read, "day\n2026-04-03\n", date_format="%Y-%d-%m") == [MARCH_4]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_gives_the_encoding(read, encoding):
    text = "\ufeffid\tnote\r\n1\tcafé 😀\r\n".encode(encoding)
    assert values_of(read, gzip.compress(text), "a.txt.gz") == ["café 😀"]
    assert values_of(read, '\ufeff{"note": "é"}'.encode(encoding), "a.jsonl", place=0) == ["é"]
    assert values_of(read, text) == ["café 😀"]


def test_an_empty_part_is_left_out_but_not_a_lone_one(workspace, load):
    contract = load(CONTRACT)
    workspace.write({"in/0.csv": "", "in/2.csv.gz": gzip.compress(b"")})
    for lone in ("in", "in/0.csv"):
        with pytest.raises(accord.DataError, match="The file is empty"):
            contract.validate(workspace.root / lone)
    workspace.write({"in/1.csv": "id\n1\n2\n", "in/11.csv": "id\n3\n\n-4\n"})
    result = contract.validate(workspace.root / "in")
    (example,) = (example for rule in result.rules for example in rule.examples)
    assert (result.rows, example.file[-9:], example.record) == (4, "in/11.csv", 2)


def test_a_title_that_names_a_column_is_not_the_header(workspace, load):
    contract = load("schema: [{name: region}, {name: sales, type: integer}]")
    workspace.write({"a.csv": "Region,North\nregion,sales\nNorth,5\n"})
    result = contract.validate(workspace.root / "a.csv")
    assert (result.passed, result.rows, result.title_rows) == (True, 1, 1)


def test_two_stray_quotes_are_reported_with_their_place(workspace, load):
    load(CONTRACT)
    workspace.write({"a.csv": 'id,note\n1,a\n2,"b\n3,c\n4,d\n5,e\n6,f"\n7,g\n'})
    said = workspace.accord("validate", "orders.yml", "a.csv").output
    assert "Checked 3 rows." in said
    assert "1 record spans lines, at a.csv, record 2." in said
    said = workspace.json("validate", "orders.yml", "a.csv")
    place = {"file": "a.csv", "record": 2, "value": None, "sheet": None}
    assert (said["multiline_records"], said["first_multiline_record"]) == (1, place)


@pytest.mark.parametrize(
    "text",
    [
        'id\tnote\n1\t"a"\n2\t"cut of',
        'id,note\n1,"a \\"b\\""\n2,"cut \\"',
        'id,note\n1,a\n2,"Big" box\n',
        'id\tnote\n1\t"a ""b"""\n2\t"Big" box\n',
    ],
)
def test_quotes_that_no_writer_explains_are_refused(read, text):
    with pytest.raises(accord.DataError, match="record 2: A quoted value does not end"):
        read(text)


def test_a_comma_in_a_lone_text_column_is_a_separator_unless_the_file_is_tsv(read):
    assert broken(read("note\nSmith, Jo\n")[0]) == {"readable": 1}
    assert values_of(read, "note\nSmith, Jo\n", "a.tsv") == ["Smith, Jo"]


def test_a_bad_byte_far_into_a_file_is_refused(read):
    with pytest.raises(accord.DataError, match="--encoding"):
        read(b"id,other\n" + b"1,a\n" * 1_100_000 + b"2,\xe9\n")


def test_a_sample_between_tabs_needs_no_option(workspace, load):
    load("schema: [{name: id}, {name: x, type: 'decimal(5,3)', min: 1, max: 9, nullable: false}]")
    workspace.accord("sample", "orders.yml", "--rows", "3", "--output", "a.tsv")
    workspace.accord("validate", "orders.yml", "a.tsv")


@pytest.mark.parametrize(
    ("rows", "as_text", "as_escapes"),
    [
        ("1\t\\N\n2\tC:\\temp\\new\n", [None, "C:\\temp\\new"], [None, "C:\temp\new"]),
        ('1\t"Big"\n2\t\\N\n3\ta\\nb\n', ["Big", None, "a\\nb"], ['"Big"', None, "a\nb"]),
        ('1\t"Big"\n2\t\\N\n', ["Big", None], ['"Big"', None]),
        ('1\t5" disk\\\\\n', ['5" disk\\\\'], ['5" disk\\']),
        ('1\t"a" b\n2\t"c\\n\n', ['"a" b', '"c\\n'], ['"a" b', '"c\n']),
    ],
)
def test_backslashes_with_two_readings_need_the_option(read, rows, as_text, as_escapes):
    text = f"id\tnote\n{rows}"
    with pytest.raises(accord.DataError, match=r"record [12]: .* --backslash escape"):
        read(text)
    assert values_of(read, text, backslash="text") == as_text
    assert values_of(read, text, backslash="escape") == as_escapes


@pytest.mark.parametrize(
    ("rows", "values"),
    [
        ("1\t\\N\n2\tC:\\New\n", [None, "C:\\New"]),
        ('1\t"a\tb"\n2\tC:\\temp\n', ["a\tb", "C:\\temp"]),
        ('1\t"a\nb"\n2\tC:\\temp\n', ["a\nb", "C:\\temp"]),
        ('1\t"a ""b"""\n2\t\\N\n', ['a "b"', None]),
        ('1\t"a" b\n2\t\\N\n', ['"a" b', None]),
        ("1\tC:\\temp\\\n2\tb\n", ["C:\\temp\\", "b"]),
        ("1\ta\\\tb\\\\\n2\t\\N\n", ["a\tb\\", None]),
    ],
)
def test_the_file_shows_what_its_backslashes_are(read, rows, values):
    assert values_of(read, f"id\tnote\n{rows}") == values


def test_the_option_settles_backslashes_between_commas(workspace, read):
    assert values_of(read, 'id,note\n1,a\\"b\n', backslash="text") == ['a\\"b']
    assert values_of(read, 'id,note\n1,"a ""b"" \\\\"\n2,\\\\\n', backslash="escape") == ['a "b" \\', "\\"]  # fmt: skip
    workspace.write({"a.tsv": "id\tnote\n1\ta\\nb\n"})
    workspace.accord("validate", "orders.yml", "a.tsv", "--backslash", "escape")
    contract = accord.load(workspace.root / "orders.yml")
    assert contract.validate(workspace.root / "a.tsv", backslash="text")
    with pytest.raises(accord.DataError, match="--backslash takes"):
        contract.validate(workspace.root / "a.tsv", backslash="yes")


def test_a_quoted_empty_value_keeps_its_row(read):
    assert values_of(read, pd.DataFrame({"note": ["a", None]}).to_csv(index=False)) == ["a", None]
    result, rows = read('id,note\n,\n"",""\n"",\n')
    assert (rows, result.blank_rows) == ([(None, None)], 2)


def test_an_id_that_excel_rounded_breaks_its_type(workspace, load):
    contract = load("schema: [{name: id, type: bigint}, {name: x, type: double}]")
    good = "1e+05", "1e+16", "1E+10", "1.234567E+12"
    rows = "".join(f"{n},1.2E+12\n" for n in ("1.23457E+12", "1E+11", *good))
    result = contract.validate(workspace.write({"a.csv": f"id,x\n{rows}"}).root / "a.csv")
    assert broken(result) == {"id.type": 2}
    assert "Excel seems to have rounded" in str(result)


@pytest.mark.parametrize("separator", "\t|;")
def test_three_decimals_are_a_fraction_without_evidence_against_it(read, separator):
    def text(*rows):
        return "\n".join(["amount,day,paid", *rows]).replace(",", separator)

    assert values_of(read, text("1.500,,", "980.000,,", ",,t"), place=0) == [1.5, 980, None]
    for against in (
        text("1.500,31.03.2026,"),
        text("1.500,,WAHR"),
        text("1.500,,", "980,,"),
        text("1.500,,").encode("utf-16"),
    ):
        with pytest.raises(accord.DataError, match="--decimal"):
            read(against)


def test_between_semicolons_only_a_decimal_of_scale_three_needs_no_option(workspace, load):
    contract = load("schema: [{name: id}, {name: x, type: double}]")
    workspace.write({"a.tsv": "id\tx\n1\t1.125\n2\t980\n", "a.csv": "id;x\n1;1.125\n"})
    assert contract.validate(workspace.root / "a.tsv")
    with pytest.raises(accord.DataError, match="--decimal"):
        contract.validate(workspace.root / "a.csv")


def test_times_of_other_countries_and_a_hint_only_where_it_helps(workspace, load):
    contract = load("schema: [{name: at, type: timestamp, min: '2026-03-24 13:05:00', max: '2026-03-24 13:05:00'}]")  # fmt: skip

    def said(*texts):
        workspace.write({"a.csv": "\n".join(["at", *texts])})
        return contract.validate(workspace.root / "a.csv")

    assert said("24.3.2026 13.05", "24.3.2026 13.05.00", "24/03/2026 1:05:00 p.\xa0m.", "2026. 3. 24 13:05")  # fmt: skip
    assert "--date-format" in str(said("24.3.26 13:05"))
    assert not (result := said("24.3.2026 13h05"))
    assert "--date-format" not in str(result)


def test_a_byte_order_mark_outranks_the_option(read):
    for stated in ("utf-8", "cp1252"):
        assert values_of(read, "\ufeffnote\né\n", encoding=stated) == ["é"]


NAMES = ["id", "note", "amount", "day", "paid"]


def random_rows(draw):
    def note():
        pieces = ["a", "é", "NA", "n", " ", ",", ";", "|", "\t", '"', "\\", "\n", "\r\n", "1"]
        return "".join(draw.choices(pieces, k=draw.randint(1, 4))) if is_wild else "box"

    def amount():
        return Decimal(draw.choice([draw.randint(-999, 999), draw.randint(0, 10**7)])).scaleb(
            -places
        )

    is_wild, places, rows = draw.random() < 0.7, draw.choice([0, 0, 2, 3]), []
    for _ in range(draw.choice([1, 3, 12, 40])):
        day = date(2026, 1, 1) + timedelta(draw.randrange(365))
        others = [note(), amount(), day, draw.random() < 0.5]
        rows.append((draw.randint(-2, 20), *(None if draw.random() < 0.1 else v for v in others)))
    return rows


def by_a_spreadsheet(draw, rows):
    separator, marks, form, words = draw.choice([
        (",", ",.", "%m/%d/%Y", ("FALSE", "TRUE")),
        (",", ",.", "%d/%m/%Y", ("FALSE", "TRUE")),
        (";", ".,", "%d.%m.%Y", ("FALSCH", "WAHR")),
        ("\t", ".,", "%d.%m.%Y", ("FALSCH", "WAHR")),
        (";", ".,", "%d-%m-%Y", ("ONWAAR", "WAAR")),
        (";", "\u202f,", "%d/%m/%Y", ("FAUX", "VRAI")),
        (";", "\u2019.", "%d.%m.%Y", ("FALSCH", "WAHR")),
    ])  # fmt: skip
    grouping, stream = draw.choice([",f", "f"]), io.StringIO()
    stream.write(draw.choice(["", "", f"sep={separator}\r\n", f"Note{separator}March\r\n\r\n"]))
    spare = [""] * draw.choice([0, 0, 2])
    writer = csv.writer(stream, delimiter=separator)
    writer.writerow([name.title() for name in NAMES] + spare)
    for number, note, amount, day, paid in rows:
        shown = None if amount is None else format(amount, grouping).translate(str.maketrans(",.", marks))  # fmt: skip
        word = None if paid is None else words[paid]
        writer.writerow([number, note, shown, day and day.strftime(form), word, *spare])
        writer.writerows([[""] * 5] * draw.choice([0] * 9 + [1]))
    content = stream.getvalue().encode(draw.choice(["utf-8", "utf-8-sig", "utf-16"]))
    return content, {"decimal": marks[1], "date_format": form}


def by_python(draw, rows):
    stream, quoting = io.StringIO(), draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    # Unless it quotes all, an older Python leaves a line feed bare between carriage returns.
    end = draw.choice(["\n", "\r\n", "\r" if quoting == csv.QUOTE_ALL else "\n"])
    writer = csv.writer(stream, delimiter=draw.choice(",;|\t"), quoting=quoting, lineterminator=end)
    writer.writerows([NAMES, *rows])
    return stream.getvalue().removesuffix(draw.choice(["", end])), {"decimal": "."}


def by_pandas(draw, rows):
    frame = pd.DataFrame(rows, columns=NAMES)
    return frame.to_csv(sep=draw.choice(",;\t"), index=draw.random() < 0.5), {"decimal": "."}


def by_polars(draw, rows):
    kinds = [pl.Int32, pl.String, pl.Decimal(10, 3), pl.Date, pl.Boolean]
    frame = pl.DataFrame(rows, dict(zip(NAMES, kinds, strict=True)), orient="row")
    return frame.write_csv(separator=draw.choice(",;\t")), {"decimal": "."}


def by_r(draw, rows):
    separator, mark = draw.choice([",.", ";,"])

    def cell(value):
        if isinstance(value, str):
            return '"' + value.replace('"', '""') + '"'
        return "NA" if value is None else str(value).upper().replace(".", mark)

    every = [["", *NAMES], *([str(number), *row] for number, row in enumerate(rows, 1))]
    return "".join(separator.join(map(cell, row)) + "\n" for row in every), {"decimal": mark}


def by_spark(draw, rows):
    """One value has quotes, since without any, a doubled backslash shows nothing."""
    rows[-1] = (rows[-1][0], 'a "b" c', *rows[-1][2:])

    def cell(value):
        text = "" if value is None else str(value)
        needs_quotes = re.search(r'[",\n]|^\s|\s$', text)
        return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"' if needs_quotes else text

    return "".join(",".join(map(cell, row)) + "\n" for row in [NAMES, *rows]), {
        "decimal": ".",
        "backslash": "escape",
    }


WRITERS = [by_a_spreadsheet, by_a_spreadsheet, by_python, by_pandas, by_polars, by_r, by_spark]


@pytest.mark.parametrize("seed", range(42))
def test_random_rows_in_a_random_dialect_are_read_rightly_or_refused(read, monkeypatch, seed):
    """Small blocks put plain rows, rewritten rows and records that span blocks in one file."""
    draw = random.Random(seed)
    monkeypatch.setattr(layouts, "BLOCK_BYTES", draw.choice([16, 64, 200, 2**18]))
    rows = random_rows(draw)
    content, options = WRITERS[seed % len(WRITERS)](draw, rows)
    options, stated = {"backslash": "text", **options}, {}
    for _ in range(len(options) + 1):
        try:
            result, found = read(content, **stated)
            break
        except accord.DataError as refused:
            named = re.search(r"(?:is ambiguous|in two ways).* Give --([a-z-]+)", str(refused))
            assert named, (refused, content)
            option = named[1].replace("-", "_")
            stated[option] = options[option]
    assert [row[:5] for row in found] == rows, content
    negative = [number for number, row in enumerate(rows, 1) if row[0] < 0]
    assert broken(result) == ({"id.range": len(negative)} if negative else {})
    assert [example.record for rule in result.rules for example in rule.examples] == negative[:3]


@pytest.mark.parametrize(
    "column",
    [
        *(f"type: '{kind}'" for kind in "smallint integer bigint decimal(4,2) decimal(3,3) decimal(38,0)".split()),
        *(f"type: {kind}" for kind in "double real boolean uuid date time timestamp timestamptz".split()),
        "type: timestamp, timezone: Asia/Tokyo",
        "type: timestamptz, timezone: Asia/Tokyo",
    ],
)  # fmt: skip
def test_a_standard_text_means_the_same_with_and_without_its_test(load, column):
    (stated,) = load(f"schema: [{{name: x, {column}}}]")._promised.columns
    maker = Xeger(random.Random(0))
    texts = [maker.xeger(standard_pattern(stated)) for _ in range(300)]
    tested = typed(stated, Cell("x", CSV))
    differ = f"select x from unnest(?) texts(x) where cast(x as {sql_type(stated)}) is distinct from {tested}"
    with duckdb.connect() as connection:
        connection.execute("set timezone = 'UTC'")
        assert connection.execute(differ, [texts]).fetchall() == []


@pytest.mark.parametrize(
    ("value", "hint"), [("1.250,50 \u20ac", "Remove the currency sign"), ("10,0051", "at most 2 decimals")]
)  # fmt: skip
def test_an_amount_that_breaks_its_type_says_why(workspace, value, hint):
    workspace.write(
        {"c.yml": "schema: {id: integer, x: 'decimal(8,2)'}", "a.csv": f"id;x\n1;{value}\n"}
    )
    options = ("--decimal", ",", "--rejected", "r.csv")
    said = workspace.accord("validate", "c.yml", "a.csv", *options, code=1).stdout
    assert hint in said and "leave out --encoding, --decimal and --date-format" in said
