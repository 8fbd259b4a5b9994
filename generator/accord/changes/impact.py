"""Who depends on a contract: its consumers, and what dbt builds on it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from accord.changes.compare import relation_of
from accord.contract.model import RESOURCE_KINDS, Contract
from accord.dbt.project.manifest import DbtNode, Manifest, full_name


@dataclass(frozen=True)
class Affected:
    kind: str
    """consumer, exposure, model or snapshot."""
    name: str
    owner: str | None = None
    columns: tuple[str, ...] = ()
    """The columns in question that a consumer lists."""

    def __str__(self) -> str:
        details = [f"reads {', '.join(self.columns)}" if self.columns else None, self.owner]
        listed = "; ".join(filter(None, details))
        return f"{self.kind} {self.name}" + (f" ({listed})" if listed else "")


def affected_by(
    contract: Contract, fields: Collection[str], manifest: Manifest | None
) -> list[Affected]:
    wanted = {name.lower() for field in fields for name in field.split(", ")}
    consumers = [
        Affected(
            "consumer",
            c.team,
            c.details.get("email"),
            tuple(n for n in c.columns if n.lower() in wanted),
        )
        for c in contract.consumers
        if c.version in (None, contract.major)
    ]
    downstream: dict[str, Affected] = {}
    for node in _nodes(contract, manifest) if manifest else ():
        assert manifest
        for child in manifest.downstream(node["unique_id"]):
            owner = ", ".join(manifest.owner(child).values()) or None
            downstream[child["unique_id"]] = Affected(child["resource_type"], child["name"], owner)
    return sorted(consumers, key=lambda c: not c.columns) + sorted(
        downstream.values(), key=lambda a: a.kind != "exposure"
    )


def _nodes(contract: Contract, manifest: Manifest) -> list[DbtNode]:
    subject = relation_of(contract)
    kinds = [subject.kind] if subject.kind else RESOURCE_KINDS
    named = [
        n for n in manifest.named(subject.name.rpartition(".")[2]) if n["resource_type"] in kinds
    ]
    named = [node for node in named if full_name(node) == subject.name] or named
    version = contract.model_version or str(contract.major)
    return [node for node in named if str(node.get("version")) == version] or named
