"""Tests between two relations."""

from __future__ import annotations

import re
from typing import Any

from accord.contract.types import Family
from accord.dbt.known_tests.base import (
    EXPECT,
    UTILS,
    Tested,
    UnconvertedError,
    converts,
    ended,
    joined,
    listed,
    measured,
    none_of,
    number,
)
from accord.formats.native.writer import Data, given


def _relation(placeholder: Any) -> Data:
    found = re.fullmatch(r"\{(ref|source):(\S+?)(?:\.v(\d+))?\}", str(placeholder).strip())
    if not found:
        raise UnconvertedError(f"`{placeholder}` is not a call of ref() or source()")
    return given({found[1]: found[2], "version": found[3]})


def _checked(placeholder: Any) -> str:
    _relation(placeholder)
    return str(placeholder).strip()


def _plain_name(sql: Any) -> str | None:
    found = re.fullmatch(r'(\w+)|"([^"]+)"|`([^`]+)`', str(sql).strip())
    return found and (found[1] or found[2] or found[3])


def _condition(sql: Any) -> str | None:
    return None if str(sql).replace(" ", "") == "1=1" else ended(sql)


@converts("relationships", f"{UTILS}relationships_where")
def relationships(
    on: Tested,
    column_name: str,
    to: Any,
    field: str,
    from_condition: Any = "1=1",
    to_condition: Any = "1=1",
) -> list[Data]:
    column, key = on.column(column_name), _plain_name(field)
    ours, theirs = _condition(from_condition), _condition(to_condition)
    # The test puts no brackets around its condition. With an `or` in it, a NULL key can count as a
    # missing parent, which `references` would not do.
    if column and key and not theirs and not re.search(r"(?i)\bor\b", ours or ""):
        parent = {"to": _relation(to), "to_field": key}
        return [{"check": "references", "field": column.name, **parent, "where": ours}]
    children, parents = (
        f"select {name} as id from {rows} where {name} is not null"
        + (f" and {more}" if more else "")
        for name, rows, more in ((column_name, "{model}", ours), (field, _checked(to), theirs))
    )
    both = f"({children}) ours left join ({parents}) theirs on ours.id = theirs.id"
    return measured(f"select count(*) from {both} where theirs.id is null", {"max": 0})


def _on_one_side(ours: list[str], other: str, theirs: list[str], offends: str) -> list[Data]:
    """Counts the values that the two relations do not share, as `offends` defines that.

    The rows of both are grouped together. `side` is 1 in this relation, and -1 in the other.
    """
    keys = [f"key_{place}" for place in range(1, len(ours) + 1)]
    named = joined([f"{sql} as {key}" for sql, key in zip(ours, keys, strict=True)])
    rows = f"select {named}, 1 as side from {{model}}"
    rows += f" union all select {joined(theirs)}, -1 from {other}"
    return none_of(f"select 1 as one from ({rows}) sides group by {joined(keys)} having {offends}")


@converts(f"{UTILS}cardinality_equality")
def cardinality_equality(on: Tested, column_name: str, to: Any, field: str) -> list[Data]:
    on.refuse_counting()
    return _on_one_side([column_name], _checked(to), [field], "sum(side) <> 0")


@converts(f"{UTILS}equality")
def equality(
    on: Tested,
    compare_model: Any,
    compare_columns: Any = None,
    exclude_columns: Any = None,
    precision: Any = None,
) -> list[Data]:
    """Becomes a metric, since `reconcile` needs a key and the test compares whole rows."""
    on.refuse_counting()
    left_out = {str(name).lower() for name in listed(exclude_columns)} if exclude_columns else ()
    names = [column.name for key, column in on.columns.items() if key not in left_out]
    compared = [on.quoted([name], on.warehouse.needs_quotes(name))[0] for name in names]
    compared = [str(name) for name in listed(compare_columns or compared)]
    if precision:
        compared = [_rounded(on, name, precision) for name in compared]
    return _on_one_side(compared, _checked(compare_model), compared, "min(side) = max(side)")


def _rounded(on: Tested, name: str, precision: Any) -> str:
    column = on.column(name)
    if column and column.type.family is not Family.FRACTIONAL:
        return name
    if column and column.type.kind != "decimal" and on.warehouse.adapter in ("duckdb", "postgres"):
        return f"round(cast({name} as numeric(28, 6)), {precision})"
    raise UnconvertedError(f"whether its `precision` rounds `{name}` depends on the adapter")


def _sides(ours: tuple[str, Any, Any], other: str, theirs: tuple[str, Any, Any], join: str) -> str:
    """Joins `ours.total` to `theirs.total`. Each side has an aggregate, groups and a filter."""
    queries = []
    for rows, (aggregate, groups, where) in (("{model}", ours), (other, theirs)):
        keys = [f"{sql} as key_{place}" for place, sql in enumerate(groups or (), 1)]
        query = f"select {joined([*keys, f'{ended(aggregate)} as total'])} from {rows}"
        query += f" where {ended(where)}" if where else ""
        queries.append(
            query + (f" group by {joined(list(range(1, len(keys) + 1)))}" if keys else "")
        )
    places = range(1, len(ours[1] or ()) + 1)
    same = " and ".join(f"ours.key_{place} = theirs.key_{place}" for place in places)
    joining = (
        f"{join} ({queries[1]}) theirs on {same}" if same else f"cross join ({queries[1]}) theirs"
    )
    return f"({queries[0]}) ours {joining}"


