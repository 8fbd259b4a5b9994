"""Constraints whose rules some runs relax, through `targets` or `warn_until`.

The YAML always states such a constraint, since dbt treats a removed constraint as a breaking
change. A run that relaxes the rule leaves the constraint out of the table that it creates.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from accord.contract.model import Contract, Rule
from accord.dbt.plan.entry import Entry
from accord.dbt.project.templates import UNKNOWN
from accord.formats.native.writer import given


class _Relaxed(NamedTuple):
    targets: set[str]
    through: date


def _wherever_all_are(rules: Iterable[Rule], contract: Contract) -> _Relaxed:
    targets, through = set(contract.named_targets), date.max
    for rule in rules:
        forms = {target: contract.rule_on(rule, target) for target in targets}
        targets = {name for name, form in forms.items() if not (form and form.is_strict)}
        through = min(through, rule.warn_until.day if rule.warn_until else date.min)
    return _Relaxed(targets, through)


def write_relaxed(entry: Entry, constraints: Sequence[tuple[str, Rule]]) -> None:
    """`constraints` pairs the type of each constraint that Accord has written with its rule."""
    contract = entry.contract
    if not (contract.named_targets or any(rule.warn_until for _, rule in constraints)):
        return
    rules: dict[tuple[str, tuple[str, ...]], list[Rule]] = {}
    for kind, rule in constraints:
        names = tuple(column.name.lower() for column in rule.columns)
        rules.setdefault((kind, names), []).append(rule)
    relaxed = {key: _wherever_all_are(own, contract) for key, own in rules.items()}
    for (kind, names), own in relaxed.items():
        # A primary key refuses NULL too, so it is relaxed along with any column's `not_null`.
        causes = [own, *filter(None, (relaxed.get(("not_null", (name,))) for name in names))]
        through = max(cause.through for cause in causes)
        when = given(
            {
                "targets": sorted({target for cause in causes for target in cause.targets}),
                "day": f"{through} UTC" if through > date.min else None,
            }
        )
        if when:
            entry.relaxed.append({"type": kind, "columns": list(names), **when})
    if entry.relaxed and entry.materialized in ("incremental", UNKNOWN):
        entry.add_hook("pre", "{{ accord.drop_relaxed_constraints() }}")
