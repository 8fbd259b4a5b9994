"""A test's config: which rows it reads, and how many failures make it warn or fail."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from accord.dbt.known_tests.base import UnconvertedError, all_of
from accord.formats.native.writer import Data, given

SETTINGS = ("enabled", "severity", "where", "error_if", "warn_if", "fail_calc", "limit")
"""The config keys that can change a test's result."""
# These tests' macros set `fail_calc`, and their converters allow for that.
_OWN_FAIL_CALC = {
    "dbt_utils.equal_rowcount": r"sum\(.*diff_count.*\)",
    "dbt_utils.fewer_rows_than": r"sum\(.*row_count_delta.*\)",
    "dbt_utils.equality": r".*which_diff.*",
}


def _allowed(config: Mapping[str, Any], key: str) -> int:
    """How many failures `error_if` or `warn_if` lets pass. `>10` gives 10, and `>=10` gives 9."""
    text = str(config.get(key) or "!=0").replace(" ", "")
    if text in ("!=0", "<>0"):
        return 0
    found = re.fullmatch(r">(=?)(\d{1,18})", text)
    if not found or text == ">=0":
        raise UnconvertedError(f"its `{key}` is not a number of failures to allow")
    return int(found[2]) - len(found[1])


def _levels(config: Mapping[str, Any]) -> dict[str, int]:
    """By severity, the failures that are allowed."""
    severity = str(config.get("severity") or "error").lower()
    if severity not in ("error", "warn"):
        raise UnconvertedError(f"its severity is `{severity}`")
    warn = _allowed(config, "warn_if")
    if severity == "warn":
        return {"warn": warn}
    error = _allowed(config, "error_if")
    return {"error": error, "warn": warn} if warn < error else {"error": error}


def is_counted(config: Mapping[str, Any]) -> bool:
    return any(_levels(config).values())


def with_levels(rules: list[Data], config: Mapping[str, Any], test: str) -> list[Data]:
    """A test that warns at one count and fails at a higher one becomes two rules."""
    calculation = "".join(str(config.get("fail_calc") or "count(*)").lower().split())
    if calculation != "count(*)" and not re.fullmatch(_OWN_FAIL_CALC.get(test, ""), calculation):
        raise UnconvertedError("it has a `fail_calc` of its own")
    levels, limit = _levels(config), config.get("limit")
    if limit is not None and (not str(limit).isdigit() or int(limit) <= max(levels.values())):
        raise UnconvertedError("its `limit` is so low that some failures would not count")
    return [
        _at_level(rule, severity, allowed, config.get("where")) if "check" in rule else rule
        for severity, allowed in levels.items()
        for rule in rules
    ]


def _at_level(rule: Data, severity: str, allowed: int, where: Any) -> Data:
    limit = {"max" if "max" in rule and "{model}" in rule.get("sql", "") else "tolerance": allowed}
    return given(
        rule
        | (limit if allowed else {})
        | {
            "where": all_of(where, rule.get("where")),
            "severity": "warn" if severity == "warn" else None,
        }
    )
