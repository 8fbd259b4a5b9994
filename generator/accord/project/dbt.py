"""The dbt that the user has. Accord calls it, and never imports it."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from accord.diagnostics import problem
from accord.project.project import DbtProject


def executable() -> str | None:
    beside_python = shutil.which("dbt", path=os.path.dirname(sys.executable))
    return beside_python or shutil.which("dbt")


def core_version() -> tuple[int, ...] | None:
    """Read from the installation, because `dbt --version` takes seconds and goes online."""
    found = executable()
    prefix = Path(os.path.realpath(found)).parents[1] if found else None
    for folder in ("lib*/python*/site-packages", "Lib/site-packages") if prefix else ():
        for info in prefix.glob(f"{folder}/dbt_core-*.dist-info") if prefix else ():
            return tuple(map(int, re.findall(r"\d+", info.name)[:3]))
    return None


def run_operation(
    project: DbtProject, macro: str, arguments: Mapping[str, Any], variables: str | None
) -> str:
    """Returns what the macro printed."""
    dbt = executable()
    if dbt is None:
        raise problem(None, "There is no `dbt` on the PATH. Install dbt with your adapter.")
    command = [dbt, "--quiet", "--no-use-colors", "run-operation", macro]
    options = {
        "--args": json.dumps(arguments, ensure_ascii=False),
        "--project-dir": project.root,
        "--profiles-dir": project.profiles_dir and os.path.abspath(project.profiles_dir),
        "--target": project.target,
        "--vars": variables,
    }
    command += [str(part) for pair in options.items() if pair[1] for part in pair]
    done = subprocess.run(
        command, cwd=project.root, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise problem(None, _reason(done.stdout + done.stderr))
    return done.stdout


def _reason(output: str) -> str:
    if refusal := re.search(r"^\s*accord\.\w+: (.*)", output, re.MULTILINE):
        return refusal[1][0].upper() + refusal[1][1:]
    lines = [line for line in output.splitlines() if line.strip()]
    said = "\n".join(lines[-1:] if "Traceback (most recent" in output else lines[-20:])
    if "could not find a macro" in said:
        return "The dbt package is not installed. Add it to packages.yml and run `dbt deps`."
    return f"dbt failed:\n{said}"
