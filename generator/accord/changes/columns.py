"""Changes to columns, and to the rules on the columns that stay."""

from __future__ import annotations

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from accord.changes.findings import Finding
from accord.changes.new_names import Renamed
from accord.changes.rules import WITHHELD, compare_rules, group_key, makes_required
from accord.contract.model import ARRAY_ITEM, EVERY_ADAPTER, Column, Contract, Rule
from accord.contract.types import DataType, Family
from accord.diagnostics import Position
from accord.warehouses.base import UNSPECIFIED

_MEANING = {
    "unit": "unit-changed",
    "timezone": "timezone-changed",
    "default": "default-changed",
    "examples": "documentation-changed",
}
_NEIGHBOURS = 4
_FORMAT_BAGGAGE = ("x-odcs", "x-dcs", "x-json-schema")


def by_label(contract: Contract) -> dict[str, Column]:
    return {column.label.lower(): column for column in contract.all_columns}


def own_documentation(documentation: Any) -> dict[str, Any]:
    """Leaves out keys such as `x-odcs`, which only record how another format wrote something."""
    return {k: v for k, v in documentation.items() if not k.startswith(_FORMAT_BAGGAGE)}


def renamed_columns(old: Contract, new: Contract) -> Renamed:
    before, after = by_label(old), by_label(new)
    successors = _Successors(old, new, _lone(after, before))
    pairs = ((gone.label.lower(), successors.take(gone)) for gone in _lone(before, after))
    return {label: successor for label, successor in pairs if successor}


def compare_columns(old: Contract, new: Contract, renamed: Renamed) -> Iterator[Finding]:
    """The rules of `old` already have the new names."""
    before, after = by_label(old), by_label(new)
    kept = [label for label in after if label in before]
    yield from _membership(new, _lone(before, after), _lone(after, before), renamed)
    for label in kept:
        yield from _compare(before[label], after[label])
    if kept != [label for label in before if label in after]:
        yield Finding("documentation-changed", new.columns[0].position, "order of columns")

    # A rename is mostly a guess, and another key may mean another grain, so it must be announced.
    announced = {
        label: column
        for label, column in renamed.items()
        if replacement_of(before[label]) == column.label.lower()
    }
    keys = [
        {announced.get(c.label.lower(), c).label.lower() for c in side.columns if c.primary_key}
        for side in (old, new)
    ]
    # Adding a first primary key removes no guarantee. Its `not_null` and `unique` rules are judged
    # like any other new rule.
    rekeyed = bool(keys[0]) and keys[0] != keys[1]
    if keys[0] != keys[1]:
        moved = (column for label, column in after.items() if label in keys[0] ^ keys[1])
        place = next((column.position for column in moved), new.position)
        finding = "primary-key-changed" if rekeyed else "primary-key-added"
        yield Finding(finding, place, "primary key", None, sorted(keys[0]) or None, sorted(keys[1]))

    # A deprecated column may simply go, so what takes its place owes it nothing.
    continued = (now.label.lower() for was, now in renamed.items() if not before[was].deprecated)
    staying = {*kept, *continued}

    def comparable(contract: Contract, other: Contract) -> Iterator[Rule]:
        stated = {group_key(rule) for rule in other.rules if rekeyed and not _is_from_key(rule)}
        for rule in contract.rules:
            stays = [c.label.lower() in staying for c in rule.columns]
            is_told = rekeyed and _is_from_key(rule) and group_key(rule) not in stated
            # A rule on a single added or removed column is covered by that column's finding.
            if (stays != [False] or rule.section == "sla") and not is_told:
                yield rule

    def place_of(rule: Rule) -> Position:
        column = after.get(rule.columns[0].label.lower()) if rule.columns else None
        return column.position if column and rule.section == "schema" else new.position

    yield from compare_rules(comparable(old, new), comparable(new, old), place_of)


def _is_from_key(rule: Rule) -> bool:
    return all(clause.name.endswith(".primary_key") for clause in rule.clauses)


def _lone(these: dict[str, Column], those: dict[str, Column]) -> list[Column]:
    """The columns that the other side lacks. A missing struct is listed without its fields."""
    lone = {column.path: column for label, column in these.items() if label not in those}
    return [c for path, c in lone.items() if path[:-1] not in lone and path[-1] != ARRAY_ITEM]


