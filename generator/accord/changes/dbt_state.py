"""Changes to a versioned model on which dbt's `state:modified` stops with an error of its own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from accord.changes.findings import Finding
from accord.contract.model import Contract
from accord.dbt.plan.relations import Relation
from accord.dbt.project import process
from accord.dbt.project.project import as_mapping
from accord.warehouses import warehouse

SAFE_SELECTORS = (
    "state:new+ state:modified.body+ state:modified.configs+ state:modified.relation+ "
    "state:modified.macros+"
)
"""The parts of `state:modified+` that do not compare model contracts."""
_TAKE_CONSTRAINTS = ("table", "incremental")
_FIRST_TO_IGNORE_SIZES = (1, 11)


@dataclass(frozen=True)
class ModelContract:
    """The parts of a model version that dbt's own check for breaking changes compares."""

    selector: str
    is_enforced: bool
    materialized: Any
    types: dict[str, str]
    constraints: list[tuple[str | None, dict[str, Any]]]
    """Each constraint with its column's name, or with None for a constraint on the model."""
    deprecation_date: str | None


def model_contract(relation: Relation, entry: dict[str, Any]) -> ModelContract | None:
    """`entry` is the model's YAML with Accord's lines. None if dbt would not find the version."""
    versions = map(as_mapping, entry.get("versions") or ())
    own = next((v for v in versions if str(v.get("v")) == relation.version), None)
    if own is None or relation.config.get("enabled").value is False:
        return None
    switch = as_mapping(as_mapping(own.get("config")).get("contract")).get("enforced")
    columns = _columns(entry, own)
    constraints = [(name, c) for name in columns for c in columns[name].get("constraints") or ()]
    shared = own.get("constraints") or entry.get("constraints") or ()
    ends = own.get("deprecation_date") or entry.get("deprecation_date")
    return ModelContract(
        f"{relation.resource.name}.v{relation.version}",
        True in (switch, relation.config.get("contract", "enforced").value),
        relation.config.get("materialized", default="view").value,
        {name: str(column.get("data_type")) for name, column in columns.items()},
        [(on, as_mapping(c)) for on, c in (*constraints, *((None, c) for c in shared))],
        str(ends)[:10] if ends else None,
    )


def _columns(entry: dict[str, Any], version: dict[str, Any]) -> dict[str, dict[str, Any]]:
    own = list(map(as_mapping, version.get("columns") or ()))
    choice = next((item for item in own if "include" in item), {})
    include, exclude = choice.get("include", "all"), choice.get("exclude") or ()
    shared = (
        column
        for column in map(as_mapping, entry.get("columns") or ())
        if column.get("name") not in exclude
        if include in ("all", "*") or column.get("name") in include
    )
    return {str(column["name"]): column for column in (*shared, *own) if "name" in column}


def state_refusal(
    old: ModelContract,
    new: ModelContract | None,
    contract: Contract,
    adapters: Sequence[str],
    today: date,
) -> Iterator[Finding]:
    reasons = list(_reasons(old, new, adapters, today)) if old.is_enforced else []
    if reasons:
        selection = f"{new.selector}+ {SAFE_SELECTORS}" if new else SAFE_SELECTORS
        yield Finding(
            "dbt-state-refused",
            contract.position_of("version"),
            f'dbt\'s `state:modified` will stop with "Breaking change to contract", since '
            f"{old.selector} {', and '.join(reasons)}",
            remedy="Until production has built this change, replace `state:modified+` with "
            f"`{selection}`.",
        )


def _reasons(
    old: ModelContract, new: ModelContract | None, adapters: Sequence[str], today: date
) -> Iterator[str]:
    if new is None:
        if (old.deprecation_date or str(date.max)) > str(today):
            yield "goes before its `deprecation_date`"
        return
    if not new.is_enforced:
        yield "loses dbt's model contract"
        return
    for name, data_type in old.types.items():
        if name not in new.types:
            yield f"loses `{name}`"
        elif _is_other_type(data_type, new.types[name]):
            yield f"changes the type of `{name}`"
    if old.materialized not in _TAKE_CONSTRAINTS:
        return
    if old.constraints and new.materialized not in _TAKE_CONSTRAINTS:
        yield "is no longer a table with constraints"
        return
    # dbt does not mind losing a constraint that the warehouse records but never enforces.
    holds_keys = any("key" in warehouse(name.lower()).table_constraints for name in adapters)
    for column, constraint in old.constraints:
        kind = constraint.get("type")
        is_lost = (column, constraint) not in new.constraints and column in (None, *new.types)
        if is_lost and (kind == "not_null" or (holds_keys and kind != "custom")):
            yield f"loses the {kind} constraint" + (f" on `{column}`" if column else "")


def _is_other_type(old: str, new: str) -> bool:
    if old == new:
        return False
    was, now = (name.partition("(")[0].strip().lower() for name in (old, new))
    # Before 1.11, dbt takes a new size, such as varchar(5) to varchar(9), for another type. If dbt
    # is not installed here, assume such an older version.
    return was != now or (process.core_version() or ()) < _FIRST_TO_IGNORE_SIZES
