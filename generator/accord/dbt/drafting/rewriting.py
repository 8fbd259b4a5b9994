"""Changes columns in a contract's own file. All other lines keep their bytes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from accord.contract.model import Contract
from accord.contract.values import squash
from accord.dbt.editing.draft import is_shared
from accord.dbt.editing.in_place import Collection, Editor, entries
from accord.formats.native.writer import Data
from accord.formats.odcs.writer import odcs_property
from accord.rules.sql_text import own_column_names, tokens
from accord.warehouses.base import UNSPECIFIED
from accord.yamltree import nodes
from accord.yamltree.nodes import Mapping, Node, Scalar, all_pairs, unalias

_TYPE_KEYS = ("type", "physicaltype", "logicaltype")
_RULE_KEYS = ("check", "query", "metric", "rule", "implementation")
_NAMING_KEYS = ("field", "fields", "groupby", "from", "to", "replacedby")
_SQL_KEYS = ("sql", "where", "query")
# A name under these keys is another relation's column or free text, so it is never renamed.
_FOREIGN_KEYS = ("references", "with", "meta", "dbt", "changes", "changelog", "definitions")


class UneditableError(Exception):
    """Raised with the reason why a file must be edited by hand."""


@dataclass
class Edit:
    """Columns go by the names that the contract has for them, in lower case."""

    added: list[tuple[str | None, Data]] = field(default_factory=list)
    """Each new column, with the name of the column that it follows."""
    dropped: set[str] = field(default_factory=set)
    retyped: dict[str, Data] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    marked: dict[str, str] = field(default_factory=dict)
    """The `classification` of each column that has become sensitive."""
    rule_lines: set[tuple[int, int]] = field(default_factory=set)
    """The line and column, from 0, of each rule that is removed with a dropped column."""

    def __bool__(self) -> bool:
        return bool(self.added or self.dropped or self.retyped or self.renamed or self.marked)


def rewritten(text: str, is_json: bool, edits: Sequence[tuple[Contract, Edit]]) -> str:
    editor = Editor(text.replace("\r\n", "\n").removesuffix("\n") + "\n", is_json)
    _drop_rules(editor, {place for _, edit in edits for place in edit.rule_lines})
    for contract, edit in edits:
        columns = _columns_of(editor, contract)
        _rename(editor, columns, edit.renamed)
        _apply(editor, columns, edit, contract.is_foreign)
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
    for name in dict.fromkeys([*edit.retyped, *edit.marked]):
        stated, old = edit.retyped.get(name, {}), values[places[name]]
        entry = odcs_property(dict(stated)) if is_odcs and stated else stated
        new = {key: value for key, value in entry.items() if squash(key) in _TYPE_KEYS}
        mark = {"classification": edit.marked[name]} if name in edit.marked else {}
        if isinstance(short := unalias(old), Scalar):
            key = "type" if isinstance(columns, Mapping) else "name"
            kept = {key: short.text} if short.text else {}
            editor.replace(old, _short((new if key == "type" and new else kept | new) | mark))
        elif isinstance(old, Mapping) and not is_shared(old):
            _set_keys(editor, old, new | mark, _TYPE_KEYS if new else ())
        else:
            raise UneditableError(f"a YAML alias shares the definition of {name}")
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


def _set_keys(editor: Editor, column: Mapping, new: Data, outdated: Sequence[str]) -> None:
    missing = {squash(key): key for key in new}
    for index, (key, value) in enumerate(column.pairs):
        if squash(key.text) in missing:
            editor.replace(value, new[missing.pop(squash(key.text))])
        elif squash(key.text) in outdated:
            editor.removed[column].add(index)
    editor.added[column, 1] += [{name: new[name]} for name in missing.values()]


def _rename(editor: Editor, columns: Collection, renamed: dict[str, str]) -> None:
    """Renames the columns, and every mention of them in the contract's rules and settings."""
    if not renamed:
        return
    for name, (first, value) in zip(_names(columns), entries(columns), strict=True):
        if name in renamed and isinstance(columns, Mapping):
            editor.replace(first, renamed[name])
        elif name in renamed and isinstance(value, Mapping) and not is_shared(value):
            own = {squash(key.text): inner for key, inner in value.pairs}
            editor.replace(own.get("physicalname") or own["name"], renamed[name])
        elif name in renamed:
            raise UneditableError(f"a YAML alias shares the definition of {name}")
    mappings = (node for node in editor.nodes if isinstance(node, Mapping))
    contract = next((m for m in mappings if any(v is columns for _, v in m.pairs)), columns)
    for key, node in _scalars(contract, "", columns):
        text = node.text
        if key in _SQL_KEYS:
            text = _renamed_in_sql(text, renamed)
        elif key in _NAMING_KEYS:
            outermost = re.split(r"[.\[]", text)[0] if text.lower() not in renamed else text
            text = renamed.get(outermost.lower(), outermost) + text[len(outermost) :]
        if text != node.text:
            editor.replace(node, text)


def _scalars(node: Node, key: str, columns: Collection) -> Iterator[tuple[str, Scalar]]:
    """Every scalar under the node, with the key that it stands under."""
    if isinstance(node, Scalar):
        yield key, node
    elif node is columns:
        for _, value in entries(columns):
            yield from _scalars(value, "", columns)
    elif isinstance(node, nodes.Sequence):
        for item in node.items:
            yield from _scalars(item, key, columns)
    elif isinstance(node, Mapping):
        names_parent = "references" in _fields(node).values()
        for name, value in ((squash(name.text), value) for name, value in node.pairs):
            if name not in _FOREIGN_KEYS and not (name == "to" and names_parent):
                yield from _scalars(value, name, columns)


def _renamed_in_sql(sql: str, renamed: dict[str, str]) -> str:
    own = own_column_names(sql)
    for token in reversed(tokens(sql)) if own & renamed.keys() else ():
        end = token.start + len(token.text)
        is_other = sql[end:].lstrip().startswith(("(", "}", "'"))  # A function, {field} or a type.
        if token.name in own and token.name in renamed and not is_other:
            if re.search(r"\{(ref|source):", sql):
                raise UneditableError(f"`{token.name}` may be another relation's in a rule's SQL")
            name = renamed[token.name]
            mark = (
                token.text[0]
                if not token.is_code
                else '"'
                if UNSPECIFIED.needs_quotes(name)
                else ""
            )
            sql = f"{sql[: token.start]}{mark}{name}{mark}{sql[end:]}"
    return sql
