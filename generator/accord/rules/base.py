"""`RuleKind`, the base class of every rule, and the small types that its methods use."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import datetime, timedelta
from decimal import Decimal
from enum import Enum, auto
from functools import cache
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar, cast

from accord.contract.model import Column, Contract, Parameters, Reference, Rule
from accord.contract.quantities import Duration
from accord.contract.types import Family
from accord.contract.values import JsonSchema, Value, deferred
from accord.diagnostics import Report
from accord.rules import strictness
from accord.rules.bounds import bounds_of, check_bounds
from accord.rules.moments import Clock
from accord.rules.scope import Scope
from accord.rules.strictness import Shift
from accord.warehouses.base import Warehouse
from accord.yamltree.nodes import Node

if TYPE_CHECKING:
    from typing_extensions import Self

    from accord.rules.count import Count

T = TypeVar("T")
Predicate = Callable[[Any], bool]
_LIMITS = ("deviations", "expected", "percentile", "time", "values", "window", "multiple_of")


class Subject(Enum):
    """What a rule applies to, which decides what its `field` and `fields` may name."""

    RELATION = auto()
    COLUMN = auto()
    OPTIONAL_COLUMN = auto()
    KEY = auto()
    OPTIONAL_KEY = auto()
    TIME_COLUMN = auto()


class Dimension(Enum):
    """What kind of quality a rule is about."""

    COMPLETENESS = "completeness"
    UNIQUENESS = "uniqueness"
    VALIDITY = "validity"
    CONSISTENCY = "consistency"
    TIMELINESS = "timeliness"
    ACCURACY = "accuracy"


class Period(NamedTuple):
    """An hour, a day, a week or a month, by the calendar of a column's zone."""

    per: str
    column: Column
    days: tuple[str, ...] | None = None
    """The days of the week that are judged, if not all."""


class Delay(NamedTuple):
    """The longest time from one column's value to another's."""

    start: Column
    end: Column
    most: Duration


class Listing(NamedTuple):
    """How `accord rows` lists rows: the columns to sort by and to withhold, in lower case."""

    key: tuple[str, ...]
    masked: tuple[str, ...]


class NotEnforcedError(Exception):
    """Raised with the reason why a valid rule can't be checked."""


class ParentColumn(NamedTuple):
    """A column of another relation."""

    parent: Reference
    name: str


@dataclass(frozen=True)
class Call:
    """A test in macros/tests, with its arguments.

    The arguments hold Column, Reference and ParentColumn objects, until `spelled` turns them into
    names for one project. The caller also adds the rule's one column, its `where`, its tolerance
    and its severity.
    """

    name: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    note: str | None = None
    only_warns: bool = False
    suffix: str = ""
    """Added to the rule's id, where one rule has several calls."""

    @property
    def dbt_name(self) -> str:
        return f"accord.{self.name}"

    def spelled(
        self,
        column: Callable[[Column], Any],
        relation: Callable[[Reference], Any],
        parent_column: Callable[[Reference, str], Any],
        other: Callable[[Any], Any] = lambda value: value,
    ) -> Call:
        def spell(value: Any) -> Any:
            if isinstance(value, Column):
                return column(value)
            if isinstance(value, Reference):
                return relation(value)
            if isinstance(value, ParentColumn):
                return parent_column(value.parent, value.name)
            return other(value)

        return replace(self, arguments=_with_each_value(self.arguments, spell))


