"""What is wrong now, and who should be told.

A concern is one problem that can begin and end by itself, such as one broken rule or failed build.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import Enum

from accord.dbt.plan.fingerprints import BUILD
from accord.dbt.project.notifications import AIRFLOW, OTLP
from accord.monitoring.alerts.routes import NOWHERE, Audience, Destination
from accord.monitoring.rules import Reason, RuleStatus
from accord.monitoring.status import ContractStatus, FailedBuild
from accord.monitoring.tasks import LONGEST_RUN
from accord.monitoring.wording import crash_text, explanation, failure_text, when


class Topic(Enum):
    RULE = "rule"
    BUILD = "build"
    UNCHECKED = "unchecked"
    INTERRUPTED = "interrupted"
    OVERDUE = "overdue"
    UPSTREAM = "upstream"
    """A notice to the owners of the contracts downstream of the node."""


@dataclass(frozen=True)
class Concern:
    topic: Topic
    node_id: str
    event: str
    """A destination hears of the concern again only if this changes, or as a reminder."""
    line: str
    statuses: tuple[ContractStatus, ...]
    """The node's contract. For a notice, or a node without one, the contracts downstream."""
    rule: RuleStatus | None = None
    cause: ContractStatus | None = None
    """The contract upstream that caused this problem, or probably did."""
    is_muted: bool = False
    in_a_row: int = 0
    """For a rule that is checked in builds, in how many runs in a row it was breached."""

    @property
    def subject(self) -> str:
        return subject_of(self.topic, self.node_id, self.rule.id if self.rule else "")


def subject_of(topic: Topic, node_id: str, rule_id: str = "") -> str:
    return f"{topic.value} {node_id} {rule_id}".rstrip()


def breach_event(rule: RuleStatus, verdict: str | None) -> str:
    return "broken" if verdict == "fail" else "missed" if rule.is_service_level else "warning"


def concerns(
    statuses: Sequence[ContractStatus],
    audiences: Mapping[str, Audience],
    first_seen: Mapping[str, datetime],
    grace: timedelta | None,
) -> list[tuple[Concern, Destination]]:
    """Pairs each concern with each of its destinations, before any filter by severity.

    The keys of `audiences` and `first_seen` are dbt nodes.
    """
    paged = {
        node for node, audience in audiences.items() if any(d.is_pager for d in audience.owners)
    }
    own = {
        s.node_id: list(_own_concerns(s, paged, first_seen.get(s.node_id), grace)) for s in statuses
    }
    pairs = [
        (concern, destination)
        for node_id, theirs in own.items()
        for concern in theirs
        for destination in audiences[node_id].listeners
        if destination is not NOWHERE or not _has_narrow_route(concern, audiences[node_id])
    ]
    pairs += [
        (concern, destination)
        for node_id, theirs in own.items()
        for destination in audiences[node_id].narrow
        if destination.kind not in (AIRFLOW, OTLP)
        for concern in theirs
        if concern.rule and destination.takes(concern.rule)
    ]
    return pairs + list(_from_upstream(statuses, own, audiences))


def _has_narrow_route(concern: Concern, audience: Audience) -> bool:
    """Whether a route with `rules` or a DAG takes the concern. Metrics don't count as an alert."""
    return concern.rule is not None and any(
        to.kind != OTLP and to.takes(concern.rule) and to.wants(concern.event)
        for to in audience.narrow
    )


