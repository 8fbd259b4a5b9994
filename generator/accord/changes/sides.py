"""Reads the two sides of a comparison, with what is in force on each."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from accord.changes.builds import Builds, builds_of
from accord.changes.git import Snapshot, repository_root, tip_and_merge_base, untracked
from accord.changes.loose_paths import read_both
from accord.changes.sql_columns import ProjectSql, project_sql
from accord.contract.families import families
from accord.contract.model import Clause, Contract, Rule, Severity
from accord.dbt.plan.placement import Placement, placements
from accord.dbt.plan.relations import Relations
from accord.dbt.project.project import PROJECT_FILE, DbtProject
from accord.dbt.project.resources import Inventory
from accord.dbt.project.settings import SETTINGS_FILE, Settings, read_settings
from accord.diagnostics import InputError, Position, Report, display_path, problem
from accord.formats.files import read_contracts
from accord.formats.folders import find_files
from accord.rules.checked_every import CheckedEvery

_MARKS = (PROJECT_FILE, SETTINGS_FILE)
_RESOURCE_PATHS = ("model", "seed", "snapshot", "macro")


@dataclass
class Side:
    stated: Sequence[Contract]
    """Contracts and consumers' files, as they are written."""
    settings: Settings = field(default_factory=Settings)
    inventory: Inventory | None = None
    placements: dict[tuple[str, int | None], Placement] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    """By a contract's name, whether it covers a model, a source, a seed or a snapshot."""
    builds: Builds = field(default_factory=Builds)
    sql: ProjectSql = field(default_factory=ProjectSql)
    relocate: Callable[[Position], Position] = lambda position: position
    """Maps a position in the base's temporary copy to the same file in the working tree."""

    @cached_property
    def contracts(self) -> list[Contract]:
        """The producers' contracts, after the defaults in accord.yml."""
        return [self._in_force(contract) for contract in self.stated if not contract.expects]

    @cached_property
    def families(self) -> dict[str, list[Contract]]:
        return families(self.contracts)

    def counterpart(self, contract: Contract) -> Contract | None:
        return next((c for c in self.families[contract.name] if c.major == contract.major), None)

    def placement(self, contract: Contract) -> Placement | None:
        return self.placements.get((contract.name, contract.major))

    def kind_covered_by(self, contract: Contract) -> str | None:
        return (self.placement(contract) or contract.relation).kind or self.kinds.get(contract.name)

    def _in_force(self, contract: Contract) -> Contract:
        settings, rules, kind = self.settings, contract.rules, self.kind_covered_by(contract)
        enforcement = settings.enforcement_of(contract, kind in ("model", None))
        if settings.checked_every and all(rule.check != CheckedEvery.check for rule in rules):
            clause = Clause(SETTINGS_FILE, settings.positions["checked_every"])
            every = CheckedEvery(max=settings.checked_every)
            rules += (Rule(every.check, "sla", (clause,), (), every, Severity.WARN),)
        enforcement["grants"] = settings.grants
        policy = settings.with_policy(contract).policy
        policy = replace(policy, compatibility=policy.mode(kind))
        return replace(contract, policy=policy, enforcement=enforcement, rules=rules)


class Sides(NamedTuple):
    old: Side
    new: Side
    judge: Side
    """The side whose policy and consumers apply: the base branch's tip, and not the merge base."""

    def learn_kinds(self, elsewhere: Callable[[Contract], str | None]) -> None:
        """Shares among the sides whether each contract covers a model, a source and so on.

        The kind sets the default compatibility, and a side can't tell it if the relation is missing
        there. Call this before contracts are judged.
        """
        known = self.new.kinds | self.old.kinds
        for contract in (contract for side in self for contract in side.stated):
            if contract.name in known or contract.relation.kind or contract.expects:
                continue
            if kind := elsewhere(contract):
                known[contract.name] = kind
        for side in self:
            side.kinds = known | side.kinds


def _read(
    root: Path, settings: Settings, report: Report, later: Side | None = None, with_dbt: bool = True
) -> Side:
    """Reads one side. When the base is read, `later` is the side that has the change."""
    paths = (Path(os.path.normpath(root / path)) for path in settings.contract_paths)
    files = find_files(filter(Path.exists, paths))
    side = Side(read_contracts(files, report, root), settings)
    if with_dbt and (root / PROJECT_FILE).is_file():
        with report.collecting():
            project = DbtProject(root)
            if later and later.inventory and not project.packages_folder.is_dir():
                # Installed packages are seldom committed, so the base borrows those of the working
                # tree. Otherwise their models would look new.
                project.packages_folder = later.inventory.project.packages_folder
            side.inventory = Inventory(project, report, frozenset(files))
            relations = Relations(side.inventory, side.stated, Report(), True)
            for contract, placement in placements(relations):
                side.placements[contract.name, contract.major] = placement
            kinds = ((c.name, relations.kind_covered_by(c)) for c in side.stated)
            side.kinds = {name: kind for name, kind in kinds if kind}
            side.sql = project_sql(side.inventory)
            side.builds = builds_of(relations, settings, side.placements, is_base=bool(later))
    return side


