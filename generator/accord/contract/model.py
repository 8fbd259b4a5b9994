"""What a contract promises. Positions serve messages, and never count in a comparison."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from enum import Enum
from functools import cached_property
from typing import Any, Literal, NamedTuple

from accord.contract.origin import Origin
from accord.contract.quantities import Amount, Duration, Version
from accord.contract.sensitivity import sensitive_mark
from accord.contract.types import ANY, DATED, DataType, Family, recognise_type
from accord.diagnostics import Position, Span

ARRAY_ITEM = "[]"
EVERY_ADAPTER = "*"
RESOURCE_KINDS = ("model", "source", "seed", "snapshot")
ACCESS_LEVELS = ("private", "protected", "public")
"""dbt's access levels, from the narrowest to the widest."""
DEFAULT_MAX_REJECTED = Amount(Decimal(50), percent=True)


class Severity(Enum):
    MONITOR = "monitor"
    WARN = "warn"
    ERROR = "error"


class Status(Enum):
    DRAFT = "draft"
    PROPOSED = "proposed"
    ACTIVE = "active"
    DEPRECATED = "deprecated"
    RETIRED = "retired"

    @property
    def is_binding(self) -> bool:
        return self in (Status.ACTIVE, Status.DEPRECATED)


def default_enforcement(is_model: bool) -> dict[str, Any]:
    columns = "closed" if is_model else "open"
    return {
        "scan": "separate",
        "on_breach": "fail",
        "columns": columns,
        "constraints": True,
        "model_contract": True,
        "stamp": False,
    }


class Clause(NamedTuple):
    """One statement in a contract's file."""

    name: str
    position: Position


@dataclass(frozen=True)
class Reference:
    """A dbt resource or a contract, by name. Without a kind, the name must be unambiguous."""

    name: str
    position: Position = field(compare=False)
    kind: str | None = None
    version: str | None = None
    project: str | None = None
    """The dbt project that has the model, if that is stated. `name` is then PROJECT.MODEL."""


@dataclass(frozen=True)
class Deprecation:
    sunset: date | None = None
    replaced_by: str | None = None


@dataclass(frozen=True)
class Column:
    path: tuple[str, ...]
    """The column's name, followed by struct fields and ARRAY_ITEM for what is nested in it."""
    position: Position = field(compare=False)
    type: DataType = ANY
    physical_types: Mapping[str, str] = field(default_factory=dict)
    primary_key: bool = False
    optional: bool = False
    """Whether the relation may lack this column."""
    description: str | None = None
    meaning: Mapping[str, Any] = field(default_factory=dict)
    """unit, timezone, default, examples and classification, where they are given."""
    deprecated: Deprecation | None = None
    documentation: Mapping[str, Any] = field(default_factory=dict)
    children: tuple[Column, ...] = ()
    positions: Mapping[str, Position] = field(default_factory=dict, compare=False)
    is_inside_sensitive: bool = field(default=False, compare=False)

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def label(self) -> str:
        if len(self.path) == 1:
            return self.path[0]
        return ".".join(self.path).replace(f".{ARRAY_ITEM}", ARRAY_ITEM)

    @property
    def is_dated(self) -> bool:
        return self.type.family in DATED

    @property
    def is_sensitive(self) -> bool:
        """Whether this column, a field inside it or a struct around it is sensitive."""
        return self.is_inside_sensitive or any(inner.sensitive_mark for inner in self.walk())

    @cached_property
    def sensitive_mark(self) -> str | None:
        """The key that makes this column itself sensitive, such as `tags: pii`, or None."""
        return sensitive_mark({**self.meaning, **self.documentation})

    @property
    def epoch_unit(self) -> str | None:
        """`s` or `ms`, for a timestamp that is stored as a whole number."""
        unit: str | None = self.meaning.get("unit")
        if self.is_dated and unit in ("s", "ms"):
            for stored in map(recognise_type, self.physical_types.values()):
                if stored and DataType("integer").same_family(stored):
                    return unit
        return None

    def position_of(self, key: str) -> Position:
        return self.positions.get(key, self.position)

    def holds(self, *families: Family) -> bool:
        return self.type.family is Family.ANY or self.type.family in families

    def physical_type(self, adapter: str) -> str | None:
        return self.physical_types.get(adapter) or self.physical_types.get(EVERY_ADAPTER)

    def walk(self) -> Iterator[Column]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass(frozen=True)
class Parameters:
    """What a rule states beyond its columns. Each rule's module has a typed record of its own."""

    def stated(self) -> dict[str, Any]:
        """The values that are given, by their keys in a contract. `from_` is the key `from`."""
        return {
            name.removesuffix("_"): value.stated() if isinstance(value, Parameters) else value
            for name, value in vars(self).items()
            if value is not None
        }