def _own_concerns(
    status: ContractStatus,
    paged: Collection[str],
    first_seen: datetime | None,
    grace: timedelta | None,
) -> Iterator[Concern]:
    def concern(topic: Topic, event: str, line: str) -> Concern:
        return Concern(
            topic, status.node_id, event, line, (status,), is_muted=bool(status.mute_of())
        )

    stopped_at = status.build.written_at
    failing = [r for r in status.breached if r.verdict == "fail" and r.written_at == stopped_at]
    for rule in status.breached:
        # A blocked build gets no alert of its own if the rules that blocked it get one.
        if rule.name != BUILD or len(failing) == 1:
            line = rule.sentence + (f", since {when(rule.since)}" if rule.since else "")
            yield replace(
                concern(Topic.RULE, breach_event(rule, rule.verdict), line),
                rule=rule,
                cause=_probable_cause(status, rule),
                is_muted=bool(status.mute_of(rule.id)),
                in_a_row=rule.breaches_in_a_row,
            )
    for failed in (failed for failed in status.failed_builds if failed.node_id == status.node_id):
        if not failed.is_mended:
            yield concern(Topic.BUILD, "build-failed", _failure_line(failed, status))
    waited = status.now - (status.doubted_since or status.now)
    if status.could_not_run:
        # During the grace the concern is muted. Dropping it would send a false all-clear.
        crash = concern(Topic.UNCHECKED, "not-checked", crash_text(status))
        yield replace(crash, is_muted=True) if grace and waited < grace else crash
    elif status.is_held_up:
        return
    elif Reason.INTERRUPTED in status.doubts and waited >= (
        LONGEST_RUN if grace is None else grace
    ):
        line = explanation(status, Reason.INTERRUPTED)
        yield concern(Topic.INTERRUPTED, "interrupted", line)
    elif status.is_overdue:
        line = explanation(status, Reason.OVERDUE)
        # When a job has stopped, only the furthest upstream of its contracts with a pager pages.
        paging = (o for o in reversed(status.ancestors) if o.node_id in paged and not o.mute_of())
        stopped = next((o for o in paging if o.is_overdue and not o.is_held_up), None)
        yield replace(concern(Topic.OVERDUE, "overdue", line), cause=stopped)
    elif status.reason is Reason.NOT_TESTED and grace is not None and waited >= grace:
        yield concern(Topic.UNCHECKED, "not-checked", explanation(status, Reason.NOT_TESTED))
    elif not status.checked_at and first_seen and status.now - first_seen > status.cadence.patience:
        line = f"It has been in force since {when(first_seen)}, and has never been checked."
        yield concern(Topic.OVERDUE, "overdue", line)


def _failure_line(failed: FailedBuild, status: ContractStatus) -> str:
    since = status.not_built_since
    return failure_text(failed) + (f", since {when(since)}" if since else "")


def _probable_cause(status: ContractStatus, rule: RuleStatus) -> ContractStatus | None:
    """A contract upstream that was broken from when the rule broke until its last check."""
    began, checked = rule.since, rule.judged_at
    for other in reversed(status.ancestors) if began and checked else ():
        assert began and checked
        if any(s.start <= began and (s.end is None or checked < s.end) for s in other.spells):
            return other
    return None


def _from_upstream(
    statuses: Sequence[ContractStatus],
    own: Mapping[str, Sequence[Concern]],
    audiences: Mapping[str, Audience],
) -> Iterator[tuple[Concern, Destination]]:
    """One concern for each cause and destination, however many contracts the cause affects."""
    resting: dict[tuple[Concern, Destination], list[ContractStatus]] = defaultdict(list)
    for status in statuses:
        heard_of = {c.cause for c in own[status.node_id] if c.event == "broken" and not c.is_muted}
        roots = [other for other in status.upstream if other.is_broken and other not in heard_of]
        for failed in (f for f in status.failed_builds if f.node_id != status.node_id):
            if failed.node_id in own:
                roots += [other for other in status.ancestors if other.node_id == failed.node_id]
                continue
            # Nobody owns the model, so the nearest contracts' owners are asked to look.
            is_nearest = all(failed not in other.failed_builds for other in status.ancestors)
            concern = Concern(Topic.BUILD, failed.node_id, "build-failed", failure_text(failed), ())
            for destination in audiences[status.node_id].listeners:
                if is_nearest or not destination.is_pager:
                    resting[concern, destination].append(status)
        for root in dict.fromkeys(roots):
            for destination in audiences[status.node_id].owners:
                if (
                    destination.is_read_by_people
                    and destination not in audiences[root.node_id].everyone
                ):
                    resting[_notice(root, own[root.node_id]), destination].append(status)
    for (concern, destination), theirs in resting.items():
        heard = [status for status in theirs if not status.mute_of()]
        is_muted = concern.is_muted or not heard
        yield replace(concern, statuses=tuple(heard or theirs), is_muted=is_muted), destination


def _notice(root: ContractStatus, its_own: Sequence[Concern]) -> Concern:
    """Tells the owner of a contract downstream about the root's trouble.

    The notice is muted if all of the root's grave concerns are. It waits for a route's `after`
    as long as they all do, so nobody downstream hears before the root's own owner.
    """
    grave = [
        concern for concern in its_own if concern.event in ("broken", "build-failed", "not-checked")
    ]
    heard = [concern for concern in grave if not concern.is_muted]
    streaks = [concern.in_a_row for concern in heard]
    return Concern(
        Topic.UPSTREAM,
        root.node_id,
        "upstream-broken" if root.is_broken else "upstream-failed",
        "; ".join(concern.line for concern in (heard or grave)[:3]),
        (),
        cause=root,
        is_muted=not heard,
        in_a_row=max(streaks) if all(streaks) and streaks else 0,
    )
