"""Follows changed columns from a relation through all that dbt builds on it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter

from sqlglot import Dialect
from sqlglot.errors import SqlglotError

from accord.changes.column_flow import NONE, Flow, Origins, Output, Tracer, UnreadableError
from accord.dbt.project.compiled import CHANGED, CompiledProject
from accord.dbt.project.manifest import DbtNode
from accord.dbt.project.project import as_mapping
from accord.rules.sql_text import syntax_tree

_DIALECTS = {"sqlserver": "tsql", "synapse": "tsql", "glue": "spark", "impala": "hive"}
# A `*` before a final `from` does not count. The table after it is a ref(), which dbt lists as a
# parent whenever that SQL runs.
_STAR = re.compile(r"(select|[,.]) ?\*(?! from$)", re.MULTILINE)


@dataclass(frozen=True)
class Reach:
    """What a change does to one node."""

    flow: Flow
    origins: Origins = NONE
    doubt: str | None = None
    """Why the change may affect the node in ways that Accord can't see."""

    @property
    def affected(self) -> bool | None:
        return True if self.origins else None if self.doubt else False


def dialect_of(adapter: str) -> str | None:
    name = _DIALECTS.get(adapter, adapter)
    return name if Dialect.get(name) else None


def follow(
    project: CompiledProject, roots: Sequence[DbtNode], columns: Collection[str]
) -> dict[str, Reach]:
    """What the change does to each node, by id. SQL is parsed only below an affected node."""
    manifest = project.manifest
    changed = Flow([Output(name.lower(), frozenset([name])) for name in columns])
    reaches = {root["unique_id"]: Reach(changed) for root in roots}
    below = {n["unique_id"] for root in roots for n in manifest.downstream(root["unique_id"])}
    parents = {node_id: manifest.parents(node_id) for node_id in below - reaches.keys()}
    graph = {node_id: [p["unique_id"] for p in theirs] for node_id, theirs in parents.items()}
    for node_id in TopologicalSorter(graph).static_order():
        if node_id in parents:
            node = manifest.nodes[node_id]
            read = (p for p in parents[node_id] if not project.only_waits(node, p))
            given = [(p, reaches.get(p["unique_id"]) or Reach(Flow())) for p in read]
            reaches[node_id] = _reach(project, node, given)
    return reaches


def _reach(
    project: CompiledProject, node: DbtNode, parents: Sequence[tuple[DbtNode, Reach]]
) -> Reach:
    doubtful = (f"it depends on {parent['name']}" for parent, reach in parents if reach.doubt)
    doubt = next(doubtful, None)
    if node["resource_type"] == "exposure":
        # dbt does not say which columns a dashboard reads.
        origins = NONE.union(*(reach.origins | reach.flow.everything for _, reach in parents))
        return Reach(Flow(), origins, doubt)
    # dbt inlines an ephemeral parent's SQL, so whatever breaks the parent breaks this node.
    pasted = NONE.union(*(reach.origins for parent, reach in parents if _is_ephemeral(parent)))
    if not any(reach.flow.everything for _, reach in parents):
        return Reach(Flow(), pasted, CHANGED if project.has_changed(node) and not doubt else doubt)
    sql, trouble = project.sql(node)
    if sql is None:
        return Reach(Flow(), pasted, trouble)
    tree = syntax_tree(sql, dialect_of(project.manifest.adapter))
    relations = _Relations(parents)
    tracer = Tracer(relations.find)
    try:
        flow = tracer.trace(tree) if tree else None
    except (UnreadableError, SqlglotError, RecursionError):
        flow = None
    if flow is None:
        return Reach(Flow(), pasted, "its SQL could not be read")
    doubt = next(_doubts(relations, tracer.used, *project.left_out(node, sql)), doubt)
    return Reach(_as_stored(node, flow), pasted | tracer.used | flow.everything, doubt)


def _as_stored(node: DbtNode, flow: Flow) -> Flow:
    """Which rows an incremental model or a snapshot keeps also depends on its config."""
    config = as_mapping(node.get("config"))
    if config.get("check_cols") == "all":
        return flow.blurred()
    keys = ("unique_key", "updated_at", "check_cols", "event_time", "incremental_predicates")
    words = re.findall(r"\w+", str([config.get(key) or "" for key in keys]).lower())
    rows = flow.rows.union(*(flow.by_name.get(word, NONE) for word in words))
    return Flow(flow.fields, flow.is_whole and node["resource_type"] == "model", rows)


class _Relations:
    """A node's parents, by the names that its SQL gives them."""

    def __init__(self, parents: Sequence[tuple[DbtNode, Reach]]) -> None:
        self.parents = [(_name_parts(node), node, reach.flow) for node, reach in parents]
        self.found: set[str] = set()

    def find(self, parts: Sequence[str]) -> Flow | None:
        named = [parent for parent in self.parents if parent[0][-1] == parts[-1]]
        # `--defer` may have put another schema before the name.
        named = [parent for parent in named if parent[0][-2:] == list(parts[-2:])] or named
        self.found.update(node["unique_id"] for _, node, _ in named)
        flows = [flow for _, _, flow in named]
        if len(flows) < 2:
            return next(iter(flows), None)
        return Flow(
            [f for flow in flows for f in flow.fields], False, NONE.union(*(f.rows for f in flows))
        )


def _name_parts(node: DbtNode) -> list[str]:
    name = node.get("identifier") if node["resource_type"] == "source" else node.get("alias")
    name = str(name or node["name"]).strip('"`').lower()
    if _is_ephemeral(node):
        return [f"__dbt__cte__{name}"]
    return [str(node.get("schema")).lower(), name]


def _is_ephemeral(node: DbtNode) -> bool:
    return bool(as_mapping(node.get("config")).get("materialized") == "ephemeral")


def _doubts(relations: _Relations, used: Origins, skipped: str, quoted: str) -> Iterator[str]:
    """Reasons why the node may read a changed column although its compiled SQL does not."""
    names: dict[str, Origins] = {}
    for _, parent, flow in relations.parents:
        names |= {name: origins for name, origins in flow.by_name.items() if origins}
        if flow.everything and parent["unique_id"] not in relations.found:
            yield f"its compiled SQL does not show how it reads {parent['name']}"
    unused = [name for name, origins in names.items() if not origins <= used]
    if _mentions(skipped, names) or (names and _STAR.search(skipped)):
        yield "a hook, or SQL that dbt did not compile this time, may read the column"
    if _mentions(quoted, unused):
        yield "its Jinja, or a macro or var behind it, names the column"


def _mentions(text: str, names: Iterable[str]) -> bool:
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in names if name)
