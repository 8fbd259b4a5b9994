"""`reconcile`. Every feed starts with the same ids in the same regions, so those are compared."""

from collections import Counter, defaultdict

from simulator.rules.base import EITHER, FAIL, PASS, Kind, holds

_SHARED = 20


def _shared(rows):
    return [row for row in rows if row.id <= _SHARED]


class Reconcile(Kind):
    loads = ("vanished", "cut", "emptied")
    waits = True

    def keys(self):
        raise NotImplementedError

    def others(self, earlier):
        # A snapshot keeps each version of a row.
        return [other for other in earlier if other.has_contract and other.kind != "snapshot"]

    def clause(self, rule):
        filters = dict.fromkeys(("where", "with_where"), f"id <= {_SHARED}")
        return {"check": "reconcile", "with": rule.other, **filters, **self.keys()}


class SameCounts(Reconcile):
    name, counts_rows = "same_counts", True

    def keys(self):
        return {"of": "rows", "group_by": "region", "max_difference": "20%"}

    def other_limits(self, rule):
        return {"max_difference": 1000}

    def verdict(self, rule, facts):
        here, there = (
            Counter(row.region for row in _shared(rows)) for rows in (facts.rows, facts.other_rows)
        )
        is_near = all(5 * abs(here[region] - rows) <= rows for region, rows in there.items())
        return holds(here.keys() == there.keys() and is_near)


class SamePins(Reconcile):
    """Both of its numbers may be sensitive."""

    name = "same_pins"

    def keys(self):
        return {"of": "max", "field": "pin", "max_difference": "50%"}

    def verdict(self, rule, facts):
        return holds(bool(_shared(facts.rows)) == bool(_shared(facts.other_rows)))


class SameValues(Reconcile):
    name = "same_values"

    def keys(self):
        return {"of": "values", "key": "id", "field": "region"}

    def verdict(self, rule, facts):
        regions, surplus = defaultdict(set), Counter()
        sides = _shared(facts.rows), _shared(facts.other_rows)
        for rows, step in zip(sides, (1, -1), strict=True):
            for row in rows:
                regions[row.id].add(row.region)
                surplus[row.id] += step
        here, there = ({row.id for row in rows} for rows in sides)
        if here != there or surplus.total() or any(len(own) > 1 for own in regions.values()):
            return FAIL
        return EITHER if any(surplus.values()) else PASS
