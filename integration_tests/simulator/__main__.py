"""The command behind `make simulate`."""

import argparse
import contextlib
import itertools
import os
import shutil
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from harness.engines import USUAL, engine_class
from simulator.drawing import draw
from simulator.failures import describe_failure, list_violations
from simulator.scenario import Scenario
from simulator.simulation import simulate


def _options():
    parser = argparse.ArgumentParser(prog="simulator", description=__doc__)
    add = parser.add_argument
    add("--engines", nargs="+", choices=USUAL, default=USUAL, help="they take turns")
    add("--minutes", type=float, default=10, help="no scenario starts after that")
    add("--seed", type=int, default=1, help="the first; each scenario takes the next")
    add("--relations", type=int, default=22)
    add("--events", type=int, default=20)
    add("--shrink-seconds", type=float, default=300)
    add("--keep-going", action="store_true", help="list every violation, and shrink none")
    add("--replay", type=Path, help="a scenario that a failure printed")
    add("--folder", type=Path, default=Path("target/simulator"), help="for a replay's project")
    return parser.parse_args()


def _replay(options, engines):
    scenario, failed = Scenario.from_yaml(options.replay.read_text()), False
    for engine in engines:
        folder = options.folder.absolute() / engine.name
        shutil.rmtree(folder, ignore_errors=True)
        violations = simulate(scenario, engine, folder, lambda _: not options.keep_going).violations
        print(f"{engine.name}: the project and dbt's output are in {folder}")
        print(list_violations(scenario, violations) or "  no violation")
        failed = failed or bool(violations)
    return failed


def _explore(options, engines):
    deadline, failed = time.monotonic() + 60 * options.minutes, False
    totals = defaultdict(Counter)
    for seed, engine in zip(itertools.count(options.seed), itertools.cycle(engines)):
        scenario, start = draw(seed, options.relations, options.events), time.monotonic()
        print(f"Seed {seed} on {engine.name}: ", end="", flush=True)
        with tempfile.TemporaryDirectory(prefix="accord-simulator-") as folder:
            report = simulate(scenario, engine, Path(folder), lambda _: not options.keep_going)
        print(f"{report.model_events} model-events in {time.monotonic() - start:.0f} s", flush=True)
        totals["Model-events"][engine.name] += report.model_events
        totals["Events"] += report.events
        totals["Loads"] += report.loads
        totals["States"] += report.states
        totals["The oracle's verdicts"] += report.verdicts
        failed = failed or bool(report.violations)
        if report.violations and options.keep_going:
            print(list_violations(scenario, report.violations), flush=True)
        elif report.violations:
            print(describe_failure(scenario, engine, report.violations, options.shrink_seconds))
            break
        if time.monotonic() > deadline:
            break
    for title, counts in totals.items():
        print(f"{title}: {', '.join(f'{name} {count}' for name, count in sorted(counts.items()))}")
    return failed


def main():
    options = _options()
    # The process that dbt is forked from warms up the adapters which this names.
    os.environ["ACCORD_ENGINES"] = " ".join(options.engines)
    with contextlib.ExitStack() as running:
        engines = []
        for name in options.engines:
            if missing := engine_class(name).missing():
                sys.exit(f"{name} needs {missing}.")
            engines.append(running.enter_context(engine_class(name).started()))
        sys.exit((_replay if options.replay else _explore)(options, engines))


if __name__ == "__main__":
    main()
