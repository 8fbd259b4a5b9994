"""dbt-utils and dbt-expectations, or stand-ins that have their tests' names and check nothing."""

import os
from pathlib import Path

import pytest

from workspace import REPOSITORY

_FOLDER = Path(os.environ.get("ACCORD_DBT_PACKAGES") or REPOSITORY.parent / "shared/dbt-packages")
_NAMES = ("dbt_utils", "dbt_expectations", "dbt_date")
needs_real_packages = pytest.mark.skipif(
    not all((_FOLDER / name).is_dir() for name in _NAMES),
    reason=f"ACCORD_DBT_PACKAGES names no folder with {', '.join(_NAMES)}.",
)


def install_real_packages(project):
    for name in _NAMES:
        (project.root / "dbt_packages" / name).symlink_to(_FOLDER / name)


def install_stand_ins(project, tests):
    """Enough for `accord import`, which reads a test's arguments and never runs it."""
    for test in {test for test in tests if "." in test}:
        package, name = test.split(".")
        body = f"{{% test {name}(model) %}}{{% do kwargs %}} select 1 where false {{% endtest %}}"
        folder = f"dbt_packages/{package}"
        project.write({f"{folder}/dbt_project.yml": f"name: {package}\n"})
        project.write({f"{folder}/macros/{name}.sql": body})
