"""Brings the columns of existing contracts in line with their relations."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from accord.contract.model import Column, Contract, Rule
from accord.contract.sensitivity import classification_for
from accord.contract.types import ANY, Family, recognise_type
from accord.dbt.drafting.contract import Drafter
from accord.dbt.drafting.renames import renames
from accord.dbt.drafting.rewriting import Edit, UneditableError, rewritten
from accord.dbt.drafting.survey import Survey, why_absent
from accord.dbt.project.compiled import compile_nodes
from accord.dbt.project.manifest import DbtNode
from accord.dbt.project.marks import mark_of
from accord.dbt.project.writing import FileChange
from accord.diagnostics import InputError, Report
from accord.formats.files import default_name, read_document
from accord.formats.library import Library
from accord.formats.native.definitions import Uses
from accord.formats.native.writer import Data
from accord.formats.shared.links import Links
from accord.rules.reading import columns_read
from accord.rules.sql_text import own_column_names
from accord.warehouses import warehouse
from accord.warehouses.base import Warehouse
from accord.yamltree.parse import decode, load_bytes

_MOST_FAILURES = 20
_ADDED_BY_SNAPSHOTS = (
    "dbt_scd_id",
    "dbt_updated_at",
    "dbt_valid_from",
    "dbt_valid_to",
    "dbt_is_deleted",
)


@dataclass(frozen=True)
class Update:
    old: Contract
    new: Contract
    edit: Edit

    @property
    def dropped_rules(self) -> list[str]:
        kept = {rule.id for rule in self.new.rules}
        # A rule's id has its column's name in it.
        kept |= {rule.id for rule in _about(self.old, set(self.edit.renamed))}
        kept -= {rule.id for rule in _about(self.old, self.edit.dropped)}
        return [rule.id for rule in self.old.rules if rule.id not in kept]


@dataclass
class Updater:
    survey: Survey
    changes: list[FileChange] = field(default_factory=list)
    updates: list[Update] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)

    def run(self) -> None:
        survey = self.survey
        contracts = {i: survey.covered[i] for i in survey.ids if i in survey.covered}
        nodes = [survey.manifest.nodes[node_id] for node_id in contracts]
        # dbt won't build a model that no longer fits its contract, so the built table may be out of
        # date. Read the columns of the model's query instead.
        queried = [
            node["unique_id"]
            for node in nodes
            if node.get("language") == "sql" and node["resource_type"] == "model"
        ]
        queries = compile_nodes(survey.dbt, queried) if queried else {}
        by_file: dict[str, list[tuple[Contract, Edit]]] = defaultdict(list)
        for answer in self._described(contracts, queries):
            contract, node = contracts[answer["id"]], survey.manifest.nodes[answer["id"]]
            drafter = Drafter(survey.manifest, warehouse(answer["adapter"]))
            if not answer["columns"]:
                self.skipped[contract.title] = why_absent(node)
                continue
            try:
                edit = _edit(contract, node, answer["columns"], drafter, queries.get(answer["id"]))
            except UneditableError as error:
                self.skipped[contract.title] = str(error)
                continue
            if edit:
                by_file[contract.position.file].append((contract, edit))
        for file, edits in by_file.items():
            try:
                self._rewrite(Path(file), edits)
            except (UneditableError, InputError) as error:
                reason = (
                    error.diagnostics[0].message if isinstance(error, InputError) else str(error)
                )
                self.skipped |= {
                    c.title: f"{_summary(edit)} by hand: {reason}" for c, edit in edits
                }

    def _described(
        self, contracts: Mapping[str, Contract], queries: Mapping[str, str]
    ) -> Iterator[dict[str, Any]]:
        """One query that fails stops the whole dbt call. Skip that model, and ask again."""
        waiting, failures = list(contracts), 0
        while waiting:
            try:
                for answer in self.survey.described(list(waiting), queries=queries):
                    waiting.remove(answer["id"])
                    yield answer
            except InputError as error:
                failures += 1
                if waiting[0] not in queries or failures > _MOST_FAILURES:
                    raise
                said = " ".join(error.diagnostics[0].message.split()[2:])[:300]
                self.skipped[contracts[waiting.pop(0)].title] = (
                    "its query can't run yet. If it reads a parent's new column, run `accord "
                    f"generate`, build the parent, and update again. dbt said: {said}"
                )

    def _rewrite(self, path: Path, edits: Sequence[tuple[Contract, Edit]]) -> None:
        content = path.read_bytes()
        text = decode(content, str(path))
        for contract, edit in edits:
            if levels := [r.id for r in _about(contract, edit.dropped) if r.section == "sla"]:
                raise UneditableError(f"{levels[0]} reads a dropped column; give it another")
            if paired := [
                r.id for r in _about(contract, set(edit.renamed)) if "with" in r.parameters.stated()
            ]:
                raise UneditableError(f"{paired[0]} may name the column in another relation too")
            if contract.columns[0].position.file != contract.position.file:
                raise UneditableError(f"its columns come from {contract.columns[0].position.file}")
            for name, span in contract.definitions.items():
                if any(span.holds(column.position) for column in contract.columns):
                    raise UneditableError(f"it takes columns from the definition `{name}`")
            if path.suffix == ".avsc" or (contract.is_foreign and "apiVersion" not in text):
                raise UneditableError("Accord edits only its own format and ODCS")
        text = rewritten(text, path.suffix.lower() == ".json", edits)
        new = text.encode(json.detect_encoding(content))
        report, links = Report(), Links(self.survey.dbt.project.root)
        documents = load_bytes(new, edits[0][0].position.file)
        shared = Library([path], project_dir=links.root).definitions(path)
        found = [
            c
            for document in documents
            for c in read_document(document, default_name(path), links, report, Uses(shared))
        ]
        report.stop_on_errors()
        updates = []
        for contract, edit in edits:
            alike = [c for c in found if (c.name, c.major) == (contract.name, contract.major)]
            updates.append(Update(contract, (alike or found)[0], edit))
            _refuse_old_names(updates[-1])
            kept = {rule.id for rule in updates[-1].new.rules if rule.section == "quality"}
            for rule in _about(contract, edit.dropped):
                if rule.section == "quality" and rule.id in kept:
                    raise UneditableError(f"the rule {rule.id} reads a dropped column")
        self.updates += updates
        self.changes.append(FileChange(path, content, new))


def _refuse_old_names(update: Update) -> None:
    """Refuses the edit if a rule still uses an old name, as one in a shared definition would."""
    for rule in update.new.rules if update.edit.renamed else ():
        for sql in filter(None, (rule.where, rule.parameters.stated().get("sql"))):
            if stale := own_column_names(sql) & update.edit.renamed.keys():
                raise UneditableError(f"the rule {rule.id} would still read `{min(stale)}`")


def _summary(edit: Edit) -> str:
    parts = {
        "add": [data["name"] for _, data in edit.added],
        "drop": sorted(edit.dropped),
        "rename": [f"{old} to {new}" for old, new in edit.renamed.items()],
        "retype": list(edit.retyped),
        "mark as sensitive": list(edit.marked),
    }
    return "; ".join(f"{verb} {', '.join(names)}" for verb, names in parts.items() if names)


def _edit(
    contract: Contract,
    node: DbtNode,
    stored: Sequence[tuple[str, str]],
    drafter: Drafter,
    sql: str | None,
) -> Edit:
    edit, previous = Edit(), None
    stated = {column.name.lower(): column for column in contract.columns}
    own = _ADDED_BY_SNAPSHOTS if node["resource_type"] == "snapshot" else ()
    stored = [pair for pair in stored if pair[0].lower() in stated or pair[0].lower() not in own]
    # Ignore the types in dbt's YAML, since `generate` wrote them from the old contract.
    untyped = {name: {**about, "data_type": None} for name, about in node["columns"].items()}
    drafts = drafter.columns({**node, "columns": untyped}, stored)
    documented = {name.strip('"`').lower(): about for name, about in node["columns"].items()}
    old_names = _old_names(contract, node, drafts, sql, drafter)
    for (_, kind), (now, drafted) in zip(stored, drafts.items(), strict=True):
        name = old_names.get(now, now)
        column = stated.get(name)
        if column is None:
            edit.added.append((previous, drafted))
        else:
            edit.renamed |= {name: drafted["name"]} if name != now else {}
            if not _still_fits(column, kind, drafted, drafter.warehouse):
                edit.retyped[name] = drafted
            if not column.is_sensitive and (mark := mark_of(documented.get(now, {}), True)):
                edit.marked[name] = classification_for(mark)
        previous = name
    present = drafts.keys() | edit.renamed.keys()
    edit.dropped = {
        name for name, column in stated.items() if name not in present and not column.optional
    }
    rules = (rule for rule in _about(contract, edit.dropped) if rule.section == "quality")
    # A rule from a shared definition serves other contracts too, so it is not removed. `_rewrite`
    # then refuses the update.
    spans = contract.definitions.values()
    places = (r.position for r in rules if not any(span.holds(r.position) for span in spans))
    edit.rule_lines = {(place.line - 1, place.column - 1) for place in places}
    # An added column may be a dropped sensitive column under a new name, so it becomes sensitive
    # too.
    for name in sorted(edit.dropped):
        for _, drafted in edit.added if stated[name].is_sensitive else ():
            drafted.setdefault("classification", _classification(stated[name]))
    return edit


def _old_names(
    contract: Contract, node: DbtNode, drafts: Mapping[str, Data], sql: str | None, drafter: Drafter
) -> dict[str, str]:
    """Maps each renamed column's new name to its old one.

    Raises if a column with rules may have been renamed to any of several, so that its rules are not
    dropped on a guess.
    """
    types = {name: recognise_type(d.get("type", "")) or ANY for name, d in drafts.items()}
    read = drafter.manifest.parents(node["unique_id"])
    parents = [{name.lower() for name in parent.get("columns", ())} for parent in read]
    found, unsure = renames(contract.columns, types, sql, drafter.warehouse.adapter, parents)
    for name, choices in unsure.items():
        if any(_about(contract, {name})):
            raise UneditableError(
                f"`{name}` has rules, and Accord can't tell whether it has become "
                f"{' or '.join(f'`{choice}`' for choice in choices[:5])}. Rename it in the "
                "contract, or remove it there, and update again"
            )
    return {new: old for old, new in found.items()}


def _classification(column: Column) -> str:
    marked = next(inner for inner in column.walk() if inner.sensitive_mark)
    return classification_for(str(marked.sensitive_mark))


def _about(contract: Contract, names: set[str]) -> Iterator[Rule]:
    for rule in contract.rules if names else ():
        if any(column.name.lower() in names for column in columns_read(rule, contract)):
            yield rule


def _still_fits(column: Column, stored: str, drafted: Data, place: Warehouse) -> bool:
    """Whether the contract's type still describes the column, and so can stay as written."""
    if physical := column.physical_type(place.adapter):
        return place.is_same_type(physical, stored)
    stated, found = column.type, recognise_type(drafted.get("type", ""))
    if stated.family is Family.ANY or found is None:
        return True
    if not stated.exact or column.children or stated.kind == "uuid":
        return stated.same_family(found)
    # Many warehouses keep no length, and one type may be stored as another.
    is_stored_so = place.is_same_type(place.data_type(column) or "", stored)
    return is_stored_so or (
        stated.kind == found.kind and (None in (stated.size, found.size) or stated == found)
    )
