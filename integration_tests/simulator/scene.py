"""What the promises are judged on, and what they report."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from simulator.events import Outcome
from simulator.oracle import Oracle
from simulator.rules import KINDS
from simulator.world import World


@dataclass(frozen=True)
class Violation:
    code: str
    """The same for each case of one fault, so that shrinking does not stray to another."""
    relation: str | None
    detail: str


@dataclass
class Scene:
    """One event, with the tables before and after it and what `accord status` then said."""

    world: World
    oracle: Oracle
    now: datetime
    outcome: Outcome
    before: dict
    after: dict
    statuses: dict
    status_exit_code: int

    def was_built(self, relation):
        return (self.outcome.nodes or {}).get(relation.node) in ("success", "warn")

    def was_stopped(self, relation):
        status = (self.outcome.nodes or {}).get(relation.node)
        # A race leaves no results, and dbt v2 has none for a model with a failed batch.
        is_said = re.search(rf"accord: blocked {relation.name}\b", self.outcome.output)
        return status in ("error", "partial success") or bool(is_said)

    def was_blocked(self, relation):
        return relation.on_breach == "block" and self.was_stopped(relation)

    def was_split(self, relation):
        return (self.outcome.nodes or {}).get(f"{relation.name}_valid") == "success"

    def added_rows(self, table):
        return list(Counter(self.after.get(table, [])) - Counter(self.before.get(table, [])))

    def rows_if_built(self, relation):
        stored = [] if self.outcome.is_full_refresh else self.before.get(relation.name, [])
        return self.oracle.rows_if_built(relation, stored, self.after)

    def verdict(self, relation, rule, rows=None):
        return self.oracle.verdict(relation, rule, self.after, self.now, rows)

    def claims(self, relation):
        """Each rule that can fail, with its entry in the status."""
        listed = {entry["id"]: entry for entry in self.statuses[relation.name]["rules"]}
        judged = (rule for rule in relation.rules if rule.severity != "monitor")
        return [(rule, listed[KINDS[rule.kind].id(rule)]) for rule in judged]

    def rejected_rows(self, relation):
        rows = self.oracle.rows(relation.name, self.after)
        offenders = self.oracle.offenders(relation, self.after, self.now, rows)
        rejected = {row for found in offenders.values() for row in found}
        return [row for row in rows if row in rejected]

    def rejects_too_many(self, relation):
        rows = self.oracle.rows(relation.name, self.after)
        return relation.on_breach == "quarantine" and 2 * len(self.rejected_rows(relation)) > len(
            rows
        )


def checked_at(entry):
    return entry["checked_at"] and datetime.fromisoformat(entry["checked_at"]).replace(tzinfo=None)


def stopping_rules(relation):
    """Under quarantine, a rule about single rows takes its offenders out and stops nothing."""
    return [
        rule
        for rule in relation.rules
        if rule.severity == "error"
        and not (relation.on_breach == "quarantine" and KINDS[rule.kind].is_about_single_rows)
    ]
