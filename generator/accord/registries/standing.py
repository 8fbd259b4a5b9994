"""How a contract stands with its subject: the same, ahead, behind, or refused."""

from __future__ import annotations

import json
import operator
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from accord.contract.model import Column, Contract
from accord.formats.registry import formats
from accord.formats.shared.exporting import Export, Request, snake_case
from accord.formats.shared.notes import KEY
from accord.formats.shared.sheet import Omission
from accord.registries.base import (
    RegistrySubject,
    SchemaRefusedError,
    SchemaVersion,
    contract_in,
    has_notes,
)
from accord.rules.base import kind_of

SAME, NEW, CHANGED, PUSHED, BEHIND, REFUSED = (
    "up-to-date",
    "new",
    "compatible",
    "pushed",
    "behind",
    "refused",
)
_REMOVALS = ("column-removed", "column-renamed")


@dataclass
class Standing:
    contract: Contract
    subject: RegistrySubject
    schema: SchemaVersion
    omissions: list[Omission]
    status: str = NEW
    version: int | None = None
    """The number of the subject's latest version."""
    mode: str | None = None
    reasons: list[str] = field(default_factory=list)

    @property
    def is_stopped(self) -> bool:
        return self.status in (BEHIND, REFUSED)

    def push(self, compatibility: str) -> None:
        """Pushes the schema if needed. A first push also sets the subject's compatibility."""
        if self.status not in (NEW, CHANGED):
            return
        first_mode = compatibility if self.status == NEW else None
        try:
            number = self.subject.push(self.schema, first_mode)
        except SchemaRefusedError as reason:
            self.status, self.reasons = REFUSED, [str(reason)]
            return
        if self.version is not None and number < self.version:
            self.status, self.reasons = BEHIND, [_is_old(number, self.schema)]
        else:
            self.status, self.version = SAME if number == self.version else PUSHED, number


def _exported(contract: Contract, kind: str, request: Request) -> Export:
    export = formats()[kind].export
    assert export
    return export(contract, request)


def _is_old(number: int, schema: SchemaVersion) -> str:
    said = f"The contract is its version {number}. Merge the later change."
    if schema.format == "protobuf":
        return f"{said} A registry takes no schema twice, so to go back, change something else too."
    return f"{said} To go back instead, raise the contract's version."


def standing_of(contract: Contract, subject: RegistrySubject) -> Standing:
    versions = subject.versions()
    latest = versions[-1] if versions else None
    kind = subject.settings.format or (latest.format if latest else "avro")
    export = _exported_after(latest, contract, subject, kind)
    schema = SchemaVersion(0, kind, export.text)
    standing = Standing(contract, subject, schema, export.omissions)
    standing.mode = subject.mode() if latest else subject.preset_mode()
    if latest:
        with latest.saved(subject.name) as file:
            theirs = contract_in(file)
        # A contract that lacks one of the registry's columns may be outdated, or may drop the
        # column on purpose. Either way it can equal an earlier version, so that proves nothing.
        # `_lacking` then decides, by whether the contract has a waiver for the removal.
        earlier = [] if any(_only_in(theirs.columns, contract.columns)) else versions[:-1]
        number = _number_of(schema, versions, subject)
        number = _earlier_message(contract, earlier, subject) if number is None else number
        standing.version = latest.number
        if number == latest.number or _is_as_pulled(contract, theirs, latest, kind):
            return replace(standing, status=SAME)
        if reasons := _lacking(contract, theirs) if number is None else [_is_old(number, schema)]:
            return replace(standing, status=BEHIND, reasons=reasons)
        standing.status = CHANGED
    reasons = [
        f"Accord would drop {what}. Change that schema by hand, and name it in `schema_ref`."
        for what in export.dropped
    ]
    reasons = reasons or subject.refusals(schema, versions)
    return replace(standing, status=REFUSED, reasons=reasons) if reasons else standing


