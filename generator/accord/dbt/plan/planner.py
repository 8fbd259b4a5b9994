"""Plans a whole project. Nothing is written here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from accord.contract.model import RESOURCE_KINDS, Clause, Contract
from accord.dbt.plan.access import refuse_private_parents, write_access
from accord.dbt.plan.arguments import argument
from accord.dbt.plan.block import write_audit, write_block
from accord.dbt.plan.check import Check, checks_on
from accord.dbt.plan.checks import Checks
from accord.dbt.plan.conditions import warn_of_unknown_columns
from accord.dbt.plan.constraints import held_by_types, write_constraints
from accord.dbt.plan.defeats import warn_of_stricter_twins
from accord.dbt.plan.documentation import write_documentation, write_grants
from accord.dbt.plan.entry import Entry, quarantine_name
from accord.dbt.plan.fingerprints import BUILD, fingerprints
from accord.dbt.plan.ledger import DOCS, Ledger
from accord.dbt.plan.lineage import Lineage
from accord.dbt.plan.majors import declare_version, keep_others_tests_off
from accord.dbt.plan.new_rows import write_new_rows
from accord.dbt.plan.overrides import overrides_file
from accord.dbt.plan.packages import refuse_what_needs_yaml, write_test_files
from accord.dbt.plan.parents import other_parents, write_waits
from accord.dbt.plan.quarantine import quarantine_facts, write_quarantine
from accord.dbt.plan.relations import Relation, Relations
from accord.dbt.plan.shared_yaml import LACKS
from accord.dbt.plan.stamp import write_stamp
from accord.dbt.plan.stored_table import write_stored_table
from accord.dbt.plan.structure import write_structure
from accord.dbt.plan.tests import TestWriter, write_shared_pass
from accord.dbt.plan.yaml_format import package_guard
from accord.dbt.project.project import DbtProject
from accord.dbt.project.resources import Inventory
from accord.dbt.project.settings import Settings, read_settings, recorded
from accord.dbt.project.writing import FileChange
from accord.diagnostics import Report
from accord.formats.files import read_contracts
from accord.formats.folders import find_files
from accord.warehouses.base import UNSPECIFIED, Warehouse


@dataclass
class ContractPlan:
    contract: Contract
    relation: Relation | None = None
    ledger: Ledger = field(default_factory=Ledger)
    tests: int = 0
    outside_tests: dict[str, Any] | None = None
    """The facts about the tests on a package's resource, which has no YAML to hold them."""
    checks: list[Check] = field(default_factory=list)
    fingerprints: dict[str, str] = field(default_factory=dict)
    models: dict[Path, str] = field(default_factory=dict)
    """Whole files: quarantine's models, and the tests on a package's resource."""
    entry: Entry | None = None
    """None in a `brief` plan."""

    def on(self, target: str) -> ContractPlan:
        """The plan with its checks as they apply on a dbt target."""
        if target not in self.contract.named_targets:
            return self
        checks = checks_on(target, self.checks)
        fingerprints = self.fingerprints | {check.name: str(check.fingerprint) for check in checks}
        return replace(self, checks=checks, fingerprints=fingerprints)

    def entry_of(self, check: Check) -> dict[str, Any]:
        """The check as an entry for the macros."""
        assert self.entry
        return dict(argument(check.as_entry(self.entry)))

    @property
    def blocks(self) -> bool:
        return self.entry is not None and self.entry.setting("on_breach") == "block"

    @property
    def can_stop_builds(self) -> bool:
        return self.blocks or BUILD in self.fingerprints


@dataclass
class Plan:
    project: DbtProject
    contracts: list[ContractPlan]
    inventory: Inventory
    settings: Settings | None
    """None when no contract is in force."""
    overrides: dict[Path, str]

    def whole_files(self) -> dict[Path, str]:
        models = {path: sql for plan in self.contracts for path, sql in plan.models.items()}
        return models | self.overrides | (package_guard(self.project) if self.settings else {})

    def changes(self) -> list[FileChange]:
        """The files that are out of date."""
        report, changes = Report(), []
        for file in self.inventory.files.values():
            with report.collecting():
                if (content := file.rendered()) != file.content:
                    changes.append(FileChange(file.path, file.content, content))
        report.stop_on_errors()
        models = self.whole_files()
        for path in sorted(models.keys() | self.inventory.generated_files):
            old = path.read_bytes() if path.exists() else None
            new = models[path].encode() if path in models else None
            if new != (old and old.replace(b"\r\n", b"\n")):
                changes.append(FileChange(path, old, new))
        return changes

    def settings_changes(self) -> list[FileChange]:
        change = recorded(self.project, self.settings)
        return [change] if change.new != change.old else []


