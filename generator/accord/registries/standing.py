"""How a contract stands with its subject: the same, ahead, behind, or refused."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from accord.contract.model import Column, Contract
from accord.formats.registry import formats
from accord.formats.shared.exporting import Export, Request, snake_case
from accord.formats.shared.notes import KEY
from accord.formats.shared.sheet import Omission
from accord.registries.base import RefusedError, Subject, Version, contract_in

SAME, NEW, CHANGED, PUSHED, BEHIND, REFUSED = (
    "up-to-date",
    "new",
    "compatible",
    "pushed",
    "behind",
    "refused",
)


@dataclass
class Standing:
    contract: Contract
    subject: Subject
    schema: Version
    omissions: list[Omission]
    status: str = NEW
    version: int | None = None
    """The subject's latest."""
    mode: str | None = None
    reasons: list[str] = field(default_factory=list)

    @property
    def is_stopped(self) -> bool:
        return self.status in (BEHIND, REFUSED)

    def push(self) -> None:
        if self.status not in (NEW, CHANGED):
            return
        first_mode = self.contract.policy.compatibility if self.status == NEW else None
        try:
            number = self.subject.push(self.schema, first_mode)
        except RefusedError as reason:
            self.status, self.reasons = REFUSED, [str(reason)]
            return
        if self.version is not None and number < self.version:
            self.status, self.reasons = BEHIND, [_is_old(number)]
        else:
            self.status, self.version = SAME if number == self.version else PUSHED, number


def _exported(contract: Contract, kind: str, request: Request) -> Export:
    export = formats()[kind].export
    assert export
    return export(contract, request)


def _is_old(number: int) -> str:
    return (
        f"The contract is its version {number}. To go back to that, raise the contract's version."
    )


def standing_of(contract: Contract, subject: Subject) -> Standing:
    versions = subject.versions()
    latest = versions[-1] if versions else None
    kind = subject.settings.format or (latest.format if latest else "avro")
    theirs, export = None, _exported(contract, kind, Request())
    if latest:
        with latest.saved(subject.name) as file:
            theirs = contract_in(file)
            if latest.format == kind:
                export = _exported(contract, kind, Request(file))
    schema = Version(0, kind, export.text)
    standing = Standing(contract, subject, schema, export.omissions)
    if latest and theirs:
        standing.version, standing.mode = latest.number, subject.mode()
        same = [v.number for v in versions if _data(v.text) == _data(schema.text)]
        number = max(same) if same else subject.number_of(schema)
        if number == latest.number or _is_as_pulled(contract, theirs, latest, kind):
            return replace(standing, status=SAME)
        if reasons := [_is_old(number)] if number is not None else _lacking(contract, theirs):
            return replace(standing, status=BEHIND, reasons=reasons)
        standing.status = CHANGED
    reasons = subject.refusals(schema, versions)
    return replace(standing, status=REFUSED, reasons=reasons) if reasons else standing


def _data(text: str, with_notes: bool = True) -> Any:
    with suppress(ValueError):
        data = json.loads(text)
        if isinstance(data, dict) and not with_notes:
            return {key: value for key, value in data.items() if key not in (KEY, f"x-{KEY}")}
        return data
    return text if with_notes else text.partition('\nsyntax = "')[2]


def _is_as_pulled(contract: Contract, theirs: Contract, latest: Version, kind: str) -> bool:
    """Another tool's schema needs no successor that only says the same in Accord's way."""
    if latest.format != kind or "name" in theirs.positions:
        return False
    one, other = (
        _exported(side, kind, Request()).text
        for side in (contract, replace(theirs, name=contract.name))
    )
    return bool(_data(one, with_notes=False) == _data(other, with_notes=False))


def _lacking(contract: Contract, theirs: Contract) -> list[str]:
    """A column that only the registry has is newer, unless the contract shows that it has gone."""
    if theirs.version and (contract.version is None or contract.version < theirs.version):
        return [f"It holds version {theirs.version} of the contract. Merge that change first."]
    if contract.version and "name" in theirs.positions and contract.version != theirs.version:
        return []
    waivers = contract.policy.waivers
    waived = {_folded(w.field or "") for w in waivers if w.change.startswith("column-re")}
    labels = _only_in(theirs.columns, contract.columns)
    is_ours = "name" in theirs.positions
    fix = "raise the contract's version" if is_ours else "waive `column-removed` for it"
    return [
        f"It has `{label}`, which the contract lacks. Add that or, if it is to go, {fix}."
        for label in labels
        if _folded(label) not in waived
    ]


def _folded(name: str) -> str:
    """A schema without notes has only its own spelling of a name."""
    return snake_case(name).lower()


def _only_in(theirs: Sequence[Column], ours: Sequence[Column]) -> Iterator[str]:
    by_name = {column.name: column for column in ours}
    spelled = {_folded(column.name): column for column in ours}
    for column in theirs:
        if own := by_name.get(column.name) or spelled.get(_folded(column.name)):
            yield from _only_in(column.children, own.children) if own.children else ()
        else:
            yield column.label
