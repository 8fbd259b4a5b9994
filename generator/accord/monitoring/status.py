"""Each contract's state, from its results, its builds, their age and the contracts upstream."""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

from accord.contract.model import Contract, WarnUntil
from accord.contract.quantities import Duration
from accord.dbt.dependents import Affected, dependents
from accord.dbt.plan.fingerprints import BUILD
from accord.dbt.plan.planner import ContractPlan
from accord.dbt.project.manifest import DbtNode, Manifest, full_name
from accord.monitoring.builds import Builds
from accord.monitoring.cadence import DAY, Cadence, cadence_since
from accord.monitoring.contacts import owner_text
from accord.monitoring.history import History, Mute, Outcome, Run
from accord.monitoring.rules import (
    BREACHES,
    VERDICTS,
    Reason,
    RuleStatus,
    rule_statuses,
    uptime_status,
)
from accord.monitoring.tasks import LONGEST_RUN, joined
from accord.rules.base import Dimension, kind_of
from accord.rules.checked_every import CheckedEvery

VALID, WARNING, BROKEN, UNKNOWN = STATES = ("valid", "warning", "broken", "unknown")
_SECOND = timedelta(seconds=1)


class Spell(NamedTuple):
    """An unbroken stretch of time in which some rule was failing. `end` is None while it lasts."""

    start: datetime
    end: datetime | None


class FailedBuild(NamedTuple):
    node_id: str
    name: str
    was_skipped: bool = False
    is_mended: bool = False
    """For a skipped model: its parents have run well since, so it only needs to be built."""
    is_of_tests: bool = False
    """For a model upstream: the model was built, but its rules could not run."""


