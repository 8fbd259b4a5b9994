"""Compares a contract's columns with a producer's fields, and lists where they disagree."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from accord.conformance import gaps, numbers, texts
from accord.conformance.shapes import Gap, Producer, SentField, Shape, Shapes
from accord.contract.model import Column, Contract, Rule, Severity
from accord.diagnostics import Position, nearest, problem
from accord.rules.base import kind_of
from accord.validation.columns import (
    described,
    folded,
    held_as,
    type_rule,
    typed_columns,
    whole_bits,
)
from accord.validation.results import SCHEMA

_PLAIN_TYPE = "Give it a type such as str or a model, imported outside `if TYPE_CHECKING`."


class Finding(NamedTuple):
    column: str | None
    rule: str
    message: str
    position: Position
    """In the producer's schema."""


@dataclass
class Verdict:
    findings: list[Finding] = field(default_factory=list)
    """The schema says that it allows what the contract refuses."""
    unproven: list[Finding] = field(default_factory=list)
    """The schema does not say that it keeps the contract."""
    checked: list[str] = field(default_factory=list)
    """The ids of all the rules that were looked at."""
    needs_data: list[str] = field(default_factory=list)
    """The ids of the rules that no schema can keep, such as those about many rows."""


def is_about_one_value(rule: Rule) -> bool:
    """Whether `Contract.violations` applies this rule to a single record."""
    is_applied = not rule.where and rule.severity is not Severity.MONITOR
    return is_applied and kind_of(rule).is_about_one_value


def judge(contract: Contract, producer: Producer, not_held: Mapping[str, str]) -> Verdict:
    """For an export, `not_held` has the clauses that its format can't say, with the reasons."""
    walk = _Walk(contract, not_held)
    for shape in producer.shapes:
        if shape.kind != "struct" or not shape.fields:
            message = f"Accord can't tell which fields `{producer.name}` has."
            causes = "".join(f" That is because {doubt}." for doubt in shape.doubts[:1])
            raise problem(producer.position, f"{message}{causes} Name a class that lists them.")
        walk.doubts(shape, None, producer.name, producer.position)
    walk.objects(typed_columns(contract), producer.shapes, producer.position, contract.is_closed)
    verdict = walk.verdict
    verdict.checked = list(dict.fromkeys(verdict.checked))
    verdict.findings = _once(verdict.findings)
    broken = {(finding.column, finding.rule) for finding in verdict.findings}
    verdict.unproven = _once(f for f in verdict.unproven if (f.column, f.rule) not in broken)
    others = (rule for rule in contract.rules if not is_about_one_value(rule))
    verdict.needs_data = [rule.id for rule in others if not kind_of(rule).only_documents]
    return verdict


def _once(findings: Iterable[Finding]) -> list[Finding]:
    return list(dict.fromkeys(findings))


