"""Zips, files without a known ending, and tables' folders."""

import bz2
import gzip
import io
import json
import lzma
import os
import struct
import sys
import threading
import uuid
import zipfile
import zlib

import deltalake
import pandas
import pyarrow
import pyarrow.parquet
import pytest
from click.testing import CliRunner

import accord
from accord.cli import accord as command
from accord.validation.sources import unpacking
from workspace import inside

FRAME = pandas.DataFrame({"id": [1, -1]})
BODIES = {
    "csv": b"id\n1\n-1\n",
    "jsonl": b'{"id": 1}\n{"id": -1}\n',
    "json": b'[{"id": 1}, {"id": -1}]',
    "parquet": FRAME.to_parquet(),
}


@pytest.fixture
def ids(load):
    return load("schema: [{name: id, type: integer, min: 0}]")


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def offenders(workspace, *given):
    rules = workspace.json("validate", "orders.yml", *given, code=1)["rules"]
    return [(rule["id"], e["file"], e["record"]) for rule in rules for e in rule["examples"]]


def refused(workspace, *given):
    return workspace.accord("validate", "orders.yml", *given, code=2).output


@pytest.mark.parametrize("kind", BODIES)
def test_each_format_in_a_zip_without_an_ending_and_with_another(workspace, ids, kind):
    body, notes = BODIES[kind], {"__MACOSX/._a": "x", ".DS_Store": "x", "d/": ""}
    workspace.write({"a.zip": zipped({f"d/a.{kind}": body, **notes}), "a.dat": body})
    assert offenders(workspace, "a.zip") == [("id.range", f"a.zip/d/a.{kind}", 2)]
    parts = {"in/000000_0": body, "in/part-1.c000": gzip.compress(body), "in/part-2": b""}
    workspace.write(parts)
    assert [file for _, file, _ in offenders(workspace, "in")] == list(parts)[:2]
    assert "Give --as" in refused(workspace, "a.dat")
    assert offenders(workspace, "a.dat", "--as", kind) == [("id.range", "a.dat", 2)]
    assert ids.validate(workspace.root / "a.dat", format=kind).rows == 2
    with inside(workspace.root):
        said = CliRunner().invoke(command, ["validate", "orders.yml", "-", "--as", kind], body)
    assert "standard input, record 2" in said.output


def test_endings_and_the_stated_format(workspace, ids):
    workspace.write({"a.pq": BODIES["parquet"], "b.PARQ": BODIES["parquet"], "c.txt": BODIES["jsonl"]})  # fmt: skip
    assert len(offenders(workspace, "a.pq", "b.PARQ", "c.txt", "--as", "jsonl")) == 3
    assert "--as takes one of csv" in refused(workspace, "a.pq", "--as", "orc")
    assert "Save it as .xlsx" in refused(workspace.write({"a.xls": "x"}), "a.xls")
    FRAME.to_csv(workspace.root / "a.csv.zip")
    assert offenders(workspace, "a.csv.zip") == [("id.range", "a.csv.zip/a.csv", 2)]


def test_a_pipe_loses_no_bytes(workspace, ids):
    os.mkfifo(pipe := workspace.root / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[BODIES["csv"]], daemon=True).start()
    assert offenders(workspace, "pipe") == [("id.range", "pipe", 2)]


def with_directory_field(archive, offset, form, value):
    changed = bytearray(archive)
    struct.pack_into(form, changed, archive.index(b"PK\x01\x02") + offset, value)
    return bytes(changed)


ONE = {"a.csv": BODIES["csv"]}


