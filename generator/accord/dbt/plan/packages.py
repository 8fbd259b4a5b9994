"""A contract on a resource of an installed package, whose tests must be files of their own."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from accord.contract.model import Clause
from accord.dbt.plan.arguments import Jinja
from accord.dbt.plan.calls import call
from accord.dbt.plan.check import Check
from accord.dbt.plan.checks import Checks
from accord.dbt.plan.entry import Entry
from accord.dbt.plan.parents import waits_for
from accord.dbt.plan.pins import pinned_config
from accord.dbt.plan.tests import SCAN_CONFIG, scan_rules, with_dbt_config
from accord.dbt.plan.yaml_format import YAML_FORMAT
from accord.dbt.project.resources import GENERATED_MODEL
from accord.diagnostics import problem
from accord.formats.native.writer import given

OUTSIDE = "dbt lets no project add YAML to a package's resource"


def refuse_what_needs_yaml(entry: Entry) -> None:
    package = entry.relation.resource.project.name
    if entry.setting("on_breach") == "block":
        raise problem(
            entry.place_of_setting("on_breach"),
            f"`block` needs a hook, and {OUTSIDE}. "
            f"Give {entry.contract.name} `on_breach: fail` or `quarantine`.",
        )
    if entry.materialized == "ephemeral":
        message = (
            f"Accord can't check a package's ephemeral model. Give {entry.relation.name} "
            f"`+materialized: view` under `models: {package}` in dbt_project.yml."
        )
        raise problem(entry.contract.position, message)


def write_test_files(entry: Entry, checks: Checks, for_macros: dict[str, Any]) -> dict[Path, str]:
    contract, root = entry.contract, entry.relations.inventory.project
    # A check that reads a second relation gets its own test. When a test with two parents fails,
    # dbt does not skip the models that depend on only one of them.
    alone = [c for c in checks.listed if c.parents or c.rows_from or (c.rule and c.rule.dbt)]
    groups = {check.name: [check] for check in alone}
    scan_name, _ = checks.names("scan")
    groups[scan_name] = [check for check in checks.listed if check.name not in groups]
    version = contract.version and str(contract.version)
    facts = {"contract": contract.name, "version": version, **for_macros}
    facts = given(facts | {"yaml_format": YAML_FORMAT})
    files = {}
    for name, group in groups.items():
        for check in group:
            entry.ledger.enforced(check.clauses, f"accord.scan ({check.name})", *check.notes)
        files[root.paths("test-paths", "tests")[0] / f"{name}.sql"] = _test(entry, group, facts)
    _account_for_the_rest(entry)
    return files


def _test(entry: Entry, group: list[Check], facts: dict[str, Any]) -> str:
    """The SQL of a singular test.

    It lacks a generic test's metadata, so `meta.accord_scan` gives the macros the same facts.
    """
    config = {"severity": "error", **pinned_config(entry.relation.resource), **SCAN_CONFIG}
    config = with_dbt_config(config, entry.contract, group[0].rule if len(group) == 1 else None)
    if entry.config.get("access").value == "private":  # Only its group may read a private model.
        config |= given({"group": entry.config.get("group").value})
    called = {"namespace": "accord", "name": "scan", "node_id": entry.relation.node_id}
    stated = {"facts": facts, "rules": scan_rules(entry, group)}
    config["meta"] = {**config.get("meta", {}), "accord_scan": called | stated}
    halves = (half for c in group for half in (c.rows_from, c.test.arguments.get("valid")) if half)
    waits = [*waits_for(entry, group), *(f"{{% do {half} %}}" for half in halves)]
    others = "".join(f"\n{wait}" for wait in waits)
    scan = call("accord.test_scan", Jinja(entry.relation.call()), {})
    return f"{GENERATED_MODEL}\n{call('config', **config)}{others}\n\n{scan}\n"


def _account_for_the_rest(entry: Entry) -> None:
    contract, ledger = entry.contract, entry.ledger
    shown = f"{OUTSIDE}, so dbt's docs lack it."
    for key in ("name", "version", "status", "sunset", "description", "owner", "consumers"):
        ledger.enforced(entry.clause(key), "accord report", shown)
    for key in contract.documentation:
        ledger.enforced(entry.clause(key), "accord report", shown)
    for column in contract.all_columns:
        for key in column.positions.keys() & {
            "description",
            "deprecated",
            *column.meaning,
            *column.documentation,
        }:
            clause = Clause(f"schema.{column.label}.{key}", column.positions[key])
            ledger.enforced([clause], "accord report", shown)
    ledger.enforced(
        entry.clause("enforcement.scan"),
        "dbt build",
        "The rules of a package's resource always share one test, as under `scan: combined`.",
    )
    ledger.not_enforced(
        entry.clause("access.read"), f"{OUTSIDE}. Set `+grants` in dbt_project.yml."
    )
