"""Hand-written tests that already say what a rule says, so that it does not run twice."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from accord.contract.model import Rule
from accord.dbt.editing.draft import Draft
from accord.dbt.known_tests import rule_data
from accord.dbt.plan.checks import rule_tests
from accord.dbt.plan.entry import Entry, bare_name, tests_key
from accord.dbt.project.project import as_mapping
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


def _tests(draft: Draft) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Each test's name, arguments and config, in any of dbt's ways to write them."""
    key = tests_key(draft)
    listed = draft.get(key) if key else None
    for test in listed if isinstance(listed, list) else ():
        if isinstance(test, str):
            yield test, {}, {}
        elif isinstance(test, dict) and (len(test) == 1 or "test_name" in test):
            name = test.pop("test_name", None)
            name, body = (name, test) if name else next(iter(test.items()))
            body = as_mapping(body)
            config, arguments = (
                as_mapping(body.pop(part, None)) for part in ("config", "arguments")
            )
            yield name, body | arguments, config


class HandWritten:
    def __init__(self, entry: Entry) -> None:
        self.entry = entry

    def same_as(self, rule: Rule, test: Call) -> tuple[str, str] | None:
        """The name of the dbt test and its signature, if there is one."""
        if not self._meanings or rule.section == "sla":
            return None
        return self._meanings.get(_meaning(rule, test))

    @cached_property
    def _meanings(self) -> dict[str, tuple[str, str]]:
        entry = self.entry
        found = list(_tests(entry.draft if tests_key(entry.draft) else entry.base))
        column_tests_run = entry.listed and not entry.columns_are_ignored
        for column in entry.contract.columns if column_tests_run else ():
            for draft in entry.users_columns(column):
                subject = {"column_name": entry.column_sql(column)}
                found += [(name, subject | given, config) for name, given, config in _tests(draft)]
        meanings = {}
        scope = Scope({column.name.lower(): column for column in entry.contract.columns})
        for name, arguments, config in found:
            if data := rule_data(name, arguments, config):
                with suppress(InputError, NotEnforcedError):
                    rule = read_rule_data(entry.relations.with_parent_kind(data), scope)
                    for test in rule_tests(rule, entry):
                        meanings[_meaning(rule, test)] = name, _signature(name, arguments, config)
        return meanings


def _signature(name: str, arguments: dict[str, Any], config: dict[str, Any]) -> str:
    """Tells a test from its neighbours. The macro `test_results` builds the same text."""
    column = bare_name(str(arguments.get("column_name", ""))).lower()
    telling = [arguments.get(key) for key in _TELLING_ARGUMENTS]
    parts = [
        name.rpartition(".")[2],
        column,
        *telling,
        config.get("where") or arguments.get("where"),
    ]
    return " ".join(str(part) for part in parts if part)


def _meaning(rule: Rule, test: Call) -> str:
    arguments = dict(test.arguments)
    if "values" in arguments:
        arguments["values"] = sorted(arguments["values"], key=str)
    is_sql = kind_of(rule).row_condition() is not None
    columns = [column.label for column in rule.columns] if not is_sql else []
    about = (test.dbt_name, columns, rule.where, rule.tolerance, rule.severity)
    return repr((about, sorted(arguments.items())))
