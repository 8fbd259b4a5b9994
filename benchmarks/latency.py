"""A distant warehouse: the statements that each mode sends, and builds when each one is slow."""

from __future__ import annotations

import re
from pathlib import Path

from benchmarks.measure import in_turns, print_memory, print_ratio
from benchmarks.projects import TABLE, Project, select
from benchmarks.proxy import Proxy, proxy_before
from harness.engines.postgres import Postgres

MODELS, DELAY = 4, 0.1
_SIDES = [("no_tests", "fail"), ("stock", "fail")] + [
    (scan, on_breach)
    for scan in ("separate", "combined")
    for on_breach in ("fail", "block", "quarantine")
]
_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


def _sent(project: Project, proxy: Proxy, models: int) -> tuple[int, int]:
    """The statements of a build of the first models, and those that begin or end a transaction."""
    proxy.statements.clear()
    # The `+` takes in quarantine's models.
    project.dbt("build", "--select", *(f"m{number}+" for number in range(models)))
    texts = [_COMMENT.sub("", text).strip("; \n").lower() for text in proxy.statements]
    return len(texts), sum(text in ("begin", "commit", "rollback") for text in texts)


def _print_statements(name: str, project: Project, proxy: Proxy) -> None:
    """A second model adds what each model costs, and the rest is sent once for the run."""
    (one, control_of_one), (two, control_of_two) = (_sent(project, proxy, n) for n in (1, 2))
    print(
        f"statements of dbt build, {name}: {two - one} for each model "
        f"({control_of_two - control_of_one} are begin, commit or rollback), "
        f"and {2 * one - two} for the run",
        flush=True,
    )


def main(folder: Path, rounds: int) -> None:
    models = {f"m{number}": TABLE + select(1000) for number in range(MODELS)}
    timed: dict[str, Project] = {}
    with Postgres.started() as server, proxy_before(server.port) as proxy:
        for mode, on_breach in _SIDES:
            name = f"{mode}, {on_breach}" if mode in ("separate", "combined") else mode
            output = server.new_output(folder) | {"port": proxy.port, "sslmode": "disable"}
            place = folder / "latency" / f"{mode}_{on_breach}"
            project = Project(place, server, mode, models, output, on_breach=on_breach)
            _print_statements(name, project, proxy)
            if on_breach == "fail":
                timed[mode] = project
        proxy.delay = DELAY
        samples = in_turns(rounds, **{mode: project.build for mode, project in timed.items()})
    title = f"dbt build, {MODELS} models, {DELAY * 1000:.0f} ms for each statement, PostgreSQL"
    print_ratio(title, samples, "separate", "stock")
    print_ratio(title, samples, "combined", "no_tests")
    print_ratio(title, samples, "stock", "combined")
    print_memory(title, samples, ("separate", "stock"), ("combined", "stock"))
