"""The words that `status`, the alerts and the catalog share, so that they agree."""

from __future__ import annotations

import shlex
from datetime import datetime, timedelta

from accord.diagnostics import count
from accord.monitoring.history import Mute
from accord.monitoring.rules import Reason
from accord.monitoring.status import UNKNOWN, VALID, ContractStatus, FailedBuild
from accord.rules.base import kind_of

MEND_AND_BUILD = "Find dbt's error in the job's log, mend it, and then run:"


def when(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else ""


def span(length: timedelta) -> str:
    seconds = length.total_seconds()
    size, unit = next(
        ((s, u) for s, u in ((86400, "d"), (3600, "h"), (60, "min")) if seconds >= s), (1, "s")
    )
    return f"{seconds / size:.3g} {unit}"


def since_words(status: ContractStatus, since: datetime) -> str:
    """Between two checks a contract may have been unknown, with no trace in the history."""
    was_checked_again = status.checked_at and status.checked_at.replace(microsecond=0) > since
    if status.status == VALID or (was_checked_again and status.status != UNKNOWN):
        return "at every check since"
    return "since"


def score_text(status: ContractStatus) -> str:
    """Such as `75 (completeness 100, validity 50)`."""
    parts = (f"{name} {share:g}" for name, share in status.dimensions.items() if share is not None)
    return "none" if status.score is None else f"{status.score:g} ({', '.join(parts)})"


def mute_text(mute: Mute) -> str:
    return f"{mute.rule or 'every alert'} is muted until {when(mute.until)}: {mute.reason}"


def part_text(status: ContractStatus) -> str | None:
    """Under `new_rows`: which rows the last check read, and when all rows were last checked."""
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
        return f"dbt skipped {failed.name}. Its parents have run again since, but it has not"
    if failed.was_skipped:
        return f"dbt skipped {failed.name}, after a model or test without a contract failed"
    return f"{failed.name} failed to build"


def crash_text(status: ContractStatus) -> str:
    crashed = [rule.id for rule in status.could_not_run]
    return f"{count(len(crashed), 'rule')} could not run: {', '.join(crashed[:10])}"


def explanation(status: ContractStatus, reason: Reason) -> str:
    """A reason as a sentence about this contract."""
    doubted = sum(rule.doubt is reason and not rule.is_build for rule in status.rules)
    rules = count(doubted, "rule") if doubted else "the build"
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
    if reason is Reason.NOT_TESTED and not doubted:
        return "dbt did not report that the last build succeeded."
    return {
        Reason.INTERRUPTED: (
            f"A run began at {when(status.doubted_since)}, and no end is recorded. "
            "It is still running, or it was killed."
        ),
        Reason.CONTRACT_CHANGED: f"The contract here has changed since {rules} last ran.",
        Reason.NEVER_RUN: f"No result is recorded for {rules}.",
        Reason.NOT_TESTED: f"The last build or test left {rules} unchecked.",
    }[reason]


def selector(node_id: str) -> str:
    """What `--select` takes for a dbt node, safe to paste into a shell."""
    kind, _, name = node_id.split(".", 2)
    return shlex.quote(f"source:{name}" if kind == "source" else name)


def _on_target(status: ContractStatus) -> str:
    """Without this, a suggested command would run on the profile's default target."""
    return f" --target {shlex.quote(status.target)}" if status.is_target_given else ""


def dbt_command(status: ContractStatus, command: str, selected: str) -> str:
    return f"dbt {command} --select {selected}{_on_target(status)}"


def breach_remedy(status: ContractStatus) -> str:
    kinds = [kind_of(rule.rule) for rule in status.breached if rule.rule]
    if len(kinds) == len(status.breached) and all(kind.judges_runs for kind in kinds):
        return "No row is at fault. The uptime rises with each good run, so keep the job running."
    contract = shlex.quote(status.contract.name) + _on_target(status)
    build = dbt_command(status, "build", f"{selector(status.node_id)}+")
    step = f"See the rows with `accord rows {contract}`. Mend the data, then run: {build}"
    if any(kind.needs_history and not kind.statistic() for kind in kinds):
        return f"{step}. If the new count is right, run: accord accept {contract}"
    is_lost = any(rule.code in ("baseline-lost", "group-gone") for rule in status.breached)
    if is_lost or any(kind.statistic() for kind in kinds):
        return f"{step}. If the change is real, run: accord accept {contract}"
    return step


def likely_cause(status: ContractStatus, reason: Reason) -> str | None:
    """What usually leads to a reason, where its explanation does not already say so."""
    if reason is Reason.NEVER_RUN:
        return (
            f"Accord looked in the history of the target `{status.target}`. If your job runs on "
            "another target, name that one with --target."
        )
    if reason is Reason.NOT_TESTED and not status.could_not_run:
        return "That happens after `dbt run`, or when dbt skips a test or a selector leaves it out."
    if reason is Reason.OVERDUE and status.stated_gap:
        return "That time is set by `checked_every`, in the contract's `sla` or in accord.yml."
    if reason is Reason.OVERDUE:
        return (
            "That time follows from the gaps between earlier runs. If the job is meant to run less "
            "often, set `checked_every` in the contract's `sla`."
        )
    return None


def remedy(status: ContractStatus, reason: Reason) -> str:
    if reason is Reason.BUILD_FAILED:
        failed = status.failed_builds[0]
        start = "+" if failed.was_skipped and not failed.is_mended else ""
        rebuild = dbt_command(status, "build", f"{start}{selector(failed.node_id)}+")
        return f"Run: {rebuild}" if failed.is_mended else f"{MEND_AND_BUILD} {rebuild}"
    build, test = (
        dbt_command(status, name, selector(status.node_id)) for name in ("build", "test")
    )
    if reason is Reason.NOT_TESTED and status.could_not_run:
        return f"See dbt's error with: {test}"
    # Before a first run the parents may not exist, and a killed run may not have reached them.
    with_parents = dbt_command(status, "build", f"+{selector(status.node_id)}")
    first_build = build if status.recorded_runs else with_parents
    is_still_broken = any(other.is_broken for other in status.upstream)
    first = "Once the data upstream is mended, run" if is_still_broken else "Run"
    return {
        Reason.UPSTREAM_BROKEN: f"{first}: {build}",
        Reason.CONTRACT_CHANGED: (
            "Check out the commit that this target was built from. Or, if the change is meant to "
            f"be live there, run `accord generate`, and then: {build}"
        ),
        Reason.NEVER_RUN: f"Run `accord generate` if the rule is new, and then: {first_build}",
        Reason.NOT_TESTED: f"Run: {build if status.build.doubt is Reason.NOT_TESTED else test}",
        Reason.INTERRUPTED: f"If dbt is no longer running, run: {with_parents}",
        Reason.OVERDUE: f"See why the scheduled job has stopped, or run: {build}",
    }[reason]
