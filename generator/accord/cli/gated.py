"""What `diff` and the GitHub Action share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from accord.changes.approvals import Approvals
from accord.changes.gate import Change, judge
from accord.changes.impact import impact_of
from accord.changes.sides import Sides
from accord.changes.sql_columns import SqlChange
from accord.cli.common import Run
from accord.contract.model import Contract
from accord.dbt.project.compiled import CompiledProject

if TYPE_CHECKING:
    from accord.monitoring.alerts.notifier import Post


def split(lists: Iterable[str]) -> list[str]:
    return [name.strip() for listed in lists for name in listed.split(",") if name.strip()]


def changes_with_impact(
    run: Run, sides: Sides, approvals: Approvals, manifest: Path | None, today: date
) -> list[Change]:
    @cache
    def compiled() -> CompiledProject | None:
        graph = run.manifest(manifest, compiled=True)
        return CompiledProject(graph, sides.new.inventory) if graph else None

    def kind_of(contract: Contract) -> str | None:
        found = None if sides.new.inventory else run.kind_covered_by(contract)
        if not found and (project := compiled()):
            return project.manifest.kind_of(contract.relation.name)
        return found

    if manifest:
        compiled()  # One that is named must be readable, even if nothing has changed.
    sides.learn_kinds(kind_of)
    sql = SqlChange(sides.old.sql, sides.new.sql, sides.new.settings.adapter, compiled)
    changes = judge(sides, sql, today, approvals)
    for change in changes:
        if change.old:
            change.impact = impact_of(change.old, change.new, change.findings, sides, compiled())
    return changes


def send(run: Run, posts: Sequence[Post]) -> bool:
    """Whether all of them arrived."""
    from accord.cli.proposals import deliver

    deliver(posts)
    for post in (post for post in posts if post.error):
        run.report.warn(
            None, f"Not sent to {post.destination.name} ({post.error}): {post.message.title}"
        )
    return not any(post.error for post in posts)
