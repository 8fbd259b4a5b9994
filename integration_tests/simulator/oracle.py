"""Says what the stored rows deserve. It uses nothing of the macros or the generator."""

from collections import Counter, defaultdict
from datetime import datetime

from simulator.rendering import BATCHES, readable_name, replaces_by_key
from simulator.rules import KINDS
from simulator.rules.base import EITHER, Facts


class Oracle:
    def __init__(self, world):
        self.world = world
        self.memories = defaultdict(dict)
        self.verdicts = Counter()
        self._raw_tables = {}
        """By the time of each event: the tables that dbt does not write."""
        self._last_asked = {}
        """By relation: the time of the last run that was meant to check it."""
        self._refused = {}
        """By relation and time: the rows that `block` kept out, and those that stayed."""

    def rows(self, name, tables):
        """A view has no rows of its own, so it shows those of what it reads."""
        relation = self.world.relations.get(name)
        if relation and relation.stores_nothing:
            return self.input_rows(relation, tables)
        return tables.get(name, [])

    def input_rows(self, relation, tables):
        if relation.reads:
            return self.rows(readable_name(self.world.relations[relation.reads]), tables)
        if relation.kind == "seed":
            return self.world.feeds[relation.name].rows
        return tables.get(relation.feed_table, [])

    def batch(self, relation, stored, tables):
        """The rows that an incremental model selects, given those that it holds."""
        rows = self.input_rows(relation, tables)
        if relation.strategy == "microbatch":
            return [row for row in rows if row.seen < datetime.fromisoformat(BATCHES[-1])]
        newest = max((row.written for row in stored), default=-1)
        return [row for row in rows if row.written > newest]

    def rows_if_built(self, relation, stored, tables):
        """What a build makes of the stored rows. It is None where the engine decides."""
        if relation.kind == "snapshot":
            return None
        if relation.kind != "incremental":
            return self.input_rows(relation, tables)
        batch = self.batch(relation, stored, tables)
        if not replaces_by_key(relation, self.world.adapter):
            return batch if relation.strategy == "microbatch" else stored + batch
        keys = Counter(row.id for row in batch)
        matched = Counter(row.id for row in stored if row.id in keys)
        is_ambiguous = any(keys[key] > 1 or count > 1 for key, count in matched.items())
        if relation.strategy == "microbatch":
            # The rows of one key may fall in different batches.
            is_ambiguous = is_ambiguous or len(keys) < len(batch)
        if is_ambiguous and relation.strategy != "delete+insert":
            return None
        return [row for row in stored if row.id not in keys] + batch

    def facts(self, relation, rule, tables, now, rows=None):
        """`rows` stand in for the stored ones."""
        if relation.on_breach == "quarantine" and KINDS[rule.kind].counts_rows:
            rows = self.rows(readable_name(relation), tables)
        other = rule.other
        if KINDS[rule.kind].waits:
            other = readable_name(self.world.relations[other])
        return Facts(
            rows=self.rows(relation.name, tables) if rows is None else rows,
            now=now,
            other_rows=self.rows(other, tables),
            memory=self.memories[relation.name, rule.kind],
            reads_only_new_rows="new_rows" in relation.enforcement,
        )

    def verdict(self, relation, rule, tables, now, rows=None):
        verdict = KINDS[rule.kind].verdict(rule, self.facts(relation, rule, tables, now, rows))
        self.verdicts[verdict] += 1
        return verdict

    def offenders(self, relation, tables, now, rows):
        """Those of the rows that break an error-level rule about single rows, by that rule."""
        return {
            rule.kind: KINDS[rule.kind].offenders(
                rule, self.facts(relation, rule, tables, now, rows)
            )
            for rule in relation.rules
            if rule.severity == "error" and KINDS[rule.kind].is_about_single_rows
        }

    def witness(self, now, tables, meant_to_check):
        fed = (feed.relation.feed_table for feed in self.world.feeds.values())
        self._raw_tables[now] = {name: tables[name] for name in fed if name in tables}
        self._last_asked |= dict.fromkeys(meant_to_check, now)

    def witness_refusal(self, relation, now, refused, tables):
        self._refused[relation.name, now] = refused, Counter(tables.get(relation.name, []))

    def verdict_on_claim(self, relation, rule, tables, claimed_at, is_valid):
        """The verdict that a standing `pass` has to agree with.

        Accord can't know of raw rows that changed, or of time that passed, with no run since. So
        both are taken from the last run that was meant to check the relation, or from the one
        that Accord names if that is later. What dbt wrote is always taken as it is now.
        """
        times = filter(None, [self._last_asked.get(relation.name), claimed_at])
        then = max(times, default=max(self._raw_tables))
        refused, stayed = self._refused.get((relation.name, claimed_at), (None, None))
        if not is_valid and stayed == Counter(tables.get(relation.name, [])):
            # In a blocked build, the rules that passed did so on the rows that were kept out.
            if refused is None:
                return EITHER
            tables_then = tables | self._raw_tables[claimed_at]
            return self.verdict(relation, rule, tables_then, claimed_at, refused)
        return self.verdict(relation, rule, tables | self._raw_tables[then], then)
