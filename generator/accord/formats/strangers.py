"""Files of formats that Accord does not read. Each gets one message, and not one for each key."""

from __future__ import annotations

from accord.contract.values import items_of
from accord.formats.shared.building import lookup, pairs_of, type_name
from accord.yamltree.nodes import Mapping, Node

_REWRITE = "Rewrite it in Accord's format or in ODCS, or move it out of the contracts' folder."
_MOVE = "Move it out of the contracts' folder."


def _holds_json_schemas(document: Mapping) -> bool:
    if lookup(document, "schema", "columns", "fields", "schema_ref", "swagger"):
        return False
    bodies = (body for _, body in pairs_of(document.get("definitions")))
    return any(lookup(body, "properties", "$ref", "allOf", "anyOf", "oneOf") for body in bodies)


def what_it_is(document: Node) -> str | None:
    """A message that says what a document is, if it is a known format that Accord does not read."""
    # The Data Contract Specification has `models` too, as dbt's YAML does.
    if not isinstance(document, Mapping) or lookup(document, "dataContractSpecification"):
        return None
    columns = items_of(lookup(document, "columns") or document)
    is_soda = any(lookup(part, "checks") for part in (document, *columns))
    if (is_soda and lookup(document, "dataset")) or any(
        key.text.startswith("checks for ") for key, _ in document.pairs
    ):
        return f"This is a Soda contract or check file, which Accord does not read. {_REWRITE}"
    if (kind := type_name(document)) in ("enum", "fixed") and document.get("name"):
        fix = "Use it in a record's file beside it, or move it out of the contracts' folder."
        return f"This is an Avro {kind}, and only a record has columns. {fix}"
    if _holds_json_schemas(document):
        fix = "Refer to one from a contract, with `schema_ref: FILE#/definitions/NAME`."
        return f"These `definitions` are JSON Schemas, and not Accord's. {fix}"
    for keys, what, fix in (
        (("protocol",), "an Avro protocol", "Put its record in an .avsc file."),
        (
            ("openapi", "swagger", "asyncapi"),
            "an API's description",
            "Refer to one of its schemas from a contract, with `schema_ref: FILE#/PATH`.",
        ),
        (("models", "sources", "seeds", "snapshots"), "dbt's own YAML", _MOVE),
    ):
        if lookup(document, *keys) and not lookup(document, "schema", "columns", "fields"):
            return f"This is {what}, and not a contract. {fix}"
    return None
