"""What the catalog's pages show: contracts, dashboards, and how they rest on each other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from accord.contract.model import Column, Contract
from accord.dbt.plan.ledger import Line
from accord.dbt.plan.planner import ContractPlan
from accord.dbt.project.manifest import DbtNode, Manifest, full_name
from accord.formats.native.display import shown
from accord.monitoring.catalog import charts
from accord.monitoring.catalog.addresses import contract_address, dashboard_address
from accord.monitoring.contacts import Contact, contacts
from accord.monitoring.history import History
from accord.monitoring.rules import RuleStatus, build_status
from accord.monitoring.status import BROKEN, UNKNOWN, VALID, WARNING, ContractStatus
from accord.rules.base import kind_of

NO_CONTRACT, BUILD_FAILED = "no contract", "build failed"
_URGENCY = (BROKEN, BUILD_FAILED, UNKNOWN, WARNING, VALID)
_VALUES = ("examples", "default")


def urgency(state: str) -> int:
    return _URGENCY.index(state) if state in _URGENCY else len(_URGENCY)


class Box(NamedTuple):
    """A node in a picture or a list of what something rests on."""

    name: str
    kind: str
    state: str
    address: str | None
    page: Page | None = None


@dataclass(frozen=True, eq=False)
class Page:
    """The page of a contract."""

    site: Site
    plan: ContractPlan
    status: ContractStatus | None

    @cached_property
    def contract(self) -> Contract:
        """Where it has no description, it takes the one in dbt's YAML."""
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
    def anchors(self) -> dict[str, str]:
        """Each column's place on the page, by its label in lower case."""
        return {column.label.lower(): f"column-{n}" for n, column in enumerate(self.columns, 1)}

    @cached_property
    def clauses(self) -> list[Line]:
        return self.plan.ledger.lines()

    @cached_property
    def gaps(self) -> list[Line]:
        return [line for line in self.clauses if not line.enforced_by]

    @cached_property
    def promises(self) -> dict[tuple[str, ...], list[str]]:
        """By a column's path."""
        found = defaultdict(list)
        for rule in (rule for rule in self.contract.rules if rule.section == "schema"):
            kind = kind_of(rule)
            label = "required" if kind.requires_value else rule.check
            for column in rule.columns:
                stated = {} if column.is_sensitive and "enum" in kind.keywords() else kind.stated()
                limits = shown(stated).removeprefix("values: ") if stated else ""
                if key := kind.parent_key():
                    limits = f"{key[0].parent.name}.{', '.join(part.name for part in key)}"
                found[column.path].append(f"{label} {limits}".strip())
        return found

    @staticmethod
    def meaning(column: Column) -> dict[str, Any]:
        hidden = _VALUES if column.meaning and column.is_sensitive else ()
        return {key: value for key, value in column.meaning.items() if key not in hidden}

    @property
    def rules(self) -> list[RuleStatus]:
        """The broken ones first, and those that hold last."""
        order = {"fail": 0, "warn": 1}
        every = self.status.rules if self.status else []
        return sorted(
            every, key=lambda r: order.get(r.verdict or "", 3 if r.status == "pass" else 2)
        )

    @property
    def charts(self) -> list[charts.Chart]:
        points = self.site.history.points(self.status.node_id) if self.status else {}
        # The history may have values from before a column was marked.
        for check in (check for check in self.plan.checks if check.is_private):
            points.pop(check.name, None)
        return [
            charts.chart(r, points[r.name]) for r in self.rules if r.rule and points.get(r.name)
        ]

    @property
    def versions(self) -> list[Page]:
        return self.site.families[self.contract.name]

    @property
    def successor(self) -> Page | None:
        later = (p for p in self.versions if (p.contract.major or 0) > (self.contract.major or 0))
        return next((page for page in later if page.status), None)

    @property
    def parents(self) -> list[Box]:
        """Also the nearest contracts and failed builds behind a parent that has no contract."""
        manifest, site = self.site.manifest, self.site
        if not (manifest and self.status):
            return []
        direct = [node["unique_id"] for node in manifest.parents(self.status.node_id)]
        reached = manifest.upstream(
            self.status.node_id, lambda n: n["unique_id"] not in site.by_node
        )
        boxes = ((node["unique_id"] in direct, site.box(node)) for node in reached)
        return by_urgency(box for is_direct, box in boxes if is_direct or box.state != NO_CONTRACT)

    @property
    def children(self) -> list[Box]:
        manifest, site = self.site.manifest, self.site
        found: dict[str, Box] = {}
        pending = [self.status.node_id] if self.status else []
        for current in pending:
            for child in manifest.children.get(current, ()) if manifest else ():
                node_id = child["unique_id"]
                if child["resource_type"] in ("model", "snapshot") and node_id not in pending:
                    box = site.box(child)
                    pending += [] if box.page else [node_id]
                    found |= {node_id: box} if box.page or current == pending[0] else {}
        return by_urgency(found.values())

    @property
    def dashboards(self) -> list[Dashboard]:
        return self.site.dashboards_by_page[self]


