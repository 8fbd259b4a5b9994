"""Avro. fastavro judges the schema, and the tree gives the positions."""

from __future__ import annotations

import warnings
from typing import Any

import fastavro

from accord.contract.values import items_of, text_of
from accord.diagnostics import problem
from accord.formats.shared.building import mapping_of, node_of
from accord.formats.shared.constraints import Columns, child_label
from accord.yamltree.nodes import Mapping, Node, Scalar, Sequence, to_data

_TYPES = {
    "boolean": "boolean",
    "int": "integer",
    "long": "bigint",
    "float": "real",
    "double": "double",
    "bytes": "binary",
    "fixed": "binary",
    "string": "string",
    "enum": "string",
    "array": "array",
    "map": "map",
    "record": "struct",
}
_LOGICAL_TYPES = {"date": "date", "time": "time", "timestamp": "timestamp", "duration": "interval"}


def avro_columns(root: Node) -> tuple[Node, list[Node]]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            fastavro.parse_schema(_without_defaults(to_data(root)))
    except Exception as error:  # fastavro lets plain errors through on malformed input.
        what = f"{type(error).__name__}: {error}"
        raise problem(
            root.position, f"This is not a valid Avro schema ({what}). Mend it."
        ) from error
    reader = _Avro()
    return node_of(root, reader.column(root, "", ())["fields"]), reader.columns.rules


def _without_defaults(data: Any) -> Any:
    """Many published schemas have a default that does not match the first type of its union."""
    if isinstance(data, dict):
        return {key: _without_defaults(inner) for key, inner in data.items() if key != "default"}
    return [_without_defaults(item) for item in data] if isinstance(data, list) else data


class _Avro:
    def __init__(self) -> None:
        self.columns = Columns()
        self._named: dict[str, Mapping] = {}

    def column(self, node: Node, label: str, within: tuple[Node, ...]) -> dict[str, Any]:
        self.columns.admit(node, label)
        if isinstance(node, Sequence):
            options = [o for o in node.items if not (isinstance(o, Scalar) and o.text == "null")]
            found = [self.column(option, label, within) for option in options]
            column = found[0] if len(found) == 1 else {"nullable": False}
            return column | ({"nullable": None} if len(options) < len(node.items) else {})
        if isinstance(node, Scalar):
            named = None if node.text in _TYPES else self._named.get(node.text.rpartition(".")[2])
            if named in within:
                return {"type": "struct", "nullable": False}
            if named:
                return self.column(named, label, within)
            return {
                "type": _TYPES.get(node.text),
                "nullable": False if node.text != "null" else None,
            }
        assert isinstance(node, Mapping)
        kind = node.get("type") or node
        if name := node.get("name"):
            self._named[text_of(name).rpartition(".")[2]] = node
        column = self.column(kind, label, within) | {"enum": node.get("symbols")}
        if items := node.get("items"):
            column["items"] = mapping_of(items, self.column(items, f"{label}[]", within))
        if fields := node.get("fields"):
            column["fields"] = [self._field(f, label, (*within, node)) for f in items_of(fields)]
        return _with_logical_type(column, node)

    def _field(self, field: Node, parent: str, within: tuple[Node, ...]) -> Node:
        if not isinstance(field, Mapping):
            raise problem(field.position, "Write `fields` as a list, each with `name` and `type`.")
        name = field.get("name") or field
        column = self.column(field.get("type") or field, child_label(parent, text_of(name)), within)
        default = field.get("default")
        about = {
            "description": field.get("doc"),
            "default": default if default and to_data(default) is not None else None,
            "x-aliases": field.get("aliases"),
        }
        return mapping_of(field, {"name": name, **_with_logical_type(column, field), **about})


def _with_logical_type(column: dict[str, Any], node: Mapping) -> dict[str, Any]:
    """A logical type counts on a field as well as in its type."""
    stated = node.get("logicalType")
    logical = text_of(stated).lower().removeprefix("local-") if stated else ""
    if logical == "decimal":
        precision, scale = (
            to_data(node.get(k) or node_of(node, 0)) for k in ("precision", "scale")
        )
        return column | {"type": f"decimal({precision},{scale})" if precision else "decimal"}
    if logical in ("uuid", "email"):
        return column | {"type": "string", "format": logical}
    if known := _LOGICAL_TYPES.get(logical.partition("-")[0]):
        return column | {"type": known}
    return column | {"x-logical-type": stated} if stated else column
