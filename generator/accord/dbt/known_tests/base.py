"""What a converter is given, and the pieces from which it makes rules."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeVar

from accord.contract.model import Column
from accord.contract.types import Family
from accord.formats.native.writer import Data, given
from accord.warehouses.base import UNSPECIFIED, Warehouse

UTILS, EXPECT = "dbt_utils.", "dbt_expectations.expect_"
Converter = Callable[..., list[Data]]
CONVERTERS: dict[str, Converter] = {}
"""The converters by their test's full name. Each takes a Tested, then the test's arguments."""
_C = TypeVar("_C", bound=Converter)
_OPERATORS = {"min": ">=", "exclusive_min": ">", "max": "<=", "exclusive_max": "<"}


class UnconvertedError(Exception):
    """Raised with the reason why no rule gives the same results as a test."""


def converts(*tests: str) -> Callable[[_C], _C]:
    def register(converter: _C) -> _C:
        CONVERTERS.update(dict.fromkeys(tests, converter))
        return converter

    return register


@dataclass(frozen=True)
class Tested:
    """The relation that a test is about."""

    columns: Mapping[str, Column]
    """By their names in lower case."""
    required: Collection[str] = ()
    """In lower case, the columns in which any NULL already fails the build."""
    reported_types: Mapping[str, str] | None = None
    """As dbt's adapter names them, if the warehouse was asked."""
    is_closed: bool | None = None
    """Whether its contract has `columns: closed`. None if it is open but the draft may close it."""
    time_zone: str | None = None
    """The var `dbt_date:time_zone`."""
    warehouse: Warehouse = UNSPECIFIED
    adapters: Collection[str] = ()
    """The adapters of all warehouses that the project runs on."""
    is_counted: bool = False
    """Whether `error_if` or `warn_if` makes the number of failures matter."""

    def column(self, sql: Any) -> Column | None:
        """The column that the SQL names, or None if the SQL is an expression."""
        found = re.fullmatch(r'(\w+)|"([^"]+)"|`([^`]+)`', str(sql).strip())
        if not found:
            return None
        name = found[1] or found[2] or found[3]
        if name.lower() not in self.columns:
            raise UnconvertedError(f"the relation has no column `{name}`")
        return self.columns[name.lower()]

    def of_family(self, sql: Any, *families: Family) -> Column | None:
        column = self.column(sql)
        return column if column and column.type.family in families else None

    def is_required(self, sql: Any) -> bool:
        column = self.column(sql)
        return column is not None and column.name.lower() in self.required

    def compares_alike(self, column: Column, bounds: Mapping[str, Any]) -> bool:
        """Whether a `range` rule and SQL's own comparison agree on every value of the column.

        They can differ on NaN, which a rule always refuses, and on a 4-byte float, whose rounding a
        rule allows for.
        """
        if column.type.family is not Family.FRACTIONAL:
            return column.type.family is Family.WHOLE
        is_decimal = column.type.kind == "decimal"
        holds_nan = not is_decimal or "postgres" in self.adapters
        if holds_nan and not bounds.keys() & {"max", "exclusive_max"}:
            return False
        is_whole = all(isinstance(bound, int) for bound in bounds.values())
        return is_decimal or column.type.kind == "double" or is_whole

    def quoted(self, names: Any, quote: bool) -> list[str]:
        mark = "`" if self.warehouse.adapter in ("bigquery", "spark", "databricks") else '"'
        return [f"{mark}{name}{mark}" if quote else str(name) for name in listed(names)]

    def refuse_counting(self) -> None:
        if self.is_counted:
            raise UnconvertedError(
                "its `error_if` or `warn_if` needs a count of failures that no rule gives"
            )


def listed(value: Any) -> list[Any]:
    if not isinstance(value, list) or not value:
        raise UnconvertedError(f"it has `{value}` where a list belongs")
    return value


def joined(parts: Iterable[Any] | None) -> str:
    return ", ".join(map(str, listed(parts))) if parts else ""


def number(value: Any) -> int | float | None:
    """None unless the value is a number, as it is or as SQL."""
    if not re.fullmatch(r"-?\d{1,30}(\.\d+)?", text := str(value).strip()):
        return None
    exact = Decimal(text)
    if exact == exact.to_integral_value():
        return int(exact)
    return float(exact) if Decimal(repr(float(exact))) == exact else None


def bounds(min_value: Any, max_value: Any, strictly: bool) -> Data:
    prefix = "exclusive_" if strictly else ""
    if not (stated := given({f"{prefix}min": min_value, f"{prefix}max": max_value})):
        raise UnconvertedError("it has neither `min_value` nor `max_value`")
    return stated


def as_numbers(stated: Data) -> Data | None:
    numbers = {name: number(value) for name, value in stated.items()}
    return None if None in numbers.values() else numbers


def within(sql: str, stated: Data) -> str:
    return " and ".join(f"{sql} {_OPERATORS[name]} {value}" for name, value in stated.items())


def literals(values: Any, quote: bool) -> list[str]:
    return [f"'{value}'" if quote else str(value) for value in listed(values)]


def grouped(sql: Any) -> str:
    """The SQL in brackets, unless it is a single name."""
    text = str(sql).strip()
    return text if re.fullmatch(r'\w+|"[^"]+"', text) else f"({ended(text)})"


def ended(sql: Any) -> str:
    """Adds a line break if the SQL ends in a `--` comment, so that more SQL can follow."""
    text = str(sql).strip()
    return f"{text}\n" if "--" in text.rpartition("\n")[2] else text


def all_of(*conditions: Any) -> str | None:
    stated = [str(condition).strip() for condition in conditions if condition]
    return " and ".join(map(grouped, stated)) if len(stated) > 1 else next(iter(stated), None)


def each_row(condition: str, where: Any = None) -> list[Data]:
    return [{"check": "expression", "sql": condition.strip(), "where": where}]


def measured(sql: str, limits: Data, where: Any = None) -> list[Data]:
    return [{"check": "metric", "sql": sql, **limits, "where": where}]


def none_of(query: str, where: Any = None) -> list[Data]:
    """A rule that the query gives no rows. Each row stands for one failure of dbt's test."""
    return measured(f"select count(*) from ({query}) failures", {"max": 0}, where)


def each_group(condition: str, group_by: Any, where: Any = None) -> list[Data]:
    """A rule that no group makes the condition false. Without `group_by`, there is one group."""
    groups = f" group by {joined(group_by)}" if group_by else ""
    verdicts = f"select ({ended(condition)}) as is_kept from {{model}}{groups}"
    return measured(
        f"select count(*) from ({verdicts}) verdicts where not is_kept", {"max": 0}, where
    )
