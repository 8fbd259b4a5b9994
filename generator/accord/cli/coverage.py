from __future__ import annotations

import shlex
from pathlib import Path
from typing import Any

from accord.cli.common import Run, accord_command, manifest_option, vars_option
from accord.cli.terminal import print_json, print_table, say
from accord.contract.model import RESOURCE_KINDS
from accord.dbt.project.manifest import DbtNode, Manifest, full_name, is_elsewhere
from accord.dbt.project.process import Dbt
from accord.diagnostics import count


@accord_command("coverage")
@manifest_option
@vars_option
def command(run: Run, manifest: Path | None, variables: str | None) -> None:
    """List the models and sources that have no contract, the most used first."""
    covered = {plan.relation.node_id for plan in run.plans() if plan.relation}
    dbt = Dbt(run.project, variables)
    if manifest is None:
        list(dbt.lines("parse"))
    graph = run.manifest(manifest or dbt.manifest_file)
    assert graph
    relations = [node for node in graph.nodes.values() if _can_have_a_contract(node)]
    listed = [_entry(node, graph) for node in relations if node["unique_id"] not in covered]
    listed.sort(key=lambda e: (-e["read_by"], -e["exposures"], -e["downstream"], e["name"]))
    have = len(relations) - len(listed)
    if run.format == "json":
        print_json({"relations": listed, "covered": have, "total": len(relations)})
        return
    if listed:
        print_table(listed)
    say(f"With a contract: {have} of {count(len(relations), 'relation')}.")
    if listed:
        say(f"To draft the first, run: accord import --select {_selector(listed[0])}")


def _can_have_a_contract(node: DbtNode) -> bool:
    is_ephemeral = node.get("config", {}).get("materialized") == "ephemeral"
    is_generated = "accord" in (node.get("tags") or ())
    is_exempt = is_ephemeral or is_generated or is_elsewhere(node)
    return node["resource_type"] in RESOURCE_KINDS and not is_exempt


def _entry(node: DbtNode, graph: Manifest) -> dict[str, Any]:
    below = graph.downstream(node["unique_id"])
    suffix = f".v{node['version']}" if node.get("version") is not None else ""
    return {
        "name": full_name(node) + suffix,
        "kind": node["resource_type"],
        "package": node.get("package_name"),
        "read_by": len(_exposures_reading(node, graph)),
        "downstream": len(below),
        "exposures": sum(other["resource_type"] == "exposure" for other in below),
    }


def _exposures_reading(node: DbtNode, graph: Manifest) -> set[str]:
    """The exposures that read the node directly, or through a model that can't have a contract.

    Quarantine's model of valid rows is such a model.
    """
    found = set()
    for child in graph.children.get(node["unique_id"], ()):
        if child["resource_type"] == "exposure":
            found.add(child["unique_id"])
        elif child["resource_type"] == "model" and not _can_have_a_contract(child):
            found |= _exposures_reading(child, graph)
    return found


def _selector(entry: dict[str, Any]) -> str:
    return shlex.quote(("source:" if entry["kind"] == "source" else "") + entry["name"])
