"""Runs the suite in a scratch project, and compares what the warehouse says with what it should."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from accord.dbt.plan.fingerprints import BUILD
from accord.dbt.plan.planner import Plan
from accord.dbt.project.project import DbtProject
from accord.diagnostics import problem
from accord.selfcheck.scratch import DbtRun, Scratch, scratch_project
from accord.selfcheck.suite import Expectation, cases
from accord.warehouses import adapters, warehouse

_BLOCKED = {f"blocked_{kind}": kind for kind in ("table", "view", "incremental")}
_BLOCKING = "schema: [{name: amount, type: integer, min: 0}]\nenforcement: {on_breach: block}\n"
_KEPT = "blocked, and the good row stayed"
_Rows = Mapping[str, Sequence[Sequence[Any]]]


@dataclass(frozen=True)
class CaseResult:
    check: str
    case: str
    mode: str
    """`separate`, `combined` or `block`. For the check `block`, the materialization."""
    rule: str
    expected: str
    found: str
    message: str

    @property
    def holds(self) -> bool:
        return self.found == self.expected


@dataclass(frozen=True)
class Trial:
    adapter: str
    target: str
    dbt: str
    schema: str
    findings: list[CaseResult]


def run_trial(project: DbtProject, progress: Callable[[str], None]) -> Trial:
    with scratch_project(project) as scratch:
        progress("Connecting")
        (target,) = scratch.dbt.answers("selfcheck_target", {})
        adapter = target["adapter"]
        if adapter not in adapters():
            known = ", ".join(adapters())
            raise problem(None, f"The suite has no types for {adapter}. It runs on {known}.")
        suite = cases()
        for case in suite:
            scratch.write(case.files(warehouse(adapter)))
        _write_blocked(scratch, amount=1)

        progress(f"Building in {scratch.schema}, with combined scans")
        runs = {"combined": (scratch.generate(adapter, "combined"), scratch.run("build"))}
        progress("Building again, with a test for each rule")
        plan = scratch.generate(adapter, "separate")
        runs["separate"] = plan, scratch.run("build", "--exclude", *_BLOCKED)
        progress("Loading bad rows into models that block")
        _write_blocked(scratch, amount=-1)
        plan = scratch.generate(adapter, "combined", "block")
        runs["block"] = plan, (bad_load := scratch.run("run"))

        progress("Reading the results, and dropping the schema")
        rows: dict[str, list[Sequence[Any]]] = defaultdict(list)
        for answer in scratch.dbt.answers("selfcheck_results", {"models": list(_BLOCKED)}):
            rows[answer["kind"]] += answer["rows"]

    expectations = [expectation for case in suite for expectation in case.expectations()]
    findings = [
        finding
        for scan, (plan, run) in runs.items()
        for finding in _rule_findings(expectations, scan, plan, run, rows)
    ]
    findings += _block_findings(runs["combined"][1], bad_load, rows)
    return Trial(**target, schema=scratch.schema, findings=findings)


def _write_blocked(scratch: Scratch, amount: int) -> None:
    for name, kind in _BLOCKED.items():
        sql = f"{{{{ config(materialized='{kind}') }}}} select cast({amount} as integer) as amount"
        scratch.write({f"models/{name}.sql": sql, f"contracts/{name}.yml": _BLOCKING})


def _outcome(status: str, failures: Any) -> str:
    return f"{status} {int(float(failures))}" if status in ("fail", "warn") else status


def _error(run: DbtRun, *names: str) -> str | None:
    results = (run.results.get(name, {}) for name in names)
    return next((str(r["message"]) for r in results if r.get("status") == "error"), None)


def _rule_findings(
    expectations: Sequence[Expectation], scan: str, plan: Plan, run: DbtRun, rows: _Rows
) -> Iterator[CaseResult]:
    checks = {
        (planned.contract.name, clause.position.line): check
        for planned in plan.contracts
        for check in planned.checks
        for clause in check.clauses
    }
    recorded = {
        name: (_outcome(status, failures), message)
        for invocation, name, status, failures, message, *_ in rows["results"]
        if invocation == run.invocation and name != BUILD
    }
    for expected in expectations:
        check = checks[expected.table, expected.line]
        assert check.rule is not None
        # A table that waits for a blocked one is not built at all.
        is_built = run.results.get(expected.table, {}).get("status") != "skipped"
        if scan == "block" and not (check.blocks and is_built):
            continue
        found, message = recorded.get(check.name, ("no result", "the history has no row for it"))
        own = run.results.get(check.name)
        if own and (told := _outcome(own["status"], own["failures"])) != found:
            found = f"{told} in dbt, {found} in the history"
        error = _error(run, expected.table, check.name, f"accord_{expected.table}__scan")
        yield CaseResult(
            check.rule.check,
            str(expected),
            scan,
            expected.rule,
            expected.outcome,
            found,
            error or message,
        )


def _block_findings(good_load: DbtRun, bad_load: DbtRun, rows: _Rows) -> Iterator[CaseResult]:
    blocked = {contract for *_, contract, reason in rows["results"] if reason == "blocked"}
    for name, kind in _BLOCKED.items():
        amounts = [int(float(amount)) for (amount,) in rows[name]]
        error = _error(good_load, name) or _error(bad_load, name) or ""
        if amounts != [1]:
            found = f"readers see the amounts {amounts}"
        else:
            found = _KEPT if name in blocked else "not stopped by the rule"
        yield CaseResult("block", name, kind, "min: 0", _KEPT, found, error)
