"""The ownership comments that say which lines are Accord's, and how to get the user's lines back.

    key: value  # by accord          Accord's, with everything nested in it
    columns:  # by accord            a container that Accord opened; it goes once it is empty
    # accord replaced: key: old      a user's line that had to give way, kept for its return
    config:  # by accord (3fa9c1)    a block-style copy of the user's value, and its fingerprint

This works on lines, not on a tree, so that a run never parses what an earlier run wrote.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable

from accord.yamltree.parse import multiline_quotes

MARK = "  # by accord"
HEADER = '# Lines marked "by accord" come from a contract. Edit that, then run `accord generate`.'
_REPLACED = "# accord replaced:"
_MARKED = re.compile(r"[ \t]+# by accord(?: \(([0-9a-f]{6})\))?(?=[ \t]*\r?\n?$)")
_CONTAINER = re.compile(
    r" *(?:- (?:name|v): |(?:models|seeds|snapshots|sources|tables|versions|columns|config|meta"
    r"|contract|grants|\+?select|data_tests|tests|constraints|(?:pre|post)[-_]hook):\s*(?:#|$))"
)
# dbt can't parse most of these keys without a value, so such a key is removed if it holds only
# Accord's lines.
_NEVER_EMPTY = re.compile(
    r" *(?:config|meta|contract|grants|\+?select|constraints|data_tests|tests"
    r"|(?:pre|post)[-_]hook):\s*$"
)
_BLOCK_TEXT = re.compile(
    r"( *(?:- +)*)(?:([^#\s].*?): +)?(?:[&!]\S+ +)*[|>][-+0-9]*\s*(?:#.*\s*)?$"
)
_QUOTED = re.compile(r"""(?<![^\s\[{,:])(?:'(?:[^'\n]|'')*'(?!')|"(?:[^"\\\n]|\\.)*"|(['"]))""")
_NO_CONTENT, _TEXT = -1, 1 << 30

NumberedLine = tuple[int, str]


def is_container(line: str) -> bool:
    return bool(_CONTAINER.match(line))


def is_never_empty(line: str) -> bool:
    return bool(_NEVER_EMPTY.match(line))


def marked(lines: list[str]) -> list[str]:
    return [lines[0] + MARK, *lines[1:]]


def marked_as_copy(lines: list[str]) -> list[str]:
    return [f"{lines[0]}{MARK} ({_fingerprint(lines)})", *lines[1:]]


def set_aside(lines: Iterable[str], indent: int) -> list[str]:
    pad = " " * indent
    return [
        f"{pad}{_REPLACED} {line[indent:]}"
        if line.startswith(pad) and line.strip()
        else f"{pad}{_REPLACED}|{line}"
        for line in lines
    ]


def _brought_back(comment: str) -> str:
    pad, _, rest = comment.partition(_REPLACED)
    return rest[1:] if rest.startswith("|") else pad + rest[1:]


def _fingerprint(lines: Iterable[str]) -> str:
    """A hash of the lines that survives a formatter's changes of quotes and spacing."""
    return hashlib.sha256(re.sub(r"""[\s'"]""", "", "".join(lines)).encode()).hexdigest()[:6]


def without_marks(lines: list[str]) -> list[str]:
    """Removes the ownership comments left on containers that hold the user's own lines."""
    stripper = _Stripper(lines)
    return [
        _MARKED.sub("", line) if stripper.mark(index) else line
        for index, line in enumerate(lines)
        if line.strip() != HEADER
    ]


def users_lines(lines: list[str]) -> list[NumberedLine]:
    """The file as the user wrote it. Each line comes with its index in `lines`."""
    return _Stripper(lines).keep(0, len(lines), ours=False)


def _quoted_spans(lines: list[str]) -> list[range]:
    """Quoted texts of several lines. Few files can have any, and only those are scanned."""
    quoted = (line for line in lines if "'" in line or '"' in line)
    return multiline_quotes("".join(lines)) if any(_QUOTED.findall("".join(quoted))) else []


