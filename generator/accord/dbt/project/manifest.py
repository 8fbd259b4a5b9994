"""dbt's manifest.json."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from accord.contract.model import RESOURCE_KINDS
from accord.dbt.project.project import DbtProject, as_mapping
from accord.diagnostics import InputError, Position, display_path, problem

DbtNode = dict[str, Any]


def forget_partial_parse(project: DbtProject) -> None:
    """Deletes dbt's parse cache, which can see an entry twice after related YAML files change."""
    with suppress(InputError, OSError):
        for folder in (project.target_folder, project.accords_target_folder):
            (folder / "partial_parse.msgpack").unlink(missing_ok=True)


def full_name(node: DbtNode) -> str:
    source = node.get("source_name")
    return f"{source}.{node['name']}" if source else str(node["name"])


def is_elsewhere(node: DbtNode) -> bool:
    """Whether it is another project's public model, which dbt lists without a file."""
    return node["resource_type"] == "model" and node.get("original_file_path") == ""


def _skip_over(between: dict[str, DbtNode], exposures: dict[str, DbtNode]) -> None:
    """Adds the models behind each metric to the parents of the exposures that read the metric."""
    for exposure in exposures.values():
        parents = as_mapping(exposure.get("depends_on")).get("nodes") or []
        for parent in filter(None, map(between.get, parents)):
            further = as_mapping(parent.get("depends_on")).get("nodes") or ()
            parents += [other for other in further if other not in parents]


class Manifest:
    def __init__(self, path: Path) -> None:
        self.path, self.position = path, Position(display_path(path))
        try:
            data = json.loads(path.read_bytes())
            self.nodes: dict[str, DbtNode] = data["nodes"] | data["sources"] | data["exposures"]
        except (ValueError, KeyError, TypeError) as error:
            message = "This is not a dbt manifest. Run `dbt parse` to write one."
            raise problem(self.position, message) from error
        self._groups = {g["name"]: g for g in as_mapping(data.get("groups")).values()}
        metrics = (
            as_mapping(data.get(key)) for key in ("semantic_models", "metrics", "saved_queries")
        )
        _skip_over(
            {key: node for nodes in metrics for key, node in nodes.items()}, data["exposures"]
        )
        self.doc_blocks = {
            d.get("block_contents", "").strip() for d in as_mapping(data.get("docs")).values()
        }
        self.macros: dict[str, DbtNode] = as_mapping(data.get("macros"))
        self.disabled = [n for nodes in as_mapping(data.get("disabled")).values() for n in nodes]
        self.adapter = str(as_mapping(data.get("metadata")).get("adapter_type"))

    @cached_property
    def children(self) -> dict[str, list[DbtNode]]:
        children = defaultdict(list)
        for node in self.nodes.values():
            for parent in dict.fromkeys(as_mapping(node.get("depends_on")).get("nodes") or ()):
                children[parent].append(node)
        return children

    def named(self, name: str) -> list[DbtNode]:
        """The nodes with that name in the project and its packages."""
        return [node for node in self.named_anywhere(name) if not is_elsewhere(node)]

    def named_anywhere(self, name: str) -> list[DbtNode]:
        return self._by_name.get(name, [])

    def kind_of(self, name: str) -> str | None:
        """Model, source, seed or snapshot, if all resources with the name are of one kind."""
        kinds = {str(node["resource_type"]) for node in self.named(name.rpartition(".")[2])}
        kinds &= set(RESOURCE_KINDS)
        return kinds.pop() if len(kinds) == 1 else None

    @cached_property
    def _by_name(self) -> dict[str, list[DbtNode]]:
        by_name = defaultdict(list)
        for node in self.nodes.values():
            by_name[node["name"]].append(node)
        return by_name

    def downstream(self, node_id: str) -> list[DbtNode]:
        """Models, snapshots and exposures, the nearest first."""
        found: dict[str, DbtNode] = {}
        pending = [node_id]
        for current in pending:
            for child in self.children.get(current, ()):
                kind, child_id = child["resource_type"], child["unique_id"]
                if kind in ("model", "snapshot", "exposure") and child_id not in found:
                    found[child_id] = child
                    pending.append(child_id)
        return list(found.values())

    def parents(self, node_id: str) -> list[DbtNode]:
        listed = as_mapping(self.nodes.get(node_id, {}).get("depends_on")).get("nodes") or ()
        return [self.nodes[parent] for parent in dict.fromkeys(listed) if parent in self.nodes]

    def upstream(self, node_id: str, through: Callable[[DbtNode], bool] = bool) -> list[DbtNode]:
        """A node's ancestors, the nearest first.

        The search goes on only where `through` is true.
        """
        found: dict[str, DbtNode] = {}
        pending = [node_id]
        for current in pending:
            for parent in self.parents(current):
                if parent["unique_id"] not in found:
                    found[parent["unique_id"]] = parent
                    pending += [parent["unique_id"]] if through(parent) else []
        return list(found.values())

    def owner(self, node: DbtNode) -> dict[str, str]:
        """`team` and `email`, from an exposure's owner, from `meta`, or from the node's group."""
        config = as_mapping(node.get("config"))
        meta = (
            as_mapping(node.get("source_meta"))
            | as_mapping(node.get("meta"))
            | as_mapping(config.get("meta"))
        )
        group = self._groups.get(node.get("group") or config.get("group"), {})
        stated = (
            node.get("owner")
            or as_mapping(meta.get("accord")).get("owner")
            or meta.get("owner")
            or group.get("owner")
        )
        stated = stated[0] if isinstance(stated, list) and stated else stated
        if isinstance(stated, str):
            stated = {"email" if "@" in stated[1:] else "team": stated}
        stated = as_mapping(stated)
        email = stated.get("email")
        details = {
            "team": stated.get("team") or stated.get("name") or group.get("name"),
            "email": email[0] if isinstance(email, list) and email else email,
        }
        return {key: str(value) for key, value in details.items() if value}