def _exported_after(
    old: SchemaVersion | None, contract: Contract, subject: RegistrySubject, kind: str
) -> Export:
    if old is None or old.format != kind:
        return _exported(contract, kind, Request())
    with old.saved(subject.name) as file:
        contract_in(file)
        return _exported(contract, kind, Request(file))


def _number_of(
    schema: SchemaVersion, versions: list[SchemaVersion], subject: RegistrySubject
) -> int | None:
    same = [version.number for version in versions if _data(version.text) == _data(schema.text)]
    return max(same) if same else subject.number_of(schema)


def _earlier_message(
    contract: Contract, versions: list[SchemaVersion], subject: RegistrySubject
) -> int | None:
    """The earlier Protobuf version that equals the contract, or None.

    An export takes its field numbers from the previous schema, so each version is tried in that
    role.
    """
    for old in (version for version in reversed(versions) if version.format == "protobuf"):
        then = SchemaVersion(
            0, old.format, _exported_after(old, contract, subject, old.format).text
        )
        if _number_of(then, [old], subject) == old.number:
            return old.number
    return None


def _data(text: str, with_notes: bool = True) -> Any:
    with suppress(ValueError):
        data = json.loads(text)
        if isinstance(data, dict) and not with_notes:
            return {key: value for key, value in data.items() if key not in (KEY, f"x-{KEY}")}
        return data
    return text if with_notes else text.partition('\nsyntax = "')[2]


def _is_as_pulled(contract: Contract, theirs: Contract, latest: SchemaVersion, kind: str) -> bool:
    """Whether the latest schema, written by another tool, already says what the contract does."""
    types = ([(c.label, c.type) for c in s.all_columns] for s in (contract, theirs))
    if latest.format != kind or has_notes(theirs) or operator.ne(*types):
        return False
    one, other = (
        _exported(side, kind, Request()).text
        for side in (contract, replace(theirs, name=contract.name))
    )
    return bool(_data(one, with_notes=False) == _data(other, with_notes=False))


def _lacking(contract: Contract, theirs: Contract) -> list[str]:
    """The reasons why the contract is behind. A removal that the gate allows is not a reason."""
    if theirs.version and (contract.version is None or contract.version < theirs.version):
        return [f"It holds version {theirs.version} of the contract. Merge that change first."]
    if has_notes(theirs) and (contract.major or 0) > (theirs.major or 0):
        return []
    waivers = contract.policy.waivers
    waived = {_folded(w.field or "") for w in waivers if w.change in _REMOVALS}
    major = "raise the major version or " if has_notes(theirs) else ""
    reasons = [
        f"It has `{column.label}`, which the contract lacks. Add that or, if it is to go, "
        f"{major}waive `column-removed` for it."
        for column in _only_in(theirs.columns, contract.columns)
        if _folded(column.label) not in waived and not column.deprecated
    ]
    own = _allowed(contract) if theirs.version and theirs.version == contract.version else {}
    return reasons + [
        f"At this version, `{label}` has more values there. Add them, or raise the version."
        for label, values in _allowed(theirs).items()
        if values - own.get(label, values)
    ]


def _allowed(contract: Contract) -> dict[str, set[Any]]:
    strict = ((rule, kind_of(rule).keywords()) for rule in contract.rules if rule.is_strict)
    return {rule.columns[0].label: set(keys["enum"]) for rule, keys in strict if "enum" in keys}


def _folded(name: str) -> str:
    """A name in one spelling, since a schema without notes may spell a column differently."""
    return snake_case(name).lower()


def _only_in(theirs: Sequence[Column], ours: Sequence[Column]) -> Iterator[Column]:
    by_name = {column.name: column for column in ours}
    spelled = {_folded(column.name): column for column in ours}
    for column in theirs:
        if own := by_name.get(column.name) or spelled.get(_folded(column.name)):
            yield from _only_in(column.children, own.children) if own.children else ()
        else:
            yield column
