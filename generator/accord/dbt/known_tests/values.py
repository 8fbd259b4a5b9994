"""Tests of nulls, keys, sets, ranges and conditions."""
# ruff: noqa: N803 (the package names two arguments `column_A` and `column_B`)

from __future__ import annotations

import re
from decimal import Decimal
from itertools import combinations
from typing import Any

from accord.contract.model import Column
from accord.contract.types import Family
from accord.dbt.known_tests.base import (
    EXPECT,
    UTILS,
    Tested,
    UnconvertedError,
    all_of,
    as_numbers,
    bounds,
    converts,
    each_group,
    each_row,
    ended,
    grouped,
    joined,
    listed,
    literals,
    measured,
    none_of,
    number,
    within,
)
from accord.formats.native.writer import Data
from accord.rules.sql_text import syntax_tree

_DAY = r"'\d{4}-\d\d-\d\d'"
_MOMENT = r"'\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?'"
_ALL_MISSING, _ANY_MISSING = "all_values_are_missing", "any_value_is_missing"


@converts("not_null", f"{EXPECT}column_values_to_not_be_null")
def not_null(on: Tested, column_name: str, row_condition: Any = None) -> list[Data]:
    if column := on.column(column_name):
        return [{"check": "not_null", "field": column.name, "where": row_condition}]
    return each_row(f"{column_name} is not null", row_condition)


@converts(f"{EXPECT}column_values_to_be_null")
def null(on: Tested, column_name: str, row_condition: Any = None) -> list[Data]:
    return each_row(f"{column_name} is null", row_condition)


def _repeats(key: list[str], condition: str | None) -> str:
    rows = "{model}" + (f" where {condition}" if condition else "")
    return f"select 1 as one from {rows} group by {joined(key)} having count(*) > 1"


def _unique(on: Tested, key: list[str], ignored: str | None, where: Any) -> list[Data]:
    """A `unique` rule skips keys that hold a NULL. If the test checks them, a metric is added."""
    columns = [column for column in map(on.column, key) if column]
    is_ignored = _missing(key, ignored) if ignored else None
    judges_nulls = ignored != _ANY_MISSING and not (ignored and len(key) == 1)
    nullable = [name for name in key if judges_nulls and not on.is_required(name)]
    is_plain = len({column.name for column in columns}) == len(key) and not _has_or(where)
    if not is_plain or (on.is_counted and judges_nulls):
        return none_of(_repeats(key, _as_package_joins(where, is_ignored)))
    names = [column.name for column in columns]
    subject: Data = {"field": names[0]} if len(names) == 1 else {"fields": names}
    rules: list[Data] = [{"check": "unique", **subject, "where": where}]
    if nullable:
        has_null = " or ".join(f"{name} is null" for name in nullable)
        rules += none_of(_repeats(key, all_of(has_null, is_ignored and f"not {is_ignored}")), where)
    return rules


def _missing(key: list[str], ignored: str) -> str:
    if ignored not in (_ALL_MISSING, _ANY_MISSING):
        raise UnconvertedError(f"its `ignore_row_if` is `{ignored}`")
    return grouped(
        (" and " if ignored == _ALL_MISSING else " or ").join(f"{c} is null" for c in key)
    )


def _has_or(condition: Any) -> bool:
    return bool(re.search(r"(?i)\bor\b", str(condition)))


def _as_package_joins(condition: Any, is_ignored: str | None) -> str:
    """Joins conditions without brackets, as the package does, so that an `or` means the same."""
    parts = [ended(condition)] if condition else []
    return " and ".join(parts + ([f"not {is_ignored}"] if is_ignored else []))


@converts("unique", f"{EXPECT}column_values_to_be_unique")
def unique(on: Tested, column_name: str, row_condition: Any = None) -> list[Data]:
    return _unique(on, [column_name], _ALL_MISSING, row_condition)


@converts(f"{UTILS}unique_combination_of_columns")
def unique_combination(
    on: Tested, combination_of_columns: Any, quote_columns: bool = False
) -> list[Data]:
    return _unique(on, on.quoted(combination_of_columns, quote_columns), None, None)


@converts(f"{EXPECT}compound_columns_to_be_unique")
def compound_unique(
    on: Tested,
    column_list: Any,
    quote_columns: bool = False,
    ignore_row_if: str = _ALL_MISSING,
    row_condition: Any = None,
) -> list[Data]:
    return _unique(on, on.quoted(column_list, quote_columns), ignore_row_if, row_condition)


@converts(f"{EXPECT}select_column_values_to_be_unique_within_record")
def unique_within_record(
    on: Tested,
    column_list: Any,
    quote_columns: bool = False,
    ignore_row_if: str = _ALL_MISSING,
    row_condition: Any = None,
) -> list[Data]:
    names = on.quoted(column_list, quote_columns)
    types = {column and column.type for column in map(on.column, names)}
    families = {kind and kind.family for kind in types}
    if None in types or (len(types) > 1 and families not in ({Family.TEXT}, {Family.WHOLE})):
        raise UnconvertedError("it compares the printed values of columns of several types")
    demands = [f"{name} is not null" for name in names]
    demands += [f"{one} <> {other}" for one, other in combinations(names, 2)]
    where = _as_package_joins(row_condition, _missing(names, ignore_row_if))
    return each_row(" and ".join(demands), where)


