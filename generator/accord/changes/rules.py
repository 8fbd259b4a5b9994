"""Changes to rules, judged by meaning. A rule's place and name don't count."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from accord.changes.findings import Finding
from accord.changes.limits import parameter_shifts
from accord.contract.model import Rule, Severity
from accord.contract.quantities import Amount
from accord.diagnostics import Position, count
from accord.formats.native.display import shown
from accord.rules.base import kind_of
from accord.rules.sql_text import meaning
from accord.rules.strictness import Direction, Shift, ceiling_direction

_GENERAL = {
    Direction.STRICTER: "rule-tightened",
    Direction.LOOSER: "rule-loosened",
    Direction.UNKNOWN: "rule-changed",
}
WITHHELD = "(withheld)"
"""Stands for a sensitive column's values, since findings reach comments and alerts."""
_LEVELS = list(Severity)
_NO_SLACK = Amount(Decimal(0))


def compare_rules(
    old: Iterable[Rule], new: Iterable[Rule], place: Callable[[Rule], Position]
) -> Iterator[Finding]:
    """`place` gives the position in the new contract at which a removed rule is reported."""
    before, after = _groups(old), _groups(new)
    for key in {**before, **after}:
        for was, now in _paired(before[key], after[key]):
            if was and now:
                yield from _changed(was, now)
            elif now:
                found = rule_finding(_added_id(now), now, now.position, None, described(now))
                yield _worded(found, now, "added")
            elif was:
                finding = "documentation-changed" if _follows(was, after) else _removed_id(was)
                found = rule_finding(finding, was, place(was), described(was), None)
                yield _worded(found, was, "removed")


def _worded(finding: Finding, rule: Rule, verb: str) -> Finding:
    """Such as "unique on id is added", or "range on amount (min: 0) is removed"."""
    limits = f" ({shown(finding.new or finding.old)})" if rule.parameters.stated() else ""
    finding.wording = f"{finding.subject}{limits} is {verb}"
    return finding


def merged(rules: Iterable[Rule]) -> list[Rule]:
    """The rules without duplicates, and with a separate `min` and `max` joined into one range."""
    return [rule for group in _groups(rules).values() for rule in group]


def group_key(rule: Rule) -> tuple[Any, ...]:
    """Equal for rules of one kind about the same columns."""
    return (rule.section == "sla", rule.check, *sorted(labels(rule)))


def _groups(rules: Iterable[Rule]) -> dict[Any, list[Rule]]:
    groups: dict[Any, list[Rule]] = defaultdict(list)
    for rule in rules:
        group = groups[group_key(rule)]
        for index, other in enumerate(group):
            if _is_same(other, rule):
                break
            if _can_merge(other, rule):
                parameters = replace(other.parameters, **rule.parameters.stated())
                group[index] = other.changed(
                    parameters=parameters, clauses=other.clauses + rule.clauses
                )
                break
        else:
            group.append(rule)
    return groups


def _can_merge(one: Rule, other: Rule) -> bool:
    """A `min` on the column and a `max` under `quality` are one range."""
    separable = len(kind_of(one).column_keys()) > 1 and not (one.tolerance or other.tolerance)
    alike = (one.where, one.severity) == (other.where, other.severity)
    return (
        separable and alike and one.parameters.stated().keys().isdisjoint(other.parameters.stated())
    )


def _is_same(one: Rule, other: Rule) -> bool:
    return not any(shifts(one, other))


def _about(rule: Rule) -> list[Any]:
    return [rule.where, rule.severity, *map(rule.parameters.stated().get, ("sql", "of"))]


def _paired(old: Sequence[Rule], new: Sequence[Rule]) -> Iterator[tuple[Rule | None, Rule | None]]:
    old, new = list(old), list(new)
    tests: list[Callable[[Rule, Rule], bool]] = [
        _is_same,
        lambda a, b: a.name is not None and a.name == b.name,
        lambda a, b: _about(a) == _about(b),
        lambda a, b: not (a.name and b.name),
    ]
    for belongs in tests:
        for was in list(old):
            if now := next((rule for rule in new if belongs(was, rule)), None):
                old, new = [r for r in old if r is not was], [r for r in new if r is not now]
                yield was, now
    yield from ((was, None) for was in old)
    yield from ((None, now) for now in new)


def shifts(old: Rule, new: Rule) -> Iterator[Shift]:
    moves = list(parameter_shifts(old, new))
    yield from moves
    # Reordering `fields: [a, b]` to `[b, a]` pairs each with another column of the other relation,
    # unless that relation's list is reordered too.
    pairs = _compared_pairs(old), _compared_pairs(new)
    if pairs[0] - pairs[1] and all(move.direction is not Direction.UNKNOWN for move in moves):
        was, now = ({"compares": sorted(side)} for side in pairs)
        yield Shift(Direction.UNKNOWN, was, now)
    if old.where != new.where and meaning(old.where) != meaning(new.where):
        moved = {"where": old.where}, {"where": new.where}
        # Removing a `where` makes the rule apply to more rows, so it is stricter.
        if new.where is None and kind_of(new).counts_rows and not new.tolerance:
            yield Shift(Direction.STRICTER, *moved)
        else:
            yield Shift(Direction.UNKNOWN, *moved, "where-changed")
    if direction := ceiling_direction(-_LEVELS.index(old.severity), -_LEVELS.index(new.severity)):
        finding = "severity-raised" if direction is Direction.STRICTER else "severity-lowered"
        yield Shift(direction, {"severity": old.severity}, {"severity": new.severity}, finding)
    slack = old.tolerance or _NO_SLACK, new.tolerance or _NO_SLACK
    if direction := ceiling_direction(*slack):
        names = {Direction.STRICTER: "tolerance-lowered", Direction.LOOSER: "tolerance-raised"}
        yield Shift(
            direction, {"tolerance": slack[0]}, {"tolerance": slack[1]}, names.get(direction)
        )


