"""Adds, drops and retypes columns in a contract's own file. All other lines keep their bytes."""

from __future__ import annotations

import difflib
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from accord.contract.model import Contract
from accord.contract.values import squash
from accord.formats.native.writer import Data
from accord.formats.odcs.writer import odcs_property

_TYPE_KEYS = ("type", "physicaltype", "logicaltype")
# Inside braces, YAML splits an unquoted `decimal(8,2)` at its comma.
_SIZED = re.compile(r"(\w *\( *\d+ *),( *\d+ *\))")
_JSON_FRACTION = re.compile(r'"(?:[^"\\]|\\.)*"|(-?\d+[.eE][-+.\deE]*)|\d+')
_RULE_KEYS = ("check", "query", "metric", "rule", "implementation")
_COMMA = "\N{FULLWIDTH COMMA}"


class UneditableError(Exception):
    """Raised with the reason why a file must be edited by hand."""


@dataclass
class Edit:
    """Columns go by their names in lower case."""

    added: list[tuple[str | None, Data]] = field(default_factory=list)
    """Each with the column that it follows."""
    dropped: set[str] = field(default_factory=set)
    retyped: dict[str, Data] = field(default_factory=dict)
    rule_lines: set[tuple[int, int]] = field(default_factory=set)
    """Where the rules stand that go with a dropped column: line and column, from 0."""

    def __bool__(self) -> bool:
        return bool(self.added or self.dropped or self.retyped)


def rewritten(text: str, is_json: bool, edits: Sequence[tuple[Contract, Edit]]) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    text = text.replace("\r\n", "\n")
    masked = text if is_json else _SIZED.sub(rf"\1{_COMMA}\2", text)
    editor = _editor(masked)
    documents = list(editor.load_all(masked.replace("\t", " ") if is_json else masked))
    before = _dumped(editor, documents)
    containers = [_columns_of(documents, contract) for contract, _ in edits]
    for (contract, edit), columns in zip(edits, containers, strict=True):
        _drop_rules(documents, edit)
        _apply(columns, edit, contract.is_foreign)
    if is_json:
        indent = re.search(r"\n([ \t]+)", text)
        result = json.dumps(documents[0], indent=indent and indent[1], ensure_ascii=False) + "\n"
        result = _with_numbers_as_written(result, text)
    else:
        result = "".join(_merged(masked, before, _dumped(editor, documents)))
        result = re.sub(rf"(\w *\( *\d+ *){_COMMA}( *\d+ *\))", r"\1,\2", result)
    return result.replace("\n", newline)


def _with_numbers_as_written(result: str, original: str) -> str:
    """A float would lose a long limit's digits."""
    written = {float(found[1]): found[1] for found in _JSON_FRACTION.finditer(original) if found[1]}
    return _JSON_FRACTION.sub(lambda m: written.get(float(m[1]), m[0]) if m[1] else m[0], result)


def _editor(text: str) -> YAML:
    editor = YAML()
    editor.preserve_quotes, editor.width = True, 1 << 20
    dash = re.search(r"^( *)[\w-][^#\n]*:\s*(?:#.*\s*)*?\n( *)(- +)", text, re.MULTILINE)
    step = re.search(r"^( *)\w[^#\n]*: *\n( *)\w", text, re.MULTILINE)
    offset = max(len(dash[2]) - len(dash[1]), 0) if dash else 2
    sequence = offset + (len(dash[3]) if dash else 2)
    editor.indent(max(len(step[2]) - len(step[1]), 2) if step else 2, sequence, offset)
    return editor


def _dumped(editor: YAML, documents: list[Any]) -> str:
    stream = io.StringIO()
    editor.dump_all(documents, stream)
    return stream.getvalue()


def _collections(data: Any) -> Iterator[CommentedMap | CommentedSeq]:
    if isinstance(data, CommentedMap | CommentedSeq):
        yield data
        for inner in data.values() if isinstance(data, CommentedMap) else data:
            yield from _collections(inner)


def _names(columns: CommentedMap | CommentedSeq) -> list[str]:
    if isinstance(columns, CommentedMap):
        return [str(name).lower() for name in columns]
    keyed = (
        {squash(str(k)): v for k, v in c.items()} if isinstance(c, Mapping) else {} for c in columns
    )
    return [
        str(column.get("physicalname") or column.get("name")).strip().lower() for column in keyed
    ]


def _columns_of(documents: list[Any], contract: Contract) -> CommentedMap | CommentedSeq:
    names, line = [c.name.lower() for c in contract.columns], contract.columns[0].position.line - 1
    found = (inner for document in documents for inner in _collections(document))
    fitting = [
        c for c in found if c.lc.line <= line and [n for n in _names(c) if n in names] == names
    ]
    if not fitting or fitting[-1].anchor.value:
        raise UneditableError("its columns are not in one list of their own")
    return fitting[-1]


def _drop_rules(documents: list[Any], edit: Edit) -> None:
    def goes(listed: CommentedSeq, index: int) -> bool:
        item = listed[index]
        is_rule = isinstance(item, CommentedMap) and (
            "name" not in item or any(key in item for key in _RULE_KEYS)
        )
        return is_rule and tuple(listed.lc.item(index)) in edit.rule_lines

    inner = (found for document in documents for found in _collections(document))
    for holder in [found for found in inner if isinstance(found, CommentedMap)]:
        for key, listed in list(holder.items()):
            places = range(len(listed)) if isinstance(listed, CommentedSeq) else ()
            going = [index for index in places if goes(listed, index)]
            if going and len(going) == len(listed):
                del holder[key]
                continue
            for index in reversed(going):
                del listed[index]


