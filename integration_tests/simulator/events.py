"""One class for each kind of event. It draws the event and makes it happen."""

import json
import os
import re
import signal
import time
from dataclasses import dataclass, field, replace
from unittest import mock

from harness.dbt_process import KILL_AT
from simulator import rendering
from simulator.rules import KINDS
from simulator.scenario import family

EVENTS = {}
_V2_NODE = re.compile(r"^ *(?:Succeeded|Failed) .* model ", re.MULTILINE)
_PATIENCE = 600


@dataclass
class Outcome:
    command: str | None = None
    """The dbt command, if the event ran one."""
    exit_code: int | None = None
    output: str = ""
    nodes: dict | None = None
    """dbt's status for each node but the tests. It is None after a kill or a race."""
    meant_to_check: set = field(default_factory=set)
    """The relations whose rules the command asked for."""
    is_full_refresh: bool = False
    crashed: list = field(default_factory=list)
    must_be_refused: bool = False
    accepted: list = field(default_factory=list)


def _finish(world, process, log, command):
    process.join(timeout=_PATIENCE)
    process.kill()
    outcome = Outcome(command, process.exitcode, log.read_text())
    if process.exitcode in (0, 1) and world.results_file.exists():
        results = json.loads(world.results_file.read_text())["results"]
        outcome.nodes = {
            result["unique_id"].split(".", 2)[2]: result["status"]
            for result in results
            if result["unique_id"].startswith(("model.", "seed.", "snapshot."))
        }
    return outcome


def _start(world, command, *flags):
    if command != "retry":
        world.results_file.unlink(missing_ok=True)
    batches = rendering.BATCHES if command in ("build", "run") else ()
    return world.project.start(command, *flags, *batches)


def _dbt(world, command, *flags, selected=None, meanwhile=None):
    process, log = _start(world, command, *flags)
    if meanwhile:
        meanwhile(process, log)
    outcome = _finish(world, process, log, command)
    if command in ("build", "test"):
        outcome.meant_to_check = set(world.relations if selected is None else selected)
    return outcome


def _some(random, relations, most):
    return sorted(r.name for r in random.sample(relations, min(len(relations), most)))


class Kind:
    """A subclass with a `name` is drawn from then on."""

    name = None
    weight = 1
    """How many times it comes up in one round of all kinds. With 0 it only follows another."""
    followed_by = ()
    """The kinds that come next, on the same day."""
    loads = True
    share_of_faults = (0, 0.3, 0.45, 0.45)
    """One is drawn, as each feed's chance of a load that is not good."""

    def __init_subclass__(cls):
        if cls.name:
            EVENTS[cls.name] = cls()

    def draw(self, random, relations, earlier_events):
        """The event's `given`."""
        return {}

    def happen(self, world, given):
        raise NotImplementedError

    def tidy(self, world, given):
        """Called once the event has been judged."""


class Build(Kind):
    name, weight = "build", 4

    def happen(self, world, given):
        return _dbt(world, "build")


class FullRefresh(Kind):
    name, weight = "full_refresh", 2

    def happen(self, world, given):
        return replace(_dbt(world, "build", "--full-refresh"), is_full_refresh=True)


class Run(Kind):
    name, followed_by = "run", ("test",)
    share_of_faults = (0.35,)

    def happen(self, world, given):
        return _dbt(world, "run")


class Test(Kind):
    name, weight, loads = "test", 0, False

    def happen(self, world, given):
        return _dbt(world, "test")


class Narrow(Kind):
    name, weight = "narrow", 2
    share_of_faults = (0.3,)

    def draw(self, random, relations, earlier_events):
        others = {rule.other for relation in relations for rule in relation.rules}
        models = [r for r in relations if r.is_model and r.kind != "ephemeral"]
        # A parent that is rebuilt without its children is the telling case.
        chosen = _some(random, [r for r in models if r.name in others], 3) + _some(
            random, models, 2
        )
        return {"command": random.choice(["build", "run"]), "relations": sorted(set(chosen))}

    def happen(self, world, given):
        if not given["relations"]:
            return Outcome()
        nodes = [world.relations[name].node for name in given["relations"]]
        # Under quarantine, the rules about counts belong to the model NAME_valid.
        whole = [n for n in given["relations"] if world.relations[n].on_breach != "quarantine"]
        return _dbt(world, given["command"], "--select", *nodes, selected=whole)


