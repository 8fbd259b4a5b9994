"""The SQL that dbt compiled for a node, and whether it is still current."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

from accord.dbt.project.manifest import DbtNode, Manifest
from accord.dbt.project.process import Dbt
from accord.dbt.project.project import as_mapping
from accord.dbt.project.resources import GENERATED_MODEL, WAIT_MARK, Inventory, read_code
from accord.dbt.project.templates import texts_in

_MOST_SELECTORS = 300
NOT_COMPILED = "dbt has not compiled it"
CHANGED = "it has changed since dbt compiled it"
_WAIT = re.compile(r"\{% do (?:ref|source)\(.*\) %\}")


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def compile_nodes(dbt: Dbt, node_ids: Sequence[str]) -> dict[str, str]:
    """Has dbt compile models now, and gives the SQL of each."""
    selectors = (f"fqn:{node_id.split('.')[2]},resource_type:model" for node_id in node_ids)
    chosen = ["--select", *selectors] if len(node_ids) <= _MOST_SELECTORS else []
    list(dbt.lines("compile", *chosen))
    project = CompiledProject(Manifest(dbt.manifest_file), None)
    found = {node_id: project.sql(project.manifest.nodes[node_id])[0] for node_id in node_ids}
    return {node_id: sql for node_id, sql in found.items() if sql}


class CompiledProject:
    """A manifest's compiled SQL. Without an `inventory` of files, it is assumed to be current."""

    def __init__(self, manifest: Manifest, inventory: Inventory | None) -> None:
        self.manifest = manifest
        self._inventory = inventory
        self._text = cache(lambda file: _squeezed(read_code(file)))

    def _file(self, node: DbtNode) -> Path | None:
        """The node's file, or None for a package's node, which the project can't change."""
        project = self._inventory and self._inventory.project
        path = node.get("original_file_path")
        is_own = project and path and node.get("package_name") == project.name
        return project.root / str(path).replace("\\", "/") if project and is_own else None

    def _differs(self, node: DbtNode, key: str) -> bool:
        file = self._file(node)
        if file is None or file.suffix not in (".sql", ".py"):
            return False
        known = _squeezed(node.get(key) or "")
        if node["resource_type"] != "model":  # A file may hold several macros or snapshots.
            return known not in self._text(file)
        return known != self._text(file)

    def _macros(self, node: DbtNode) -> Iterator[DbtNode]:
        """The macros of its own package that the node names.

        dbt lists only the macros it called.
        """
        named = self._macros_by_name.get(node.get("package_name"), {})
        config = as_mapping(node.get("config"))
        seen: set[str] = set()
        texts = [f"{node.get('raw_code')} {config.get('pre-hook')} {config.get('post-hook')}"]
        for text in texts:
            for name in (set(re.findall(r"\w+", text)) & named.keys()) - seen:
                seen.add(name)
                texts += (macro.get("macro_sql") or "" for macro in named[name])
                yield from named[name]

    @cached_property
    def _macros_by_name(self) -> dict[str | None, dict[str, list[DbtNode]]]:
        found: dict[str | None, dict[str, list[DbtNode]]] = {}
        for macro in self.manifest.macros.values():
            # The name under which dbt dispatches to it.
            name = macro["name"].partition("__")[2] or macro["name"]
            for key in {name, macro["name"]}:
                found.setdefault(macro["package_name"], {}).setdefault(key, []).append(macro)
        return found

    def has_changed(self, node: DbtNode) -> bool:
        macros = self._macros(node)
        return self._differs(node, "raw_code") or any(self._differs(m, "macro_sql") for m in macros)

    def sql(self, node: DbtNode) -> tuple[str | None, str | None]:
        """The SQL, or else why there is none to trust."""
        if node.get("language", "sql") != "sql":
            return None, "it is a Python model"
        if self.has_changed(node):
            return None, CHANGED
        if sql := node.get("compiled_code"):
            return sql, None
        # A later `dbt parse` leaves no SQL in the manifest, but the files stay.
        place = f"compiled/{node.get('package_name')}/{node.get('original_file_path')}"
        file = self.manifest.path.parent / place.replace("\\", "/")
        if not file.is_file():
            return None, NOT_COMPILED
        sources = filter(None, map(self._file, (node, *self._macros(node))))
        if any(os.path.getmtime(source) > os.path.getmtime(file) for source in sources):
            return None, CHANGED
        return read_code(file), None

    def only_waits(self, node: DbtNode, parent: DbtNode) -> bool:
        """Whether the node has this parent only because `generate` has made it wait."""
        config, code = as_mapping(node.get("config")), node.get("raw_code") or ""
        is_generated = code.startswith(GENERATED_MODEL)
        hooks = (str(hook) for hook in config.get("pre-hook") or () if WAIT_MARK in str(hook))
        waits = " ".join(_WAIT.findall(code) if is_generated else hooks)
        if not re.search(rf"""['"]{re.escape(parent["name"])}\\?['"]""", waits):
            return False
        texts = [] if is_generated else [code, *(m.get("macro_sql") for m in self._macros(node))]
        quoted = f"""['"]{re.escape(parent["name"])}['"]"""
        stored = parent.get("relation_name") or f"__dbt__cte__{parent['name']}"
        return not re.search(quoted, " ".join(map(str, texts))) and stored not in (
            self.sql(node)[0] or ""
        )

    def left_out(self, node: DbtNode, sql: str) -> tuple[str, str]:
        """The node's SQL that was not compiled, and the texts that its Jinja could use."""
        pieces, quoted = texts_in(node.get("raw_code") or "")
        shown = _squeezed(sql)
        skipped = [piece for piece in map(_squeezed, pieces) if piece not in shown]
        config = as_mapping(node.get("config"))
        hooks = (str(hook) for key in ("pre-hook", "post-hook") for hook in config.get(key) or ())
        skipped += (hook for hook in hooks if "accord." not in hook and WAIT_MARK not in hook)
        quoted += (macro.get("macro_sql") or "" for macro in self._macros(node))
        words = set(re.findall(r"\w+", " ".join([*quoted, *skipped])))
        variables = self._inventory.project.variables if self._inventory else {}
        quoted += (str(value) for name, value in variables.items() if name in words)
        return "\n".join(skipped).lower(), "\n".join(quoted).lower()

    @cached_property
    def unknown(self) -> list[tuple[DbtNode, set[str]]]:
        """New and changed nodes, with the names that they quote. Any of those may be a parent."""
        if self._inventory is None:
            return []
        project = self._inventory.project
        by_file = {
            self._file(node): node for node in self.manifest.nodes.values() if "raw_code" in node
        }
        resources = self._inventory.resources.values()
        versions = (v for resource in resources for v in resource.versions.values() if v)
        disabled = set(map(self._file, self.manifest.disabled))
        found = []
        for resource in {r.code: r for r in (*resources, *versions)}.values():
            if resource.code is None or resource.kind == "seed":
                continue
            node = by_file.get(resource.code)
            if node is None and resource.code in disabled:
                continue
            if node is None or self._differs(node, "raw_code"):
                node = node or _stand_in(resource.kind, project.name, resource.name)
                found.append((node, _quoted_names(self._text(resource.code))))
        nodes = self.manifest.nodes.values()
        known = {node["name"]: node for node in nodes if node["resource_type"] == "exposure"}
        for file in self._inventory.files.values():
            exposures = file.draft.items("exposures")
            for name in exposures.names:
                node = known.get(name) or _stand_in("exposure", project.name, name)
                parents = {parent["name"] for parent in self.manifest.parents(node["unique_id"])}
                stated = _quoted_names(str(exposures.item(name).get("depends_on")))
                found.append((node, stated - parents))
        return found


def _stand_in(kind: str, package: str, name: str) -> DbtNode:
    return {"unique_id": f"{kind}.{package}.{name}", "resource_type": kind, "name": name}


def _quoted_names(code: str) -> set[str]:
    return set(re.findall(r"""(?<=['"])[\w.-]+(?=\\?['"])""", code))
