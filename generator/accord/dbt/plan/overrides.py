"""The macros that only the project itself can hold. Most override dbt's own."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from accord.dbt.plan.calls import expression
from accord.dbt.project.macros import MacroLibrary
from accord.dbt.project.project import DbtProject
from accord.dbt.project.resources import GENERATED_MACROS, OVERRIDES_FILE, read_code
from accord.diagnostics import Position, Report, display_path

_ABOUT_OVERRIDES = """
{#
  Only a project can override dbt's macros. These let Accord take part in the build of a model with
  a contract. For all other nodes, they do just what dbt's own do.
#}
"""
_COLUMNS = "get_table_columns_and_constraints"
_MACROS = {
    "run_hooks": """
{% macro run_hooks(hooks, inside_transaction=True) -%}
  {#- dbt v2 keeps DuckDB's version of this macro apart from its own. -#}
  {%- set builtin = dbt_duckdb if dbt_duckdb is defined else dbt -%}
  {{ builtin.run_hooks(accord.with_audit(hooks), inside_transaction) }}
{%- endmacro %}
""",
    "statement": """
{% macro statement(name=None, fetch_result=False, auto_begin=True, language='sql') -%}
  {%- if execute -%}
    {%- set sql = accord.redirect(caller(), name) -%}
    {%- call dbt.statement(name, fetch_result, auto_begin, language) -%}{{ sql }}{%- endcall -%}
  {%- endif -%}
{%- endmacro %}
""",
    _COLUMNS: """
{% macro get_table_columns_and_constraints() -%}
  {{ accord.without_relaxed(dbt.get_table_columns_and_constraints()) }}
{%- endmacro %}
""",
}
_PACKAGE_TESTS = """
{{# The tests on packages' resources, counted. A run fails if one of them is switched off. #}}
{{% macro accord_package_tests() %}}
  {{{{ return({}) }}}}
{{% endmacro %}}
"""
_IN_OWN_MACRO = {
    "run_hooks": ("accord.with_audit(", "Start it with {% set hooks = accord.with_audit(hooks) %}"),
    "statement": (
        "accord.redirect(",
        "In place of caller(), write accord.redirect(caller(), name)",
    ),
    _COLUMNS: ("accord.without_relaxed(", "Wrap its output in accord.without_relaxed(...)"),
}
_ALTERS_QUERY = re.compile(r"\b(?:sql|compiled_code)\s*(?:\|(?!\s*trim\b)|\.replace\b)")


def overrides_file(
    project: DbtProject,
    macros: MacroLibrary,
    kinds: Collection[object],
    relaxes: bool,
    package_tests: Mapping[str, Any],
    report: Report,
) -> dict[Path, str]:
    """`kinds` are the materializations of the audited models. `package_tests` is by dbt node."""
    names = (["run_hooks", "statement"] if kinds else []) + ([_COLUMNS] if relaxes else [])
    text = _overrides(macros, names, kinds, report) if names else ""
    if package_tests:
        text += _PACKAGE_TESTS.format(textwrap.indent(expression(package_tests), "  ").lstrip())
    path = project.paths("macro-paths", "macros")[0] / OVERRIDES_FILE
    if text and path.exists() and not read_code(path).startswith(GENERATED_MACROS):
        report.error(
            Position(display_path(path)),
            "Accord needs to write a file of this name. Rename your file.",
        )
    return {path: f"{GENERATED_MACROS} #}}\n{text}"} if text else {}


def _overrides(
    macros: MacroLibrary, names: list[str], kinds: Collection[object], report: Report
) -> str:
    wanted = {name: _MACROS[name] for name in names}
    for own in macros.own:
        if own.kind == "macro" and own.name in wanted:
            del wanted[own.name]
            call, fix = _IN_OWN_MACRO[own.name]
            if call not in own.text:
                keys = "`block`, `new_rows` and quarantine"
                keys = "`targets` and `warn_until`" if own.name == _COLUMNS else keys
                message = f"{keys} need a line in your own macro `{own.name}`."
                report.error(own.position, f"{message} {fix}")
        is_opaque = "run_hooks" not in own.text or _ALTERS_QUERY.search(own.text)
        if own.kind == "materialization" and own.name in kinds and is_opaque:
            report.error(
                own.position,
                f"Accord can't be sure that your materialization `{own.name}` publishes the rows "
                "that were checked. Have it call run_hooks(), and send the model's SQL as it is.",
            )
    return _ABOUT_OVERRIDES + "\n".join(wanted.values()) if wanted else ""
