"""Tests of one number, for all rows or for each group."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

from accord.dbt.known_tests.base import (
    EXPECT,
    UTILS,
    Converter,
    Tested,
    UnconvertedError,
    as_numbers,
    bounds,
    converts,
    each_group,
    joined,
    listed,
    literals,
    measured,
    none_of,
    number,
    within,
)
from accord.dbt.known_tests.dialects import dialect_of
from accord.formats.native.writer import Data, plain

_DISTINCT = "count(distinct {})"


def _count(on: Tested, count: str, stated: Data, group_by: Any, where: Any) -> list[Data]:
    numbers = as_numbers(stated)
    if group_by or on.is_counted or not numbers:
        return each_group(within(count, stated), group_by, where)
    if count == "count(*)" and all(isinstance(n, int) and n >= 0 for n in numbers.values()):
        return [{"check": "row_count", **numbers, "where": where}]
    return measured(f"select {count} from {{model}}", numbers, where)


def _statistic(
    on: Tested, template: str, column_name: str, stated: Data, group_by: Any, where: Any
) -> list[Data]:
    """A rule for a statistic, such as `avg(amount)`.

    The statistic of no values is NULL. The test then passes but a metric would fail, so the SQL
    replaces NULL with a number inside the limits.
    """
    sql, column, numbers = template.format(column_name), on.column(column_name), as_numbers(stated)
    if group_by or on.is_counted or not (column and numbers and on.compares_alike(column, numbers)):
        return each_group(within(sql, stated), group_by, where)
    return measured(f"select coalesce({sql}, {_inside(numbers)}) from {{model}}", numbers, where)


def _inside(numbers: Data) -> Any:
    if inclusive := [numbers[end] for end in ("min", "max") if end in numbers]:
        return inclusive[0]
    exact = {end: Decimal(str(bound)) for end, bound in numbers.items()}
    low = exact.get("exclusive_min", exact.get("exclusive_max", Decimal()) - 2)
    return plain((low + exact.get("exclusive_max", low + 2)) / 2)


def _between(template: str) -> Converter:
    def convert(
        on: Tested,
        column_name: str,
        min_value: Any = None,
        max_value: Any = None,
        group_by: Any = None,
        row_condition: Any = None,
        strictly: bool = False,
    ) -> list[Data]:
        stated = bounds(min_value, max_value, strictly)
        if template == _DISTINCT:
            return _count(on, template.format(column_name), stated, group_by, row_condition)
        if "percentile" in template and not dialect_of(on).has_percentiles:
            raise UnconvertedError(f"{on.warehouse.title} has no aggregate for a percentile")
        return _statistic(on, template, column_name, stated, group_by, row_condition)

    return convert


def _percentile(share: Any) -> str:
    if number(share) is None:
        raise UnconvertedError("its `quantile` is not a number")
    return f"percentile_cont({share}) within group (order by {{}})"


for _name, _template in {
    "max": "max({})",
    "min": "min({})",
    "mean": "avg({})",
    "sum": "sum({})",
    "stdev": "stddev({})",
    "median": _percentile(0.5),
    "unique_value_count": _DISTINCT,
}.items():
    converts(f"{EXPECT}column_{_name}_to_be_between")(_between(_template))


@converts(f"{EXPECT}column_quantile_values_to_be_between")
def quantile_between(
    on: Tested,
    column_name: str,
    quantile: Any,
    min_value: Any = None,
    max_value: Any = None,
    group_by: Any = None,
    row_condition: Any = None,
    strictly: bool = False,
) -> list[Data]:
    convert = _between(_percentile(quantile))
    return convert(on, column_name, min_value, max_value, group_by, row_condition, strictly)


@converts(f"{EXPECT}column_proportion_of_unique_values_to_be_between")
def unique_share_between(
    on: Tested,
    column_name: str,
    min_value: Any = None,
    max_value: Any = None,
    group_by: Any = None,
    row_condition: Any = None,
    strictly: bool = False,
) -> list[Data]:
    distinct = f"cast({_DISTINCT.format(column_name)} as {dialect_of(on).float_type})"
    share = f"coalesce({distinct} / nullif(count({column_name}), 0), 1)"
    return each_group(
        within(share, bounds(min_value, max_value, strictly)), group_by, row_condition
    )


def _distinct_count(*ends: str) -> Converter:
    def convert(
        on: Tested, column_name: str, value: Any, group_by: Any = None, row_condition: Any = None
    ) -> list[Data]:
        count = _DISTINCT.format(column_name)
        return _count(on, count, dict.fromkeys(ends, value), group_by, row_condition)

    return convert


converts(f"{EXPECT}column_distinct_count_to_equal")(_distinct_count("min", "max"))
converts(f"{EXPECT}column_distinct_count_to_be_greater_than")(_distinct_count("exclusive_min"))
converts(f"{EXPECT}column_distinct_count_to_be_less_than")(_distinct_count("exclusive_max"))


@converts(f"{EXPECT}table_row_count_to_be_between")
def row_count_between(
    on: Tested,
    min_value: Any = None,
    max_value: Any = None,
    group_by: Any = None,
    row_condition: Any = None,
    strictly: bool = False,
) -> list[Data]:
    return _count(on, "count(*)", bounds(min_value, max_value, strictly), group_by, row_condition)


@converts(f"{EXPECT}table_row_count_to_equal")
def row_count_equal(
    on: Tested, value: Any, group_by: Any = None, row_condition: Any = None
) -> list[Data]:
    return row_count_between(on, value, value, group_by, row_condition)


@converts(f"{UTILS}at_least_one")
def at_least_one(on: Tested, column_name: str, group_by_columns: Any = None) -> list[Data]:
    return _count(on, f"count({column_name})", {"min": 1}, group_by_columns, None)


@converts(f"{UTILS}not_constant")
def not_constant(on: Tested, column_name: str, group_by_columns: Any = None) -> list[Data]:
    count = _DISTINCT.format(column_name)
    if group_by_columns or on.is_counted:
        return each_group(f"{count} <> 1", group_by_columns)
    return measured(f"select {count} from {{model}}", {"min": 1, "max": 1, "outside": True})


@converts(f"{EXPECT}multicolumn_sum_to_equal")
def multicolumn_sum(
    on: Tested, column_list: Any, sum_total: Any, group_by: Any = None, row_condition: Any = None
) -> list[Data]:
    total = sum_total if isinstance(sum_total, int | float) else f"sum({sum_total})"
    sums = " + ".join(f"sum({name})" for name in listed(column_list))
    return each_group(f"{sums} = {total}", group_by, row_condition)


@converts(f"{EXPECT}column_values_to_have_consistent_casing")
def consistent_casing(
    on: Tested, column_name: str, display_inconsistent_columns: bool = False
) -> list[Data]:
    """Without `display_inconsistent_columns`, the test also fails on a NULL, so the rule does."""
    spellings = f"(select distinct {column_name} as spelling from {{model}}) spellings"
    if display_inconsistent_columns:
        return none_of(
            f"select 1 as one from {spellings} group by lower(spelling) having count(spelling) > 1"
        )
    on.refuse_counting()
    return measured(
        f"select count(*) - count(distinct lower(spelling)) from {spellings}", {"max": 0}
    )


@converts(f"{EXPECT}column_most_common_value_to_be_in_set")
def most_common_value(
    on: Tested,
    column_name: str,
    value_set: Any,
    top_n: Any,
    quote_values: bool = True,
    data_type: str = "decimal",
    row_condition: Any = None,
) -> list[Data]:
    """With `top_n: 3`, the test checks only the third most common value, and so does the rule."""
    subject, *allowed = (
        sql if quote_values else f"cast({sql} as {data_type})"
        for sql in (column_name, *literals(value_set, quote_values))
    )
    place = "row_number() over (order by count(*) desc)"
    ranked = f"select {subject} as found, {place} as place from {{model}} group by {subject}"
    is_unwanted = f"place = {top_n} and found not in ({joined(allowed)})"
    return measured(
        f"select count(*) from ({ranked}) ranked where {is_unwanted}", {"max": 0}, row_condition
    )


@converts(f"{EXPECT}column_values_to_be_within_n_stdevs")
def within_stdevs(
    on: Tested, column_name: str, group_by: Any = None, sigma_threshold: Any = 3
) -> list[Data]:
    """The test compares each group's sum with those of the others."""
    if not group_by:
        raise UnconvertedError(
            "without `group_by` it compares one sum with itself, and can never fail"
        )
    sums = f"select sum({column_name}) as total from {{model}} group by {joined(group_by)}"
    score = "(total - avg(total) over ()) / nullif(stddev(total) over (), 0)"
    scores = f"select {score} as score from ({sums}) sums"
    return measured(
        f"select count(*) from ({scores}) scores where abs(score) > {sigma_threshold}", {"max": 0}
    )