@dataclass(frozen=True)
class NewRows(Parameters):
    """`enforcement.new_rows`. A time's lookback is a duration, and a number's is a number."""

    field: str | None = None
    """The column that tells new rows. Without it, the new rows are the rows that a run writes."""
    lookback: Duration | int | None = None
    full_check_every: Duration | Literal["never"] | None = None

    @property
    def full_check_interval(self) -> Duration | None:
        every = self.full_check_every or Duration(Decimal(7 * 86400))
        return every if isinstance(every, Duration) else None


@dataclass(frozen=True)
class Override:
    """What one of `targets` changes about a rule. A field that is None changes nothing."""

    position: Position = field(compare=False)
    enabled: bool | None = None
    severity: Severity | None = None
    tolerance: Amount | None = None
    parameters: Parameters | None = None
    """All of the rule's parameters, with that target's limits in place."""

    def over(self, other: Override | None) -> Override:
        stated = {key: value for key, value in vars(self).items() if value is not None}
        return replace(other, **stated) if other else self


@dataclass(frozen=True)
class WarnUntil:
    day: date
    """The last day, in UTC, on which the rule only warns."""
    reason: str
    position: Position = field(compare=False)

    def __str__(self) -> str:
        return f"It only warns through {self.day}: {self.reason.rstrip('.')}."


@dataclass(frozen=True)
class Rule:
    """A promise about the data, whether it is written on a column, under `quality` or `sla`."""

    check: str
    section: str
    clauses: tuple[Clause, ...] = field(compare=False)
    columns: tuple[Column, ...] = ()
    parameters: Parameters = Parameters()
    severity: Severity = Severity.ERROR
    where: str | None = None
    tolerance: Amount | None = None
    name: str | None = None
    description: str | None = None
    dbt: Mapping[str, Any] = field(default_factory=dict)
    """dbt config for the rule's tests."""
    targets: Mapping[str, Override] = field(default_factory=dict)
    """The rule's own overrides. `Contract.rule_on` adds the contract's."""
    warn_until: WarnUntil | None = None
    note: str | None = field(default=None, compare=False)
    """How the rule was understood, where that is not obvious."""
    id: str = field(default="", compare=False)

    @property
    def position(self) -> Position:
        return self.clauses[0].position

    def changed(self, **changes: Any) -> Rule:
        """Like dataclasses.replace, at a fifth of the cost."""
        rule = object.__new__(Rule)
        rule.__dict__.update(self.__dict__, **changes)
        return rule

    def as_of(self, today: date) -> Rule:
        """The rule with the severity that `warn_until` gives it on that day."""
        is_excused = self.warn_until is not None and today <= self.warn_until.day
        return self.changed(severity=Severity.WARN) if is_excused and self.stops else self

    @property
    def stops(self) -> bool:
        return self.severity is Severity.ERROR

    @property
    def is_strict(self) -> bool:
        """Whether any offending row is an error: the rule has no `where` and no tolerance."""
        return self.stops and not self.where and not self.tolerance


