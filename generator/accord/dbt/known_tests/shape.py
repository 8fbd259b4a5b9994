"""Tests of columns and types, which the contract's `schema` replaces without a rule.

The draft lists today's columns, so such a test is converted only if it passes today. A converter
may ask the draft for {"exact_type": COLUMN}, or for {"closed": True}.
"""

from __future__ import annotations

from typing import Any

from accord.dbt.known_tests.base import EXPECT, Tested, UnconvertedError, converts, listed, number
from accord.formats.native.writer import Data

_CASES = ("upper", "lower")


def _names(column_list: Any, transform: str) -> set[str]:
    if transform not in _CASES:
        raise UnconvertedError(f"its `transform` is `{transform}`")
    return {str(name).lower() for name in listed(column_list)}


def _kept(passes: bool, *demands: Data) -> list[Data]:
    if not passes:
        raise UnconvertedError("it fails on today's columns")
    return list(demands)


def _closed(on: Tested, passes: bool, may_close: bool) -> list[Data]:
    if not (on.is_closed or (may_close and on.is_closed is None)):
        raise UnconvertedError(
            "the contract allows other columns; `columns: closed` rules them out"
        )
    return _kept(passes, {"closed": True})


@converts(f"{EXPECT}column_to_exist")
def column_exists(
    on: Tested, column_name: str, column_index: Any = None, transform: str = "upper"
) -> list[Data]:
    if column_index:
        raise UnconvertedError("no rule checks the order of columns")
    return contain_set(on, [column_name], transform)


@converts(f"{EXPECT}table_columns_to_contain_set")
def contain_set(on: Tested, column_list: Any, transform: str = "upper") -> list[Data]:
    return _kept(_names(column_list, transform) <= on.columns.keys())


@converts(f"{EXPECT}table_columns_to_not_contain_set")
def not_contain_set(on: Tested, column_list: Any, transform: str = "upper") -> list[Data]:
    return _closed(on, _names(column_list, transform).isdisjoint(on.columns), may_close=False)


@converts(f"{EXPECT}table_columns_to_match_set")
def match_set(on: Tested, column_list: Any, transform: str = "upper") -> list[Data]:
    return _closed(on, _names(column_list, transform) == on.columns.keys(), may_close=True)


@converts(f"{EXPECT}table_column_count_to_equal")
def column_count_equal(on: Tested, value: Any) -> list[Data]:
    return _closed(on, number(value) == len(on.columns), may_close=True)


@converts(f"{EXPECT}table_column_count_to_be_between")
def column_count_between(on: Tested, min_value: Any = None, max_value: Any = None) -> list[Data]:
    count = len(on.columns)
    least, most = number(min_value or 0), number(max_value or count)
    passes = least is not None and most is not None and least <= count <= most
    return _closed(on, passes, may_close=False) if max_value else _kept(passes)


@converts(f"{EXPECT}column_values_to_be_in_type_list")
def type_in_list(on: Tested, column_name: str, column_type_list: Any) -> list[Data]:
    if len(on.adapters) > 1:
        raise UnconvertedError(
            "its column's type is known for only one of the profile's warehouses"
        )
    column = on.column(column_name)
    reported = (on.reported_types or {}).get(column.name.lower()) if column else None
    if not column or reported is None:
        raise UnconvertedError("the warehouse names no type for its column")
    allowed = {str(name).upper() for name in listed(column_type_list)}
    return _kept(reported.upper() in allowed, {"exact_type": column.name})


@converts(f"{EXPECT}column_values_to_be_of_type")
def of_type(on: Tested, column_name: str, column_type: str) -> list[Data]:
    return type_in_list(on, column_name, [column_type])