def _with_each_value(data: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(data, dict):
        return {key: _with_each_value(inner, change) for key, inner in data.items()}
    if isinstance(data, list | tuple) and not isinstance(data, ParentColumn):
        return [_with_each_value(inner, change) for inner in data]
    return change(data)


@dataclass(frozen=True)
class Dependent(Generic[T]):
    """Like a Value, but reading it needs the rule's column or the contract's other columns."""

    read: Callable[[Node, Rule, Scope], T]
    schema: JsonSchema


def optional(value: Value[T] | Dependent[T], on_column: str | None = None) -> T | None:
    """Declares an optional parameter.

    `value` reads it, and `on_column` is the key that states it on a column, such as `min_length`.
    """
    return field(default=None, metadata={"value": value, "on_column": on_column})


def required(value: Value[T] | Dependent[T], on_column: str | None = None) -> T:
    return cast(T, field(metadata={"value": value, "on_column": on_column, "required": True}))


def defaulted(value: Value[T], default: T) -> T:
    return field(default=default, metadata={"value": value, "on_column": None})


@dataclass(frozen=True, kw_only=True)
class RuleKind(Parameters):
    """A kind of rule. Its fields are the rule's parameters, and its methods what they mean."""

    check: ClassVar[str]
    subject: ClassVar[Subject] = Subject.COLUMN
    needs_one_of: ClassVar[tuple[str, ...]] = ()
    families: ClassVar[frozenset[Family] | None] = None
    """The column types that the rule applies to, if not all."""
    counts_rows: ClassVar[bool] = False
    """Whether the rule counts offending rows.

    If so, it takes a tolerance, and quarantine rejects those rows.
    """
    judges_rows_alone: ClassVar[bool] = True
    """For a rule that counts rows: whether a row offends regardless of the other rows.

    It is false for `unique`.
    """
    requires_value: ClassVar[bool] = False
    """Whether NULL, and nothing else, breaks the rule."""
    forbids_repeats: ClassVar[bool] = False
    """Whether the rule says that its columns are a unique key."""
    limits_oldest: ClassVar[bool] = False
    """For a rule with `max_age`: true if it limits the oldest value, false if the newest."""
    reaches_items: ClassVar[bool] = False
    """Whether the rule can look inside an array."""
    groups_in_one_query: ClassVar[bool] = False
    """Whether its test checks `group_by` in one query, and so can read an ephemeral model."""
    sections: ClassVar[tuple[str, ...]] = ("quality",)
    short_form: ClassVar[str | None] = None
    """The parameter that a bare value under `sla` sets: `max_age` in `freshness: 2 hours`."""
    tags: ClassVar[tuple[str, ...]] = ()
    only_documents: ClassVar[bool] = False
    checked_by: ClassVar[str | None] = None
    """The command that checks the rule, if no test does."""
    judges_runs: ClassVar[bool] = False
    """Whether `accord status` works out the rule's result itself, from the history of runs."""
    dimension: ClassVar[Dimension] = Dimension.VALIDITY
    measures: ClassVar[str] = "offending rows"
    """What its measured value is, in words."""
    ceilings: ClassVar[tuple[str, ...]] = ()
    """For the default `compare`: the parameters that are stricter when lower."""

    @property
    def is_about_one_value(self) -> bool:
        return self.counts_rows and self.subject is Subject.COLUMN

    @property
    def is_about_counts(self) -> bool:
        """Whether the rule limits a number of rows, as `row_count` and `null_ratio` do."""
        return "accord_volume" in self.tagged() or self.as_count() is not None

    def keywords(self) -> dict[str, Any]:
        """What a rule about one value demands, in the keys of a column: {"min_length": 2}.

        An export carries the keys that it knows, and lists the others as not held. So a rule
        that means the same as a known key, such as a `pattern`, should give that key.
        """
        if not self.is_about_one_value:
            return {}
        keys = {name: key for key, name in self.column_keys().items()}
        found = {keys.get(name, f"{self.check}.{name}"): v for name, v in self.stated().items()}
        return found or {self.check: True}

    def says_only(self, *keys: str) -> bool:
        """Whether `keywords` gives at least one key, and only keys among `keys`."""
        return bool(own := set(self.keywords())) and own.issubset(keys)

    def implied_type(self) -> str | None:
        """The type that validation gives to the rule's column, if the contract gives none."""
        return None

    def row_condition(self) -> str | None:
        """The contract's own SQL condition, for a rule that requires it of each row."""
        return None

    def parent_key(self) -> tuple[ParentColumn, ...]:
        """The columns of another relation in which the rule's values must be found."""
        return ()

    def compared_columns(self, rule: Rule) -> list[tuple[Column, ParentColumn]]:
        """Pairs each of the rule's columns with the other relation's column that it must match."""
        return list(zip(rule.columns, self.parent_key(), strict=False))

    def own_listing(self, rule: Rule, secret: Collection[str]) -> Listing | None:
        """What `accord rows` shows, if that is not rows of the relation.

        `secret` holds the names, in lower case, of every contract's sensitive columns.
        """
        return None

    def charted(self) -> str:
        """The words for a chart of the rule's measured value."""
        return self.statistic() or self.measures

    def as_count(self) -> Count | None:
        """The same rule written as a `count` rule, if it can be, as `null_ratio` can."""
        return None

    def rows_per_period(self) -> list[tuple[float, float]]:
        """The (least, most) rows that a period must have, then the (least, most) expected."""
        return []

    def max_delay(self) -> Delay | None:
        return None

    def statistic(self) -> str | None:
        """The statistic, such as `mean`, for a rule that limits only how much it changes."""
        return None

    def shows_value(self) -> bool:
        """Whether the measured number could reveal a value of a column, as a maximum does."""
        return not self.counts_rows and "group_by" not in self.stated()

    def could_show_others(self, rule: Rule, names: Collection[str]) -> bool:
        """Whether the measured number could reveal another relation's column in `names`."""
        return False

    def distinguished_by(self) -> list[Any]:
        """What the rule's id uses, beside its columns and SQL, to tell it from similar rules."""
        return []

    def scored_under(self) -> Dimension:
        return self.dimension

    def tagged(self) -> tuple[str, ...]:
        return self.tags

    def period(self, rule: Rule) -> Period | None:
        """The period, for a rule that judges only the last whole one in each run.

        A result that passes then says nothing about earlier periods.
        """
        return None

    @property
    def needs_history(self) -> bool:
        """Whether the rule compares with earlier runs."""
        return False

    def checked(self, rule: Rule, scope: Scope) -> Self:
        """Checks the parameters against each other, and fills in what follows from them.

        It need not check that `min` is below `max`, since `read` does that for every rule.
        """
        return self

    def check_warehouse(self, rule: Rule, warehouse: Warehouse) -> None:
        """Raises if the warehouse can't check the rule."""

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        if self.checked_by:
            raise NotEnforcedError("No build can check it.")
        return [Call(self.check, self.stated())]

    def predicate(self, column: Column, clock: Clock) -> Predicate | None:
        """For a rule about one value: a function that is true if a value offends.

        It must agree with the `violation` of the rule's macro. The value has the column's type, and
        is never None. This method may raise NotEnforcedError.
        """
        return None

    def demand(self, column: Column) -> str:
        """Completes "The value must ...", for a rule with a predicate."""
        return f"keep the rule {self.check}"

    def keeping(self, column: Column, random: Random, clock: Clock) -> Any:
        """For `accord sample`: a value that probably keeps the rule, or None for no suggestion."""
        return None

    def every_keeping(self, column: Column, clock: Clock, latest: datetime) -> Iterator[Any] | None:
        """All values that keep the rule, if they can be listed. Times start near `latest`."""
        return None

    def breaking(self, column: Column, good: Any, clock: Clock) -> Iterator[Any]:
        """Values that probably break this rule and no other. `good` keeps every rule."""
        return iter(())

    def bound_step(self, columns: tuple[Column, ...]) -> Decimal | timedelta | None:
        """The step between possible values, such as 1 for a count, or None if there is no step.

        With a step of 1, `exclusive_min: 0` means the same as `min: 1`.
        """
        counted = self.as_count()
        is_count = counted is not None and counted.unit != "percent" and not counted.outside
        is_whole = all(isinstance(bound, int) for bound in bounds_of(self).values())
        return Decimal(1) if is_count or is_whole else None

    def compare(self, new: Self) -> Iterator[Shift]:
        """How the rule became stricter or looser, for the gate.

        A parameter in `ceilings` is stricter when it is lower. If any other parameter changes, the
        gate can't tell whether the rule allows more or less, and reports `rule-changed`.
        """
        yield from strictness.ceilings(self, new, *self.ceilings)
        others = (key for key in self.stated() | new.stated() if key not in self.ceilings)
        yield from strictness.unordered(self, new, *others)

    @classmethod
    @cache
    def _declared(cls) -> dict[str, Mapping[str, Any]]:
        return {f.name.removesuffix("_"): f.metadata for f in fields(cls) if f.metadata}

    @classmethod
    def keys(cls) -> dict[str, Value[Any]]:
        """The parameters by their keys in a contract."""
        values = {key: about["value"] for key, about in cls._declared().items()}
        return {k: deferred(v.schema) if isinstance(v, Dependent) else v for k, v in values.items()}

    @classmethod
    def limit_keys(cls) -> list[str]:
        """The keys of the limits, which `targets` may override."""
        keys = cls.keys()
        return [key for key in keys if key in _LIMITS or {"min", "max"} & set(key.split("_"))]

    @classmethod
    def takes_tolerance(cls) -> bool:
        return cls.counts_rows

    @classmethod
    def column_keys(cls) -> dict[str, str]:
        """Keys on a column that state this rule, each with the parameter that it gives."""
        return {
            about["on_column"]: key for key, about in cls._declared().items() if about["on_column"]
        }

    @classmethod
    def needs(cls) -> list[tuple[str, ...]]:
        """The required keys, in groups. A contract must give one key from each group."""
        alone = [(key,) for key, about in cls._declared().items() if "required" in about]
        return [*alone, cls.needs_one_of] if cls.needs_one_of else [*alone]

    @classmethod
    def read(cls, given: Mapping[str, Any], rule: Rule, scope: Scope) -> Self:
        """Builds the parameters from `given`, which the readers in `keys` have produced."""
        report, values = Report(), {}
        for key, value in given.items():
            reader = cls._declared()[key]["value"]
            name = key if key in cls.__dataclass_fields__ else f"{key}_"
            values[name] = value
            if isinstance(reader, Dependent):
                with report.collecting():
                    values[name] = reader.read(value, rule, scope)
        report.stop_on_errors()
        parameters = cls(**values).checked(rule, scope)
        check_bounds(parameters, rule)
        return parameters


def kind_of(rule: Rule) -> RuleKind:
    assert isinstance(rule.parameters, RuleKind)
    return rule.parameters
