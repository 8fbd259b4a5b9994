"""Whether a producer's contract promises all that a consumer's own file relies on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from accord.changes.columns import by_label, type_change
from accord.changes.rules import described, keeps, labels, merged, shifts
from accord.contract.families import families
from accord.contract.model import ACCESS_LEVELS, Column, Contract, Rule, Status
from accord.contract.types import NUMERIC, DataType, Family
from accord.dbt.project.settings import Settings
from accord.diagnostics import Diagnostic, Position, Report, nearest
from accord.formats.native.display import shown
from accord.rules.base import Subject, kind_of
from accord.rules.strictness import Direction

# In each group, every value of a type also fits the types that follow it.
_WIDENING = (("smallint", "integer", "bigint"), ("real", "double"), ("uuid", "string"))


class Shortfall(NamedTuple):
    clause: str
    """Identifies the expectation, so that shortfalls can be compared before and after a change."""
    position: Position
    column: str | None
    message: str


def shortfalls(expected: Contract, promised: Contract) -> list[Shortfall]:
    columns, found, absent = by_label(promised), [], set()
    for label, column in by_label(expected).items():
        if label not in columns:
            absent.add(label)
            if not column.optional and not any(
                label.startswith((f"{other}.", f"{other}[")) for other in absent
            ):
                message = f"the column `{column.label}`, which the contract lacks"
                found.append(Shortfall(label, column.position, column.label, message))
        else:
            found += _of_column(column, columns[label])
    if obstacle := _why_unreadable(expected, promised):
        message = f"`access: {expected.access}`, {obstacle}"
        found.append(Shortfall("dbt.access", expected.position_of("dbt.access"), None, message))
    offered: dict[str, list[Rule]] = {}
    for rule in merged(promised.rules):
        offered.setdefault(rule.check, []).append(rule)
    for rule in expected.rules:
        if absent.isdisjoint(labels(rule)) and not kind_of(rule).only_documents:
            found += _of_rule(rule, offered.get(rule.check, []))
    return found


def _why_unreadable(expected: Contract, promised: Contract) -> str | None:
    """Why the consumer's ref() would fail, if it states the access that it needs."""
    given = promised.access or "protected"
    if expected.access and ACCESS_LEVELS.index(given) < ACCESS_LEVELS.index(expected.access):
        return "which the contract does not promise"
    if expected.access != "public":
        return None
    kind = promised.relation.kind
    if not promised.expects and (promised.package or kind in ("source", "seed", "snapshot")):
        what = "package's resource" if promised.package else kind
        return f"but the contract covers a {what}, which it can't make public"
    if _means_valid_rows(promised) == _means_valid_rows(expected):
        return None
    stating = "`enforcement: {on_breach: quarantine}`"
    if _means_valid_rows(promised):
        return (
            f"but under quarantine only the valid rows are public (to read those, state {stating})"
        )
    return f"with {stating}, but the contract has no quarantine, and so no model of valid rows"


def _means_valid_rows(contract: Contract) -> bool:
    """Whether `access: public` in this file refers to quarantine's model of valid rows.

    A consumer's file may also cover a source of its own. Its `on_breach` then applies to that
    source, and says nothing about the producer.
    """
    is_own = contract.expects and contract.resource
    return not is_own and contract.enforcement.get("on_breach") == "quarantine"


def as_built(contract: Contract, settings: Settings, kind: str | None) -> Contract:
    """The contract with the defaults from accord.yml, and with the kind of its resource."""
    enforcement = settings.enforcement_of(contract, kind in ("model", None))
    return replace(
        contract, enforcement=enforcement, resource=replace(contract.relation, kind=kind)
    )


def _of_column(expected: Column, promised: Column) -> Iterator[Shortfall]:
    pairs = {
        key: (expected.meaning.get(key), promised.meaning.get(key)) for key in ("unit", "timezone")
    }
    pairs["timezone"] = pairs["timezone"][0], pairs["timezone"][1] or "UTC"
    if promised.optional and not expected.optional:
        pairs["optional"] = "false", "true"
    if not _fits(promised.type, expected.type):
        pairs["type"] = str(expected.type), str(promised.type)
    for key, (wanted, given) in pairs.items():
        if wanted not in (None, given):
            label, place = expected.label, expected.position_of(key)
            message = f"`{key}: {wanted}` on `{label}`, where the contract has `{shown(given)}`"
            yield Shortfall(f"{label} {key}", place, label, message)


