"""What calamine does not tell about a workbook, found in its XML before calamine reads it.

calamine gives an empty cell for a formula without a result, and sets memory aside for the whole
rectangle around a sheet's values.
"""

from __future__ import annotations

import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import ascii_uppercase
from xml.etree import ElementTree
from xml.parsers import expat

from accord.validation.results import refusal
from accord.validation.sources.part import File
from accord.validation.sources.unpacking import Archive, opened_zip

NO_RESULT = "#NO RESULT"
DAMAGED = "It is damaged, or is not an .xlsx workbook. Save it again as one."
Place = tuple[int, int]
"""A row and a column, both from 0."""

_ADDRESS = re.compile(r"\$?([A-Za-z]+)\$?([0-9]+)")
_ROW_END = b"</row>"
_ROW_START = re.compile(rb"""<(\w+:)?row\b(?:[^>]*?\sr=["']([0-9]{1,9}))?""")
_SHARED_TEXT = re.compile(rb""" t=["']s["'][^>]*>\s*<(?:\w+:)?v>([0-9]{1,9})<""")
_LONG_TEXT, _FEW_BYTES = 256, 2048
_LACKS_RESULT = [
    re.compile(formula + rb"(?!<v>(?!0<)[^<])") for formula in (b"</f>", rb"<f\b[^>]*/>")
]
# Excel wraps a workbook that has a password in the container of its old format.
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0"


def place_of(address: str) -> Place:
    found = _ADDRESS.fullmatch(address)
    if not found:
        raise ValueError("a cell has no proper address")
    column = 0
    for letter in found[1].upper():
        column = 26 * column + ascii_uppercase.index(letter) + 1
    return int(found[2]) - 1, column - 1


def _corners(cells: str) -> tuple[Place, Place]:
    first, _, last = cells.partition(":")
    return place_of(first), place_of(last or first)


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + ascii_uppercase[column % 26]


def _local(name: str) -> str:
    return name.rpartition("}")[2].rpartition(":")[2]