def _membership(
    new: Contract, removed: list[Column], added: list[Column], renamed: Renamed
) -> Iterator[Finding]:
    for gone in removed:
        if successor := renamed.get(gone.label.lower()):
            yield Finding(
                "column-renamed",
                successor.position,
                "column",
                gone.label,
                gone.label,
                successor.label,
            )
            if gone.deprecated:
                yield from _compare_protection(gone, successor)
            else:
                yield from _compare(replace(gone, path=successor.path), successor)
        else:
            found = Finding("column-removed", gone.position, gone.label, gone.label, gone.type)
            yield replace(found, wording=f"column {gone.label} is removed")
    required = {rule.columns[0].path for rule in new.rules if makes_required(rule)}
    successors = {column.path for column in renamed.values()}
    for column in (column for column in added if column.path not in successors):
        demanding = column.path in required and column.meaning.get("default") is None
        demanding &= not column.optional
        finding = "required-column-added" if demanding else "column-added"
        found = Finding(finding, column.position, column.label, column.label, None, column.type)
        yield replace(found, wording=f"column {column.label} ({column.type}) is added")


class _Successors:
    """Finds the added column that a removed column was renamed to.

    To stay fast on wide tables, it scores only a few candidates: the `replaced_by` column, the
    column in the same place, and those with the same description or a similar name.
    """

    def __init__(self, old: Contract, new: Contract, added: Sequence[Column]) -> None:
        self.left = {column.label.lower(): column for column in added}
        self._old_places = {label: place for place, label in enumerate(by_label(old))}
        self._new_labels = list(by_label(new))
        self._new_places = {label: place for place, label in enumerate(self._new_labels)}
        self._by_start = sorted(self.left)
        self._by_end = sorted(label[::-1] for label in self.left)
        self._by_description: dict[str | None, list[str]] = defaultdict(list)
        for label, column in self.left.items():
            self._by_description[column.description].append(label)

    def take(self, gone: Column) -> Column | None:
        labels = sorted(self._candidates(gone) & self.left.keys(), key=self._new_places.__getitem__)
        likeness = {label: self._likeness(gone, self.left[label]) for label in labels}
        best = max(labels, key=likeness.__getitem__, default=None)
        return self.left.pop(best) if best and likeness[best] >= 0.6 else None

    def _candidates(self, gone: Column) -> set[str]:
        def around(ordered: list[str], text: str) -> list[str]:
            middle = bisect(ordered, text)
            return ordered[max(middle - _NEIGHBOURS, 0) : middle + _NEIGHBOURS]

        label = gone.label.lower()
        place = self._old_places[label]
        return {
            replacement_of(gone),
            *self._new_labels[place : place + 1],
            *self._by_description[gone.description][:_NEIGHBOURS],
            *around(self._by_start, label),
            *(backwards[::-1] for backwards in around(self._by_end, label[::-1])),
        }

    def _likeness(self, gone: Column, come: Column) -> float:
        if gone.path[:-1] != come.path[:-1] or gone.type.family is not come.type.family:
            return 0
        named = replacement_of(gone) == come.label.lower()
        described = gone.description is not None and gone.description == come.description
        places = self._old_places[gone.label.lower()], self._new_places[come.label.lower()]
        in_its_place = places[0] == places[1] and gone.type == come.type
        spelling = SequenceMatcher(None, gone.name.lower(), come.name.lower()).ratio()
        return spelling + (named or described) + 0.6 * in_its_place


def replacement_of(column: Column) -> str:
    return ((column.deprecated and column.deprecated.replaced_by) or "").lower()


