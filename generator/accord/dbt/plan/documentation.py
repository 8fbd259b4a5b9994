"""Descriptions, `meta`, deprecation dates and grants."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from accord.contract.model import Clause, Column, Status
from accord.dbt.editing.draft import Draft
from accord.dbt.editing.recovery import USERS_OWN, constraints_of
from accord.dbt.plan.entry import Entry
from accord.dbt.plan.ledger import DOCS
from accord.dbt.plan.owners import write_owners
from accord.dbt.plan.yaml_format import YAML_FORMAT
from accord.dbt.project.config import ConfigLevel
from accord.dbt.project.project import as_mapping
from accord.dbt.project.templates import UNKNOWN, escape
from accord.formats.native.writer import consumer_data, given

_OWN_WORDS = "The project's own YAML has a description, which dbt's docs show instead."


def _escaped(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _escaped(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_escaped(item) for item in value]
    return escape(value) if isinstance(value, str) else value


def _meta(entry: Entry, draft: Draft, on_model: bool) -> Draft:
    """The `meta` to write into: the one under `config`, or the one beside it.

    dbt refuses both at once, and before 1.10 columns and source tables have only the one beside
    `config`.
    """
    flat = entry.settings.test_syntax == "flat" and not on_model
    if draft.get("meta") is not None or (flat and "meta" not in as_mapping(draft.get("config"))):
        return draft.mapping("meta")
    return draft.mapping("config").mapping("meta")


def write_documentation(entry: Entry, build: str | None, for_macros: Mapping[str, Any]) -> None:
    """`build` is the fingerprint of dbt's model contract, if that is on."""
    contract, draft, ledger = entry.contract, entry.draft, entry.ledger
    if contract.description:
        own = entry.base.get("description") or draft.get("description")
        if not own:
            passes = 1 if draft is entry.base else 2  # dbt renders a version's block twice.
            draft.fill("description", escape(contract.description, passes))
        ledger.enforced(entry.clause("description"), DOCS, _OWN_WORDS if own else None)

    meta = _meta(entry, draft, on_model=entry.kind != "source")
    write_owners(entry, meta)
    # On dbt v2, the package refuses such a model unless its YAML was generated for v2.
    differs_on_v2 = bool(entry.relation.version) or entry.materialized == "incremental"
    facts = {
        "contract": contract.name,
        "version": contract.version and str(contract.version),
        "status": None if contract.status is Status.ACTIVE else contract.status.value,
        "sunset": contract.sunset and contract.sunset.isoformat(),
        "owner": contract.owner,
        "consumers": [consumer_data(consumer) for consumer in contract.consumers],
        "communication_channel": contract.policy.communication_channel,
        **contract.documentation,
        "yaml_format": YAML_FORMAT,
        "build": build,
        **for_macros,
        USERS_OWN: _users_own(entry) if build else None,
        "dbt_v2": (entry.settings.dbt_v2 and differs_on_v2) or None,
    }
    meta.set("accord", _escaped(given(facts)))
    for key in (
        "name",
        "version",
        "status",
        "sunset",
        "owner",
        "consumers",
        *contract.documentation,
    ):
        ledger.enforced(entry.clause(key), DOCS)
    if contract.sunset and entry.kind == "model":
        draft.set("deprecation_date", contract.sunset.isoformat())
        ledger.enforced(entry.clause("sunset"), "dbt deprecation_date")
    for column in contract.columns:
        _write_column(entry, column)


def _users_own(entry: Entry) -> list[str]:
    """Lists the user's own model contract and constraints.

    If a tool drops the ownership comments, this list keeps them from being taken for Accord's.
    """
    own = (entry.base, entry.draft)
    is_enforced = any(
        "enforced" in as_mapping(as_mapping(d.get("config")).get("contract"))
        for d in own
        if "config" in d
    )
    holders = ["constraints"] if any("constraints" in draft for draft in own) else []
    holders += (
        constraints_of(column.name)
        for column in entry.contract.columns
        if any("constraints" in draft for draft in entry.users_columns(column))
    )
    return ["enforced", *holders] if is_enforced else holders


def _column_facts(column: Column) -> dict[str, Any]:
    facts = {**column.meaning, **column.documentation}
    if gone := column.deprecated:
        notice = {
            "sunset": gone.sunset and gone.sunset.isoformat(),
            "replaced_by": gone.replaced_by,
        }
        facts["deprecated"] = given(notice) or True
    return facts


def _write_column(entry: Entry, column: Column) -> None:
    draft = entry.column(column)
    own = draft.get("description")
    draft.fill("description", column.description and escape(column.description))
    facts = _column_facts(column)
    nested = {
        inner.label: given({"description": inner.description}) | _column_facts(inner)
        for inner in list(column.walk())[1:]
    }
    if facts := facts | given({"fields": given(nested)}):
        _meta(entry, draft, on_model=False).set("accord", _escaped(facts))
    for inner in column.walk():
        for key in given({"description": inner.description}) | _column_facts(inner):
            clause = [Clause(f"schema.{inner.label}.{key}", inner.position_of(key))]
            if not entry.can_edit_columns:
                entry.ledger.not_enforced(
                    clause,
                    "A YAML alias shares these `columns`, so Accord can't add to them. "
                    "Give the model its own list.",
                )
            else:
                overruled = own and key == "description" and inner is column
                entry.ledger.enforced(clause, DOCS, _OWN_WORDS if overruled else None)


def write_grants(entry: Entry) -> None:
    clause, readers = entry.clause("access.read"), entry.contract.readers
    if not clause:
        return
    if reason := _why_no_grants(entry):
        entry.ledger.not_enforced(clause, reason)
        return
    grants = entry.draft.mapping("config").mapping("grants")
    # The plus adds to what dbt_project.yml grants, so nobody loses access.
    (privilege,) = _read_privileges(entry)
    entry.add_to_config(["grants", privilege if privilege in grants else f"+{privilege}"], readers)
    entry.ledger.enforced(clause, "dbt grants")


def granted_by_contract(entry: Entry) -> dict[str, list[str]]:
    if not entry.contract.readers or _why_no_grants(entry):
        return {}
    return {f"+{privilege}": list(entry.contract.readers) for privilege in _read_privileges(entry)}


def _read_privileges(entry: Entry) -> set[str]:
    return {warehouse.read_privilege for warehouse in entry.warehouses if warehouse.read_privilege}


def _why_no_grants(entry: Entry) -> str | None:
    if not entry.settings.grants:
        return "Grants are off. Set `grants: true` in accord.yml."
    if entry.materialized in ("source", "ephemeral"):
        return f"dbt can't grant access to a relation that it doesn't build ({entry.materialized})."
    if not (privileges := _read_privileges(entry)):
        return f"{entry.warehouses[0].title} has no grants."
    privilege, *others = privileges
    if others:
        return "The adapters have different names for the right to read. Write the grant yourself."
    code = entry.config.get("grants")
    if code.origin is ConfigLevel.CODE and (
        code.value is UNKNOWN or privilege in as_mapping(code.value)
    ):
        return f"The model's config() replaces all other grants. Write '+{privilege}' there."
    return None
