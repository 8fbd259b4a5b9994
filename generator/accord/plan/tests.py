"""Each rule as a dbt test."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Mapping
from typing import Any

from accord.contract.model import Column, Rule, Severity
from accord.diagnostics import Report
from accord.editing.draft import ListDraft, is_shared
from accord.plan.adoption import HandWritten
from accord.plan.arguments import argument
from accord.plan.entry import Entry, tests_key
from accord.plan.nesting import check_reach
from accord.project.config import project_layers
from accord.project.templates import escape
from accord.rules import rule_kinds
from accord.rules.base import DbtTest, NotEnforcedError
from accord.yamltree.nodes import Sequence

_LONGEST_NAME = 63
# What a project could set for all its tests, and the values that leave a rule its meaning.
_NEUTRAL = {
    "severity": "error",
    "error_if": "!=0",
    "warn_if": "!=0",
    "fail_calc": "count(*)",
    "enabled": True,
    "where": None,
}


def test_name(relation: str, rule_id: str) -> str:
    """Unique, stable, and short enough for the table of stored failures."""
    exact = f"accord_{relation}__{rule_id}"
    name = re.sub(r"[^a-z0-9_]+", "_", exact.lower())
    if name == exact.replace(".", "_") and len(name) <= _LONGEST_NAME:
        return name
    return f"{name[: _LONGEST_NAME - 9]}_{hashlib.sha256(exact.encode()).hexdigest()[:8]}"


class TestWriter:
    def __init__(self, entry: Entry, taken: set[str]) -> None:
        self.entry = entry
        self.count = 0
        self._taken = taken
        self._nested = entry.settings.test_syntax == "arguments"
        self._pins = self._project_overrides()
        self._hand_written = HandWritten(entry)
        relation = entry.relation
        self._stem = relation.resource.name + (f"_v{relation.version}" if relation.version else "")
        self._key = tests_key(entry.base) or "data_tests"

    def _project_overrides(self) -> dict[str, Any]:
        """Settings that each test must state, because dbt_project.yml would weaken it."""
        resource = self.entry.relation.resource
        given: dict[str, Any] = {}
        for section in ("tests", "data_tests"):
            for layer in project_layers(resource.project, section, resource.entry_folders):
                given |= layer
        return {
            key: "1 = 1" if key == "where" else neutral
            for key, neutral in _NEUTRAL.items()
            if str(given.get(key, neutral)).lower() != str(neutral).lower()
        }

    def add_rules(self, rules: Iterable[Rule], report: Report) -> None:
        for rule in rules:
            with report.collecting():
                try:
                    self._add_rule(rule)
                except NotEnforcedError as reason:
                    self.entry.ledger.not_enforced(rule.clauses, str(reason))

    def _add_rule(self, rule: Rule) -> None:
        kind, ledger = rule_kinds()[rule.check], self.entry.ledger
        test = kind.test(rule, self.entry)
        for nested in rule.columns:
            if len(nested.path) > 1:
                check_reach(self.entry, nested, kind.reaches_items)
        if not self._pins and (own := self._hand_written.same_as(rule, test)):
            ledger.enforced(rule.clauses, f"{own} (the project's own test)", rule.note)
            return
        arguments = dict(test.arguments)
        extra = {"row_filter": rule.where, "tolerance": rule.tolerance}
        arguments |= {key: value for key, value in extra.items() if value}
        if rule.severity is Severity.MONITOR:
            arguments["monitor"] = True
        config: dict[str, Any] = {"severity": "warn"} if rule.severity is Severity.WARN else {}
        config["tags"] = ["accord", *["accord_sla"] * (rule.section == "sla"), *kind.tags]
        column = rule.columns[0] if len(rule.columns) == 1 else None
        by = self.add(rule.id, DbtTest(test.name, arguments), column, config, rule.description)
        ledger.enforced(rule.clauses, by, rule.note, test.note)

    def add(
        self,
        rule_id: str,
        test: DbtTest,
        column: Column | None = None,
        config: Mapping[str, Any] | None = None,
        description: str | None = None,
    ) -> str:
        """Returns how `explain` names the test."""
        name = test_name(self._stem, rule_id)
        if name in self._taken:
            name = test_name(self._stem, f"{rule_id} {self.entry.kind} {self.entry.contract.name}")
        self._taken.add(name)
        passes = 2 if self.entry.relation.version else 1
        arguments = argument(test.arguments)
        tests = self._column_tests(column) if column and len(column.path) == 1 else None
        if tests is None:
            tests = self.entry.inherited_list(tests_key(self.entry.draft) or self._key, self._key)
            if column:
                # dbt never renders this argument, so only a version's own pass needs undoing.
                sql = escape(self.entry.column_sql(column), passes - 1)
                arguments = {"column_name": sql, **arguments}
        body: dict[str, Any] = {"name": name}
        if description and self._nested:
            body["description"] = escape(description, passes)
        body |= {"arguments": arguments} if arguments and self._nested else arguments
        body["config"] = {**self._pins, **(config or {"tags": ["accord"]})}
        _put(tests, name, {test.name: body})
        self.count += 1
        return f"{test.name} ({name})"

    def _column_tests(self, column: Column) -> ListDraft | None:
        """None where adding to the column's list would change the user's lines or other columns."""
        draft = self.entry.column(column)
        key = tests_key(draft)
        node = draft.node_of(key) if key else None
        one_line = isinstance(node, Sequence) and node.flow
        if one_line or is_shared(node) or not self.entry.can_edit_columns:
            return None
        return draft.items(key or self._key)


def _put(tests: ListDraft, name: str, test: dict[str, Any]) -> None:
    """A tool that drops comments leaves Accord's tests unmarked. Their names still tell."""
    for index, old in enumerate(tests.values()):
        bodies = old.values() if isinstance(old, dict) else ()
        if any(isinstance(body, dict) and body.get("name") == name for body in bodies):
            if old != test:
                tests.replaced[index] = test
            return
    tests.added.append(test)
