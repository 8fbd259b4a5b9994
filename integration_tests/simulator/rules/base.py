from dataclasses import dataclass
from datetime import datetime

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

    def write(self, rule, contract):
        entry = {"name": self.name, **self.clause(rule), "severity": rule.severity}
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
