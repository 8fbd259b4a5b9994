"""Drafts the contract of one relation, from its columns and dbt's manifest."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from accord.contract.model import Column, Contract
from accord.contract.sensitivity import classification_for
from accord.contract.types import ANY, DataType, Family
from accord.dbt.project.manifest import DbtNode, Manifest, full_name
from accord.dbt.project.marks import mark_of
from accord.dbt.project.project import as_mapping
from accord.diagnostics import Position, Report, problem
from accord.formats.native.columns import is_physical_type
from accord.formats.native.contract import read_contract
from accord.formats.native.writer import Data, given
from accord.formats.shared.building import node_of
from accord.rules import rule_kinds
from accord.rules.scope import Scope
from accord.warehouses.base import Warehouse
from accord.yamltree.nodes import Scalar

_ONLY_UNDER_QUALITY = {"where", "severity", "tolerance", "targets", "name", "description", "dbt"}


def read_draft(data: Data) -> Contract:
    report = Report()
    contract = read_contract(node_of(Scalar("draft", 0, 0, ""), data), "draft", report)
    report.stop_on_errors()
    return contract


class Drafter:
    def __init__(self, manifest: Manifest, warehouse: Warehouse) -> None:
        self.manifest = manifest
        self.warehouse = warehouse

    def columns(self, node: DbtNode, types: Sequence[tuple[str, str]]) -> dict[str, Data]:
        documented = {key.strip('"`').lower(): value for key, value in node["columns"].items()}
        key, required = (self.constrained(node, kind) for kind in ("primary_key", "not_null"))
        return {
            name.lower(): self._column(name, stored, documented.get(name.lower(), {}))
            | ({"primary_key": True} if name.lower() in key else {})
            | ({"nullable": False} if name.lower() in required else {})
            for name, stored in types
        }

    def constrained(self, node: DbtNode, kind: str) -> set[str]:
        """The columns on which the warehouse enforces that kind of constraint today.

        A constraint that is only documented is left out, since the data may not keep it, and its
        rule would then fail the build.
        """
        is_enforced = as_mapping(node.get("contract")).get("enforced") and _is_table(node)
        if not is_enforced or kind not in self.warehouse.constraints:
            return set()
        names = [
            column["name"]
            for column in node["columns"].values()
            if any(constraint["type"] == kind for constraint in column.get("constraints", ()))
        ]
        for constraint in node.get("constraints", ()):
            names += constraint["columns"] if constraint["type"] == kind else []
        return {name.strip('"`').lower() for name in names}

    def draft(self, node: DbtNode, name: str, types: Sequence[tuple[str, str]]) -> Data:
        """The draft before tests are converted.

        Descriptions are not copied from dbt's YAML, since a copy would go stale.
        """
        version = str(node["version"]) if node.get("version") is not None else None
        data = {
            "name": name,
            "version": f"{version if version and version.isdigit() else 1}.0.0",
            node["resource_type"]: full_name(node),
            "model_version": version,
            "owner": self.manifest.owner(node),
            "consumers": self._consumers(node),
            "schema": list(self.columns(node, types).values()),
        }
        columns = {column.name.lower(): column for column in read_draft(given(data)).columns}
        return given(data | {"sla": _service_levels(node, Scope(columns))})

    def _column(self, name: str, stored: str, documented: Data) -> Data:
        # PostgreSQL's own types come as `enum NAME` and `struct NAME`.
        found = self.warehouse.recognise("string" if stored.startswith("enum") else stored) or ANY
        stored = re.sub(r"^(enum|struct) (?=\w)", "", stored)
        ours = self.warehouse.data_type(Column((name,), Position(""), found))
        existing = documented.get("data_type")
        exact = ours is not None and self.warehouse.is_same_type(ours, stored)
        # `generate` keeps a `data_type` of the same family from dbt's YAML, even a wrong one.
        # `physical_type` overrides it.
        unsized = re.sub(r"\(.*", "", existing or "") if found == DataType("string") else existing
        exact &= not existing or self.warehouse.is_same_type(unsized or "", stored)
        needs_physical = not exact and is_physical_type(stored)
        if not (exact or needs_physical) and ours:
            found = ANY
        mark = mark_of(documented)
        return given(
            {
                "name": self._spelling(name, documented),
                "type": None if found.family is Family.ANY else self._type_name(found),
                "physical_type": stored if needs_physical else None,
                "classification": mark and classification_for(mark),
            }
        )

    def _type_name(self, found: DataType) -> str:
        return (
            found.flavour if found.flavour and found.flavour in self.warehouse.types else str(found)
        )

    def _spelling(self, name: str, documented: Data) -> str:
        """Snowflake stores `amount` as AMOUNT. The draft uses lower case, as the model does."""
        if not self.warehouse.folds_to_upper_case or self.warehouse.needs_quotes(name.lower()):
            return name
        is_quoted = documented.get("quote") or documented.get("name", "").startswith('"')
        if name.islower() and not is_quoted:
            message = (
                f"its column {name} is stored in lower case; give it `quote: true` in dbt's YAML"
            )
            raise problem(None, message)
        return name.lower() if name.isupper() and not is_quoted else name

    def _consumers(self, node: DbtNode) -> list[Any]:
        consumers: dict[str, Any] = {}
        for child in self.manifest.children.get(node["unique_id"], ()):
            if child["resource_type"] == "exposure":
                owner = {"team": child["name"], **self.manifest.owner(child)}
                consumers.setdefault(owner["team"], owner if len(owner) > 1 else owner["team"])
        return list(consumers.values())


def sensitive_columns(node: DbtNode) -> list[str]:
    """The columns that dbt's YAML declares sensitive, in lower case."""
    return [key.strip('"`').lower() for key, about in node["columns"].items() if mark_of(about)]


