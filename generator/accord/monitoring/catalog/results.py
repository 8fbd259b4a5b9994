"""The latest result of each of a contract's rules, as the pages show it."""

from __future__ import annotations

import re
from datetime import datetime
from typing import NamedTuple

from accord.contract.model import Severity, WarnUntil
from accord.monitoring.catalog.prose import counted
from accord.monitoring.history import Mute
from accord.monitoring.rules import BREACHES, Reason, RuleStatus
from accord.monitoring.since import result_since
from accord.monitoring.status import ContractStatus
from accord.rules.base import kind_of

# The explanation of `upstream-broken` already starts with "Upstream", so it needs no title.
REASON_TITLES = {
    Reason.BUILD_FAILED: "Build failed",
    Reason.INTERRUPTED: "Interrupted",
    Reason.CONTRACT_CHANGED: "Contract changed",
    Reason.NEVER_RUN: "Never run",
    Reason.NOT_TESTED: "Not tested",
    Reason.OVERDUE: "Overdue",
}
_ORDER = {"fail": 0, "warn": 1, "pass": 3}
_COUNT_WITHOUT_NOUN = re.compile(r"(\d+) offending(?=$|[,.]| in \d)")
_PLURAL_AFTER_ONE = re.compile(r"(?<![\w.,-])(1 (?:row|second))s\b")


class Result(NamedTuple):
    rule: RuleStatus
    outcome: str
    """`pass`, `warn`, `fail`, `skipped`, `error` or `unknown`."""
    severity: Severity
    text: str
    since: datetime | None
    exception: WarnUntil | None
    mute: Mute | None

    @property
    def is_breach(self) -> bool:
        return self.outcome in BREACHES


def results_of(status: ContractStatus, target: str) -> list[Result]:
    """The rules that fail come first, and those that pass come last."""
    severities = {rule.id: rule.severity for rule in status.contract.on(target).rules}
    exceptions = status.excused
    results = []
    for rule in status.rules:
        # A breach stands until the rule passes, even if dbt skipped the rule's test since.
        outcome = rule.verdict if rule.verdict and rule.verdict in BREACHES else rule.status
        severity = severities.get(rule.rule.id, rule.rule.severity) if rule.rule else Severity.ERROR
        since = result_since(status, rule) if outcome == rule.verdict else None
        exception, mute = exceptions.get(rule.id), status.mute_of(rule.id)
        results.append(Result(rule, outcome, severity, _text(rule), since, exception, mute))
    return sorted(results, key=lambda result: _ORDER.get(result.outcome, 2))


def _text(rule: RuleStatus) -> str:
    """The history keeps each message as it was written, and older ones say only "12 offending"."""
    text = rule.message
    if bare := _COUNT_WITHOUT_NOUN.match(text):
        text = counted(int(bare[1]), _counted_noun(rule)) + text[bare.end() :]
    return _PLURAL_AFTER_ONE.sub(r"\1", text)


def _counted_noun(status: RuleStatus) -> str:
    if status.rule is None:
        return "problem"
    kind = kind_of(status.rule)
    if "group_by" in kind.stated():
        return "offending group"
    return "repeated key" if kind.forbids_repeats else "offending row"