def check_project(project: DbtProject, report: Report) -> list[Contract]:
    """Finds the errors that `generate` would.

    Without a profile, it leaves out the errors that depend on the warehouse.
    """
    settings = read_settings(project.root).completed(project, ())
    plan = _plan(project, settings, [] if settings.adapter else [UNSPECIFIED], report, brief=True)
    return [planned.contract for planned in plan.contracts]


def plan_for_reading(project: DbtProject, report: Report) -> list[ContractPlan]:
    """Plans that are only shown. Without a profile, they are made for no particular warehouse."""
    settings = read_settings(project.root).completed(project, ())
    stand_in = [] if settings.adapter else [UNSPECIFIED]
    return _plan(project, settings, stand_in, report, brief=False).contracts


def plan_project(
    project: DbtProject, report: Report, adapters: tuple[str, ...] = (), brief: bool = False
) -> Plan:
    """Raises with every error that it finds. A `brief` plan serves only to write files."""
    return _plan(
        project, read_settings(project.root).completed(project, adapters), [], report, brief
    )


def plan_contracts(
    relations: Relations, contracts: Sequence[Contract], settings: Settings, report: Report
) -> list[ContractPlan]:
    """Plans only the given contracts. Errors go into the report, and are not raised."""
    plans = [ContractPlan(c, relations.relation_of(c)) for c in contracts]
    if plans:
        with report.collecting():
            project = relations.inventory.project
            warehouses = settings.warehouses(project, report) if settings.adapter else [UNSPECIFIED]
            _plan_contracts(plans, _lineage(relations, settings), settings, warehouses, report)
    return plans


def _plan(
    project: DbtProject, settings: Settings, stand_in: list[Warehouse], report: Report, brief: bool
) -> Plan:
    files = find_files(settings.contract_folders(project.root))
    contracts = read_contracts(files, report, project.root)
    all_read = not report.errors
    for contract in contracts:
        settings.check_targets(contract, report)
    inventory = Inventory(project, report, frozenset(files))
    relations = Relations(inventory, contracts, report, all_read)
    plans = [ContractPlan(c, relations.relation_of(c), Ledger(brief)) for c in contracts]
    overrides = {}
    with report.collecting():
        warehouses = stand_in or (
            settings.warehouses(project, report) if relations.contracts else []
        )
        lineage = _lineage(relations, settings)
        audited, relaxes = _plan_contracts(plans, lineage, settings, warehouses, report)
        outside = {
            p.relation.node_id: p.outside_tests for p in plans if p.relation and p.outside_tests
        }
        if audited or relaxes or outside:
            overrides = overrides_file(project, lineage.macros, audited, relaxes, outside, report)
    closed = [(plan.contract, _is_closed(plan, settings)) for plan in plans]
    warn_of_unknown_columns(closed, lambda: inventory, report)
    report.stop_on_errors()
    return Plan(project, plans, inventory, settings if relations.contracts else None, overrides)


def _is_closed(plan: ContractPlan, settings: Settings) -> bool:
    is_model = plan.relation is not None and plan.relation.resource.kind == "model"
    return bool(settings.enforcement_of(plan.contract, is_model)["columns"] == "closed")


def _lineage(relations: Relations, settings: Settings) -> Lineage:
    """The project's lineage, including the models that quarantine is about to write."""
    lineage = Lineage(relations)
    for relation in relations.contracts:
        if name := quarantine_name(relation, relations, settings):
            lineage.add(f"{name}_valid", f"{name}_rejected")
            lineage.add(f"{name}_rejected", relation.resource.name)
    return lineage


def _plan_contracts(
    plans: Sequence[ContractPlan],
    lineage: Lineage,
    settings: Settings,
    warehouses: Sequence[Warehouse],
    report: Report,
) -> tuple[set[Any], bool]:
    """Returns the audited models' materializations, and whether any constraint can be relaxed."""
    test_names: set[str] = set()
    audited, relaxes = set(), False
    for plan in sorted(plans, key=lambda plan: (plan.contract.name, plan.contract.major or 0)):
        contract, relation = plan.contract, plan.relation
        if relation is None and contract.expects:
            how = f"Given the file of `{contract.expects.contract}`, checks that it promises this."
            plan.ledger.enforced(_all_clauses(contract), "accord lint", how)
        elif relation is None:
            state = f"is {contract.status.value}" if contract.columns else "lists no column"
            reason = f"The contract {state}, so it generates nothing."
            plan.ledger.not_enforced(_all_clauses(contract), reason)
        elif relation.config.get("enabled").value is False:
            plan.ledger.not_enforced(_all_clauses(contract), f"The {relation.label} is disabled.")
        else:
            entry = Entry(contract, relation, lineage, settings, warehouses, plan.ledger)
            checks = Checks(entry, test_names)
            with report.collecting():
                _write(plan, entry, checks, report)
            audited |= entry.audited
            relaxes |= bool(entry.relaxed)
            if not plan.ledger.only_gaps:
                plan.checks, plan.entry = checks.listed, entry
    return audited, relaxes


