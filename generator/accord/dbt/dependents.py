"""The consumers, exposures and models that depend on a contract."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from accord.contract.model import RESOURCE_KINDS, Consumer, Contract, Reference
from accord.dbt.project.manifest import DbtNode, Manifest, full_name

_KINDS = ("consumer", "exposure", "model", "snapshot")


@dataclass(frozen=True)
class Affected:
    kind: str
    """consumer, exposure, model or snapshot."""
    name: str
    owner: str | None = None
    columns: tuple[str, ...] = ()
    """The changed columns that it depends on."""
    affected: bool | None = True
    reason: str | None = None
    """Why Accord can't tell whether it is affected, if `affected` is None."""
    through: str | None = None
    """For a consumer of another contract, that contract."""
    consumer: Consumer | None = field(default=None, compare=False)

    def __str__(self) -> str:
        reading = f"reads {', '.join(self.columns)}" if self.columns else None
        details = [reading, self.through and f"through {self.through}", self.owner]
        listed = "; ".join(filter(None, details))
        return f"{self.kind} {self.name}" + (f" ({listed})" if listed else "")


def dependents(contract: Contract, manifest: Manifest | None) -> list[Affected]:
    """Everything that depends on a contract, through any column."""
    consumers = (c for c in contract.all_consumers if c.version in (None, contract.major))
    nodes = downstream_of(nodes_of(contract, manifest), manifest) if manifest else []
    found = [
        *map(affected_consumer, consumers),
        *(affected_node(n, manifest) for n in nodes if manifest),
    ]
    return in_order(found)


def affected_consumer(
    consumer: Consumer, affected: bool | None = True, columns: tuple[str, ...] = ()
) -> Affected:
    reason = "it lists no columns" if affected is None and not consumer.columns else None
    email = consumer.details.get("email")
    return Affected("consumer", consumer.team, email, columns, affected, reason, None, consumer)


def affected_node(node: DbtNode, manifest: Manifest) -> Affected:
    owner = manifest.owner(node)
    team = owner.get("team") or owner.get("email")
    reader = Consumer(team, manifest.position, details=owner) if team else None
    return Affected(
        node["resource_type"], node["name"], ", ".join(owner.values()) or None, consumer=reader
    )


def in_order(entries: Iterable[Affected]) -> list[Affected]:
    def order(entry: Affected) -> tuple[int, bool, bool]:
        is_consumer = entry.kind == "consumer"
        return (
            min(_KINDS.index(entry.kind), 2),
            bool(entry.through),
            is_consumer and not entry.columns,
        )

    distinct = {entry if entry.kind == "consumer" else id(entry): entry for entry in list(entries)}
    return sorted(distinct.values(), key=order)


def downstream_of(roots: Sequence[DbtNode], manifest: Manifest) -> list[DbtNode]:
    below = (node for root in roots for node in manifest.downstream(root["unique_id"]))
    return list({node["unique_id"]: node for node in below}.values())


def nodes_of(contract: Contract, manifest: Manifest) -> list[DbtNode]:
    subject = contract.resource or Reference(contract.name, contract.position)
    kinds = [subject.kind] if subject.kind else RESOURCE_KINDS
    named = [
        n for n in manifest.named(subject.name.rpartition(".")[2]) if n["resource_type"] in kinds
    ]
    named = [node for node in named if full_name(node) == subject.name] or named
    version = contract.model_version or str(contract.major)
    return [node for node in named if str(node.get("version")) == version] or named
