"""Plans a file for each selected relation."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from accord.contract.model import Contract
from accord.dbt.drafting.contract import Drafter, moved_to_column, read_draft, would_reorder
from accord.dbt.drafting.conversion import Conversion, Converter
from accord.dbt.drafting.found_tests import FoundTest, TestFinder
from accord.dbt.drafting.suggestions import HEADING, Profile, as_comments
from accord.dbt.drafting.survey import Survey, why_absent
from accord.dbt.drafting.targets import Targets, with_development_targets
from accord.dbt.known_tests.base import Tested
from accord.dbt.project.manifest import DbtNode, full_name
from accord.dbt.project.project import as_mapping
from accord.dbt.project.writing import FileChange
from accord.diagnostics import InputError
from accord.formats.library import holds_definitions
from accord.formats.native.columns import is_physical_type
from accord.formats.native.writer import Data, given
from accord.rules.base import kind_of
from accord.warehouses import warehouse
from accord.yamltree.emit import dump

_KEEPS_ORDER = (
    "dbt's model contract would reorder this table, by putting the columns that all versions share "
    "first. If no reader depends on the order, remove that line."
)
_KEEPS_TABLE = (
    "Its incremental table was built without NOT NULL constraints, so each build would warn that "
    "they are missing. To add them, remove that line, and run `accord generate` and "
    "`dbt build --full-refresh`."
)
Progress = Callable[[str], None]


@dataclass(frozen=True)
class Outcome:
    """What became of one of the user's tests."""

    relation: str
    test: FoundTest
    reason: str | None = None
    """Why it was not converted."""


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
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    """By the test's id."""
    overridden: set[str] = field(default_factory=set)
    """The targets that the drafts name under `targets`."""
    notes: list[str] = field(default_factory=list)

    def run(self) -> None:
        survey, manifest, project = self.survey, self.survey.manifest, self.survey.dbt.project
        self.folder = project.root / survey.settings.contract_paths[0]
        self.sharing = Counter(contract.position.file for contract in survey.contracts)
        self.finder = TestFinder(project, manifest)
        is_declared = "development_targets" in survey.settings.positions
        declared = survey.settings.development_targets if is_declared else None
        adapters = {manifest.adapter, *(survey.settings.adapter or project.profile_adapters)}
        warehouses = [warehouse(name) for name in sorted(set(map(str.lower, adapters)))]
        targets = Targets(
            project.profile_targets, declared, manifest.adapter if len(warehouses) == 1 else None
        )
        self.converter = Converter(manifest, project.name, warehouses, targets)

        taken = {c.name for c in survey.contracts if c not in survey.covered.values()}
        taken |= {
            n["name"]
            for n in manifest.nodes.values()
            if n["resource_type"] in ("model", "seed", "snapshot")
        }
        places = {i: place for i in survey.ids if (place := self._place(manifest.nodes[i], taken))}
        self.tests = {i: self.finder.tests_of(manifest.nodes[i]) for i in places}
        typed = {
            i: sorted({test.type_template for test in tests if test.type_template})
            for i, tests in self.tests.items()
            if any(test.types for test in tests)
        }
        answers = survey.described(list(places), self.profile, typed=typed)
        for number, answer in enumerate(answers, 1):
            node = manifest.nodes[answer["id"]]
            self.progress(f"{number}/{len(places)} {full_name(node)}")
            try:
                self._add(node, answer, *places[answer["id"]])
            except InputError as error:
                self._skip(node, error.diagnostics[0].message)

    def deletable(self) -> list[Outcome]:
        """The converted tests that can be deleted from the project's YAML.

        One line can make several tests, through model versions or a YAML alias. Such a line can go
        only if all its tests were converted.
        """
        manifest, own = self.survey.manifest, self.survey.dbt.project.name
        converted = {i: o for i, o in self.outcomes.items() if o.reason is None}
        files = {outcome.test.node["original_file_path"] for outcome in converted.values()}
        tests = (n for n in manifest.nodes.values() if n.get("original_file_path") in files)
        others = (n for n in tests if n.get("test_metadata") and n["unique_id"] not in converted)
        relations = {
            r["unique_id"]: r for test in others for r in manifest.parents(test["unique_id"])
        }
        needed = {
            test.position
            for node in relations.values()
            for test in self.finder.tests_of(node)
            if test.node["unique_id"] not in converted
        }
        mine = (o for o in converted.values() if o.test.node["package_name"] == own)
        return [outcome for outcome in mine if outcome.test.position not in needed]

    def settings_change(self) -> FileChange | None:
        """Declares the targets that the drafts override, unless accord.yml has its own list."""
        if not self.overridden or self.converter.targets.declared is not None:
            return None
        return with_development_targets(self.survey.dbt.project.root, sorted(self.overridden))

    def _place(self, node: DbtNode, taken: set[str]) -> tuple[str, Path] | None:
        """The contract's name and file."""
        existing: Contract | None = self.survey.covered.get(node["unique_id"])
        name = re.sub(r"[^\w-]+", "_", full_name(node))
        name += "_source" if node["resource_type"] == "source" and name in taken else ""
        suffix = f"_v{node['version']}" if node.get("version") is not None else ""
        path = Path(existing.position.file) if existing else self.folder / f"{name}{suffix}.yml"
        if node["config"].get("materialized") == "ephemeral":
            self._skip(node, "it is ephemeral, so it has no types to read; make it a view first")
            return None
        if path.exists() and not self.force:
            reason = f"{path.name} exists; --force overwrites it"
            reason += ", and --update only brings its columns up to date" if existing else ""
        elif path in self.paths:
            reason = f"another package's resource is drafted as {path.name}; write this one by hand"
        elif existing and (
            self.sharing[existing.position.file] > 1 or path.suffix not in (".yml", ".yaml")
        ):
            reason = f"{path.name} holds other contracts or is not YAML; use --update instead"
        elif holds_definitions(path):
            reason = (
                f"{path.name} holds definitions, which a draft would lose; use --update instead"
            )
        else:
            self.paths.add(path)
            return existing.name if existing else name, path
        self.skipped[_title(node)] = reason
        return None

    def _skip(self, node: DbtNode, reason: str) -> None:
        self.skipped[_title(node)] = reason
        for test in self.finder.tests_of(node):
            self._note(Outcome(_title(node), test, "its relation gets no contract"))

    def _note(self, outcome: Outcome) -> None:
        self.outcomes.setdefault(outcome.test.node["unique_id"], outcome)

    def _add(self, node: DbtNode, answer: dict[str, Any], name: str, path: Path) -> None:
        if not answer["columns"]:
            self._skip(node, why_absent(node))
            return
        drafter = Drafter(self.survey.manifest, warehouse(answer["adapter"]))
        draft = drafter.draft(node, name, answer["columns"])
        if node["package_name"] != self.survey.dbt.project.name:
            is_shared = len(self.survey.manifest.named(node["name"])) > 1
            draft |= {"package": node["package_name"]} if is_shared else {}
        enforcement = self._enforcement(node, draft)
        conversion = self._convert(node, draft, enforcement, answer)
        columns = {column["name"].lower(): column for column in draft["schema"]}
        rules = [rule for rule in conversion.rules if not moved_to_column(rule, columns)]
        if self._would_lack_constraints(
            node, drafter, draft | given({"quality": rules}), enforcement
        ):
            self.notes.append(f"{_title(node)} has `constraints: false`. {_KEEPS_TABLE}")
            enforcement["constraints"] = False
        draft |= given({"dbt": self._access(node), "enforcement": enforcement, "quality": rules})
        contract, text = read_draft(draft), dump(draft)
        if self.profile and (ideas := Profile(contract, answer["profile"]).suggestions()):
            text += f"{HEADING}\n" + ("" if rules else "# quality:\n") + as_comments(ideas)

        self.columns += len(answer["columns"])
        self.overridden |= {target for rule in rules for target in rule.get("targets", ())}
        for test in conversion.converted:
            self._note(Outcome(_title(node), test))
        for test, reason in conversion.unconverted:
            self._note(Outcome(_title(node), test, reason))
        old = path.read_bytes() if path.exists() else None
        self.changes.append(FileChange(path, old, text.encode()))

    def _access(self, node: DbtNode) -> Data:
        """dbt's `group` and `access`, so that the contract promises what other projects rely on."""
        if node["package_name"] != self.survey.dbt.project.name:
            return {}
        group, access = (node.get(key) or node["config"].get(key) for key in ("group", "access"))
        # Under quarantine, a contract's `public` would move to the model of the valid rows.
        is_split = self.survey.settings.enforcement.get("on_breach") == "quarantine"
        is_stated = (access == "private" and group) or (access == "public" and not is_split)
        is_model = node["resource_type"] == "model"
        return given({"group": group, "access": access if is_stated and is_model else None})

    def _enforcement(self, node: DbtNode, draft: Data) -> Data:
        stated = as_mapping(as_mapping(node.get("unrendered_config")).get("contract"))
        found: Data = {"columns": "open"} if stated.get("enforced") is False else {}
        if node["package_name"] != self.survey.dbt.project.name:
            is_blocked = self.survey.settings.enforcement.get("on_breach") == "block"
            return found | ({"on_breach": "fail"} if is_blocked else {})
        if not found and would_reorder(node, draft):
            self.notes.append(f"{_title(node)} has `model_contract: false`. {_KEEPS_ORDER}")
            return {"model_contract": False}
        return found

    def _would_lack_constraints(
        self, node: DbtNode, drafter: Drafter, draft: Data, enforcement: Data
    ) -> bool:
        """Whether the draft asks for a NOT NULL constraint that an incremental table lacks.

        Only a full refresh could add it.
        """
        is_own = node["package_name"] == self.survey.dbt.project.name
        if not is_own or node["config"].get("materialized") != "incremental":
            return False
        contract = read_draft(draft | given({"enforcement": enforcement}))
        settings = self.survey.settings.enforcement_of(contract, True)
        required = (r for r in contract.rules if r.is_strict and kind_of(r).requires_value)
        held = drafter.constrained(node, "not_null")
        is_lacking = any(rule.columns[0].name.lower() not in held for rule in required)
        takes_them = all(settings[key] for key in ("constraints", "model_contract"))
        return is_lacking and takes_them and "not_null" in drafter.warehouse.constraints

    def _convert(
        self, node: DbtNode, draft: Data, enforcement: Data, answer: dict[str, Any]
    ) -> Conversion:
        """Converts the tests. A test of columns or types may add to `draft` and `enforcement`."""
        contract = read_draft(draft | given({"enforcement": enforcement}))
        settings = self.survey.settings.enforcement_of(contract, node["resource_type"] == "model")
        is_closed = settings["columns"] == "closed"
        tested = Tested(
            {column.name.lower(): column for column in contract.columns},
            {
                rule.columns[0].name.lower()
                for rule in contract.rules
                if kind_of(rule).requires_value
            },
            answer["types"],
            is_closed or (False if "columns" in enforcement else None),
            self.survey.dbt.project.variables.get("dbt_date:time_zone"),
        )
        tests = [test.with_types(answer["rendered"]) for test in self.tests[node["unique_id"]]]
        conversion = self.converter.convert(node, tests, tested)
        if conversion.is_closed and not is_closed:
            enforcement["columns"] = "closed"
        for column, (_, stored) in zip(draft["schema"], answer["columns"], strict=True):
            if column["name"] in conversion.exact_types and is_physical_type(stored):
                column.setdefault("physical_type", stored)
        return conversion


def _title(node: DbtNode) -> str:
    return full_name(node) + (f"_v{node['version']}" if node.get("version") is not None else "")
