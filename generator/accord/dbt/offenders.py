"""Asks the warehouse for the rows that break a contract's rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from accord.dbt.plan.check import Check
from accord.dbt.plan.parents import other_parents
from accord.dbt.plan.planner import ContractPlan
from accord.dbt.project.compiled import compile_nodes
from accord.dbt.project.process import FAILED, Dbt
from accord.diagnostics import InputError, problem
from accord.rules.base import Listing, kind_of
from accord.rules.reading import columns_read

_BATCH = 150
_KINDS: dict[str, Any] = {"number": Decimal, "boolean": lambda text: text.lower() == "true"}


@dataclass(frozen=True)
class Offence:
    id: str
    status: str | None
    message: str | None
    limit: str | None
    measured: str | None
    baseline: str | None
    sql: str
    rows: list[dict[str, Any]]
    counts_rows: bool
    telling: Sequence[str] = ()
    """The columns to show first, in lower case: the key and the rule's own. Empty means all."""


@dataclass(frozen=True)
class RowsRequest:
    names: Sequence[str]
    """The names of the tests. If there are none, every breached rule is shown."""
    limit: int
    reveal: bool
    only_sql: bool
    from_query: bool
    """Whether to run the model's query, since its rows were never stored."""


def offences(plan: ContractPlan, request: RowsRequest, dbt: Dbt) -> Iterator[Offence]:
    """Each rule's offending rows.

    dbt's log goes to a temporary folder, and a warehouse's error is withheld, since both could hold
    a sensitive value.
    """
    if request.reveal and dbt.is_remote:
        if not request.only_sql:
            message = "--reveal would leave sensitive values in the dbt platform's logs."
            raise problem(None, f"{message} Give --sql, and run that query in your warehouse.")
        # The printed query hides nothing anyway, and a measured value must stay out of those logs.
        request = replace(request, reveal=False)
    with TemporaryDirectory(prefix="accord-logs-") as logs:
        try:
            yield from _offences(plan, request, replace(dbt, log_folder=Path(logs)))
        except InputError as error:
            listings = filter(None, (_own_listing(plan, check) for check in plan.checks))
            has_secrets = (
                any(column.is_sensitive for column in plan.contract.columns)
                or any(check.is_private for check in plan.checks)
                or any(listing.masked for listing in listings)
            )
            if request.reveal or not (
                has_secrets and error.diagnostics[0].message.startswith(FAILED)
            ):
                raise
            message = "The query failed, and its error could quote a sensitive value."
            raise problem(None, f"{message} To see the error, give --reveal.") from None


def _offences(plan: ContractPlan, request: RowsRequest, dbt: Dbt) -> Iterator[Offence]:
    assert plan.relation
    contract, node_id = plan.contract, plan.relation.node_id
    checks = {c.name: c for c in plan.checks if not request.names or c.name in request.names}
    whole_rows = Listing(
        tuple(column.name.lower() for column in contract.columns if column.primary_key),
        tuple(column.name.lower() for column in contract.columns if column.is_sensitive),
    )
    arguments = {
        "node_id": node_id,
        "query": compile_nodes(dbt, [node_id])[node_id] if request.from_query else None,
        "limit": request.limit,
        "stated": [column.name.lower() for column in contract.columns],
        "only_broken": not request.names,
        "only_sql": request.only_sql,
    }
    alike: dict[str | None, list[dict[str, Any]]] = defaultdict(list)
    queries = _ephemeral_queries(plan, checks.values(), dbt)
    listings = {name: _own_listing(plan, check) for name, check in checks.items()}
    for check in checks.values():
        entry = _with_queries(plan.entry_of(check), queries)
        if request.reveal:
            entry.pop("private", None)
        alike[entry.get("rows_from")].append(entry)
    for entries in (e[n : n + _BATCH] for e in alike.values() for n in range(0, len(e), _BATCH)):
        shown = {entry["name"]: listings[entry["name"]] or whole_rows for entry in entries}
        batch = {
            "entries": entries,
            "listings": {
                name: {"key": key, "masked": () if request.reveal else masked}
                for name, (key, masked) in shown.items()
            },
        }
        for answer in dbt.answers("accord.offending_rows", arguments | batch):
            check, names = checks[answer.pop("name")], answer.pop("columns")
            read = columns_read(check.rule, contract) if check.rule else []
            first = [*whole_rows.key, *(column.name.lower() for column in read)]
            first = first if read and answer["counts_rows"] and not listings[check.name] else []
            rows = [_row(names, values, first) for values in answer.pop("rows")]
            yield Offence(check.id, rows=rows, telling=first, **answer)


def _ephemeral_queries(plan: ContractPlan, checks: Iterable[Check], dbt: Dbt) -> dict[str, Any]:
    """An operation can't ref() an ephemeral model, so its SQL takes the place of that call."""
    assert plan.entry
    parents = [p for check in checks for p in other_parents(plan.entry, check) if p.is_ephemeral]
    sql = compile_nodes(dbt, sorted({p.relation.node_id for p in parents})) if parents else {}
    return {
        p.call: {"candidate": f"(\n{sql[p.relation.node_id]}\n) accord_other", "name": p.name}
        for p in parents
    }


def _with_queries(entry: Mapping[str, Any], queries: Mapping[str, Any]) -> dict[str, Any]:
    found = {}
    for key, value in entry.items():
        if isinstance(value, Mapping):
            found[key] = _with_queries(value, queries)
        else:
            found[key] = queries.get(value, value) if isinstance(value, str) else value
    return found


def _own_listing(plan: ContractPlan, check: Check) -> Listing | None:
    assert plan.entry
    if not check.rule:
        return None
    secret = plan.entry.relations.secret_from(check.rule, plan.contract)
    return kind_of(check.rule).own_listing(check.rule, secret)


def _row(names: list[str], values: list[list[str] | None], first: list[str]) -> dict[str, Any]:
    cells = (cell and _KINDS.get(cell[0], str)(cell[1]) for cell in values)
    places = {name: place for place, name in reversed(list(enumerate(first)))}
    return dict(
        sorted(
            zip(names, cells, strict=True), key=lambda pair: places.get(pair[0].lower(), len(first))
        )
    )