@dataclass(eq=False)
class ContractStatus:
    plan: ContractPlan
    node_id: str
    now: datetime
    rules: list[RuleStatus]
    build: RuleStatus
    recorded_runs: list[Run]
    """Oldest first."""
    stated_gap: timedelta | None
    affected: list[Affected]
    mutes: list[Mute]
    ancestors: list[ContractStatus] = field(default_factory=list)
    upstream: list[ContractStatus] = field(default_factory=list)
    """The contracts upstream that are broken, or that were broken when dbt skipped this build."""
    failed_builds: list[FailedBuild] = field(default_factory=list)
    """The failed build of its own model, and the failed builds upstream that it waits for."""
    target: str = ""
    """The dbt target whose results these are."""
    is_target_given: bool = False
    """Whether the user named the target, so that a suggested command must name it too."""

    @property
    def contract(self) -> Contract:
        return self.plan.contract

    @property
    def owner(self) -> str:
        return owner_text(self.contract.owner) or "nobody"

    @cached_property
    def breached(self) -> list[RuleStatus]:
        found = (rule for rule in self.rules if rule.verdict in BREACHES)
        return sorted(found, key=lambda rule: rule.verdict != "fail")

    @property
    def is_broken(self) -> bool:
        return bool(self.breached) and self.breached[0].verdict == "fail"

    @cached_property
    def checked_at(self) -> datetime | None:
        """A build counts as a check only if a breach stopped it, or the contract has no test."""
        counts_build = self.build.verdict == "fail" or not self.plan.checks
        checks = [rule for rule in self.rules if rule.name != BUILD or counts_build]
        times = [(rule.judged_at, rule.status) for rule in checks if rule.judged_at]
        # The contract as a whole was last checked when its oldest current result was made.
        current = [at for at, status in times if status in VERDICTS and not counts_build]
        return min(current) if current else max((at for at, _ in times), default=None)

    @cached_property
    def runs(self) -> list[Run]:
        """The runs that count for uptime.

        A run may check only some rules. Even if those pass, it is not a good run while another
        rule is failing, or while the model's last build has failed.
        """
        found, is_built = [], True
        for run in joined(self.recorded_runs, len(self.plan.checks)):
            is_built = run.outcome is not Outcome.NOT_BUILT if run.has_build else is_built
            if run.outcome is Outcome.ONLY_BUILT and self.plan.checks:
                continue
            # A run's time is known to the second.
            is_within = self.was_broken(run.at - _SECOND) and self.was_broken(run.at + _SECOND)
            if run.outcome <= Outcome.WARNED and is_within:
                run = run._replace(outcome=Outcome.FAILED)
            elif run.outcome <= Outcome.WARNED and not is_built:
                run = run._replace(outcome=Outcome.NOT_BUILT)
            found.append(run)
        return found

    @cached_property
    def cadence(self) -> Cadence:
        at = self.checked_at
        its_run = (run.at for run in self.runs if at and run.began and run.began <= at <= run.at)
        return cadence_since(next(its_run, at), self.runs, self.stated_gap, self.now)

    def was_broken(self, at: datetime) -> bool:
        earlier = bisect(self.spells, at, key=lambda spell: spell.start)
        end = self.spells[earlier - 1].end if earlier else at
        return end is None or at < end

    @property
    def could_not_run(self) -> list[RuleStatus]:
        return [rule for rule in self.rules if rule.status == "error" and rule.name != BUILD]

    @property
    def is_held_up(self) -> bool:
        """Whether a failure that is not yet mended keeps the model from being built."""
        is_skipped = self.build.status == "skipped" and any(o.is_broken for o in self.upstream)
        return is_skipped or any(not failed.is_mended for failed in self.failed_builds)

    @property
    def is_overdue(self) -> bool:
        return self.checked_at is not None and self.now - self.checked_at > self.cadence.patience

    @cached_property
    def doubts(self) -> list[Reason]:
        """Every reason why the contract's state can't be known, the most important first."""
        found = {rule.doubt for rule in self.rules}
        if self.failed_builds:
            found.add(Reason.BUILD_FAILED)
        if self.upstream and self.build.status == "skipped":
            found.add(Reason.UPSTREAM_BROKEN)
        if self.is_overdue:
            found.add(Reason.OVERDUE)
        return [reason for reason in Reason if reason in found]

    @property
    def doubted_since(self) -> datetime | None:
        """The time of the first run that should have given some rule a new result, and did not."""
        rules = [rule for rule in self.rules if rule.doubted_since]
        judged = min(filter(None, (rule.judged_at for rule in rules)), default=None)
        later = (run.at for run in self.recorded_runs if judged and run.at > judged)
        return min(filter(None, [*later, *(rule.doubted_since for rule in rules)]), default=None)

    def is_awaited(self, grace: timedelta) -> bool:
        """Whether the state is unknown only because of a run that began less than `grace` ago."""
        since, causes = self.doubted_since, {Reason.INTERRUPTED, Reason.NOT_TESTED}
        return bool(since and self.now - since < grace and causes.issuperset(self.doubts))

    @property
    def status(self) -> str:
        if self.is_broken:
            return BROKEN
        return UNKNOWN if self.doubts else WARNING if self.breached or self.upstream else VALID

    @property
    def reason(self) -> Reason | None:
        if self.is_broken:
            return None
        return self.doubts[0] if self.doubts else Reason.UPSTREAM_BROKEN if self.upstream else None

    @cached_property
    def spells(self) -> list[Spell]:
        turns = ((turn, rule) for rule in self.rules for turn in rule.turns)
        # Within one run the failures come first. If one rule recovers in the run in which another
        # begins to fail, the spell then goes on.
        in_order = sorted(turns, key=lambda pair: (pair[0].written_at, pair[0].verdict != "fail"))
        spells: list[Spell] = []
        failing: set[RuleStatus] = set()
        for turn, rule in in_order:
            if turn.verdict == "fail":
                spells += [] if failing else [Spell(turn.at, None)]
                failing.add(rule)
            elif rule in failing:
                failing.remove(rule)
                spells[-1] = spells[-1] if failing else Spell(spells[-1].start, turn.at)
        return spells

    @property
    def not_built_since(self) -> datetime | None:
        start = None
        for run in reversed(self.runs):
            if run.outcome is not Outcome.NOT_BUILT:
                break
            start = run.at
        return start

    @cached_property
    def rebuilt_at(self) -> datetime | None:
        """The time of the latest build that followed a failed or skipped build."""
        builds = pairwise(run for run in self.recorded_runs if run.has_build)
        mended = (run.at for earlier, run in builds if earlier.outcome is Outcome.NOT_BUILT)
        return max(mended, default=None)

    @property
    def mean_recovery(self) -> timedelta | None:
        lengths = [spell.end - spell.start for spell in self.spells if spell.end]
        return sum(lengths, timedelta()) / len(lengths) if lengths else None

    @property
    def recent_runs(self) -> list[Run]:
        return [run for run in self.runs if run.at > self.now - DAY]

    @cached_property
    def _scored(self) -> list[RuleStatus]:
        """The rules with a current result. A build that passed is no rule of its own."""
        current = [rule for rule in self.rules if rule.status in VERDICTS and not rule.doubt]
        rules = [rule for rule in current if rule.name != BUILD]
        if self.is_overdue or not any(rule.name for rule in current):
            return []
        if self.plan.checks and (self.build.verdict != "fail" or any(r.is_breached for r in rules)):
            return rules if any(rule.name for rule in rules) else []
        return current

    @property
    def score(self) -> float | None:
        return _share(self._scored)

    @property
    def dimensions(self) -> dict[str, float | None]:
        return {d.value: _share([r for r in self._scored if r.dimension is d]) for d in Dimension}

    def has_rules(self, dimension: str) -> bool:
        return any(r.dimension.value == dimension and not r.is_build for r in self.rules)

    @property
    def excused(self) -> dict[str, WarnUntil]:
        """The rules that have an exception (`warn_until`) in force, by id."""
        stated = ((rule.id, rule.rule and rule.rule.warn_until) for rule in self.rules)
        return {name: until for name, until in stated if until and self.now.date() <= until.day}

    def mute_of(self, rule_id: str | None = None) -> Mute | None:
        return next((mute for mute in self.mutes if mute.rule in (None, rule_id)), None)