def _apply(columns: CommentedMap | CommentedSeq, edit: Edit, is_odcs: bool) -> None:
    def key_of(name: str) -> Any:
        place = _names(columns).index(name)
        return list(columns)[place] if isinstance(columns, CommentedMap) else place

    first = columns[key_of(_names(columns)[0])]
    in_braces = not isinstance(first, CommentedMap) or bool(first.fa.flow_style())
    for name, stated in edit.retyped.items():
        old, entry = columns[key_of(name)], _entry(stated, is_odcs, in_braces)
        new = {key: value for key, value in entry.items() if squash(key) in _TYPE_KEYS}
        columns[key_of(name)] = _retyped(old, new) if isinstance(old, CommentedMap) else _short(new)
    for after, stated in edit.added:
        entry, place = (
            _entry(stated, is_odcs, in_braces),
            _names(columns).index(after) + 1 if after else 0,
        )
        if isinstance(columns, CommentedMap):
            name = entry.pop("name")
            columns.insert(place, name, entry if isinstance(first, CommentedMap) else _short(entry))
        else:
            columns.insert(place, entry)
    for name in edit.dropped:
        del columns[key_of(name)]


def _entry(stated: Data, is_odcs: bool, in_braces: bool) -> CommentedMap:
    """Text that dbt's YAML would read as something else is quoted."""
    data = odcs_property(dict(stated)) if is_odcs else stated
    entry = CommentedMap()
    for key, value in data.items():
        is_plain = not isinstance(value, str) or (
            re.fullmatch(r"[\w ()]+", value) and yaml.safe_load(value) == value
        )
        entry[key] = value if is_plain else DoubleQuotedScalarString(value)
    if in_braces:
        entry.fa.set_flow_style()
    return entry


def _short(entry: Mapping[str, Any]) -> Any:
    return entry["type"] if list(entry) == ["type"] else entry


def _retyped(column: CommentedMap, new: Mapping[str, Any]) -> CommentedMap:
    spellings = {squash(str(key)): key for key in column}
    for key, value in new.items():
        if squash(key) in spellings:
            column[spellings[squash(key)]] = value
        else:
            column.insert(min(1, len(column)), key, value)
    for key in set(_TYPE_KEYS).intersection(spellings).difference(map(squash, new)):
        del column[spellings[key]]
    return column


def _comments(text: str) -> list[str]:
    """For each line, its comment or nothing. A `#` inside a value is none."""
    blank = list(text)
    for token in yaml.scan(text):
        if isinstance(token, yaml.ScalarToken):
            start, end = token.start_mark.index, token.end_mark.index
            start = text.find("\n", start) if token.style in ("|", ">") else start
            blank[start:end] = re.sub(r"[^\n]", " ", text[start:end])
    return ["".join(line.partition("#")[1:]).rstrip() for line in "".join(blank).split("\n")]


def _differences(one: list[str], other: list[str]) -> Sequence[tuple[str, int, int, int, int]]:
    return difflib.SequenceMatcher(None, one, other, autojunk=False).get_opcodes()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _indented_as_its_neighbours(
    line: str, old: list[str], place: int, stretches: Mapping[int, tuple[int, list[str]]]
) -> str:
    """A round trip has one indentation throughout, and a file may have several."""
    if line.isspace() or line.lstrip().startswith("#"):
        return line
    for number in sorted(stretches, key=lambda number: abs(number - place + 0.25)):
        other, own = old[number], stretches[number][1]
        if (
            own
            and not other.isspace()
            and not other.lstrip().startswith("#")
            and _depth(other) == _depth(line)
        ):
            return " " * (_indent(line) + _indent(own[0]) - _indent(other)) + line.lstrip(" ")
    return line


def _depth(line: str) -> int:
    """Where its key starts, after any dash."""
    return len(line) - len(line.lstrip(" -"))


def _merged(original: str, before: str, after: str) -> Iterator[str]:
    """Carries the edit over to the original, since a round trip also restyles what it leaves."""
    own, old, new = (
        re.findall(r".*\n", text.removesuffix("\n") + "\n") for text in (original, before, after)
    )
    # By where a stretch of `old` starts: where it ends, and the same in the original.
    stretches: dict[int, tuple[int, list[str]]] = {}
    lost: dict[int, list[str]] = {}
    squeezed = [["".join(line.split()) for line in lines] for lines in (old, own)]
    for _, start, end, own_start, own_end in _differences(*squeezed):
        if end - start == own_end - own_start:
            stretches |= {
                start + n: (start + n + 1, [own[own_start + n]]) for n in range(end - start)
            }
        elif start == end:
            lost[start] = own[own_start:own_end]
        else:
            stretches[start] = end, own[own_start:own_end]
    comments, kept = _comments(before), _comments(after)
    for kind, start, end, new_start, new_end in _differences(old, new):
        number = start
        while number < end:
            yield from lost.pop(number, ())
            stop, lines = stretches.get(number, (end + 1, []))
            if kind == "equal":
                yield from lines if stop <= end else [old[number]]
            elif (comment := comments[number]) and comments.count(comment) > kept.count(comment):
                # A column's comments outlive it, since they may be about its neighbours.
                kept.append(comment)
                yield " " * _indent(old[number]) + f"{comment}\n"
            number = stop if kind == "equal" and stop <= end else number + 1
        for line in new[new_start:new_end] if kind != "equal" else ():
            yield _indented_as_its_neighbours(line, old, start, stretches)
    yield from (line for lines in lost.values() for line in lines)
