"""Drift in plain Python, to hold the macros to."""

import statistics
from collections import Counter
from datetime import datetime, time, timedelta, timezone

_OF_NUMBERS = {"mean": statistics.fmean, "median": statistics.median, "min": min, "max": max}


def statistic(of, values):
    given = [value for value in values if value is not None]
    if of in _OF_NUMBERS:
        return _OF_NUMBERS[of](given) if given else None
    return {
        "rows": lambda: len(values),
        "sum": lambda: sum(given),
        "distinct": lambda: len(set(given)),
        "stddev": lambda: statistics.stdev(given) if len(given) > 1 else None,
        "null_ratio": lambda: 1 - len(given) / len(values) if values else None,
        "distribution": lambda: Counter(values) or None,
    }[of]()


def distance(now, earlier):
    pooled = sum(earlier, Counter())
    shares = [{value: n / side.total() for value, n in side.items()} for side in (now, pooled)]
    return sum(abs(shares[0].get(v, 0) - shares[1].get(v, 0)) for v in {*now, *pooled}) / 2


def band(earlier, deviations):
    middle = statistics.median(earlier)
    distances = [abs(value - middle) for value in earlier]
    deviation = 1.4826 * statistics.median(distances) or 1.2533 * statistics.fmean(distances)
    return middle, middle - deviations * deviation, middle + deviations * deviation


def periods(now, per, season, count, zone):
    """(start, end) of the last whole period, and of that many before it."""
    local = now.astimezone(zone)
    if per == "hour":
        last = now.replace(minute=0, second=0) - timedelta(hours=1)
        if season:
            step = timedelta(days=7 if season == "week" else 1)
            starts = [last.astimezone(zone) - back * step for back in range(count + 1)]
        else:
            starts = [last - timedelta(hours=back) for back in range(count + 1)]
        in_utc = [start.astimezone(timezone.utc) for start in starts]
        return [(start, start + timedelta(hours=1)) for start in in_utc]
    length = timedelta(days=7 if per == "week" else 1)
    today = local.date() - timedelta(days=local.weekday() if per == "week" else 0)
    end = datetime.combine(today, time(), zone)
    ends = [end - back * (timedelta(days=7) if season else length) for back in range(count + 1)]
    return [(end - length, end) for end in ends]


def observations(of, timed_values, spans):
    """The last period's statistic, and the earlier ones that count."""
    first = min(at for at, _ in timed_values)
    now, *earlier = (
        statistic(of, [value for at, value in timed_values if start <= at < end])
        for start, end in spans
        if end > first
    )
    return now, [value for value in earlier if value is not None]
