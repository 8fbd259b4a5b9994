"""Draws a whole scenario from a seed."""

from random import Random

from simulator.events import EVENTS
from simulator.leaks import INSPECTIONS
from simulator.rendering import HOOKS, MARKS
from simulator.rules import KINDS
from simulator.scenario import Event, Relation, Rule, Scenario, by_name, family

STRATEGIES = ("append", "delete+insert", "merge", "microbatch")
RELATION_KINDS = ("source", "seed", "snapshot", "table", "view", "incremental", "ephemeral")
_KIND_WEIGHTS = (3, 1, 1, 7, 2, 6, 1)
_TEST_CONFIGS = ({}, {}, {"severity": "warn"}, {"where": "1 = 0"}, {"error_if": ">100"})
MOST_EVENTS = 30
"""With more, the days could run past the microbatch models' last batch."""


def _deck(random, cards):
    """Deals every card before it repeats one, so that a small scenario is still varied."""
    while True:
        yield from random.sample(list(cards), len(cards))


def _weighted(kinds):
    return [kind for kind in kinds for _ in range(kind.weight)]


class _Projects:
    def __init__(self, random):
        self.random = random
        self.relations = []
        weighted = zip(RELATION_KINDS, _KIND_WEIGHTS, strict=True)
        self.kinds = _deck(random, [kind for kind, weight in weighted for _ in range(weight)])
        self.strategies = _deck(random, STRATEGIES)
        self.modes = _deck(random, ("fail", "fail", "fail", "block", "block", "quarantine"))
        self.rules = _deck(random, _weighted(KINDS.values()))
        self.marks = _deck(random, MARKS)

    def chance(self, share):
        return self.random.random() < share

    def add_relation(self):
        number = len(self.relations)
        # The first is a source, so that a metric always has one to join.
        relation = Relation(f"r{number}", next(self.kinds) if number else "source")
        if relation.kind == "incremental":
            relation.strategy = next(self.strategies)
        if relation.is_model:
            self._shape_model(relation)
        if relation.reads:
            relation.sensitive = by_name(self.relations)[relation.reads].sensitive
        elif self.chance(0.4 if number else 0.7):
            relation.sensitive = next(self.marks)
        if relation.has_contract:
            relation.enforcement = self._enforcement(relation)
            relation.rules = self._rules(relation)
            relation.has_idle_rule, relation.uses_definitions = self.chance(0.15), self.chance(0.3)
        self.relations.append(relation)

    def _shape_model(self, relation):
        is_ephemeral, last = relation.kind == "ephemeral", self.relations[-1]
        is_plain = relation.kind in ("table", "view")
        relation.has_contract = not (is_ephemeral or (is_plain and self.chance(0.15)))
        if relation.strategy != "microbatch":
            relation.reads = self._input(relation)
        if not is_ephemeral and self.chance(0.3):
            hooks = [hook for hook in HOOKS if hook != "writing" or relation.kind != "view"]
            relation.hook = self.random.choice(hooks)
        if relation.has_contract and self.chance(0.7 if last.version == 1 else 0.12):
            model, relation.version = (last.model, 2) if last.version == 1 else (relation.name, 1)
            relation.name = f"{model}_v{relation.version}"

    def _input(self, relation):
        if not self.relations[-1].has_contract:
            return self.relations[-1].name
        # Only a child shows whether a breach stops the build. A broken reference is the hard case.
        read = {other.reads for other in self.relations}
        childless = [r for r in self.relations if r.name not in read and r.is_model and not r.reads]
        referring = [r for r in childless if r.needs and r.on_breach == "fail"]
        if referring and self.chance(0.7):
            return referring[0].name
        if not relation.has_contract or self.chance(0.2):
            return self.random.choice(self.relations).name
        return None

    def _enforcement(self, relation):
        mode = next(self.modes)
        if mode == "block" and not relation.is_model:
            mode = "fail"
        enforcement = {"on_breach": mode, "scan": self.random.choice(["separate", "combined"])}
        if mode == "quarantine" and relation.kind == "source":
            enforcement["quarantine_schema"] = "vault"
        if relation.kind == "source" and self.chance(0.5):
            enforcement["new_rows"] = {"field": "seen"}
        if relation.kind == "incremental" and self.chance(0.6):
            enforcement["new_rows"] = self.random.choice(
                [True, {"field": "seen"}, {"field": "seen", "lookback": "1 day"}]
            )
        if relation.is_model and self.chance(0.2):
            enforcement[self.random.choice(["constraints", "model_contract"])] = False
        return enforcement

    def _rules(self, relation):
        rules = {}
        for _ in range(self.random.randint(3, 5)):
            kind = next(self.rules)
            others = kind.others(self.relations)
            # A snapshot keeps each version of a key.
            is_key = kind.name in ("unique", "primary_key")
            if others == [] or (is_key and (relation.kind == "snapshot" or "key" in rules)):
                continue
            severity, given = self.random.choice(kind.severities), kind.draw(self.random)
            other = others and self.random.choice(others).name
            rule = rules["key" if is_key else kind.name] = Rule(kind.name, severity, given, other)
            if self.chance(0.25) and kind.name != "primary_key":
                rule.target = self.random.choice(["here", "elsewhere"])
            elif self.chance(0.2) and severity == "error" and kind.name != "primary_key":
                rule.warn_until = self.random.randint(0, 8)
        return list(rules.values())


