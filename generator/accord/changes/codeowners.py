"""CODEOWNERS lines, so that the forge asks the right teams to review a contract."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from accord.contract.model import Contract
from accord.diagnostics import Report


def _handle(team: str, organisation: str | None) -> str:
    name = re.sub(r"[^\w./-]+", "-", team.lstrip("@")).strip("-")
    return f"@{organisation.lstrip('@')}/{name}" if organisation and "/" not in name else f"@{name}"


def owners_by_path(
    contracts: Sequence[Contract], repository: Path, organisation: str | None, report: Report
) -> dict[str, list[str]]:
    owners: dict[str, list[str]] = {}
    for contract in contracts:
        team, email = contract.owner.get("team"), contract.owner.get("email", "")
        found = [
            _handle(name, organisation)
            for name in (team, *contract.policy.approval_required_from)
            if name
        ]
        if not team and re.fullmatch(r"[\w.+-]+@[\w.-]+", email):
            found.insert(0, email)
        if not found:
            report.warn(
                contract.position, f"`{contract.name}` has no owner, so it gets no line. Add one."
            )
            continue
        path = Path(os.path.relpath(contract.position.file, repository)).as_posix()
        pattern = "/" + re.sub(r"([\s#*?\\])", r"\\\1", path)
        owners[pattern] = list(dict.fromkeys(owners.get(pattern, []) + found))
    return owners
