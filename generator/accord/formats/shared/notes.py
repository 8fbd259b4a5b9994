"""Reads an export's notes, which keep what the contract said and the format can't express."""

from __future__ import annotations

import itertools
from typing import Any

from accord.contract.model import ARRAY_ITEM
from accord.contract.types import NUMERIC, DataType, Family, recognise_type
from accord.contract.values import items_of, text_of
from accord.formats.shared.building import mapping_of, node_of, values_by_key
from accord.formats.shared.constraints import child_label, type_of
from accord.formats.shared.patterns import format_of, text_form
from accord.rules.bounds import KEPT_BY
from accord.yamltree.emit import dump
from accord.yamltree.nodes import Mapping, Node, Scalar, to_data
from accord.yamltree.parse import parse

KEY = "accord"
_BITS = {"smallint": 16, "integer": 32, "bigint": 64}
_HEADER = "Written by `accord export`. These notes let Accord read the contract back."


def as_comment(notes: dict[str, Any], mark: str) -> str:
    lines = [_HEADER, *dump({KEY: notes}).split("\n")[:-1]]
    return "".join(f"{mark} {line}".rstrip(" ") + "\n" for line in lines)


def is_export(first_comment: str) -> bool:
    return _HEADER in first_comment


def from_comment(text: str, mark: str, file: str) -> Node | None:
    """The notes in a file's first comment. Later comments are ignored: they may be descriptions."""
    lines = text.splitlines()
    head = itertools.takewhile(lambda line: line.startswith(mark) or not line.strip(), lines)
    bare = [line[len(mark) + 1 :] for line in head]
    start = next((n for n, line in enumerate(bare) if line.startswith(f"{KEY}:")), None)
    if start is None:
        return None
    inner = itertools.takewhile(lambda line: not line[:1].strip(), bare[start + 1 :])
    (document,) = parse("\n" * start + "\n".join([bare[start], *inner, ""]), file)
    return document.get(KEY) if isinstance(document, Mapping) else None


def implied_bounds(data_type: DataType) -> dict[str, Any]:
    if data_type.exact and data_type.kind in _BITS:
        limit = 2 ** (_BITS[data_type.kind] - 1)
        return {"min": -limit, "max": limit - 1}
    return {}


def _implied(data_type: DataType) -> dict[str, Any]:
    """The keys with which an export imitates a type that its format lacks, such as bounds."""
    keys = implied_bounds(data_type)
    if data_type.kind == "decimal" and data_type.size:
        limit = 10 ** (data_type.size - (data_type.scale or 0))
        keys |= {"exclusive_min": -limit, "exclusive_max": limit}
    name, pattern = text_form(data_type)
    return keys | {"format": name, "pattern": pattern}


def _stands_for(written: DataType, noted: DataType) -> bool:
    """Whether a noted type still fits the written one. If not, the file was edited since."""
    if noted.family is Family.ANY or written.family in (noted.family, Family.ANY, Family.JSON):
        return True
    if written.family in NUMERIC:
        return noted.family in (*NUMERIC, Family.TIMESTAMP)
    return written.family is Family.TEXT and noted.family not in (Family.WHOLE, Family.BOOLEAN)


def _is_widened(keys: dict[str, Any], noted: DataType) -> bool:
    """Whether someone has widened the bounds with which the export imitated an integer type."""
    written = {key: to_data(keys[key]) for key in ("min", "max") if isinstance(keys.get(key), Node)}
    return type_of(keys) == DataType("integer", exact=False) and any(
        type(written.get(key)) is int and not KEPT_BY[key](written[key], end)
        for key, end in implied_bounds(noted).items()
    )


class Notes:
    def __init__(self, node: Node | None) -> None:
        self.exist = node is not None
        self.about_contract = values_by_key(node)
        self._columns = values_by_key(self.about_contract.pop("columns", None))
        self._spellings = values_by_key(self.about_contract.pop("spellings", None))

    def has_spelling(self, written: str) -> bool:
        return written in self._spellings

    def spelling(self, written: str) -> str:
        return text_of(self._spellings[written]) if written in self._spellings else written

    def pattern_keys(self, written: str) -> dict[str, str]:
        name = format_of(written)
        return {"format": name} if name else {"pattern": self.spelling(written)}

    def name(self, label: str, written: str) -> str:
        """The contract's name for a field."""
        noted = values_by_key(self._columns.get(label)).get("name")
        return text_of(noted) if noted else written

    def values(self, label: str) -> dict[str, str]:
        """The contract's values, by an enum's symbols."""
        symbols = values_by_key(values_by_key(self._columns.get(label)).get("symbols"))
        return {symbol: text_of(value) for symbol, value in symbols.items()}

    def applied(self, columns: Node, parent: str = "") -> Node:
        if not self.exist:
            return columns
        named = ((column, values_by_key(column)["name"]) for column in items_of(columns))
        mended = [self._column(c, child_label(parent, text_of(name))) for c, name in named]
        return node_of(columns, mended)

    def _column(self, column: Node, label: str) -> Node:
        keys: dict[str, Any] = values_by_key(column)
        if isinstance(keys.get("items"), Mapping):
            keys["items"] = self._column(keys["items"], label + ARRAY_ITEM)
            if to_data(keys["items"]) == {"type": "any"}:
                del keys["items"]
        if "fields" in keys:
            keys["fields"] = self.applied(keys["fields"], label)
        note = values_by_key(self._columns.get(label))
        if note.pop("symbols", None) and "enum" in keys:
            values, symbols = self.values(label), map(text_of, items_of(keys["enum"]))
            known = (s for s in symbols if s in values or not s.endswith("_UNSPECIFIED"))
            keys["enum"] = [values.get(symbol, symbol) for symbol in known]
        noted = recognise_type(text_of(note["type"])) if "type" in note else None
        if noted and (not _stands_for(type_of(keys), noted) or _is_widened(keys, noted)):
            note = {k: v for k, v in note.items() if k in ("name", "classification", "deprecated")}
        elif noted:
            for key, implied in _implied(noted).items():
                if isinstance(keys.get(key), Scalar) and to_data(keys[key]) == implied:
                    del keys[key]
        return mapping_of(column, keys | note)
