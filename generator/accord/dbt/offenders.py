"""Asks the warehouse for the rows that break a contract's rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from accord.dbt.plan.planner import ContractPlan
from accord.dbt.project.compiled import compile_nodes
from accord.dbt.project.process import FAILED, Dbt
from accord.diagnostics import InputError, problem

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


@dataclass(frozen=True)
class Request:
    names: Sequence[str]
    """Of the tests. With none, every rule that is broken."""
    limit: int
    reveal: bool
    only_sql: bool
    from_query: bool
    """Whether to run the model's query, since its rows were never stored."""


def offences(plan: ContractPlan, request: Request, dbt: Dbt) -> Iterator[Offence]:
    """dbt logs all that it prints, and a warehouse's error can quote a value."""
    with TemporaryDirectory(prefix="accord-logs-") as logs:
        try:
            yield from _offences(plan, request, replace(dbt, log_folder=Path(logs)))
        except InputError as error:
            has_secrets = any(c.is_sensitive for c in plan.contract.columns) or any(
                check.is_private for check in plan.checks
            )
            if request.reveal or not (
                has_secrets and error.diagnostics[0].message.startswith(FAILED)
            ):
                raise
            message = "The query failed, and its error could quote a sensitive value."
            raise problem(None, f"{message} To see the error, give --reveal.") from None


def _offences(plan: ContractPlan, request: Request, dbt: Dbt) -> Iterator[Offence]:
    assert plan.relation
    contract, node_id = plan.contract, plan.relation.node_id
    checks = {c.name: c for c in plan.checks if not request.names or c.name in request.names}
    key = [column.name.lower() for column in contract.columns if column.primary_key]
    arguments = {
        "node_id": node_id,
        "query": compile_nodes(dbt, [node_id])[node_id] if request.from_query else None,
        "limit": request.limit,
        "masked": [
            c.name.lower() for c in contract.columns if c.is_sensitive and not request.reveal
        ],
        "stated": [column.name.lower() for column in contract.columns],
        "key": key,
        "only_broken": not request.names,
        "only_sql": request.only_sql,
    }
    entries = [plan.entry_of(check) for check in checks.values()]
    for entry in entries if request.reveal else ():
        entry.pop("private", None)
    by_rows = defaultdict(list)
    for entry in entries:
        by_rows[entry.get("rows_from")].append(entry)
    for batch in (
        {"entries": alike[start : start + _BATCH]}
        for alike in by_rows.values()
        for start in range(0, len(alike), _BATCH)
    ):
        for answer in dbt.answers("accord.offending_rows", arguments | batch):
            check = checks[answer.pop("name")]
            first = [
                *key,
                *(c.path[0].lower() for c in (check.rule.columns if check.rule else ())),
            ]
            rows = [_row(answer["columns"], values, first) for values in answer.pop("rows")]
            del answer["columns"]
            yield Offence(check.id, rows=rows, **answer)


def _row(names: list[str], values: list[list[str] | None], first: list[str]) -> dict[str, Any]:
    cells = (cell and _KINDS.get(cell[0], str)(cell[1]) for cell in values)
    places = {name: place for place, name in reversed(list(enumerate(first)))}
    return dict(
        sorted(
            zip(names, cells, strict=True), key=lambda pair: places.get(pair[0].lower(), len(first))
        )
    )
