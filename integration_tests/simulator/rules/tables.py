"""Rules about all rows together, which need no earlier run."""

from datetime import timedelta

from simulator.rows import midnight
from simulator.rules.base import PASS, Kind, add_column_keys, holds

DAY = timedelta(days=1)


def credible_times(rows, now):
    """A time more than a day ahead of the clock is no evidence."""
    return [row.seen for row in rows if row.seen <= now + DAY]


class Unique(Kind):
    name = "unique"

    def clause(self, rule):
        return {"check": "unique", "field": "id"}

    def spoil(self, rows):
        return [row._replace(id=rows[0].id) for row in rows]

    def verdict(self, rule, facts):
        return holds(len({row.id for row in facts.rows}) == len(facts.rows))


class PrimaryKey(Unique):
    name = "primary_key"
    severities = ("error",)

    def write(self, rule, contract):
        add_column_keys(contract, "id", primary_key=True)

    def id(self, rule):
        return "id.unique"


class NullRatio(Kind):
    name = "null_ratio"
    counts_rows = True

    def clause(self, rule):
        return {"check": "null_ratio", "field": "status", "max": "2%"}

    def spoil(self, rows):
        return [row._replace(status=None) for row in rows]

    def verdict(self, rule, facts):
        return holds(100 * sum(row.status is None for row in facts.rows) <= 2 * len(facts.rows))


class RowCount(Kind):
    name = "row_count"
    loads = ("emptied", "cut")
    counts_rows = True

    def draw(self, random):
        return {"min": random.choice([1, 20])}

    def clause(self, rule):
        return {"check": "row_count", **rule.given}

    def other_limits(self, rule):
        return {"min": 10_000}

    def verdict(self, rule, facts):
        return holds(len(facts.rows) >= rule.given["min"])


class Metric(Kind):
    name = "metric"

    def clause(self, rule):
        return {"check": "metric", "sql": "select max(amount) from {model}", "max": 500}

    def spoil(self, rows):
        return [row._replace(amount=900) for row in rows]

    def verdict(self, rule, facts):
        amounts = [row.amount for row in facts.rows if row.amount is not None]
        return holds(amounts and max(amounts) <= 500)


class PinMetric(Kind):
    """Its measured value is one that may be sensitive."""

    name = "pin_metric"
    loads = ("emptied",)

    def clause(self, rule):
        return {"check": "metric", "sql": "select max(pin) from {model}", "min": 0}

    def verdict(self, rule, facts):
        return holds(facts.rows)


class JoinedMetric(Kind):
    """Its measured value is another contract's, which may be sensitive."""

    name = "joined_metric"
    loads = ("emptied",)

    def others(self, earlier):
        # A source is there whatever dbt has built, so its bare name will do.
        return [relation for relation in earlier if relation.kind == "source"]

    def clause(self, rule):
        joined = f"{{model}} mine join {rule.other} theirs on theirs.region = mine.region"
        return {"check": "metric", "sql": f"select max(theirs.pin) from {joined}", "min": 0}

    def verdict(self, rule, facts):
        return holds({row.region for row in facts.rows} & {row.region for row in facts.other_rows})


class Distribution(Kind):
    """It only monitors. It is drawn since it puts a column's values in the history."""

    name = "distribution"
    loads = ("update",)
    severities = ("monitor",)

    def clause(self, rule):
        return {"check": "drift", "of": "distribution", "field": "secret", "max_distance": 0.9}

    def verdict(self, rule, facts):
        return PASS


class Freshness(Kind):
    name = "freshness"
    loads = ("outage", "future", "future")

    def clause(self, rule):
        return {"check": "freshness", "field": "seen", "max_age": "20 hours"}

    def is_fresh(self, rows, now):
        return any(now - seen <= timedelta(hours=20) for seen in credible_times(rows, now))

    def verdict(self, rule, facts):
        return holds(self.is_fresh(facts.rows, facts.now))


class ServiceLevel(Kind):
    is_service_level = True
    severities = ("error", "warn", "warn")

    def write(self, rule, contract):
        contract["sla"][self.name] = self.stated(rule)

    def id(self, rule):
        return f"sla.{self.name}"


class AvailableBy(ServiceLevel):
    name = "available_by"
    loads = ("outage", "future", "future")

    def clause(self, rule):
        return {"time": "05:00"}

    def verdict(self, rule, facts):
        # Every event is later in the day than the deadline.
        deadline = midnight(facts.now) + timedelta(hours=5)
        return holds(any(seen > deadline - DAY for seen in credible_times(facts.rows, facts.now)))


class Volume(ServiceLevel):
    name = "volume"
    loads = ("outage", "vanished")
    counts_rows = True

    def clause(self, rule):
        return {"min": 4, "max": 20, "per": "day"}

    def verdict(self, rule, facts):
        yesterday = midnight(facts.now) - DAY
        return holds(4 <= sum(midnight(row.seen) == yesterday for row in facts.rows) <= 20)
