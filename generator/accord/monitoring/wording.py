"""The words that `status`, the alerts and the catalog share, so that they agree."""

from __future__ import annotations

import shlex
from datetime import datetime, timedelta

from accord.diagnostics import count
from accord.monitoring.history import Mute
from accord.monitoring.rules import Reason
from accord.monitoring.status import ContractStatus, FailedBuild
from accord.rules.base import kind_of


def when(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else ""


def span(length: timedelta) -> str:
    seconds = length.total_seconds()
    size, unit = next(
        ((s, u) for s, u in ((86400, "d"), (3600, "h"), (60, "min")) if seconds >= s), (1, "s")
    )
    return f"{seconds / size:.3g} {unit}"


def score_text(status: ContractStatus) -> str:
    """Such as `75 (completeness 100, validity 50)`."""
    parts = (f"{name} {share:g}" for name, share in status.dimensions.items() if share is not None)
    return "none" if status.score is None else f"{status.score:g} ({', '.join(parts)})"


def mute_text(mute: Mute) -> str:
    return f"{mute.rule or 'every alert'} is muted until {when(mute.until)}: {mute.reason}"


def part_text(status: ContractStatus) -> str | None:
    """What the last check left unread, if anything."""
    narrowed = [rule for rule in status.rules if rule.checked_from and rule.all_checked_at]
    new_rows = status.contract.new_rows
    if not narrowed or not new_rows:
        return None
    starts = {str(rule.checked_from) for rule in narrowed}
    latest = max(starts, key=lambda start: (len(start), start))
    oldest = min(filter(None, (rule.all_checked_at for rule in narrowed)))
    earlier = ", or earlier for some" if len(starts) > 1 else ""
    rows = (
        f"with {new_rows.field} from {latest} on{earlier}"
        if new_rows.field
        else "that were written"
    )
    return (
        f"{count(len(narrowed), 'rule')} checked only rows {rows}. "
        f"All rows were last checked at {when(oldest)}."
    )


def failure_text(failed: FailedBuild) -> str:
    if failed.is_of_tests:
        return f"the rules of {failed.name} could not run"
    if failed.is_mended:
        return f"dbt skipped {failed.name}, and has not built it since what it rests on ran again"
    if failed.was_skipped:
        return f"dbt skipped {failed.name}, after a failure that no contract covers"
    return f"{failed.name} failed to build"


def crash_text(status: ContractStatus) -> str:
    crashed = [rule.id for rule in status.could_not_run]
    return f"{count(len(crashed), 'rule')} could not run: {', '.join(crashed[:10])}"


def explanation(status: ContractStatus, reason: Reason) -> str:
    """A reason as a sentence about this contract."""
    rules = count(sum(rule.doubt is reason for rule in status.rules), "rule")
    if reason is Reason.BUILD_FAILED:
        return "; ".join(map(failure_text, status.failed_builds[:5])) + "."
    if reason is Reason.UPSTREAM_BROKEN:
        broken = (
            f"{other.contract.title} {'is' if other.is_broken else 'was'} broken"
            f" (owner: {other.owner})"
            for other in status.upstream[:5]
        )
        skipped = " So dbt skipped this build." if status.build.status == "skipped" else ""
        return f"Upstream, {' and '.join(broken)}.{skipped}"
    if reason is Reason.OVERDUE:
        expected = f"a check was due within {span(status.cadence.patience)}"
        return f"It was last checked at {when(status.checked_at)}, and {expected}."
    if reason is Reason.NOT_TESTED and status.could_not_run:
        return f"{crash_text(status)}."
    return {
        Reason.INTERRUPTED: (
            f"A run began at {when(status.doubted_since)}, and no end is recorded. "
            "It is still running, or it was killed."
        ),
        Reason.CONTRACT_CHANGED: f"The contract has changed since the last result of {rules}.",
        Reason.NEVER_RUN: f"No result is recorded for {rules}.",
        Reason.NOT_TESTED: f"The last build or test left {rules} unchecked.",
    }[reason]


def selector(node_id: str) -> str:
    """What `--select` takes for a dbt node, safe to paste into a shell."""
    kind, _, name = node_id.split(".", 2)
    return shlex.quote(f"source:{name}" if kind == "source" else name)


def breach_remedy(status: ContractStatus) -> str:
    rows = f"See the rows with `accord rows {shlex.quote(status.contract.name)}`."
    step = f"{rows} Mend the data, then run: dbt build --select {selector(status.node_id)}+"
    accept = f"accord accept {shlex.quote(status.contract.name)}"
    kinds = [kind_of(rule.rule) for rule in status.breached if rule.rule]
    if any(kind.needs_history and not kind.statistic() for kind in kinds):
        return f"{step}. If the new count is right, run: {accept}"
    is_lost = any(rule.code in ("baseline-lost", "group-gone") for rule in status.breached)
    if is_lost or any(kind.statistic() for kind in kinds):
        return f"{step}. If the change is real, run: {accept}"
    return step


def remedy(status: ContractStatus, reason: Reason) -> str:
    build = f"dbt build --select {selector(status.node_id)}"
    if reason is Reason.BUILD_FAILED:
        failed = status.failed_builds[0]
        if failed.is_mended:
            return f"Run: dbt build --select {selector(failed.node_id)}+"
        start = "+" if failed.was_skipped else ""
        return f"See dbt's error with: dbt build --select {start}{selector(failed.node_id)}+"
    test = f"dbt test --select {selector(status.node_id)}"
    if reason is Reason.NOT_TESTED and status.could_not_run:
        return f"See dbt's error with: {test}"
    first = (
        "Once its owner has mended it, run" if any(o.is_broken for o in status.upstream) else "Run"
    )
    return {
        Reason.UPSTREAM_BROKEN: f"{first}: {build}",
        Reason.CONTRACT_CHANGED: f"Run `accord generate`, and then: {build}",
        Reason.NEVER_RUN: f"Run `accord generate` if the rule is new, and then: {build}",
        Reason.NOT_TESTED: f"Run: {build if status.build.doubt is Reason.NOT_TESTED else test}",
        Reason.INTERRUPTED: f"If it is not running, run: {build}",
        Reason.OVERDUE: f"See why the scheduled job has stopped, or run: {build}",
    }[reason]
