import itertools
import json
import re
import shutil
from dataclasses import dataclass
from unittest import mock

import yaml

from harness.dbt_process import start_dbt
from workspace import REPOSITORY, Workspace

_ABOUT_THE_ADAPTER = "SSL certificate validation|Use revamped materializations"
_PORTABLE_SQL = """
    {% macro numbers(count) %}
      {% set digits = '(select ' ~ range(10) | join(' as d union all select ') ~ ')' %}
      (select cast(tens.d * 10 + ones.d + 1 as integer) as n
      from {{ digits }} tens cross join {{ digits }} ones
      where tens.d * 10 + ones.d < {{ count }}) numbers
    {% endmacro %}
    {% macro text(sql) %}cast({{ sql }} as {{ dbt.type_string() }}){% endmacro %}
"""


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
        found = re.findall(r".*(?:WARNING|\[warning]|[Dd]eprecat).*", self.output)
        return [line for line in found if not re.search(_ABOUT_THE_ADAPTER, line)]


class Project(Workspace):
    def __init__(self, root, engine):
        self.engine = engine
        self.output = {"threads": 4} | engine.new_output(root)
        self._logs = (root / f"dbt-{number}.out" for number in itertools.count())
        super().__init__(root, self.output)
        self.write({"macros/portable.sql": _PORTABLE_SQL})
        (root / "dbt_packages").mkdir()
        (root / "dbt_packages/accord").symlink_to(REPOSITORY)

    def accord(self, *arguments, code=0):
        with mock.patch("accord.dbt.project.process.is_v2", lambda: self.engine.name == "dbt_v2"):
            return super().accord(*arguments, code=code)

    def connect_with(self, **settings):
        """Adds settings to the profile's target."""
        profile = {"target": "dev", "outputs": {"dev": self.output | settings}}
        return self.write({"profiles.yml": yaml.safe_dump({"shop": profile})})

    def configure(self, **settings):
        """Adds settings to dbt_project.yml."""
        return self.write(
            {"dbt_project.yml": yaml.safe_dump(self.yaml("dbt_project.yml") | settings)}
        )

    def query(self, sql):
        return self.engine.query(self.output, sql)

    def tables(self):
        if self.engine.adapter == "spark":
            return {row[1] for row in self.query("show tables")}
        listed = "select lower(table_name) from information_schema.tables where lower(table_schema)"
        return {name for (name,) in self.query(f"{listed} = '{self.output['schema']}'")}

    def start(self, *arguments, **variables):
        log = next(self._logs)
        given = ["--vars", json.dumps(variables)] if variables else []
        return start_dbt(self.root, self.engine, ["--no-use-colors", *arguments, *given], log), log

    def dbt(self, *arguments, code=0, **variables):
        results_file = self.root / "target/run_results.json"
        results_file.unlink(missing_ok=True)
        process, log = self.start(*arguments, **variables)
        process.join(timeout=900)
        process.kill()
        output = log.read_text()
        assert code is None or process.exitcode == code, output
        self.engine.after_dbt(self.root)
        results = json.loads(results_file.read_text())["results"] if results_file.exists() else []
        return Build(output, {_short_name(result["unique_id"]): result for result in results})

    def answer(self, body, **arguments):
        """Runs Jinja as an operation, and returns what it gives to `accord.answer`."""
        macro = f"{{% macro ask({', '.join(arguments)}) %}}{body}{{% endmacro %}}"
        self.write({"macros/ask.sql": macro})
        output = self.dbt(
            "run-operation", "ask", "--args", json.dumps(arguments, ensure_ascii=False)
        ).output
        return json.loads(output.partition("accord answer: ")[2].splitlines()[0])

    def alter_package(self, file, old, new):
        """Installs a copy of Accord in which one macro file says something else."""
        package = self.root / "dbt_packages/accord"
        package.unlink()
        shutil.copytree(REPOSITORY / "macros", package / "macros")
        shutil.copy(REPOSITORY / "dbt_project.yml", package)
        text = (package / file).read_text()
        assert text.count(old) == 1
        (package / file).write_text(text.replace(old, new))

    def manifest(self):
        return json.loads(self.text("target/manifest.json"))


def _short_name(unique_id):
    kind, name = unique_id.partition(".")[0], unique_id.split(".", 2)[-1]
    return name.partition(".")[0] if kind == "test" else name
