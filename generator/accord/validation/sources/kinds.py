"""A file's format, from its ending, from `--as`, or else from its first bytes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from accord.validation.results import refusal
from accord.validation.sources.decoding import opened_text
from accord.validation.sources.part import File, Reading
from accord.validation.sources.refusals import reading_errors
from accord.validation.sources.unpacking import decompressed, opened_zip, unzipped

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
_BINARY_STARTS = {
    "parquet": rb"PAR1[\0-\x08\x15]",
    "avro": rb"Obj\x01",
    "feather": rb"ARROW1\0",
    "zip": rb"PK\x03\x04",
    "xls": rb"\xd0\xcf\x11\xe0",
}
_TEXT_KINDS = ("csv", "tsv", "jsonl", "json")
_DESCRIPTIONS = {
    "parquet": "a Parquet file",
    "avro": "an Avro file",
    "feather": "a Feather file",
    "zip": "a zip",
    "xlsx": "a workbook",
    "xls": "an old workbook",
}
# How each kind of compressed file starts, by the standard library's module that reads it.
_PACKED_STARTS = {"gzip": rb"\x1f\x8b", "bz2": rb"BZh[1-9]1AY&SY", "lzma": rb"\xfd7zXZ\0"}
_PACKED_ENDINGS = {".gz": "gzip", ".gzip": "gzip", ".bz2": "bz2", ".xz": "lzma"}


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
    path = Path(name.lower())
    packing = _PACKED_ENDINGS.get(path.suffix)
    ending = (Path(path.stem) if packing else path).suffix[1:]
    ending = "" if _PART_NUMBER.fullmatch(ending) else ending
    # Many formats are saved as .txt, so --as overrides that ending.
    kind = stated if stated and ending == "txt" else _KINDS.get(ending, stated)
    if not kind and ending in _OTHER_WORKBOOKS:
        raise refusal(file.name, f"Accord can't read a .{ending} workbook. Save it as .xlsx.")
    if not kind and ending:
        fix = f"Give --as with one of {_FORMATS}, or leave the file out."
        raise refusal(file.name, f"Accord does not know the ending .{ending}. {fix}")
    with reading_errors(file, reading):
        # Parquet with gzipped pages is often called .parquet.gz, though it needs no unpacking.
        packing = _shown_by_start(file, _PACKED_STARTS) or packing
        if packing and not _shown_by_start(file, _BINARY_STARTS):
            file = decompressed(file, packing, reading)
        if not kind or kind in _TEXT_KINDS:
            kind = _by_content(file, kind, reading)
    if kind != "zip":
        return kind, file
    if is_in_zip:
        raise refusal(file.name, "It is a zip inside a zip. Unpack it first.")
    inner, inner_name = unzipped(file, reading)
    return identified(inner, inner_name, None if stated == "zip" else stated, reading, True)


def _shown_by_start(file: File, starts: Mapping[str, bytes]) -> str | None:
    with file.path.open("rb") as stream:
        start = stream.read(16)
    return next((name for name, pattern in starts.items() if re.match(pattern, start)), None)


def _by_content(file: File, text_kind: str | None, reading: Reading) -> str:
    """The format that the first bytes show. `text_kind` comes from the ending or from --as."""
    found = _shown_by_start(file, _BINARY_STARTS)
    if found == "zip":
        with opened_zip(file) as archive:
            names = [member.filename for member in archive.members]
        found = "xlsx" if "[Content_Types].xml" in names else found
    if found and (text_kind or found == "xls"):
        fix = "Save it as .xlsx." if found == "xls" else f"Give it the ending .{found}."
        raise refusal(file.name, f"It is {_DESCRIPTIONS[found]}, and not text. {fix}")
    if kind := found or text_kind:
        return kind
    # No first bytes identify CSV. A wrong guess is refused later, for want of a header.
    with opened_text(file, reading) as text:
        return {"{": "jsonl", "[": "json"}.get(text.read(64).lstrip()[:1], "csv")
