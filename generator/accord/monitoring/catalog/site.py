"""All of the catalog's pages, in the order in which the overview lists them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from accord.dbt.plan.planner import ContractPlan
from accord.dbt.project.manifest import Manifest
from accord.monitoring.catalog.contract_page import Page
from accord.monitoring.catalog.dashboard_page import Dashboard
from accord.monitoring.catalog.lineage import Lineage, urgency
from accord.monitoring.contacts import contacts
from accord.monitoring.history import History
from accord.monitoring.status import ContractStatus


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
        self.lineage = Lineage(manifest, history, self.by_node) if manifest else None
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

    def _dashboards(self) -> Iterator[Dashboard]:
        if not (self.manifest and self.lineage):
            return
        for node_id, node in self.manifest.nodes.items():
            if node["resource_type"] == "exposure":
                owner = contacts(self.manifest.owner(node))
                yield Dashboard(node, owner, self.lineage.upstream(node_id))
