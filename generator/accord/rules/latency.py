from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from accord.contract import quantities
from accord.contract.model import Column, Contract, Rule
from accord.contract.quantities import Duration
from accord.contract.values import DURATION, NUMBER_SCHEMA, parsed
from accord.rules import strictness
from accord.rules.base import (
    Call,
    Delay,
    Dimension,
    NotEnforcedError,
    RuleKind,
    Subject,
    defaulted,
    optional,
    required,
)
from accord.rules.columns import TIME_COLUMN, privacy, time_arguments
from accord.rules.strictness import Shift


def _parse_percentile(text: str) -> Decimal:
    number = quantities.parse_number(text.strip().lstrip("pP").rstrip("%"))
    if not 1 <= number <= 100:
        raise ValueError(f"`{text}` is not a percentile. Write 1 to 100, such as 95.")
    return number


def _end_argument(column: Column) -> Any:
    reading = time_arguments(column)
    return {"field": column, **reading} if reading else column


@dataclass(frozen=True, kw_only=True)
class Latency(RuleKind):
    check = "latency"
    dimension = Dimension.TIMELINESS
    measures = "seconds of latency"
    subject = Subject.RELATION
    sections = ("sla",)
    short_form = "max"

    percentile: Decimal = defaulted(parsed(_parse_percentile, NUMBER_SCHEMA), Decimal(100))
    from_: Column | None = optional(TIME_COLUMN)
    to: Column | None = optional(TIME_COLUMN)
    max: Duration = required(DURATION)

    def max_delay(self) -> Delay | None:
        return Delay(self.from_, self.to, self.max) if self.from_ and self.to else None

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        if not (self.from_ and self.to):
            reason = "A latency is the time between two columns. Give `from` and `to`."
            raise NotEnforcedError(reason)
        ends = {"start": _end_argument(self.from_), "end": _end_argument(self.to)}
        limit = {"percentile": self.percentile, "max": self.max}
        return [Call("latency", {**ends, **limit, **privacy(self.from_, self.to)})]

    def compare(self, new: Latency) -> Iterator[Shift]:
        yield from strictness.ceilings(self, new, "max")
        if direction := strictness.ceiling_direction(-self.percentile, -new.percentile):
            yield Shift(direction, {"percentile": self.percentile}, {"percentile": new.percentile})
        yield from strictness.unordered(self, new, "from", "to")
