from __future__ import annotations

from accord.contract.types import DATED, Family, recognise_type
from accord.contract.values import BOOLEAN, items_of, squash
from accord.diagnostics import Report, nearest, problem
from accord.formats.native.columns import COLUMN_KEYS
from accord.formats.native.spellings import table
from accord.formats.native.spellings.merging import Merger, squashed
from accord.formats.shared.building import key_at, lookup, mapping_of, node_of, pairs_of, unrepeated
from accord.yamltree.nodes import Mapping, Node, Scalar, Sequence, is_null

_RENAMED = squashed(table.COLUMN)
_OPPOSITES = squashed(table.COLUMN_OPPOSITES)
_MAIN = frozenset(map(squash, COLUMN_KEYS.values))
_PLAIN = _MAIN - {"format", "fields", "items"}
_OTHER_KEYS = (*table.COLUMN, *table.COLUMN_OPPOSITES, "constraints")


def columns(node: Node, report: Report) -> Node:
    """A list of columns, or a map from name to column or to type."""
    if isinstance(node, Mapping):
        items: list[Node] = []
        for name, value in pairs_of(node):
            body = value if isinstance(value, Mapping) or is_null(value) else {"type": value}
            named = mapping_of(name, {"name": name})
            named.pairs += pairs_of(node_of(name, body))
            items.append(named)
    elif isinstance(node, Sequence):
        items = node.items
    else:
        return node
    return node_of(node, [_column(item, report) for item in items])


def _column(node: Node, report: Report) -> Node:
    if not isinstance(node, Mapping):
        return node
    if _PLAIN.issuperset([squash(key.text) for key, _ in node.pairs]):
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
                merged.put(name, key, columns(value, report))
            elif name == "items":
                merged.put(name, key, _column(value, report))
            elif name == "format":
                _format(merged, key, value, lookup(node, "type"))
            elif name != "constraints":
                _refuse_misspelt(key)
                merged.put(_RENAMED.get(name, key.text), key, value)
    return merged.node


def _refuse_misspelt(key: Scalar) -> None:
    """The reader suggests main spellings. This suggests the others."""
    if squash(key.text) in (*_MAIN, *_RENAMED) or key.text.lower().startswith("x-"):
        return
    if (meant := nearest(key.text, [*COLUMN_KEYS.values, *_OTHER_KEYS])) in _OTHER_KEYS:
        raise problem(
            key.position, f"`{key.text}` is not a key of a column. Did you mean `{meant}`?"
        )


def _bare(constraint: Node) -> Scalar:
    """Such as `unique` in a list of constraints."""
    return constraint if isinstance(constraint, Scalar) else key_at(constraint, "[]")


def _format(merged: Merger, key: Scalar, value: Node, type_node: Node | None) -> None:
    iso = isinstance(value, Scalar) and table.ISO_8601.fullmatch(value.text.strip())
    if not iso:
        merged.put("format", key, value)
        return
    found = recognise_type(type_node.text) if isinstance(type_node, Scalar) else None
    if found and found.family in {*DATED, Family.TIME}:
        merged.put("x-format", key, value)
    else:
        merged.put("format", key, node_of(value, "date-time"))
    if iso[1]:
        merged.put("timezone", key, node_of(value, iso[1].strip()))
