"""Each rule as a check: a dbt test with its arguments, before a mode decides where it runs."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from accord.contract.model import Clause, Column, Reference, Rule, Severity
from accord.contract.types import NUMERIC, Family
from accord.dbt.plan.arguments import Jinja
from accord.dbt.plan.entry import Entry, bare_name
from accord.dbt.plan.nesting import check_reach
from accord.diagnostics import Report
from accord.formats.native.writer import given
from accord.rules.base import Call, NotEnforcedError, kind_of
from accord.rules.reading import columns_read, found_in

_LONGEST_NAME = 63
_CAST_FAMILIES = (*NUMERIC, Family.BOOLEAN)
_NOT_IN_A_NAME = re.compile(r"[^a-z0-9_]+")


def test_name(relation: str, rule_id: str) -> str:
    """Unique, stable, and short enough for the table of stored failures."""
    exact = f"accord_{relation}__{rule_id}"
    name = _NOT_IN_A_NAME.sub("_", exact.lower())
    if name == exact.replace(".", "_") and len(name) <= _LONGEST_NAME:
        return name
    return f"{name[: _LONGEST_NAME - 9]}_{hashlib.sha256(exact.encode()).hexdigest()[:8]}"


@dataclass(slots=True)
class Check:
    id: str
    name: str
    test: Call
    rule: Rule | None = None
    severity: Severity = Severity.ERROR
    tags: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)
    optional: list[str] = field(default_factory=list)
    """The optional columns that it reads. Without one of them, it has nothing to check."""
    new_rows: Mapping[str, Any] | None = None
    """If it reads only new rows, what the macros find them by."""
    afterwards: bool = False
    """Whether an audit must leave it to its test."""
    unwaited: str | None = None
    """If the relation does not wait for another one that this reads, the reason."""
    hidden_sources: dict[str, str] = field(default_factory=dict)
    """By their source() calls, the names of the other relations that dbt is not to know of."""
    rows_from: Jinja | None = None
    """Under quarantine, the model whose rows it judges in place of the relation's."""
    rejects_rows: bool = False
    """Whether quarantine sets aside the rows that break it."""
    fingerprint: str | None = None

    @property
    def clauses(self) -> tuple[Clause, ...]:
        return self.rule.clauses if self.rule else ()

    @property
    def column(self) -> Column | None:
        columns = self.rule.columns if self.rule else ()
        return columns[0] if len(columns) == 1 else None

    @property
    def blocks(self) -> bool:
        """Under `on_breach: block`, whether the hook checks it."""
        is_service_level = self.rule is not None and self.rule.section == "sla"
        return self.severity is Severity.ERROR and not (is_service_level or self.afterwards)

    @property
    def is_private(self) -> bool:
        """Whether what it measures could be a sensitive value."""
        is_marked = "private" in self.test.arguments
        return is_marked and self.rule is not None and kind_of(self.rule).shows_value()

    @property
    def parents(self) -> list[Reference]:
        """The other relations that it reads."""
        return list(found_in(self.rule.parameters.stated(), Reference)) if self.rule else []

    def pseudo_column(self, entry: Entry) -> str | None:
        """One that its filter names. Only the stored table has it."""
        words = re.findall(r"\w+", (self.rule.where or "").lower()) if self.rule else ()
        return next(
            (n for n in words if any(n in w.pseudo_columns for w in entry.warehouses)), None
        )

    def arguments(self) -> dict[str, Any]:
        arguments = self._with_hidden_sources(self.own_arguments())
        return dict(arguments | given({"rows_from": self.rows_from}))

    def _with_hidden_sources(self, value: Any) -> Any:
        if isinstance(value, Jinja) and value in self.hidden_sources:
            return {"source": self.hidden_sources[value].split(".", 1)}
        if isinstance(value, Mapping) and self.hidden_sources:
            return {key: self._with_hidden_sources(inner) for key, inner in value.items()}
        return value

    def own_arguments(self) -> dict[str, Any]:
        """Those that say what the rule means, and not where it finds its relations."""
        arguments = dict(self.test.arguments)
        if self.rule and self.rule.where:
            arguments["row_filter"] = self.rule.where
        if self.rule and self.rule.tolerance:
            arguments["tolerance"] = self.rule.tolerance
        if self.severity is Severity.MONITOR:
            arguments["monitor"] = True
        return arguments

    def facts(self, entry: Entry) -> dict[str, Any]:
        """What the macros need beside the test's arguments. runtime/entries.sql describes each."""
        read = columns_read(self.rule, entry.contract, False) if self.rule else ()
        needs = [column.name for column in read]
        column = bare_name(entry.column_sql(self.column)) if self.column else None
        stated = entry.contract.dbt, self.rule.dbt if self.rule else {}
        own_tags = (tag for settings in stated for tag in settings.get("tags", ()))
        return given(
            {
                "tags": list(dict.fromkeys(own_tags)),
                "needs": needs if needs != [column] else None,
                "if_present": self.optional,
                "never_text": [c.name for c in read if _is_cast_from_text(c)],
                "afterwards": self.afterwards or None,
                "rejects_as": self.id if self.rejects_rows else None,
                "fingerprint": self.fingerprint,
            }
        )

    def as_entry(self, entry: Entry) -> dict[str, Any]:
        """How the check stands in a list of rules for the macros."""
        listed: dict[str, Any] = {"name": self.name, "test": self.test.name}
        if self.column:
            listed["column_name"] = entry.column_sql(self.column)
        listed |= self.arguments()
        if self.severity is Severity.WARN:
            listed["severity"] = "warn"
        facts = self.facts(entry)
        return listed | facts | given({"tags": [*self.tags, *facts.get("tags", ())]})