class _Walk:
    def __init__(self, contract: Contract, not_held: Mapping[str, str]) -> None:
        self.verdict, self._not_held = Verdict(checked=[SCHEMA]), not_held
        self._rules: dict[tuple[str, ...], list[Rule]] = defaultdict(list)
        for rule in filter(is_about_one_value, contract.rules):
            self._rules[rule.columns[0].path].append(rule)

    def _add(self, is_stated: bool, finding: Finding) -> None:
        (self.verdict.findings if is_stated else self.verdict.unproven).append(finding)

    def doubts(self, shape: Shape, column: Column | None, subject: str, place: Position) -> None:
        label, rule = (column.label, type_rule(column)) if column else (None, SCHEMA)
        for doubt in shape.doubts:
            message = f"{subject} is not proven, since {doubt}."
            self._add(False, Finding(label, rule, message, place))

    def objects(
        self, columns: Sequence[Column], shapes: Shapes, place: Position, is_closed: bool = False
    ) -> None:
        """Checks each object of a union.

        A field that only some have counts as left out of the rest.
        """
        listed = [list(shape.fields()) if shape.fields else [] for shape in shapes]
        sent = {folded(own.name) for fields in listed for own in fields}
        for shape, fields in zip(shapes, listed, strict=True):
            lacking = sent - {folded(own.name) for own in fields}
            left_out = (c.name for c in columns if folded(c.name) in lacking and not shape.is_open)
            fields += (SentField(name, (), may_be_left_out=True) for name in left_out)
            self._object(columns, shape, fields, place, is_closed)

    def _object(
        self,
        columns: Sequence[Column],
        shape: Shape,
        fields: Sequence[SentField],
        place: Position,
        is_closed: bool,
    ) -> None:
        by_name: dict[str, SentField] = {}
        for own in fields:
            if (first := by_name.setdefault(folded(own.name), own)) is not own:
                message = (
                    f"`{first.name}` and `{own.name}` are one name to a warehouse. Rename one."
                )
                self._add(True, Finding(own.name, SCHEMA, message, own.position or place))
        known = {folded(column.name) for column in columns}
        others = [own for name, own in by_name.items() if name not in known]
        for column in columns:
            if given := by_name.get(folded(column.name)):
                self._column(column, given, given.position or place)
            elif shape.is_open and (column.optional or not shape.fields):
                self._column(column, SentField(column.name, (Shape("any"),)), place)
            elif not column.optional:
                self._missing(column, others, place)
        for own in others if is_closed else ():
            message = f"{own.name} could be sent, but the contract allows no other column."
            self._add(True, Finding(own.name, SCHEMA, message, own.position or place))
        if is_closed and shape.is_open:
            message = "Other fields could be sent, but the contract allows no other column."
            self._add(False, Finding(None, SCHEMA, message, place))

    def _missing(self, column: Column, others: Sequence[SentField], place: Position) -> None:
        message = f"{column.label} is never sent, but the contract promises it."
        if name := nearest(column.name, [own.name for own in others]):
            message += f" Is `{name}` meant to be it?"
            place = next(own.position for own in others if own.name == name) or place
        self._add(True, Finding(column.label, SCHEMA, message, place))

    def _column(self, column: Column, given: SentField, place: Position) -> None:
        rules = self._rules[column.path]
        self.verdict.checked += [type_rule(column), *(rule.id for rule in rules)]
        if held_as(column) in ("any", "json") and not rules:
            return
        for unknown in (shape for shape in given.shapes if shape.kind == "unknown"):
            message = (
                f"Accord can't tell how `{unknown.name}`, the type of {column.label}, is sent."
            )
            raise problem(place, f"{message} {_PLAIN_TYPE}")
        for shape in given.shapes:
            self.doubts(shape, column, column.label, place)
        shapes = [gaps.as_held(shape, column) for shape in given.shapes if shape.kind != "null"]
        fitting = [shape for shape in shapes if gaps.fits(shape, column)]
        self._type(column, _type_gaps(column, shapes, rules), place)
        keywords = [kind_of(rule).keywords() for rule in rules]
        patterns = [
            texts.regex_for(k, keys[k]) for keys in keywords for k in gaps.FORMS if k in keys
        ]
        for rule in rules:
            kind = kind_of(rule)
            if kind.requires_value:
                self._rule(column, rule, _null_gaps(column, given), place)
            for shape in () if kind.requires_value else fitting:
                found = list(gaps.rule_gaps(shape, kind, column, patterns))
                found += numbers.nan_gaps(shape, column)
                self._rule(column, rule, found, place, is_listed=shape.values is not None)
        if column.children:
            self.objects(column.children, tuple(s for s in fitting if s.values is None), place)

    def _type(self, column: Column, found: list[Gap], place: Position) -> None:
        if gap := _gravest(found):
            message = _sentence(column, gap, f"be {_type_in_words(column)}")
            self._add(gap.is_stated, Finding(column.label, type_rule(column), message, place))
        elif reason := self._not_held.get(f"schema.{column.label}.type"):
            message = f"The type of {column.label} is not proven. {reason}"
            self._add(False, Finding(column.label, type_rule(column), message, place))

    def _rule(
        self, column: Column, rule: Rule, found: list[Gap], place: Position, is_listed: bool = False
    ) -> None:
        if not (gap := _gravest(found)):
            return
        reasons = [self._not_held[c.name] for c in rule.clauses if c.name in self._not_held]
        if not rule.is_strict or rule.warn_until:
            gap = gap._replace(is_stated=False, advice="The rule lets some rows pass.")
        elif reasons and not is_listed:
            gap = gap._replace(is_stated=False, advice=reasons[0])
        message = _sentence(column, gap, kind_of(rule).demand(column))
        self._add(gap.is_stated, Finding(column.label, rule.id, message, place))


def _type_in_words(column: Column) -> str:
    if held_as(column) == "whole":
        return f"a whole number of {whole_bits(column)} bits"
    return "a number of 32 bits" if held_as(column) == "real" else described(column)


def _type_gaps(column: Column, shapes: Sequence[Shape], rules: Sequence[Rule]) -> list[Gap]:
    """What the column's type refuses. NaN is left to a rule about the value, to say it once."""
    found = [gap for shape in shapes for gap in gaps.type_gaps(shape, column)]
    if held_as(column) in ("whole", "decimal") and all(kind_of(r).requires_value for r in rules):
        found += (gap for shape in shapes for gap in numbers.nan_gaps(shape, column))
    return found


def _null_gaps(column: Column, given: SentField) -> list[Gap]:
    """The ways in which the field may be NULL or absent.

    Many schemas can write "left out" only as NULL, so that is no error for an optional column.
    """
    is_untyped = any(shape.kind == "any" for shape in given.shapes)
    found = [Gap("be null", False)] if is_untyped and not given.refuses_null else []
    advice = "Leave the key out when there is no value." if column.optional else ""
    for null in (shape for shape in given.shapes if shape.kind == "null"):
        found.append(Gap("be null", null.is_deliberate and not column.optional, advice))
    if given.may_be_left_out and not column.optional:
        found.append(Gap("be left out", True))
    return found


def _gravest(found: Sequence[Gap]) -> Gap | None:
    return max(found, key=lambda gap: gap.is_stated, default=None)


def _sentence(column: Column, gap: Gap, demand: str) -> str:
    return f"{column.label} could {gap.example}, but must {demand}. {gap.advice}".strip()
