"""Hand-written tests that already say what a rule says, so that it does not run twice."""

from __future__ import annotations

from typing import Any

from accord.contract.model import Rule
from accord.plan.entry import Entry, tests_key
from accord.project.project import as_mapping

_HARMLESS = {"name", "description", "tags", "meta", "store_failures", "store_failures_as", "alias"}


class HandWritten:
    def __init__(self, entry: Entry) -> None:
        self.entry = entry

    def same_as(self, rule: Rule) -> str | None:
        plain = rule.is_strict and not rule.parameters and len(rule.columns) == 1
        if not plain or rule.check not in ("not_null", "unique"):
            return None
        for column in self.entry.users_columns(rule.columns[0]):
            key = tests_key(column)
            tests = column.get(key) if key else None
            if isinstance(tests, list) and any(_is_plain(test, rule.check) for test in tests):
                return rule.check
        return None


def _is_plain(test: Any, check: str) -> bool:
    if not isinstance(test, dict) or list(test) != [check]:
        return bool(test == check)
    body = as_mapping(test[check])
    settings = {**body, **as_mapping(body.get("config"))}
    if str(settings.pop("severity", "error")).lower() != "error":
        return False
    return settings.keys() <= {"config", *_HARMLESS}
