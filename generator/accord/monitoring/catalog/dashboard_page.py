"""What a dashboard's page shows."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from accord.dbt.project.manifest import DbtNode
from accord.monitoring.catalog.addresses import dashboard_address
from accord.monitoring.catalog.contract_page import Page
from accord.monitoring.catalog.lineage import BUILD_FAILED, NO_CONTRACT, Box
from accord.monitoring.contacts import Contact
from accord.monitoring.status import UNKNOWN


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
