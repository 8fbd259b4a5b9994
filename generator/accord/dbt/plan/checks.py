"""Turns a contract's rules into checks, and names them."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from accord.contract.model import Contract, Rule, Severity
from accord.dbt.plan.check import Check
from accord.dbt.plan.entry import Entry
from accord.dbt.plan.nesting import check_reach
from accord.dbt.project.marks import marked_columns
from accord.diagnostics import Report, problem
from accord.formats.native.display import shown
from accord.rules.base import Call, NotEnforcedError, kind_of
from accord.rules.reading import calls_of, columns_read, relations_read

_LONGEST_TABLE_NAME = 63
_LONGEST_TEST_NAME = 100
"""dbt names files after a test, and Windows limits a path to 260 characters."""
_NOT_IN_A_NAME = re.compile(r"[^a-z0-9_]+")


def test_name(relation: str, rule_id: str, longest: int = _LONGEST_TABLE_NAME) -> str:
    """A unique, stable name for a test.

    By default it is short enough to name the table of stored failures.
    """
    exact = f"accord_{relation}__{rule_id}"
    name = _NOT_IN_A_NAME.sub("_", exact.lower())
    if name == exact.replace(".", "_") and len(name) <= longest:
        return name
    return f"{name[: longest - 9]}_{hashlib.sha256(exact.encode()).hexdigest()[:8]}"


def rule_tests(rule: Rule, entry: Entry, contract: Contract | None = None) -> list[Call]:
    """The rule's calls, with columns and relations spelled for this project.

    Give `contract` to use the entry's contract as it applies on one target.
    """
    kind = kind_of(rule)
    for warehouse in entry.warehouses:
        kind.check_warehouse(rule, warehouse)
    tests = calls_of(rule, contract or entry.contract)
    if kind.could_show_others(rule, entry.relations.secret_from(rule, entry.contract)):
        tests = [replace(test, arguments={**test.arguments, "private": True}) for test in tests]
    return [test.spelled(entry.column_sql, entry.call, entry.parent_column) for test in tests]


class Checks:
    def __init__(self, entry: Entry, taken: set[str]) -> None:
        self.entry = entry
        self.listed: list[Check] = []
        self._taken = taken
        self._has_optional = any(column.optional for column in entry.contract.columns)
        self._on_targets = {name: entry.contract.on(name) for name in entry.contract.named_targets}
        relation = entry.relation
        self._stem = relation.resource.name + (f"_v{relation.version}" if relation.version else "")

    def names(self, check_id: str) -> tuple[str, str]:
        """The check's short name, for the history and for a table, and its dbt test's name."""
        if test_name(self._stem, check_id) in self._taken:
            check_id = f"{check_id} {self.entry.kind} {self.entry.contract.name}"
        name = test_name(self._stem, check_id)
        long_name = test_name(self._stem, check_id, _LONGEST_TEST_NAME)
        # The ids `a.b` and `a_b` can give the same long name. A hash tells their short names apart.
        long_name = name if long_name in self._taken else long_name
        self._taken.update((name, long_name))
        return name, long_name

    def add(self, check_id: str, test: Call) -> Check:
        name, long_name = self.names(check_id)
        self.listed.append(Check(check_id, name, test, long_name=long_name))
        return self.listed[-1]

    def add_rules(self, report: Report, held: Collection[Rule]) -> None:
        """Adds each rule's checks, except for the rules in `held`, which types enforce."""
        for rule in self.entry.contract.rules:
            if any(rule is other for other in held):
                continue
            with report.collecting():
                try:
                    self._add_rule(rule)
                except NotEnforcedError as reason:
                    self.entry.ledger.not_enforced(rule.clauses, str(reason))

    def _add_rule(self, rule: Rule) -> None:
        kind = kind_of(rule)
        if kind.checked_by:
            self.entry.ledger.enforced(rule.clauses, kind.checked_by)
            return
        tests = rule_tests(rule, self.entry)
        for column in rule.columns:
            if len(column.path) > 1:
                check_reach(self.entry, column, kind.reaches_items)
        reads_ephemeral = any(self.entry.parent(one).is_ephemeral for one in relations_read(rule))
        is_ephemeral = reads_ephemeral or self.entry.materialized == "ephemeral"
        if is_ephemeral and "group_by" in kind.stated() and not kind.groups_in_one_query:
            raise NotEnforcedError("`group_by` can't read an ephemeral model. Make it a view.")
        if is_ephemeral and rule.check == "drift":
            raise NotEnforcedError("Drift can't read an ephemeral model. Make it a view.")
        _refuse_sensitive_groups(rule, self.entry)
        contract = self.entry.contract
        optional = (
            [c.name for c in columns_read(rule, contract) if c.optional]
            if self._has_optional
            else []
        )
        if optional and self.entry.materialized == "ephemeral":
            raise NotEnforcedError("An ephemeral model's columns can't be listed. Make it a view.")
        checks = {test.suffix: self.add(rule.id + test.suffix, test) for test in tests}
        for check in checks.values():
            check.rule, check.severity = rule, _severity(rule, check.test)
            check.tags = ("accord_sla", *kind.tagged()) if rule.section == "sla" else kind.tagged()
            check.optional = optional
            check.notes += filter(None, (rule.note, check.test.note))
            check.notes += [str(rule.warn_until)] if rule.warn_until else []
        for target in self._on_targets:
            self._add_variants(rule, checks, target)

    def _add_variants(self, usual: Rule, checks: Mapping[str, Check], target: str) -> None:
        rule = self.entry.contract.rule_on(usual, target)
        tests = rule_tests(rule, self.entry, self._on_targets[target]) if rule else []
        by_suffix = {test.suffix: test for test in tests}
        if by_suffix.keys() - checks.keys():
            message = f"`{target}` sets a kind of limit that the rule lacks on other targets."
            raise problem(
                usual.targets[target].position,
                f"{message} Give the rule itself a limit of this kind too.",
            )
        for suffix, check in checks.items():
            if not (rule and (test := by_suffix.get(suffix))):
                check.variants[target] = None
                check.notes.append(f"It is switched off on {target}.")
                continue
            variant = Check(check.id, check.name, test, rule, _severity(rule, test))
            was, now = ({"severity": c.severity, **c.own_arguments()} for c in (check, variant))
            if was != now:
                check.variants[target] = variant
                moved = shown(
                    {key: now.get(key) for key in was | now if was.get(key) != now.get(key)}
                )
                check.notes.append(f"On {target}, it has {moved}.")


def _refuse_sensitive_groups(rule: Rule, entry: Entry) -> None:
    """Refuses to group by the other relation's sensitive column, since results name each group."""
    groups = vars(rule.parameters).get("group_by") or ()
    for other in (other for own, other in kind_of(rule).compared_columns(rule) if own in groups):
        relation = entry.relations.resolve(other.parent, entry.contract)
        contract = entry.relations.contracts.get(relation)
        hidden = {c.name.lower() for c in contract.columns if c.is_sensitive} if contract else set()
        if other.name.lower() in hidden | marked_columns(relation.resource):
            message = f"`{other.name}` is sensitive in {other.parent.name}, and a result would"
            raise problem(rule.position, f"{message} name its values. Group by another column.")


def _severity(rule: Rule, test: Call) -> Severity:
    return Severity.WARN if test.only_warns and rule.stops else rule.severity
