"""Changes to `targets` and `warn_until`, which relax a rule on a target or until a date."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from accord.changes.columns import renamed_columns
from accord.changes.findings import Finding
from accord.changes.new_names import with_new_names
from accord.changes.rules import group_key, keeps, rule_finding
from accord.changes.sides import Sides
from accord.contract.model import Contract, Rule
from accord.formats.native.writer import plain, targets_data
from accord.rules.base import kind_of

_NEVER = date.min


def compare_exemptions(old: Contract, new: Contract, today: date) -> Iterator[Finding]:
    was, now = (targets_data(side.targets, {}) for side in (old, new))
    if was != now:
        place = new.position_of("targets")
        yield Finding("documentation-changed", place, "targets", None, was or None, now or None)
    before, after = _groups(with_new_names(old, new, renamed_columns(old, new))), _groups(new)
    for key in (key for key in after if key in before):
        yield from _compare_targets(before[key], after[key])
        if any(rule.warn_until for rule in (*before[key], *after[key])):
            yield from _compare_days(before[key], after[key], today)


def _groups(contract: Contract) -> dict[Any, list[Rule]]:
    groups = defaultdict(list)
    for rule in contract.rules:
        groups[group_key(rule)].append(rule)
    return groups


def _compare_targets(old: Sequence[Rule], new: Sequence[Rule]) -> Iterator[Finding]:
    was, now = (
        [plain(targets_data(r.targets, r.parameters.stated())) for r in rules if r.targets]
        for rules in (old, new)
    )
    if len(was) != len(now) or any(targets not in now for targets in was):
        rule = next((rule for rule in new if rule.targets), new[0])
        moved = ({"targets": each[0] if len(each) == 1 else each or None} for each in (was, now))
        yield rule_finding("documentation-changed", rule, rule.position, *moved)


def _limits(rule: Rule) -> list[Rule]:
    """Splits a range into its `min` and its `max`, since each may get its own `warn_until`."""
    stated = rule.parameters.stated()
    if len(kind_of(rule).column_keys()) < 2 or rule.tolerance:
        return [rule]
    blank = replace(rule.parameters, **dict.fromkeys(stated))
    return [rule.changed(parameters=replace(blank, **{k: v})) for k, v in stated.items()]


def _compare_days(old: Sequence[Rule], new: Sequence[Rule], today: date) -> Iterator[Finding]:
    def last_day(rule: Rule) -> date:
        """The last day on which the rule only warns. A day in the past counts as none."""
        return rule.warn_until.day if rule.warn_until and rule.warn_until.day >= today else _NEVER

    limits = [limit for rule in old if rule.stops for limit in _limits(rule)]
    reworded = [r for r in new if r.stops and not any(keeps(r, limit) for limit in limits)]
    found: dict[int, Finding] = {}
    for limit in limits:
        # Several rules may enforce this limit. The one whose exception ends first decides.
        was = min((rule for rule in old if keeps(rule, limit)), key=last_day)
        now = min((rule for rule in new if keeps(rule, limit)), key=last_day, default=None)
        now = now or max(reworded, key=last_day, default=None)
        if now and last_day(was) != last_day(now):
            is_weaker = last_day(now) > last_day(was)
            if is_weaker or id(now) not in found:
                finding = "enforcement-postponed" if is_weaker else "enforcement-strengthened"
                found[id(now)] = _day_finding(finding, was, now)
    yield from found.values()
    stated = [{rule.warn_until for rule in rules} - {None} for rules in (old, new)]
    if not found and stated[0] != stated[1]:
        sides = (
            next((rule for rule in rules if rule.warn_until), rules[0]) for rules in (old, new)
        )
        yield _day_finding("documentation-changed", *sides)


def _day_finding(finding: str, old: Rule, new: Rule) -> Finding:
    was, now = (
        {"warn_until": until.day, "reason": until.reason} if until else None
        for until in (old.warn_until, new.warn_until)
    )
    place = new.warn_until.position if new.warn_until else new.position
    return rule_finding(finding, new, place, was, now)


def new_development_targets(old: Contract, new: Contract, sides: Sides) -> Iterator[Finding]:
    """Reports a change that both lists a development target and relaxes rules on it.

    Only the base's list is trusted. Otherwise one change could list `prod` as a development target,
    and switch rules off there.
    """
    before, after = sides.old.settings, sides.new.settings
    trusted = {*sides.judge.settings.development_targets}
    trusted |= old.named_targets.keys() & before.development_targets
    for name in sorted((new.named_targets.keys() & after.development_targets) - trusted):
        yield Finding(
            "enforcement-weakened",
            after.positions["development_targets"],
            f"`{name}` becomes a development target, and rules differ on it",
            remedy=f"List `{name}` under `development_targets` in a change of its own, and add the "
            "`targets` once that change is merged.",
            is_from_settings=True,
        )
