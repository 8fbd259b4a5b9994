"""Reads two files or folders that are compared, with the contracts that use their definitions."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from accord.contract.families import with_expectations
from accord.contract.model import Contract
from accord.diagnostics import Report
from accord.formats.files import read_contracts, read_neighbours
from accord.formats.folders import lies_under
from accord.formats.library import Library


def read_both(
    old: Path, new: Path, faults: Report, report: Report
) -> tuple[list[Contract], list[Contract]]:
    """Reads the old and the new contracts.

    An old file may be a lone copy, such as the output of `git show`. It is then read with the
    definitions that lie beside the new file.
    """
    after = Library([new], without=[old])
    before = Library([old], without=[new], last=after.within_reach)
    was = read_contracts([old], faults, library=before)
    now = read_contracts([new], report, library=after)
    report.stop_on_errors()
    # Two files that are named to be compared hold one contract, whatever they are called.
    if old.is_file() and len(was) == len(now) == 1 and "name" not in was[0].positions:
        was = [replace(was[0], name=now[0].name)]
    if not (before.has_definitions or after.has_definitions):
        return was, now

    files = after.neighbours()
    later = read_neighbours(files, after, report)
    report.stop_on_errors()
    earlier = read_neighbours(before.neighbours(), before, faults)
    if not _users(earlier, old):
        in_place = Library([old, *files, *after.within_reach()], is_whole=True)
        alone = read_neighbours(files, in_place, faults)
        earlier = list({(c.name, c.major): c for c in (*alone, *earlier)}.values())
    names = _users(earlier, old) | _users(later, new)
    was += (contract for contract in earlier if _subject(contract) in names)
    now += (contract for contract in later if _subject(contract) in names)
    return with_expectations(was), with_expectations(now)


def _users(contracts: Iterable[Contract], path: Path) -> set[str]:
    return {
        _subject(contract)
        for contract in contracts
        if any(lies_under(span.start.file, [path]) for span in contract.definitions.values())
    }


def _subject(contract: Contract) -> str:
    """A consumer's file is judged with the contract that it relies on."""
    return contract.expects.contract if contract.expects else contract.name
