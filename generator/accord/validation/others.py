"""The other relations that rules read: parents, and the previous load."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from accord.contract.model import Column, Contract, Reference, Rule
from accord.diagnostics import suggest
from accord.rules.base import NotEnforcedError, kind_of
from accord.rules.reading import columns_read, found_in, relations_in_sql, relations_read
from accord.validation.columns import folded
from accord.validation.database import Database
from accord.validation.dataset import FAULT, FILE, RECORD, Dataset
from accord.validation.inferring import with_types
from accord.validation.results import refusal
from accord.validation.sources.part import Reading


@dataclass(frozen=True)
class Relation:
    """The parts of dbt's Relation that the macros use."""

    sql: str
    identifier: str

    def render(self) -> str:
        return self.sql

    __str__ = render


def is_itself(reference: Reference, contract: Contract) -> bool:
    return reference.name in (contract.name, contract.resource and contract.resource.name)


def read_parents(contract: Contract, given: Mapping[str, Any], reading: Reading) -> dict[str, str]:
    """A view for each parent. A compared column is read with its type in this contract."""
    wanted: dict[str, dict[str, Column]] = {}
    exact: set[str] = set()
    for rule in contract.rules:
        kind, own = kind_of(rule), rule.parameters.stated()
        compared = kind.compared_columns(rule)
        read = [replace(column, path=(other.name,), optional=False) for column, other in compared]
        for reference in relations_read(rule):
            wanted.setdefault(reference.name, {})
        for reference in found_in(own, Reference):
            wanted[reference.name] |= {folded(c.name): c for c in read or own.get("group_by", ())}
            exact |= {reference.name} if compared and not kind.parent_key() else set()
    queried = {named.name for rule in contract.rules for named in relations_in_sql(rule).values()}
    views = {}
    for name, data in given.items():
        if name not in wanted:
            raise refusal(None, f"No rule reads a parent called `{name}`. {suggest(name, wanted)}")
        typed = reading._replace(columns=list(wanted[name].values()), parent=name)
        title = f"The parent `{name}`"
        dataset = _whole(data, typed, title)
        if name in exact:
            _refuse_mistyped(dataset, reading.database, title)
        views[name] = with_types(dataset, reading.database) if name in queried else dataset.plain
    return views


def _refuse_mistyped(dataset: Dataset, database: Database, title: str) -> None:
    """Refuses a value of another type, which would be read as NULL and so change a sum."""
    for path, flag in dataset.flags.items():
        first = f"select {FILE}, {RECORD} from {dataset.rows} where {flag} limit 1"
        for file, record in database.query(first).rows:
            problem = f"its {path[0]} in record {record} does not have this contract's type"
            raise refusal(file, f"{title} can't serve, since {problem}.")


def _whole(data: Any, reading: Reading, title: str) -> Dataset:
    """Reads a parent or a previous load, and refuses it if a column or a row can't be read.

    Such a fault would silently change the results for the data that is being checked.
    """
    dataset = Dataset(data, reading)
    absent = [f"column {c.name} is missing" for c in reading.columns if not dataset.has(c)]
    for problem in (*dataset.schema_problems(is_closed=False), *absent):
        raise refusal(dataset.parts[0].name, f"{title} can't serve, since {problem}.")
    unread = f"select {FILE}, {RECORD}, {FAULT} from {dataset.everything} where {FAULT} is not null"
    for file, record, fault in reading.database.query(f"{unread} limit 1").rows:
        raise refusal(file, f"{title} can't serve, since record {record} is unreadable: {fault}.")
    return dataset


class Others:
    def __init__(
        self,
        contract: Contract,
        own: Dataset,
        parents: Mapping[str, Any],
        previous: Any,
        reading: Reading,
    ) -> None:
        self._contract, self._own = contract, own
        self._parents = read_parents(contract, parents, reading)
        self._previous = None
        if previous is not None:
            rules = (rule for rule in contract.rules if kind_of(rule).needs_history)
            read = {column.name for rule in rules for column in columns_read(rule, contract)}
            columns = [replace(c, optional=c.name not in read) for c in reading.columns]
            typed = reading._replace(columns=columns)
            self._previous = _whole(previous, typed, "The previous data").plain

    def parent(self, reference: Reference) -> Relation:
        name = reference.name
        if name not in self._parents and not is_itself(reference, self._contract):
            raise NotEnforcedError(f"It needs the rows of {name}. Give --parent {name}=FILE.")
        return Relation(self._parents.get(name, self._own.plain), name)

    def baseline(self, rule: Rule) -> dict[str, Any]:
        """The previous load stands in for the history."""
        kind = kind_of(rule)
        if not kind.needs_history:
            return {}
        if "deviations" in kind.stated():
            raise NotEnforcedError("`deviations` needs three earlier runs. Give the rule `per`.")
        if self._previous is None:
            earlier = "load" if rule.check == "drift" else "count"
            raise NotEnforcedError(
                f"It needs an earlier {earlier}. Give `validate` --previous FILE."
            )
        if relations_in_sql(rule):
            raise NotEnforcedError(
                "Its `where` reads another relation, whose earlier rows are unknown."
            )
        where = f"where {rule.where.rstrip('; ')}\n" if rule.where else ""
        rows = f"(select * from {self._previous} {where})"
        return {"baseline": {"relation": Relation(rows, "the previous data")}, "season": None}