def _row_counts(compare_model: Any, groups: Any, failures: str) -> list[Data]:
    """Becomes a metric, since `reconcile` is stricter than these tests.

    dbt-utils passes if either relation is empty, and ignores a group that only one of them has.
    """
    side = "count(*)", listed(groups) if groups else None, None
    both = _sides(side, _checked(compare_model), side, "join")
    sql = f"select coalesce(sum({failures}), 0) from {both}"
    return measured(
        sql if groups else f"{sql} where ours.total > 0 and theirs.total > 0", {"max": 0}
    )


@converts(f"{UTILS}equal_rowcount")
def equal_rowcount(on: Tested, compare_model: Any, group_by_columns: Any = None) -> list[Data]:
    return _row_counts(compare_model, group_by_columns, "abs(ours.total - theirs.total)")


@converts(f"{UTILS}fewer_rows_than")
def fewer_rows_than(on: Tested, compare_model: Any, group_by_columns: Any = None) -> list[Data]:
    excess = (
        "case when ours.total = theirs.total then 1 else greatest(ours.total - theirs.total, 0) end"
    )
    return _row_counts(compare_model, group_by_columns, excess)


def _reconciled(on: Tested, ours: str, theirs: str) -> Data | None:
    """The keys of a `reconcile` rule, if both expressions are counts.

    Other aggregates can be NULL, which the test reads as 0 and `reconcile` does not.
    """
    if ours.lower().replace(" ", "") == theirs.lower().replace(" ", "") == "count(*)":
        return {"of": "rows"}
    found = [re.fullmatch(r"(?i)count\(\s*distinct\s+(.+)\)", sql) for sql in (ours, theirs)]
    column, other = found[0] and on.column(found[0][1]), found[1] and _plain_name(found[1][1])
    if not column or not other:
        return None
    return {
        "of": "distinct",
        "field": column.name,
        "with_field": None if other == column.name else other,
    }


@converts("dbt_expectations.equal_expression", f"{EXPECT}table_aggregation_to_equal_other_table")
def equal_expression(
    on: Tested,
    expression: str,
    compare_model: Any = None,
    compare_expression: Any = None,
    group_by: Any = None,
    compare_group_by: Any = None,
    row_condition: Any = None,
    compare_row_condition: Any = None,
    tolerance: Any = 0,
    tolerance_percent: Any = None,
) -> list[Data]:
    ours, theirs = str(expression).strip(), str(compare_expression or expression).strip()
    their_rows, their_groups = compare_row_condition or row_condition, compare_group_by or group_by
    if len({len(listed(groups)) if groups else 0 for groups in (group_by, their_groups)}) > 1:
        raise UnconvertedError("its two lists of groups differ in length")
    is_plain = compare_model and not (group_by or tolerance_percent or on.is_counted)
    if is_plain and number(tolerance) is not None and (keys := _reconciled(on, ours, theirs)):
        filters = {"where": row_condition, "with_where": their_rows}
        limit = {"max_difference": number(tolerance) or None}
        return [
            {"check": "reconcile", "with": _relation(compare_model), **keys, **limit, **filters}
        ]
    other = _checked(compare_model) if compare_model else "{model}"
    both = _sides(
        (ours, group_by, row_condition), other, (theirs, their_groups, their_rows), "full join"
    )
    difference = "abs(coalesce(ours.total, 0) - coalesce(theirs.total, 0))"
    offends = f"{difference} > {tolerance}"
    if tolerance_percent:
        offends = f"{difference} / nullif(ours.total * 1.0, 0) > {tolerance_percent}"
    return measured(f"select count(*) from {both} where {offends}", {"max": 0})


@converts(
    f"{EXPECT}table_row_count_to_equal_other_table",
    f"{EXPECT}table_row_count_to_equal_other_table_times_factor",
)
def equal_row_count(
    on: Tested,
    compare_model: Any,
    group_by: Any = None,
    compare_group_by: Any = None,
    factor: Any = 1,
    row_condition: Any = None,
    compare_row_condition: Any = None,
) -> list[Data]:
    theirs = "count(*)" if factor == 1 else f"count(*) * {factor}"
    rest = group_by, compare_group_by, row_condition, compare_row_condition
    return equal_expression(on, "count(*)", compare_model, theirs, *rest)


@converts(f"{EXPECT}column_distinct_count_to_equal_other_table")
def equal_distinct_count(
    on: Tested,
    column_name: str,
    compare_model: Any = None,
    compare_column_name: Any = None,
    row_condition: Any = None,
    compare_row_condition: Any = None,
) -> list[Data]:
    ours, theirs = (
        f"count(distinct {name or column_name})" for name in (None, compare_column_name)
    )
    filters = row_condition, compare_row_condition
    return equal_expression(on, ours, compare_model, theirs, None, None, *filters)
