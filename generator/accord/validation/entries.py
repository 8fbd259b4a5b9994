"""A contract's rules as entries for the macros, as `accord generate` lists them for a scan."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from accord.contract.model import ARRAY_ITEM, Column, Contract, Rule, Severity
from accord.diagnostics import InputError
from accord.formats.native.writer import plain
from accord.rules.base import NotEnforcedError, kind_of
from accord.rules.reading import calls_of, columns_read
from accord.validation.columns import type_rule
from accord.validation.database import identifier
from accord.validation.dataset import Dataset
from accord.validation.others import Others
from accord.warehouses.duckdb import WAREHOUSE


@dataclass(frozen=True)
class Check:
    id: str
    entry: Mapping[str, Any]
    column: Column | None
    rule: Rule | None = None
    """None for a column's type."""

    @property
    def is_about_one_row(self) -> bool:
        kind = kind_of(self.rule) if self.rule else None
        return kind is None or (kind.counts_rows and kind.judges_rows_alone)

    @property
    def sees_every_column(self) -> bool:
        """Whether the check's SQL may read every column, and so must not get Accord's own ones."""
        return self.entry["test"] == "metric" or "*" in self.entry.get("sql", "")


def type_check(column: Column, flag: str) -> Check:
    entry = {"name": type_rule(column), "test": "expression", "sql": f"not {flag}"}
    return Check(type_rule(column), entry, column)


def checks_of(rule: Rule, contract: Contract, data: Dataset, others: Others) -> Iterator[Check]:
    """Raises NotEnforcedError for a rule that can't be checked here."""
    kind = kind_of(rule)
    if kind.checked_by:
        raise NotEnforcedError(f"Only `{kind.checked_by}` checks it.")
    if any(ARRAY_ITEM in column.path for column in rule.columns) and not kind.reaches_items:
        raise NotEnforcedError("This rule can't look inside an array.")
    try:
        kind.check_warehouse(rule, WAREHOUSE)
    except InputError as error:
        raise NotEnforcedError(error.diagnostics[0].message) from None
    column = rule.columns[0] if len(rule.columns) == 1 else None
    filters = [rule.where] if rule.where else []
    if column and kind.requires_value and (flag := data.flags.get(column.path)):
        # A value of another type is NULL here, but is not missing.
        filters = [*(f"({_bare(where)}\n)" for where in filters), f"{flag} is not true"]
    shared = {
        "column_name": column and _column_sql(column),
        "row_filter": " and ".join(filters),
        "tolerance": rule.tolerance and plain(rule.tolerance),
        "monitor": rule.severity is Severity.MONITOR,
        "needs": [c.name for c in columns_read(rule, contract, False)],
        "if_present": [c.name for c in columns_read(rule, contract) if c.optional],
    }
    for call in calls_of(rule, contract):
        entry = {key: value for key, value in shared.items() if value}
        entry |= {"name": rule.id + call.suffix, "test": call.name}
        spelled = call.spelled(_column_sql, others.parent, lambda _, name: identifier(name), plain)
        entry |= {**spelled.arguments, **others.baseline(rule)}
        if call.only_warns or rule.severity is Severity.WARN:
            entry["severity"] = "warn"
        yield Check(rule.id + call.suffix, entry, column, rule)


def _bare(where: str) -> str:
    return where.rstrip("; \n")


def _column_sql(column: Column) -> str:
    return "".join(n if n == ARRAY_ITEM else f".{identifier(n)}" for n in column.path)[1:]