def _is_cast_from_text(column: Column) -> bool:
    """If such a column were stored as text, the warehouse's error would quote a sensitive value."""
    return column.is_sensitive and (column.is_dated or column.type.family in _CAST_FAMILIES)


def rule_tests(rule: Rule, entry: Entry) -> list[Call]:
    """The rule's calls, with columns and relations spelled for this project."""
    kind = kind_of(rule)
    for warehouse in entry.warehouses:
        kind.check_warehouse(rule, warehouse)
    tests = kind.calls(rule, entry.contract)
    if kind.could_show_others(entry.relations.sensitive_names):
        tests = [replace(test, arguments={**test.arguments, "private": True}) for test in tests]
    return [test.spelled(entry.column_sql, entry.call, entry.parent_column) for test in tests]


class Checks:
    def __init__(self, entry: Entry, taken: set[str]) -> None:
        self.entry = entry
        self.listed: list[Check] = []
        self._taken = taken
        self._has_optional = any(column.optional for column in entry.contract.columns)
        relation = entry.relation
        self._stem = relation.resource.name + (f"_v{relation.version}" if relation.version else "")

    def name(self, check_id: str) -> str:
        name = test_name(self._stem, check_id)
        if name in self._taken:
            name = test_name(self._stem, f"{check_id} {self.entry.kind} {self.entry.contract.name}")
        self._taken.add(name)
        return name

    def add(self, check_id: str, test: Call) -> Check:
        self.listed.append(Check(check_id, self.name(check_id), test))
        return self.listed[-1]

    def add_rules(self, report: Report, held: Collection[Rule]) -> None:
        """Those that the columns' types hold need no check."""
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
        if self.entry.materialized == "ephemeral" and "group_by" in kind.stated():
            raise NotEnforcedError("`group_by` can't read an ephemeral model. Make it a view.")
        if self.entry.materialized == "ephemeral" and rule.check == "drift":
            raise NotEnforcedError("Drift can't read an ephemeral model. Make it a view.")
        contract = self.entry.contract
        optional = (
            [c.name for c in columns_read(rule, contract) if c.optional]
            if self._has_optional
            else []
        )
        if optional and self.entry.materialized == "ephemeral":
            raise NotEnforcedError("An ephemeral model's columns can't be listed. Make it a view.")
        for test in tests:
            check = self.add(rule.id + test.suffix, test)
            capped = test.only_warns and rule.severity is Severity.ERROR
            check.rule, check.severity = rule, Severity.WARN if capped else rule.severity
            check.tags = ("accord_sla", *kind.tagged()) if rule.section == "sla" else kind.tagged()
            check.optional = optional
            check.notes += filter(None, (rule.note, test.note))
