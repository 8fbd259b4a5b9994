"""The geometry of the two charts. The templates draw them as SVG."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from accord.monitoring.history import Day

WIDTH, HEIGHT = 600, 120
_FEWEST_DAYS = 14


@dataclass(frozen=True)
class Chart:
    first: date
    last: date
    top: int
    paths: dict[str, str]
    """SVG path data by CSS class."""


def _step(days: Sequence[Day]) -> float:
    return WIDTH / max((days[-1].day - days[0].day).days + 1, _FEWEST_DAYS)


def _bar(x: float, width: float, low: float, high: float) -> str:
    return f"M{x:.1f} {HEIGHT - low:.1f}V{HEIGHT - high:.1f}h{width * 0.8:.2f}V{HEIGHT - low:.1f}z"


def _stacked(days: Sequence[Day], layers: dict[str, str]) -> Chart | None:
    top = max((sum(getattr(day, name) or 0 for name in layers.values()) for day in days), default=0)
    if not top:
        return None
    paths = dict.fromkeys(layers, "")
    step = _step(days)
    for day in days:
        x, low = WIDTH - ((days[-1].day - day.day).days + 1) * step, 0.0
        for layer, name in layers.items():
            if value := getattr(day, name):
                # One failure among hundreds of passes must still show.
                high = min(low + max(value * HEIGHT / top, 4), HEIGHT)
                paths[layer] += _bar(x, step, low, high)
                low = high
    first = date.fromordinal(days[-1].day.toordinal() - round(WIDTH / step) + 1)
    return Chart(first, days[-1].day, top, paths)


def row_counts(days: Sequence[Day]) -> Chart | None:
    return _stacked(days, {"rows": "rows"})


def results(days: Sequence[Day]) -> Chart | None:
    return _stacked(days, {"fail": "failed", "warn": "warned", "pass": "passed"})
