"""Warns where the new YAML does less than the one on disk, or would reorder a table."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

from accord.dbt.plan.entry import Entry, bare_name
from accord.dbt.project.project import as_mapping
from accord.diagnostics import Report


def warn_of_regressions(entry: Entry, obstacle: str | None, report: Report) -> None:
    """`obstacle` says why dbt's model contract is off, if it is."""
    file, contract = entry.relation.resource.file, entry.contract
    if file is None or entry.kind != "model":
        return
    if obstacle and entry.setting("columns") == "closed" and entry.setting("model_contract"):
        if _is_enforced(_on_disk(entry)) and not entry.config.get("contract", "enforced").value:
            lost = (
                "loses dbt's model contract and its constraints, so tests check it after the build"
            )
            report.warn(contract.position, f"`{contract.name}` {lost}. {obstacle}")
    elif obstacle is None and entry.materialized != "view" and (pair := out_of_order(entry)):
        if not _is_enforced(_on_disk(entry)) or _order(_on_disk(entry)) != _final_order(entry):
            report.warn(
                contract.position,
                f"Under dbt's model contract, the table's columns follow the order in {file.name}, "
                f"which has `{pair[1]}` before `{pair[0]}`. To keep the contract's order, reorder "
                "them there, or set `model_contract: false` under `enforcement`.",
            )
    elif obstacle is None and entry.materialized != "view" and file.has_marks:
        _warn_of_new_order(entry, report)


def _warn_of_new_order(entry: Entry, report: Report) -> None:
    file, wanted = entry.relation.resource.file, _final_order(entry)
    assert file
    if file.lists_in_order(entry.relation.resource.name, wanted) or not _is_enforced(
        old := _on_disk(entry)
    ):
        return
    kept = [name for name in _order(old) if name in wanted]
    if kept != [name for name in wanted if name in kept]:
        message = (
            "changes the order of its table's columns. Tell anyone who reads the columns by "
            "position, as `insert ... select *` does."
        )
        report.warn(entry.contract.position, f"`{entry.contract.name}` {message}")


def is_built_in_yamls_order(entry: Entry) -> bool:
    """Whether a model contract already gives the table the order of the user's own list."""
    listed, old = [bare_name(name).lower() for name in entry.listed], _on_disk(entry)
    is_kept = _is_enforced(old) and [name for name in _order(old) if name in listed] == listed
    return is_kept or bool(entry.config.get("contract", "enforced").value)


def out_of_order(entry: Entry) -> tuple[str, str] | None:
    """Two columns that the user's YAML and the contract order differently, or None.

    It is also None if Accord is going to reorder the YAML.
    """
    if entry.columns.order:
        return None
    places = {name: n for n, name in enumerate(bare_name(name).lower() for name in entry.listed)}
    listed = [column.name for column in entry.contract.columns if column.name.lower() in places]
    pairs = pairwise(listed)
    return next(((a, b) for a, b in pairs if places[a.lower()] > places[b.lower()]), None)


def _final_order(entry: Entry) -> list[str]:
    """The order of the YAML's columns after `generate`.

    Each added column follows the column that comes before it in the contract.
    """
    order = [bare_name(name).lower() for name in entry.listed]
    if not order or not out_of_order(entry):
        return [column.name.lower() for column in entry.contract.columns]
    names = [column.name.lower() for column in entry.contract.columns]
    place = order.index(next(name for name in names if name in order))
    for name in names:
        if name not in order:
            order.insert(place, name)
        place = order.index(name) + 1
    return order


def _on_disk(entry: Entry) -> dict[str, Any]:
    resource = entry.relation.resource
    found = resource.file.generated_models.get(resource.name, {}) if resource.file else {}
    versions = (as_mapping(version) for version in found.get("versions") or ())
    return next((v for v in versions if str(v.get("v")) == entry.relation.version), found)


def _is_enforced(stated: dict[str, Any]) -> bool:
    return bool(as_mapping(as_mapping(stated.get("config")).get("contract")).get("enforced"))


def _order(stated: dict[str, Any]) -> list[str]:
    names = (as_mapping(column).get("name") for column in stated.get("columns") or ())
    return [bare_name(str(name)).lower() for name in names if name]