def _write(plan: ContractPlan, entry: Entry, checks: Checks, report: Report) -> None:
    declare_version(entry)
    if entry.is_outside:
        refuse_what_needs_yaml(entry)
    model_contract, constraints = False, {}
    with report.collecting():
        model_contract = write_structure(entry, checks, report)
        constraints = write_constraints(entry, model_contract)
        write_stored_table(entry, checks, model_contract, constraints)
    checks.add_rules(report, held_by_types(entry) if model_contract else ())
    warn_of_stricter_twins(entry, report)
    write_access(entry, report)
    refuse_private_parents(entry, checks.listed, report)
    write_waits(entry, checks.listed, report)
    new_rows = write_new_rows(entry, checks.listed)
    if entry.setting("on_breach") == "block":
        write_block(entry, checks.listed)
    write_audit(entry, checks.listed)
    if entry.setting("on_breach") == "quarantine":
        plan.models = write_quarantine(entry, checks, report)
    plan.fingerprints = fingerprints(entry, checks.listed, model_contract, constraints)
    stamp = write_stamp(entry, checks.listed)
    for_macros: dict[str, Any] = {"new_rows": new_rows, "quarantine": quarantine_facts(entry)}
    for_macros["apart_on"] = list(entry.contract.named_targets) if entry.kind == "source" else None
    others = (parent.relation for check in checks.listed for parent in other_parents(entry, check))
    # At run time, a test may be missing if the target disables a relation in `reads`. Other
    # projects' models are not listed, so that the run stops if one of them has gone.
    reads = [other.node_id for other in others if not other.is_elsewhere]
    if entry.is_outside:
        files = write_test_files(entry, checks, for_macros)
        plan.models, plan.tests = plan.models | files, len(files)
        plan.outside_tests = {"contract": entry.contract.name, "tests": len(files), "reads": reads}
    else:
        tests = TestWriter(entry)
        tests.write(checks)
        plan.tests = tests.count
        write_shared_pass(entry, tests.count)
        for_macros |= {
            "tests": tests.count + len(tests.own_tests) or None,
            "tests_off": dict(tests.switched_off),
            "relaxed": entry.relaxed,
            "reads": reads,
            "own_tests": tests.own_tests,
            "stamp": stamp,
            LACKS: keep_others_tests_off(entry, report),
        }
        write_documentation(entry, plan.fingerprints.get(BUILD), for_macros)
        write_grants(entry)
    _account_for_the_rest(entry)


def _account_for_the_rest(entry: Entry) -> None:
    contract, ledger = entry.contract, entry.ledger
    for key in (*RESOURCE_KINDS, "relation", "model_version", "package"):
        ledger.enforced(entry.clause(key), "accord generate", f"Covers the {entry.relation.label}.")
    ledger.enforced(entry.clause("dbt"), "accord generate", "Passed to its tests.")
    ledger.enforced(entry.clause("targets"), "dbt build", "Each rule says what differs.")
    ledger.enforced(entry.clause("expects"), "accord lint", "Compares it with the producer's file.")
    if entry.setting("on_breach") == "fail":
        stops = "A breach fails the build, and dbt skips what is downstream."
        ledger.enforced(entry.clause("enforcement.on_breach"), "dbt build", stops)
    if entry.setting("on_breach") != "quarantine":
        reason = "It applies only with `on_breach: quarantine`."
        for key in ("max_rejected", "quarantine_schema", "unfiltered_readers"):
            ledger.not_enforced(entry.clause(f"enforcement.{key}"), reason)
    for key in contract.positions.keys() - contract.documentation.keys():
        if key.startswith("changes."):
            by = DOCS if key == "changes.communication_channel" else "accord diff"
            ledger.enforced(entry.clause(key), by)


def _all_clauses(contract: Contract) -> list[Clause]:
    clauses = [Clause(key, position) for key, position in contract.positions.items()]
    clauses += [Clause(f"schema.{c.label}", c.position) for c in contract.all_columns]
    return clauses + [clause for rule in contract.rules for clause in rule.clauses]
