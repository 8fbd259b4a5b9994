"""Finds the consumers, models and exposures that a change to a contract affects."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from accord.changes.columns import by_label
from accord.changes.findings import BREAKING, RISKY, Finding
from accord.changes.protections import consumers_of
from accord.changes.sides import Sides
from accord.contract.model import Consumer, Contract
from accord.dbt.dependents import (
    Affected,
    affected_consumer,
    affected_node,
    downstream_of,
    in_order,
    nodes_of,
)
from accord.dbt.project.compiled import CHANGED, CompiledProject
from accord.dbt.project.manifest import DbtNode, Manifest

if TYPE_CHECKING:
    from accord.changes.lineage import Reach

# These findings change who must approve later changes, and nothing in the data.
_ABOUT_TERMS = ("policy-weakened", "consumer-weakened")
# These findings matter only to those who build the project, and not to its readers.
_ABOUT_BUILDING = ("dbt-state-refused", "column-only-in-sql")
_FELT_BLOCKERS = ("expectation-broken", "column-missing-in-sql")


@dataclass(frozen=True)
class Impact:
    entries: Sequence[Affected] = ()
    note: str | None = None
    """Why the list may lack models and exposures."""

    def those(self, affected: bool | None) -> list[Affected]:
        return [entry for entry in self.entries if entry.affected is affected]


def changed_columns(findings: Iterable[Finding], *contracts: Contract | None) -> set[str] | None:
    """The outermost columns that findings are about. None if one is about the whole relation."""
    columns = {
        label: c for contract in contracts if contract for label, c in by_label(contract).items()
    }
    found = set()
    for finding in findings:
        text = (finding.field or "").lower()
        labels = [text] if text in columns else text.split(", ")
        if finding.id.startswith("service-level") or any(label not in columns for label in labels):
            return None
        found |= {columns[label].path[0] for label in labels}
    return found


def reads(consumer: Consumer, columns: Collection[str] | None) -> bool | None:
    if columns is None:
        return True
    return bool(_listed(consumer, columns)) if consumer.columns or not columns else None


def _listed(consumer: Consumer, columns: Collection[str]) -> tuple[str, ...]:
    changed = set(map(str.lower, columns))
    return tuple(
        name
        for name in consumer.columns
        if {name.lower(), name.lower().partition(".")[0].removesuffix("[]")} & changed
    )


def impact_of(
    old: Contract,
    new: Contract | None,
    findings: Sequence[Finding],
    sides: Sides,
    project: CompiledProject | None,
) -> Impact:
    felt = [f for f in findings if f.verdict in (BREAKING, RISKY) or f.id in _FELT_BLOCKERS]
    felt = [finding for finding in felt if finding.id not in _ABOUT_BUILDING]
    if all(finding.id == "consumer-weakened" for finding in felt):
        return Impact()
    in_data = [finding for finding in felt if finding.id not in _ABOUT_TERMS]
    columns = changed_columns(in_data, new, old)
    is_beside = new is not None and sides.new.counterpart(old) not in (None, new)
    entries = []
    for consumer in consumers_of(old, sides.judge):
        stays = is_beside and consumer.version is not None
        affected = any(f.id == "policy-weakened" for f in felt) or reads(consumer, columns)
        entries.append(
            affected_consumer(consumer, not stays and affected, _listed(consumer, columns or ()))
        )
    if project is None:
        note = "There is no dbt manifest, so Accord can't tell which models are affected."
        is_due = in_data and sides.new.inventory is not None
        return Impact(in_order(entries), f"{note} Run `dbt compile` first." if is_due else None)
    placed = new and sides.new.placement(new)
    is_unknown = placed and placed.node_id not in project.manifest.nodes
    if is_beside and placed and is_unknown and not sides.new.sql.is_read_by_default(placed.node_id):
        return Impact(in_order(entries))
    roots = _roots(old, new, is_beside, sides, project.manifest)
    if not roots:
        note = (
            "The dbt manifest lacks this relation, so Accord can't tell which models are affected."
        )
        return Impact(in_order(entries), f"{note} Run `dbt compile` first.")
    return Impact(in_order([*entries, *_below(roots, columns, sides, project)]))


def _roots(
    old: Contract, new: Contract | None, is_beside: bool, sides: Sides, manifest: Manifest
) -> list[DbtNode]:
    """The relation's nodes. dbt may have written the manifest before or after the change."""
    for placement in (new and sides.new.placement(new), sides.old.placement(old)):
        if placement and placement.node_id in manifest.nodes:
            return [manifest.nodes[placement.node_id]]
    return nodes_of(new if new and is_beside else old, manifest)


def _below(
    roots: Sequence[DbtNode], columns: set[str] | None, sides: Sides, project: CompiledProject
) -> Iterator[Affected]:
    from accord.changes.lineage import follow

    manifest = project.manifest
    reaches = {} if columns is None else follow(project, roots, columns)
    nodes = {node["unique_id"]: node for node in downstream_of(roots, manifest)}
    doubts = _beyond_the_manifest(roots, nodes, project) if columns != set() else {}
    placed = (
        (sides.judge.counterpart(c) or c, sides.old.placement(c)) for c in sides.old.contracts
    )
    contracts = {placement.node_id: contract for contract, placement in placed if placement}
    for node_id, node in (nodes | {i: node for i, (node, _) in doubts.items()}).items():
        entry, reach = affected_node(node, manifest), reaches.get(node_id)
        if reach:
            origins = tuple(sorted(reach.origins))
            reason = None if origins else reach.doubt
            entry = replace(entry, columns=origins, affected=reach.affected, reason=reason)
        if node_id in doubts and (node_id not in nodes or entry.affected is False):
            entry, reach = replace(entry, affected=None, reason=doubts[node_id][1]), None
        yield entry
        if contract := contracts.get(node_id):
            for consumer in consumers_of(contract, sides.judge):
                yield replace(_further(consumer, entry, reach), through=contract.name)


def _beyond_the_manifest(
    roots: Sequence[DbtNode], nodes: dict[str, DbtNode], project: CompiledProject
) -> dict[str, tuple[DbtNode, str]]:
    """The nodes that may have come to depend on these since the manifest was written.

    Each comes with the reason for the doubt: its file is new or has changed, or it depends on such
    a file.
    """
    names = {node["name"] for node in (*roots, *nodes.values())}
    found: dict[str, tuple[DbtNode, str]] = {}
    pending = [pair for pair in project.unknown if pair[0] not in roots]
    while reached := [node for node, words in pending if words & names]:
        pending = [pair for pair in pending if not pair[1] & names]
        for node in reached:
            is_known = node["unique_id"] in project.manifest.nodes
            found[node["unique_id"]] = node, CHANGED if is_known else "it is not in the manifest"
            for child in project.manifest.downstream(node["unique_id"]):
                found.setdefault(child["unique_id"], (child, f"it depends on {node['name']}"))
        names |= {node["name"] for node, _ in found.values()}
    return {node_id: pair for node_id, pair in found.items() if pair[0] not in roots}


def _further(consumer: Consumer, model: Affected, reach: Reach | None) -> Affected:
    """Whether the change reaches a consumer of a downstream model, through that model."""
    if reach is None or not model.affected or reach.flow.rows:
        return replace(affected_consumer(consumer, model.affected), reason=model.reason)
    carrying = [name for name, origins in reach.flow.fields if origins]
    affected = reads(consumer, carrying) or (None if reach.doubt or not consumer.columns else False)
    entry = affected_consumer(consumer, affected, _listed(consumer, carrying))
    return replace(entry, reason=entry.reason or reach.doubt) if affected is None else entry