def _compare(old: Column, new: Column) -> Iterator[Finding]:
    def found(finding: str, key: str, was: Any, now: Any) -> Finding:
        place = new.position_of(key)
        return Finding(finding, place, f"{key} of {new.label}", new.label, was, now)

    if old.name != new.name:
        recased = Finding("column-renamed", new.position, "column", old.label, old.label, new.label)
        recased.remedy = "Keep the old spelling, since upper and lower case matter to some readers."
        yield recased
    if old.optional != new.optional:
        finding = "column-now-optional" if new.optional else "column-now-present"
        yield found(finding, "optional", old.optional, new.optional)
    nested = bool(old.children and new.children)
    if _is_made_precise(old, new):
        yield found("type-narrowed", "type", old.type, new.type)
    elif change := type_change(old.type, new.type, nested):
        yield found(change, "type", old.type, new.type)
    elif old.type.size == new.type.size and not _same_storage(old, new):
        yield found(
            "type-changed",
            "physical_type",
            *(
                _storage(c, EVERY_ADAPTER) if len(c.physical_types) < 2 else c.physical_types
                for c in (old, new)
            ),
        )
    for key, finding in _MEANING.items():
        was, now = (c.meaning.get(key, "UTC" if key == "timezone" else None) for c in (old, new))
        if key == "unit" and was is None and new.epoch_unit is None:
            finding = "unit-added"
        if was != now and key in ("default", "examples") and (old.is_sensitive or new.is_sensitive):
            yield found(
                finding, key, *(None if value is None else WITHHELD for value in (was, now))
            )
        elif was != now:
            yield found(finding, key, was, now)
    yield from _compare_protection(old, new)
    was, now = (column.meaning.get("classification") for column in (old, new))
    if was != now and old.is_sensitive == new.is_sensitive:
        finding = "documentation-changed" if was is None else "classification-changed"
        yield found(finding, "classification", was, now)
    if old.deprecated != new.deprecated:
        states = (c.deprecated and f"sunset {c.deprecated.sunset or 'not set'}" for c in (old, new))
        changed = found("deprecation-changed", "deprecated", *states)
        yield replace(changed, wording=_deprecation(new))
    if old.description != new.description:
        yield found("documentation-changed", "description", old.description, new.description)
    if own_documentation(old.documentation) != own_documentation(new.documentation):
        yield found("documentation-changed", "meta", None, None)


def _deprecation(column: Column) -> str:
    if not column.deprecated:
        return f"column {column.label} is no longer deprecated"
    sunset = column.deprecated.sunset
    ending = f"its sunset on {sunset}" if sunset else "no sunset"
    return f"column {column.label} is deprecated, with {ending}"


def _compare_protection(old: Column, new: Column) -> Iterator[Finding]:
    """For a struct or an array with fields on both sides, the fields get the findings."""
    if old.is_sensitive != new.is_sensitive and not (old.children and new.children):
        finding = "protection-added" if new.is_sensitive else "protection-removed"
        was, now = (
            c.sensitive_mark or ("sensitive" if c.is_sensitive else None) for c in (old, new)
        )
        place = new.position_of("classification")
        yield Finding(finding, place, f"sensitivity of {new.label}", new.label, was, now)


def _is_made_precise(old: Column, new: Column) -> bool:
    """Whether a column without a type, or with only a family, gets a type of that family."""
    was, now = old.type, new.type
    is_vague = was.family in (Family.ANY, Family.NUMBER) or (not was.exact and now.exact)
    is_stored_alike = not old.physical_types or old.physical_types == new.physical_types
    return is_vague and was.kind != now.kind and was.same_family(now) and is_stored_alike


def type_change(old: DataType, new: DataType, nested: bool) -> str | None:
    if old.kind != new.kind:
        return "type-changed"
    if old.kind == "array" and not nested and str(old) != str(new):
        return "type-changed"
    # A varchar's size is judged as the length rule that it implies.
    if old.kind != "decimal" or (old.size, old.scale) == (new.size, new.scale):
        return None
    if old.size is None or new.size is None:
        return "size-narrowed" if new.size else "size-widened"
    scale = (new.scale or 0) - (old.scale or 0)
    growth = (new.size - old.size - scale, scale)
    return (
        "size-widened"
        if min(growth) >= 0
        else "size-narrowed"
        if max(growth) <= 0
        else "type-changed"
    )


def _storage(column: Column, adapter: str) -> str:
    return column.physical_type(adapter) or UNSPECIFIED.data_type(column) or str(column.type)


def _same_storage(old: Column, new: Column) -> bool:
    adapters = {*old.physical_types, *new.physical_types}
    return all(UNSPECIFIED.is_same_type(_storage(old, a), _storage(new, a)) for a in adapters)
