"""Searches all that dbt and Accord put out for the values of sensitive columns."""

import hashlib
import json
import re
import shutil

from simulator.loads import DAYS_OF_PAST
from simulator.rows import secrets
from simulator.scenario import family
from simulator.scene import Violation

_CANDIDATE = re.compile(r"zq[0-9a-f]{8}|\b[0-9a-f]{32}\b|(?<![\w.])7\d\d,?\d{3},?\d{3}(?!\d)")


def _marked_contract(world, statuses):
    """One with sensitive columns, and if possible with offending rows to show."""
    marked = [name for name in statuses if world.generated[name].sensitive]
    failing = {
        n: sum(e["status"] in ("fail", "warn") for e in statuses[n]["rules"]) for n in marked
    }
    return max(marked, key=failing.get, default=None)


def _rows(world, statuses):
    name = _marked_contract(world, statuses)
    return world.accord("rows", name, "--format", "json").output if name else ""


def _revealed_rows(world, statuses):
    """The user asks for the values on the console, but the logs must still not hold them."""
    if name := _marked_contract(world, statuses):
        world.accord("rows", name, "--reveal", "--format", "json")
    return ""


def _alerts(world, statuses):
    return world.project.accord("notify", "--dry-run").output


def _catalog(world, statuses):
    folder = world.project.root / "catalog"
    shutil.rmtree(folder, ignore_errors=True)
    said = world.project.accord("report", "--output", folder).output
    return "\n".join([said, *(page.read_text() for page in folder.rglob("*.html"))])


INSPECTIONS = {"rows": _rows, "reveal": _revealed_rows, "notify": _alerts, "report": _catalog}


class LeakDetector:
    def __init__(self, world):
        self.world = world
        self._spent = set()
        """Values that are out already: reported, or shown before their column was marked."""
        self._origins = {}
        for feed in world.feeds:
            for day in range(-DAYS_OF_PAST, world.scenario.events[-1].day + 1):
                secret, pin = secrets(feed, day)
                for value in (secret, f"{secret}!", str(pin)):
                    digest = hashlib.md5(value.encode()).hexdigest()
                    self._origins[value] = self._origins[digest] = feed

    def _is_protected(self, feed):
        holders = [r for r in family(self.world.generated, feed) if r.has_contract]
        return bool(holders) and all(relation.sensitive for relation in holders)

    def _outputs(self, event, outcome, statuses, history):
        world = self.world
        yield "console", outcome.output
        yield "history", json.dumps(history)
        yield "status", json.dumps(statuses)
        if world.results_file.exists():
            yield "run_results", world.results_file.read_text()
        if event.inspection:
            yield event.inspection, INSPECTIONS[event.inspection](world, statuses)
        for log in (world.project.root / "logs").rglob("*"):
            if log.is_file():
                yield "logs", log.read_text(errors="replace")
                log.unlink()

    def violations(self, event, outcome, statuses, history):
        for place, text in self._outputs(event, outcome, statuses, history):
            found = {value.replace(",", "") for value in _CANDIDATE.findall(text)}
            found = (found & self._origins.keys()) - self._spent
            self._spent |= found
            for feed, value in {self._origins[value]: value for value in sorted(found)}.items():
                if self._is_protected(feed):
                    line = next((line for line in text.splitlines() if value in line), value)
                    at = line.find(value)
                    excerpt = line[max(0, at - 160) : at + 60]
                    yield Violation(f"leak/{place}", feed, f"{value} is in: {excerpt}")