def _indents(lines: list[str]) -> list[int]:
    """Each line's indentation, or a sign that it is a comment, blank, or inside a longer text."""
    indents = []
    text_parent = _TEXT
    for line in lines:
        body = line.lstrip(" ")
        indent = len(line) - len(body)
        if body.isspace() or not body:
            indent = _NO_CONTENT
        elif indent > text_parent:
            indent = _TEXT
        elif body[0] == "#":
            indent, text_parent = _NO_CONTENT, _TEXT
        else:
            text_parent = _TEXT
            if ("|" in body or ">" in body) and (header := _BLOCK_TEXT.match(line)):
                text_parent = len(header[1]) if header[2] else header[1].rfind("-")
        indents.append(indent)
    return indents


class _Stripper:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.indents = _indents(lines)
        self.opens_text = set()
        for span in _quoted_spans(lines):
            self.opens_text.add(span.start)
            self.indents[span.start + 1 : span.stop] = [_TEXT] * (len(span) - 1)

    def mark(self, index: int) -> re.Match[str] | None:
        """The line's ownership comment, if any.

        The same words inside a multi-line text don't count.
        """
        line = self.lines[index]
        if self.indents[index] in (_NO_CONTENT, _TEXT):
            return None
        return (
            None if index in self.opens_text else _MARKED.match(line, line.rfind("# by accord") - 1)
        )

    def keep(self, start: int, stop: int, ours: bool, in_copy: bool = False) -> list[NumberedLine]:
        kept: list[NumberedLine] = []
        index = start
        while index < stop:
            line, end = self.lines[index], index + 1
            structural = _NO_CONTENT < self.indents[index] < _TEXT
            mark = self.mark(index) if "# by accord" in line else None
            if mark and mark[1]:
                end = self._block_end(index)
                self._undo_copy(index, end, mark[1], kept)
            elif ((mark or (ours and structural)) and is_container(line)) or (
                structural and not in_copy and is_never_empty(line)
            ):
                end = self._block_end(index)
                inner = self.keep(index + 1, end, ours or bool(mark), in_copy)
                emptied = all(
                    self.indents[n] == _NO_CONTENT and text is self.lines[n] for n, text in inner
                )
                if not emptied or not (mark or end > index + 1):
                    kept.append((index, line))
                kept += inner
            elif mark:
                end = self._block_end(index)
                self._restore(kept)
                kept += self._comments(range(index + 1, end))
            else:
                kept.append((index, line))
            index = end
        return kept

    def _undo_copy(self, index: int, end: int, fingerprint: str, kept: list[NumberedLine]) -> None:
        inner = self.keep(index + 1, end, ours=False, in_copy=True)
        copy = [(index, _MARKED.sub("", self.lines[index])), *inner]
        if _fingerprint(line for _, line in copy) == fingerprint:
            self._restore(kept)
            return
        # The user has edited the copy, so it is theirs now.
        for place in self._set_aside_before(kept):
            kept[place] = (kept[place][0], kept[place][1].replace(_REPLACED, "# was:", 1))
        kept += copy

    def _restore(self, kept: list[NumberedLine]) -> None:
        for place in self._set_aside_before(kept):
            kept[place] = (kept[place][0], _brought_back(kept[place][1]))

    def _set_aside_before(self, kept: list[NumberedLine]) -> list[int]:
        places = []
        for place in reversed(range(len(kept))):
            number, line = kept[place]
            if self.indents[number] != _NO_CONTENT or line is not self.lines[number]:
                break
            if line.lstrip().startswith(_REPLACED):
                places.append(place)
        return places

    def _comments(self, numbers: range) -> list[NumberedLine]:
        lines, indents = self.lines, self.indents
        return [(n, lines[n]) for n in numbers if indents[n] == _NO_CONTENT and lines[n].strip()]

    def _block_end(self, start: int) -> int:
        lines, indents = self.lines, self.indents
        own = indents[start]
        is_key = lines[start][own] != "-"
        end = start + 1
        for index in range(start + 1, len(lines)):
            indent = indents[index]
            if indent > own or (indent == own and is_key and lines[index][own : own + 2] == "- "):
                end = index + 1
            elif indent != _NO_CONTENT:
                break
        return end
