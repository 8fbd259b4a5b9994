"""Plays a scenario on an engine, and judges each event."""

import functools
import json
import os
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from unittest import mock

from harness.dbt_process import stream_from_fork
from simulator.events import EVENTS
from simulator.leaks import LeakDetector
from simulator.oracle import Oracle
from simulator.promises import PROMISES
from simulator.rendering import CLOCK
from simulator.rules import KINDS
from simulator.scene import Scene
from simulator.world import World


@dataclass
class Report:
    violations: list = field(default_factory=list)
    """Each with the number of its event."""
    model_events: int = 0
    events: Counter = field(default_factory=Counter)
    loads: Counter = field(default_factory=Counter)
    states: Counter = field(default_factory=Counter)
    verdicts: Counter = field(default_factory=Counter)


def simulate(scenario, engine, folder, stops_at=lambda violation: True):
    """Ends after the first event with a violation for which `stops_at` is true."""
    forked = functools.partial(stream_from_fork, engine)
    with mock.patch("accord.dbt.project.process.stream", forked), mock.patch.dict(os.environ):
        world = World(scenario, engine, folder)
        oracle, leaks = Oracle(world), LeakDetector(world)
        report = Report(verdicts=oracle.verdicts)
        for number, event in enumerate(scenario.events):
            os.environ[CLOCK] = str(event.now)
            found = _play(world, oracle, leaks, event, report)
            report.violations += [(number, violation) for violation in found]
            if any(map(stops_at, found)):
                break
    return report


def _play(world, oracle, leaks, event, report):
    kind = EVENTS[event.kind]
    world.turn_to(event.day)
    if kind.loads or event is world.scenario.events[0]:
        world.load(event)
        report.loads.update(event.loads.get(name, ["good"])[0] for name in world.feeds)
    before, _ = world.read()
    outcome = kind.happen(world, event.given)
    after, history = world.read()
    oracle.witness(event.now, after, outcome.meant_to_check)

    answer = world.accord("status", "--format", "json")
    assert answer.exit_code in (0, 1), answer.output
    statuses = {status["name"]: status for status in json.loads(answer.stdout)["contracts"]}
    scene = Scene(world, oracle, event.now, outcome, before, after, statuses, answer.exit_code)
    for relation in filter(scene.was_blocked, world.generated.values()):
        oracle.witness_refusal(relation, event.now, scene.rows_if_built(relation), after)
    found = [violation for promise in PROMISES for violation in promise(scene)]
    found += leaks.violations(event, outcome, statuses, history)

    _remember(scene, history)
    kind.tidy(world, event.given)
    report.model_events += len(world.relations)
    report.events[event.kind] += 1
    report.states.update(status["status"] for status in statuses.values())
    return found


def _remember(scene, history):
    """The history tells which rules ran. What they saw is the oracle's own reading."""
    results = {
        (row["contract"], row["rule_id"].rpartition("__")[2]): row
        for row in history
        if datetime.fromisoformat(row["checked_at"]) == scene.now
        and row["status"] in ("pass", "warn", "fail")
        and not row["group_key"]
    }
    for name, relation in scene.world.generated.items():
        if scene.outcome.is_full_refresh and scene.was_built(relation):
            scene.world.outdated_tables.discard(name)
        is_stopped = scene.was_blocked(relation)
        rows = scene.rows_if_built(relation) if is_stopped else None
        for rule in relation.rules:
            facts = scene.oracle.facts(relation, rule, scene.after, scene.now, rows)
            if name in scene.outcome.accepted:
                KINDS[rule.kind].accept(facts.memory)
            elif result := results.get((name, rule.kind)):
                KINDS[rule.kind].remember(rule, facts, not result["breached"], not is_stopped)
