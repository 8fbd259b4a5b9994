from __future__ import annotations

import re
from functools import reduce

from accord.contract.sensitivity import sensitive_mark
from accord.contract.types import DATED, Family, recognise_type
from accord.contract.values import BOOLEAN, items_of, squash
from accord.diagnostics import Report, nearest, problem
from accord.formats.native.columns import COLUMN_KEYS
from accord.formats.native.definitions import USE, Uses
from accord.formats.native.spellings import table
from accord.formats.native.spellings.merging import ColumnMap, Merger, overlay, squashed
from accord.formats.shared.building import key_at, lookup, mapping_of, node_of, pairs_of, unrepeated
from accord.yamltree.nodes import Mapping, Node, Scalar, Sequence, is_null, to_data

_RENAMED = squashed(table.COLUMN)
_OPPOSITES = squashed(table.COLUMN_OPPOSITES)
_MAIN = frozenset(map(squash, COLUMN_KEYS.values))
_PLAIN = _MAIN - {"format", "fields", "items"}
_KEYS_OF_A_RULE = ("targets", "severity", "tolerance", "where", "warn_until")
_OTHER_KEYS = (*table.COLUMN, *table.COLUMN_OPPOSITES, "constraints", USE)
_KNOWN = _MAIN | {*map(squash, _OTHER_KEYS), "notnull"}


def is_column_key(key: str) -> bool:
    return squash(key) in _KNOWN


def columns(node: Node, uses: Uses, report: Report) -> Node:
    """A list of columns, or a map from name to column or to type."""
    if isinstance(node, Sequence):
        return node_of(node, [_column(item, uses, report) for item in node.items])
    if not isinstance(node, Mapping):
        return node
    items = []
    for name, value in pairs_of(node):
        body = value if isinstance(value, Mapping) or is_null(value) else {"type": value}
        named = mapping_of(name, {"name": name})
        named.pairs += pairs_of(node_of(name, body))
        items.append(_column(named, uses, report))
    first = items[0] if items else node
    return ColumnMap(first.file, first.line, first.column, items)


def _column(node: Node, uses: Uses, report: Report) -> Node:
    if not isinstance(node, Mapping) or _is_plain(node):
        return node
    layers, own = uses.layers(node, report)
    column = respelt_column(own, uses, report)
    inherited = [
        uses.as_column(layer, respelt_column, report)
        for layer in layers
        if uses.suits(layer, layer.definition.own, "a column", is_column_key, report)
    ]
    return _with_iso_format(_still_marked(reduce(overlay, [*inherited, column]), inherited))


def _still_marked(column: Mapping, inherited: list[Mapping]) -> Mapping:
    """Keeps a definition's tag such as `pii`, although the column's own tags replace the rest."""
    stated = lookup(column, "tags")
    if not inherited or stated is None or sensitive_mark({"tags": to_data(stated)}):
        return column
    earlier = (
        tag for keys in inherited if (tags := lookup(keys, "tags")) for tag in items_of(tags)
    )
    marks = [tag for tag in earlier if sensitive_mark({"tags": to_data(tag)})]
    kept = mapping_of(stated, {"tags": [*items_of(stated), *marks[:1]]})
    return overlay(column, kept) if marks else column


def _is_plain(node: Mapping) -> bool:
    return _PLAIN.issuperset([squash(key.text) for key, _ in node.pairs])


def respelt_column(node: Mapping, uses: Uses, report: Report) -> Mapping:
    """The keys that one column or one definition states itself, in the main spelling."""
    if _is_plain(node):
        return node
    merged = Merger(node, report)
    merged.node.flow = node.flow
    pairs = unrepeated(node, report)
    for constraint in items_of(lookup(node, "constraints") or node_of(node, [])):
        pairs += pairs_of(constraint) or [(_bare(constraint), node_of(constraint, True))]
    for key, value in pairs:
        name = squash(key.text)
        with report.collecting():
            if name in _OPPOSITES or name == "notnull":
                merged.put("nullable", key, node_of(value, not BOOLEAN.read(value)))
            elif name == "fields":
                merged.put(name, key, columns(value, uses, report))
            elif name == "items":
                merged.put(name, key, _column(value, uses, report))
            elif name == "format":
                merged.put(name, key, value)
                if (iso := _iso_format(value)) and iso[1]:
                    merged.put("timezone", key, node_of(value, iso[1].strip()))
            elif name != "constraints":
                _refuse_misspelt(key)
                merged.put(_RENAMED.get(name, key.text), key, value)
    return merged.node


def _refuse_misspelt(key: Scalar) -> None:
    """Refuses a near miss of a house-style key. The reader suggests only main spellings."""
    if squash(key.text) in (*_MAIN, *_RENAMED) or key.text.lower().startswith("x-"):
        return
    if squash(key.text) in map(squash, _KEYS_OF_A_RULE):
        example = f"{{check: range, field: amount, min: 0, {key.text}: ...}}"
        fix = f"Write the rule under `quality`, as in {example}."
        raise problem(key.position, f"`{key.text}` is a key of a rule, and not of a column. {fix}")
    if (meant := nearest(key.text, [*COLUMN_KEYS.values, *_OTHER_KEYS])) in _OTHER_KEYS:
        raise problem(
            key.position, f"`{key.text}` is not a key of a column. Did you mean `{meant}`?"
        )


def _bare(constraint: Node) -> Scalar:
    """The key for a constraint that is one word, such as `unique` in a list of constraints."""
    return constraint if isinstance(constraint, Scalar) else key_at(constraint, "[]")


def _iso_format(node: Node | None) -> re.Match[str] | None:
    return table.ISO_8601.fullmatch(node.text.strip()) if isinstance(node, Scalar) else None


def _with_iso_format(column: Mapping) -> Mapping:
    """What `format: ISO 8601` means depends on the type, which a definition may supply."""
    written = column.get("format")
    if not written or not _iso_format(written):
        return column
    stated = lookup(column, "type")
    found = recognise_type(stated.text) if isinstance(stated, Scalar) else None
    is_time = found and found.family in {*DATED, Family.TIME}
    for place, (key, value) in enumerate(column.pairs):
        if value is written:
            as_text = key, node_of(value, "date-time")
            column.pairs[place] = (key_at(key, "x-format"), value) if is_time else as_text
    return column