def _enum_value(column: Column, literal: str) -> Any:
    """None unless `enum` reads the value as SQL reads the literal."""
    family, bare = column.type.family, literal.strip("'")
    if family is Family.TEXT and column.type.kind != "uuid":
        return bare if re.fullmatch(r"'[^'\\]*'", literal) else None
    if family is Family.WHOLE:
        return int(bare) if re.fullmatch(r"-?\d{1,18}", bare) else None
    if family is Family.BOOLEAN:
        return {"true": True, "false": False}.get(bare.lower())
    return bare if family is Family.DATE and re.fullmatch(_DAY, literal) else None


def _one_of(on: Tested, column_name: str, allowed: list[str], where: Any) -> list[Data]:
    column = on.column(column_name)
    values = [column and _enum_value(column, literal) for literal in allowed]
    if column is None or None in values:
        return each_row(f"{grouped(column_name)} in ({joined(allowed)})", where)
    return [{"check": "enum", "field": column.name, "values": values, "where": where}]


def _distinct_values(column_name: str, condition: str, where: Any = None) -> list[Data]:
    return none_of(f"select distinct {column_name} from {{model}} where {condition}", where)


def _set(values: Any, quote: bool) -> list[str]:
    """The set without NULL. dbt-expectations joins rows to the set, so a NULL matches nothing."""
    return listed([text for text in literals(values, quote) if text.lower() != "null"])


@converts("accepted_values")
def accepted_values(on: Tested, column_name: str, values: Any, quote: bool = True) -> list[Data]:
    allowed = literals(values, quote)
    if on.is_counted:
        return _distinct_values(column_name, f"{grouped(column_name)} not in ({joined(allowed)})")
    return _one_of(on, column_name, allowed, None)


@converts(f"{UTILS}not_accepted_values")
def not_accepted_values(
    on: Tested, column_name: str, values: Any, quote: bool = True
) -> list[Data]:
    subject, refused = grouped(column_name), joined(literals(values, quote))
    if on.is_counted:
        return _distinct_values(column_name, f"{subject} in ({refused})")
    return each_row(f"{subject} not in ({refused})")


@converts(f"{EXPECT}column_values_to_be_in_set")
def in_set(
    on: Tested,
    column_name: str,
    value_set: Any,
    quote_values: bool = True,
    row_condition: Any = None,
) -> list[Data]:
    """The test fails on a NULL and `enum` does not, so a `not_null` rule is added."""
    allowed = _set(value_set, quote_values)
    if on.is_counted:
        subject = grouped(column_name)
        return each_row(
            f"{subject} is not null and {subject} in ({joined(allowed)})", row_condition
        )
    rules = _one_of(on, column_name, allowed, row_condition)
    return (
        rules if on.is_required(column_name) else rules + not_null(on, column_name, row_condition)
    )


@converts(f"{EXPECT}column_distinct_values_to_be_in_set")
def distinct_in_set(
    on: Tested,
    column_name: str,
    value_set: Any,
    quote_values: bool = True,
    row_condition: Any = None,
) -> list[Data]:
    if not on.is_counted:
        return in_set(on, column_name, value_set, quote_values, row_condition)
    subject, allowed = grouped(column_name), joined(_set(value_set, quote_values))
    condition = f"{subject} is null or {subject} not in ({allowed})"
    return _distinct_values(column_name, condition, row_condition)


@converts(f"{EXPECT}column_values_to_not_be_in_set")
def not_in_set(
    on: Tested,
    column_name: str,
    value_set: Any,
    quote_values: bool = True,
    row_condition: Any = None,
) -> list[Data]:
    refused = _set(value_set, quote_values)
    if len(set(refused)) < len(refused):
        on.refuse_counting()
    return each_row(f"{grouped(column_name)} not in ({joined(refused)})", row_condition)


@converts(f"{EXPECT}column_distinct_values_to_contain_set")
def contain_set(
    on: Tested,
    column_name: str,
    value_set: Any,
    quote_values: bool = True,
    row_condition: Any = None,
) -> list[Data]:
    wanted = list(dict.fromkeys(literals(value_set, quote_values)))
    found = f"{{model}} where {grouped(column_name)} in ({joined(wanted)})"
    lacking = f"select {len(wanted)} - count(distinct {column_name}) from {found}"
    return measured(lacking, {"max": 0}, row_condition)


@converts(f"{EXPECT}column_distinct_values_to_equal_set")
def equal_set(
    on: Tested,
    column_name: str,
    value_set: Any,
    quote_values: bool = True,
    row_condition: Any = None,
) -> list[Data]:
    on.refuse_counting()
    arguments = on, column_name, value_set, quote_values, row_condition
    return in_set(*arguments) + contain_set(*arguments)


