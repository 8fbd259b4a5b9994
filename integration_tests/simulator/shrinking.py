"""Makes a failing scenario as small as it will go within a time."""

import copy
import time

from simulator.scenario import by_name


def _without_relations(scenario, names):
    """A model whose input has gone gets a feed of its own."""
    smaller = copy.deepcopy(scenario)
    smaller.relations = [relation for relation in smaller.relations if relation.name not in names]
    for relation in smaller.relations:
        relation.reads = None if relation.reads in names else relation.reads
        relation.rules = [rule for rule in relation.rules if rule.other not in names]
    for event in smaller.events:
        event.loads = {name: load for name, load in event.loads.items() if name not in names}
        for key, value in event.given.items():
            if isinstance(value, list):
                event.given[key] = [name for name in value if name not in names]
    return smaller


def _without_events(scenario, times):
    smaller = copy.deepcopy(scenario)
    smaller.events = [event for event in smaller.events if event.now not in times]
    return smaller


def _without_rules(scenario, rules):
    smaller = copy.deepcopy(scenario)
    for relation in smaller.relations:
        relation.rules = [r for r in relation.rules if (relation.name, r.kind) not in rules]
    return smaller


def _without_loads(scenario, loads):
    smaller = copy.deepcopy(scenario)
    for event in smaller.events:
        event.loads = {n: load for n, load in event.loads.items() if (event.now, n) not in loads}
    return smaller


_STAGES = (
    (lambda s: [relation.name for relation in s.relations], _without_relations),
    (lambda s: [event.now for event in s.events[:-1]], _without_events),
    (lambda s: [(r.name, rule.kind) for r in s.relations for rule in r.rules], _without_rules),
    (lambda s: [(event.now, name) for event in s.events for name in event.loads], _without_loads),
)


def _with_all_it_reads(relations, name):
    relation = relations[name]
    read = filter(None, [relation.reads, *(rule.other for rule in relation.rules)])
    return {name}.union(*(_with_all_it_reads(relations, other) for other in read))


def shrink(scenario, still_fails, seconds, suspect=None):
    """`suspect` names the relation at fault. It is tried first with only what it reads."""
    deadline = time.monotonic() + seconds

    def fails(smaller):
        is_playable = any(relation.has_contract for relation in smaller.relations)
        return is_playable and time.monotonic() < deadline and still_fails(smaller)

    if suspect:
        relations = by_name(scenario.relations)
        rest = relations.keys() - _with_all_it_reads(relations, suspect)
        if rest and fails(smaller := _without_relations(scenario, rest)):
            scenario = smaller
    for parts_of, without in _STAGES:
        size = len(parts_of(scenario))
        while size:
            parts = parts_of(scenario)
            for start in range(0, len(parts), size):
                if fails(smaller := without(scenario, parts[start : start + size])):
                    scenario = smaller
            size //= 2
    return scenario