def _share(rules: Sequence[RuleStatus]) -> float | None:
    """The percentage of the rules that hold. It is rounded down, so that 100 means all of them."""
    held = sum(not rule.is_breached for rule in rules)
    return math.floor(1000 * held / len(rules)) / 10 if rules else None


def statuses(
    plans: Sequence[ContractPlan],
    history: History,
    manifest: Manifest | None,
    checked_every: Duration | None = None,
) -> list[ContractStatus]:
    builds = Builds(history, manifest)
    by_node = {
        plan.relation.node_id: _status(plan.on(history.target), builds, checked_every)
        for plan in plans
        if plan.relation
    }
    lineage = {node_id: manifest.upstream(node_id) if manifest else [] for node_id in by_node}
    # A model's parents have fewer ancestors than it has, so this order judges them first.
    for node_id in sorted(by_node, key=lambda node_id: len(lineage[node_id])):
        ids = (node["unique_id"] for node in lineage[node_id])
        by_node[node_id].ancestors = [by_node[other] for other in ids if other in by_node]
        _look_upstream(by_node[node_id], lineage[node_id], builds)
    return list(by_node.values())


def _status(plan: ContractPlan, builds: Builds, checked_every: Duration | None) -> ContractStatus:
    assert plan.relation
    history, node_id = builds.history, plan.relation.node_id
    contract = plan.contract.on(history.target)
    rules = rule_statuses(plan, history, node_id, partial(builds.changes_under, plan))
    stated = [r.parameters.max for r in contract.rules if isinstance(r.parameters, CheckedEvery)]
    longest = min((length_of(d) for d in stated or filter(None, [checked_every])), default=None)
    build = next((rule for rule in rules if rule.name == BUILD), RuleStatus(BUILD, BUILD))
    affected = dependents(contract, builds.manifest)
    mutes = history.mutes(node_id)
    runs = history.runs(node_id)
    given_up = max([history.now - LONGEST_RUN, *(run.at for run in runs[-1:])])
    killed = (run for run in history.unended(node_id) if run.at <= given_up)
    runs = sorted(runs + [Run(run.at, Outcome.COULD_NOT_RUN, has_build=False) for run in killed])
    status = ContractStatus(
        plan, node_id, history.now, rules, build, runs, longest, affected, mutes
    )
    status.target = history.target
    about_runs = (r.as_of(history.now.date()) for r in contract.rules if kind_of(r).judges_runs)
    rules += [uptime_status(rule, status.cadence) for rule in about_runs]
    return status


def length_of(duration: Duration) -> timedelta:
    return timedelta(seconds=min(float(duration.seconds), 100 * 365 * 86400))


def _look_upstream(status: ContractStatus, lineage: Sequence[DbtNode], builds: Builds) -> None:
    status.failed_builds = [
        FailedBuild(node["unique_id"], full_name(node))
        for node in lineage
        if builds.of(node["unique_id"]).status == "error"
        and node["config"].get("materialized") != "ephemeral"
    ]
    status.upstream = [other for other in status.ancestors if other.is_broken]
    assert status.plan.relation
    own = FailedBuild(status.node_id, status.plan.relation.resource.name)
    if status.build.status == "error":
        status.failed_builds.insert(0, own)
    if status.build.status != "skipped" or status.upstream or status.failed_builds:
        return
    skipped_at = status.build.checked_at
    assert skipped_at
    status.upstream = [other for other in status.ancestors if other.was_broken(skipped_at)]
    if status.upstream:
        return
    status.failed_builds = [
        FailedBuild(other.node_id, other.contract.name, is_of_tests=True)
        for other in status.ancestors
        if other.could_not_run
    ]
    earlier = (failed for other in status.ancestors for failed in other.failed_builds)
    times = [builds.of(node["unique_id"]).judged_at for node in lineage]
    times += (other.checked_at for other in status.ancestors)
    is_mended = any(time and time > skipped_at for time in times)
    own = own._replace(was_skipped=True, is_mended=is_mended)
    status.failed_builds = status.failed_builds or list(dict.fromkeys(earlier)) or [own]
