import itertools
import json
import re
from dataclasses import dataclass

from harness.dbt_process import start_dbt
from workspace import REPOSITORY, Workspace

NOW = "2030-03-12 22:00:00"


@dataclass
class Build:
    output: str
    results: dict

    def outcome(self, name):
        """Such as `pass`, `fail 3`, `warn 1`, `success`, `error` or `skipped`."""
        result = self.results[name]
        counted = result["status"] in ("fail", "warn")
        return f"{result['status']} {result['failures']}" if counted else result["status"]

    @property
    def problems(self):
        outcomes = {name: self.outcome(name) for name in self.results}
        return {n: o for n, o in outcomes.items() if o not in ("pass", "success", "no-op")}

    @property
    def warnings(self):
        return re.findall(r".*(?:WARNING|[Dd]eprecat).*", self.output)


class Project(Workspace):
    def __init__(self, root, engine):
        self.engine = engine
        self.output = engine.new_output(root) | {"threads": 4}
        self._logs = (root / f"dbt-{number}.out" for number in itertools.count())
        super().__init__(root, self.output)
        (root / "dbt_packages").mkdir()
        (root / "dbt_packages/accord").symlink_to(REPOSITORY)

    def query(self, sql):
        return self.engine.query(self.output, sql)

    def start(self, *arguments, **variables):
        log = next(self._logs)
        given = ["--vars", json.dumps(variables)] if variables else []
        return start_dbt(self.root, ["--no-use-colors", *arguments, *given], log), log

    def dbt(self, *arguments, code=0, **variables):
        results_file = self.root / "target/run_results.json"
        results_file.unlink(missing_ok=True)
        process, log = self.start(*arguments, **variables)
        process.join(timeout=180)
        process.kill()
        output = log.read_text()
        assert code is None or process.exitcode == code, output
        results = json.loads(results_file.read_text())["results"] if results_file.exists() else []
        return Build(output, {_short_name(result["unique_id"]): result for result in results})

    def manifest(self):
        return json.loads(self.text("target/manifest.json"))


def _short_name(unique_id):
    kind, _, name = unique_id.split(".", 2)
    return name.partition(".")[0] if kind == "test" else name