class Survey:
    """What the XML of one sheet shows: its size, errors, merged cells and totals rows."""

    def __init__(self, blocks: Iterable[bytes], is_uncalculated: bool, member: str = "") -> None:
        self.member = member
        """The name of the sheet's XML file in the zip."""
        self.height = self.width = 0
        """From A1 to the last row and the last column that hold a value."""
        self.size = 0
        """The size of the sheet's XML, in bytes."""
        self.errors: dict[int, dict[int, str]] = {}
        """By row and column, an error such as #N/A, or NO_RESULT."""
        self.merged: list[tuple[Place, Place]] = []
        self.arrays: list[tuple[Place, Place]] = []
        """The cells of array formulas that were never calculated."""
        self.totals: dict[int, list[slice]] = {}
        """By row, the columns of the tables that have their totals there."""
        self._array: tuple[Place, Place] | None = None
        self._is_uncalculated = is_uncalculated
        self._row = self._column = -1
        self._type, self._inside = "", dict[str, str]()
        self._open = ""
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        for block in blocks:
            self.size += len(block)
            for piece in self._unusual(block):
                parser.Parse(piece)
        parser.Parse(b"", True)

    def _unusual(self, block: bytes) -> Iterator[bytes]:
        """The block without the rows that can't change the findings, since parsing is slow."""
        start = block.find(_ROW_END) + len(_ROW_END)
        # The last row with a value is always parsed, since it gives the height.
        end = block.rfind(_ROW_END, 0, max(block.rfind(b"</c>"), 0)) + len(_ROW_END)
        if start >= end:
            yield block
            return
        yield block[:start]
        yield from self._unusual_rows(block[start:end])
        yield block[end:]

    def _unusual_rows(self, rows: bytes) -> Iterator[bytes]:
        if self._is_plain(rows):
            return
        middle = rows.rfind(_ROW_END, 0, len(rows) // 2)
        if middle < _FEW_BYTES:
            yield rows
            return
        yield from self._unusual_rows(rows[: middle + len(_ROW_END)])
        yield from self._unusual_rows(rows[middle + len(_ROW_END) :])

    def _is_plain(self, rows: bytes) -> bool:
        last = column_letters(max(self.width - 1, 0))
        columns = [f"{last[:-1]}[A-{last[-1]}]"]
        columns += ["[A-Z]"] * (len(last) > 1)
        columns += [f"[A-{chr(ord(last[0]) - 1)}][A-Z]"] if len(last) == 2 and last > "B" else []
        digits = len(str(self.height))
        outside = f'<c(?! r="(?:{"|".join(columns)})[0-9]{{1,{digits}}}"|[^>]*/>)'
        return not (
            re.search(outside.encode(), rows)
            or b't="e"' in rows
            or (self._is_uncalculated and b"f" in rows and b"array" in rows)
            or (b"'" in rows and b"t='e'" in rows)
            or (b"f" in rows and any(pattern.search(rows) for pattern in _LACKS_RESULT))
        )

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._open = name = _local(name)
        if name == "c":
            address = attributes.get("r")
            self._row, self._column = (
                place_of(address) if address else (self._row, self._column + 1)
            )
            self._type, self._inside = attributes.get("t", "n"), {}
        elif name in ("v", "f", "is"):
            self._inside[name] = ""
            if attributes.get("t") == "array" and ":" in attributes.get("ref", ""):
                self._array = _corners(attributes["ref"])
        elif name == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
        elif name == "mergeCell":
            self.merged.append(_corners(attributes["ref"]))

    def _text(self, text: str) -> None:
        if self._open == "v":
            self._inside["v"] += text

    def _end(self, name: str) -> None:
        self._open = ""
        if _local(name) != "c" or not self._inside:
            return
        self.height, self.width = max(self.height, self._row + 1), max(self.width, self._column + 1)
        value, array, self._array = self._inside.get("v"), self._array, None
        if array and (self._is_uncalculated or not self._is_result(value)):
            self.arrays.append(array)
        if self._type == "e":
            self.errors.setdefault(self._row, {})[self._column] = value or NO_RESULT
        elif "f" in self._inside and "is" not in self._inside and not self._is_result(value):
            self.errors.setdefault(self._row, {})[self._column] = NO_RESULT

    def _is_result(self, value: str | None) -> bool:
        if value == "":
            return self._type == "str"
        # XlsxWriter stores 0 for each formula, and asks the spreadsheet to calculate them all.
        is_placeholder = self._is_uncalculated and (value, self._type) == ("0", "n")
        return value is not None and not is_placeholder


def surveyed(file: File) -> dict[str, Survey]:
    """A survey of each sheet, by name. All that is unpacked counts against the size limit."""
    with file.path.open("rb") as stream:
        if stream.read(len(_OLD_CONTAINER)) == _OLD_CONTAINER:
            cause = "It is protected by a password, or is an old .xls workbook."
            raise refusal(file.name, f"{cause} Save it as .xlsx, without a password.")
    with opened_zip(file) as archive:
        try:
            return _surveys(archive)
        except (ElementTree.ParseError, expat.ExpatError, LookupError, ValueError):
            raise refusal(file.name, DAMAGED) from None


def _member_name(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/")).lstrip("/").lower()


def _texts(blocks: Iterable[bytes]) -> list[bytes]:
    xml = b"".join(blocks)
    end = re.search(rb"</(\w+:)?si>", xml)
    return xml.split(end[0]) if end else []


def _surveys(archive: Archive) -> dict[str, Survey]:
    members = {_member_name(member.filename): member for member in archive.members}
    unread = set(archive.members)

    def blocks(path: str) -> Iterator[bytes]:
        unread.discard(members[path])
        return archive.blocks(members[path])

    def elements(path: str, tag: str) -> list[dict[str, str]]:
        tree = ElementTree.fromstring(b"".join(blocks(path)))
        found = (element for element in tree.iter() if _local(element.tag) == tag)
        return [{_local(key): value for key, value in element.items()} for element in found]

    def targets(folder: str, name: str, kind: str) -> dict[str, str]:
        path = posixpath.join(folder, "_rels", f"{name}.rels")
        links = elements(path, "Relationship") if path in members else []
        return {
            link["Id"]: _member_name(posixpath.join(folder, link["Target"]))
            for link in links
            if link["Type"].endswith(kind)
        }

    book = next(iter(targets("", "", "/officeDocument").values()), "")
    paths = targets(*posixpath.split(book), "/worksheet")
    is_uncalculated = any(
        settings.get("fullCalcOnLoad") in ("1", "true") for settings in elements(book, "calcPr")
    )
    shared = targets(*posixpath.split(book), "/sharedStrings").values()
    texts = (text for path in shared if path in members for text in _texts(blocks(path)))
    long_texts = {b"%d" % n: len(text) for n, text in enumerate(texts) if len(text) > _LONG_TEXT}

    def with_texts_counted(path: str) -> Iterator[bytes]:
        """Yields a sheet's XML, and counts a long shared text against the limit for each use.

        The workbook stores such a text once, but it takes memory for each cell that shows it.
        """
        for block in blocks(path):
            used = _SHARED_TEXT.findall(block) if long_texts else ()
            archive.allowance.take(sum(long_texts.get(number, 0) for number in used))
            yield block

    def survey_of(path: str) -> Survey:
        survey = Survey(with_texts_counted(path), is_uncalculated, members[path].filename)
        for part in targets(*posixpath.split(path), "/table").values():
            for table in elements(part, "table") if part in members else ():
                if table.get("totalsRowCount", "0") != "0":
                    (_, left), (row, right) = _corners(table["ref"])
                    survey.totals.setdefault(row, []).append(slice(left, right + 1))
        return survey

    surveys = {
        sheet["name"]: survey_of(paths[sheet["id"]])
        for sheet in elements(book, "sheet")
        if sheet.get("id") in paths
    }
    for member in unread:
        for _ in archive.blocks(member):
            pass
    return surveys


def copy_with_first_rows(file: File, target: Path, sheet: str, count: int) -> None:
    """Copies a workbook, and cuts one sheet short. `sheet` is its XML's name in the zip."""
    with opened_zip(file) as archive, zipfile.ZipFile(target, "w") as copy:
        for member in archive.members:
            xml = b"".join(archive.blocks(member))
            rows = _ROW_START.finditer(xml) if member.filename == sheet else ()
            for place, row in enumerate(rows, 1):
                if int(row[2] or place) > count:
                    prefix = row[1] or b""
                    xml = xml[: row.start()] + b"</%ssheetData></%sworksheet>" % (prefix, prefix)
                    break
            copy.writestr(member.filename, xml)
