from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from accord.contract.model import Column, Contract, Rule
from accord.contract.quantities import Duration
from accord.contract.values import DURATION
from accord.rules import strictness
from accord.rules.base import Call, Dimension, RuleKind, Subject, optional
from accord.rules.columns import key_arguments, only_time_column, time_arguments
from accord.rules.scope import Scope
from accord.rules.strictness import Shift


@dataclass(frozen=True, kw_only=True)
class Unique(RuleKind):
    check = "unique"
    dimension = Dimension.UNIQUENESS
    measures = "repeated keys"
    subject = Subject.KEY
    counts_rows = True
    judges_rows_alone = False
    forbids_repeats = True

    window: Duration | None = optional(DURATION)
    time_column: Column | None = None
    """The column that the window is measured on. The contract names it under `sla`."""

    def checked(self, rule: Rule, scope: Scope) -> Unique:
        return replace(self, time_column=scope.default_time_column) if self.window else self

    def calls(self, rule: Rule, contract: Contract) -> list[Call]:
        if not self.window:
            return [Call("unique_key", key_arguments(rule))]
        column = only_time_column([self.time_column])
        window = {"window": self.window, "time_field": column, **time_arguments(column)}
        note = f"Looks at rows whose {column.label} is within the last {self.window}."
        return [Call("unique_key", {**key_arguments(rule), **window}, note)]

    def compare(self, new: Unique) -> Iterator[Shift]:
        """A longer window, or no window, is stricter, since it looks at more rows."""
        was, now = self.window, new.window
        if direction := strictness.opposite(strictness.ceiling_direction(was, now)):
            yield Shift(direction, {"window": was}, {"window": now})
        if was and now:
            yield from strictness.unordered(self, new, "time_column")
