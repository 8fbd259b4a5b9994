"""Reads an earlier Avro schema, and checks whether a new one is compatible with it."""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from accord.contract.values import items_of
from accord.diagnostics import Position, Report, display_path, problem
from accord.formats.avro import is_avro
from accord.formats.avro.names import NamedTypes, name_of
from accord.formats.avro.reader import LOGICAL_TYPES, TYPES, avro_columns
from accord.formats.shared.building import lookup
from accord.formats.shared.links import Links
from accord.formats.shared.notes import KEY, Notes
from accord.yamltree.nodes import Mapping, Node, Scalar, Sequence, to_data
from accord.yamltree.parse import load


def read_previous(path: Path, repeats: bool = True) -> tuple[dict[str, Any], Notes]:
    """An earlier export as plain data, with every name in full.

    With `repeats`, each use of a named type is replaced by its definition.
    """
    documents, links = load(path), Links(path.absolute().parent)
    if not documents or not is_avro(documents[0]):
        message = "This is not an Avro record. Give an earlier export of the contract."
        raise problem(Position(display_path(path)), message)
    avro_columns(documents[0], links, Report())
    names, root = NamedTypes(documents[0], links), items_of(documents[0])[-1]

    def expanded(node: Node, namespace: str, seen: set[str]) -> Any:
        if isinstance(node, Sequence):
            return [expanded(item, namespace, seen) for item in node.items]
        if isinstance(node, Scalar):
            found = None if node.text in TYPES else names.find(node.text, namespace)
            return expanded(*found, seen) if found else node.text
        assert isinstance(node, Mapping)
        data = to_data(node)
        if name := name_of(node, namespace):
            if name in seen:
                return name
            seen = set(seen) if repeats else seen
            seen.add(name)
            data.pop("namespace", None)
            data["name"], namespace = name, name.rpartition(".")[0]
        elif data["type"] not in ("array", "map"):
            inner = expanded(node.get("type") or node, namespace, seen)
            return data if isinstance(inner, str) and len(data) > 1 else inner
        for key in ("items", "values"):
            if part := node.get(key):
                data[key] = expanded(part, namespace, seen)
        for field, stated in zip(
            items_of(node.get("fields") or node), data.get("fields", ()), strict=False
        ):
            stated["type"] = expanded(lookup(field, "type") or field, namespace, seen)
        return data

    return expanded(root, "", set()), Notes(lookup(root, KEY))


def reads_as(kind: Any) -> str:
    """The type that Accord's reader gives to an Avro type without a null."""
    if not isinstance(kind, dict):
        return (
            TYPES.get(kind, "struct").replace("map", "struct") if isinstance(kind, str) else "any"
        )
    logical = str(kind.get("logicalType", "")).removeprefix("local-").partition("-")[0]
    if logical == "decimal":
        return f"decimal({kind.get('precision')},{kind.get('scale', 0)})"
    return LOGICAL_TYPES.get(logical) or reads_as(kind["type"])


def avro_conflicts(previous: Path, text: str, is_backward: bool) -> Iterator[str]:
    """The incompatibilities that Apache Avro's own checker finds."""
    import avro.errors
    import avro.schema
    from avro.compatibility import ReaderWriterCompatibilityChecker

    with warnings.catch_warnings():
        # The library warns that it does not know local timestamps, but rightly reads them as longs.
        warnings.simplefilter("ignore")
        earlier = json.dumps(read_previous(previous, repeats=False)[0])
        try:
            old = avro.schema.parse(earlier, validate_names=False)
        except avro.errors.AvroException as error:
            message = f"This is not a valid Avro schema ({error}). Mend it."
            raise problem(Position(display_path(previous)), message) from error
        new = avro.schema.parse(text)
    reader, writer = (new, old) if is_backward else (old, new)
    checker: Any = ReaderWriterCompatibilityChecker
    verdict = checker().get_compatibility(reader, writer)
    causes = sorted({cause.value.replace("_", " ") for cause in verdict.incompatibilities})
    if causes:
        yield f"{', '.join(causes)} ({'; '.join(sorted(verdict.messages))})"
