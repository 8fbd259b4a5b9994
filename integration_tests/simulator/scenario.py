"""A project and what happens to it, as plain data that can be printed, shrunk and replayed."""

from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta

import yaml

# The days cross the end of a month, so that a microbatch model has two batches.
FIRST_DAY = datetime(2020, 1, 28)


@dataclass
class Rule:
    kind: str
    severity: str = "error"
    given: dict = field(default_factory=dict)
    """What its kind drew, such as a limit, `where` or `tolerance`."""
    other: str | None = None
    """The other relation that it reads."""
    target: str | None = None
    """Where a second, other meaning is stated: `here`, in the rule itself, or `elsewhere`."""
    warn_until: int | None = None
    """The last day on which an error only warns. `World.turn_to` sets `severity` by it."""


@dataclass
class Relation:
    name: str
    kind: str
    """`source`, `seed`, `snapshot`, or a model's materialization."""
    strategy: str | None = None
    version: int | None = None
    """With one, the name ends in `_vN`, and what stands before that is the dbt model's."""
    reads: str | None = None
    """The relation that it selects from. Without one, it has a feed of raw rows to itself."""
    hook: str | None = None
    has_contract: bool = True
    enforcement: dict = field(default_factory=dict)
    sensitive: str | None = None
    """The way in which the columns `secret` and `pin` are marked."""
    rules: list = field(default_factory=list)
    has_idle_rule: bool = False
    """Whether it has a rule that would always fail, and is switched off on this target."""
    uses_definitions: bool = False

    @property
    def model(self):
        return self.name.removesuffix(f"_v{self.version}")

    @property
    def node(self):
        """Its name in a selector, and at the end of dbt's unique id."""
        return f"{self.model}.v{self.version}" if self.version else self.name

    @property
    def on_breach(self):
        return self.enforcement.get("on_breach", "fail")

    @property
    def is_model(self):
        return self.kind not in ("source", "seed", "snapshot")

    @property
    def stores_nothing(self):
        return self.kind in ("view", "ephemeral")

    @property
    def feed_table(self):
        return self.name if self.kind == "source" else f"raw_{self.name}"

    @property
    def needs(self):
        """The relations that dbt is to build first."""
        referenced = [rule.other for rule in self.rules if rule.kind != "joined_metric"]
        return [name for name in (self.reads, *referenced) if name]


@dataclass
class Event:
    kind: str
    day: int
    minute: int = 0
    given: dict = field(default_factory=dict)
    """What its kind drew. The relations that it is aimed at are under `relations`."""
    loads: dict = field(default_factory=dict)
    """By relation: a kind of load, and the kind of rule that it breaks. The others are good."""
    inspection: str | None = None
    """An accord command whose output is searched for sensitive values afterwards."""

    @property
    def now(self):
        return FIRST_DAY + timedelta(days=self.day, hours=6, minutes=self.minute)


@dataclass
class Scenario:
    seed: int
    relations: list
    """Each stands after those that it reads."""
    events: list
    threads: int = 1
    test_config: dict = field(default_factory=dict)
    """What dbt_project.yml gives all tests, from before `generate`."""

    def as_yaml(self):
        stated = asdict(self, dict_factory=lambda pairs: {k: v for k, v in pairs if _is_stated(v)})
        return yaml.safe_dump(stated, sort_keys=False, default_flow_style=None, width=120)

    @classmethod
    def from_yaml(cls, text):
        stated = yaml.safe_load(text)
        relations = [
            Relation(**relation | {"rules": [Rule(**rule) for rule in relation.get("rules", [])]})
            for relation in stated["relations"]
        ]
        events = [Event(**event) for event in stated["events"]]
        return cls(**stated | {"relations": relations, "events": events})


def _is_stated(value):
    return value not in (None, {}, [])


def by_name(relations):
    return {relation.name: relation for relation in relations}


def lineage(relations, name):
    """A relation, the one that it selects from, and so on up to the one with the feed."""
    relation = relations[name]
    return [relation, *(lineage(relations, relation.reads) if relation.reads else [])]


def family(relations, root):
    """The relations that hold the rows of one feed."""
    return [r for r in relations.values() if lineage(relations, r.name)[-1].name == root]
