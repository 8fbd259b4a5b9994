"""Adds, drops and retypes columns in a contract's own file. All other lines keep their bytes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from accord.contract.model import Contract
from accord.contract.values import squash
from accord.dbt.editing.draft import is_shared
from accord.dbt.editing.in_place import Collection, Editor, entries
from accord.formats.native.writer import Data
from accord.formats.odcs.writer import odcs_property
from accord.yamltree import nodes
from accord.yamltree.nodes import Mapping, Node, all_pairs, unalias

_TYPE_KEYS = ("type", "physicaltype", "logicaltype")
_RULE_KEYS = ("check", "query", "metric", "rule", "implementation")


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
    editor = Editor(text.replace("\r\n", "\n").removesuffix("\n") + "\n", is_json)
    _drop_rules(editor, {place for _, edit in edits for place in edit.rule_lines})
    for contract, edit in edits:
        _apply(editor, _columns_of(editor, contract), edit, contract.is_foreign)
    return editor.result().replace("\n", "\r\n" if "\r\n" in text else "\n")


def _fields(node: Node) -> dict[str, str]:
    pairs = all_pairs(found) if isinstance(found := unalias(node), Mapping) else []
    return {squash(key.text): getattr(unalias(value), "text", "") for key, value in pairs}


def _names(columns: Collection) -> list[str]:
    if isinstance(columns, Mapping):
        return [key.text.lower() for key, _ in columns.pairs]
    stated = map(_fields, columns.items)
    return [(c.get("physicalname") or c.get("name", "")).strip().lower() for c in stated]


def _columns_of(editor: Editor, contract: Contract) -> Collection:
    names, line = [c.name.lower() for c in contract.columns], contract.columns[0].position.line - 1
    above = (node for node in editor.nodes if isinstance(node, Collection) and node.line <= line)
    fitting = [c for c in above if [name for name in _names(c) if name in names] == names]
    if not fitting or fitting[-1].anchor:
        raise UneditableError("its columns are not in one list of their own")
    return fitting[-1]


def _drop_rules(editor: Editor, places: set[tuple[int, int]]) -> None:
    def goes(item: Node) -> bool:
        keys = _fields(item) if (item.line, item.column) in places else {}
        return bool(keys) and ("name" not in keys or any(key in keys for key in _RULE_KEYS))

    for holder in (node for node in editor.nodes if isinstance(node, Mapping)):
        for place, (_, listed) in enumerate(holder.pairs):
            items = listed.items if isinstance(listed, nodes.Sequence) else []
            if going := {index for index, item in enumerate(items) if goes(item)}:
                editor.removed[listed] |= going
                if len(going) == len(items):
                    editor.removed[holder].add(place)


def _apply(editor: Editor, columns: Collection, edit: Edit, is_odcs: bool) -> None:
    values = [value for _, value in entries(columns)]
    places = {name: index for index, name in enumerate(_names(columns))}
    for name, stated in edit.retyped.items():
        entry, old = odcs_property(dict(stated)) if is_odcs else stated, values[places[name]]
        new = {key: value for key, value in entry.items() if squash(key) in _TYPE_KEYS}
        if not isinstance(unalias(old), Mapping):
            editor.replace(old, _short(new))
        elif isinstance(old, Mapping) and not is_shared(old):
            _retype(editor, old, new)
        else:
            raise UneditableError(f"an alias shares the definition of {name}")
    gone = editor.removed[columns] = {places[name] for name in edit.dropped}
    for after, stated in edit.added:
        entry = odcs_property(dict(stated)) if is_odcs else dict(stated)
        if isinstance(columns, Mapping):
            name = entry.pop("name")
            entry = {name: entry if isinstance(values[0], Mapping) else _short(entry)}
        # It goes after any dropped neighbours, so that their comments stay where they were.
        place = next(n for n in count(places[after] + 1 if after else 0) if n not in gone)
        editor.added[columns, place].append(entry)
        places[stated["name"].lower()] = place - 1


def _short(entry: Data) -> Any:
    return entry["type"] if list(entry) == ["type"] else entry


def _retype(editor: Editor, column: Mapping, new: Data) -> None:
    missing = {squash(key): key for key in new}
    for index, (key, value) in enumerate(column.pairs):
        if squash(key.text) in missing:
            editor.replace(value, new[missing.pop(squash(key.text))])
        elif squash(key.text) in _TYPE_KEYS:
            editor.removed[column].add(index)
    editor.added[column, 1] += [{name: new[name]} for name in missing.values()]
