"""CODEOWNERS lines, so that the forge asks the right teams to review a contract."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from accord.contract.model import Contract
from accord.dbt.project.governance import Teams
from accord.dbt.project.settings import SETTINGS_FILE, Settings
from accord.diagnostics import Report
from accord.formats.folders import find_files
from accord.formats.library import holds_definitions

_ADDRESS = re.compile(r"[\w.+'-]+@[\w.-]+")


def _handles(names: Iterable[str], teams: Teams, organisation: str | None) -> Iterator[str]:
    for name in names:
        members = teams.members(name)
        # Prefer a team's handle, such as @acme/finance, to the logins of its members.
        for member in [m for m in members if "/" in m] or members or [name]:
            handle = re.sub(r"[^\w./-]+", "-", member.lstrip("@")).strip("-")
            if _ADDRESS.fullmatch(member):
                yield member
            elif organisation and not members and "/" not in handle:
                yield f"@{organisation.lstrip('@')}/{handle}"
            else:
                yield f"@{handle}"


def owners_by_path(
    contracts: Sequence[Contract],
    settings: Settings,
    root: Path,
    repository: Path,
    organisation: str | None,
    report: Report,
) -> dict[str, list[str]]:
    owners: dict[str, list[str]] = {}

    def pattern_of(file: str | Path) -> str:
        folder, name = os.path.split(file)
        path = Path(os.path.relpath(os.path.realpath(folder), repository.resolve()), name)
        return "/" + re.sub(r"([\s#*?\\])", r"\\\1", path.as_posix())

    def add(file: str | Path, names: Iterable[str]) -> None:
        pattern, handles = pattern_of(file), _handles(names, settings.teams, organisation)
        owners[pattern] = list(dict.fromkeys([*owners.get(pattern, []), *handles]))

    every_approver: list[str] = []
    every_owner: list[str] = []
    for contract in contracts:
        email = contract.owner.get("email", "")
        own = contract.owner.get("team") or (email if _ADDRESS.fullmatch(email) else None)
        policy = contract.policy if contract.expects else settings.with_policy(contract).policy
        names = [*filter(None, [own]), *policy.approval_required_from]
        every_approver += policy.approval_required_from
        every_owner += [own] if own and not contract.expects else []
        if not names:
            message = f"`{contract.name}` has no owner, so it gets no line. Add one."
            report.warn(contract.position, message)
        for file in (contract.position.file, *contract.linked_files) if names else ():
            add(file, names)
    if names := settings.changes.get("approval_required_from") or every_approver or every_owner:
        add(root / SETTINGS_FILE, names)
        # A file of definitions that no owned contract uses gets the same owners as accord.yml.
        for shared in filter(holds_definitions, find_files(settings.contract_folders(root))):
            if pattern_of(shared) not in owners:
                add(shared, names)
    return owners
