"""The geometry of the charts. The templates draw them as SVG."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from accord.monitoring.cadence import silences
from accord.monitoring.history import Outcome, Point
from accord.monitoring.rules import RuleStatus
from accord.monitoring.status import ContractStatus
from accord.monitoring.wording import span, when
from accord.rules.base import RuleKind, kind_of

WIDTH, HEIGHT = 600, 120
_MARGIN = 8
_MOST_RUNS = 400
_OUTCOMES = {
    Outcome.ONLY_BUILT: ("pass", "built"),
    Outcome.PASSED: ("pass", "every rule that ran passed"),
    Outcome.WARNED: ("warn", "a rule warned"),
    Outcome.COULD_NOT_RUN: ("unknown", "a rule could not run"),
    Outcome.NOT_BUILT: ("unknown", "not built"),
    Outcome.FAILED: ("fail", "broken"),
}


class Tick(NamedTuple):
    """A run, or a gap in which a run was overdue."""

    tone: str
    at: datetime
    label: str


class Dot(NamedTuple):
    x: float
    y: float
    point: Point


@dataclass(frozen=True)
class Chart:
    rule: RuleStatus
    unit: str
    low: float
    high: float
    dots: list[Dot]
    limits: str
    """The dashed lines, as SVG path data."""
    band: str
    """The area between the lower and the upper limit, as SVG path data."""

    @property
    def line(self) -> str:
        return " ".join(f"{dot.x},{dot.y}" for dot in self.dots)


def ticks(status: ContractStatus) -> list[Tick]:
    runs = status.runs[-_MOST_RUNS:]
    silent_after = set(silences(status.runs, status.cadence.stated, status.now))
    found = []
    for run, following in pairwise([*runs, None]):
        assert run
        tone, words = _OUTCOMES[run.outcome]
        if run.outcome is Outcome.COULD_NOT_RUN and not run.results:
            words = "interrupted"
        found.append(Tick(tone, run.at, f"{when(run.at)}: {words}"))
        if run.at in silent_after:
            length = span((following.at if following else status.now) - run.at)
            end = f"to {when(following.at)}" if following else "until this page was made"
            found.append(Tick("silence", run.at, f"No run for {length}, from {when(run.at)} {end}"))
    return found


def unit_of(status: RuleStatus) -> str:
    """What the rule measures, such as `rows of the last whole day`."""
    assert status.rule
    kind = kind_of(status.rule)
    if "group_by" in kind.stated():
        return "groups that break the limit"
    period = kind.period(status.rule)
    unit = kind.charted()
    unit += f" of the last whole {period.per}" if period else ""
    return unit + (f" where {status.rule.where}" if status.rule.where else "")


def _places(points: Sequence[Point]) -> list[float]:
    """Each point's x is in proportion to its time, so that a gap between runs shows."""
    start, end = min(point.at for point in points), max(point.at for point in points)
    shares = ((point.at - start) / (end - start) if end > start else 0.5 for point in points)
    return [round(_MARGIN + share * (WIDTH - 2 * _MARGIN), 1) for share in shares]


def chart(rule: RuleStatus, points: Sequence[Point]) -> Chart:
    assert rule.rule
    kind = kind_of(rule.rule)
    counts = kind.charted() == RuleKind.measures
    if (counts and not rule.rule.tolerance) or "group_by" in kind.stated():
        points = [point._replace(upper=point.upper or 0) for point in points]
    values = [
        v for point in points for v in (point.value, point.lower, point.upper) if v is not None
    ]
    # A mean of 100 that may move by 2 would be a flat line on a scale from 0.
    values += [] if kind.statistic() else [0]
    low, high = min(values), max(values)
    places = _places(points)
    edges = [0, *((left + right) / 2 for left, right in pairwise(places)), WIDTH]

    def height(value: float) -> float:
        share = (value / 2 - low / 2) / (high / 2 - low / 2 or 1)
        return round(HEIGHT - _MARGIN - share * (HEIGHT - 2 * _MARGIN), 1)

    def limit_steps(side: str) -> Iterator[str]:
        earlier = None
        for number, limit in enumerate(getattr(point, side) for point in points):
            if limit is not None:
                start = "" if limit == earlier else f"M{edges[number]:.1f} {height(limit)}"
                yield f"{start}H{edges[number + 1]:.1f}"
            earlier = limit

    dots = [Dot(x, height(p.value), p) for x, p in zip(places, points, strict=True)]
    limits = "".join([*limit_steps("lower"), *limit_steps("upper")])
    band = "".join(
        f"M{left:.1f} {height(point.lower)}H{right:.1f}V{height(point.upper)}H{left:.1f}z"
        for point, (left, right) in zip(points, pairwise(edges), strict=True)
        if point.lower is not None and point.upper is not None
    )
    return Chart(rule, unit_of(rule), low, high, dots, limits, band)