@pytest.mark.parametrize(
    ("archive", "cause"),
    [
        (zipped(ONE | {"b.csv": "id\n"}), "several files: a.csv, b.csv"),
        (zipped({".hidden": "x"}), "no data file"),
        (zipped(ONE)[:-30], "cut off"),
        (zipped(ONE, zipfile.ZIP_STORED).replace(b"-1", b"+1"), "CRC"),
        (zipped(ONE, zipfile.ZIP_BZIP2), "other than deflate"),
        (zipped({"b.zip": zipped(ONE)}), "inside a zip"),
        (zipped({"t/.hoodie/hoodie.properties": "", "t/a.parquet": ""}), "a Hudi table"),
        (with_directory_field(zipped(ONE), 8, "<H", 1), "password"),
        (with_directory_field(zipped(ONE), 24, "<I", 2**31), "256 MB or 200 times its size"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_zip_that_cannot_be_read(workspace, ids, archive, cause):
    assert cause in refused(workspace.write({"a.zip": archive}), "a.zip")


def test_the_limit_counts_the_bytes_and_not_what_the_directory_says(workspace, ids, monkeypatch):
    monkeypatch.setattr(unpacking, "_ANY_FILE_MAY_TAKE", 10**6)
    rows = b"id\n" + b"1\n" * 10**6
    short = with_directory_field(zipped({"a.csv": rows}), 24, "<I", 5)
    liar = with_directory_field(short, 16, "<I", zlib.crc32(rows[:5]))
    FRAME.to_excel(workspace.root / "a.xlsx")
    with zipfile.ZipFile(workspace.root / "a.xlsx") as book:
        parts = {"padding.xml": rows * 10} | {name: book.read(name) for name in book.namelist()}
    book = with_directory_field(zipped(parts), 24, "<I", 5)
    for name, content in {"a.zip": liar, "a.csv.gz": gzip.compress(rows), "a.xlsx": book}.items():
        assert f"{name}: It expands past" in refused(workspace.write({name: content}), name)


@pytest.fixture
def table(workspace, load):
    """It was overwritten, checkpointed and deleted from. The ids 1, 2 and 4 are left."""
    load("schema: [{name: id, type: integer, min: 0, unique: true}, {name: shop, type: text}]")
    folder = workspace.root / "lake" / "the #1 table"

    def write(ids, shops, mode):
        rows = pyarrow.table({"id": ids, "shop": shops})
        deltalake.write_deltalake(folder, rows, mode=mode, partition_by="shop")

    write([-1, 1], ["a", "b"], "append")
    write([1, 2, -3], ["007", None, "007"], "overwrite")
    deltalake.DeltaTable(folder).create_checkpoint()
    write([4], ["a/b"], "append")
    deltalake.DeltaTable(folder).delete("id = -3")
    return "lake/the #1 table"


def test_a_delta_table_gives_its_current_rows(workspace, table):
    for given in (table, "lake", "lake/*", "lake/**"):
        workspace.accord("validate", "orders.yml", given, "--valid", "out.json")
        rows = {row["id"]: row["shop"] for row in json.loads(workspace.text("out.json"))}
        assert rows == {1: "007", 2: None, 4: "a/b"}
    workspace.write({"lake/more.csv": "id,shop\n4,x\n"})
    assert [file for _, file, _ in offenders(workspace, "lake")] == ["lake/more.csv", table]


def test_a_part_of_a_delta_table_is_refused(workspace, table):
    file = next((workspace.root / table).glob("shop=a/*.parquet"))
    for given in ("lake/**/*.parquet", f"{table}/*", f"{table}/shop=a", file):
        assert f"Give the folder {table}." in refused(workspace, given)
    assert "That is an input" in refused(workspace, table, "--valid", file)


@pytest.mark.parametrize("mode", ["name", "id"])
def test_a_delta_table_with_a_renamed_column_and_a_deletion_vector(workspace, ids, mode):
    (log := workspace.root / "t" / "_delta_log").mkdir(parents=True)
    stored = pyarrow.field("col-7", pyarrow.int64(), metadata={"PARQUET:field_id": "1"})
    file = workspace.root / "t" / "a.parquet"
    pyarrow.parquet.write_table(pyarrow.table([[1, -1, 2]], pyarrow.schema([stored])), file)
    # A roaring bitmap of 64 bits, which holds the second row alone.
    bitmap = struct.pack("<IQI IIHHIH", 1681511377, 1, 0, 12346, 1, 0, 0, 16, 1)
    checked = struct.pack(f">BI{len(bitmap)}sI", 1, len(bitmap), bitmap, zlib.crc32(bitmap))
    workspace.write({f"t/deletion_vector_{uuid.UUID(int=0)}.bin": checked})
    vector = {"storageType": "u", "pathOrInlineDv": "0" * 20, "offset": 1, "sizeInBytes": len(bitmap), "cardinality": 1}  # fmt: skip
    mapping = {"delta.columnMapping.id": 1, "delta.columnMapping.physicalName": "col-7"}
    schema = {"type": "struct", "fields": [{"name": "id", "type": "long", "nullable": True, "metadata": mapping}]}  # fmt: skip
    features = dict.fromkeys(["readerFeatures", "writerFeatures"], ("columnMapping", "deletionVectors"))  # fmt: skip
    actions = {
        "protocol": {"minReaderVersion": 3, "minWriterVersion": 7, **features},
        "metaData": {"id": "t", "format": {"provider": "parquet", "options": {}}, "schemaString": json.dumps(schema), "partitionColumns": [], "configuration": {"delta.columnMapping.mode": mode, "delta.columnMapping.maxColumnId": "1"}},
        "add": {"path": file.name, "size": file.stat().st_size, "modificationTime": 1, "dataChange": True, "partitionValues": {}, "stats": '{"numRecords": 3}', "deletionVector": vector},
    }  # fmt: skip
    (log / f"{0:020}.json").write_text("\n".join(json.dumps({k: v}) for k, v in actions.items()))
    workspace.accord("validate", "orders.yml", "t", "--valid", "out.csv")
    assert workspace.text("out.csv") == "id\n1\n2\n"


def test_a_delta_table_that_cannot_be_read(workspace, table, monkeypatch):
    folder = workspace.root / table
    for file in folder.glob("shop=007/*.parquet"):
        file.unlink()
    assert f"{table}: " in refused(workspace, table)
    features = {"readerFeatures": ["timeTravel"], "writerFeatures": ["timeTravel"]}
    added = {"size": 1, "modificationTime": 1, "dataChange": True, "partitionValues": {"shop": "a"}}
    for action, cause in (
        ({"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, **features}}, "timeTravel"),
        ({"add": {"path": (workspace.root / "a.parquet").as_uri(), **added}}, "outside its folder"),
    ):
        (folder / "_delta_log" / f"{4:020}.json").write_text(json.dumps(action))
        assert cause in refused(workspace, table)
    monkeypatch.setitem(sys.modules, "deltalake", None)
    assert "dbt-accord[validate]" in refused(workspace, table)


@pytest.mark.parametrize(
    ("mark", "kind"),
    [("metadata/v1.metadata.json", "Iceberg"), (".hoodie/hoodie.properties", "Hudi")],
)
def test_other_tables_are_refused_by_name(workspace, ids, mark, kind):
    workspace.write({f"lake/t/{mark}": "{}", "lake/t/data/a.parquet": BODIES["parquet"]})
    for given in ("lake", "lake/t", "lake/t/data", "lake/**/*.parquet"):
        with pytest.raises(accord.DataError, match=f"lake/t: It is an? {kind} table"):
            ids.validate(workspace.root / given)


@pytest.mark.parametrize("ending", ["parquet.gz", "parquet.gzip", "snappy.parquet"])
def test_parquet_that_packs_its_own_pages(workspace, ids, ending):
    workspace.write({f"a.{ending}": FRAME.to_parquet(compression="gzip")})
    assert offenders(workspace, f"a.{ending}") == [("id.range", f"a.{ending}", 2)]


@pytest.mark.parametrize(
    ("name", "pack"), [("a.csv.bz2", bz2.compress), ("a.csv.xz", lzma.compress)]
)
def test_bzip2_and_xz(workspace, ids, monkeypatch, name, pack):
    packed = pack(BODIES["csv"])
    assert offenders(workspace.write({name: packed}), name) == [("id.range", name, 2)]
    for damaged in (packed[:-9], packed[:20] + bytes(40), BODIES["csv"]):
        assert "may be cut off" in refused(workspace.write({name: damaged}), name)
    monkeypatch.setattr(unpacking, "_ANY_FILE_MAY_TAKE", 1000)
    assert "It expands past" in refused(workspace.write({name: pack(b"1" * 10**5)}), name)


def test_a_file_that_is_not_the_text_that_its_name_says(workspace, ids):
    FRAME.to_excel(book := io.BytesIO())
    for what, body in {"workbook": book.getvalue(), "zip": zipped(ONE), "Parquet file": BODIES["parquet"]}.items():  # fmt: skip
        assert f"It is a {what}, and not text" in refused(workspace.write({"a.csv": body}), "a.csv")
        assert ids.validate(workspace.write({"a": body}).root / "a").rows == 2
    assert ids.validate(workspace.write({"a.csv": "PAR1,id\nx,1\n"}).root / "a.csv")


@pytest.mark.parametrize("kind", BODIES)
def test_a_folder_gives_a_column_to_any_file(workspace, load, kind):
    load("schema: [{name: id, type: integer}, {name: day, type: date}]")
    days = ["2030-01-31", "__HIVE_DEFAULT_PARTITION__"]
    workspace.write({f"day={day}/a.{kind}": BODIES[kind] for day in days})
    workspace.accord("validate", "orders.yml", "day=*", "--strict", "--valid", "out.csv")
    assert workspace.text("out.csv") == "id,day\n1,2030-01-31\n-1,2030-01-31\n1,\n-1,\n"


def test_a_delta_table_with_a_percent_sign_in_its_path(workspace, table):
    (workspace.root / table).rename(workspace.root / "dé%20#1")
    assert workspace.json("validate", "orders.yml", "dé%20#1")["rows"] == 3
