"""Asks dbt what is selected and what the warehouse holds, and plans a file for each relation."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from accord.contract.model import RESOURCE_KINDS, Contract
from accord.dbt.drafting.contract import Drafter, read_draft
from accord.dbt.drafting.suggestions import MOST_VALUES, suggestions
from accord.dbt.plan.relations import Relations
from accord.dbt.project.manifest import DbtNode, Manifest, full_name
from accord.dbt.project.process import Dbt
from accord.dbt.project.resources import Inventory
from accord.dbt.project.settings import read_settings
from accord.dbt.project.writing import FileChange
from accord.diagnostics import InputError, Report, problem
from accord.formats.files import read_contracts
from accord.warehouses import warehouse
from accord.yamltree.emit import dump, inline

_BATCH = 200
Progress = Callable[[str], None]


@dataclass
class Importer:
    dbt: Dbt
    force: bool
    profile: bool
    progress: Progress
    changes: list[FileChange] = field(default_factory=list)
    columns: int = 0
    skipped: dict[str, str] = field(default_factory=dict)

    def run(self, selection: Sequence[str]) -> None:
        project = self.dbt.project
        settings = read_settings(project.root)
        self.folder = project.root / settings.contract_paths[0]
        report = Report()
        folders = (project.root / path for path in settings.contract_paths)
        contracts = read_contracts(filter(Path.exists, folders), report, project.root)
        if not self.force:
            report.stop_on_errors()
        relations = Relations(Inventory(project, Report(), frozenset()), contracts, Report(), True)
        self.covered = {r.node_id: contract for r, contract in relations.contracts.items()}
        self.sharing = Counter(contract.position.file for contract in contracts)

        self.progress("Asking dbt what is selected")
        ids = self._selected(selection)
        manifest = Manifest(self.dbt.manifest_file)
        taken = {c.name for c in contracts if c not in self.covered.values()}
        taken |= {
            n["name"]
            for n in manifest.nodes.values()
            if n["resource_type"] in ("model", "seed", "snapshot")
        }
        places = {i: place for i in ids if (place := self._place(manifest.nodes[i], taken))}
        for number, answer in enumerate(self._described(list(places)), 1):
            node = manifest.nodes[answer["id"]]
            self.progress(f"{number}/{len(places)} {full_name(node)}")
            self._add(node, answer, *places[answer["id"]], manifest)

    def _selected(self, selection: Sequence[str]) -> list[str]:
        kinds = [part for kind in RESOURCE_KINDS for part in ("--resource-type", kind)]
        output = ("--output", "json", "--output-keys", "unique_id package_name")
        lines = self.dbt.lines("ls", *kinds, *output, *selection)
        listed = [json.loads(line) for line in lines if line.startswith("{")]
        ids = [
            node["unique_id"] for node in listed if node["package_name"] == self.dbt.project.name
        ]
        if not ids:
            raise problem(
                None, "The selection matches no model, source, seed or snapshot. Widen it."
            )
        return ids

    def _place(self, node: DbtNode, taken: set[str]) -> tuple[str, Path] | None:
        """The contract's name and file."""
        existing: Contract | None = self.covered.get(node["unique_id"])
        name = re.sub(r"[^\w-]+", "_", full_name(node))
        name += "_source" if node["resource_type"] == "source" and name in taken else ""
        suffix = f"_v{node['version']}" if node.get("version") is not None else ""
        path = Path(existing.position.file) if existing else self.folder / f"{name}{suffix}.yml"
        if node["config"].get("materialized") == "ephemeral":
            reason = "it is ephemeral, so the warehouse has no types for it"
        elif path.exists() and not self.force:
            reason = f"{path.name} exists; --force overwrites it"
        elif existing and (
            self.sharing[existing.position.file] > 1 or path.suffix not in (".yml", ".yaml")
        ):
            reason = f"{path.name} holds other contracts or is not YAML"
        else:
            return existing.name if existing else name, path
        self.skipped[full_name(node) + suffix] = reason
        return None

    def _described(self, ids: list[str]) -> Iterator[dict[str, Any]]:
        for start in range(0, len(ids), _BATCH):
            arguments = {
                "ids": ids[start : start + _BATCH],
                "most_values": MOST_VALUES * self.profile,
            }
            yield from self.dbt.answers("accord.describe", arguments)

    def _add(
        self, node: DbtNode, answer: dict[str, Any], name: str, path: Path, manifest: Manifest
    ) -> None:
        if not answer["columns"]:
            self.skipped[full_name(node)] = "it is not built; run `dbt build` first"
            return
        try:
            draft = Drafter(manifest, warehouse(answer["adapter"])).draft(
                node, name, answer["columns"]
            )
            read_draft(draft)
        except InputError as error:
            self.skipped[full_name(node)] = error.diagnostics[0].message
            return
        rules = draft.pop("quality", None)
        text = dump(draft | ({"quality": rules} if rules else {}))
        if self.profile and (
            ideas := list(suggestions(draft | {"quality": rules or []}, answer["profile"]))
        ):
            text += "# Today's data suggests these rules. Uncomment those that are promises.\n"
            text += "# quality:\n" * (not rules) + "".join(
                f"#   - {inline(rule)}\n" for rule in ideas
            )
        self.columns += len(answer["columns"])
        self.changes.append(
            FileChange(path, path.read_bytes() if path.exists() else None, text.encode())
        )
