"""Tests that compare a row with its neighbour, or with the clock."""

from __future__ import annotations

from typing import Any

from accord.dbt.known_tests.base import (
    EXPECT,
    UTILS,
    Converter,
    Tested,
    UnconvertedError,
    all_of,
    converts,
    each_group,
    ended,
    joined,
    listed,
    measured,
)
from accord.dbt.known_tests.dialects import dialect_of, local_now, moved
from accord.formats.native.writer import Data


def _window(partition: str, order: str) -> str:
    return f"over ({f'partition by {partition} ' if partition else ''}order by {order})"


def _each_step(column_name: str, window: str, offends: str, where: Any = None) -> list[Data]:
    """Counts the rows where `offends` holds, which is SQL that uses `this_one` and `last_one`."""
    steps = (
        f"select {column_name} as this_one, lag({column_name}) {window} as last_one from {{model}}"
    )
    return measured(f"select count(*) from ({steps}) steps where {offends}", {"max": 0}, where)


@converts(f"{UTILS}sequential_values")
def sequential_values(
    on: Tested,
    column_name: str,
    interval: Any = 1,
    datepart: Any = None,
    group_by_columns: Any = None,
) -> list[Data]:
    offends = f"this_one <> last_one + {interval}"
    if datepart:
        expected = moved(on, "last_one", interval, datepart)
        offends = f"cast(this_one as timestamp) <> cast({expected} as timestamp)"
    return _each_step(column_name, _window(joined(group_by_columns), column_name), offends)


def _monotonic(larger: str, smaller: str) -> Converter:
    def convert(
        on: Tested,
        column_name: str,
        sort_column: Any = None,
        strictly: bool = True,
        row_condition: Any = None,
        group_by: Any = None,
        step: Any = None,
    ) -> list[Data]:
        offends = f"{larger} {'<=' if strictly else '<'} {smaller}"
        offends += f" or {larger} - {smaller} <> {step}" if step else ""
        window = _window(joined(group_by), sort_column or column_name)
        return _each_step(column_name, window, offends, row_condition)

    return convert


converts(f"{EXPECT}column_values_to_be_increasing")(_monotonic("this_one", "last_one"))
converts(f"{EXPECT}column_values_to_be_decreasing")(_monotonic("last_one", "this_one"))


@converts(f"{UTILS}mutually_exclusive_ranges")
def exclusive_ranges(
    on: Tested,
    lower_bound_column: str,
    upper_bound_column: str,
    partition_by: Any = None,
    gaps: str = "allowed",
    zero_length_range_allowed: bool = False,
) -> list[Data]:
    to_next = {"not_allowed": "=", "allowed": "<=", "required": "<"}.get(str(gaps))
    if to_next is None:
        raise UnconvertedError(f"its `gaps` is `{gaps}`")
    low, high, partition = lower_bound_column, upper_bound_column, str(partition_by or "")
    is_range = f"{low} {'<=' if zero_length_range_allowed else '<'} {high}"
    meets_next = f"{high} {to_next} lead({low}) {_window(partition, f'{low}, {high}')}"
    is_last = f"row_number() {_window(partition, f'{low} desc, {high} desc')} = 1"
    return each_group(f"coalesce({is_range}, false) and coalesce({meets_next}, {is_last})", None)


@converts(f"{UTILS}recency")
def recency(
    on: Tested,
    field: str,
    datepart: str,
    interval: Any,
    ignore_time_component: bool = False,
    group_by_columns: Any = None,
) -> list[Data]:
    """Becomes a metric, since `freshness` would give other results.

    `freshness` ignores times in the future, and reads a date as the end of that day.
    """
    oldest = moved(on, dialect_of(on).now, interval, datepart, is_back=True)
    is_recent = f"{field} >= cast({oldest} as timestamp)"
    if ignore_time_component:
        is_recent = f"cast({field} as date) >= cast({oldest} as date)"
    return _has_one(on, is_recent, group_by_columns, None)


def _has_one(on: Tested, condition: str, group_by: Any, where: Any) -> list[Data]:
    count = f"count(case when {condition} then 1 end)"
    if group_by or on.is_counted:
        return each_group(f"{count} > 0", group_by, where)
    return measured(f"select {count} from {{model}}", {"min": 1}, where)


def _recent_rows(
    on: Tested, column_name: str, datepart: str, interval: Any, row_condition: Any
) -> tuple[str, str]:
    """Two conditions: that a row is recent, and that the test looks at the row at all."""
    time, now = f"cast({column_name} as timestamp)", local_now(on)
    oldest = moved(on, now, interval, datepart, is_back=True)
    counts = f"{time} <= {now}" + (f" and {ended(row_condition)}" if row_condition else "")
    return f"{time} >= cast({oldest} as timestamp)", counts


@converts(f"{EXPECT}row_values_to_have_recent_data")
def recent_data(
    on: Tested, column_name: str, datepart: str, interval: Any, row_condition: Any = None
) -> list[Data]:
    is_recent, counts = _recent_rows(on, column_name, datepart, interval, row_condition)
    return _has_one(on, is_recent, None, counts)


@converts(f"{EXPECT}grouped_row_values_to_have_recent_data")
def grouped_recent_data(
    on: Tested,
    timestamp_column: str,
    datepart: str,
    interval: Any,
    group_by: Any = None,
    row_condition: Any = None,
) -> list[Data]:
    """The test joins on the group's columns, so it skips a group with a NULL in any of them."""
    if not group_by:
        return recent_data(on, timestamp_column, datepart, interval, row_condition)
    is_recent, counts = _recent_rows(on, timestamp_column, datepart, interval, row_condition)
    is_keyed = " and ".join(f"{name} is not null" for name in listed(group_by))
    return _has_one(on, is_recent, group_by, all_of(counts, is_keyed))
