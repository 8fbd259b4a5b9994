"""Rules that each single row keeps or breaks."""

import re

from simulator.rows import PARENT_IDS, STATUSES
from simulator.rules.base import EITHER, FAIL, Kind, add_column_keys, holds

_FILTER = "region = 'north'"


class RowKind(Kind):
    loads = ("bad", "bad", "late", "update")
    is_about_single_rows = True
    column = None
    bad_value = None

    def draw(self, random):
        if random.random() < 0.2:
            return {"where": _FILTER}
        return {"tolerance": random.choice([1, "3%"])} if random.random() < 0.15 else {}

    def keys(self, rule):
        raise NotImplementedError

    def clause(self, rule):
        return {"field": self.column, **self.keys(rule), **rule.given}

    def spoil(self, rows):
        return [row._replace(**{self.column: self.bad_value}) for row in rows]

    def allows(self, rule, value):
        raise NotImplementedError

    def offends(self, rule, row, facts):
        value = getattr(row, self.column)
        return value is not None and not self.allows(rule, value)

    def in_scope(self, rule, rows):
        return [row for row in rows if "where" not in rule.given or row.region == "north"]

    def offenders(self, rule, facts):
        return [row for row in self.in_scope(rule, facts.rows) if self.offends(rule, row, facts)]

    def tolerates(self, rule, offenders, facts):
        tolerance = rule.given.get("tolerance", 0)
        if isinstance(tolerance, int):
            return len(offenders) <= tolerance
        return 100 * len(offenders) <= int(tolerance[:-1]) * len(self.in_scope(rule, facts.rows))

    def verdict(self, rule, facts):
        return holds(self.tolerates(rule, self.offenders(rule, facts), facts))


class NotNull(RowKind):
    """On the column it becomes a constraint too, where the engine keeps one."""

    name, column = "not_null", "amount"

    def keys(self, rule):
        return {"check": "not_null"}

    def _is_plain(self, rule):
        return (
            rule.severity == "error" and not (rule.given or rule.target) and rule.warn_until is None
        )

    def write(self, rule, contract):
        if self._is_plain(rule):
            add_column_keys(contract, self.column, nullable=False)
        else:
            super().write(rule, contract)

    def id(self, rule):
        return "amount.not_null" if self._is_plain(rule) else self.name

    def offends(self, rule, row, facts):
        return row.amount is None


class Range(RowKind):
    name, column, bad_value = "range", "amount", -5
    weight = 2

    def draw(self, random):
        return {"max": 100, **super().draw(random)}

    def keys(self, rule):
        return {"check": "range", "min": 0}

    def other_limits(self, rule):
        return {"min": -100, "max": 50}

    def allows(self, rule, value):
        return 0 <= value <= rule.given["max"]


class Enum(RowKind):
    name, column, bad_value = "enum", "status", "Placed"

    def keys(self, rule):
        return {"check": "enum", "values": list(STATUSES)}

    def allows(self, rule, value):
        return value in STATUSES


class Pattern(RowKind):
    """It stands on a column that may be sensitive, so its bad values are secrets too."""

    name, column = "pattern", "secret"

    def keys(self, rule):
        return {"check": "pattern", "pattern": "^[a-z0-9]+$"}

    def spoil(self, rows):
        return [row._replace(secret=f"{row.secret}!") for row in rows]

    def allows(self, rule, value):
        return value.isalnum()


class Format(RowKind):
    name, column, bad_value = "format", "email", "nobody"

    def keys(self, rule):
        return {"check": "format", "format": "email"}

    def allows(self, rule, value):
        return bool(re.fullmatch(r"\w+@\w+\.\w+", value))


class Length(RowKind):
    name, column, bad_value = "length", "email", "a" * 30 + "@example.com"

    def keys(self, rule):
        return {"check": "length", "max": 30}

    def allows(self, rule, value):
        return len(value) <= 30


class Expression(RowKind):
    name = "expression"

    def clause(self, rule):
        sql = "coalesce(amount, 1) <> 0 or coalesce(status, '') = 'returned'"
        return {"check": "expression", "sql": sql, **rule.given}

    def spoil(self, rows):
        return [row._replace(amount=0, status="placed") for row in rows]

    def offends(self, rule, row, facts):
        return row.amount == 0 and row.status != "returned"


class References(RowKind):
    name, column, bad_value = "references", "parent_id", 99999
    weight, waits = 4, True
    severities = ("error", "error", "error", "error", "warn")

    def others(self, earlier):
        return [relation for relation in earlier if relation.has_contract]

    def keys(self, rule):
        return {"check": "references", "to": rule.other, "to_field": "id"}

    def offenders(self, rule, facts):
        parents = {row.id for row in facts.other_rows}
        return [row for row in self.in_scope(rule, facts.rows) if row.parent_id not in parents]

    def verdict(self, rule, facts):
        verdict = super().verdict(rule, facts)
        if verdict == FAIL and facts.reads_only_new_rows and "tolerance" not in rule.given:
            # Only a full check finds a parent that was deleted after its children were checked.
            orphans = self.offenders(rule, facts)
            return EITHER if all(row.parent_id in PARENT_IDS for row in orphans) else FAIL
        return verdict


class Queried(References):
    """The same rule as SQL. It reads all rows, so it finds a deleted parent at once."""

    name, weight = "queried", 2

    def others(self, earlier):
        return [other for other in super().others(earlier) if other.kind != "source"]

    def clause(self, rule):
        sql = f"parent_id in (select id from {{ref:{rule.other.replace('_v', '.v')}}})"
        return {"check": "expression", "sql": sql, **rule.given}

    def verdict(self, rule, facts):
        return RowKind.verdict(self, rule, facts)
