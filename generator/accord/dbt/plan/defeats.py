"""`targets` and `warn_until` that change nothing, since another check still stops the build."""

from __future__ import annotations

from accord.contract.model import Contract, Rule
from accord.dbt.plan.entry import Entry
from accord.diagnostics import Report
from accord.rules.base import kind_of
from accord.rules.strictness import Direction


def is_relaxed(rule: Rule, contract: Contract) -> bool:
    """Whether `targets` or `warn_until` lets rows pass that the rule would otherwise stop."""
    forms = (contract.rule_on(rule, target) for target in contract.named_targets)
    return rule.stops and (bool(rule.warn_until) or any(form != rule for form in forms))


def warn_of_stricter_twins(entry: Entry, report: Report) -> None:
    contract = entry.contract
    for rule in (rule for rule in contract.rules if rule.warn_until or rule.targets):
        for other in contract.rules:
            if (
                other.is_strict
                and _demands_as_much(other, rule)
                and not is_relaxed(other, contract)
            ):
                report.warn(
                    rule.position,
                    f"`{_relaxing_key(rule)}` can't relax this rule, since the `{other.check}` "
                    f"rule at {other.position} is at least as strict, and still fails the build. "
                    "Move that rule's limits into this one, and remove that rule.",
                )


def _relaxing_key(rule: Rule) -> str:
    return "warn_until" if rule.warn_until else "targets"


def _demands_as_much(other: Rule, rule: Rule) -> bool:
    if other is rule or other.check != rule.check:
        return False
    if {column.path for column in other.columns} != {column.path for column in rule.columns}:
        return False
    shifts = kind_of(rule).compare(kind_of(other))
    return all(shift.direction is Direction.STRICTER for shift in shifts)


def account_for_own(entry: Entry, rule: Rule, what: str) -> None:
    """Reports that the user's own test or constraint, `what`, defeats a relaxed rule."""
    if is_relaxed(rule, entry.contract):
        clause = rule.clauses[0]._replace(name=f"{rule.clauses[0].name}.{_relaxing_key(rule)}")
        reason = f"Your own {what} still fails the build on a breach. Remove it from your YAML."
        entry.ledger.not_enforced([clause], reason)
