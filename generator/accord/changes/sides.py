"""Reads the two sides of a comparison."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from accord.changes.gate import Change
from accord.changes.git import checkout, repository_root
from accord.contract.model import Contract
from accord.diagnostics import Position, Report, display_path
from accord.formats.files import read_contracts

Relocate = Callable[[Position], Position]


def _excuse(old: Report, relocate: Relocate, report: Report) -> None:
    """A base that does not parse must not block the pull request that repairs it."""
    for error in old.errors:
        place = error.position and relocate(error.position)
        report.warn(place, f"In the old version, which is therefore not compared: {error.message}")


def from_paths(old: Path, new: Path, report: Report) -> tuple[list[Contract], list[Contract]]:
    faults = Report()
    before, after = read_contracts([old], faults), read_contracts([new], report)
    report.stop_on_errors()
    _excuse(faults, lambda position: position, report)
    # Two files that are named to be compared hold one contract, whatever the files are called.
    if old.is_file() and len(before) == len(after) == 1 and "name" not in before[0].positions:
        before = [replace(before[0], name=after[0].name)]
    return before, after


def at_base(root: Path, reference: str, report: Report) -> tuple[list[Contract], Relocate]:
    """Positions in these contracts are in a folder that is gone, until they are relocated."""
    faults = Report()
    with checkout(root, reference) as (stand_in, project, paths):
        contracts = read_contracts(paths, faults, project)
    repository = repository_root(root) or root

    def relocate(position: Position) -> Position:
        path = Path(os.path.abspath(position.file))
        if not path.is_relative_to(stand_in):
            return position
        return position._replace(file=display_path(repository / path.relative_to(stand_in)))

    _excuse(faults, relocate, report)
    return contracts, relocate


def relocate_findings(changes: list[Change], relocate: Relocate) -> None:
    for finding in (finding for change in changes for finding in change.findings):
        finding.position = relocate(finding.position)
