"""Turns a violation into a small scenario that a person can read and replay."""

import tempfile
from dataclasses import replace
from pathlib import Path

from simulator.shrinking import shrink
from simulator.simulation import simulate


def list_violations(scenario, violations):
    return "\n".join(
        f"  event {number} ({scenario.events[number].kind}), {violation.relation or 'the project'}:"
        f" {violation.code}: {violation.detail}"
        for number, violation in violations
    )


def shrunk(scenario, engine, number, violation, seconds):
    """The smallest scenario found that still has a violation with the same code."""

    def is_same(other):
        return other.code == violation.code

    def still_fails(smaller):
        with tempfile.TemporaryDirectory(prefix="accord-shrinking-") as folder:
            try:
                report = simulate(smaller, engine, Path(folder), is_same)
            except AssertionError:
                # An accord command refused the smaller project, which is another failure.
                return False
        return any(is_same(found) for _, found in report.violations)

    until_failure = replace(scenario, events=scenario.events[: number + 1])
    return shrink(until_failure, still_fails, seconds, violation.relation)


def describe_failure(scenario, engine, violations, seconds):
    small = shrunk(scenario, engine, *violations[0], seconds)
    return (
        f"Seed {scenario.seed} fails on {engine.name}:\n{list_violations(scenario, violations)}\n\n"
        f"To see the first again, save this as FILE, and run:"
        f" make simulate ON={engine.name} REPLAY=FILE\n\n{small.as_yaml()}"
    )
