"""What a contract's page shows."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from accord.contract.model import Column, Contract, Rule
from accord.dbt.plan.ledger import Line
from accord.dbt.plan.planner import ContractPlan
from accord.formats.native.display import shown
from accord.monitoring.catalog import charts
from accord.monitoring.catalog.addresses import contract_address
from accord.monitoring.catalog.lineage import Box
from accord.monitoring.catalog.results import Result, results_of
from accord.monitoring.catalog.sunsets import Sunset, sunsets_of
from accord.monitoring.contacts import Contact, contacts
from accord.monitoring.since import state_since
from accord.monitoring.status import BROKEN, ContractStatus
from accord.rules.base import kind_of

if TYPE_CHECKING:
    from accord.monitoring.catalog.dashboard_page import Dashboard
    from accord.monitoring.catalog.site import Site

_VALUES = ("examples", "default")


@dataclass(frozen=True, eq=False)
class Page:
    """The page of a contract."""

    site: Site
    plan: ContractPlan
    status: ContractStatus | None

    @cached_property
    def contract(self) -> Contract:
        """The contract, with each missing description filled in from dbt's YAML."""
        contract, manifest = self.plan.contract, self.site.manifest
        node = manifest.nodes.get(self.status.node_id) if manifest and self.status else None
        if node is None:
            return contract
        listed = (node.get("columns") or {}).items()
        texts = {name.strip('"`').lower(): about.get("description") for name, about in listed}
        columns = tuple(
            replace(c, description=text)
            if (text := texts.get(c.name.lower())) and not c.description
            else c
            for c in contract.columns
        )
        description = contract.description or node.get("description") or None
        return replace(contract, columns=columns, description=description)

    @property
    def state(self) -> str:
        return self.status.status if self.status else self.contract.status.value

    @cached_property
    def address(self) -> str:
        return contract_address(self.contract)

    @cached_property
    def contacts(self) -> list[Contact]:
        return contacts(self.contract.owner)

    @property
    def owner(self) -> str:
        return self.contacts[0].text if self.contacts else "No owner"

    @cached_property
    def columns(self) -> list[Column]:
        return self.contract.all_columns

    @cached_property
    def _anchors(self) -> dict[str, str]:
        return {column.label.lower(): f"column-{n}" for n, column in enumerate(self.columns, 1)}

    def anchor(self, label: str) -> str:
        """The id of a column's row on the page, or of the whole schema for an unknown column."""
        return self._anchors.get(label.lower(), "schema")

    @cached_property
    def sunsets(self) -> list[Sunset]:
        return sunsets_of(self.contract, self.site.history.now.date())

    @property
    def own_sunset(self) -> Sunset | None:
        """The sunset of the whole contract, as opposed to a column's."""
        return next((sunset for sunset in self.sunsets[:1] if sunset.column is None), None)

    @cached_property
    def column_sunsets(self) -> dict[tuple[str, ...], Sunset]:
        return {sunset.column.path: sunset for sunset in self.sunsets if sunset.column}

    @cached_property
    def clauses(self) -> list[Line]:
        return self.plan.ledger.lines()

    @cached_property
    def gaps(self) -> list[Line]:
        return [line for line in self.clauses if not line.enforced_by]

    @cached_property
    def column_rules(self) -> dict[tuple[str, ...], list[str]]:
        """By a column's path, its rules, with those under `quality` that could stand on it."""
        found = defaultdict(list)
        for rule in self.contract.rules:
            is_plain = rule.is_strict and kind_of(rule).is_about_one_value
            for column in rule.columns if rule.section == "schema" or is_plain else ():
                found[column.path].append(_rule_text(rule, column))
        return found

    @staticmethod
    def meaning(column: Column) -> dict[str, Any]:
        hidden = _VALUES if column.meaning and column.is_sensitive else ()
        return {key: value for key, value in column.meaning.items() if key not in hidden}

    @cached_property
    def results(self) -> list[Result]:
        if self.status is None or self.site.trouble:
            return []
        return results_of(self.status, self.site.history.target)

    @cached_property
    def rule_results(self) -> list[Result]:
        return [result for result in self.results if not result.rule.is_build]

    @property
    def build(self) -> Result | None:
        return next((result for result in self.results if result.rule.is_build), None)

    @cached_property
    def breaches(self) -> list[Result]:
        return [result for result in self.results if result.is_breach]

    @cached_property
    def since(self) -> datetime | None:
        return state_since(self.status) if self.status else None

    @property
    def charts(self) -> list[charts.Chart]:
        points = self.site.history.points(self.status.node_id) if self.status else {}
        # The history may hold values that were measured before a column became sensitive.
        for check in (check for check in self.plan.checks if check.is_private):
            points.pop(check.name, None)
        rules = (result.rule for result in self.results)
        return [charts.chart(r, points[r.name]) for r in rules if r.rule and points.get(r.name)]

    @property
    def versions(self) -> list[Page]:
        return self.site.families[self.contract.name]

    @property
    def successor(self) -> Page | None:
        """The later major to move to. One that is itself going away is the second choice."""
        major = self.contract.major or 0
        later = [p for p in self.versions if (p.contract.major or 0) > major and p.status]
        return next((p for p in later if not p.own_sunset), later[-1] if later else None)

    @property
    def predecessors(self) -> list[Page]:
        """The deprecated majors that this contract replaces."""
        return [page for page in self.versions if page.own_sunset and page.successor is self]

    @property
    def stops_others(self) -> bool:
        """Whether the contract is broken, or its model failed to build."""
        return self.state == BROKEN or bool(self.status and self.status.build.status == "error")

    @cached_property
    def downstream(self) -> list[Box]:
        lineage = self.site.lineage
        return lineage.downstream(self.status.node_id) if lineage and self.status else []

    @property
    def parents(self) -> list[Box]:
        lineage = self.site.lineage
        return lineage.parents(self.status.node_id) if lineage and self.status else []

    @property
    def children(self) -> list[Box]:
        lineage = self.site.lineage
        return lineage.children(self.status.node_id) if lineage and self.status else []

    @property
    def dashboards(self) -> list[Dashboard]:
        return self.site.dashboards_by_page[self]


def _rule_text(rule: Rule, column: Column) -> str:
    """Such as `required`, `format: email` or `length max: 20`."""
    kind = kind_of(rule)
    if kind.requires_value:
        return "required"
    if key := kind.parent_key():
        return f"{rule.check}: {key[0].parent.name}.{', '.join(part.name for part in key)}"
    stated = kind.stated()
    if not stated or (column.is_sensitive and "values" in stated):
        return rule.check
    if list(stated) in ([rule.check], ["values"]):
        return f"{rule.check}: {shown(*stated.values())}"
    return f"{rule.check} {shown(stated)}"
