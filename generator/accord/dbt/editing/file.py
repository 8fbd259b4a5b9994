"""One of the user's YAML files: the user's own lines, and the file with Accord's lines added."""

from __future__ import annotations

import codecs
import io
import json
import re
import string
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from accord.dbt.editing import marks, recovery, reordering
from accord.dbt.editing.draft import Draft
from accord.dbt.editing.splice import splice, unsafe_to_edit
from accord.diagnostics import Diagnostic, InputError, Position, display_path, problem
from accord.yamltree.nodes import Node, to_data
from accord.yamltree.parse import MAX_PROJECT_FILE_BYTES, decode, is_well_formed, parse, read_bytes

_LAYOUT = (string.whitespace + string.punctuation).encode()


class YamlFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = display_path(path)
        self.content = read_bytes(path, MAX_PROJECT_FILE_BYTES) if path.exists() else None
        text = decode(self.content or b"", self.name)
        self._newline = "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
        self._unterminated = bool(text) and not text.endswith(("\n", "\r"))
        self._lines = (text + self._newline if self._unterminated else text).splitlines(True)
        self.has_marks = "# by accord" in text
        self._numbers: list[int] = []
        self._is_recovered = text.startswith("<<<<<<<") or "\n<<<<<<<" in text
        if self._is_recovered:
            self._lines = recovery.without_conflicts(self._lines, self.name)
        self._resolved = "".join(self._lines) if self._is_recovered else None
        if self.has_marks:
            kept = _users_lines(self._lines, reordering.MARK in text)
            self._numbers, self._lines = [n for n, _ in kept], [line for _, line in kept]
        root = self._root()
        with self._real_positions():
            is_suspect = root and recovery.may_have_orphans(self._lines)
            changes = recovery.orphans(root, self._lines) if root and is_suspect else {}
        if changes:
            numbers = self._numbers or range(len(self._lines))
            lines = (changes.get(place, line) for place, line in enumerate(self._lines))
            kept = [(n, line) for n, line in zip(numbers, lines, strict=True) if line is not None]
            self._numbers, self._lines = [n for n, _ in kept], [line for _, line in kept]
            self.has_marks = self._is_recovered = True
            root = self._root()
        self.draft = Draft(root)

    def _on_disk(self) -> str:
        """The file's text.

        It is decoded anew each time, since a copy of a large file costs memory.
        """
        return decode(self.content or b"", self.name) if self._resolved is None else self._resolved

    def _root(self) -> Node | None:
        with self._real_positions():
            documents = parse("".join(self._lines), self.name)
            if len(documents) > 1:
                message = "dbt reads one YAML document from a file, and a second starts here."
                raise problem(documents[1].position, f"{message} Move it to a file of its own.")
        return documents[0] if documents else None

    @cached_property
    def generated_models(self) -> dict[str, dict[str, Any]]:
        """The models' entries as the last run left them. Parsing them is slow, so few runs ask."""
        with suppress(InputError):
            text = self._on_disk() if self.has_marks else ""
            return self._models_in(text) if re.search("enforced|versions:", text) else {}
        return {}

    def planned_models(self) -> dict[str, dict[str, Any]]:
        """The entries as this run would leave them."""
        return self._models_in(decode(self.rendered() or b"", self.name))

    def _models_in(self, text: str) -> dict[str, dict[str, Any]]:
        documents = parse(text, self.name)
        entries = Draft(documents[0]).items("models").values() if documents else []
        return {str(entry.get("name")): entry for entry in entries if isinstance(entry, dict)}

    def lists_in_order(self, model: str, columns: list[str]) -> bool:
        """A quick check, without parsing, that these columns follow the model's name."""
        start = self._first_places.get(model.lower(), 0) + 1
        return self._names[start : start + len(columns)] == columns

    @cached_property
    def _names(self) -> list[str]:
        return re.findall(r"- name: ['\"]?([^\s'\"]+)", self._on_disk().lower())

    @cached_property
    def _first_places(self) -> dict[str, int]:
        return {name: place for place, name in reversed(list(enumerate(self._names)))}

    @property
    def is_accords(self) -> bool:
        """Whether nothing in the file is the user's."""
        rest = [line.strip() for line in self._lines]
        return self.content is None or (self.has_marks and rest in ([], [marks.HEADER]))

    def position(self, node: Node | None) -> Position:
        return self._real(node.position) if node else Position(self.name)

    def _real(self, position: Position) -> Position:
        if position.file != self.name or not self._numbers:
            return position
        return position._replace(line=self._numbers[min(position.line, len(self._numbers)) - 1] + 1)

    @contextmanager
    def _real_positions(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            moved = (
                Diagnostic(d.position and self._real(d.position), d.message)
                for d in error.diagnostics
            )
            raise InputError(*moved) from error

    def rendered(self, header: bool = True) -> bytes | None:
        """The new content, or None if the file should not exist."""
        if not self.draft:
            if self.is_accords:
                return None
            return (
                self._encode(marks.without_marks(self._lines)) if self.has_marks else self.content
            )
        opening = [marks.HEADER + self._newline] if header else []
        own = opening if self.is_accords else self._lines
        with self._real_positions():
            lines = splice(own, self.draft.node, self.draft, self._newline)
            spliced, lines = lines, reordering.reordered(lines, self.draft, self._newline)
        content = self._encode(lines)
        if content == self.content or self._means_the_same(content):
            return self.content
        if not self.is_accords and not (
            _only_adds(own, lines, lines is not spliced) and is_well_formed(content)
        ):
            raise unsafe_to_edit(self.name)
        return content

    def _encode(self, lines: list[str]) -> bytes:
        encoding = json.detect_encoding(self.content or b"")
        if not encoding.startswith("utf-8"):
            raise problem(Position(self.name), "dbt reads only UTF-8. Save the file as UTF-8.")
        # Line by line, since one more copy of a large file would raise the peak of memory.
        content = io.BytesIO()
        content.writelines(codecs.iterencode(lines, encoding))
        ending = self._newline.encode() if self._unterminated else b""
        return content.getvalue().removesuffix(ending)

    def _means_the_same(self, content: bytes) -> bool:
        """Whether the file on disk differs only in its layout, or in the order of its tests."""
        if (
            self._is_recovered
            or not self.has_marks
            or _letters(content) != _letters(self.content or b"")
        ):
            return False
        try:
            return self._meaning(content) == self._meaning(self.content or b"")
        except InputError:
            return False

    def _meaning(self, content: bytes) -> list[Any]:
        return [_canonical(to_data(node)) for node in parse(decode(content, self.name), self.name)]


def _users_lines(lines: list[str], is_reordered: bool) -> list[marks.NumberedLine]:
    if not is_reordered:
        return marks.users_lines(lines)
    numbers = reordering.original_order(lines)
    return [(numbers[n], line) for n, line in marks.users_lines([lines[n] for n in numbers])]


def _only_adds(own: list[str], lines: list[str], is_reordered: bool) -> bool:
    return own == [line for _, line in _users_lines(lines, is_reordered)]


def _letters(content: bytes) -> int:
    """A checksum that ignores order and layout, to spare most changed files a second parse."""
    return sum(content.replace(b"# by accord", b"").translate(None, _LAYOUT))


def _canonical(data: Any, key: str = "") -> Any:
    if isinstance(data, dict):
        return {name: _canonical(data[name], name) for name in sorted(data)}
    if isinstance(data, list):
        items = [_canonical(item) for item in data]
        return sorted(items, key=repr) if key in ("tests", "data_tests") else items
    return repr(data)