@dataclass(frozen=True)
class Consumer:
    team: str
    position: Position = field(compare=False)
    version: int | None = None
    columns: tuple[str, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Expects:
    """The producer's contract that a consumer's own file relies on."""

    contract: str
    position: Position = field(compare=False)
    version: int | None = None

    def applies_to(self, contract: Contract) -> bool:
        is_named = contract.name == self.contract and contract.expects is None
        return is_named and self.version in (None, contract.major)


@dataclass(frozen=True)
class Waiver:
    change: str
    reason: str
    field: str | None = None


@dataclass(frozen=True)
class Policy:
    compatibility: str | None = None
    """None unless the contract states it. `mode` gives the compatibility that applies."""
    breaking_change_notice: Duration | None = None
    deprecation_notice: Duration | None = None
    communication_channel: str | None = None
    approval_required_from: tuple[str, ...] = ()
    waivers: tuple[Waiver, ...] = ()

    def mode(self, kind: str | None) -> str:
        """The compatibility that applies to a `kind` of resource.

        By default, what dbt builds protects its readers (`forward`), and a source protects its
        writers (`backward`).
        """
        return self.compatibility or ("backward" if kind in ("source", None) else "forward")

    @property
    def sunset_notice(self) -> Duration | None:
        """The longer of the two notice periods.

        A sunset must honour both, since a breaking change is allowed once the sunset has passed.
        """
        return max(
            filter(None, (self.breaking_change_notice, self.deprecation_notice)), default=None
        )


@dataclass(frozen=True)
class Contract:
    name: str
    position: Position = field(compare=False)
    columns: tuple[Column, ...]
    rules: tuple[Rule, ...] = ()
    version: Version | None = None
    status: Status = Status.ACTIVE
    sunset: date | None = None
    description: str | None = None
    resource: Reference | None = None
    model_version: str | None = None
    package: str | None = None
    dbt: Mapping[str, Any] = field(default_factory=dict)
    """dbt config for all of the contract's tests."""
    group: str | None = None
    access: str | None = None
    """dbt's `group` and `access` for the model. The contract states both under `dbt`."""
    targets: Mapping[str, Override] = field(default_factory=dict)
    """The overrides that apply to all of the contract's rules."""
    owner: Mapping[str, Any] = field(default_factory=dict)
    consumers: tuple[Consumer, ...] = ()
    readers: tuple[str, ...] = ()
    policy: Policy = Policy()
    enforcement: Mapping[str, Any] = field(default_factory=dict)
    documentation: Mapping[str, Any] = field(default_factory=dict)
    positions: Mapping[str, Position] = field(default_factory=dict, compare=False)
    """Where each key outside `schema` and the rules is, such as `changes.compatibility`."""
    is_foreign: bool = field(default=False, compare=False)
    """Whether the contract was written in another standard, such as ODCS."""
    origin: Origin = field(default_factory=Origin, compare=False)
    linked_files: tuple[str, ...] = field(default=(), compare=False)
    """The real paths of the other files that the contract takes columns or definitions from."""
    definitions: Mapping[str, Span] = field(default_factory=dict, compare=False)
    """Where each definition that it uses is written."""
    inherited: Mapping[Position, Mapping[str, Position]] = field(
        default_factory=dict, compare=False
    )
    """For each clause's position, the keys that a shared definition supplies, and where."""
    is_portable: bool = field(default=True, compare=False)
    """Whether the paths to `linked_files` would also work in a copy of the project."""
    expects: Expects | None = None
    """Set in a consumer's file, which states what that team relies on and promises nothing."""
    expectations: tuple[Contract, ...] = field(default=(), compare=False)
    """The consumers' files that rely on this contract."""

    @property
    def major(self) -> int | None:
        return self.version.major if self.version else None

    @property
    def is_in_force(self) -> bool:
        is_bound = self.expects is None or self.resource is not None
        return self.status.is_binding and bool(self.columns) and is_bound

    @property
    def is_closed(self) -> bool:
        """Whether unlisted columns are a breach. For a model they are by default, as in dbt."""
        is_model = self.resource is not None and self.resource.kind == "model"
        return bool((default_enforcement(is_model) | dict(self.enforcement))["columns"] == "closed")

    @property
    def new_rows(self) -> NewRows | None:
        return self.enforcement.get("new_rows")

    @property
    def relation(self) -> Reference:
        """The relation that the contract covers. By default it has the contract's own name."""
        return self.resource or Reference(self.name, self.position)

    @property
    def all_columns(self) -> list[Column]:
        """The contract's columns, each followed by what is nested in it."""
        return [inner for column in self.columns for inner in column.walk()]

    @cached_property
    def named_targets(self) -> dict[str, Position]:
        """The targets that the contract or its rules name, each with its first position."""
        named: dict[str, Position] = {}
        for targets in (self.targets, *(rule.targets for rule in self.rules)):
            for name, override in targets.items():
                named.setdefault(name, override.position)
        return named

    def rule_on(self, rule: Rule, target: str) -> Rule | None:
        """The rule as it is on a dbt target, or None if it is switched off there."""
        shared, own = self.targets.get(target), rule.targets.get(target)
        if shared and rule.severity is Severity.MONITOR:
            shared = replace(shared, severity=None)
        override = own.over(shared) if own else shared
        if override is None:
            return rule
        if override.enabled is False:
            return None
        tolerance = override.tolerance or rule.tolerance
        return rule.changed(
            severity=override.severity or rule.severity,
            tolerance=tolerance if tolerance and tolerance.number else None,
            parameters=override.parameters or rule.parameters,
        )

    def on(self, target: str) -> Contract:
        """The contract as it applies on a dbt target."""
        if target not in self.named_targets:
            return self
        rules = (self.rule_on(rule, target) for rule in self.rules)
        return replace(self, rules=tuple(filter(None, rules)))

    def position_of(self, key: str) -> Position:
        return self.positions.get(key, self.position)

    def column(self, name: str) -> Column:
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def owning_team(self) -> str | None:
        return self.owner.get("team") or self.owner.get("name") or self.owner.get("email")

    @property
    def all_consumers(self) -> list[Consumer]:
        """The consumers that the contract lists, and those that have a file of their own."""
        return [*self.consumers, *(expectation.as_consumer() for expectation in self.expectations)]

    def as_consumer(self) -> Consumer:
        assert self.expects and self.owning_team
        details = {key: value for key, value in self.owner.items() if key != "team"}
        columns = tuple(column.name for column in self.columns)
        return Consumer(self.owning_team, self.position, self.expects.version, columns, details)

    @property
    def title(self) -> str:
        return f"{self.name} {self.version}" if self.version else self.name
