"""Rules that would be lost with a deprecated column, because its replacement lacks them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from accord.changes.columns import by_label, replacement_of
from accord.changes.findings import Finding
from accord.contract.model import Contract


def weaker_replacements(old: Contract, new: Contract) -> Iterator[Finding]:
    """Judged when `replaced_by` is set. Limits may rightly differ, so only kinds are compared."""
    before, after, kinds = by_label(old), by_label(new), _kinds_of_rule(new)
    for label, column in after.items():
        successor = replacement_of(column)
        is_announced = label in before and replacement_of(before[label]) == successor
        if successor not in after or is_announced:
            continue
        if lacking := ", ".join(sorted(kinds[label] - kinds[successor])):
            heir = after[successor]
            subject = f"{heir.label} replaces {column.label}, but lacks its rules: {lacking}"
            yield Finding("replacement-promises-less", heir.position, subject, column.label)


def _kinds_of_rule(contract: Contract) -> dict[str, set[str]]:
    """For each column, the kinds of the rules about it alone, apart from those of its type."""
    kinds = defaultdict(set)
    for rule in contract.rules:
        if len(rule.columns) == 1 and not rule.clauses[0].name.endswith(".type"):
            kinds[rule.columns[0].label.lower()].add(rule.check)
    return kinds
