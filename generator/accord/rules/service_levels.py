"""The service levels other than freshness."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import time
from decimal import Decimal

from accord.contract import quantities
from accord.contract.model import Column, Rule
from accord.contract.values import (
    COUNT,
    DURATION,
    NUMBER_SCHEMA,
    SHARE,
    TEXT_SCHEMA,
    Value,
    deferred,
    list_of,
    one_of,
    parsed,
)
from accord.diagnostics import problem
from accord.rules import strictness
from accord.rules.base import (
    DbtTest,
    NotEnforcedError,
    RuleKind,
    Scope,
    Subject,
    Target,
    privacy,
    require_time_column,
    time_arguments,
)
from accord.rules.bounds import BOUNDS, bounds_of, check_bounds
from accord.rules.strictness import Direction, Parameters, Shift
from accord.yamltree.nodes import Node


@dataclass(frozen=True)
class Deadline:
    time: time
    zone: str

    def __str__(self) -> str:
        return f"{self.time.isoformat('auto' if self.time.second else 'minutes')} {self.zone}"


def _parse_deadline(text: str) -> Deadline:
    found = re.fullmatch(r"([\d:]+(?: ?[AaPp][Mm]\b)?) *(\S*)", text.strip())
    if not found:
        raise ValueError(f"`{text}` is not a deadline. Write it like 07:00 Europe/Berlin.")
    return Deadline(quantities.parse_time(found[1]), quantities.parse_zone(found[2] or "UTC"))


def _parse_percentile(text: str) -> Decimal:
    number = quantities.parse_number(text.strip().lstrip("pP").rstrip("%"))
    if not 1 <= number <= 100:
        raise ValueError(f"`{text}` is not a percentile. Write 1 to 100, such as 95.")
    return number


def _read_expected(node: Node) -> tuple[int, ...]:
    limits: tuple[int, ...] = list_of(COUNT).read(node)
    if len(limits) != 2 or limits[0] > limits[1]:
        raise problem(node.position, "Write `expected` as [low, high].")
    return limits


def _finish_volume(rule: Rule, scope: Scope) -> Rule:
    return check_bounds(rule.changed(parameters={"per": "day", **rule.parameters}), scope)


def _finish_latency(rule: Rule, scope: Scope) -> Rule:
    given = rule.parameters
    ends = {end: scope.time_column(given[end]) for end in ("from", "to") if end in given}
    return rule.changed(parameters={"percentile": Decimal(100), **given, **ends})


def _time_column(rule: Rule) -> Column:
    return require_time_column(next(iter(rule.columns), None))


def _age(rule: Rule, target: Target) -> DbtTest:
    column = _time_column(rule)
    return DbtTest(
        f"accord.{rule.check}", {**rule.parameters, **time_arguments(column), **privacy(column)}
    )


def _volume(rule: Rule, target: Target) -> DbtTest:
    shared = {"per": rule.parameters["per"], **time_arguments(_time_column(rule))}
    limits = {name: rule.parameters[name] for name in BOUNDS if name in rule.parameters}
    expected = None
    if usual := rule.parameters.get("expected"):
        arguments = {"min": usual[0], "max": usual[1], **shared}
        expected = DbtTest("accord.volume", arguments, only_warns=True, suffix="_expected")
    if expected and not limits:
        return expected
    return DbtTest("accord.volume", limits | shared, also=expected)


def _completeness(rule: Rule, target: Target) -> DbtTest:
    arguments = {**rule.parameters, **time_arguments(_time_column(rule))}
    for other in target.contract.rules:
        given = other.parameters
        if other.check == "volume" and given["per"] == "day" and other.where == rule.where:
            least = given["expected"][0] if "expected" in given else given.get("min")
            if least is not None:
                note = f"Compares with the expected daily minimum of {least} rows."
                return DbtTest("accord.completeness", arguments | {"expected": least}, note)
    return DbtTest(
        "accord.completeness", arguments, "Compares with the median of the seven days before."
    )


def _latency(rule: Rule, target: Target) -> DbtTest:
    given = rule.parameters
    if "from" not in given or "to" not in given:
        raise NotEnforcedError("A latency is the time between two columns. Give `from` and `to`.")
    ends = {
        name: {"field": target.column_sql(column), **time_arguments(column)}
        for name, column in (("start", given["from"]), ("end", given["to"]))
    }
    short = {name: end["field"] if len(end) == 1 else end for name, end in ends.items()}
    return DbtTest(
        "accord.latency", {**short, "percentile": given["percentile"], "max": given["max"]}
    )


def _uptime(rule: Rule, target: Target) -> DbtTest:
    raise NotEnforcedError("No build can check it.")


def _compare_deadlines(old: Parameters, new: Parameters) -> Iterator[Shift]:
    was, now = old["time"], new["time"]
    direction = strictness.ceiling_direction(was.time, now.time)
    if was != now:
        yield Shift(
            direction if direction and was.zone == now.zone else Direction.UNKNOWN, old, new
        )


def _compare_percentiles(old: Parameters, new: Parameters) -> Iterator[Shift]:
    was, now = old["percentile"], new["percentile"]
    if direction := strictness.ceiling_direction(-was, -now):
        yield Shift(direction, {"percentile": was}, {"percentile": now})


def _compare_expected(old: Parameters, new: Parameters) -> Iterator[Shift]:
    was, now = (dict(zip(("min", "max"), p.get("expected", ()), strict=False)) for p in (old, new))
    for shift in strictness.bounds()(was, now):
        yield Shift(shift.direction, {"expected": shift.old}, {"expected": shift.new})


_COMPARISONS = {
    "time": _compare_deadlines,
    "min": strictness.bounds(),
    "max_age": strictness.ceiling("max_age"),
}


def _single(
    check: str,
    subject: Subject,
    parameter: str,
    value: Value,
    test: Callable[[Rule, Target], DbtTest] = _age,
) -> RuleKind:
    return RuleKind(
        check,
        subject,
        test,
        {parameter: value},
        needs=((parameter,),),
        sections=("sla",),
        short_form=parameter,
        compare=_COMPARISONS[parameter],
    )


KINDS = (
    _single("available_by", Subject.TIME_COLUMN, "time", parsed(_parse_deadline, TEXT_SCHEMA)),
    _single("completeness", Subject.TIME_COLUMN, "min", SHARE, _completeness),
    _single("retention", Subject.TIME_COLUMN, "max_age", DURATION),
    replace(_single("uptime", Subject.RELATION, "min", SHARE, _uptime), checked_by="accord status"),
    RuleKind(
        "volume",
        Subject.TIME_COLUMN,
        _volume,
        {
            **bounds_of(COUNT),
            "per": one_of("a period", ("hour", "day")),
            "expected": Value(_read_expected, {"type": "array", "items": COUNT.schema}),
        },
        needs=((*BOUNDS, "expected"),),
        finish=_finish_volume,
        compare=strictness.all_of(
            strictness.bounds(), strictness.unordered("per"), _compare_expected
        ),
        sections=("sla",),
        tags=("accord_volume",),
    ),
    RuleKind(
        "latency",
        Subject.RELATION,
        _latency,
        {
            "from": deferred(TEXT_SCHEMA),
            "to": deferred(TEXT_SCHEMA),
            "percentile": parsed(_parse_percentile, NUMBER_SCHEMA),
            "max": DURATION,
        },
        needs=(("max",),),
        finish=_finish_latency,
        compare=strictness.all_of(
            strictness.ceiling("max"),
            _compare_percentiles,
            *map(strictness.unordered, ("from", "to")),
        ),
        sections=("sla",),
        short_form="max",
    ),
)
