"""Rules whose verdict depends on earlier runs. Each keeps a memory of its own."""

from collections import Counter
from itertools import groupby
from statistics import median

from simulator.rows import midnight
from simulator.rules.base import EITHER, FAIL, PASS, Kind, agreed, holds
from simulator.rules.tables import DAY, Freshness

_PERIODS = 8


class RowCountDelta(Kind):
    name = "row_count_delta"
    loads = ("emptied", "cut", "vanished")
    counts_rows = has_memory = True

    def clause(self, rule):
        return {"check": "row_count_delta", "max_decrease": "20%"}

    def verdict(self, rule, facts):
        baselines = facts.memory.get("baselines", {0})
        return agreed(holds(100 * len(facts.rows) >= 80 * baseline) for baseline in baselines)

    def remember(self, rule, facts, passed, was_published):
        facts.memory["last"] = len(facts.rows)
        if passed:
            # A count that passed in a build which another rule stopped may or may not be kept.
            earlier = set() if was_published else facts.memory.get("baselines", {0})
            facts.memory["baselines"] = earlier | {len(facts.rows)}

    def accept(self, memory):
        if "last" in memory:
            memory["baselines"] = {memory["last"]}


class GroupFreshness(Freshness):
    name, weight = "group_freshness", 2
    loads = ("vanished", "vanished", "vanished", "future")
    has_memory = True

    def clause(self, rule):
        return {**super().clause(rule), "group_by": "region"}

    def verdict(self, rule, facts):
        present = {row.region for row in facts.rows}
        groups = ([row for row in facts.rows if row.region == region] for region in present)
        if not present or not all(self.is_fresh(rows, facts.now) for rows in groups):
            return FAIL
        if facts.memory.get("published", set()) - present:
            return FAIL
        return EITHER if facts.memory.get("checked", set()) - present else PASS

    def remember(self, rule, facts, passed, was_published):
        facts.memory["last"] = present = {row.region for row in facts.rows}
        for key in ("checked", "published") if was_published else ("checked",):
            facts.memory[key] = facts.memory.get(key, set()) | present

    def accept(self, memory):
        for key in memory.keys() & {"checked", "published"}:
            memory[key] = memory[key] & memory["last"]


class DailyRows(Kind):
    name, weight = "daily_rows", 2
    loads = ("emptied", "emptied", "cut", "outage", "outage")
    counts_rows = has_memory = True

    def draw(self, random):
        # An empty day is within 100%, and must break the rule all the same.
        return {"percent": random.choice([60, 100])}

    def clause(self, rule):
        limit = f"{rule.given['percent']}%"
        return {"check": "drift", "of": "rows", "per": "day", "max_change": limit}

    def _counts(self, facts, start):
        """Yesterday's rows, and those of each day before it that counts, oldest first."""
        counts = Counter(midnight(row.seen) for row in facts.rows)
        yesterday = midnight(facts.now) - DAY
        first = min(counts, default=yesterday)
        first = max(first, start or first)
        return counts[yesterday], [counts[first + n * DAY] for n in range((yesterday - first).days)]

    def _pasts(self, memory):
        """For each day from which `accept` may have let it count: whether it has had a baseline."""
        return memory.setdefault("pasts", {None: False})

    def verdict(self, rule, facts):
        pasts = self._pasts(facts.memory).items()
        return agreed(self._verdict(rule, facts, *past) for past in pasts)

    def _verdict(self, rule, facts, start, had_baseline):
        count, earlier = self._counts(facts, start)
        if len(earlier) < 3:
            return EITHER if had_baseline is None else holds(not had_baseline)

        def within(baseline):
            usual = median(baseline)
            return holds(100 * abs(count - usual) <= rule.given["percent"] * usual)

        recent = earlier[-_PERIODS:]
        filled = [rows for rows in recent if rows]
        if filled == recent:
            return within(recent) if count else FAIL
        # One outage is left out of the baseline. With more, the table may be "often empty".
        outages = sum(is_empty for is_empty, _ in groupby([*recent, count], lambda rows: not rows))
        is_one_outage = outages == 1 and bool(earlier[0])
        if not count:
            return FAIL if is_one_outage else agreed([FAIL, within(recent)])
        if len(filled) < 3:
            return EITHER
        baselines = [filled, [rows for rows in earlier if rows][-_PERIODS:]]
        return agreed(map(within, baselines if is_one_outage else [*baselines, recent]))

    def remember(self, rule, facts, passed, was_published):
        facts.memory.update(judged=midnight(facts.now) - DAY, passed=passed)
        pasts = self._pasts(facts.memory)
        for start in pasts:
            earlier = self._counts(facts, start)[1]
            if len(earlier) >= 3:
                # Days without rows make a baseline only if they are a habit.
                is_sure = was_published and sum(map(bool, earlier)) >= 3
                pasts[start] = pasts[start] or is_sure or None

    def accept(self, memory):
        if "judged" in memory:
            # `accept` spares a drift rule that holds, if another rule is breached.
            spared = self._pasts(memory) if memory["passed"] else {}
            memory["pasts"] = spared | {memory["judged"]: False}