def _as_times(column: Column, stated: Data) -> Data | None:
    """The bounds as dates or times, or None if a `range` rule could read them differently.

    That is so for a timestamp with a zone, whose bounds SQL reads in the session's zone.
    """
    pattern = {"date": _DAY, "timestamp": _MOMENT}.get(column.type.kind)
    if not pattern or not all(re.fullmatch(pattern, str(value)) for value in stated.values()):
        return None
    return {name: value.strip("'") for name, value in stated.items()}


@converts(f"{EXPECT}column_values_to_be_between")
def between(
    on: Tested,
    column_name: str,
    min_value: Any = None,
    max_value: Any = None,
    row_condition: Any = None,
    strictly: bool = False,
) -> list[Data]:
    stated = bounds(min_value, max_value, strictly)
    if column := on.column(column_name):
        numbers = as_numbers(stated)
        is_exact = numbers and on.compares_alike(column, numbers)
        if limits := numbers if is_exact else _as_times(column, stated):
            return [{"check": "range", "field": column.name, **limits, "where": row_condition}]
    return each_row(within(column_name, stated), row_condition)


@converts(f"{UTILS}accepted_range")
def accepted_range(
    on: Tested,
    column_name: str,
    min_value: Any = None,
    max_value: Any = None,
    inclusive: bool = True,
) -> list[Data]:
    return between(on, column_name, min_value, max_value, strictly=not inclusive)


@converts(f"{UTILS}expression_is_true")
def expression_is_true(on: Tested, expression: str, column_name: Any = None) -> list[Data]:
    return each_row(f"{column_name or ''} {expression}")


def _is_about_one_row(sql: str) -> bool:
    """Whether the SQL surely has no aggregate or window. An unknown function could be one."""
    from sqlglot import exp

    tree = syntax_tree(sql, "duckdb")
    return tree is not None and not tree.find(exp.AggFunc, exp.Window, exp.Anonymous)


@converts("dbt_expectations.expression_is_true")
def any_expression_is_true(
    on: Tested,
    expression: str,
    test_condition: str = "= true",
    group_by_columns: Any = None,
    row_condition: Any = None,
) -> list[Data]:
    condition = str(expression)
    if test_condition != "= true":
        condition = f"{grouped(expression)} {test_condition}"
    if not group_by_columns and _is_about_one_row(condition):
        return each_row(condition, row_condition)
    return each_group(condition, group_by_columns, row_condition)


@converts("dbt_expectations.expression_between")
def expression_between(
    on: Tested,
    expression: str,
    min_value: Any = None,
    max_value: Any = None,
    group_by_columns: Any = None,
    row_condition: Any = None,
    strictly: bool = False,
) -> list[Data]:
    condition = within(ended(expression), bounds(min_value, max_value, strictly))
    return any_expression_is_true(on, condition, "= true", group_by_columns, row_condition)


@converts(f"{EXPECT}column_pair_values_A_to_be_greater_than_B")
def pair_greater(
    on: Tested, column_A: str, column_B: str, or_equal: bool = False, row_condition: Any = None
) -> list[Data]:
    return each_row(f"{column_A} {'>=' if or_equal else '>'} {column_B}", row_condition)


@converts(f"{EXPECT}column_pair_values_to_be_equal")
def pair_equal(on: Tested, column_A: str, column_B: str, row_condition: Any = None) -> list[Data]:
    return each_row(f"{column_A} = {column_B}", row_condition)


@converts(f"{EXPECT}column_pair_values_to_be_in_set")
def pair_in_set(
    on: Tested, column_A: str, column_B: str, value_pairs_set: Any, row_condition: Any = None
) -> list[Data]:
    pairs = [listed(pair) for pair in listed(value_pairs_set)]
    if any(len(pair) != 2 for pair in pairs):
        raise UnconvertedError("its `value_pairs_set` is not a list of pairs")
    choices = (f"({column_A} = {first} and {column_B} = {second})" for first, second in pairs)
    return each_row(" or ".join(choices), row_condition)


@converts(f"{UTILS}not_null_proportion")
def not_null_proportion(
    on: Tested, column_name: str, at_least: Any, at_most: Any = 1, group_by_columns: Any = None
) -> list[Data]:
    column, least, most = on.column(column_name), number(at_least), number(at_most)
    if column and not (group_by_columns or on.is_counted) and None not in (least, most):
        shares = {"min": most != 1 and _rest(most), "max": _rest(least)}
        return [
            {"check": "null_ratio", "field": column.name, **{k: v for k, v in shares.items() if v}}
        ]
    limits = {"min": f"{at_least} * count(*)", "max": f"{at_most} * count(*)"}
    return each_group(within(f"count({column_name})", limits), group_by_columns)


def _rest(share: Any) -> str:
    return f"{(100 - 100 * Decimal(str(share))).normalize():f}%"
