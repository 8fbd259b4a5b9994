"""Writes the contract's owner where dbt's docs, Airflow and Dagster look for an owner."""

from __future__ import annotations

import re
from typing import Any

from accord.contract.model import Contract
from accord.dbt.editing.draft import Draft
from accord.dbt.plan.entry import Entry
from accord.dbt.project.config import Config, ConfigLevel
from accord.dbt.project.project import as_mapping
from accord.dbt.project.templates import UNKNOWN, escape, has_jinja
from accord.yamltree.emit import OneLine

# Dagster loads nothing if one owner is neither a team nor an address of this form.
_DAGSTERS_EMAIL = re.compile(r"\w[\w.%+-]*@[A-Za-z0-9.-]+\.[A-Za-z]{2,7}", re.ASCII)


def write_owners(entry: Entry, meta: Draft) -> None:
    """Writes the owner into `meta`, unless the project already names an owner there."""
    owner, beside_config = entry.contract.owning_team, as_mapping(entry.base.get("meta"))
    if not owner:
        return
    if not (entry.config.get("meta", "owner").value or beside_config.get("owner")):
        meta.fill("owner", escape(owner))
    if entry.kind == "source" or entry.config.get("meta", "dagster").origin is ConfigLevel.CODE:
        return
    owners = [escape(name) for name in _dagster_owners(entry.contract)]
    if "dagster" in meta:
        if isinstance(meta.get("dagster"), dict):
            meta.mapping("dagster").fill("owners", owners)
    elif stated := _with_owners([*entry.config.every("meta"), beside_config], owners):
        meta.fill("dagster", OneLine(stated))


def owners_config(contract: Contract, by_folder: Config) -> dict[str, Any]:
    """The owner's config for a quarantine model.

    It has no `meta.owner`, which would make the model count as a consumer.
    """
    inherited = by_folder.every("meta")
    if not contract.owning_team or has_jinja(str(inherited)):
        return {}
    stated = _with_owners(inherited, _dagster_owners(contract))
    return {"meta": {"dagster": stated}} if stated else {}


def _dagster_owners(contract: Contract) -> list[str]:
    email = str(contract.owner.get("email") or "")
    emails = [email] if _DAGSTERS_EMAIL.fullmatch(email) else []
    return emails if emails == [contract.owning_team] else [f"team:{contract.owning_team}", *emails]


def _with_owners(layers: list[Any], owners: list[str]) -> dict[str, Any] | None:
    """The inherited `meta.dagster` with `owners` added, or None if it can't take them.

    dbt merges only the top-level keys of `meta`, so the inherited keys must be repeated.
    """
    stated = [as_mapping(layer).get("dagster") for layer in layers if layer is not UNKNOWN]
    hidden: Any = next(filter(None, reversed(stated)), {})
    is_open = isinstance(hidden, dict) and "owners" not in hidden
    return {**hidden, "owners": owners} if is_open else None