@dataclass(frozen=True, eq=False)
class Dashboard:
    """A dbt exposure."""

    node: DbtNode
    contacts: list[Contact]
    rests_on: list[Box]

    @property
    def name(self) -> str:
        return str(self.node.get("label") or self.node["name"])

    @property
    def address(self) -> str:
        return dashboard_address(self.node["name"])

    @property
    def link(self) -> str | None:
        return Contact("", str(self.node.get("url") or "")).link

    @property
    def pages(self) -> list[Page]:
        return [box.page for box in self.rests_on if box.page]

    @property
    def state(self) -> str:
        """The worst among what it rests on."""
        worst = self.rests_on[0].state if self.rests_on else NO_CONTRACT
        return UNKNOWN if worst == BUILD_FAILED else worst

    @property
    def checked_at(self) -> datetime | None:
        """The oldest of its contracts' last checks."""
        times = [page.status.checked_at for page in self.pages if page.status]
        return min(filter(None, times)) if times and all(times) else None


def by_urgency(boxes: Iterable[Box]) -> list[Box]:
    return sorted(boxes, key=lambda box: (urgency(box.state), box.name))


class Site:
    def __init__(
        self,
        plans: Sequence[ContractPlan],
        statuses: Sequence[ContractStatus],
        history: History,
        manifest: Manifest | None,
        trouble: str,
    ) -> None:
        self.history = history
        self.manifest = manifest
        self.trouble = trouble
        """Why there are no results, or nothing."""
        by_contract = {id(status.contract): status for status in statuses}
        pages = (Page(self, plan, by_contract.get(id(plan.contract))) for plan in plans)
        self.pages = sorted(pages, key=lambda p: (urgency(p.state), p.contract.name, p.address))
        self.by_node = {page.status.node_id: page for page in self.pages if page.status}
        self.families: dict[str, list[Page]] = defaultdict(list)
        for page in sorted(self.pages, key=lambda page: page.contract.major or 0):
            self.families[page.contract.name].append(page)
        self._boxes: dict[str, Box] = {}
        self.dashboards = sorted(self._dashboards(), key=lambda d: (urgency(d.state), d.name))
        self.dashboards_by_page: dict[Page, list[Dashboard]] = defaultdict(list)
        for dashboard in self.dashboards:
            for page in dashboard.pages:
                self.dashboards_by_page[page].append(dashboard)

    @property
    def checked_at(self) -> datetime | None:
        times = (page.status.checked_at for page in self.by_node.values() if page.status)
        return max(filter(None, times), default=None)

    def box(self, node: DbtNode) -> Box:
        node_id, kind = node["unique_id"], node["resource_type"]
        if node_id in self._boxes:
            return self._boxes[node_id]
        if page := self.by_node.get(node_id):
            box = Box(page.contract.title, kind, page.state, page.address, page)
        else:
            has_failed = build_status(self.history, node_id).status == "error"
            box = Box(full_name(node), kind, BUILD_FAILED if has_failed else NO_CONTRACT, None)
        return self._boxes.setdefault(node_id, box)

    def _dashboards(self) -> Iterator[Dashboard]:
        manifest = self.manifest
        for node_id, node in manifest.nodes.items() if manifest else ():
            if manifest and node["resource_type"] == "exposure":
                rests_on = by_urgency(map(self.box, manifest.upstream(node_id)))
                yield Dashboard(node, contacts(manifest.owner(node)), rests_on)
