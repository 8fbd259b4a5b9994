"""Random projects and events keep the promises. `make simulate` tries many more."""

import pytest

from simulator.drawing import RELATION_KINDS, STRATEGIES, draw
from simulator.events import EVENTS
from simulator.failures import describe_failure
from simulator.leaks import INSPECTIONS
from simulator.loads import LOADS, Feed
from simulator.rendering import HOOKS, MARKS
from simulator.rules import KINDS
from simulator.scenario import Event, Relation, Scenario
from simulator.shrinking import shrink
from simulator.simulation import simulate


@pytest.mark.parametrize(
    ("engine", "seed"),
    [("duckdb", 249), ("postgres", 42), ("dbt_v2", 51)],
    indirect=["engine"],
    scope="session",
)
@pytest.mark.exhaustive("postgres")
def test_the_promises_hold(engine, seed, tmp_path):
    """A small scenario on each engine, so that the simulator itself keeps working."""
    scenario = draw(seed, relations=10, events=7)
    report = simulate(scenario, engine, tmp_path)
    if report.violations:
        pytest.fail(
            describe_failure(scenario, engine, report.violations, seconds=60), pytrace=False
        )
    assert report.states["valid"] and report.states["broken"]


def test_a_seed_gives_one_scenario_which_can_be_printed_and_read_back():
    assert draw(7) == draw(7) == Scenario.from_yaml(draw(7).as_yaml())
    assert draw(7).relations != draw(8).relations


def test_a_few_seeds_draw_every_kind():
    scenarios = [draw(seed) for seed in range(20)]
    relations = [relation for scenario in scenarios for relation in scenario.relations]
    rules = [rule for relation in relations for rule in relation.rules]
    events = [event for scenario in scenarios for event in scenario.events]
    assert {relation.kind for relation in relations} == set(RELATION_KINDS)
    assert {relation.strategy for relation in relations} == {None, *STRATEGIES}
    assert {relation.version for relation in relations} == {None, 1, 2}
    assert {relation.hook for relation in relations} == {None, *HOOKS}
    assert {relation.sensitive for relation in relations} == {None, *MARKS}
    assert {(r.on_breach, r.enforcement["scan"], "new_rows" in r.enforcement) for r in relations if r.has_contract} == {
        (on_breach, scan, new_rows)
        for on_breach in ("fail", "block", "quarantine")
        for scan in ("separate", "combined")
        for new_rows in (False, True)
    }  # fmt: skip
    assert {rule.kind for rule in rules} == set(KINDS)
    assert {rule.severity for rule in rules} == {"error", "warn", "monitor"}
    assert {key for rule in rules for key in rule.given} >= {"where", "tolerance"}
    assert {rule.target for rule in rules} == {None, "here", "elsewhere"}
    assert any(rule.warn_until for rule in rules)
    assert {(r.has_idle_rule, r.uses_definitions) for r in relations} >= {(True, True)}
    assert {event.kind for event in events} == set(EVENTS)
    assert {event.inspection for event in events} == {None, *INSPECTIONS}
    assert {kind for event in events for kind, _ in event.loads.values()} == set(LOADS) - {"good"}


def test_a_feed_keeps_its_rows_when_other_events_and_loads_are_dropped():
    last = Event("build", day=3, loads={"orders": ["bad", "range"]})

    def rows(events):
        feed = Feed(1, Relation("orders", "table"))
        for event in events:
            feed.load(event)
        return [row._replace(written=None) for row in feed.rows]

    alone = rows([last])
    assert [row.amount for row in alone[-2:]] == [-5, -5]
    assert rows([Event("build", day=1, loads={"other": ["late", None]}), last]) == alone


def test_shrinking_leaves_only_what_the_failure_needs():
    scenario = draw(7)
    child = next(relation for relation in scenario.relations if relation.reads and relation.rules)
    kind, kill = child.rules[-1].kind, next(e for e in scenario.events[:-1] if e.kind == "kill")

    def still_fails(smaller):
        is_there = any(
            (r.name, r.reads) == (child.name, child.reads) and kind in [u.kind for u in r.rules]
            for r in smaller.relations
        )
        return is_there and kill.now in [event.now for event in smaller.events]

    small = shrink(scenario, still_fails, seconds=60)
    assert {r.name for r in small.relations} == {child.reads, child.name, child.rules[-1].other} - {None}  # fmt: skip
    assert [rule.kind for relation in small.relations for rule in relation.rules] == [kind]
    assert [event.now for event in small.events] == [kill.now, scenario.events[-1].now]
    assert not any(event.loads for event in small.events)
    assert scenario == draw(7) == shrink(scenario, still_fails, seconds=0)
