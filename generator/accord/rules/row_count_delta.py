from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from accord.contract.model import Column, Contract, Parameters, Reference, Rule
from accord.contract.quantities import Amount
from accord.contract.values import AMOUNT, COUNT, TEXT_SCHEMA, Fields, Keys, deferred, one_of
from accord.diagnostics import problem
from accord.rules import strictness
from accord.rules.base import Call, Dependent, Dimension, Period, RuleKind, Subject, optional
from accord.rules.columns import GROUP_BY, time_arguments
from accord.rules.references import PARENT
from accord.rules.scope import Scope
from accord.rules.seasons import WEEKLY
from accord.rules.strictness import Shift
from accord.yamltree.nodes import Mapping, Node

_LIMITS = ("max_decrease", "max_increase")
_NAMED = one_of("a baseline", ("last_run", "previous_day"))
_LONG_FORM = Keys(
    "a baseline",
    {
        "median_of": COUNT,
        "relation": PARENT,
        "field": deferred(TEXT_SCHEMA),
        "per": one_of("a period", ("hour", "day", "week", "month")),
    },
)


@dataclass(frozen=True)
class Median(Parameters):
    median_of: int


@dataclass(frozen=True)
class OtherRelation(Parameters):
    relation: Reference


@dataclass(frozen=True)
class PeriodBefore(Parameters):
    field: Column
    per: str


Baseline = str | Median | OtherRelation | PeriodBefore


def _long_baseline(fields: Fields, scope: Scope) -> Baseline:
    given = fields.values
    if given.keys() == {"median_of"}:
        if not given["median_of"]:
            message = "`median_of` is how many earlier row counts to use. Give 1 or more."
            raise problem(fields.positions["median_of"], message)
        return Median(given["median_of"])
    if given.keys() == {"relation"}:
        return OtherRelation(given["relation"][0])
    if given.keys() == {"field", "per"}:
        return PeriodBefore(scope.time_column(given["field"]), given["per"])
    forms = "{median_of: N}, {relation: NAME} or {field: COLUMN, per: day}"
    raise problem(fields.position, f"Write the baseline as {forms}.")


def _read_baseline(node: Node, rule: Rule, scope: Scope) -> Baseline | None:
    """Returns None for `last_run`, which is the default."""
    if isinstance(node, Mapping):
        return _LONG_FORM.value(lambda fields: _long_baseline(fields, scope)).read(node)
    name = _NAMED.read(node)
    return None if name == "last_run" else name


_BASELINE = Dependent(_read_baseline, {"anyOf": [_NAMED.schema, _LONG_FORM.schema]})


@dataclass(frozen=True, kw_only=True)
class RowCountDelta(RuleKind):
    check = "row_count_delta"
    dimension = Dimension.COMPLETENESS
    measures = "rows"
    subject = Subject.RELATION
    needs_one_of = _LIMITS
    tags = ("accord_volume",)

    max_decrease: Amount | None = optional(AMOUNT)
    max_increase: Amount | None = optional(AMOUNT)
    group_by: tuple[Column, ...] | None = optional(GROUP_BY)
    baseline: Baseline | None = optional(_BASELINE)
    season: str | None = optional(WEEKLY)

    @property
    def needs_history(self) -> bool:
        return not isinstance(self.baseline, OtherRelation | PeriodBefore)

    def checked(self, rule: Rule, scope: Scope) -> RowCountDelta:
        is_short = isinstance(self.baseline, PeriodBefore) and self.baseline.per in ("hour", "day")
        if self.season and not (self.needs_history or is_short):
            message = "`season` needs a baseline from earlier runs, hours or days. Remove `season`."
            raise problem(rule.position, message)
        return self

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        arguments = self.stated()
        if isinstance(self.baseline, PeriodBefore):
            arguments["baseline"] |= time_arguments(self.baseline.field)
        return [Call("row_count_delta", arguments)]

    def period(self, rule: Rule) -> Period | None:
        if isinstance(self.baseline, PeriodBefore):
            return Period(self.baseline.per, self.baseline.field)
        return None

    def compare(self, new: RowCountDelta) -> Iterator[Shift]:
        yield from strictness.ceilings(self, new, *_LIMITS)
        yield from strictness.unordered(self, new, "baseline", "group_by", "season")