def _fits(promised: DataType, expected: DataType) -> bool:
    """Ignores nested fields and lengths, which are compared as columns and as rules."""
    if expected.family is Family.NUMBER:
        return promised.family in NUMERIC
    if not expected.exact:
        return expected.family in (Family.ANY, promised.family)
    for kinds in _WIDENING:
        if promised.kind in kinds and expected.kind in kinds:
            return promised.exact and kinds.index(promised.kind) <= kinds.index(expected.kind)
    if expected.kind == promised.kind == "array":
        return not expected.items or bool(promised.items and _fits(promised.items, expected.items))
    return type_change(expected, promised, nested=False) in (None, "size-narrowed")


def _is_about_the_same(expected: Rule, promised: Rule) -> bool:
    if kind_of(expected).forbids_repeats:
        return labels(promised) <= labels(expected)
    # A consumer need not know which column the producer measures time by.
    is_open = kind_of(expected).subject is Subject.TIME_COLUMN and (
        expected.note or not expected.columns
    )
    return bool(is_open and promised.columns) or labels(promised) == labels(expected)


def _of_rule(expected: Rule, offered: Sequence[Rule]) -> Iterator[Shortfall]:
    alike = [rule for rule in offered if _is_about_the_same(expected, rule)]
    if any(keeps(rule, expected) for rule in alike):
        return
    column = ", ".join(column.label for column in expected.columns) or None
    wanted, given = described(expected), "which the contract does not promise"
    if alike:
        shift = next(s for s in shifts(expected, alike[0]) if s.direction is not Direction.STRICTER)
        wanted, given = dict(shift.old) or wanted, f"where the contract has `{shown(shift.new)}`"
    limit = "" if list(wanted) == ["check"] else f" with `{shown(wanted)}`"
    message = f"`{expected.check}`{f' on `{column}`' if column else ''}{limit}, {given}"
    yield Shortfall(expected.id, expected.position, column, message)


def check_expectations(
    contracts: Sequence[Contract], report: Report, elsewhere: Sequence[Sequence[Contract]] = ()
) -> Iterator[Diagnostic]:
    """For `lint`: what consumers rely on and are not promised.

    `elsewhere` has the contracts of each --producer. If there are any, only they count, and a
    contract that none of them has is taken as removed.
    """
    own = families(contracts)
    producers = [families(theirs) for theirs in elsewhere] or [own]
    for expected in contracts:
        if not (wanted := expected.expects) or not expected.status.is_binding:
            continue
        team = expected.owning_team
        family, *rivals = [p[wanted.contract] for p in producers if wanted.contract in p] or [[]]
        if rivals:
            files = " and ".join(each[0].position.file for each in (family, *rivals))
            message = f"{team} expects `{wanted.contract}`, which several producers have: {files}."
            fix = "Lint this file with only its own --producer."
            yield Diagnostic(wanted.position, f"{message} {fix}")
            continue
        if not family:
            close = nearest(wanted.contract, [name for p in producers for name in p], cutoff=0.8)
            if elsewhere:
                fix = f"Did you mean `{close}`?" if close else "Ask its owner what replaces it."
                if wanted.contract in own:
                    here = own[wanted.contract][0].position.file
                    fix += f" If it means {here}, lint this file without --producer."
                message = f"{team} expects `{wanted.contract}`, which no producer has."
                yield Diagnostic(wanted.position, f"{message} {fix}")
                continue
            fix = f"Did you mean `{close}`?" if close else "Pass its project as --producer."
            message = f"There is no contract `{wanted.contract}` here, so this is not checked."
            report.warn(wanted.position, f"{message} {fix}")
            continue
        in_force = [c for c in family if wanted.applies_to(c) and c.is_in_force]
        if not in_force:
            what = f"version {wanted.version} of " if wanted.version is not None else ""
            there = ", ".join(f"{c.title} ({c.status.value})" for c in family)
            message = f"{team} expects {what}`{wanted.contract}`, which is not in force."
            fix = f"The producer has {there}. Expect a version that is in force, or ask its owner."
            yield Diagnostic(wanted.position, f"{message} {fix}")
            continue
        missed, promised = min(
            ((shortfalls(expected, c), c) for c in in_force), key=lambda p: len(p[0])
        )
        if elsewhere and promised.status is Status.DEPRECATED:
            ends = f", and ends on {promised.sunset}" if promised.sunset else ""
            fix = "Ask its owner what replaces it."
            report.warn(wanted.position, f"{promised.title} is deprecated{ends}. {fix}")
        fix = f"Ask the owner to change {promised.position.file}, or remove that from this file."
        for shortfall in missed:
            yield Diagnostic(shortfall.position, f"{team} expects {shortfall.message}. {fix}")