def _current(root: Path, report: Report) -> Side:
    settings = read_settings(root)
    settings.contract_folders(root)
    side = _read(root, settings, report)
    report.stop_on_errors()
    return side


def _earlier_settings(root: Path, stand_in: Settings, faults: Report) -> Settings:
    with faults.collecting():
        return read_settings(root, faults)
    return stand_in


def _excuse(old: Side, faults: Report, report: Report) -> None:
    """A base that does not parse must not block the pull request that repairs it."""
    for error in faults.errors:
        place = error.position and old.relocate(error.position)
        lead = "The old version has an error here, so the gate can't compare this part."
        fix = "Review this part of the change yourself."
        report.warn(place, f"{lead} {fix} The error was: {error.message}")


def from_paths(old: Path, new: Path, settings: Settings, report: Report) -> Sides:
    """Two projects bring their own settings. Loose files and folders share the given ones."""
    faults = Report()
    if all(any((path / name).is_file() for name in _MARKS) for path in (old, new)):
        after = _current(new, report)
        before = _read(old, _earlier_settings(old, after.settings, faults), faults, after)
    else:
        was, now = read_both(old, new, faults, report)
        before, after = Side(was, settings), Side(now, settings)
    _excuse(before, faults, report)
    return Sides(before, after, before)


def from_git(root: Path, reference: str, report: Report, may_fetch: bool = False) -> Sides:
    new = _current(root, report)
    repository = repository_root(root)
    if repository is None:
        raise problem(None, f"{root} is not in a git repository. Use `accord diff OLD NEW`.")
    tip, merge_base = tip_and_merge_base(repository, reference)
    _refuse_unversioned(new, repository)

    def at(commit: str) -> Side:
        with tempfile.TemporaryDirectory(prefix="accord-base-") as folder:
            snapshot = Snapshot(repository, commit, Path(folder).resolve(), may_fetch)
            return _committed(snapshot, root, new, commit == merge_base, report)

    old = at(merge_base)
    return Sides(old, new, old if tip == merge_base else at(tip))


def _refuse_unversioned(side: Side, repository: Path) -> None:
    """Refuses a contract whose old version git can't supply, since no change to it would show."""
    for contract in (contract for contract in side.stated if not contract.is_portable):
        fix = "Write a relative path that stays inside the project."
        raise problem(
            contract.position,
            f"The gate can't follow a path of this contract on the base branch. {fix}",
        )
    files = [file for c in side.stated for file in (c.position.file, *c.linked_files)]
    outside = [f for f in map(Path, files) if not f.resolve().is_relative_to(repository.resolve())]
    fix = "Commit it, or keep it in a submodule."
    for file in outside[:1] or untracked(repository, files, ignored=True)[:1]:
        why = "This lies outside the repository" if outside else "git ignores this file"
        message = f"{why}, so git can't supply its earlier version. {fix}"
        raise problem(Position(display_path(file)), message)


def _committed(
    snapshot: Snapshot, root: Path, current: Side, with_dbt: bool, report: Report
) -> Side:
    project, faults = _earlier_root(snapshot, root), Report()
    snapshot.add(project)
    settings = _earlier_settings(project, current.settings, faults)
    places = [project / path for path in settings.contract_paths]
    with suppress(InputError, OSError):
        dbt = DbtProject(project)
        places += (
            path for kind in _RESOURCE_PATHS for path in dbt.paths(f"{kind}-paths", f"{kind}s")
        )
    places = [Path(os.path.normpath(place)) for place in places]
    for place in (place for place in places if place.is_relative_to(snapshot.folder)):
        snapshot.add(place)
    side = _read(project, settings, faults, current, with_dbt)
    for gap, reason in snapshot.gaps.items():
        # If a contract could not be read, the cause may be a file that git did not supply.
        if faults.errors or any(gap.is_relative_to(p) or p.is_relative_to(gap) for p in places):
            raise problem(None, f"git can't supply the base. {reason}")

    def relocate(position: Position) -> Position:
        path = Path(os.path.abspath(position.file))
        if not path.is_relative_to(snapshot.folder):
            return position
        own = snapshot.repository / path.relative_to(snapshot.folder)
        return position._replace(file=display_path(own))

    side.relocate = relocate
    _excuse(side, faults, report)
    return side


def _earlier_root(snapshot: Snapshot, root: Path) -> Path:
    """The project's folder in the base. A project that has moved is compared with its old self."""
    own = root.relative_to(snapshot.repository)
    marks = [Path(entry.path) for entry in snapshot.entries if entry.path.name in _MARKS]
    gone = {mark.parent for mark in marks if not (snapshot.repository / mark).exists()}
    if not gone or any(mark.parent == own for mark in marks):
        return snapshot.folder / own
    if len(gone) > 1:
        listed = " and ".join(sorted(map(str, gone)))
        fix = "Move or delete one project in each change."
        raise problem(None, f"The base has no project here, and {listed} have gone. {fix}")
    return snapshot.folder / gone.pop()
