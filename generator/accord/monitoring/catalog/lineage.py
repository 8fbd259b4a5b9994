"""The relations upstream and downstream of a page, each with its state."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from accord.dbt.project.manifest import DbtNode, Manifest, full_name
from accord.monitoring.history import History
from accord.monitoring.rules import build_status
from accord.monitoring.status import BROKEN, UNKNOWN, VALID, WARNING

if TYPE_CHECKING:
    from accord.monitoring.catalog.contract_page import Page

NO_CONTRACT, BUILD_FAILED = "no contract", "build failed"
_URGENCY = (BROKEN, BUILD_FAILED, UNKNOWN, WARNING, VALID)


def urgency(state: str) -> int:
    return _URGENCY.index(state) if state in _URGENCY else len(_URGENCY)


class Box(NamedTuple):
    """A relation, as it is shown in a lineage or in a list of relations."""

    name: str
    kind: str
    state: str
    address: str | None
    page: Page | None = None
    was_skipped: bool = False
    """Whether dbt skipped the last build of the relation."""


def _by_urgency(boxes: Iterable[Box]) -> list[Box]:
    return sorted(boxes, key=lambda box: (urgency(box.state), box.name))


class Lineage:
    """Each list has the relations in the worst state first."""

    def __init__(self, manifest: Manifest, history: History, pages: Mapping[str, Page]) -> None:
        self._manifest = manifest
        self._history = history
        self._pages = pages
        self._boxes: dict[str, Box] = {}

    def upstream(self, node_id: str) -> list[Box]:
        """Every relation that the node depends on, however indirectly."""
        return _by_urgency(map(self._box, self._manifest.upstream(node_id)))

    def downstream(self, node_id: str) -> list[Box]:
        """Every model and snapshot that depends on the node, however indirectly."""
        nodes = self._manifest.downstream(node_id)
        return _by_urgency(self._box(n) for n in nodes if n["resource_type"] != "exposure")

    def parents(self, node_id: str) -> list[Box]:
        """The direct parents, and the nearest contracts and failed builds further upstream."""
        direct = [node["unique_id"] for node in self._manifest.parents(node_id)]
        reached = self._manifest.upstream(node_id, lambda n: n["unique_id"] not in self._pages)
        boxes = ((node["unique_id"] in direct, self._box(node)) for node in reached)
        return _by_urgency(box for is_direct, box in boxes if is_direct or box.state != NO_CONTRACT)

    def children(self, node_id: str) -> list[Box]:
        """The direct children, and the nearest contracts further downstream."""
        found: dict[str, Box] = {}
        pending = [node_id]
        for current in pending:
            for child in self._manifest.children.get(current, ()):
                child_id = child["unique_id"]
                if child["resource_type"] in ("model", "snapshot") and child_id not in pending:
                    box = self._box(child)
                    pending += [] if box.page else [child_id]
                    found |= {child_id: box} if box.page or current == node_id else {}
        return _by_urgency(found.values())

    def _box(self, node: DbtNode) -> Box:
        node_id, kind = node["unique_id"], node["resource_type"]
        if node_id in self._boxes:
            return self._boxes[node_id]
        build = build_status(self._history, node_id).status
        if page := self._pages.get(node_id):
            box = Box(page.contract.title, kind, page.state, page.address, page, build == "skipped")
        else:
            state = BUILD_FAILED if build == "error" else NO_CONTRACT
            box = Box(full_name(node), kind, state, None, None, build == "skipped")
        return self._boxes.setdefault(node_id, box)