def _draw_load(random, relations, root):
    """A load that puts one of the rules to the test which read the feed's rows."""
    holders = family(relations, root.name)
    aims = _weighted(KINDS[rule.kind] for relation in holders for rule in relation.rules)
    if not aims:
        return [random.choice(["late", "update"]), None]
    aim = random.choice(aims)
    kind, broken = random.choice(aim.loads), aim.name
    if aim.is_about_single_rows and "new_rows" in root.enforcement and random.random() < 0.5:
        kind = random.choice(["late", "update"])
    if kind == "update" and root.kind == "source" and "new_rows" in root.enforcement:
        # Only a full check finds an old row that was changed outside dbt.
        kind = "late"
    if root.kind == "snapshot" and broken in ("unique", "primary_key"):
        broken = None
    is_harmless = kind in ("late", "update") and random.random() < 0.2
    return [kind, None if is_harmless or kind not in ("bad", "late", "update") else broken]


def _draw_loads(random, relations, event, share, earlier):
    referenced = {u.other for r in relations.values() for u in r.rules if KINDS[u.kind].waits}
    loads = {}
    for root in (relation for relation in relations.values() if not relation.reads):
        last = earlier.get(root.name, ["good"])[0]
        # A parent that loses rows makes orphans. It matters most when the event is aimed at it.
        orphaning = 0.7 if root.name in event.given.get("relations", []) else 0.1 * share
        if share and root.name in referenced and random.random() < orphaning:
            loads[root.name] = [random.choice(["vanished", "cut"]), None]
        elif share and last != "good" and random.random() < 0.25:
            loads[root.name] = ["outage" if last in ("outage", "future") else "unmended", None]
        elif random.random() < share:
            loads[root.name] = _draw_load(random, relations, root)
    return loads


def _draw_events(random, relations, count):
    deck = _deck(random, _weighted(EVENTS.values()))
    inspections = _deck(random, INSPECTIONS)
    events, loads, waiting = [Event("build", day=0, inspection=next(inspections))], {}, []
    while len(events) < count:
        last = events[-1]
        kind = EVENTS[waiting.pop(0)] if waiting else next(deck)
        waiting += kind.followed_by
        is_new_day = kind.loads and kind.weight
        day, minute = (last.day + 1, 0) if is_new_day else (last.day, last.minute + 10)
        event = Event(kind.name, day, minute, kind.draw(random, relations, events))
        if kind.loads:
            share = random.choice(kind.share_of_faults)
            event.loads = loads = _draw_loads(random, by_name(relations), event, share, loads)
        if len(events) % 2 == 0:
            event.inspection = next(inspections)
        events.append(event)
    return events


def draw(seed, relations=22, events=20):
    if events > MOST_EVENTS:
        raise ValueError(f"A scenario has at most {MOST_EVENTS} events.")
    random = Random(seed)
    projects = _Projects(random)
    for _ in range(relations):
        projects.add_relation()
    return Scenario(
        seed,
        projects.relations,
        _draw_events(random, projects.relations, events),
        threads=random.choice([1, 2, 4]),
        test_config=dict(random.choice(_TEST_CONFIGS)),
    )
