"""The runs that may have changed the rows which a check reads."""

from __future__ import annotations

from functools import cache, partial

from accord.dbt.plan.check import Check
from accord.dbt.plan.parents import other_parents
from accord.dbt.plan.planner import ContractPlan
from accord.dbt.project.manifest import DbtNode, Manifest
from accord.monitoring.history import Change, History
from accord.monitoring.rules import build_status, last_build


class Builds:
    """The last build of each model, with a contract or not."""

    def __init__(self, history: History, manifest: Manifest | None) -> None:
        self.history = history
        self.manifest = manifest
        self.of = cache(partial(build_status, history))
        self.changes = cache(self._changes)

    def _changes(self, node_id: str) -> list[Change]:
        """A view's rows also change when what it reads is built."""
        ids = [node_id]
        if self.manifest and _stores_nothing(self.manifest.nodes.get(node_id, {})):
            ids += [n["unique_id"] for n in self.manifest.upstream(node_id, _stores_nothing)]
        ended = (last_build(self.history, other) for other in ids)
        unended = (run for other in ids for run in self.history.unended(other) if run.has_build)
        return [*filter(None, ended), *unended]

    def changes_under(self, plan: ContractPlan, check: Check) -> list[Change]:
        """The builds of the check's own relation, and of the other relations that it reads."""
        assert plan.relation and plan.entry
        own = plan.relation.node_id
        ids = {own, *(parent.relation.node_id for parent in other_parents(plan.entry, check))}
        if self.manifest and (check.parents or check.rows_from):
            # The test of a package's resource is a SQL file, which is named by `check.name`.
            for test in self.manifest.named(check.long_name) or self.manifest.named(check.name):
                ids |= {node["unique_id"] for node in self.manifest.parents(test["unique_id"])}
        return [*self.history.unended(own), *(c for other in ids for c in self.changes(other))]


def _stores_nothing(node: DbtNode) -> bool:
    return node.get("config", {}).get("materialized") in ("view", "ephemeral")
