from dataclasses import dataclass
from datetime import datetime, timedelta

from simulator.scenario import FIRST_DAY

PASS, FAIL, EITHER = "must pass", "must fail", "either"
KINDS = {}


@dataclass
class Facts:
    """All that a verdict may rest on."""

    rows: list
    now: datetime
    other_rows: list
    memory: dict
    """What the rule's kind has kept from earlier checks."""
    reads_only_new_rows: bool


def holds(condition):
    return PASS if condition else FAIL


def agreed(verdicts):
    """For a rule whose past can be read in several ways."""
    distinct = set(verdicts)
    return distinct.pop() if len(distinct) == 1 else EITHER


def add_column_keys(contract, name, **keys):
    next(column for column in contract["schema"] if column["name"] == name).update(keys)


class Kind:
    """A subclass with a `name` is drawn from then on."""

    name = None
    weight = 1
    """How often it is drawn, and how often a load is aimed at it, beside the other kinds."""
    loads = ("bad",)
    """The kinds of load that put it to the test."""
    severities = ("error", "error", "error", "error", "warn", "warn", "monitor")
    is_about_single_rows = False
    counts_rows = False
    """If so, it judges the valid rows under quarantine."""
    is_service_level = False
    has_memory = False
    waits = False
    """Whether dbt is to build its other relation first. It then reads that one's valid rows."""

    def __init_subclass__(cls):
        if cls.name:
            KINDS[cls.name] = cls()

    def others(self, earlier):
        """The relations of which it must read one, or None if it reads no other."""

    def draw(self, random):
        """The rule's `given`."""
        return {}

    def clause(self, rule):
        """Its entry under `quality`, without name and severity."""
        raise NotImplementedError

    def other_limits(self, rule):
        """Limits that would give other verdicts than its own."""
        return {}

    def stated(self, rule):
        """Its clause, with all that leads to its severity and limits on the target `dev`."""
        entry = {**self.clause(rule), "severity": rule.severity}
        if rule.warn_until is not None:
            day = (FIRST_DAY + timedelta(days=rule.warn_until)).date()
            return entry | {"severity": "error", "warn_until": day, "reason": "It is being mended."}
        other = {"severity": "warn" if rule.severity == "error" else "error"}
        other |= self.other_limits(rule)
        if rule.target == "here":
            return entry | other | {"targets": {"dev": {key: entry[key] for key in other}}}
        return entry | {"targets": {"ci": other}} if rule.target else entry

    def write(self, rule, contract):
        entry = {"name": self.name, **self.stated(rule)}
        contract.setdefault("quality", []).append(entry)

    def id(self, rule):
        """As `accord status` lists it."""
        return self.name

    def spoil(self, rows):
        """The rows of a load, changed so that they break the rule."""
        return rows

    def verdict(self, rule, facts):
        raise NotImplementedError

    def remember(self, rule, facts, passed, was_published):
        """Called when Accord has recorded a result."""

    def accept(self, memory):
        """Called after `accord accept`."""
