"""Asks dbt what is selected and what the warehouse holds, and plans a file for each relation."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from accord.contract.model import RESOURCE_KINDS, Contract
from accord.dbt.drafting.contract import Drafter, read_draft, sensitive_columns, would_reorder
from accord.dbt.drafting.suggestions import MOST_VALUES, suggestions
from accord.dbt.plan.relations import Relations
from accord.dbt.project.manifest import DbtNode, Manifest, full_name
from accord.dbt.project.process import Dbt
from accord.dbt.project.resources import Inventory
from accord.dbt.project.settings import read_settings
from accord.dbt.project.writing import FileChange
from accord.diagnostics import InputError, Report, problem
from accord.formats.files import read_contracts
from accord.formats.library import holds_definitions
from accord.warehouses import warehouse
from accord.yamltree.emit import dump, inline

_BATCH, _LONGEST_ARGUMENT = 200, 90_000
_KEEPS_ORDER = """\
# The model's YAML lists its columns in another order than the table has, and dbt's model
# contract would reorder the table. So a test checks the schema. To switch the model contract
# on, put the YAML's columns in the order above, and remove `model_contract`.
"""
Progress = Callable[[str], None]


class Survey:
    """What dbt selects, and which of that has a contract."""

    def __init__(self, dbt: Dbt, selection: Sequence[str], is_strict: bool) -> None:
        self.dbt, project = dbt, dbt.project
        self.settings, report = read_settings(project.root), Report()
        folders = (project.root / path for path in self.settings.contract_paths)
        self.contracts = read_contracts(filter(Path.exists, folders), report, project.root)
        if is_strict:
            report.stop_on_errors()
        inventory = Inventory(project, Report(), frozenset())
        relations = Relations(inventory, self.contracts, Report(), True)
        self.covered = {r.node_id: contract for r, contract in relations.contracts.items()}
        self.left_out: Counter[str] = Counter()
        """By package, the resources that only a selector would draft."""
        self.ids = list(self._selected(selection))
        if not self.ids:
            fix = f"Give --select package:{min(self.left_out)}." if self.left_out else "Widen it."
            raise problem(None, f"The selection matches no model, source, seed or snapshot. {fix}")
        self.manifest = Manifest(dbt.manifest_file)

    def _selected(self, selection: Sequence[str]) -> Iterator[str]:
        kinds = [part for kind in RESOURCE_KINDS for part in ("--resource-type", kind)]
        output = ("--output", "json", "--output-keys", "unique_id package_name")
        lines = self.dbt.lines("ls", *kinds, *output, *selection)
        for node in (json.loads(line) for line in lines if line.startswith("{")):
            is_own = node["package_name"] == self.dbt.project.name
            if is_own or "--select" in selection or node["unique_id"] in self.covered:
                yield node["unique_id"]
            else:
                self.left_out[node["package_name"]] += 1

    def described(
        self, ids: Sequence[str], most_values: int = 0, queries: Mapping[str, str] | None = None
    ) -> Iterator[dict[str, Any]]:
        """A node that has a query is described by that, and not by its relation."""
        batches: list[dict[str, str | None]] = [{}]
        for node_id in ids:
            query = (queries or {}).get(node_id)
            size = sum(len(sql or "") for sql in (*batches[-1].values(), query))
            batches += [{}] if len(batches[-1]) == _BATCH or size > _LONGEST_ARGUMENT else []
            batches[-1][node_id] = query
        for batch in filter(None, batches):
            given: dict[str, Any] = {"ids": list(batch), "most_values": most_values}
            if most_values:
                given["masked"] = {i: sensitive_columns(self.manifest.nodes[i]) for i in batch}
            yield from self.dbt.answers(
                "accord.describe", given | ({"queries": batch} if queries else {})
            )


@dataclass
class Importer:
    survey: Survey
    force: bool
    profile: bool
    progress: Progress
    changes: list[FileChange] = field(default_factory=list)
    paths: set[Path] = field(default_factory=set)
    columns: int = 0
    skipped: dict[str, str] = field(default_factory=dict)

    def run(self) -> None:
        survey, manifest = self.survey, self.survey.manifest
        self.folder = survey.dbt.project.root / survey.settings.contract_paths[0]
        self.sharing = Counter(contract.position.file for contract in survey.contracts)
        taken = {c.name for c in survey.contracts if c not in survey.covered.values()}
        taken |= {
            n["name"]
            for n in manifest.nodes.values()
            if n["resource_type"] in ("model", "seed", "snapshot")
        }
        places = {i: place for i in survey.ids if (place := self._place(manifest.nodes[i], taken))}
        most_values = MOST_VALUES if self.profile else 0
        for number, answer in enumerate(survey.described(list(places), most_values), 1):
            node = manifest.nodes[answer["id"]]
            self.progress(f"{number}/{len(places)} {full_name(node)}")
            self._add(node, answer, *places[answer["id"]])

    def _place(self, node: DbtNode, taken: set[str]) -> tuple[str, Path] | None:
        """The contract's name and file."""
        existing: Contract | None = self.survey.covered.get(node["unique_id"])
        name = re.sub(r"[^\w-]+", "_", full_name(node))
        name += "_source" if node["resource_type"] == "source" and name in taken else ""
        suffix = f"_v{node['version']}" if node.get("version") is not None else ""
        path = Path(existing.position.file) if existing else self.folder / f"{name}{suffix}.yml"
        if node["config"].get("materialized") == "ephemeral":
            reason = "it is ephemeral, so the warehouse has no types for it"
        elif path.exists() and not self.force:
            reason = f"{path.name} exists; --force overwrites it"
        elif path in self.paths:
            reason = f"another package's resource is drafted as {path.name}"
        elif existing and (
            self.sharing[existing.position.file] > 1 or path.suffix not in (".yml", ".yaml")
        ):
            reason = f"{path.name} holds other contracts or is not YAML"
        elif holds_definitions(path):
            reason = f"{path.name} holds definitions, which a draft would lose"
        else:
            self.paths.add(path)
            return existing.name if existing else name, path
        self.skipped[full_name(node) + suffix] = reason
        return None

    def _add(self, node: DbtNode, answer: dict[str, Any], name: str, path: Path) -> None:
        manifest = self.survey.manifest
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
        enforcement, note = draft.pop("enforcement", {}), ""
        if node["package_name"] != self.survey.dbt.project.name:
            is_shared = len(manifest.named(node["name"])) > 1
            draft |= {"package": node["package_name"]} if is_shared else {}
            is_blocked = self.survey.settings.enforcement.get("on_breach") == "block"
            enforcement |= {"on_breach": "fail"} if is_blocked else {}
        elif would_reorder(node, draft) and not enforcement:
            enforcement, note = {"model_contract": False}, _KEEPS_ORDER
        text = dump(draft) + (note + dump({"enforcement": enforcement}) if enforcement else "")
        text += dump({"quality": rules}) if rules else ""
        if self.profile and (
            ideas := list(suggestions(draft | {"quality": rules or []}, answer["profile"]))
        ):
            text += "# Today's data suggests these rules. Uncomment those that are promises.\n"
            text += "" if rules else "# quality:\n"
            text += "".join(f"#   - {inline(rule)}\n" for rule in ideas)
        self.columns += len(answer["columns"])
        self.changes.append(
            FileChange(path, path.read_bytes() if path.exists() else None, text.encode())
        )