class Crash(Kind):
    name, followed_by = "crash", ("retry",)

    def draw(self, random, relations, earlier_events):
        models = [r for r in relations if r.is_model and r.kind != "ephemeral"]
        return {"relations": _some(random, models, 1 + len(models) // 8)}

    def _write(self, world, given, crashes):
        for name in given["relations"]:
            relation = world.relations[name]
            world.project.write(
                rendering.model_file(relation, world.relations, world.adapter, crashes)
            )

    def happen(self, world, given):
        self._write(world, given, crashes=True)
        return replace(_dbt(world, "build"), crashed=given["relations"])

    def tidy(self, world, given):
        self._write(world, given, crashes=False)


class Retry(Kind):
    name, weight = "retry", 0
    share_of_faults = (0, 0.2)

    def happen(self, world, given):
        return _dbt(world, "retry") if world.results_file.exists() else Outcome()


class Kill(Kind):
    name, weight = "kill", 2
    share_of_faults = (0.6,)

    def draw(self, random, relations, earlier_events):
        command = random.choice(["build", "build", "run"])
        return {"command": command, "progress": round(random.uniform(0.2, 0.9), 2)}

    def happen(self, world, given):
        models = sum(r.is_model and r.kind != "ephemeral" for r in world.relations.values())
        if world.project.engine.name != "dbt_v2":
            # A model sends some six statements.
            statement = 1 + int(given["progress"] * models * 6)
            with mock.patch.dict(os.environ, {KILL_AT: str(statement)}):
                return _dbt(world, given["command"])

        def kill_at_node(process, log):
            nodes = max(1, int(given["progress"] * models))
            while process.is_alive():
                if log.exists() and len(_V2_NODE.findall(log.read_text())) >= nodes:
                    os.kill(process.pid, signal.SIGKILL)
                    return
                time.sleep(0.005)

        return _dbt(world, given["command"], meanwhile=kill_at_node)


class Race(Kind):
    """On DuckDB, the file's lock refuses whichever run comes second."""

    name = "race"

    def happen(self, world, given):
        apart = ("--target-path", "target/rival", "--log-path", "logs/rival")
        started = [_start(world, "build"), _start(world, "build", *apart)]
        outputs = [_finish(world, process, log, "build").output for process, log in started]
        return Outcome("build", output="\n".join(outputs))


class TestsOff(Kind):
    name = "tests_off"
    share_of_faults = (0.5,)

    def happen(self, world, given):
        world.project.write(rendering.project_file(world.scenario, enabled=False))
        return replace(_dbt(world, "build", selected=[]), must_be_refused=True)

    def tidy(self, world, given):
        world.project.write(rendering.project_file(world.scenario))


class Edit(Kind):
    """Tightens the ranges of some contracts, or loosens them again, and marks a feed sensitive."""

    name = "edit"
    generates = True

    def draw(self, random, relations, earlier_events):
        ranged = [r for r in relations if any(rule.kind == "range" for rule in r.rules)]
        unmarked = [r for r in relations if not r.reads and not r.sensitive]
        return {
            "relations": _some(random, ranged, 2),
            "marked": _some(random, unmarked, 2),
            "mark": random.choice(list(rendering.MARKS)),
        }

    def happen(self, world, given):
        for relation in world.relations.values():
            for rule in relation.rules:
                if rule.kind == "range":
                    rule.given["max"] = 90 if relation.name in given["relations"] else 100
        for root in given["marked"]:
            for relation in family(world.relations, root):
                relation.sensitive = relation.sensitive or given["mark"]
        world.write_contracts()
        if self.generates:
            world.generate()
        return _dbt(world, "build")


class EditWithoutGenerate(Edit):
    name, followed_by = "edit_without_generate", ("undo_edit",)
    generates = False


class UndoEdit(Edit):
    name, weight = "undo_edit", 0

    def draw(self, random, relations, earlier_events):
        return {"relations": [], "marked": []}


class Accept(Kind):
    name, loads, followed_by = "accept", False, ("test",)

    def draw(self, random, relations, earlier_events):
        remembering = [r for r in relations if any(KINDS[u.kind].has_memory for u in r.rules)]
        faulty = [r for r in remembering if r.name in earlier_events[-1].loads]
        return {"relations": _some(random, faulty or remembering, 2)}

    def happen(self, world, given):
        results = {name: world.accord("accept", name) for name in given["relations"]}
        return Outcome(
            output="\n".join(result.output for result in results.values()),
            accepted=[name for name, result in results.items() if result.exit_code == 0],
        )


class Prune(Kind):
    name, loads = "prune", False

    def draw(self, random, relations, earlier_events):
        return {"keep": random.choice(["1h", "2d"])}

    def happen(self, world, given):
        return Outcome(output=world.accord("prune", "--keep", given["keep"]).output)
