"""Asks dbt what is selected, and the warehouse what it holds."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from accord.contract.model import RESOURCE_KINDS
from accord.dbt.drafting.contract import sensitive_columns
from accord.dbt.drafting.derived import with_derived
from accord.dbt.drafting.suggestions import MOST_VALUES, PERSONAL_NAME
from accord.dbt.plan.relations import Relations
from accord.dbt.project.manifest import DbtNode, Manifest, is_elsewhere
from accord.dbt.project.marks import mark_of
from accord.dbt.project.process import Dbt
from accord.dbt.project.resources import Inventory
from accord.dbt.project.settings import read_settings
from accord.diagnostics import Report, problem
from accord.formats.files import read_contracts

_BATCH, _LONGEST_ARGUMENT = 200, 90_000


def why_absent(node: DbtNode) -> str:
    """Why the warehouse has no columns for a node, and what to do about that."""
    if node["resource_type"] == "source":
        return "it is not in the warehouse; load it, or correct the source's schema and name"
    return "it is not built; run `dbt build` first"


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
        self.relations = relations = Relations(inventory, self.contracts, Report(), True)
        self.covered = {r.node_id: contract for r, contract in relations.contracts.items()}
        self.left_out: Counter[str] = Counter()
        """How many resources of each installed package were left out, for lack of a --select."""
        self.ids = list(self._selected(selection))
        if not self.ids:
            fix = "Check the selection with `dbt ls`."
            fix = f"Give --select package:{min(self.left_out)}." if self.left_out else fix
            raise problem(None, f"The selection matches no model, source, seed or snapshot. {fix}")
        self.manifest = Manifest(dbt.manifest_file)

    def _selected(self, selection: Sequence[str]) -> Iterator[str]:
        kinds = [part for kind in RESOURCE_KINDS for part in ("--resource-type", kind)]
        output = (
            "--output",
            "json",
            "--output-keys",
            "unique_id package_name resource_type original_file_path",
        )
        lines = self.dbt.lines("ls", *kinds, *output, *selection)
        for node in (json.loads(line) for line in lines if line.startswith("{")):
            if is_elsewhere(node):
                continue
            is_own = node["package_name"] == self.dbt.project.name
            if is_own or "--select" in selection or node["unique_id"] in self.covered:
                yield node["unique_id"]
            else:
                self.left_out[node["package_name"]] += 1

    @cached_property
    def _sensitive_names(self) -> list[str]:
        """The names of all sensitive columns in the project.

        A model may take `email` from any relation, so a column that is sensitive in one relation
        makes that name sensitive in all.
        """
        names = {
            c.name.lower()
            for contract in self.contracts
            for c in contract.columns
            if c.is_sensitive
        }
        nodes = (node for node in self.manifest.nodes.values() if node.get("columns"))
        names = names.union(*map(sensitive_columns, nodes))
        built = (n for n in self.manifest.nodes.values() if n["resource_type"] in RESOURCE_KINDS)
        return sorted(with_derived(names, (node.get("raw_code") or "" for node in built)))

    def described(
        self,
        ids: Sequence[str],
        profile: bool = False,
        queries: Mapping[str, str] | None = None,
        typed: Mapping[str, Sequence[str]] | None = None,
    ) -> Iterator[dict[str, Any]]:
        """Asks the warehouse for the columns of each node.

        A node in `queries` is described by that SQL, and not by its built relation. For a node in
        `typed`, the answer also has the types as dbt's adapter names them, and the rendered text of
        each listed template.
        """
        batches: list[dict[str, str | None]] = [{}]
        for node_id in ids:
            query = (queries or {}).get(node_id)
            size = sum(len(sql or "") for sql in (*batches[-1].values(), query))
            batches += [{}] if len(batches[-1]) == _BATCH or size > _LONGEST_ARGUMENT else []
            batches[-1][node_id] = query
        for batch in filter(None, batches):
            wanted = {i: templates for i, templates in (typed or {}).items() if i in batch}
            given: dict[str, Any] = {"ids": list(batch), "typed": wanted}
            if profile:
                given["limits"] = {
                    "most_values": MOST_VALUES,
                    "masked_names": self._sensitive_names,
                    "masked_pattern": PERSONAL_NAME,
                    "masked_ids": [i for i in batch if mark_of(self.manifest.nodes[i])],
                }
            yield from self.dbt.answers(
                "accord.describe", given | ({"queries": batch} if queries else {})
            )