def _is_table(node: DbtNode) -> bool:
    return node["config"].get("materialized") in ("table", "incremental")


def would_reorder(node: DbtNode, draft: Data) -> bool:
    """Whether dbt's model contract would change the order of this table's columns.

    For a model with versions, it puts the columns that all versions share first.
    """
    stored = [column["name"].lower() for column in draft["schema"]]
    listed = [name for key in node["columns"] if (name := key.strip('"`').lower()) in stored]
    is_enforced = as_mapping(node.get("contract")).get("enforced")
    is_version = node.get("version") is not None
    return is_version and _is_table(node) and not is_enforced and listed != stored[: len(listed)]


def _service_levels(node: DbtNode, scope: Scope) -> Data | None:
    """A source's `freshness`. It only warns, since `dbt build` has never failed on it."""
    config = as_mapping(node.get("config"))
    stated = as_mapping(node.get("freshness") or config.get("freshness"))
    limits = (as_mapping(stated.get(key)) for key in ("warn_after", "error_after"))
    limit = next((limit for limit in limits if limit.get("count")), None)
    loaded = str(node.get("loaded_at_field") or config.get("loaded_at_field"))
    column = scope.columns.get(loaded.partition("::")[0].strip('"` ').lower())
    if not (limit and column and column.is_dated):
        return None
    age = f"{limit['count']} {limit['period']}" + ("" if limit["count"] == 1 else "s")
    return {
        "freshness": given({"field": column.name, "max_age": age, "where": stated.get("filter")})
    }


def moved_to_column(rule: Data, columns: dict[str, Data]) -> bool:
    """Moves a simple rule to its column, as `nullable: false` or `min: 0`. True if it did."""
    column = columns.get(rule.get("field", "").lower())
    if column is None or rule.keys() & _ONLY_UNDER_QUALITY:
        return False
    kind = rule_kinds()[rule["check"]]
    names = kind.column_keys()
    keys: Data = {key: rule[parameter] for key, parameter in names.items() if parameter in rule}
    if kind.requires_value or kind.forbids_repeats:
        keys = {"nullable": False} if kind.requires_value else {"unique": True}
    elif "references" in keys:
        keys["references"] = {**rule["to"], "field": rule["to_field"]}
    elif len(keys) != len(rule) - 2 or ("max_length" in names and "(" in column.get("type", "")):
        return False
    if keys and keys.items() <= column.items():
        return True
    if names.keys() & column.keys() or not keys:
        return False
    column |= keys
    return True
