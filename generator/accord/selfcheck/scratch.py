"""A throwaway dbt project that uses the user's profile, and builds only in a schema of its own."""

from __future__ import annotations

import json
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from accord.dbt.plan.planner import Plan, plan_project
from accord.dbt.project.process import Dbt, is_platform
from accord.dbt.project.project import PROJECT_FILE, DbtProject, as_mapping
from accord.dbt.project.writing import FileChange, write_all
from accord.diagnostics import InputError, Report, problem
from accord.formats.native.writer import given
from accord.selfcheck.suite import NOW

# The project's flags are copied, since they can change what its adapter sends. These are left out,
# since they would keep cases from running.
_STOPPING = ("fail_fast", "warn_error", "warn_error_options", "indirect_selection")
_MACROS = """
{% macro generate_schema_name(custom_schema_name, node) %}{{ var('accord_schema') }}{% endmacro %}

{% macro selfcheck_target() %}
  {% do run_query('select 1 as one') %}
  {% do accord.answer({'adapter': adapter.type(), 'target': target.name, 'dbt': dbt_version}) %}
{% endmacro %}

{% macro selfcheck_results(models) %}
  {% do accord.answer(none) %}
  {% set history = accord.stored_rows(accord.own_table('accord_history')) %}
  {% if history %}
    {% do accord.answer_rows('results', 'select invocation_id, rule_id, status, failures, message,'
      ~ ' contract, reason from ' ~ history ~ ' history where group_key is null') %}
  {% endif %}
  {% for name in models if accord.relation_of(graph.nodes['model.accord_selfcheck.' ~ name]) %}
    {% do accord.answer_rows(name, 'select amount from ' ~ ref(name)) %}
  {% endfor %}
{% endmacro %}

{% macro selfcheck_drop() %}
  {% set history = accord.own_table('accord_history').relation %}
  {% if adapter.check_schema_exists(history.database, history.schema) %}
    {# An Iceberg catalog drops only an empty schema, whatever `cascade` says. #}
    {% if adapter.type() == 'spark' %}
      {% for node in graph.nodes.values() if node.config.materialized == 'view' %}
        {% do accord.send('drop view if exists ' ~ node.relation_name) %}
      {% endfor %}
      {% for row in run_query('show tables in ' ~ history.schema).rows if row[0] %}
        {% do accord.send('drop table if exists ' ~ history.schema ~ '.' ~ row[1]) %}
      {% endfor %}
    {% endif %}
    {% do adapter.drop_schema(history) %}
  {% endif %}
{% endmacro %}
"""


@dataclass(frozen=True)
class DbtRun:
    invocation: str
    results: dict[str, dict[str, Any]]
    """dbt's results, by the name of the model or test."""


@dataclass
class Scratch:
    dbt: Dbt
    schema: str
    has_built: bool = False

    def write(self, files: Mapping[str, str]) -> None:
        _write(self.dbt.project.root, files)

    def generate(self, adapter: str, scan: str, on_breach: str = "fail") -> Plan:
        # A constraint would stop the build before the rules were checked.
        settings = {"adapter": adapter, "scan": scan, "on_breach": on_breach, "constraints": False}
        # Many cases are meant to fail, and dbt would skip those that wait for them.
        settings |= {"wait_for_parents": False} if on_breach == "fail" else {}
        self.write({"accord.yml": json.dumps(settings)})
        plan = plan_project(self.dbt.project, Report())
        write_all(plan.changes())
        return plan

    def run(self, *arguments: str) -> DbtRun:
        """Failures are expected, so only a dbt that gives no results is an error."""
        file = self.dbt.target_folder / "run_results.json"
        file.unlink(missing_ok=True)
        self.has_built = True
        try:
            list(self.dbt.lines(*arguments, "--no-partial-parse"))
        except InputError:
            if not file.exists():
                raise
        data = json.loads(file.read_bytes())
        by_name = {result["unique_id"].split(".")[2]: result for result in data["results"]}
        return DbtRun(data["metadata"]["invocation_id"], by_name)


def _write(root: Path, files: Mapping[str, str]) -> None:
    paths = {root / name: text.encode() for name, text in files.items()}
    write_all(
        FileChange(p, p.read_bytes() if p.exists() else None, new) for p, new in paths.items()
    )


@contextmanager
def scratch_project(own: DbtProject) -> Iterator[Scratch]:
    is_remote = is_platform(own)
    if not (is_remote or isinstance(own.profile_name, str)):
        raise problem(own.position, "Accord can't tell the project's `profile`. Set DBT_PROFILE.")
    schema = f"accord_selfcheck_{secrets.token_hex(4)}"
    settings = {
        "name": "accord_selfcheck",
        "profile": own.profile_name,
        "vars": {"accord_schema": schema, "accord_now": NOW},
        "flags": {k: v for k, v in as_mapping(own.data.get("flags")).items() if k not in _STOPPING},
        "quoting": as_mapping(own.data.get("quoting")),
        "dbt-cloud": own.data.get("dbt-cloud") if is_remote else None,
    }
    with tempfile.TemporaryDirectory(prefix="accord-selfcheck-") as folder:
        root = Path(folder)
        package = _listed_package(own) if is_remote else _copied_package(own, root)
        if package is None:
            fix = "Add it to packages.yml and run `dbt deps`."
            raise problem(None, f"The dbt package is not installed. {fix}")
        files = {
            PROJECT_FILE: json.dumps(given(settings), default=str),
            "packages.yml": json.dumps({"packages": [package]}, default=str),
            "macros/selfcheck.sql": _MACROS,
        }
        _write(root, files)
        has_profiles = (own.root / "profiles.yml").exists() and not is_remote
        profiles = own.profiles_dir or (own.root if has_profiles else None)
        scratch = Scratch(Dbt(DbtProject(root, profiles, own.target), folder=own.root), schema)
        if is_remote:
            list(scratch.dbt.lines("deps"))
        try:
            yield scratch
        finally:
            if scratch.has_built:
                _drop(scratch)


def _listed_package(own: DbtProject) -> Any:
    """The platform installs packages itself, so it is asked for the one that the project has."""
    return next((p for p in own.dependencies("packages") if "accord" in str(p).lower()), None)


def _copied_package(own: DbtProject, root: Path) -> dict[str, str] | None:
    package = next((p for p in (own, *own.packages()) if p.name == "accord"), None)
    if package is None:
        return None
    installed = "dbt_packages/accord"
    shutil.copytree(package.root / "macros", root / installed / "macros")
    shutil.copy(package.root / PROJECT_FILE, root / installed)
    return {"local": installed}


def _drop(scratch: Scratch) -> None:
    try:
        list(scratch.dbt.operation("selfcheck_drop", {}))
    except InputError as error:
        left = f"The schema {scratch.schema} may be left in the warehouse. Drop it if it is."
        raise problem(None, f"{left} {error.diagnostics[0].message}") from error
