"""What the catalog's pages show: contracts, dashboards, and how they depend on each other."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from accord.contract.model import Column, Contract, Rule
from accord.dbt.plan.ledger import Line
from accord.dbt.plan.planner import ContractPlan
from accord.dbt.project.manifest import DbtNode, Manifest, full_name
from accord.formats.native.display import shown
from accord.monitoring.catalog import charts
from accord.monitoring.catalog.addresses import contract_address, dashboard_address
from accord.monitoring.catalog.results import Result, results_of
from accord.monitoring.catalog.sunsets import Sunset, sunsets_of
from accord.monitoring.contacts import Contact, contacts
from accord.monitoring.history import History
from accord.monitoring.rules import build_status
from accord.monitoring.status import BROKEN, UNKNOWN, VALID, WARNING, ContractStatus
from accord.rules.base import kind_of

NO_CONTRACT, BUILD_FAILED = "no contract", "build failed"
_URGENCY = (BROKEN, BUILD_FAILED, UNKNOWN, WARNING, VALID)
_VALUES = ("examples", "default")


def urgency(state: str) -> int:
    return _URGENCY.index(state) if state in _URGENCY else len(_URGENCY)


def tags_of(keys: Mapping[str, Any]) -> list[str]:
    """A contract may give one tag in place of a list."""
    tags = keys.get("tags") or []
    return [shown(tag) for tag in (tags if isinstance(tags, list | tuple) else [tags])]


class Box(NamedTuple):
    """A relation, as it is shown in a lineage or in a list of relations."""

    name: str
    kind: str
    state: str
    address: str | None
    page: Page | None = None
    was_skipped: bool = False
    """Whether dbt skipped the last build of the relation."""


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
    def breaches(self) -> list[Result]:
        return [result for result in self.results if result.is_breach]

    @property
    def since(self) -> datetime | None:
        """When the contract entered its state. `status` has no date for a breach of `uptime`."""
        if self.status is None:
            return None
        outcome = {BROKEN: "fail", WARNING: "warn"}.get(self.state)
        starts = [result.since for result in self.breaches if result.outcome == outcome]
        return min(filter(None, [self.status.since, *starts]), default=None)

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
        """Every model and snapshot that depends on the relation, however indirectly."""
        manifest = self.site.manifest
        nodes = manifest.downstream(self.status.node_id) if manifest and self.status else []
        return by_urgency(self.site.box(n) for n in nodes if n["resource_type"] != "exposure")

    @property
    def parents(self) -> list[Box]:
        """The direct parents, and the nearest contracts and failed builds further upstream."""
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
        """The direct children, and the nearest contracts further downstream."""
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
    def names(self) -> list[str]:
        """The label, and the exposure's name in dbt if that differs."""
        return list(dict.fromkeys((self.name, self.node["name"])))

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
        """The worst state among the relations upstream."""
        worst = self.rests_on[0].state if self.rests_on else NO_CONTRACT
        return UNKNOWN if worst == BUILD_FAILED else worst

    @property
    def checked_at(self) -> datetime | None:
        """When the contract upstream that was checked longest ago was checked."""
        times = [page.status.checked_at for page in self.pages if page.status]
        return min(filter(None, times)) if times and all(times) else None


def by_urgency(boxes: Iterable[Box]) -> list[Box]:
    return sorted(boxes, key=lambda box: (urgency(box.state), box.name))


def _ignoring_case(name: str) -> tuple[str, str]:
    return name.lower(), name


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
        """Why the catalog has no results. It is empty if the history was read."""
        by_contract = {id(status.contract): status for status in statuses}
        pages = [Page(self, plan, by_contract.get(id(plan.contract))) for plan in plans]
        self.families: dict[str, list[Page]] = defaultdict(list)
        """By name, the majors of one contract, from the oldest on."""
        for page in sorted(pages, key=lambda page: (page.contract.major or 0, page.address)):
            self.families[page.contract.name].append(page)
        # A contract's majors stay side by side, at the place of the one in the worst state.
        families = sorted(
            self.families.items(),
            key=lambda item: (min(urgency(p.state) for p in item[1]), item[0]),
        )
        self.pages = [page for _, family in families for page in family]
        self.by_node = {page.status.node_id: page for page in self.pages if page.status}
        self._boxes: dict[str, Box] = {}
        self.dashboards = sorted(self._dashboards(), key=lambda d: (urgency(d.state), d.name))
        self.dashboards_by_page: dict[Page, list[Dashboard]] = defaultdict(list)
        for dashboard in self.dashboards:
            for page in dashboard.pages:
                self.dashboards_by_page[page].append(dashboard)

    @property
    def owners(self) -> list[str]:
        of_dashboards = (board.contacts[0].text for board in self.dashboards if board.contacts)
        return sorted({*(page.owner for page in self.pages), *of_dashboards}, key=_ignoring_case)

    @property
    def checked_at(self) -> datetime | None:
        times = (page.status.checked_at for page in self.by_node.values() if page.status)
        return max(filter(None, times), default=None)

    def box(self, node: DbtNode) -> Box:
        node_id, kind = node["unique_id"], node["resource_type"]
        if node_id in self._boxes:
            return self._boxes[node_id]
        build = build_status(self.history, node_id).status
        if page := self.by_node.get(node_id):
            box = Box(page.contract.title, kind, page.state, page.address, page, build == "skipped")
        else:
            state = BUILD_FAILED if build == "error" else NO_CONTRACT
            box = Box(full_name(node), kind, state, None, None, build == "skipped")
        return self._boxes.setdefault(node_id, box)

    def _dashboards(self) -> Iterator[Dashboard]:
        manifest = self.manifest
        for node_id, node in manifest.nodes.items() if manifest else ():
            if manifest and node["resource_type"] == "exposure":
                rests_on = by_urgency(map(self.box, manifest.upstream(node_id)))
                yield Dashboard(node, contacts(manifest.owner(node)), rests_on)
