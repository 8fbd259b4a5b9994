"""Tests of lengths and patterns."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from accord.contract.types import Family
from accord.dbt.known_tests.base import (
    EXPECT,
    UTILS,
    Tested,
    UnconvertedError,
    as_numbers,
    bounds,
    converts,
    each_row,
    listed,
    within,
)
from accord.dbt.known_tests.dialects import dialect_of
from accord.dbt.known_tests.values import not_null
from accord.formats.native.writer import Data

# Patterns that mean the same on every warehouse: no escapes, dots, groups or negated classes.
_PORTABLE = re.compile(
    r"\^?(?:(?:\[[\w @.%+-]+\]|[\w @:/,-])(?:[*+?]|\{\d\d?(?:,\d?\d?)?\})?)+\$?", re.A
)


@converts(f"{EXPECT}column_value_lengths_to_be_between")
def lengths_between(
    on: Tested,
    column_name: str,
    min_value: Any = None,
    max_value: Any = None,
    row_condition: Any = None,
    strictly: bool = False,
) -> list[Data]:
    stated = bounds(min_value, max_value, strictly)
    column, numbers = on.of_family(column_name, Family.TEXT), as_numbers(stated)
    if column and numbers and all(isinstance(n, int) and n >= 0 for n in numbers.values()):
        return [{"check": "length", "field": column.name, **numbers, "where": row_condition}]
    return each_row(within(f"length({column_name})", stated), row_condition)


@converts(f"{EXPECT}column_value_lengths_to_equal")
def lengths_equal(
    on: Tested, column_name: str, value: Any, row_condition: Any = None
) -> list[Data]:
    return lengths_between(on, column_name, value, value, row_condition)


@converts(f"{UTILS}not_empty_string")
def not_empty_string(on: Tested, column_name: str, trim_whitespace: bool = True) -> list[Data]:
    """What `trim` removes differs between warehouses, so no pattern can stand for it."""
    if trim_whitespace:
        return each_row(f"trim({column_name}) <> ''")
    return lengths_between(on, column_name, min_value=1)


def _combined(conditions: Iterable[str], match_on: str, where: Any) -> list[Data]:
    return each_row((" and " if match_on == "all" else " or ").join(conditions), where)


@converts(f"{EXPECT}column_values_to_match_like_pattern_list")
def like_list(
    on: Tested,
    column_name: str,
    like_pattern_list: Any,
    match_on: str = "any",
    row_condition: Any = None,
) -> list[Data]:
    conditions = (f"{column_name} like '{pattern}'" for pattern in listed(like_pattern_list))
    return _combined(conditions, match_on, row_condition)


@converts(f"{EXPECT}column_values_to_not_match_like_pattern_list")
def not_like_list(
    on: Tested,
    column_name: str,
    like_pattern_list: Any,
    match_on: str = "any",
    row_condition: Any = None,
) -> list[Data]:
    return like_list(on, f"{column_name} not", like_pattern_list, match_on, row_condition)


@converts(f"{EXPECT}column_values_to_match_like_pattern")
def like(on: Tested, column_name: str, like_pattern: str, row_condition: Any = None) -> list[Data]:
    return like_list(on, column_name, [like_pattern], row_condition=row_condition)


@converts(f"{EXPECT}column_values_to_not_match_like_pattern")
def not_like(
    on: Tested, column_name: str, like_pattern: str, row_condition: Any = None
) -> list[Data]:
    return not_like_list(on, column_name, [like_pattern], row_condition=row_condition)


def _matches(on: Tested, text: str, regex: Any, is_raw: bool, flags: str) -> str:
    dialect = dialect_of(on)
    template = dialect.matches_with_flags if flags else dialect.matches
    if template is None or (flags and not re.fullmatch("[ims]+", flags)):
        raise UnconvertedError(f"Accord does not know the flags `{flags}` on {on.warehouse.title}")
    literal = dialect.raw_literal.format(regex) if is_raw else f"'{regex}'"
    return template.format(text=text, regex=literal, flags=flags)


def _is_read_as_re2(on: Tested, regex: str, is_raw: bool) -> bool:
    """Whether the warehouse gives the pattern the meaning that a `pattern` rule has."""
    adapter = on.warehouse.adapter
    if adapter == "duckdb" or (adapter == "bigquery" and is_raw):
        return "'" not in regex
    has_posix_anchors = adapter in ("postgres", "snowflake", "bigquery")
    return has_posix_anchors and bool(_PORTABLE.fullmatch(regex))


@converts(f"{EXPECT}column_values_to_match_regex")
def regex(
    on: Tested,
    column_name: str,
    regex: Any,
    row_condition: Any = None,
    is_raw: bool = False,
    flags: str = "",
) -> list[Data]:
    column = on.of_family(column_name, Family.TEXT)
    # On PostgreSQL alone, the package fails a NULL.
    fails_nulls = on.warehouse.adapter == "postgres"
    is_plain = not flags and _is_read_as_re2(on, str(regex), is_raw)
    if not column or not is_plain or (fails_nulls and on.is_counted):
        return each_row(_matches(on, column_name, regex, is_raw, flags), row_condition)
    rules = [
        {"check": "pattern", "field": column.name, "pattern": str(regex), "where": row_condition}
    ]
    if fails_nulls and not on.is_required(column_name):
        return rules + not_null(on, column_name, row_condition)
    return rules


@converts(f"{EXPECT}column_values_to_match_regex_list")
def regex_list(
    on: Tested,
    column_name: str,
    regex_list: Any,
    match_on: str = "any",
    row_condition: Any = None,
    is_raw: bool = False,
    flags: str = "",
) -> list[Data]:
    conditions = (_matches(on, column_name, one, is_raw, flags) for one in listed(regex_list))
    return _combined(conditions, match_on, row_condition)


@converts(f"{EXPECT}column_values_to_not_match_regex_list")
def not_regex_list(
    on: Tested,
    column_name: str,
    regex_list: Any,
    match_on: str = "any",
    row_condition: Any = None,
    is_raw: bool = False,
    flags: str = "",
) -> list[Data]:
    conditions = (_matches(on, column_name, one, is_raw, flags) for one in listed(regex_list))
    return _combined((f"not ({one})" for one in conditions), match_on, row_condition)


@converts(f"{EXPECT}column_values_to_not_match_regex")
def not_regex(
    on: Tested,
    column_name: str,
    regex: Any,
    row_condition: Any = None,
    is_raw: bool = False,
    flags: str = "",
) -> list[Data]:
    return not_regex_list(on, column_name, [regex], "all", row_condition, is_raw, flags)
