"""Finds hand-written tests that already check a rule, so that the rule does not run twice."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from functools import cached_property

from accord.contract.model import Rule
from accord.dbt.known_tests import rules_for
from accord.dbt.known_tests.base import Tested, UnconvertedError
from accord.dbt.known_tests.levels import is_counted
from accord.dbt.known_tests.written import Written, written_tests
from accord.dbt.plan.checks import rule_tests
from accord.dbt.plan.entry import Entry, bare_name, tests_key
from accord.diagnostics import InputError
from accord.formats.native.rules import read_rule_data
from accord.rules.base import Call, NotEnforcedError, kind_of
from accord.rules.scope import Scope

_TELLING_ARGUMENTS = (
    "expression",
    "combination_of_columns",
    "column_list",
    "to",
    "field",
    "regex",
    "row_condition",
)


class HandWritten:
    def __init__(self, entry: Entry) -> None:
        self.entry = entry

    def same_as(self, rule: Rule, test: Call) -> tuple[str, str] | None:
        """The name and signature of a hand-written test that checks the same, or None."""
        if not self._meanings or rule.section == "sla":
            return None
        return self._meanings.get(_meaning(rule, test))

    @cached_property
    def _meanings(self) -> dict[str, tuple[str, str]]:
        entry = self.entry
        found = list(written_tests(entry.draft if tests_key(entry.draft) else entry.base))
        column_tests_run = entry.listed and not entry.columns_are_ignored
        for column in entry.contract.columns if column_tests_run else ():
            for draft in entry.users_columns(column):
                found += written_tests(draft, entry.column_sql(column))
        # Tests that share a signature are not adopted, since the macros can't tell them apart.
        signatures = Counter(map(_signature, found))
        meanings = {}
        for written in (written for written in found if signatures[_signature(written)] == 1):
            with suppress(InputError, NotEnforcedError, UnconvertedError):
                if rule := self._rule(written):
                    for test in rule_tests(rule, entry):
                        meanings[_meaning(rule, test)] = written.test, _signature(written)
        return meanings

    def _rule(self, written: Written) -> Rule | None:
        """The one rule that the test amounts to, if there is one."""
        config = written.config
        if config.get("enabled", True) is not True or is_counted(config):
            return None
        entry, tested = self.entry, self._tested
        rules = rules_for(written.test, written.arguments, config, tested, entry.warehouses)
        if len(rules) != 1 or "check" not in rules[0]:
            return None
        return read_rule_data(entry.relations.with_parent_kind(rules[0]), Scope(tested.columns))

    @cached_property
    def _tested(self) -> Tested:
        contract = self.entry.contract
        required = (r for r in contract.rules if r.is_strict and kind_of(r).requires_value)
        return Tested(
            {column.name.lower(): column for column in contract.columns},
            {rule.columns[0].label.lower() for rule in required},
            time_zone=self.entry.relations.inventory.project.variables.get("dbt_date:time_zone"),
        )


def _signature(written: Written) -> str:
    """Text that identifies a test on its relation. The macro `test_signature` builds the same."""
    column = bare_name(str(written.arguments.get("column_name", ""))).lower()
    telling = [written.arguments.get(key) for key in _TELLING_ARGUMENTS]
    parts = [written.test.rpartition(".")[2], column, *telling, written.config.get("where")]
    return " ".join(str(part) for part in parts if part)


def _meaning(rule: Rule, test: Call) -> str:
    arguments = dict(test.arguments)
    if "values" in arguments:
        arguments["values"] = sorted(arguments["values"], key=str)
    is_sql = kind_of(rule).row_condition() is not None
    columns = [column.label for column in rule.columns] if not is_sql else []
    about = (test.dbt_name, columns, rule.where, rule.tolerance, rule.severity)
    return repr((about, sorted(arguments.items())))
