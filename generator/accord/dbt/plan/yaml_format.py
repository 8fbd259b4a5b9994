"""Which format the generated YAML has, so that a package which can't honour it stops the run."""

from __future__ import annotations

from pathlib import Path

from accord.dbt.project.project import DbtProject
from accord.dbt.project.resources import GENERATED_MODEL

YAML_FORMAT = 3
"""The macro `start_run` holds the same number."""

# dbt v2 stops reading a file at `enabled=false`, so that comes last.
_GUARD = f"""{GENERATED_MODEL}
-- This test never runs. It stops dbt while it parses, if the package is too old for the YAML.
{{% if accord is not defined or accord.share_pass is not defined %}}
  {{% do exceptions.raise_compiler_error(
    "accord: this project's YAML has format {YAML_FORMAT}, and the accord package is missing"
    ~ ' or too old for it. Give the package in packages.yml the version of `accord --version`,'
    ~ ' and run `dbt deps`.'
  ) %}}
{{% endif %}}
{{{{ config(enabled=false) }}}}
select 1
"""


def package_guard(project: DbtProject) -> dict[Path, str]:
    """A test that stops dbt if the package is older than 0.2.0, and so ignores the format."""
    return {project.paths("test-paths", "tests")[0] / "accord_package.sql": _GUARD}
