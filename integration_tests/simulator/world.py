"""A scenario's project on one engine: its files, its feeds and its tables."""

import copy
import json
from pathlib import Path

from harness.project import Project
from simulator import rendering, warehouse
from simulator.loads import Feed
from simulator.scenario import by_name


class World:
    def __init__(self, scenario, engine, folder):
        self.scenario, self.adapter = scenario, engine.adapter
        self.relations = by_name(copy.deepcopy(scenario.relations))
        """As the contracts' files now state them."""
        self.generated = {}
        """As they were at the last `accord generate`, which is all that dbt can know."""
        self.caveats = {}
        """What that command said of each contract."""
        self.outdated_tables = set()
        """Those that may keep the constraints of an earlier contract."""
        self.feeds = {r.name: Feed(scenario.seed, r) for r in scenario.relations if not r.reads}
        self.project = Project(folder, engine).connect_with(threads=scenario.threads)
        self.results_file = folder / "target/run_results.json"
        self.project.write(rendering.all_files(scenario, self.relations, self.adapter))
        self.generate()

    def accord(self, *arguments):
        return self.project.accord(*arguments, code=None)

    def write_contracts(self):
        for relation in self.relations.values():
            if relation.has_contract:
                self.project.write(rendering.contract_file(relation))

    def generate(self):
        said = self.project.json("generate")
        self.caveats = dict.fromkeys(self.relations, "")
        for entry in said["not_enforced"] + said["warnings"]:
            name = Path(entry.get("file") or "").stem
            self.caveats[name] = self.caveats.get(name, "") + entry["message"]
        self.outdated_tables |= {
            name
            for name, earlier in self.generated.items()
            if earlier != self.relations[name] and earlier.kind == "incremental"
        }
        self.generated = copy.deepcopy(self.relations)

    def turn_to(self, day):
        """A rule with `warn_until` changes its severity, though no file does."""
        for relation in [*self.relations.values(), *self.generated.values()]:
            for rule in (rule for rule in relation.rules if rule.warn_until is not None):
                rule.severity = "warn" if day <= rule.warn_until else "error"

    def load(self, event):
        tables = {}
        for feed in self.feeds.values():
            feed.load(event)
            if feed.relation.kind == "seed":
                self.project.write(rendering.seed_file(feed.relation, feed.rows))
            else:
                tables[feed.relation.feed_table] = feed.rows
        warehouse.write_tables(self.project, tables)

    def read(self):
        """The rows of each table, and those of the history."""
        forms = ("{}", "raw_{}", "{}_valid", "{}_rejected")
        names = {form.format(name) for name in self.relations for form in forms}
        tables, history = warehouse.read_warehouse(self.project, names)
        return tables, [json.loads(row) for row in history]
