"""A file's format, from its ending, from `--as`, or else from its first bytes."""

from __future__ import annotations

import codecs
import re
from pathlib import Path

from accord.validation.results import refusal
from accord.validation.sources.part import File, Reading, reading_errors
from accord.validation.sources.unpacking import gunzipped, unzipped

_KINDS = {
    **{kind: kind for kind in ("csv", "tsv", "jsonl", "json", "parquet", "avro", "xlsx", "zip")},
    "txt": "csv",
    "ndjson": "jsonl",
    "pq": "parquet",
    "parq": "parquet",
    **dict.fromkeys(("feather", "arrow", "ipc"), "feather"),
    "xlsm": "xlsx",
}
_FORMATS = ", ".join(dict.fromkeys(_KINDS.values()))
_OTHER_WORKBOOKS = ("xls", "xlsb", "ods", "numbers")
_PART_NUMBER = re.compile("c?[0-9]+")
_STARTS = {
    b"PAR1": "parquet",
    b"Obj\x01": "avro",
    b"ARROW1": "feather",
    b"{": "jsonl",
    b"[": "json",
}
_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"


def kind_of_file(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def stated_kind(stated: str | None) -> str | None:
    kind = _KINDS.get((stated or "").lower().lstrip("."))
    if stated and not kind:
        raise refusal(None, f"--as takes one of {_FORMATS}, and not `{stated}`.")
    return kind


def identified(
    file: File, name: str, stated: str | None, reading: Reading, is_in_zip: bool = False
) -> tuple[str, File]:
    """The format of a file called `name`, and the file, unpacked if it was packed."""
    ending = kind_of_file(Path(name))[1:]
    ending = "" if _PART_NUMBER.fullmatch(ending) else ending
    # Many formats are saved as .txt, so that ending gives way to the user's word.
    kind = stated if stated and ending == "txt" else _KINDS.get(ending, stated)
    if not kind and ending in _OTHER_WORKBOOKS:
        raise refusal(file.name, f"Accord can't read a .{ending} workbook. Save it as .xlsx.")
    if not kind and ending:
        fix = f"Give --as with one of {_FORMATS}, or leave the file out."
        raise refusal(file.name, f"Accord does not know the ending .{ending}. {fix}")
    with reading_errors(file, reading):
        if name.lower().endswith(".gz") or _start(file).startswith(_GZIP):
            file = gunzipped(file, reading)
        kind = kind or _by_content(file)
    if kind != "zip":
        return kind, file
    if is_in_zip:
        raise refusal(file.name, "It is a zip inside a zip. Unpack it first.")
    inner, inner_name = unzipped(file, reading)
    return identified(inner, inner_name, None if stated == "zip" else stated, reading, True)


def _start(file: File) -> bytes:
    with file.path.open("rb") as stream:
        return stream.read(64)


def _by_content(file: File) -> str:
    """CSV has no mark, but what is taken for it must still have the contract's header."""
    start = _start(file).removeprefix(codecs.BOM_UTF8).lstrip()
    if start.startswith(_ZIP):
        raise refusal(file.name, "It is a workbook or a zip. Give --as xlsx, or --as zip.")
    return next((kind for mark, kind in _STARTS.items() if start.startswith(mark)), "csv")