def _compared_pairs(rule: Rule) -> set[str]:
    pairs = kind_of(rule).compared_columns(rule)
    return {f"{own.label} with {other.name}".lower() for own, other in pairs}


def keeps(promised: Rule, expected: Rule) -> bool:
    """Of two rules of one kind, whether the first is at least as strict and as severe."""
    return all(shift.direction is Direction.STRICTER for shift in shifts(expected, promised))


def labels(rule: Rule) -> set[str]:
    return {column.label.lower() for column in rule.columns}


def _follows(rule: Rule, groups: dict[Any, list[Rule]]) -> bool:
    """Whether a remaining rule implies the removed rule, so that nothing is lost."""
    key = group_key(rule)
    if any(keeps(other, rule) for other in groups[key]):
        return True  # `compare_exemptions` judges the `warn_until` of rules in one group.
    about = labels(rule)
    near = (group for own, group in groups.items() if own != key and not about.isdisjoint(own[2:]))
    others = (other for group in near for other in group)
    return any(_implies(other, rule) and not _warns_longer(other, rule) for other in others)


def _implies(other: Rule, rule: Rule) -> bool:
    """Whether `other` implies `rule`, although it is of another kind or about other columns."""
    kind, counted = kind_of(rule), kind_of(rule).as_count()
    if counted and counted.of == "nulls":  # A required column keeps any ceiling on its NULLs.
        is_ceiling = counted.min is None and counted.exclusive_min is None and not counted.outside
        return is_ceiling and makes_required(other) and labels(other) == labels(rule)
    if group_key(other)[:2] != group_key(rule)[:2]:
        return False
    if kind.forbids_repeats:  # If `id` is unique, so are `id` and `day` together.
        return labels(other) < labels(rule) and other.is_strict and keeps(other, rule)
    # A `reconcile` of the fields a, b and c implies a `reconcile` of a and b.
    compares_rows = rule.parameters.stated().get("of") == "values"
    return compares_rows and labels(other) > labels(rule) and keeps(other, rule)


def _warns_longer(other: Rule, rule: Rule) -> bool:
    days = [each.warn_until.day if each.warn_until else date.min for each in (other, rule)]
    return rule.stops and days[0] > days[1]


def _changed(old: Rule, new: Rule) -> Iterator[Finding]:
    kind = kind_of(new)
    for shift in shifts(old, new):
        stricter = shift.direction is Direction.STRICTER
        finding = shift.id or _GENERAL[shift.direction]
        if kind.only_documents:
            finding = "documentation-changed"
        elif new.section == "sla":
            finding = "service-level-strengthened" if stricter else "service-level-weakened"
        elif stricter and new.severity is not Severity.ERROR:
            finding = "warning-rule-tightened"
        keys = tuple(f".{key}" for key, name in kind.column_keys().items() if name in shift.new)
        place = next((c.position for c in new.clauses if c.name.endswith(keys)), new.position)
        yield rule_finding(finding, new, place, shift.old, shift.new)
    if old.dbt != new.dbt:
        yield rule_finding("documentation-changed", new, new.position, old.dbt, new.dbt)
    if old.description != new.description:
        yield rule_finding(
            "documentation-changed", new, new.position, old.description, new.description
        )


def makes_required(rule: Rule) -> bool:
    return kind_of(rule).requires_value and rule.is_strict


def _added_id(rule: Rule) -> str:
    if kind_of(rule).only_documents:
        return "documentation-changed"
    if rule.section == "sla":
        return "service-level-strengthened"
    if rule.severity is not Severity.ERROR:
        return "warning-rule-added"
    if rule.clauses[0].name.endswith(".type"):
        return "size-narrowed"
    return "column-now-required" if makes_required(rule) else "rule-added"


def _removed_id(rule: Rule) -> str:
    reverses = {
        "service-level-strengthened": "service-level-weakened",
        "size-narrowed": "size-widened",
        "column-now-required": "column-now-nullable",
        "documentation-changed": "documentation-changed",
    }
    return reverses.get(_added_id(rule), "rule-removed")


def described(rule: Rule) -> dict[str, Any]:
    return rule.parameters.stated() or {"check": rule.check}


def rule_finding(finding: str, rule: Rule, place: Position, old: Any, new: Any) -> Finding:
    field = ", ".join(column.label for column in rule.columns) or None
    subject = rule.name or " ".join(filter(None, (rule.check, field and f"on {field}")))
    if any(column.is_sensitive for column in rule.columns):
        old, new = (_without_values(side) for side in (old, new))
    return Finding(finding, place, subject, field or rule.name or rule.check, old, new)


def _without_values(stated: Any) -> Any:
    if not isinstance(stated, Mapping) or "values" not in stated:
        return stated
    return {**stated, "values": f"{count(len(stated['values']), 'value')} {WITHHELD}"}
